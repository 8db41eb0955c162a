package productpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxShippingItems    = 64     // per offer
	maxPageShippingWork = 50_000 // the properties of shipping items plus the rates of all variants
)

// ShippingRate is the cost of shipping to a whole country, for orders whose value is in a range.
type ShippingRate struct {
	Country            string
	Cost               model.Amount // unknown if the shop does not ship there
	Currency           model.Currency
	MinOrder, MaxOrder model.Amount // unknown if there is no such limit
}

// extractShippingRates reads the OfferShippingDetails of offer, and the ShippingConditions of their services.
func (e *extractor) extractShippingRates(offer *htmldoc.Item) []ShippingRate {
	var rates []ShippingRate

	for _, details := range e.listShippingItems(offer, "shippingDetails") {
		// Variants usually refer to the same item.
		detailRates, isCached := e.shippingRatesByItem[details]
		if !isCached {
			detailRates = e.parseShippingItem(details)

			for _, service := range e.listShippingItems(details, "hasShippingService") {
				for _, conditions := range e.listShippingItems(service, "shippingConditions") {
					detailRates = append(detailRates, e.parseShippingItem(conditions)...)
				}
			}

			e.shippingRatesByItem[details] = detailRates
		}

		e.shippingWork += len(detailRates)
		if e.shippingWork > maxPageShippingWork {
			return nil
		}

		rates = append(rates, detailRates...)
	}

	return rates
}

// listShippingItems returns nil past the page's limit, since references let a small page name an item many times.
func (e *extractor) listShippingItems(parent *htmldoc.Item, name string) []*htmldoc.Item {
	if e.shippingWork > maxPageShippingWork {
		return nil
	}

	items := parent.FindItems(name)
	items = items[:min(len(items), maxShippingItems)]

	for _, item := range items {
		e.shippingWork += len(item.Properties)
	}

	return items
}

func (e *extractor) parseShippingItem(item *htmldoc.Item) []ShippingRate {
	if e.shippingWork > maxPageShippingWork {
		return nil
	}

	templates := e.parseShippingCosts(item)

	var rates []ShippingRate

	for _, region := range e.listShippingItems(item, "shippingDestination") {
		if e.shippingWork > maxPageShippingWork {
			return nil
		}

		if region.FindProperty("addressRegion", "postalCode", "postalCodePrefix", "postalCodeRange").Name != "" {
			continue
		}

		for _, country := range region.FindProperties("addressCountry") {
			for _, rate := range templates {
				rate.Country = strings.ToUpper(country.NormalizedText())
				rates = append(rates, rate)
			}
		}
	}

	return rates
}

// parseShippingCosts returns the rate of item and, as a second one, its free shipping threshold. They have no country.
func (e *extractor) parseShippingCosts(item *htmldoc.Item) []ShippingRate {
	if item.EnumValue("doesNotShip") == "true" {
		return []ShippingRate{{}}
	}

	settings := item.FindItem("shippingRate")
	amount := cmp.Or(settings.FindItem("shippingRate"), settings)

	if item.FindProperty("numItems").Name != "" || item.HasType("ShippingConditions") && item.FindProperty("weight").Name != "" ||
		settings.FindProperty("orderPercentage", "weightPercentage").Name != "" {
		return nil
	}

	orderValue := cmp.Or(item.FindItem("orderValue"), item.FindItem("eligibleTransactionVolume"), amount.FindItem("eligibleTransactionVolume"))
	rate := ShippingRate{
		Cost:     e.parseMarkupPrice(amount.FindProperty("value", "price", "maxValue")).Amount,
		Currency: parseItemCurrency(amount),
		MinOrder: e.parseMarkupPrice(orderValue.FindProperty("minValue", "minPrice", "price", "value")).Amount,
		MaxOrder: e.parseMarkupPrice(orderValue.FindProperty("maxValue", "maxPrice")).Amount,
	}

	threshold := cmp.Or(settings.FindProperty("freeShippingThreshold"), item.FindProperty("freeShippingThreshold"))
	if volume := threshold.Item.FindItem("eligibleTransactionVolume"); volume != nil {
		threshold = htmldoc.Property{Item: volume}
	}

	free := ShippingRate{Cost: model.AmountFromUnits(0), Currency: cmp.Or(parseItemCurrency(threshold.Item), rate.Currency)}
	free.MinOrder = e.parseMarkupPrice(cmp.Or(threshold.Item.FindProperty("minPrice", "minValue"), threshold)).Amount

	var rates []ShippingRate

	// Next to a threshold, a rate of 0 is that from the threshold up.
	if rate.Cost.IsPositive() || rate.Cost.IsKnown() && !free.MinOrder.IsPositive() {
		rates = append(rates, rate)
	}

	if free.MinOrder.IsPositive() {
		rates = append(rates, free)
	}

	return rates
}

func parseItemCurrency(item *htmldoc.Item) model.Currency {
	return model.ParseCurrency(item.Text("currency", "priceCurrency"))
}

// selectShipping returns the lowest cost of an order of orderValue, apart from a threshold, and the lowest free shipping
// threshold. If country is empty, the rates count only if they all have the same destination.
func selectShipping(rates []ShippingRate, country string, orderValue model.Amount, currency model.Currency) (cost, threshold model.Amount) {
	hasOtherCountry := func(rate ShippingRate) bool { return rate.Country != rates[0].Country }
	if country == "" && len(rates) > 0 && !slices.ContainsFunc(rates, hasOtherCountry) {
		country = rates[0].Country
	}

	for _, rate := range rates {
		switch {
		case rate.Country != country || country == "":
		case !rate.Cost.IsKnown():
			return model.Amount{}, model.Amount{}
		case rate.Currency != currency || currency == "" || orderValue.IsGreaterThan(rate.MaxOrder):
		case !rate.Cost.IsPositive() && rate.MinOrder.IsPositive():
			threshold = selectLower(threshold, rate.MinOrder)
		case !rate.MinOrder.IsGreaterThan(orderValue):
			cost = selectLower(cost, rate.Cost)
		}
	}

	return cost, threshold
}

// selectLower prefers a known amount.
func selectLower(a, b model.Amount) model.Amount {
	if b.Compare(a) < 0 {
		return b
	}

	return a
}
