package listing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// OfferCoupon is a coupon of an offer's shop.
type OfferCoupon struct {
	model.Coupon
	Offer *Offer
	Price model.Amount // the offer's price with the coupon; unknown unless it is certain
}

// LoadCoupons sets the Coupons of each of shops with one query. A shop with brief listings has none.
func (v *SiteView) LoadCoupons(ctx context.Context, shops ...*Shop) error {
	shopsByName := map[string][]*Shop{}
	for _, shop := range shops {
		if !shop.IsBrief {
			shopsByName[shop.Name] = append(shopsByName[shop.Name], shop)
		}
	}

	if len(shopsByName) == 0 {
		return nil
	}

	stored, err := v.catalog.ListCoupons(ctx, slices.Collect(maps.Keys(shopsByName)))
	if err != nil {
		return err
	}

	storedByShop := map[string][]model.Coupon{}
	for _, coupon := range stored {
		storedByShop[coupon.Shop] = append(storedByShop[coupon.Shop], coupon)
	}

	// A view shows one market of each shop, so all copies of a shop have the same coupons.
	for name, copies := range shopsByName {
		candidates := append(v.settings.ListConfiguredCoupons(name, v.Now), storedByShop[name]...)
		coupons := v.selectCoupons(copies[0], candidates)

		for _, shop := range copies {
			shop.Coupons = coupons
		}
	}

	return nil
}

// LoadOfferCoupons is LoadCoupons for the shops of offers.
func (v *SiteView) LoadOfferCoupons(ctx context.Context, offers []*Offer) error {
	shops := make([]*Shop, len(offers))
	for i, offer := range offers {
		shops[i] = offer.Product.Shop
	}

	return v.LoadCoupons(ctx, shops...)
}

// selectCoupons returns the candidates for the shown market of shop, with each code once.
func (v *SiteView) selectCoupons(shop *Shop, candidates []model.Coupon) []model.Coupon {
	slices.SortStableFunc(candidates, compareCouponPrecedence)

	var selected []model.Coupon

	for _, candidate := range candidates {
		isInMarket := candidate.Market == shop.Country || v.IsInMarket(shop, candidate.Market)
		hasSameCode := func(other model.Coupon) bool { return strings.EqualFold(other.Code, candidate.Code) }

		if isInMarket && !slices.ContainsFunc(selected, hasSameCode) {
			selected = append(selected, candidate)
		}
	}

	return selected
}

// compareCouponPrecedence puts the configuration file first, then the operator's stored coupons, then the shop's.
// Within each, a coupon for one market precedes one for all.
func compareCouponPrecedence(a, b model.Coupon) int {
	return cmp.Or(
		compareTrueFirst(a.ID == 0, b.ID == 0),
		compareTrueFirst(a.Source == model.CouponFromSite, b.Source == model.CouponFromSite),
		compareTrueFirst(a.Market != "", b.Market != ""),
	)
}

// ListCoupons returns the coupons that LoadCoupons set for the offer's shop, lowest certain price first.
// An offer that is not buyable has none.
func (o *Offer) ListCoupons() []OfferCoupon {
	shop := o.Product.Shop
	if len(shop.Coupons) == 0 || !o.IsBuyable() {
		return nil
	}

	coupons := make([]OfferCoupon, len(shop.Coupons))
	for i, coupon := range shop.Coupons {
		coupons[i] = OfferCoupon{Coupon: coupon, Offer: o}

		// If the shop's country is unknown, only its currency matched the coupon's market.
		if coupon.Market == "" || shop.Country != "" {
			coupons[i].Price = coupon.ApplyTo(o.Price, o.Currency)
		}
	}

	slices.SortStableFunc(coupons, func(a, b OfferCoupon) int { return a.Price.Compare(b.Price) })

	return coupons
}
