package model_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestUnitPrice(t *testing.T) {
	for _, test := range []struct {
		price    string
		currency model.Currency
		quantity *model.Quantity
		expected string
	}{
		{"9.90", "EUR", &model.Quantity{Amount: 250, Unit: model.UnitGram}, "39.60"},
		{"18", "USD", &model.Quantity{Amount: 340.194, Unit: model.UnitGram}, "52.91"},
		{"2.01", "EUR", &model.Quantity{Amount: 2000, Unit: model.UnitMilliliter}, "1.01"}, // floating-point arithmetic yields 1.00
		{"9.90", "EUR", &model.Quantity{Amount: 120, Unit: model.UnitCount}, "0.0825"},
		{"10", "KWD", &model.Quantity{Amount: 3, Unit: model.UnitCount}, "3.333"},
		{"9999999998", "IDR", &model.Quantity{Amount: 0.001, Unit: model.UnitGram}, "unknown"},
		{"0", "EUR", &model.Quantity{Amount: 250, Unit: model.UnitGram}, "unknown"},
		{"", "EUR", &model.Quantity{Amount: 250, Unit: model.UnitGram}, "unknown"},
		{"5", "EUR", &model.Quantity{Unit: model.UnitGram}, "unknown"},
		{"5", "EUR", nil, "unknown"},
	} {
		got := test.quantity.UnitPrice(model.ParseAmount(test.price), test.currency).String()
		if got != test.expected {
			t.Errorf("%s for %v: got %s, expected %s", test.price, test.quantity, got, test.expected)
		}
	}
}

func TestStatedServingsOverrideNetWeight(t *testing.T) {
	weight := &model.Quantity{Amount: 1000, Unit: model.UnitGram}
	nutrition := &model.Nutrition{ServingG: new(25.0)}

	for _, test := range []struct {
		facts         model.OfferFacts
		expectedCount float64
		expectedPrice string
	}{
		{model.OfferFacts{Quantity: weight}, 40, "0.75"},
		{model.OfferFacts{Quantity: weight, Servings: 20, ServingsSource: model.SourceTitle}, 20, "1.5"},
		{model.OfferFacts{Servings: 15, ServingsSource: model.SourceVariant}, 15, "2"},
		{model.OfferFacts{Quantity: weight, ServingsSource: model.SourceCorrection}, 0, ""},
	} {
		offer := model.Offer{Facts: test.facts, Price: model.ParseAmount("30")}

		count, price := offer.ServingCount(nutrition), offer.ServingPrice(nutrition)
		if count != test.expectedCount || price != model.ParseAmount(test.expectedPrice) {
			t.Errorf("%+v: got %g servings at %s, expected %g at %q", test.facts, count, price, test.expectedCount, test.expectedPrice)
		}
	}
}

func TestServingAndProteinPrice(t *testing.T) {
	offer := model.Offer{
		Facts: model.OfferFacts{Quantity: &model.Quantity{Amount: 1000, Unit: model.UnitGram}},
		Price: model.ParseAmount("29.90"),
	}

	whey := &model.Nutrition{ServingG: new(30.0), ProteinG: new(78.5)}

	servingPrice := offer.ServingPrice(whey).String()
	proteinPrice := offer.ProteinPrice(whey).String()
	if servingPrice != "0.897" || proteinPrice != "1.14" {
		t.Errorf("got serving price %s and protein price %s, expected 0.897 and 1.14", servingPrice, proteinPrice)
	}

	if price := offer.ProteinPrice(&model.Nutrition{ProteinG: new(0.0)}); price.IsKnown() {
		t.Errorf("protein price without protein: got %s, expected unknown", price)
	}

	offer.Facts.Quantity.Unit = model.UnitMilliliter
	if offer.ServingPrice(whey).IsKnown() || offer.ProteinPrice(whey).IsKnown() {
		t.Error("got a serving or protein price for a quantity in milliliters, expected unknown")
	}
}
