package cli_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestSizeInQuerySelectsOfferOfSearchAndHistory(t *testing.T) {
	product := storetest.NewProduct("whey", "Whey", "9")
	product.Variants[0].Name = "250 g"

	large := product.Variants[0]
	large.ID = "large"
	large.Name = "1 kg"
	large.Price = model.ParseAmount("30")
	product.Variants = append(product.Variants, large)

	f := newFixture(t)
	storetest.SeedCrawl(t, f.openStore(), "shop.test", time.Now().Truncate(time.Second), product)

	for _, command := range []string{"search", "history"} {
		f.assertCommand(command+" whey 1kg --json", 0, `"variant_id":"large"`, `"price":"30.00"`)
	}
}

func TestSearchShowsPricesWithShipping(t *testing.T) {
	shipped := storetest.NewProduct("shipped", "Vanilla whey 500 g", "20")
	shipped.Variants[0].ShippingCost = model.ParseAmount("5")

	f := newFixture(t)
	storetest.SeedCrawl(t, f.openStore(), "shop.test", time.Now().Truncate(time.Second), shipped, storetest.NewProduct("other", "Clear whey 1 kg", "9"))

	f.assertCommand("search whey --sort unit_price --with-shipping --collapse", 0, "40.00/kg", "50.00/kg", "unknown")
	f.assertCommand("search whey --sort total_price --flavor vanilla --json", 0, `"total_price":"25.00"`)
}
