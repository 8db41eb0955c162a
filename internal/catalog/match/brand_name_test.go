package match_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// assertBrands checks the public brand of the product of each of the offer keys.
func (f *fixture) assertBrands(keys []string, expected ...string) {
	f.Helper()
	f.computeMatchIDs()

	var got []string
	for _, offer := range f.findOffers(keys...) {
		got = append(got, offer.Listing.BestBrand())
	}

	if !slices.Equal(got, expected) {
		f.Errorf("brands of %q: got %q, expected %q", keys, got, expected)
	}
}

func (f *fixture) assertResolvedBrand(spelling, expected string) {
	f.Helper()

	got, err := f.matcher.ResolveBrand(f.Context(), spelling)
	f.requireNoError(err)

	if got != expected {
		f.Errorf("ResolveBrand(%q): got %q, expected %q", spelling, got, expected)
	}
}

func TestListingsHaveBestSpellingOfBrand(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		keys := []string{"a/0/0", "b/0/0", "c/0/0", "d/0/0"}

		f.recordCrawl("a", "VALDORA NUTRITION | Storm Whey 900 g")
		f.recordCrawl("b", " | Valdora Creatine 300 g")
		f.assertBrands(keys[:2], "VALDORA NUTRITION", "VALDORA NUTRITION")

		f.recordCrawl("c", "Valdora Nutrition | Zinc 60 Tablets")
		f.recordCrawl("d", "Valdora GmbH | Glutamine 500 g")
		f.assertBrands(keys, slices.Repeat([]string{"Valdora Nutrition"}, len(keys))...)
		f.assertResolvedBrand("valdora", "Valdora Nutrition")
		f.assertResolvedBrand("Zephyr", "Zephyr")

		f.matcher = newMatcher(f.store, config.Brand{Name: "Casa Valdora", Aliases: []string{"Valdora", "VLD"}})
		f.assertBrands(keys, slices.Repeat([]string{"Casa Valdora"}, len(keys))...)
		f.assertResolvedBrand("vld", "Casa Valdora")
		f.assertResolvedBrand("Valdora Nutrition", "Casa Valdora")
	})
}

func TestNamesakesInOtherTradesKeepTheirNames(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.recordCrawl("a", "Ember Nutrition | Storm Whey 900 g")
		f.recordCrawl("b", "Ember Roasters | Kenya Nyeri 250 g")

		f.assertBrands([]string{"a/0/0", "b/0/0"}, "Ember Nutrition", "Ember Roasters")
		f.assertResolvedBrand("Ember Roasters", "Ember Roasters")
	})
}

func TestGenericVendorIsNoBrand(t *testing.T) {
	t.Parallel()

	generic := []string{
		"Beans - Limited", "Equipments", "Others", "No Brand", "Default", "Creatina", "Mezcla de Creatina", "Glutamina + BCAAs",
		"Mass Gainers", "Weight Gainer", "Fat Burners", "Bruciagrassi", "SNACKS & DRINKS", "Getränke", "Online Shop",
	}
	names := []string{"Pure Protein", "The Protein Company", "Valdora Coffee", "Beans Limited Roasters", "Vitaprotein", "Hammer & Axe", "Wheyland"}

	var lines, keys []string
	for index, vendor := range slices.Concat(generic, names) {
		lines = append(lines, vendor+" | Storm 250 g")
		keys = append(keys, fmt.Sprintf("a/%d/0", index))
	}

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", lines...)
	f.assertBrands(keys, slices.Concat(make([]string, len(generic)), names)...)
}

func TestShortBrandDoesNotClaimOtherNames(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Oxo | Zinc 90 Tablets", "Mega | Iron 60 Tablets")
	f.recordCrawl("b",
		"| OXO RINDLE LABS - STORM WHEY 2KG", "| OXO RINDLE LABS - CREATINE 300G", "| OXO RINDLE LABS - BCAA 300G",
		"| Oxo Storm Whey 1 kg", "| MEGA TITAN 5 KG",
	)

	f.assertBrands([]string{"b/0/0", "b/3/0", "b/4/0"}, "OXO RINDLE LABS", "Oxo", "")
}

func TestShortWordInMakersTitleIsNotShownAsBrand(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Tall | Zinc 90 Tablets")
	f.recordCrawl("heronroasters", "Heron Roasters | Tall Cube Almond 50 g")
	f.computeMatchIDs()
	f.assertBrands([]string{"heronroasters/0/0"}, "Heron Roasters")
}

func TestTradeQualifierDoesNotChangeBrand(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Valdo Nutrition | Storm Whey 900 g", "Muscle Labs | Taurine 300 g")
	f.recordCrawl("b", "Valdo Sport Nutrition | Storm Whey 900 g", "Muscle Sport | Taurine 300 g")
	f.recordCrawl("c", "Valdo Research | Valdo Sport Nutrition Storm Whey 900 g")
	f.assertMatches("a/0/0 b/0/0 c/0/0")
	f.assertBrands([]string{"a/0/0", "b/0/0"}, "Valdo Nutrition", "Valdo Nutrition")
}
