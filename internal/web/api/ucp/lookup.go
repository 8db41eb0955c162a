package ucp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

const maxLookupIDs = 50

// The values of "match" in a lookup result.
const (
	exactMatch    = "exact"    // a variant id
	featuredMatch = "featured" // a product id
)

type lookupRequest struct {
	IDs []string `json:"ids" jsonschema:"up to 50 product or variant ids"`
	requestFilters
}

type productRequest struct {
	ID          string           `json:"id" jsonschema:"a product or variant id"`
	Selected    []selectedOption `json:"selected,omitempty" jsonschema:"option values that narrow the variants of a product id"`
	Preferences []string         `json:"preferences,omitempty" jsonschema:"option names; the last is dropped first if no variant matches"`
	requestFilters
}

// resolvedOffers holds the offers that a product or variant id resolves to.
type resolvedOffers struct {
	offers    []*listing.Offer // the offers that match the filters, with the featured one first
	matchType string
}

func (c *toolCall) resolveID(ctx context.Context, id string, filter search.Query) (resolvedOffers, error) {
	key, err := model.ParseProductKey(id)
	if err != nil {
		return resolvedOffers{}, apperr.NotFound.Errorf("%w", err)
	}

	listedProduct, requestedOffer, err := c.siteView.FindByKey(ctx, key)
	if err != nil {
		return resolvedOffers{}, err
	}

	offers, err := c.filterOffers(ctx, listedProduct, filter)
	if err != nil {
		return resolvedOffers{}, err
	}

	if len(offers) == 0 || (requestedOffer != nil && !slices.Contains(offers, requestedOffer)) {
		return resolvedOffers{}, apperr.NotFound.Errorf("%s has no known price, or does not match the filters", id)
	}

	if requestedOffer == nil {
		return resolvedOffers{offers: moveToFront(offers, listing.SelectBestOffer(offers)), matchType: featuredMatch}, nil
	}

	return resolvedOffers{offers: moveToFront(offers, requestedOffer), matchType: exactMatch}, nil
}

func moveToFront(offers []*listing.Offer, featured *listing.Offer) []*listing.Offer {
	otherOffers := slices.DeleteFunc(offers, func(offer *listing.Offer) bool { return offer == featured })
	return append([]*listing.Offer{featured}, otherOffers...)
}

// filterOffers returns the offers of listedProduct that have a price and match filter.
// The search index evaluates the category filter, so that category names mean the same as in a search.
func (c *toolCall) filterOffers(ctx context.Context, listedProduct *listing.Product, filter search.Query) ([]*listing.Offer, error) {
	if len(filter.Categories) > 0 {
		query := search.Query{Categories: filter.Categories, ProductFilter: roaring.BitmapOf(listedProduct.Number)}

		results, err := c.siteView.Search(ctx, query)
		if err != nil || results.Total == 0 {
			return nil, err
		}
	}

	var offers []*listing.Offer
	for _, offer := range listedProduct.Offers {
		if newPrice(offer.Price, offer.Currency) != nil && matchesFilter(offer, &filter) {
			offers = append(offers, offer)
		}
	}

	return offers, nil
}

func matchesFilter(offer *listing.Offer, filter *search.Query) bool {
	if filter.InStock && offer.Stock != model.InStock {
		return false
	}

	if filter.Currency != "" && offer.Currency != filter.Currency {
		return false
	}

	return !filter.MinPrice.IsGreaterThan(offer.Price) && !offer.Price.IsGreaterThan(filter.MaxPrice)
}

func (c *toolCall) lookupCatalog(ctx context.Context, request *lookupRequest) error {
	if len(request.IDs) == 0 || len(request.IDs) > maxLookupIDs {
		return &jsonrpc.Error{
			Code:    jsonrpc.CodeInvalidParams,
			Message: fmt.Sprintf("catalog.ids: got %d ids, expected 1 to %d", len(request.IDs), maxLookupIDs),
		}
	}

	c.Products = []*product{}

	filter, err := c.buildFilterQuery(&request.requestFilters, "")
	if err != nil {
		return err
	}

	for i, id := range request.IDs {
		if slices.Contains(request.IDs[:i], id) {
			continue
		}

		resolved, err := c.resolveID(ctx, id, filter)
		if errors.Is(err, apperr.NotFound) {
			c.addMessage("info", "not_found", id)
			continue
		}

		if err != nil {
			return err
		}

		c.mergeLookupResult(c.buildProduct(resolved.offers[0]), lookupInput{ID: id, Match: resolved.matchType})
	}

	return nil
}

// mergeLookupResult adds result, a product with one variant, to the response.
// Each product and variant appears once, however many ids resolve to it.
func (c *toolCall) mergeLookupResult(result *product, input lookupInput) {
	resultVariant := result.Variants[0]
	resultVariant.Inputs = []lookupInput{input}

	productIndex := slices.IndexFunc(c.Products, func(p *product) bool { return p.ID == result.ID })
	if productIndex < 0 {
		c.appendProduct(result)
		return
	}

	existingProduct := c.Products[productIndex]

	variantIndex := slices.IndexFunc(existingProduct.Variants, func(v *variant) bool { return v.ID == resultVariant.ID })
	if variantIndex < 0 {
		existingProduct.Variants = append(existingProduct.Variants, resultVariant)
		return
	}

	existingVariant := existingProduct.Variants[variantIndex]
	existingVariant.Inputs = append(existingVariant.Inputs, input)
}

func (c *toolCall) getProduct(ctx context.Context, request *productRequest) error {
	if err := validateSelection(request); err != nil {
		return err
	}

	filter, err := c.buildFilterQuery(&request.requestFilters, "")
	if err != nil {
		return err
	}

	resolved, err := c.resolveID(ctx, request.ID, filter)
	if err != nil {
		return err
	}

	selected := listOptions(resolved.offers[0])

	// A variant id determines the selection by itself.
	if len(request.Selected) > 0 && resolved.matchType == featuredMatch {
		resolved.offers, selected = narrowOffers(resolved.offers, request)
		resolved.offers = moveToFront(resolved.offers, listing.SelectBestOffer(resolved.offers))
	}

	featured := resolved.offers[0]

	matchedOffers, err := c.siteView.ListMatchedOffers(ctx, featured)
	if err != nil {
		return err
	}

	c.Product = c.buildProduct(featured)
	c.Product.Variants = buildVariants(resolved.offers)
	c.Product.Options = buildProductOptions(featured.Product.Offers, selected)
	c.Product.Selected = selected
	c.Product.Description.Plain = cmp.Or(featured.Product.Description, featured.Product.Snippet)
	c.Product.Metadata.Attributes = featured.Product.Attributes
	c.Product.Metadata.OtherShops = buildVariants(matchedOffers)

	c.addDisclosures("$.product", slices.Concat(c.Product.Variants, c.Product.Metadata.OtherShops))

	return nil
}
