package shopper_test

import (
	"net/http"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func newSaleProduct(id, title, price, compareAtPrice string) model.Product {
	product := storetest.NewProduct(id, title, price)
	product.Variants[0].CompareAtPrice = model.ParseAmount(compareAtPrice)

	return product
}

func (f *fixture) storeDailyCrawls(dayCount int, products ...model.Product) {
	for range dayCount {
		f.clock = f.clock.Add(day)
		storetest.SeedCrawl(f.t, f.Store, "shop.test", f.clock, products...)
	}
}

func TestRecentDropsIgnoreChangeOfCompareAtPrice(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeDailyCrawls(20, newSaleProduct("1", "Assam", "20", ""), newSaleProduct("2", "Sencha", "20", ""))
	f.storeDailyCrawls(2, newSaleProduct("1", "Assam", "16", ""), newSaleProduct("2", "Sencha", "20", ""))
	f.storeDailyCrawls(2, newSaleProduct("1", "Assam", "16", ""), newSaleProduct("2", "Sencha", "18", ""))
	f.storeDailyCrawls(1, newSaleProduct("1", "Assam", "16", "25"), newSaleProduct("2", "Sencha", "18", ""))
	f.deriveAndIndex()

	f.expectResponse("/api/v1/search?sort=newest_drop&limit=1", http.StatusOK, "Sencha", "!Assam")
}

func TestSmallDropIsNotCalledKnownPrice(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeDailyCrawls(20, newSaleProduct("1", "Assam", "100", ""), newSaleProduct("2", "Sencha", "100", ""))
	f.storeDailyCrawls(1, newSaleProduct("1", "Assam", "99.90", "150"), newSaleProduct("2", "Sencha", "110", "150"))
	f.deriveAndIndex()

	f.expectResponse("/en/product/shop.test/1", http.StatusOK, "!already saw this price", `only just below €100\.00`)
	f.expectResponse("/en/product/shop.test/2", http.StatusOK, "already saw this price")
}

func TestChartOmitsPlaceholderPrice(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeDailyCrawls(20, storetest.NewProduct("1", "Assam", "20"))
	f.storeDailyCrawls(1, storetest.NewProduct("1", "Assam", "0.01"))
	f.storeDailyCrawls(2, storetest.NewProduct("1", "Assam", "16"))
	f.deriveAndIndex()

	// Only the table of observed prices has the placeholder.
	f.expectResponse("/en/product/shop.test/1", http.StatusOK, `A real drop: 20% below €20\.00`, `€0\.01`, `!€0\.01.*€0\.01`)
}
