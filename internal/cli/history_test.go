package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// seedPriceHistory stores 65 days of history, ending now, for the product shop.test/guji.
// It is unobserved on days 10 to 16, out of stock on days 40 to 43, and reduced from 20 to 15 on day 60.
func seedPriceHistory(t *testing.T, store *storage.Repositories) {
	const lastDay = 64

	now := time.Now().Truncate(time.Second)
	for day := range lastDay + 1 {
		if day >= 10 && day <= 16 {
			continue
		}

		price := "20"
		if day >= 60 {
			price = "15"
		}

		product := storetest.NewProduct("guji", "Guji Beans", price)
		if day >= 40 && day <= 43 {
			product.Variants[0].Stock = model.OutOfStock
		}

		crawledAt := now.Add(time.Duration(day-lastDay) * 24 * time.Hour)
		storetest.SeedCrawl(t, store, "shop.test", crawledAt, product)
	}
}

func TestHistoryDrawsGapsStockAndDrops(t *testing.T) {
	f := newFixture(t)
	seedPriceHistory(t, f.openStore())

	expectedTopRow := "20.00 ┤" + strings.Repeat("─", 10) + "       " + strings.Repeat("─", 23) + "┄┄┄┄" + strings.Repeat("─", 16) + "╮\n"
	for _, reference := range []string{"gujji beans", "shop.test/guji", "www.shop.test/guji/guji", "https://shop.test/products/guji?utm=1"} {
		f.assertCommand("history "+reference, 0, expectedTopRow, "╰───\n", "25% below 20.00 EUR")
	}

	f.assertCommand("history shop.test/guji --json", 0,
		`{"shop":"shop.test","product_id":"guji","variant_id":"guji","price":"15.00"`, `"stock":"out"`)

	for _, reference := range []string{"guji zebra", "shop.test/guji/xl", "https://shop.test/about"} {
		f.assertCommand("history "+reference, 1, "no product matches")
	}
}

func TestShortHistoryIsLabeledWithTimes(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()

	firstCrawlAt := time.Now().Add(-time.Hour).Truncate(time.Second)
	storetest.SeedCrawl(t, store, "new.test", firstCrawlAt, storetest.NewProduct("1", "Tea", "5"))
	storetest.SeedCrawl(t, store, "new.test", firstCrawlAt.Add(time.Hour), storetest.NewProduct("1", "Tea", "4"))

	f.assertCommand("history new.test/1", 0, firstCrawlAt.Format(time.DateTime))
}
