package match_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestMarketplaceTitles(t *testing.T) {
	t.Parallel()

	tests := []struct {
		name, a, b string
		isMatch    bool
	}{
		{"package and category", "Apex | Suplemento En Polvo Apex Arginina 100% Pura En Pote De 200g", "Apex | Arginina 200GRS", true},
		{"size prefix", "Apex | Zinc X 90 Cápsulas", "Apex | Zinc 90 Caps", true},
		{"letter in the name", "Apex | Storm-X 90 Capsules", "Apex | Storm 90 Capsules", false},
		{"conjunction in title case", "Apex | Calcio Y Magnesio 90 Caps", "Apex | Calcio y Magnesio 90 Caps", true},
		{"vitamin E", "Apex | Vitamina E Selenio 90 Caps", "Apex | Vitamina Selenio 90 Caps", false},
		{"translated substance", "Apex | Kollagen Plus 300 g", "Apex | Colágeno Plus 300 g", true},
		{"added caffeine", "Apex | Storm Cafeína 90 Caps", "Apex | Storm 90 Caps", false},
		{"search keywords", "Apex | Arginina 200 g - Apex Vigor Diario", "Apex | Arginina 200 g", true},
		{"name before the size", "Apex | Arginina Apex Vigor 200 g", "Apex | Arginina 200 g", false},
		{"edition after the brand", "Apex | Arginina 200 g - Apex Plus", "Apex | Arginina 200 g", false},
		{"ingredient after the brand", "Apex | Arginina 200 g - Apex Glutamina", "Apex | Arginina 200 g", false},
		{"substance before a plus sign", "Apex | Storm BCAA + Creatine 300 g", "Apex | Storm Creatine 300 g", false},
		{"GTINs in the SKU field", "Apex | Storm Surge Whey 1 kg | Mango #4006381333931", "Apex | Surge Whey 1 kg | Mango #5901234123457", false},
		{"GTINs beside an omitted type", "Apex | Storm Whey 1 kg | Mango #4006381333931", "Apex | Storm 1 kg | Mango #5901234123457", true},
		{"GTIN in one SKU field", "Apex | Storm Surge Whey 1 kg | Mango #4006381333931", "Apex | Surge Whey 1 kg | Mango", true},
		{"pills and servings", "Apex | Storm Creatine 100 Capsules", "Apex | Storm Creatine 60 Servings", false},
		{"joined legal form", "ValdoraUSA | Storm Whey 2 kg", "Valdora | Storm Whey 2 kg", true},
		{"color as a brand", "Silver | Creatine 300 g", "| Silver Creatine 300 g", false},
	}

	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawl("a", test.a)
			f.recordCrawl("b", test.b)

			if test.isMatch {
				f.assertMatches("a/0/0 b/0/0")
			} else {
				f.assertMatches()
			}
		})
	}
}

func TestPouchAndTubOfOneSizeAreSeparateItems(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Arginina Pura Pote 200 g", "Apex | Arginina Pura Doypack 200 g")
	f.recordCrawl("b", "Apex | Arginina Doy Pack 200 g")
	f.assertMatches("a/1/0 b/0/0")
}

func TestBrandExtensionIsIgnoredUnlessBothShopsWriteIt(t *testing.T) {
	t.Parallel()

	extended := []string{"Apex | Apex Vigor Citrulline 200 g", "Apex | Apex Vigor Arginine 200 g", "Apex | Apex Vigor Glutamine 200 g"}

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", extended...)
	f.recordCrawl("b", "Apex | Citrulline 200 g")
	f.assertMatches("a/0/0 b/0/0")

	f = newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", extended...)
	f.recordCrawl("b", "Apex | Citrulline 200 g", "Apex | Vigor Arginine 200 g")
	f.assertMatches("a/1/0 b/1/0")
}

func TestOfferWithoutSizeAndFlavorRequiresOneCurrency(t *testing.T) {
	t.Parallel()

	for currency, expected := range map[model.Currency][]string{"EUR": {"a/0/0 b/0/0"}, "SEK": nil} {
		sized := match.ParseTestProduct("0", "Apex | Storm Creatine 300 g")
		sized.Variants[0].Currency = "EUR"

		unsized := match.ParseTestProduct("0", "Apex | Storm Creatine")
		unsized.Variants[0].Currency = currency

		f := newFixture(t, storetest.NewSQLite(t))
		f.recordCrawlProducts("a", sized)
		f.recordCrawlProducts("b", unsized)
		f.assertMatches(expected...)
	}
}
