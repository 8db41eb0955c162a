package listing

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// Offer is the public part of one variant.
type Offer struct {
	// Offer is a copy of the stored offer whose GTIN is its BestGTIN.
	// In a brief listing it has only the fields that selectBriefOffer copies.
	model.Offer

	Product *Product `json:"-"`
	URL     string   // at the shop, or its affiliate link; pages use ShopLink
	Stale   bool
	// Shipping is the cost for this offer alone, under ShippingTerms.
	Shipping      model.Amount
	ShippingTerms ShippingTerms

	// These fields are zero in a brief listing, for a stale price, and for an excluded offer.
	Discount int          // the verified reduction in percent
	PriorLow model.Amount // the reference price of Discount
}

func (v *SiteView) presentOffer(product *Product, stored *model.Offer) *Offer {
	shop := product.Shop
	offer := &Offer{
		Product: product,
		URL:     shop.affiliate.BuildLink(product.stored.OfferURL(stored)),
		Stale:   model.IsStale(stored.SeenAt, shop.priceTTL, v.Now),
	}

	offer.Offer = *stored
	offer.GTIN = stored.BestGTIN()
	offer.MaskSubscriptionOnlyPrice()

	if shop.IsBrief {
		offer.Offer = selectBriefOffer(&offer.Offer)
	}

	offer.ShippingTerms = shop.selectShippingTerms(&offer.Offer)
	offer.Shipping = offer.ShippingTerms.ComputeCost(offer.Price)

	if shop.IsBrief {
		return offer
	}

	discountPercent := stored.RealDiscountPercent(v.Now)
	if discountPercent > 0 && !offer.Stale && stored.IsRanked() {
		offer.Discount = discountPercent
		offer.PriorLow = stored.Facts.Reduction.PriorLow
	}

	return offer
}

// selectBriefOffer copies the fields that a brief listing shows. It is an allowlist, so a new fact is hidden.
func selectBriefOffer(stored *model.Offer) model.Offer {
	return model.Offer{
		ID:           stored.ID,
		Name:         stored.Name,
		Price:        stored.Price,
		Currency:     stored.Currency,
		Stock:        stored.Stock,
		Backorder:    stored.Backorder,
		ShippingCost: stored.ShippingCost,
		Number:       stored.Number,
		Listed:       stored.Listed,
		SeenAt:       stored.SeenAt,
		Facts:        model.OfferFacts{Exclusion: stored.Facts.Exclusion},
	}
}

// Key returns the offer's key in the syntax of [model.ParseProductKey].
func (o *Offer) Key() string {
	return model.ProductKey{Shop: o.Product.Shop.Name, Product: o.Product.ID, Variant: o.ID}.String()
}

// IdentityRecord returns the record that identifies the offer in an API response.
func (o *Offer) IdentityRecord() model.IdentityRecord {
	return o.Product.stored.IdentityRecord(&o.Offer)
}

// ResolveNutrition returns the nutrition of the offer's flavor, else that of its product, or nil.
func (o *Offer) ResolveNutrition() *model.Nutrition {
	return o.Offer.ResolveNutrition(o.Product.Nutrition)
}

// ProteinPrice returns the price of 30 g of protein, which may be unknown.
func (o *Offer) ProteinPrice() model.Amount {
	return o.Offer.ProteinPrice(o.Product.Nutrition)
}

// ServingPrice returns the price of one serving, which may be unknown.
func (o *Offer) ServingPrice() model.Amount {
	return o.Offer.ServingPrice(o.Product.Nutrition)
}

// ListOptionValues returns the offer's value for each option of its product.
func (o *Offer) ListOptionValues() []model.Attribute {
	return model.SplitVariantName(o.Name, o.Product.OptionNames)
}

// ResolveAttributes returns the derived attributes of the offer and its product.
func (o *Offer) ResolveAttributes() model.DerivedAttributes {
	return o.Product.ResolveAttributes(&o.Offer)
}

// IsAvailable reports whether the offer has a fresh, positive price and is not sold out.
func (o *Offer) IsAvailable() bool {
	return o.Price.IsPositive() && !o.Stale && o.Stock != model.OutOfStock
}

// IsBuyable reports whether the offer is available and ranked, so that it can be presented as the cheapest.
func (o *Offer) IsBuyable() bool {
	return o.IsAvailable() && o.IsRanked()
}

// SelectBestOffer returns the cheapest buyable offer, or the cheapest offer if none is buyable.
// The offers must belong to one product, and there must be at least one.
func SelectBestOffer(offers []*Offer) *Offer {
	return slices.MinFunc(offers, compareOffers)
}

// SortOffers groups offers by currency, starting with firstCurrency.
// Within a group, buyable offers come first, in ascending order of price.
func SortOffers(offers []*Offer, firstCurrency model.Currency) {
	slices.SortStableFunc(offers, func(a, b *Offer) int {
		return cmp.Or(
			compareTrueFirst(a.Currency == firstCurrency, b.Currency == firstCurrency),
			cmp.Compare(a.Currency, b.Currency),
			compareOffers(a, b),
		)
	})
}

func compareOffers(a, b *Offer) int {
	return cmp.Or(
		compareTrueFirst(a.IsBuyable(), b.IsBuyable()),
		compareTrueFirst(a.IsRanked(), b.IsRanked()),
		compareTrueFirst(a.Price.IsPositive(), b.Price.IsPositive()),
		a.Price.Compare(b.Price),
	)
}

func compareTrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
