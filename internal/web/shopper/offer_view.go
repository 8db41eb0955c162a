package shopper

import (
	"cmp"
	"hash/crc32"
	"unicode"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

// offerView is an offer with its localized texts. Templates find a promoted field several times more slowly than a
// direct one, so those of a list row write .Offer.Stale for .Stale.
type offerView struct {
	*listing.Offer
	PriceText, UnitPriceText, ShippingText, ConvertedText string
	IsNarrow                                              bool // in a column of the comparison

	// Only a list sets the following fields.
	Title       string   // with the brand; of the product group, or of the product in a list that is not collapsed
	OptionTexts []string // the offer's size and flavor
	ShopCount   int      // 0 in a list that is not collapsed
	IsFromPrice bool     // the price is the lowest of several

	// In a ranking: the offer's position, and the price that it is ranked by.
	Rank                                                   int
	RankedPriceText, RankedPriceSuffix, SupplyDurationText string

	converted *search.Converted
}

func (r *pageRequest) buildOfferView(offer *listing.Offer) *offerView {
	view := &offerView{
		Offer:        offer,
		PriceText:    r.Locale.FormatMoney(offer.Price, offer.Currency),
		ShippingText: r.formatOfferShipping(offer),
	}

	switch {
	case offer.IsSubscriptionOnly():
		view.PriceText = r.T("terms.subscription_only")
	case !offer.Price.IsKnown():
		view.PriceText = r.T("price.unknown")
	case offer.Currency == "":
		view.ConvertedText = r.T("price.unknown_currency")
	}

	view.UnitPriceText = r.Locale.FormatUnitPrice(offer.Price, offer.Currency, offer.Facts.Quantity)

	return view
}

func (r *pageRequest) formatOfferShipping(offer *listing.Offer) string {
	if offer.Shipping.IsKnown() && !offer.Shipping.IsPositive() {
		return r.T("shipping.free")
	}

	return cmp.Or(r.formatShippingTerms(offer.ShippingTerms, offer.Currency), r.T("shipping.unknown"))
}

func (r *pageRequest) formatShopShipping(shop *listing.Shop) string {
	return r.formatShippingTerms(listing.ShippingTerms{Cost: shop.Shipping, FreeThreshold: shop.FreeShippingThreshold}, shop.Currency)
}

func (r *pageRequest) formatShippingTerms(terms listing.ShippingTerms, currency model.Currency) string {
	cost := r.Locale.FormatMoney(terms.Cost, currency)
	threshold := r.Locale.FormatCompactMoney(terms.FreeThreshold, currency)

	switch {
	case terms.Cost.IsPositive() && terms.FreeThreshold.IsKnown():
		return r.T("shipping.both", "Cost", cost, "Threshold", threshold)
	case terms.Cost.IsPositive():
		return r.T("shipping.cost", "Cost", cost)
	case terms.Cost.IsKnown():
		return r.T("shipping.free")
	case terms.FreeThreshold.IsKnown():
		return r.T("shipping.threshold", "Threshold", threshold)
	}

	return ""
}

func (r *pageRequest) findOfferView(item string) (*offerView, error) {
	key, err := model.ParseProductKey(item)
	if err != nil || key.Variant == "" {
		return nil, apperr.NotFound
	}

	_, offer, err := r.siteView.FindByKey(r.Context(), key)
	if err != nil {
		return nil, err
	}

	return r.buildShopOfferRow(offer), nil
}

// SoldOut reports whether the offer is out of stock.
func (v *offerView) SoldOut() bool { return v.Stock == model.OutOfStock }

// Monogram returns the placeholder for a missing image.
func (v *offerView) Monogram() monogram { return newMonogram(v.Product.Title) }

type monogram struct {
	Letter     string
	ColorIndex uint32
}

func newMonogram(name string) monogram {
	const colorCount = 6 // the monogram-color classes in shopper.css

	result := monogram{ColorIndex: crc32.ChecksumIEEE([]byte(name)) % colorCount}
	for _, letter := range name {
		if unicode.IsLetter(letter) {
			result.Letter = string(unicode.ToUpper(letter))
			break
		}
	}

	return result
}
