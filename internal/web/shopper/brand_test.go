package shopper_test

import (
	"fmt"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestBrandCorrectedToNoneIsShownNowhere(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeAndIndex(newSizedWhey("1kg", "30"))
	f.expectResponse("/search?q=whey", 200, `Ironbark`)

	_, err := f.Corrections.Set(t.Context(), model.ProductKey{Shop: "a.test", Product: "whey"}, model.BrandField, "none")
	requireNoError(t, err)
	f.deriveAndIndex()

	for _, target := range []string{"/search?q=whey", "/product/a.test/whey", "/api/v1/search", "/api/v1/shops/a.test/products/whey"} {
		f.expectResponse(target, 200, `Plain Whey`, `!Ironbark`)
	}

	f.expectResponse("/brand/Ironbark", 404)
	f.expectResponse("/search?q=ironbark", 200, `!Plain Whey`)
}

func TestBrandListOfLargeCatalogHasAllBrandsAfterHomePage(t *testing.T) {
	products := make([]model.Product, 1000)
	for i := range products {
		products[i] = storetest.NewProduct(fmt.Sprint(i), fmt.Sprint("Mug ", i), "5")
		products[i].Brand = fmt.Sprintf("Maker %c", 'A'+i%26)
	}

	f := newFixture(t, "", nil)
	f.storeAndIndex(products...)

	// The home page caches the counts of only the most frequent brands.
	f.expectResponse("/", 200)
	f.expectResponse("/brands", 200, `(?s)Maker A.*Maker M.*Maker Z`)
	f.expectResponse("/sitemap-brands.xml", 200, `/brand/maker-z`)
}
