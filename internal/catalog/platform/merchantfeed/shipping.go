package merchantfeed

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// computeShippingCost returns the cost of the cheapest service to the whole of country, which may be empty.
func (i *feedItem) computeShippingCost(country string, state model.PriceState) model.Amount {
	if i.fields[fieldShipping] == "" && i.fields[fieldFreeShippingThreshold] == "" || state.Currency == "" {
		return model.Amount{}
	}

	if country == "" {
		var isUnique bool

		country, isUnique = findOnlyCountry(i.fields[fieldShipping]+"\n"+i.fields[fieldFreeShippingThreshold], state.Currency)
		if !isUnique {
			return model.Amount{}
		}
	}

	threshold := findLowestAmount(i.fields[fieldFreeShippingThreshold], country, state.Currency)
	if threshold.IsKnown() && state.Price.IsKnown() && !threshold.IsGreaterThan(state.Price) {
		return model.AmountFromUnits(0)
	}

	return findLowestAmount(i.fields[fieldShipping], country, state.Currency)
}

// findOnlyCountry returns the country that the entries in currency name, which is empty if they name none.
func findOnlyCountry(entries string, currency model.Currency) (country string, isUnique bool) {
	for line := range strings.SplitSeq(entries, "\n") {
		entry := parseGroupEntry(line)
		_, entryCurrency := parseMoney(entry[subAmount], currency)

		switch {
		case entry[subCountry] == "" || entryCurrency != currency:
		case country == "":
			country = entry[subCountry]
		case !strings.EqualFold(country, entry[subCountry]):
			return "", false
		}
	}

	return country, true
}

// findLowestAmount uses the entries without a country only if none names country.
func findLowestAmount(entries, country string, currency model.Currency) model.Amount {
	var (
		lowestForCountry, lowestForAny model.Amount
		hasCountry                     bool
	)

	for line := range strings.SplitSeq(entries, "\n") {
		entry := parseGroupEntry(line)
		lowest := &lowestForAny

		if entry[subCountry] != "" {
			if !strings.EqualFold(entry[subCountry], country) {
				continue
			}

			hasCountry = true
			lowest = &lowestForCountry
		}

		amount, entryCurrency := parseShippingAmount(entry[subAmount], currency)
		isUsable := amount.IsKnown() && entryCurrency == currency && entry[subRegion] == ""

		if isUsable && (!lowest.IsKnown() || lowest.IsGreaterThan(amount)) {
			*lowest = amount
		}
	}

	if hasCountry {
		return lowestForCountry
	}

	return lowestForAny
}

// parseShippingAmount rejects a condition such as "free from 50", whose number is not the cost.
func parseShippingAmount(text string, currency model.Currency) (model.Amount, model.Currency) {
	if lookupTerm(text) == termFree {
		return model.AmountFromUnits(0), currency
	}

	symbol := strings.Trim(text, numberCharacters)
	if symbol != "" && model.ParseCurrency(symbol) == "" && !price.IsSymbol(symbol, price.CurrencyHints{}) {
		return model.Amount{}, currency
	}

	return parseMoney(text, currency)
}
