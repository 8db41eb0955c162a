package api

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

type listedProduct struct {
	Shop           string            `json:"shop"`
	ProductID      string            `json:"product_id"`
	Title          string            `json:"title"`
	Claimed        bool              `json:"claimed"`
	Snippet        *string           `json:"snippet"`
	Description    *string           `json:"description" doc:"Null until the shop is claimed."`
	PageURL        string            `json:"page" doc:"URL of the product page on this site."`
	ImageURL       *string           `json:"image"`
	Brand          *string           `json:"brand"`
	Categories     []string          `json:"categories"`
	ShopCategories []string          `json:"shop_categories"`
	Attributes     []model.Attribute `json:"attributes"`
	Rating         *model.Rating     `json:"rating"`
	Nutrition      *model.Nutrition  `json:"nutrition"`
	Offers         []listedOffer     `json:"offers"`
}

type listedOffer struct {
	model.IdentityRecord
	Claimed   bool   `json:"claimed"`
	URL       string `json:"url" doc:"URL of the offer at the shop."`
	Affiliate bool   `json:"affiliate" doc:"The operator may earn a commission from the link."`

	Market *string `json:"market" doc:"The country of the prices; null unless the operator named the shop's markets."`
	model.PriceRecord
	Shipping  *string   `json:"shipping" doc:"Shipping cost for this offer alone."`
	Stock     string    `json:"stock" enum:"in,out,unknown"`
	Backorder bool      `json:"backorder"`
	SeenAt    time.Time `json:"seen_at"`
	Stale     bool      `json:"stale"`

	model.FactsRecord
	UnitPrice       *string `json:"unit_price" doc:"Price per kilogram, liter or item."`
	ProteinPrice    *string `json:"protein_price" doc:"Price per 30 g of protein."`
	DiscountPercent *int    `json:"discount" doc:"Percent below the lowest price of the preceding weeks."`
	SKU             *string `json:"sku"`
	GTIN            *string `json:"gtin"`
	Match           *string `json:"match" doc:"ID shared by offers of the same product in other shops."`
	ProductGroup    *string `json:"product_group" doc:"ID shared by all sizes and flavors of the product, in all shops."`

	Categories   []string               `json:"categories" doc:"Derived category names."`
	Servings     *float64               `json:"servings" doc:"Number of servings that a shop states."`
	ServingPrice *string                `json:"serving_price"`
	Attributes   model.AttributesRecord `json:"attributes"`

	Nutrition     *model.Nutrition `json:"nutrition" doc:"Per 100 g of this offer's flavor."`
	CreatinePrice *string          `json:"creatine_price" doc:"Price per gram of creatine."`

	model.RankingRecord
	model.TermsRecord
	model.SharedFactsRecord
}

func buildListedOffers(offers []*listing.Offer) []listedOffer {
	records := make([]listedOffer, len(offers))
	for i, offer := range offers {
		records[i] = listedOffer{
			IdentityRecord: offer.IdentityRecord(),
			Claimed:        offer.Product.Shop.Claimed,
			URL:            offer.URL,
			Affiliate:      offer.Product.Shop.Affiliate,

			Market:      model.NilIfZero(offer.Product.Shop.Market()),
			PriceRecord: offer.PriceRecord(),
			Shipping:    offer.Shipping.FormatNullable(offer.Currency),
			Stock:       offer.Stock.String(),
			Backorder:   offer.Backorder,
			SeenAt:      offer.SeenAt,
			Stale:       offer.Stale,

			FactsRecord:     offer.Facts.Record(),
			UnitPrice:       offer.UnitPrice().FormatNullable(offer.Currency),
			ProteinPrice:    offer.ProteinPrice().FormatNullable(offer.Currency),
			DiscountPercent: model.NilIfZero(offer.Discount),
			SKU:             model.NilIfZero(offer.SKU),
			GTIN:            model.NilIfZero(offer.GTIN),
			Match:           model.NilIfZero(offer.MatchID),
			ProductGroup:    model.NilIfZero(offer.Product.GroupID),

			Categories:   append([]string{}, offer.Product.Categories...),
			Servings:     model.NilIfZero(offer.Facts.Servings),
			ServingPrice: offer.ServingPrice().FormatNullable(offer.Currency),
			Attributes:   offer.ResolveAttributes().Record(),

			Nutrition:     offer.ResolveNutrition(),
			CreatinePrice: offer.CreatinePrice().FormatNullable(offer.Currency),

			RankingRecord: offer.RankingRecord(),
			TermsRecord:   offer.TermsRecord(),

			SharedFactsRecord: offer.SharedFactsRecord(&offer.Product.Facts),
		}
	}

	return records
}

