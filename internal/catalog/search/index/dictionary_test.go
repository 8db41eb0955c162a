package index_test

import (
	"fmt"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// saveShop adds a shop with productCount products, the first of which has firstTitle, and saves the index.
func (f *fixture) saveShop(shopName, firstTitle string, productCount int) {
	f.RecordCrawlTitles(shopName, append([]string{firstTitle}, generateTitles(productCount-1)...)...)
	f.RequireNoError(f.index.Sync(f.Context()))
}

func (f *fixture) assertFileCounts(segmentCount, dictionaryCount int) {
	f.Helper()

	if len(f.listFiles(index.SegmentSuffix)) != segmentCount || len(f.listFiles(index.DictionarySuffix)) != dictionaryCount {
		f.Fatalf("got files %v, expected %d segments and %d dictionaries", f.listFiles(""), segmentCount, dictionaryCount)
	}
}

func TestSegmentsShareDictionaryUntilTheyAreReplaced(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	query := search.Query{Text: `"oak table"`}
	f.assertTitles(query)

	// Each segment is small enough that the earlier ones are not reindexed with it.
	for i, productCount := range []int{64, 63, 31, 15} {
		f.saveShop(fmt.Sprint(i, ".test"), fmt.Sprint("Oak table ", i), productCount)
	}

	f.assertFileCounts(4, 3)
	f.assertTitles(query, "Oak table 0", "Oak table 1", "Oak table 2", "Oak table 3")

	f.RequireNoError(f.Store.Catalog.DeleteShop(t.Context(), "0.test"))
	f.RequireNoError(f.index.Sync(t.Context()))
	f.assertTitles(query, "Oak table 1", "Oak table 2", "Oak table 3")
}

func TestMergeKeepsSurfaceFormOfLargestDictionary(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.saveShop("a.test", "Coffee", 64)
	f.saveShop("b.test", "Cöffee", 63)
	f.assertFileCounts(2, 1)

	result := f.refreshAndSearch(search.Query{Text: "coffoe"})
	if len(result.Corrections) != 1 || result.Corrections[0].Corrected != "coffee" {
		t.Errorf("got corrections %v, expected coffee", result.Corrections)
	}
}

func TestCorruptRecordFoundByMergeIsRebuilt(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.saveShop("a.test", "Oak table", 64)

	flipFirstByte := rewriteWith(func(content []byte) []byte {
		content[0] ^= 1
		return content
	})

	f.RequireNoError(flipFirstByte(f.listFiles(index.DictionarySuffix)[0]))
	f.saveShop("b.test", "Oak chair", 63)

	f.assertFileCounts(1, 1)
	f.assertTitles(search.Query{Text: "oak"}, "Oak table", "Oak chair")
}

func TestGermanRulesSkipOtherSegmentsOfDictionary(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.saveShop("a.test", "Corner with unscrew", 64)
	f.saveShop("b.test", "Corner für unscrew", 63)
	f.assertFileCounts(2, 1)

	for _, text := range []string{"corne", "crew"} {
		f.assertTitles(search.Query{Text: text}, "Corner für unscrew")
	}
}

func TestCompoundInTitleSkipsOtherSegmentsOfDictionary(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	products := make([]model.Product, 64)

	for i := range products {
		products[i] = storetest.NewProduct(fmt.Sprint(i), "Polish", "10")
		products[i].Description = "For a bookcase"
	}

	f.RecordCrawl("a.test", products...)
	f.RequireNoError(f.index.Sync(t.Context()))
	f.saveShop("b.test", "Bookcase", 63)

	f.assertFileCounts(2, 1)
	f.assertTitles(search.Query{Text: "case"}, "Bookcase")
}
