//go:build long && unix

package shopper_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// Each shop sells the common range, and a regional range that it shares with a few others.
const (
	benchmarkShopCount    = 100
	productsPerRange      = 500
	shopsPerRegionalRange = 4
)

func formatBenchmarkShopName(shopIndex int) string { return fmt.Sprintf("shop%d.test", shopIndex) }

// buildBenchmarkConfig returns a site on which three shops in four have known shipping terms.
func buildBenchmarkConfig(guidesDirectory string) string {
	var text strings.Builder
	text.WriteString("[[collection]]\nname = 'default'\ncategory_sets = ['supplements', 'coffee-and-tea']\n")
	fmt.Fprintf(&text, "guides = %q\n", guidesDirectory)

	for shopIndex := range benchmarkShopCount * 3 / 4 {
		const termsFormat = "[shop.%q]\nshipping = %d.90\nfree_shipping_from = %d\n"
		fmt.Fprintf(&text, termsFormat, formatBenchmarkShopName(shopIndex), 2+shopIndex%4, 30+shopIndex%5*10)
	}

	return text.String()
}

// generateRange returns the products of one range at the prices of one shop, each in up to three sizes and four flavors.
func generateRange(rangeIndex, shopIndex int) []model.Product {
	productTypes := []string{"Whey Protein", "Creatine Monohydrate", "Pre-Workout", "BCAA", "Mass Gainer", "Collagen"}
	flavors := []string{"Vanilla", "Chocolate", "Strawberry", "Banana"}
	random := rand.New(rand.NewPCG(uint64(rangeIndex), uint64(shopIndex)))

	products := make([]model.Product, productsPerRange)
	for i, generated := range bulk.GenerateProducts(uint64(rangeIndex), productsPerRange) {
		id := fmt.Sprint(generated.ID)
		lineName := strings.Join(strings.Fields(generated.Title)[:2], " ")

		products[i] = model.Product{
			ID:          id,
			Title:       generated.Brand + " " + lineName + " " + productTypes[i%len(productTypes)],
			URL:         "https://" + formatBenchmarkShopName(shopIndex) + "/" + generated.Handle,
			Description: generated.Description + "<p>Per 100 g: energy 380 kcal, protein 75 g, fat 5 g. Serving size: 30 g.</p>",
			Brand:       generated.Brand,
			Categories:  []string{generated.Category},
			Options:     []string{"Size", "Flavor"},
		}

		for sizeIndex, grams := range []int{500, 1000, 2000}[:1+i%3] {
			cents := int64(grams * (200 + i%100 + random.IntN(40)) / 100)

			for _, flavor := range flavors[:1+i%4] {
				products[i].Variants = append(products[i].Variants, model.Variant{
					ID:         fmt.Sprintf("%s-%d-%s", id, sizeIndex, flavor),
					Name:       fmt.Sprintf("%d g / %s", grams, flavor),
					PriceState: model.NewPriceState(model.AmountFromUnits(cents*100), model.Amount{}, "EUR", model.InStock),
				})
			}
		}
	}

	return products
}

// openLargeCatalog returns a site with 100,000 products. Storing and matching them takes a minute, so the directory
// SHOPWREN_TEST_CATALOG keeps them between runs.
func openLargeCatalog(b *testing.B) *fixture {
	f := openFixture(b, cmp.Or(os.Getenv("SHOPWREN_TEST_CATALOG"), b.TempDir()), buildBenchmarkConfig(writeBenchmarkGuide(b)), nil)

	shops, err := f.Store.Catalog.ListShops(b.Context())
	requireNoError(b, err)

	for shopIndex := len(shops); shopIndex < benchmarkShopCount; shopIndex++ {
		name := formatBenchmarkShopName(shopIndex)
		products := append(generateRange(0, shopIndex), generateRange(1+shopIndex/shopsPerRegionalRange, shopIndex)...)

		storetest.SeedCrawl(b, f.Store, name, fixedNow, products...)
		seedPriceHistory(f, name, products[:len(products)/20])
	}

	f.deriveAndIndex()

	return f
}

// seedPriceHistory turns products into deals by importing a 25% higher price for the month that ended yesterday.
func seedPriceHistory(f *fixture, name string, products []model.Product) {
	var intervals []catalogstore.ImportedInterval
	for _, product := range products {
		variant := product.Variants[0]
		variant.Price = model.AmountFromUnits(variant.Price.Units() / 4 * 5)

		intervals = append(intervals, catalogstore.ImportedInterval{
			ProductID:  product.ID,
			VariantID:  variant.ID,
			PriceState: variant.PriceState,
			From:       fixedNow.Add(-31 * day),
			Until:      fixedNow.Add(-day),
		})
	}

	shop, err := f.Store.Catalog.GetShop(f.t.Context(), name)
	requireNoError(f.t, err)
	_, err = f.Store.Catalog.ImportHistory(f.t.Context(), db.Lease{}, shop.ID, intervals)
	requireNoError(f.t, err)
}
