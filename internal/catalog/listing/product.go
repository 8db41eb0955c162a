package listing

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Product is the public part of a listing. All text is plain text.
type Product struct {
	// In a brief listing, Facts has only Snippet, Categories and NotGoods.
	model.Facts

	Number         uint32
	Shop           *Shop
	ID, Title      string
	ShopCategories []string
	OptionNames    []string
	AddedAt        time.Time
	Offers         []*Offer // the listed offers in the shop's order; never empty

	// These fields are empty in a brief listing.
	ImagePath  string // a path on this host
	Attributes []model.Attribute
	GroupID    string // of the product group, or empty

	// GroupName is zero until [SiteView.LoadGroupNames] or [SiteView.GetProductGroup] sets it.
	GroupName model.GroupName

	// Description is set only for a claimed shop, and only if the listing was loaded with it.
	// Each line is a paragraph.
	Description string

	stored *model.Listing
}

// GetProduct returns the product with the given shop name and platform ID.
func (v *SiteView) GetProduct(ctx context.Context, shopName, productID string) (*Product, error) {
	notFound := apperr.NotFound.Errorf("this site lists no product %q of %q", productID, shopName)
	if !isValidDatabaseText(shopName) || !isValidDatabaseText(productID) {
		return nil, notFound
	}

	listing, err := v.catalog.GetListing(ctx, shopName, productID)
	if errors.Is(err, db.ErrNotFound) {
		return nil, notFound
	}

	if err != nil {
		return nil, err
	}

	product := v.PresentProduct(listing)
	if product == nil {
		return nil, notFound
	}

	return product, nil
}

// FindByKey returns the product of key, and its offer if key has a variant.
func (v *SiteView) FindByKey(ctx context.Context, key model.ProductKey) (*Product, *Offer, error) {
	product, err := v.GetProduct(ctx, key.Shop, key.Product)
	if err != nil {
		return nil, nil, err
	}

	if key.Variant == "" {
		return product, nil, nil
	}

	offer := product.FindOffer(key.Variant)
	if offer == nil {
		return nil, nil, apperr.NotFound.Errorf("%s lists no variant %q", product.Key(), key.Variant)
	}

	return product, offer, nil
}

// ForEachProduct calls visit for each visible product in numbers. The products have no descriptions.
func (v *SiteView) ForEachProduct(ctx context.Context, numbers *roaring.Bitmap, visit func(*Product)) error {
	return v.catalog.ForEachListingBatch(ctx, numbers, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		for _, listing := range batch {
			if product := v.PresentProduct(listing); product != nil {
				visit(product)
			}
		}

		return nil
	})
}

// PresentProduct returns the public part of listing in the view's market, or nil if the site does not list it.
func (v *SiteView) PresentProduct(listing *model.Listing) *Product {
	listing = v.selectVisibleListing(listing)
	if listing == nil {
		return nil
	}

	product := &Product{
		Number:         listing.Number,
		Shop:           v.presentShop(listing.Shop),
		ID:             listing.ID,
		Title:          listing.Title,
		OptionNames:    listing.Options,
		ShopCategories: validation.RemoveHiddenLabels(listing.Categories),
		AddedAt:        listing.AddedAt,
		stored:         listing,
	}

	if product.Shop.IsBrief {
		product.Facts = selectBriefFacts(&listing.Facts)
	} else {
		product.addDetails(listing)
	}

	if listing.Shop.Claimed {
		product.Description = htmldoc.StripTags(listing.Description)
	}

	for i := range listing.Offers {
		if listing.Offers[i].Listed {
			product.Offers = append(product.Offers, v.presentOffer(product, &listing.Offers[i]))
		}
	}

	return product
}

// selectVisibleListing returns listing in the view's market, or nil if the site does not list it.
func (v *SiteView) selectVisibleListing(listing *model.Listing) *model.Listing {
	listing = v.selectListing(listing)
	if listing == nil || !v.IsProductVisible(listing) {
		return nil
	}

	return listing
}

// selectBriefFacts copies the facts that a brief listing shows. It is an allowlist, so a new fact is hidden.
func selectBriefFacts(facts *model.Facts) model.Facts {
	return model.Facts{
		Snippet:            facts.Snippet,
		Categories:         facts.Categories,
		CategoriesSource:   facts.CategoriesSource,
		ShadowedCategories: facts.ShadowedCategories,
		NotGoods:           facts.NotGoods,
	}
}

// addDetails sets the fields that a brief listing hides.
func (p *Product) addDetails(listing *model.Listing) {
	p.Facts = listing.Facts
	p.Brand = listing.BestBrand()
	p.Rating = listing.BestRating()
	p.Attributes = listing.Attributes
	p.GroupID = listing.ProductGroupID

	if listing.Page.Thumbnail != "" {
		p.ImagePath = "/images/" + listing.Page.Thumbnail
	}
}

// Key returns the product's key in the syntax of [model.ParseProductKey].
func (p *Product) Key() string {
	return model.ProductKey{Shop: p.Shop.Name, Product: p.ID}.String()
}

// FindOffer returns the listed offer with the given variant ID, or nil.
func (p *Product) FindOffer(variantID string) *Offer {
	index := slices.IndexFunc(p.Offers, func(offer *Offer) bool { return offer.ID == variantID })
	if index < 0 {
		return nil
	}

	return p.Offers[index]
}

// BestOffer returns the cheapest buyable offer, or the cheapest offer if none is buyable.
func (p *Product) BestOffer() *Offer {
	return SelectBestOffer(p.Offers)
}