type productParameters struct {
	Shop   string `path:"shop"`
	ID     string `path:"product_id"`
	Market string `query:"market" example:"DE" doc:"The country, or EU, whose prices are shown. The default is the site's, or else the shop's first."`
}

type variantParameters struct {
	Shop    string `path:"shop"`
	ID      string `path:"product_id"`
	Variant string `query:"variant_id"`
	Market  string `query:"market" example:"DE" doc:"The country, or EU, whose prices are shown. The default is the site's, or else the shop's first."`
}

func (p *variantParameters) productKey() model.ProductKey {
	return model.ProductKey{Shop: p.Shop, Product: p.ID, Variant: p.Variant}
}

// findProduct looks key up on the site of the request. The offer is nil if key has no variant.
func (c catalogHandler) findProduct(
	ctx context.Context, key model.ProductKey, marketCode string,
) (*listing.SiteView, *listing.Product, *listing.Offer, error) {
	siteView, err := c.newSiteView(ctx, "")
	if err != nil {
		return nil, nil, nil, err
	}

	siteView, err = siteView.WithMarketCode(marketCode)
	if err != nil {
		return nil, nil, nil, err
	}

	key.Shop, err = parseShopName(key.Shop)
	if err != nil {
		return nil, nil, nil, err
	}

	product, offer, err := siteView.FindByKey(ctx, key)
	if err != nil {
		return nil, nil, nil, err
	}

	if !siteView.IsInMarket(product.Shop, marketCode) {
		return nil, nil, nil, apperr.NotFound.Errorf("%s has no prices for the market %q", key.Shop, marketCode)
	}

	return siteView, product, offer, nil
}

func (c catalogHandler) getProduct(ctx context.Context, params *productParameters) (*Body[listedProduct], error) {
	_, product, _, err := c.findProduct(ctx, model.ProductKey{Shop: params.Shop, Product: params.ID}, params.Market)
	if err != nil {
		return nil, err
	}

	record := listedProduct{
		Shop:           product.Shop.Name,
		ProductID:      product.ID,
		Title:          product.Title,
		Claimed:        product.Shop.Claimed,
		Snippet:        model.NilIfZero(product.Snippet),
		Description:    model.NilIfZero(product.Description),
		PageURL:        c.BuildAbsoluteURL(ctx, product.MarketPagePath()),
		ImageURL:       model.NilIfZero(c.BuildAbsoluteURL(ctx, product.ImagePath)),
		Brand:          model.NilIfZero(product.Brand),
		Categories:     cloneNonNil(product.Categories),
		ShopCategories: cloneNonNil(product.ShopCategories),
		Attributes:     cloneNonNil(product.Attributes),
		Rating:         product.Rating,
		Nutrition:      product.Nutrition,
		Offers:         buildListedOffers(product.Offers),
	}

	return &Body[listedProduct]{Body: record}, nil
}

// cloneNonNil returns a non-nil copy of values, so that an empty list is encoded as [] instead of null.
func cloneNonNil[Value any](values []Value) []Value { return append([]Value{}, values...) }

type otherOffers struct {
	VariantID string        `json:"variant_id" doc:"The requested variant, or by default the cheapest available one."`
	Offers    []listedOffer `json:"offers"`
}

func (c catalogHandler) listOtherOffers(ctx context.Context, params *variantParameters) (*Body[otherOffers], error) {
	siteView, product, offer, err := c.findProduct(ctx, params.productKey(), params.Market)
	if err != nil {
		return nil, err
	}

	if offer == nil {
		offer = product.BestOffer()
	}

	matchedOffers, err := siteView.ListMatchedOffers(ctx, offer)
	if err != nil {
		return nil, err
	}

	return &Body[otherOffers]{Body: otherOffers{VariantID: offer.ID, Offers: buildListedOffers(matchedOffers)}}, nil
}
