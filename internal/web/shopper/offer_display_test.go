package shopper_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// newSizedWhey takes pairs of a size, which is also the variant's ID, and a price.
func newSizedWhey(sizesAndPrices ...string) model.Product {
	product := newWheyProduct("whey", "Plain Whey", "1")
	template := product.Variants[0]
	product.Variants = nil

	for i := 0; i < len(sizesAndPrices); i += 2 {
		template.ID = sizesAndPrices[i]
		template.Name = sizesAndPrices[i]
		template.Price = model.ParseAmount(sizesAndPrices[i+1])
		product.Variants = append(product.Variants, template)
	}

	return product
}

func (f *fixture) storeAndIndex(products ...model.Product) {
	f.clock = f.clock.Add(time.Hour)
	storetest.SeedCrawl(f.t, f.Store, "a.test", f.clock, products...)
	f.deriveAndIndex()
}

func TestSizeInQuerySelectsOfferOnPagesAndInAPI(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeAndIndex(newSizedWhey("250g", "9", "1kg", "30", "5kg", "100"))

	for _, target := range []string{"/search?q=whey+1kg", "/search?q=whey+1kg&sort=unit_price", "/calculator?q=whey+1kg&amount=30"} {
		f.expectResponse(target, 200, `variant=1kg`, `!variant=250g`, `!variant=5kg`)
	}

	f.expectResponse("/compare?find=whey+1kg", 200, `whey%2F1kg`, `!250g`)
	f.expectResponse("/api/v1/search?q=whey+1kg", 200, `"variant_id":"1kg"`, `"price":"30.00"`)
}

func TestConvertedAmountIsTheSortedOne(t *testing.T) {
	rates := filepath.Join(t.TempDir(), "eurofxref.csv")
	requireNoError(t, os.WriteFile(rates, []byte("Date, USD, \n01 June 2026, 1.25, \n"), 0o600))

	product := newSizedWhey("2kg", "50")
	product.Variants[0].Currency = "USD"

	f := newFixture(t, fmt.Sprintf("[web]\nrates = %q", rates), nil)
	f.storeAndIndex(product)

	f.expectResponse("/search?sort=unit_price", 200, `≈ €20.00/kg, converted`, `!€40.00,`)
	f.expectResponse("/shop/a.test?sort=unit_price", 200, `≈ €20.00/kg, converted`)
	f.expectResponse("/search?sort=protein_price", 200, `≈ €0.80[^<]*protein, converted`)
	f.expectResponse("/search?sort=price", 200, `≈ €40.00, converted`)
}

func TestLinkToRemovedVariantSaysSo(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeAndIndex(newSizedWhey("1kg", "30"))
	f.expectResponse("/search?q=whey", 200, `\?item=a.test%2Fwhey%2F1kg`)

	f.storeAndIndex(newSizedWhey("250g", "9", "5kg", "100"))
	f.expectResponse("/product/a.test/whey?variant=1kg", 200, `no longer listed`)
	f.expectResponse("/product/a.test/whey?variant=5kg", 200, `!no longer listed`)
	f.expectResponse("/product/a.test/whey", 200, `!no longer listed`)
}

func TestDecimalsAreParsedByPageLanguage(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeAndIndex(newSizedWhey("1kg", "30"), newWheyProduct("pallet", "Whey Pallet 500 kg", "1500"))

	// A browser drops the comma from a number input if its own language has a decimal point.
	for _, target := range []string{"/de/search", "/de/calculator", "/de/product/a.test/whey", "/de/alerts?q=whey"} {
		f.expectResponse(target, 200, `inputmode="decimal"`, `!type="number"`)
	}

	f.expectResponse("/de/search?max_price=30,50", 200, `Plain Whey`, `!Pallet`, `30,50 €</a>`)
	f.expectResponse("/de/search?min_price=24.50", 200, `Plain Whey`, `name="min_price" value="24,50"`)
	f.expectResponse("/de/search?min_price=1.000", 200, `Pallet`, `!Plain Whey`, `/en/search\?min_price=1000"`)
	f.expectResponse("/tr/search?min_price=1.234,50", 200, `Pallet`, `!Plain Whey`)
	f.expectResponse("/en/search?min_price=1,000", 200, `Pallet`, `!Plain Whey`)
	f.expectResponse("/en/search?min_price=1.125", 200, `Plain Whey`, `/de/search\?min_price=1.1250"`)
	f.expectResponse("/de/search?min_price=1,2,3", 400, `min_price`)

	f.expectResponse("/de/calculator?q=plain&amount=1.000", 200, `900,00 €<small>`)
	f.expectResponse("/de/calculator?q=plain&amount=2,5", 200, `2,25 €<small>`, `value="2,5"`)
	f.expectResponse("/de/calculator?q=plain&amount=1e3", 200, `aria-invalid`, `value="1e3"`)
}

func TestProductPageShowsServingsWithoutAWeight(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeAndIndex(storetest.NewProduct("pump", "Pre-Workout 40 servings", "30"))

	f.expectResponse("/product/a.test/pump", 200, `<dt>Servings</dt><dd>40</dd>`, `<dt>One serving</dt>`, `0.75`)
}
