package listing

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ProductGroup is the public part of one product line in all sizes, flavors and shops. It has no brief listing,
// unless its ID is empty.
type ProductGroup struct {
	ID string
	model.GroupName
	Products []*Product // oldest first, without descriptions; never empty

	// outsideOffers are the offers of the group's items whose products are in other groups, as a variant of an assortment is.
	outsideOffers           []*Offer
	stored, outsideListings []*model.Listing
}

// GetProductGroup returns the site's products of a group, each in the view's market if its shop serves that.
// It follows the redirect of a merged id, so the result's ID may differ from id.
func (v *SiteView) GetProductGroup(ctx context.Context, id string) (*ProductGroup, error) {
	notFound := apperr.NotFound.Errorf("this site lists no product group %q", id)

	stored, err := v.catalog.GetProductGroup(ctx, id)
	if errors.Is(err, db.ErrNotFound) {
		return nil, notFound
	}

	if err != nil {
		return nil, err
	}

	name, isVisible := v.selectGroupName(stored)
	if !isVisible {
		return nil, notFound
	}

	outsideListings, err := v.loadOutsideListings(ctx, stored)
	if err != nil {
		return nil, err
	}

	group := v.presentGroup(ProductGroup{ID: stored.ID, GroupName: name, stored: stored.Listings, outsideListings: outsideListings})
	if len(group.Products) == 0 {
		return nil, notFound
	}

	return group, nil
}

// loadOutsideListings returns the products of other groups that sell an item of group in any market.
func (v *SiteView) loadOutsideListings(ctx context.Context, group *model.ProductGroup) ([]*model.Listing, error) {
	matchIDs := map[string]bool{}

	for _, listing := range group.Listings {
		for _, view := range listing.ListMarkets() {
			for i := range view.Offers {
				matchIDs[view.Offers[i].MatchID] = true
			}
		}
	}

	delete(matchIDs, "")
	if len(matchIDs) == 0 {
		return nil, nil
	}

	numbers, err := v.catalog.ListProductsOutsideGroup(ctx, group.ID, slices.Collect(maps.Keys(matchIDs)))
	if err != nil || numbers.IsEmpty() {
		return nil, err
	}

	var listings []*model.Listing
	err = v.catalog.ForEachListingBatch(ctx, numbers, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		listings = append(listings, batch...)
		return nil
	})

	return listings, err
}

// presentGroup returns a copy of group with the view's products, of which there may be none.
func (v *SiteView) presentGroup(group ProductGroup) *ProductGroup {
	group.Products = nil

	for _, listing := range group.stored {
		if product := v.PresentProduct(listing); product != nil && product.GroupID == group.ID {
			product.GroupName = group.GroupName
			group.Products = append(group.Products, product)
		}
	}

	group.outsideOffers = v.presentOutsideOffers(&group)

	return &group
}

func (v *SiteView) presentOutsideOffers(group *ProductGroup) []*Offer {
	if len(group.outsideListings) == 0 {
		return nil
	}

	isItemOfGroup := map[string]bool{}

	for _, product := range group.Products {
		for _, offer := range product.Offers {
			isItemOfGroup[offer.MatchID] = offer.MatchID != ""
		}
	}

	var offers []*Offer

	for _, listing := range group.outsideListings {
		if product := v.PresentProduct(listing); product != nil {
			offers = append(offers, product.Offers...)
		}
	}

	return slices.DeleteFunc(offers, func(offer *Offer) bool { return !isItemOfGroup[offer.MatchID] })
}

// GetGroupOfProduct returns the group of product. A brief listing or a product without a group is alone in one
// whose ID is empty.
func (v *SiteView) GetGroupOfProduct(ctx context.Context, product *Product) (*ProductGroup, error) {
	if product.GroupID != "" {
		return v.GetProductGroup(ctx, product.GroupID)
	}

	return v.presentGroup(ProductGroup{GroupName: product.getOwnName(), stored: []*model.Listing{product.stored}}), nil
}

// ListMarketOffers returns the offers of the items of group in the market with code, or all if code is empty.
func (v *SiteView) ListMarketOffers(group *ProductGroup, code string) []*Offer {
	var offers []*Offer

	for _, product := range group.Products {
		if v.IsInMarket(product.Shop, code) {
			offers = append(offers, product.Offers...)
		}
	}

	for _, offer := range group.outsideOffers {
		if v.IsInMarket(offer.Product.Shop, code) {
			offers = append(offers, offer)
		}
	}

	return offers
}

// ListGroupHits returns a hit for each offer of group in the market with code, or for all if code is empty.
// They are in the order of [SortOffersByTotalPrice].
func (v *SiteView) ListGroupHits(group *ProductGroup, code string) []Hit {
	offers := v.ListMarketOffers(group, code)
	SortOffersByTotalPrice(offers)

	shopCount := CountShops(offers)

	hits := make([]Hit, len(offers))
	for i, offer := range offers {
		hit := search.NewHit(offer.Product.stored, &offer.Offer, offer.TotalPrice())
		hit.URL = offer.URL
		hit.Stale = offer.Stale
		hit.Discount = model.NilIfZero(offer.Discount)
		hit.ShopCount = shopCount
		hit.Listing = nil
		hit.Offer = nil

		hits[i] = Hit{Hit: hit, Affiliate: offer.Product.Shop.Affiliate, PublicOffer: offer}
	}

	return hits
}

// CountShops returns the number of different shops among offers.
func CountShops(offers []*Offer) int {
	shopNames := map[string]bool{}
	for _, offer := range offers {
		shopNames[offer.Product.Shop.Name] = true
	}

	return len(shopNames)
}

// PagePath returns the canonical path of the group's page.
func (g *ProductGroup) PagePath() string {
	return g.Products[0].PagePath()
}
