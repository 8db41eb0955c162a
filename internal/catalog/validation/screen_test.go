package validation

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// screenProduct returns the exclusion of a product with one offer.
func screenProduct(productTitle, variantName string, details model.Details, categories ...string) model.ExclusionReason {
	var parser title.Parser
	titles := &title.Product{Title: parser.Parse(productTitle, details.Brand), Variants: []*title.Title{parser.ParseVariant(variantName)}}

	offer := model.Offer{Name: variantName, Price: model.ParseAmount("20"), Currency: "EUR", Listed: true}
	listing := &model.Listing{Shop: &model.Shop{}, Title: productTitle, Details: details, Offers: []model.Offer{offer}}
	listing.Facts.Categories = categories
	now := time.Date(2026, time.June, 15, 12, 0, 0, 0, time.UTC)

	new(Screener).ScreenProduct(Product{Listing: listing, Titles: titles, Rules: &Rules{}}, &Queue{}, now)

	return listing.Offers[0].ExclusionReason()
}

func TestScreenNames(t *testing.T) {
	namesByReason := map[model.ExclusionReason][]string{
		model.ExcludedPlaceholder: {"Build Your Own Bundle", "Mix & Match Bars", "Mix-and-match box", "Kendi Paketini Oluştur", "Composez votre coffret"},
		model.ExcludedNotPurchasable: {
			"Night Casein (Coming Soon)", "Cold Brew - IN-STORE ONLY", "Kuchen, nur Abholung", "Tostadora: precio a consultar",
		},
		model.ExcludedWholesale: {"House Blend Wholesale", "House Blend (WHOLE SALE)", "Whey [Trade Only]", "Toptan Kreatin"},
		model.ExcludedExpired: {
			"Whey (EXPIRED)", "Riegel MHD 14.06.2026", "Zinc Best By Mar 3, 2026", "Gel BBE: May 26", "Whey SKT: 05.2026", "Barre DDM dépassée",
		},
		"": {
			"Whey at Wholesale Prices", "Toptan Fiyatına Kreatin", "Short Dated Whey", "Riegel MHD 15.06.2026", "BB Cream 30 ml", "Test Booster",
			"Body Builder Stack", "Expired Film 35 mm", "Exp 2000 Laptop Stand", "Pancake Mix", "Best Before Bed Tea",
		},
	}

	for expected, names := range namesByReason {
		for _, name := range names {
			if actual := screenProduct(name, "", model.Details{}); actual != expected {
				t.Errorf("title %q: got %q, expected %q", name, actual, expected)
			}

			if actual := screenProduct("Whey", name, model.Details{}); actual != expected {
				t.Errorf("variant %q: got %q, expected %q", name, actual, expected)
			}
		}
	}

	if actual := screenProduct("Wholesale Labs Whey", "", model.Details{Brand: "Wholesale Labs"}); actual != "" {
		t.Errorf("a brand's word: got %q, expected no exclusion", actual)
	}

	if actual := screenProduct("[TEST]", "", model.Details{}); actual != model.ExcludedPlaceholder {
		t.Errorf("a placeholder as the whole title: got %q", actual)
	}
}

func TestTitleOfFreeGiftIsExcluded(t *testing.T) {
	for name, expected := range map[string]model.ExclusionReason{
		"FREE GIFT Whey 1 kg":        model.ExcludedNotPurchasable,
		"[Gratiszugabe] Kreatin":     model.ExcludedNotPurchasable,
		"Whey 1 kg (100% off)":       model.ExcludedNotPurchasable,
		"Whey 1 kg + Free Gift":      "",
		"Free Range Egg White 500 g": "",
	} {
		if actual := screenProduct(name, "", model.Details{}); actual != expected {
			t.Errorf("title %q: got %q, expected %q", name, actual, expected)
		}
	}
}

func TestUnroastedVariantOfCoffeeIsExcluded(t *testing.T) {
	for name, expected := range map[string]model.ExclusionReason{
		"1 kg / Green (Unroasted)": model.ExcludedUnroasted,
		"Green Beans 5 lb":         model.ExcludedUnroasted,
		"Rohkaffee 500 g":          model.ExcludedUnroasted,
		"Green Label / Whole Bean": "",
	} {
		if actual := screenProduct("Kenya Nyeri", name, model.Details{}, "coffee"); actual != expected {
			t.Errorf("variant %q: got %q, expected %q", name, actual, expected)
		}
	}

	if actual := screenProduct("Vegetables", "Green Beans", model.Details{}); actual != "" {
		t.Errorf("a product that is no coffee: got %q, expected no exclusion", actual)
	}
}

