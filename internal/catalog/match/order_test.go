package match_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestMatchesOfOnePassDoNotDependOnCrawlOrder(t *testing.T) {
	t.Parallel()

	// The fryer without a color joins whichever of the others is resolved first.
	productsByShop := map[string]string{"a": blackFryer, "b": fryer, "c": whiteFryer}

	for _, shopNames := range [][]string{{"a", "b", "c"}, {"c", "b", "a"}, {"c", "a", "b"}} {
		f := newFixture(t, storetest.NewSQLite(t))
		for _, name := range shopNames {
			f.recordCrawl(name, productsByShop[name])
		}

		f.assertMatches("a/0/0 b/0/0")
	}
}

func TestOfferThatMatchesOneDescriptionJoinsInEveryCrawlOrder(t *testing.T) {
	t.Parallel()

	// Only the price of shop b confirms the size that shop c omits.
	linesByShop := map[rune]string{
		'a': "Apex | Storm Taurine 90 Capsules",
		'b': "Apex | Taurine Storm, 90 Capsules",
		'c': "Apex | Storm Taurine Capsules – Keeps You Moving",
	}
	pricesByShop := map[rune]string{'a': "14", 'b': "10", 'c': "9"}

	for _, order := range []string{"abc", "cab", "acb", "bca"} {
		f := newFixture(t, storetest.NewSQLite(t))

		for _, shop := range order {
			product := match.ParseTestProduct("0", linesByShop[shop])
			product.Variants[0].Price = model.ParseAmount(pricesByShop[shop])

			f.recordCrawlProducts(string(shop), product)
			f.computeMatchIDs()
		}

		f.assertMatches("a/0/0 b/0/0 c/0/0")
	}
}
