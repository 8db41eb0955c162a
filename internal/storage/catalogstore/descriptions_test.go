package catalogstore_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

var descriptionCrawlTime = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func newDescribedProducts(productCount int, text string) []model.Product {
	products := make([]model.Product, productCount)
	for i := range products {
		products[i] = storetest.NewProduct(strconv.Itoa(i), "Tea", "4.50")
		products[i].Description = fmt.Sprintf("<p>%d: %s</p>", i, text)
	}

	return products
}

// assertStoredDescriptions expects that products are all that exist, and that the blocks hold no other text.
func assertStoredDescriptions(t *testing.T, store *storage.Repositories, products []model.Product) (batchCount int) {
	t.Helper()

	var expected, loaded, stored []string
	for _, product := range products {
		expected = append(expected, product.Description)
	}

	err := store.Catalog.ForEachListingBatch(t.Context(), nil, catalogstore.WithDescription, func(batch []*model.Listing) error {
		batchCount++

		for _, listing := range batch {
			loaded = append(loaded, listing.Description)
		}

		return nil
	})
	storetest.RequireNoError(t, err)

	blocks, err := db.Collect(t.Context(), store.DB.Session, db.ScanOne[[]byte], `SELECT content FROM description_blocks ORDER BY first_product`)
	storetest.RequireNoError(t, err)

	for _, block := range blocks {
		descriptions, err := catalogstore.DecodeDescriptionBlock(block)
		storetest.RequireNoError(t, err)

		stored = append(stored, descriptions...)
	}

	if !slices.Equal(loaded, expected) {
		t.Errorf("loaded descriptions: got %.30q, expected %.30q", loaded, expected)
	}

	isEmpty := func(text string) bool { return text == "" }
	if !slices.Equal(slices.DeleteFunc(stored, isEmpty), slices.DeleteFunc(expected, isEmpty)) {
		t.Errorf("descriptions in blocks: got %.30q, expected %.30q", stored, expected)
	}

	return batchCount
}

func TestBlocksHoldOnlyCurrentDescriptions(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		products := newDescribedProducts(134, "Grüner Tee")
		products[127].Description = ""

		numbers := storetest.SeedCrawl(t, store, "a.test", descriptionCrawlTime, products...)
		storetest.SeedCrawl(t, store, "b.test", descriptionCrawlTime, products[:3]...)
		assertStoredDescriptions(t, store, slices.Concat(products, products[:3]))

		storetest.RequireNoError(t, store.Catalog.DeleteShop(t.Context(), "b.test"))
		assertStoredDescriptions(t, store, products)

		products[0].Description = ""
		products[127].Description = "added"
		products[128].Description = "changed"
		storetest.SeedCrawl(t, store, "a.test", descriptionCrawlTime.Add(time.Hour), products...)
		assertStoredDescriptions(t, store, products)

		shop, err := store.Catalog.GetShop(t.Context(), "a.test")
		storetest.RequireNoError(t, err)

		commit := catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState, IdentityChanges: []catalogstore.IdentityChange{
			{Product: numbers[1], Replacement: numbers[132]},
			{Product: numbers[2], Replacement: numbers[133], KeepsText: true},
		}}
		storetest.RequireNoError(t, store.Catalog.CommitCrawl(t.Context(), db.Lease{}, commit))

		products[1].Description = products[132].Description
		assertStoredDescriptions(t, store, products[:132])
	})
}

func TestChangedDescriptionIsLoggedForItsProductOnly(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		products := newDescribedProducts(2, "old")
		numbers := storetest.SeedCrawl(t, store, "a.test", descriptionCrawlTime, products...)

		position, err := store.DB.GetLatestChangePosition(t.Context())
		storetest.RequireNoError(t, err)

		products[1].Description = "new"
		page := []catalogstore.PageProduct{{Product: &products[0], Number: numbers[0]}, {Product: &products[1], Number: numbers[1]}}
		storetest.RequireNoError(t, store.Catalog.SaveProductPage(t.Context(), db.Lease{}, 1, descriptionCrawlTime, page))

		changes, err := db.DrainChanges(t.Context(), store.DB, position, db.ProductsChanged)
		storetest.RequireNoError(t, err)

		if !slices.Equal(changes.Products.ToArray(), numbers[1:]) {
			t.Errorf("got changed products %v, expected %v", changes.Products, numbers[1:])
		}
	})
}

func TestLongDescriptionsAreLoadedInSeveralBatches(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		products := newDescribedProducts(20, strings.Repeat("tea ", 120_000))
		storetest.SeedCrawl(t, store, "a.test", descriptionCrawlTime, products...)

		if batchCount := assertStoredDescriptions(t, store, products); batchCount != 2 {
			t.Errorf("got %d batches, expected 2", batchCount)
		}
	})
}

