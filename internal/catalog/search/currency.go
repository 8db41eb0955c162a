package search

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// MixedCurrenciesError means that a price filter or sort applies to products in several currencies.
type MixedCurrenciesError struct {
	Currencies []model.Currency // sorted
}

func (e *MixedCurrenciesError) Error() string {
	return fmt.Sprintf("the matching products are priced in %s, which cannot be compared: choose one currency",
		joinNames(e.Currencies))
}

// Unwrap returns ErrInvalidQuery.
func (e *MixedCurrenciesError) Unwrap() error { return ErrInvalidQuery }

// validateCurrencies rejects a comparison of amounts in several currencies, unless all have exchange rates.
// A price filter is validated against seenCurrencies, those of the products before the filter, because its bounds
// have no meaning in another currency.
func (e *queryExecution) validateCurrencies(seenCurrencies []model.Currency) error {
	var currencies []model.Currency

	switch {
	case e.hasPriceFilter():
		currencies = seenCurrencies
	case e.Sort.IsMonetary():
		currencies = slices.Collect(maps.Keys(e.currencyCounts))
	}

	if _, ok := e.findCommonCurrency(currencies); ok {
		return nil
	}

	currencies = slices.DeleteFunc(currencies, func(currency model.Currency) bool { return currency == "" })
	slices.Sort(currencies)

	return &MixedCurrenciesError{Currencies: slices.Compact(currencies)}
}

// findCommonCurrency returns the currency in which amounts in all of currencies can be compared.
// It ignores the unknown currency, whose amounts are never compared.
func (q *Query) findCommonCurrency(currencies []model.Currency) (common model.Currency, ok bool) {
	for _, currency := range currencies {
		if q.canConvert(currency) {
			currency = q.ConvertTo
		}

		if currency == "" {
			continue
		}

		if common != "" && currency != common {
			return "", false
		}

		common = currency
	}

	return common, true
}

func (q *Query) canConvert(currency model.Currency) bool {
	return q.ConvertTo != "" && currency != q.ConvertTo && q.ExchangeRates[currency] > 0
}
