package index_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func (f *fixture) eraseValue() {
	f.RequireNoError(f.Store.DB.Write(f.Context(), func(tx db.Tx) error {
		return tx.AppendChange(f.Context(), db.DataErased, db.AnyShopID, nil)
	}))

	f.RequireNoError(f.index.Sync(f.Context()))
}

func (f *fixture) purgeShop(shopName string) {
	f.RequireNoError(f.Store.Catalog.DeleteShop(f.Context(), shopName))
	f.RequireNoError(f.index.Sync(f.Context()))
}

func (f *fixture) isInAnyFile(text string) bool {
	return slices.ContainsFunc(f.listFiles(""), func(path string) bool {
		content, err := os.ReadFile(path)
		f.RequireNoError(err)

		return strings.Contains(string(content), text)
	})
}

// countRemainingSegments returns how many of paths are still segments.
func (f *fixture) countRemainingSegments(paths []string) int {
	return len(slices.DeleteFunc(f.listFiles(index.SegmentSuffix), func(path string) bool { return !slices.Contains(paths, path) }))
}

func TestErasureWithoutDeletedDocumentsRewritesNothing(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.saveShop("a.test", "Oak table", 64)
	f.saveShop("b.test", "Oak chair", 63)

	expected := slices.Concat(f.listFiles(index.SegmentSuffix), f.listFiles(index.DictionarySuffix))
	f.eraseValue()

	if got := slices.Concat(f.listFiles(index.SegmentSuffix), f.listFiles(index.DictionarySuffix)); !slices.Equal(got, expected) {
		t.Errorf("got files %v, expected %v", got, expected)
	}
}

func TestPurgeRewritesOnlySegmentsOfShop(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("changed.test", "Stool")
	f.saveShop("b.test", "Zsofia chair", 64)
	f.RecordCrawlTitles("erased.test", "Quast Zsófia")
	f.saveShop("a.test", "Oak table", 40)
	f.assertFileCounts(2, 1)
	segmentPaths := f.listFiles(index.SegmentSuffix)

	// The segment of b.test gets a deleted document, which is no reason to rewrite it.
	f.saveShop("changed.test", "Bench", 1)
	f.purgeShop("erased.test")

	if f.isInAnyFile("quast") || f.isInAnyFile("zsófia") {
		t.Error("a file has a term or a spelling of the purged shop")
	}

	if count := f.countRemainingSegments(segmentPaths); count != 1 {
		t.Errorf("%d segments remain, expected that of b.test", count)
	}

	f.assertTitles(search.Query{Text: "zsofia"}, "Zsofia chair")
	f.assertTitles(search.Query{Text: "oak"}, "Oak table")
}

func TestErasureRemovesFormerTextOfUnchangedProducts(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("changed.test", "Quast table")
	f.saveShop("a.test", "Oak chair", 63)
	f.saveShop("changed.test", "Oak table", 1)

	if !f.isInAnyFile("quast") {
		t.Fatal("no file has the former title before the erasure")
	}

	f.eraseValue()

	if f.isInAnyFile("quast") {
		t.Error("a file has the former title after the erasure")
	}

	f.assertTitles(search.Query{Text: "table"}, "Oak table")
}

// No ordinary merge is due, because half of the dictionary's segments remain.
func TestPurgeOfWholeSegmentRewritesSharedDictionary(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.saveShop("a.test", "Oak table", 64)
	f.saveShop("erased.test", "Quast", 63)
	f.assertFileCounts(2, 1)

	segmentPaths := f.listFiles(index.SegmentSuffix)
	f.purgeShop("erased.test")

	if f.isInAnyFile("quast") || f.countRemainingSegments(segmentPaths) != 1 {
		t.Errorf("got files %v, expected the segment of a.test and no term of the purged shop", f.listFiles(""))
	}

	f.assertTitles(search.Query{Text: "oak"}, "Oak table")
}
