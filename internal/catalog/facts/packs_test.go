package facts_test

import (
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
)

func TestBundleHasNoCategory(t *testing.T) {
	assertDescribedCategories(t, `
		Selenium 150tbl / Fish Oil 60 caps =>
		Heron Whey 2 kg + Thunder 400 g =>
		Paket Winter: Vitamin C + Magnesium =>
		Pack Heron Whey 2 kg - Creatine 300 g - Straps =>
		Pack Prise de Masse Gainer =>
		Pack Whey 2 x 1 kg => protein-powder whey
		Pack of Whey 1 kg => protein-powder whey
		Whey Power Pack :: Contenu du pack : une whey et une créatine. =>
		Whey Power Stack :: 1. Heron Whey 2 kg<br>2. Heron Thunder =>
		Whey Refill Pack 1 kg :: This pack contains 33 servings. => protein-powder whey
		Whey Variety Pack | | | 12 Sachets :: The pack includes four flavors. => protein-powder whey
		Vitamin C + Magnesium 60 caps => vitamins-and-minerals`)
}

func TestDescribedBundleHasNoQuantity(t *testing.T) {
	listing := parseListing("Morning Pack | Coffee | | 12 oz")
	listing.Description = "The Morning Pack includes a 12 oz bag each of our two blends."

	if got := deriveFacts(listing).Offers[0].Quantity; got != nil {
		t.Errorf("got quantity %v, expected none", got)
	}
}

func TestPacksOfUnknownContentAreNoPieces(t *testing.T) {
	for text, expected := range map[string]float64{
		"Heron Calm | | | Pack of 1":               0,
		"Vitamin C Effervescent | | | Pack of 6":   0,
		"Vitamin C | | | Pack of 60":               60,
		"Vitamin C 10 tablets":                     10,
		"Vitamin C 20 tablets | | | Pack of 6":     120,
		"Protein Bar | | | Pack of 6":              6,
		"Fat Burner Energy Drink | | | Pack of 12": 12,
	} {
		var got float64
		if quantity := deriveFacts(parseListing(text)).Offers[0].Quantity; quantity != nil {
			got = quantity.Amount
		}

		if got != expected {
			t.Errorf("%s: got %g pieces, expected %g", text, got, expected)
		}
	}
}

func TestRoasterSellsMoreThanCoffee(t *testing.T) {
	collections := []facts.Collection{newPresetCollection(t, "coffee-and-tea")}

	for _, test := range []struct {
		listing, description string
		expected             []string
	}{
		{listing: "Heron Flat Filters 50pcs | Home Bar"},
		{listing: "Heron Piccolo | Home Bar", description: "Real espresso at home. It brews specialty coffee, from light roast to dark roast."},
		{listing: "Silver Mist 250 g", description: "This white tea is picked by hand.", expected: []string{"tea"}},
		{listing: "Silver Mist 250 g", description: "A washed coffee with notes of black tea.", expected: []string{"coffee"}},
	} {
		listing := parseListing(test.listing)
		listing.Brand = "Hill Coffee Roasters"
		listing.Description = test.description

		got := new(facts.Deriver).Derive(listing, collections, nil).Categories
		if !slices.Equal(got, test.expected) {
			t.Errorf("%s, %q: got categories %v, expected %v", test.listing, test.description, got, test.expected)
		}
	}
}