func TestScreenLabels(t *testing.T) {
	labelsByReason := map[model.ExclusionReason][]string{
		model.ExcludedHiddenTag: {
			"hidden", "Hide", "BUNDLER_HIDDEN", "OPTIONS_HIDDEN_PRODUCT", "__hidden", "hide-from-search", "seo.hidden", "hidden:true", "gizli ürün",
			"exclude-from-search", "SEARCHANISE_IGNORE",
		},
		model.ExcludedNotPurchasable: {"coming-soon", "In Store Only"},
		model.ExcludedWholesale:      {"wholesale-only"},
		"": {
			"Hidden Gems", "hide-reviews", "hide_price", "cow hide", "cow_hide", "hide-from-google", "hidden:false", "promo-exclude", "wholesale", "not coming soon",
		},
	}

	for expected, labels := range labelsByReason {
		for _, label := range labels {
			if actual := screenProduct("Whey", "", model.Details{Tags: []string{"new", label}}); actual != expected {
				t.Errorf("tag %q: got %q, expected %q", label, actual, expected)
			}

			isPublished := slices.Contains(RemoveHiddenLabels([]string{"new", label}), label)
			if isPublished == (expected == model.ExcludedHiddenTag) {
				t.Errorf("category %q: published = %v", label, isPublished)
			}
		}
	}
}

func TestParseBestBeforeDate(t *testing.T) {
	for text, expected := range map[string]string{
		": 03/2027":              "2027-03-31",
		"2/28":                   "2028-02-29",
		"03/27 - 20 servings":    "2027-03-31",
		"03/2027 60 capsules":    "2027-03-31",
		"2027-03":                "2027-03-31",
		"2027-03-04":             "2027-03-04",
		"15.03.27":               "2027-03-15",
		"03/15/2027":             "2027-03-15",
		"03/04/2027":             "2027-04-03",
		"end of March 2027":      "2027-03-31",
		"3rd March 2027, 250 g":  "2027-03-03",
		"Mar 3, 2027":            "2027-03-03",
		"Nov '26":                "2026-11-30",
		"31 de agosto de 2027":   "2027-08-31",
		"Tarihi: 5 Şubat 2027":   "2027-02-05",
		"Mar 3":                  "",
		"31.02.2027":             "",
		"30 ml":                  "",
		"99999999999999999999/1": "",
	} {
		date, isValid := parseBestBeforeDate(token.Append(nil, text), 0)
		if isValid != (expected != "") || isValid && date.Format(time.DateOnly) != expected {
			t.Errorf("%q: got %v, %v, expected %q", text, date, isValid, expected)
		}
	}
}

func TestValidateBounds(t *testing.T) {
	for expected, bounds := range map[string]Bounds{
		`unknown category "tea"`:                    {Category: "tea", Unit: "kg", MinQuantity: 1},
		`unit must be "kg", "l" or "item", got "g"`: {Unit: "g", MinQuantity: 1},
		"no limit is set":                           {Unit: "kg"},
		`such as "EUR", got ""`:                     {Unit: "kg", MinUnitPrice: 1},
		`such as "EUR", got "EURO"`:                 {Unit: "kg", Currency: "EURO", MinUnitPrice: 1},
		"min_quantity must be a positive number":    {Unit: "l", MinQuantity: -1},
		"max_quantity must be a positive number":    {Unit: "l", MaxQuantity: math.NaN()},
		"min_unit_price 9 exceeds max_unit_price 8": {Unit: "item", Currency: "EUR", MinUnitPrice: 9, MaxUnitPrice: 8},
	} {
		err := bounds.Validate([]string{"whey"})
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%+v: got %v, expected %q", bounds, err, expected)
		}
	}
}

func FuzzScreenProduct(f *testing.F) {
	f.Add("Zinc (Best By Mar 3, 2027)", "MHD 15.03.27", "APP_HIDDEN")

	f.Fuzz(func(t *testing.T, productTitle, variantName, tag string) {
		reason := screenProduct(productTitle, variantName, model.Details{Tags: []string{tag}})
		if reason != "" && !slices.Contains(ReviewKinds, model.ReviewKind(reason)) {
			t.Errorf("exclusion %q is not a review kind", reason)
		}
	})
}