func TestErasureReachesCompressedAndBinaryColumns(t *testing.T) {
	const email = "ann@mail.test"

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		products := newDescribedProducts(3, "Tea")
		products[1].Description = "Write to " + email
		products[2].Tags = []string{email}
		numbers := storetest.SeedCrawl(t, store, "a.test", descriptionCrawlTime, products...)

		listings, err := store.Catalog.ListListings(t.Context(), numbers[1:2], catalogstore.WithoutDetails)
		storetest.RequireNoError(t, err)

		listings[0].Facts.Snippet = products[1].Description
		storetest.RequireNoError(t, store.Catalog.SaveFacts(t.Context(), db.Lease{}, listings))

		redactor := redact.New(redact.ListHashes(redact.KindEmail, email))
		items, err := store.Privacy.RedactMentions(t.Context(), redactor)
		storetest.RequireNoError(t, err)

		var mentions []string
		for _, item := range items {
			mentions = append(mentions, item.Domain+" "+item.Kind)
		}

		expected := []string{"a.test products.details", "a.test facts.facts", "a.test products.description"}
		if !slices.Equal(mentions, expected) {
			t.Errorf("got mentions %q, expected %q", mentions, expected)
		}

		products[1].Description = "Write to " + redact.Placeholder
		assertStoredDescriptions(t, store, products)

		listings, err = store.Catalog.ListListings(t.Context(), numbers, catalogstore.WithoutDescription)
		storetest.RequireNoError(t, err)

		if listings[1].Facts.Snippet != products[1].Description || listings[2].Tags[0] != redact.Placeholder {
			t.Errorf("got snippet %q and tags %q, expected both redacted", listings[1].Facts.Snippet, listings[2].Tags)
		}
	})
}

func TestPlainDescriptionsAreCompressedInBlocksOfOneShop(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		products := newDescribedProducts(603, "Grüner Tee")
		products[5].Description = ""

		numbers := storetest.SeedCrawl(t, store, "a.test", descriptionCrawlTime, products[:600]...)
		numbers = append(numbers, storetest.SeedCrawl(t, store, "b.test", descriptionCrawlTime, products[600:]...)...)

		err := store.DB.Write(t.Context(), func(tx db.Tx) error {
			// The deleted product leaves a gap in the numbers.
			storetest.RequireNoError(t, tx.Exec(t.Context(), `DELETE FROM products WHERE number = ?`, numbers[9]))
			storetest.RequireNoError(t, tx.Exec(t.Context(), `DELETE FROM description_blocks`))

			for i, product := range products {
				storetest.RequireNoError(t, tx.Exec(t.Context(), `INSERT INTO description_blocks (first_product, shop_id, content)
					SELECT number, shop_id, ? FROM products WHERE number = ?`, []byte(product.Description), numbers[i]))
			}

			return catalogstore.CompressPlainDescriptions(t.Context(), tx)
		})
		storetest.RequireNoError(t, err)

		products = slices.Delete(products, 9, 10)
		assertStoredDescriptions(t, store, products)

		blockCount, err := db.QueryValue[int](t.Context(), store.DB.Session, `SELECT count(*) FROM description_blocks`)
		if err != nil || blockCount != 7 {
			t.Errorf("got %d blocks and error %v, expected 7", blockCount, err)
		}

		storetest.RequireNoError(t, store.Catalog.DeleteShop(t.Context(), "b.test"))
		assertStoredDescriptions(t, store, products[:599])
	})
}

func TestErasureReachesGroupRecords(t *testing.T) {
	encodeRecord := func(title string) []byte {
		var table fieldcodec.Table
		table.AddRow(fieldcodec.Row{Texts: []string{"Tea by ann@mail.example"}, Numbers: []int64{1}})
		table.AddRow(fieldcodec.Row{Texts: []string{title}, Numbers: []int64{2}})

		return catalogstore.EncodeGroupTables([]fieldcodec.Table{table})
	}

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)

		update := catalogstore.MatchUpdate{
			Groups:    []catalogstore.StoredGroup{{ID: 1, Record: encodeRecord("Tea by ann@mail.test")}, {ID: 2, MergedInto: 1}},
			Regrouped: roaring.New(), Rematched: roaring.New(), Outdated: roaring.New(), Requeued: roaring.New(),
		}
		storetest.RequireNoError(t, store.Catalog.SaveMatches(t.Context(), db.Lease{}, &update))

		_, err := store.Privacy.RedactMentions(t.Context(), redact.New(redact.ListHashes(redact.KindEmail, "ann@mail.test")))
		storetest.RequireNoError(t, err)

		actual, err := db.QueryValue[[]byte](t.Context(), store.DB.Session, `SELECT record FROM product_groups WHERE id = 1`)
		if expected := encodeRecord("Tea by " + redact.Placeholder); err != nil || !bytes.Equal(actual, expected) {
			t.Errorf("got record %q and error %v, expected %q", actual, err, expected)
		}
	})
}

func TestConcurrentChangesOfOneBlockAreAllKept(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		numbers := storetest.SeedCrawl(t, store, "a.test", descriptionCrawlTime, newDescribedProducts(16, "old")...)
		products := newDescribedProducts(len(numbers), "new")

		var group sync.WaitGroup
		for i, number := range numbers {
			group.Go(func() {
				page := []catalogstore.PageProduct{{Product: &products[i], Number: number}}
				if err := store.Catalog.SaveProductPage(t.Context(), db.Lease{}, 1, descriptionCrawlTime, page); err != nil {
					t.Error(err)
				}
			})
		}

		group.Wait()
		assertStoredDescriptions(t, store, products)
	})
}
