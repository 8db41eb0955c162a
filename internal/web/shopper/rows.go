package shopper

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

// buildRows returns a row for each of the hits of query.
func (r *pageRequest) buildRows(hits []listing.Hit, query *search.Query) ([]*offerView, error) {
	if err := r.siteView.LoadHitGroupNames(r.Context(), hits); err != nil {
		return nil, err
	}

	rows := make([]*offerView, len(hits))
	for i := range hits {
		rows[i] = r.buildRow(&hits[i], query)

		if query.RankedOnly && query.Sort.IsMonetary() {
			rows[i].Rank = query.Offset + i + 1
		}
	}

	return rows, r.loadRowCoupons(rows)
}

func (r *pageRequest) loadRowCoupons(rows []*offerView) error {
	shops := make([]*listing.Shop, len(rows))
	for i, row := range rows {
		shops[i] = row.Product.Shop
	}

	return r.siteView.LoadCoupons(r.Context(), shops...)
}

func (r *pageRequest) buildRow(hit *listing.Hit, query *search.Query) *offerView {
	row := r.buildShopOfferRow(hit.PublicOffer)

	if query.Collapse {
		hasAlternatives := hit.ShopCount > 1 || hasSeveralPrices(row.Product)
		showsCheapest := query.Sort == "" || query.Sort == search.SortByRelevance || query.Sort == search.SortByPrice

		row.Title = listing.FormatFullTitle(row.Product.GroupName)
		row.ShopCount = hit.ShopCount
		row.IsFromPrice = hasAlternatives && showsCheapest && row.IsBuyable()
	}

	if hit.Converted != nil && hit.Converted.Price.IsKnown() {
		row.converted = hit.Converted
	}

	r.setSortPrice(row, query)

	return row
}

// buildShopOfferRow returns the row of one shop's offer.
func (r *pageRequest) buildShopOfferRow(offer *listing.Offer) *offerView {
	row := r.buildOfferView(offer)
	row.Title = listing.FormatFullTitle(model.GroupName{Title: offer.Product.Title, Brand: offer.Product.Brand})
	row.OptionTexts = r.formatOptions(offer)

	return row
}

func hasSeveralPrices(product *listing.Product) bool {
	for _, offer := range product.Offers {
		if offer.Price != product.Offers[0].Price {
			return true
		}
	}

	return false
}

// formatOptions returns the offer's size and options, which a group's title leaves out.
func (r *pageRequest) formatOptions(offer *listing.Offer) []string {
	quantity := offer.Facts.Quantity
	attributes := offer.ResolveAttributes()
	optionText := cmp.Or(r.Locale.FormatAttribute("flavor", attributes.Flavor), r.Locale.FormatAttribute("grind", attributes.Grind))

	// The variant's name may state what the facts lack, such as a number of servings or a color.
	nameHasNumber := strings.ContainsFunc(offer.Name, unicode.IsDigit)
	if quantity == nil && nameHasNumber || optionText == "" && (quantity == nil || !nameHasNumber || len(offer.Product.OptionNames) > 1) {
		optionText = offer.Name
	}

	var texts []string
	if quantity != nil && (optionText != offer.Name || !nameHasNumber) {
		texts = append(texts, r.Locale.ForCurrency(offer.Currency).FormatQuantity(*quantity))
	}

	if optionText != "" {
		texts = append(texts, optionText)
	}

	return texts
}

// setSortPrice makes row lead with the figure that query sorts by, and with shipping if the order includes it.
func (r *pageRequest) setSortPrice(row *offerView, query *search.Query) {
	price := row.Price

	if query.IncludesShipping() && price.IsKnown() && row.Shipping.IsPositive() {
		// A discount and a coupon refer to the price without shipping, so that stays visible.
		offerPriceText := row.PriceText

		price = row.TotalPrice()
		row.PriceText = r.Locale.FormatMoney(price, row.Currency)
		row.UnitPriceText = r.Locale.FormatUnitPrice(price, row.Currency, row.Facts.Quantity)
		row.ShippingText = r.T("list.shipping_included", "Price", offerPriceText, "Cost", r.Locale.FormatMoney(row.Shipping, row.Currency))
	}

	row.RankedPriceText, row.RankedPriceSuffix = r.formatSortPrice(row.Offer, query.Sort, price, row.Currency)

	if row.converted != nil {
		currency := row.converted.Currency
		convertedPrice := row.converted.Price.ScaleByRatio(price.Float(), row.Price.Float(), currency)
		amount, suffix := r.formatSortPrice(row.Offer, query.Sort, convertedPrice, currency)
		row.ConvertedText = r.T("price.converted", "Price", cmp.Or(amount+suffix, r.Locale.FormatMoney(convertedPrice, currency)))
	}
}

// formatSortPrice formats the price per unit, serving or nutrient that sort compares, for offer at packPrice.
// It returns empty texts for any other sort, and if that price is unknown.
func (r *pageRequest) formatSortPrice(
	offer *listing.Offer, sort search.Sort, packPrice model.Amount, currency model.Currency,
) (amount, suffix string) {
	repriced := *offer
	repriced.Price = packPrice
	repriced.Currency = currency

	var price model.Amount

	switch sort {
	case search.SortByUnitPrice:
		return r.Locale.FormatUnitPriceParts(packPrice, currency, offer.Facts.Quantity)
	case search.SortByServingPrice:
		price = repriced.ServingPrice()
	case search.SortByProteinPrice:
		price = repriced.ProteinPrice()
	case search.SortByCreatinePrice:
		price = repriced.CreatinePrice()
	}

	if !price.IsKnown() {
		return "", ""
	}

	return r.Locale.FormatMoney(price, currency), r.T("per." + string(sort))
}
