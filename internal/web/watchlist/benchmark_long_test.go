//go:build long

package watchlist_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const benchmarkItemCount = 20

// newSharedRangeFixture stores shops that all sell the same products at nearly equal prices. It returns an offer key of each product.
func newSharedRangeFixture(b *testing.B, shopCount int) (*fixture, []string) {
	random := rand.New(rand.NewPCG(1, 2))

	var configuration strings.Builder
	for number := range shopCount {
		fmt.Fprintf(&configuration, "[shop.'shop%d.test']\nshipping = %d\nfree_shipping_from = %d\n", number, 3+random.IntN(4), 60+random.IntN(90))
	}

	f := newFixture(b, configuration.String())

	var offerKeys []string
	for number := range shopCount {
		var products []model.Product
		for _, generated := range bulk.GenerateProducts(1, benchmarkItemCount) {
			product := storetest.NewProduct(fmt.Sprint(generated.ID), generated.Title, "1")
			product.Brand = generated.Brand
			product.Description = generated.Description
			product.Variants = nil

			for _, variant := range generated.Variants {
				price := model.AmountFromUnits((variant.Price + random.Int64N(30)) * 100)
				product.Variants = append(product.Variants, model.Variant{
					ID:         fmt.Sprint(variant.ID),
					Name:       strings.Join(variant.Values, " / "),
					PriceState: model.NewPriceState(price, model.Amount{}, "EUR", model.InStock),
				})
			}

			products = append(products, product)
			offerKeys = append(offerKeys, "shop0.test/"+product.ID+"/"+product.Variants[0].ID)
		}

		storetest.SeedCrawl(b, f.Store, fmt.Sprintf("shop%d.test", number), webtest.Now, products...)
	}

	storetest.RequireNoError(b, f.UpdateDerivedData(b.Context()))

	return f, offerKeys[:benchmarkItemCount]
}

// BenchmarkOrderPage measures the optimizer. BenchmarkPages in package shopper measures the list.
func BenchmarkOrderPage(b *testing.B) {
	for _, shopCount := range []int{30, 100} {
		f, offerKeys := newSharedRangeFixture(b, shopCount)
		v := f.newVisitor()

		for _, offerKey := range offerKeys {
			v.addItem(offerKey).expectText(200, "More shops")
		}

		request := httptest.NewRequest(http.MethodGet, f.server.URL, nil)
		cookie := v.client.Jar.Cookies(request.URL)[0]

		b.Run(fmt.Sprintf("shops=%d", shopCount), func(b *testing.B) {
			request := httptest.NewRequest(http.MethodGet, "/watchlist/order", nil)
			request.AddCookie(cookie)

			for b.Loop() {
				if response := f.SendRequest(request); response.Code != http.StatusOK {
					b.Fatalf("got status %d, expected 200", response.Code)
				}
			}
		})
	}
}
