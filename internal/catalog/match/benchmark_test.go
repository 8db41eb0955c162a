package match_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// loadRealCatalogs returns the products of each real Shopify catalog.
func loadRealCatalogs(t testing.TB) [][]model.Product {
	var catalogs [][]model.Product
	for _, name := range shareddata.Glob(t, "shopify/*.json.gz") {
		catalogs = append(catalogs, readShopifyCatalog(t, shareddata.ResolvePath(t, name)))
	}

	return catalogs
}

func TestUnrelatedRealShopsHaveNoMatches(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	for i, products := range loadRealCatalogs(t) {
		f.recordCrawlProducts(fmt.Sprint("s", i), products...)
	}

	f.assertMatches()
}

// BenchmarkFirstPass matches 100 shops. Each sells the real catalogs with its own brand, first title word and numbers.
func BenchmarkFirstPass(b *testing.B) {
	productCount := 0
	for range b.N {
		b.StopTimer()
		f := newFixture(b, storetest.NewSQLite(b))

		for shopIndex := range 100 {
			brand := fmt.Sprintf("%c%cbrand", 'a'+shopIndex%26, 'a'+shopIndex/26)

			var products []model.Product
			for _, catalog := range loadRealCatalogs(b) {
				for _, product := range catalog {
					products = append(products, rebrandProduct(product, brand, len(products), shopIndex))
				}
			}

			f.recordCrawlProducts(brand, products...)
			productCount += len(products)
		}

		f.deriveFacts()

		b.StartTimer()
		f.requireNoError(f.matcher.Update(b.Context()))
	}

	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(productCount), "µs/product")
}

func rebrandProduct(product model.Product, brand string, id, seed int) model.Product {
	product.ID = strconv.Itoa(id)
	product.Brand = brand
	product.Title = brand[:2] + "line " + shiftDigits(product.Title, seed)

	for i := range product.Variants {
		product.Variants[i].SKU = shiftDigits(product.Variants[i].SKU, seed)
	}

	return product
}

// shiftDigits replaces the digits of text deterministically, depending on seed.
func shiftDigits(text string, seed int) string {
	shifted := []byte(text)
	shift := seed

	for i := len(shifted) - 1; i >= 0; i-- {
		if '0' <= shifted[i] && shifted[i] <= '9' {
			digit := int(shifted[i] - '0')
			shifted[i] = '0' + byte((digit+shift)%10)
			shift = shift/10 + seed%7
		}
	}

	return string(shifted)
}
