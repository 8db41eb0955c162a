package match_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestOfferWithoutSizeRequiresClosePrice(t *testing.T) {
	t.Parallel()

	tests := []struct {
		name, price string
		currency    model.Currency
		expected    []string
	}{
		{"close price", "45", "EUR", []string{"a/0/0 b/0/0"}},
		{"lower price", "14", "EUR", nil},
		{"higher price", "99", "EUR", nil},
		{"other currency", "700", "SEK", []string{"a/0/0 b/0/0"}},
	}

	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			sized := match.ParseTestProduct("0", "Apex | Storm Whey 2 kg | Mango")
			sized.Variants[0].Price = model.ParseAmount("60")
			sized.Variants[0].Currency = "EUR"

			unsized := match.ParseTestProduct("0", "Apex | Storm Whey | Mango")
			unsized.Variants[0].Price = model.ParseAmount(test.price)
			unsized.Variants[0].Currency = test.currency

			for _, products := range [][]model.Product{{sized, unsized}, {unsized, sized}} {
				f := newFixture(t, storetest.NewSQLite(t))
				f.recordCrawlProducts("a", products[0])
				f.assertMatches()

				f.recordCrawlProducts("b", products[1])
				f.assertMatches(test.expected...)
			}
		})
	}
}

func TestSellingPointsAreIgnored(t *testing.T) {
	t.Parallel()

	product := match.ParseTestProduct("0", "Apex | Storm")
	product.Title = "Apex Storm Whey Protein Powder | 1 kg | Vanilla | Blend of Isolate and Concentrate | Supports Recovery After Training"

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Storm Whey 1 kg | Mango | Vanilla")
	f.recordCrawlProducts("b", product)
	f.assertMatches("a/0/1 b/0/0")
}

func TestBrandSuffixIsRecognizedWithoutVendor(t *testing.T) {
	t.Parallel()

	branded := []string{"Hofbäckerei Anna Berger | Dinkel Müsli 500 g", "Valdora Dark Chocolate | Drops 200 g"}
	unbranded := []string{"| Anna Berger Dinkel Müsli 500 g", "| Dark Chocolate Drops 200 g"}

	for _, shops := range [][][]string{{branded, unbranded}, {unbranded, branded}} {
		f := newFixture(t, storetest.NewSQLite(t))
		f.recordCrawl("a", shops[0]...)
		f.assertMatches()

		f.recordCrawl("b", shops[1]...)
		f.assertMatches("a/0/0 b/0/0")
	}
}

func TestBrandInTitleIsRecognizedInEveryCrawlOrder(t *testing.T) {
	t.Parallel()

	tests := []struct {
		name, branded, unbranded, unrelated string
		isMatch                             bool
	}{
		{"short name", "Kivo | Zinc 90 Tablets", "| Kivo Zinc 90 Tablets", "Kivo Foods | Iron 60 Tablets", true},
		{"added trade word", "Kivo | Zinc 90 Tablets", "| Kivo Foods Zinc 90 Tablets", "Apex | Iron 60 Tablets", true},
		{"acronym", "VLD Labs | Zinc 90 Tablets", "| VLD Zinc 90 Tablets", "Apex | Iron 60 Tablets", true},
		{"ordinary word", "Daily Labs | Zinc 90 Tablets", "| Daily Zinc 90 Tablets", "Apex | Iron 60 Tablets", false},
		{"after by", "Valdora | Zinc 90 Tablets", "| Zinc 90 Tablets by Valdora", "Apex | Iron 60 Tablets", true},
		{"after a separator", "Valdora | Zinc 90 Tablets", "| Zinc 90 Tablets - Valdora", "Apex | Iron 60 Tablets", true},
		{"last words", "Kivo Harbor | Defining Storm", "| Defining Storm Kivo Harbor", "Apex | Iron 60 Tablets", true},
		{"trailing flavor", "Mango | Zinc 90 Tablets", "| Zinc 90 Tablets - Mango", "Apex | Iron 60 Tablets", false},
	}

	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			lines := map[rune]string{'a': test.branded, 'b': test.unbranded, 'c': test.unrelated}

			for _, order := range []string{"abc", "bac", "cab", "cba"} {
				f := newFixture(t, storetest.NewSQLite(t))
				for _, shop := range order {
					f.recordCrawl(string(shop), lines[shop])
					f.computeMatchIDs()
				}

				if test.isMatch {
					f.assertMatches("a/0/0 b/0/0")
				} else {
					f.assertMatches()
				}
			}
		})
	}
}

func TestSizeWithoutUnitMustEqualOtherSize(t *testing.T) {
	t.Parallel()

	for size, expected := range map[string][]string{"2100.0": nil, "1200": nil, "900": {"a/0/0 b/0/0"}} {
		unitless := match.ParseTestProduct("0", "Apex | Storm Whey | Mango")
		unitless.Variants[0].Name = "Mango / " + size

		f := newFixture(t, storetest.NewSQLite(t))
		f.recordCrawl("a", "Apex | Storm Whey 900 g | Mango")
		f.recordCrawlProducts("b", unitless)
		f.assertMatches(expected...)
	}
}
