package shopper_test

import (
	"net/http"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestExcludedOfferKeepsItsPageAndHiddenProductDoesNot(t *testing.T) {
	f := newFixture(t, "[[collection]]\nname = \"default\"\ncategory_sets = [\"supplements\"]", nil)

	mispriced := storetest.NewProduct("1", "Summit Whey", "0.30")
	mispriced.Variants[0].Name = "1 kg"

	for name, price := range map[string]string{"500 g": "18", "2 kg": "50"} {
		variant := storetest.NewProduct(name, "", price).Variants[0]
		variant.Name = name
		mispriced.Variants = append(mispriced.Variants, variant)
	}

	tagged := storetest.NewProduct("2", "Addon Whey 1 kg", "19")
	tagged.Categories = []string{"APP_HIDDEN"}

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, mispriced, tagged, storetest.NewProduct("3", "Valley Whey 1 kg", "28"))
	f.deriveAndIndex()

	f.expectResponse("/category/whey", http.StatusOK, `Summit Whey.*25\.00.*Valley Whey`, `!0\.30`, "!Addon")
	f.expectResponse("/product/a.test/1", http.StatusOK, `"price":"18\.00"`, "not ranked", "!may be a mistake")
	f.expectResponse("/product/a.test/1?variant=1", http.StatusOK, "may be a mistake", `!"price":"0\.30"`)
	f.expectResponse("/product/a.test/2", http.StatusOK, "does not show this product", "!APP_HIDDEN")
	f.expectResponse("/search?q=whey", http.StatusOK, "Addon", "!APP_HIDDEN")
	f.expectResponse("/api/v1/search?q=whey&sort=unit_price", http.StatusOK, `"25\.00".*"28\.00".*"exclusion_reason":"hidden_tag"`)
	f.expectResponse("/api/v1/shops/a.test/products/1", http.StatusOK, `"ranked":false,"exclusion_reason":"price_outlier"`)

	key := model.ProductKey{Shop: "a.test", Product: "3"}
	assertVisibility := func(status int, pattern string) {
		t.Helper()

		f.deriveAndIndex()
		f.expectResponse("/product/a.test/3", status)
		f.expectResponse("/api/v1/shops/a.test/products/3", status)
		f.expectResponse("/search?q=whey", http.StatusOK, pattern)
		f.expectResponse("/api/v1/search?q=whey", http.StatusOK, pattern)
	}

	_, err := f.Corrections.Set(t.Context(), key, model.HiddenField, "yes")
	requireNoError(t, err)
	assertVisibility(http.StatusNotFound, "!Valley")

	requireNoError(t, f.Corrections.Clear(t.Context(), key, model.HiddenField))
	assertVisibility(http.StatusOK, "Valley")
}
