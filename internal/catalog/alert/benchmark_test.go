package alert_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// BenchmarkProcessChanges measures ProcessChanges after a crawl that lowered 100 prices, with one search alert.
func BenchmarkProcessChanges(b *testing.B) {
	for _, productCount := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(productCount, " products"), func(b *testing.B) {
			requireNoError := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}

			ctx := b.Context()
			now := time.Unix(1_800_000_000, 0)
			settings := config.Default()
			settings.DataDirectory = b.TempDir()
			settings.Alerts = []config.Alert{{Name: "tea", Watch: withTargetPrice(config.Watch{Query: "tea"}, "9000")}}

			dependencies := app.Dependencies{Logger: slog.New(slog.DiscardHandler), Clock: func() time.Time { return now }}
			application, err := app.Open(ctx, &settings, dependencies)
			requireNoError(err)
			defer application.Close()

			products := make([]model.Product, productCount)
			for i := range products {
				products[i] = storetest.NewProduct(fmt.Sprint(i), fmt.Sprint("Tea ", i), "9000")
			}

			numbers := storetest.SeedCrawl(b, application.Store, shopName, now, products...)
			alerts := application.NewAlertService()
			requireNoError(application.UpdateDerivedDataAndIndex(ctx))
			requireNoError(alerts.ProcessChanges(ctx))
			shop, err := application.Store.Catalog.GetShop(ctx, shopName)
			requireNoError(err)

			for price := 8999; b.Loop(); price-- {
				b.StopTimer()
				now = now.Add(time.Hour)
				shop.LastSuccessAt = now
				shop.LastCrawl.StartedAt = now
				commit := catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState, Seen: roaring.BitmapOf(numbers...)}
				offersByProduct, err := application.Store.Catalog.GetOffersByProduct(ctx, shop.ID, roaring.BitmapOf(numbers[:100]...))
				requireNoError(err)

				for number, previousOffers := range offersByProduct {
					variants := storetest.NewProduct(previousOffers[0].ID, "", fmt.Sprint(price)).Variants
					offers, closedIntervals := model.MergeOffers(previousOffers, variants, now)
					commit.Updates = append(commit.Updates, catalogstore.OfferUpdate{Product: number, Offers: offers, ClosedIntervals: closedIntervals})
				}

				requireNoError(application.Store.Catalog.CommitCrawl(ctx, db.Lease{}, commit))
				requireNoError(application.UpdateDerivedData(ctx))
				b.StartTimer()
				requireNoError(alerts.ProcessChanges(ctx))
			}
		})
	}
}
