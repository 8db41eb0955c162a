package facts

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestAttributesAreDerivedWithoutCategorySets(t *testing.T) {
	type attributes = model.DerivedAttributes

	tests := []struct {
		title, variant, description string
		details                     model.Details
		expected                    attributes
	}{
		{title: "Whey Isolate 1 kg", variant: "Strawberries and Cream", expected: attributes{Flavor: "strawberry cream", IsIsolate: true}},
		{title: "Whey Isolate + Concentrate Vanilla", expected: attributes{Flavor: "vanilla"}},
		{title: "Vanilla Whey", variant: "Banana", expected: attributes{Flavor: "banana"}},
		{title: "CBD Isolate 5 g"},
		{title: "Shaker", variant: "Orange"},
		{
			title: "Night Shift", variant: "300 g / Island Breeze", details: model.Details{Options: []string{"Size", "Flavour"}},
			expected: attributes{Flavor: "island breeze"},
		},
		{
			title: "Ethiopia Guji Natural", variant: "250 g / Espresso/Fine",
			details:  model.Details{Options: []string{"Size", "Grind"}, Categories: []string{"Coffee"}, Tags: []string{"light-roast"}},
			expected: attributes{Origin: "ethiopia", Roast: "light", Process: "natural", Grind: "espresso"},
		},
		{
			title: "Hauskaffee", variant: "Ganze Bohne",
			description: "<table><tr><td>Herkunft</td><td>Kolumbien</td></tr></table><p>Aufbereitung: anaerob, gewaschen. Röstgrad: mittel</p>",
			expected:    attributes{Origin: "colombia", Roast: "medium", Process: "anaerobic", Grind: "whole bean"},
		},
		{
			title: "House Coffee", description: "Origin: Brazil and Peru<br>Try our dark roast from Kenya too.",
			details: model.Details{Tags: []string{"Brazil"}},
		},
		{title: "Espresso Roast Coffee", description: "Roast profile: medium-dark", expected: attributes{Roast: "medium dark"}},
		{title: "Kenya Roasters Morning Coffee", details: model.Details{Brand: "Kenya Roasters"}},
		{title: "Café natural molido 250 g", expected: attributes{Grind: "ground"}},
		{title: "Coffee - Cherry & Caramel", details: model.Details{Attributes: []model.Attribute{{Name: "Flavor", Value: "Cherry"}}}},
		{title: "Darjeeling First Flush Tea", expected: attributes{Origin: "india"}},
	}

	var deriver Deriver

	for _, test := range tests {
		listing := &model.Listing{Shop: &model.Shop{}, Title: test.title, Description: test.description, Details: test.details}
		listing.Offers = []model.Offer{{Name: test.variant, Listed: true}}

		facts := deriver.Derive(listing, nil, nil)

		got := facts.ResolveAttributes(&model.Offer{Facts: facts.Offers[0]})
		if got != test.expected {
			t.Errorf("attributes of %q, %q = %+v, expected %+v", test.title, test.variant, got, test.expected)
		}
	}
}
