package locale_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

func replaceNonBreakingSpaces(text string) string {
	return strings.NewReplacer("\u00a0", " ", "\u202f", " ").Replace(text)
}

func TestUSUnitsMatchAmericanLabels(t *testing.T) {
	american := locale.Lookup("en").WithUnits(locale.USUnits)

	for _, test := range []struct {
		amount              float64
		unit                model.Unit
		quantity, unitPrice string
	}{
		{2268, model.UnitGram, "5 lb", "$3.60/lb"},
		{2270, model.UnitGram, "5 lb", "$3.60/lb"},
		{340, model.UnitGram, "12 oz", "$24.00/lb"},
		{454, model.UnitGram, "1 lb", "$18.00/lb"},
		{510, model.UnitGram, "18 oz", "$16.00/lb"},
		{680, model.UnitGram, "1.5 lb", "$12.00/lb"},
		{250, model.UnitGram, "8.8 oz", "$32.66/lb"},
		{1000, model.UnitGram, "2.2 lb", "$8.16/lb"},
		{1, model.UnitGram, "0.035 oz", "$8,164.66/lb"},
		{0.25, model.UnitGram, "0.25 g", "$32,658.65/lb"},
		{355, model.UnitMilliliter, "12 fl oz", "$1.50/fl oz"},
		{500, model.UnitMilliliter, "16.9 fl oz", "$1.06/fl oz"},
		{3785, model.UnitMilliliter, "128 fl oz", "$0.1406/fl oz"},
		{12, model.UnitCount, "12 items", "$1.50/item"},
	} {
		quantity := model.Quantity{Amount: test.amount, Unit: test.unit}
		actual := american.FormatQuantity(quantity) + ", " + american.FormatUnitPrice(model.ParseAmount("18"), "USD", &quantity)

		if expected := test.quantity + ", " + test.unitPrice; replaceNonBreakingSpaces(actual) != expected {
			t.Errorf("%v: got %q, expected %q", quantity, actual, expected)
		}
	}
}

func TestUSUnitsForUSDLeaveOtherCurrenciesMetric(t *testing.T) {
	english := locale.Lookup("en").WithUnits(locale.USUnitsForUSD)
	pound := &model.Quantity{Amount: 454, Unit: model.UnitGram}

	for currency, expected := range map[model.Currency]string{"USD": "$9.08/lb", "EUR": "€20.00/kg"} {
		if actual := english.FormatUnitPrice(model.ParseAmount("9.08"), currency, pound); actual != expected {
			t.Errorf("%s: got %q, expected %q", currency, actual, expected)
		}
	}

	if actual := english.FormatUnitPrice(model.ParseAmount("9.08"), "USD", nil); actual != "" {
		t.Errorf("unknown quantity: got %q, expected no unit price", actual)
	}
}
