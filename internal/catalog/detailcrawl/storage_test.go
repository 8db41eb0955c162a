package detailcrawl_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/backup"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/images"
)

// seedProductImage stores a shop with one product and its image, and returns the thumbnail's hash.
func seedProductImage(t *testing.T, store *storage.Repositories, shopName string, seed uint32) string {
	t.Helper()

	storetest.SeedCrawl(t, store, shopName, time.Now().Truncate(time.Second), storetest.NewProduct("1", "Beans", "9"))

	product, err := store.Catalog.GetListing(t.Context(), shopName, "1")
	requireNoError(t, err)
	requireNoError(t, newCrawler(store).SaveProductImage(t.Context(), product, generateNoiseImage(t, seed)))

	product, err = store.Catalog.GetListing(t.Context(), shopName, "1")
	requireNoError(t, err)

	return product.Page.Thumbnail
}

// assertImageStatus requests a thumbnail over HTTP. The body must be a JPEG exactly if expectedStatus is 200.
func assertImageStatus(t *testing.T, store *storage.Repositories, hash string, expectedStatus int) {
	t.Helper()

	settings := config.Default()
	server := httpx.New(httpx.Options{Config: &settings})
	images.Register(server, listing.New(listing.Dependencies{Catalog: store.Catalog, Clock: store.DB}, &settings))

	response := httptest.NewRecorder()
	server.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/images/"+hash, nil))

	contentType := http.DetectContentType(response.Body.Bytes())
	if response.Code != expectedStatus || (contentType == "image/jpeg") != (expectedStatus == http.StatusOK) {
		t.Errorf("%s: got status %d with %s, expected %d", hash, response.Code, contentType, expectedStatus)
	}
}

func TestThumbnailIsServedWhileReferencedByPublicShop(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		ctx := t.Context()
		store := database.Open(t)
		crawler := newCrawler(store)

		sharedHash := seedProductImage(t, store, "a.test", 1)
		seedProductImage(t, store, "b.test", 1)
		assertImageStatus(t, store, "%00", http.StatusNotFound)

		var archive bytes.Buffer

		restored := storetest.NewSQLite(t)
		requireNoError(t, backup.Write(ctx, store, &archive))
		requireNoError(t, backup.Restore(ctx, &archive, restored.Options))
		assertImageStatus(t, restored.Open(t), sharedHash, http.StatusOK)

		requireNoError(t, store.Catalog.DeleteShop(ctx, "a.test"))
		requireNoError(t, crawler.PruneThumbnails(ctx))
		assertImageStatus(t, store, sharedHash, http.StatusOK)

		requireNoError(t, store.Ownership.SaveOptOut(ctx, "b.test", false))
		assertImageStatus(t, store, sharedHash, http.StatusNotFound)

		unsharedHash := seedProductImage(t, store, "c.test", 2)
		requireNoError(t, store.Catalog.DeleteShop(ctx, "c.test"))
		assertImageStatus(t, store, unsharedHash, http.StatusNotFound)

		requireNoError(t, crawler.PruneThumbnails(ctx))

		storedBytes, err := store.Catalog.GetThumbnailBytes(ctx)
		if err != nil || storedBytes != 0 {
			t.Errorf("got %d stored bytes and error %v, expected 0", storedBytes, err)
		}
	})
}

func TestLoweredStorageLimitPrunesThumbnails(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		ctx := t.Context()
		store := database.Open(t)
		olderHash := seedProductImage(t, store, "a.test", 1)
		newerHash := seedProductImage(t, store, "b.test", 2)

		crawler := newCrawler(store)
		crawler.MaxThumbnailBytes = 8000

		requireNoError(t, crawler.PruneThumbnails(ctx))
		assertImageStatus(t, store, olderHash, http.StatusOK)
		assertImageStatus(t, store, newerHash, http.StatusNotFound)

		product, err := store.Catalog.GetListing(ctx, "b.test", "1")
		requireNoError(t, err)

		err = crawler.SaveProductImage(ctx, product, generateNoiseImage(t, 2))
		if product.Page.Thumbnail != "" || !errors.Is(err, catalogstore.ErrThumbnailBudgetExceeded) {
			t.Errorf("got thumbnail %q and error %v, expected none and ErrThumbnailBudgetExceeded", product.Page.Thumbnail, err)
		}
	})
}

func TestDetailCrawlDeferralAndProtectedProductsArePersisted(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		ctx := t.Context()
		store := database.Open(t)
		hash := seedProductImage(t, store, "a.test", 1)
		seedProductImage(t, store, "b.test", 2)

		shops, err := store.Catalog.ListShops(ctx)
		requireNoError(t, err)

		// The second call must not move the due time back.
		shopID := shops[0].ID
		requireNoError(t, store.Catalog.PostponeDetailCrawl(ctx, shopID, time.Now().Add(time.Hour)))
		requireNoError(t, store.Catalog.PostponeDetailCrawl(ctx, shopID, time.Now().Add(-time.Hour)))

		dueShops, err := store.Catalog.ListShopsDueForDetailCrawl(ctx, 9)
		if err != nil || len(dueShops) != 1 || dueShops[0] != "b.test" {
			t.Errorf("got due shops %q and error %v, expected only b.test", dueShops, err)
		}

		isLeased, err := store.DB.IsLeased(ctx, "a.test", "Catalog")
		if err != nil || isLeased {
			t.Fatalf("got IsLeased %t and error %v, expected false", isLeased, err)
		}

		states, err := store.Catalog.GetDetailCrawlStates(ctx, shopID)
		if err != nil || len(states) != 1 {
			t.Fatalf("got states %v and error %v, expected one", states, err)
		}

		for number := range states {
			requireNoError(t, store.Catalog.WithholdProduct(ctx, db.Lease{}, shopID, number))
		}

		assertImageStatus(t, store, hash, http.StatusNotFound)
	})
}
