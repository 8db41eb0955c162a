package index_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// rewriteWith returns a function that replaces the content of a file with the result of transform.
func rewriteWith(transform func(content []byte) []byte) func(path string) error {
	return func(path string) error {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}

		return os.WriteFile(path, transform(content), 0o600)
	}
}

func TestCorruptIndexIsRebuilt(t *testing.T) {
	t.Parallel()

	corruptions := map[string]func(path string) error{
		"deleted":   os.Remove,
		"emptied":   rewriteWith(func([]byte) []byte { return nil }),
		"truncated": rewriteWith(func(content []byte) []byte { return content[:len(content)/2] }),
		"zeroed":    rewriteWith(func(content []byte) []byte { return make([]byte, len(content)) }),
		"overwritten in the middle": rewriteWith(func(content []byte) []byte {
			copy(content[len(content)/4:], bytes.Repeat([]byte{0x5A}, len(content)/2))
			return content
		}),
	}

	f := newFixture(t)
	titles := generateTitles(500)
	f.RecordCrawlTitles("a.test", titles...)

	for name, corrupt := range corruptions {
		for _, suffix := range []string{index.SegmentSuffix, index.DictionarySuffix, index.ManifestSuffix} {
			t.Log(suffix, name)
			f.RequireNoError(f.index.Sync(t.Context()))
			f.RequireNoError(f.index.Close())
			f.RequireNoError(corrupt(f.listFiles(suffix)[0]))

			f.index = f.OpenIndex()
			f.assertTitles(search.Query{Text: "tea", Limit: 500, Facets: true}, titles...)
		}
	}
}

// newMappedFixture returns a fixture whose index has mapped its only segment and verified the blocks that query reads.
func newMappedFixture(t *testing.T) (*fixture, search.Query) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not permit truncating or deleting a mapped file")
	}

	t.Parallel()

	f := newFixture(t)
	f.RecordCrawlTitles("a.test", generateTitles(500)...)

	query := search.Query{Text: "tea 7"}
	f.assertTitles(query, "Tea 7")

	return f, query
}

func TestTruncatingMappedFileDoesNotCrash(t *testing.T) {
	f, query := newMappedFixture(t)

	f.RequireNoError(os.Truncate(f.listFiles(index.SegmentSuffix)[0], 0))
	f.assertTitles(query, "Tea 7")

	f.RequireNoError(os.Truncate(f.listFiles(index.DictionarySuffix)[0], 0))
	f.assertTitles(query, "Tea 7")

	f.RequireNoError(os.RemoveAll(f.Directory))
	f.assertTitles(query, "Tea 7")
}

func TestMappedFileOverwrittenAfterVerificationIsRebuilt(t *testing.T) {
	f, _ := newMappedFixture(t)

	// This query reads only blocks that its first run verifies, so no checksum detects the change.
	query := search.Query{Limit: 1}
	f.refreshAndSearch(query)

	path := f.listFiles(index.SegmentSuffix)[0]
	fileInfo, err := os.Stat(path)
	f.RequireNoError(err)

	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	f.RequireNoError(err)

	_, err = file.Write(bytes.Repeat([]byte{0x5A}, int(fileInfo.Size())))
	f.RequireNoError(err)
	f.RequireNoError(file.Close())

	if result := f.refreshAndSearch(query); result.Total != 500 {
		t.Errorf("got total %d, expected 500", result.Total)
	}
}

func filterShopWithBug(shop *model.Shop) bool {
	return shop.Collections[len(shop.Collections)] == ""
}

func TestRuntimeErrorInQueryIsNotCorruption(t *testing.T) {
	f, query := newMappedFixture(t)

	faultyQuery := query
	faultyQuery.ShopFilter = filterShopWithBug

	err := apperr.RunWithRecover(func() error {
		_, err := f.search(faultyQuery)
		return err
	})
	if err == nil || errors.Is(err, segment.ErrCorrupt) || !strings.Contains(err.Error(), "filterShopWithBug") {
		t.Errorf("got error %v, expected a panic with its original stack", err)
	}

	f.assertTitles(query, "Tea 7")
}

// failingCatalog fails after it has passed all listings to the index.
type failingCatalog struct{ index.Catalog }

func (c failingCatalog) ScanListings(
	ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error,
) error {
	return errors.Join(c.Catalog.ScanListings(ctx, numbers, depth, visit), io.ErrUnexpectedEOF)
}

func TestFailedSaveLeavesNoNewFiles(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.saveShop("a.test", "Oak table", 3)
	expected := f.listFiles("")

	// These products have more terms than one segment holds, so that it is complete before the failure.
	products := make([]model.Product, 120)
	for i := range products {
		var description strings.Builder
		for word := range 4500 {
			fmt.Fprintf(&description, "w%d ", i*4500+word)
		}

		products[i] = storetest.NewProduct(fmt.Sprint(i), "List", "10")
		products[i].Description = description.String()
	}

	f.RecordCrawl("b.test", products...)

	err := f.OpenIndexWithCatalog(failingCatalog{f.Store.Catalog}).Sync(t.Context())
	if got := f.listFiles(""); !errors.Is(err, io.ErrUnexpectedEOF) || !slices.Equal(got, expected) {
		t.Errorf("got error %v and files %v, expected io.ErrUnexpectedEOF and %v", err, got, expected)
	}
}
