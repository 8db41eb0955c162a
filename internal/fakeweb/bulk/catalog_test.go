package bulk

import (
	"errors"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

var getSyntheticCorpus = sync.OnceValue(NewSyntheticCorpus)

// countItemsByShopCount fails if a shop sells an item twice.
func countItemsByShopCount(t *testing.T, options CatalogOptions) (itemCounts map[int]int, total int) {
	t.Helper()

	catalog := NewCatalog(getSyntheticCorpus(), options)
	shopCounts := map[int32]int{}

	for shopIndex := range options.ShopCount {
		numbers := slices.Compact(slices.Sorted(slices.Values(catalog.ListItemNumbers(shopIndex))))
		if len(numbers) != options.ProductsPerShop {
			t.Fatalf("shop %d has %d distinct items, expected %d", shopIndex, len(numbers), options.ProductsPerShop)
		}

		for _, number := range numbers {
			shopCounts[number]++
		}
	}

	itemCounts = map[int]int{}
	for _, shopCount := range shopCounts {
		itemCounts[shopCount]++
	}

	return itemCounts, len(shopCounts)
}

func TestMostItemsAreInFewShopsAndSomeInAHundred(t *testing.T) {
	itemCounts, total := countItemsByShopCount(t, CatalogOptions{ShopCount: 120, ProductsPerShop: 400, HasSharedRange: true})

	if share := float64(itemCounts[1]+itemCounts[2]) / float64(total); share < 0.75 || share > 0.85 {
		t.Errorf("%.2f of the items are in one or two shops, expected about 0.8", share)
	}

	if itemCounts[100] < 2 || itemCounts[120] > 0 {
		t.Errorf("%d items are in 100 shops and %d in all 120, expected at least 2 and 0", itemCounts[100], itemCounts[120])
	}
}

func TestItemsAreInOneShopWithoutSharedRange(t *testing.T) {
	if _, total := countItemsByShopCount(t, CatalogOptions{ShopCount: 5, ProductsPerShop: 40}); total != 200 {
		t.Errorf("got %d items, expected 200", total)
	}
}

func TestFurtherShopsLeaveEarlierOnesUnchanged(t *testing.T) {
	small := NewCatalog(getSyntheticCorpus(), CatalogOptions{ShopCount: 3, ProductsPerShop: 20, HasSharedRange: true})
	large := NewCatalog(NewSyntheticCorpus(), CatalogOptions{ShopCount: 9, ProductsPerShop: 20, HasSharedRange: true})

	if !reflect.DeepEqual(small.GenerateProducts(2), large.GenerateProducts(2)) {
		t.Error("shop 2 differs between catalogs of 3 and of 9 shops")
	}
}

func TestOnlyProductsOfOneItemShareADescription(t *testing.T) {
	catalog := NewCatalog(getSyntheticCorpus(), CatalogOptions{ShopCount: 10, ProductsPerShop: 100, HasSharedRange: true})
	itemsByDescription := map[string]int32{}

	for shopIndex := range catalog.ShopCount {
		for i, product := range catalog.GenerateProducts(shopIndex) {
			number := catalog.ListItemNumbers(shopIndex)[i]
			if earlier, exists := itemsByDescription[product.Description]; exists && earlier != number {
				t.Fatalf("items %d and %d have the description %q", earlier, number, product.Description)
			}

			itemsByDescription[product.Description] = number
		}
	}

	if copyCount := 1000 - len(itemsByDescription); copyCount < 100 || copyCount > 250 {
		t.Errorf("%d of 1000 descriptions are copies, expected 100 to 250", copyCount)
	}
}

func TestReusedTitlesHaveAnotherBrandAndModelNumber(t *testing.T) {
	corpus := newCorpus(corpusSources{
		titles:           []string{"Norda XT4821 12 in. Chain Saw", "Norda Cordless Hedge Trimmer", "Norda Electric Leaf Blower"},
		completeProducts: GenerateProducts(0, 1),
	})

	sawNumber := slices.IndexFunc(corpus.titleOrder, func(index int) bool { return strings.Contains(corpus.titles[index].text, "Saw") })
	first := corpus.generateItem(sawNumber)
	second := corpus.generateItem(sawNumber + len(corpus.titles))

	if first.brand != "Norda" || first.title != "Norda XT4821 12 in. Chain Saw" {
		t.Errorf("got brand %q and title %q, expected the real ones", first.brand, first.title)
	}

	keepsIdentity := strings.Contains(second.title, "Norda") || strings.Contains(second.title, "XT4821")
	if keepsIdentity || !strings.HasPrefix(second.title, second.brand+" XT") || !strings.HasSuffix(second.title, " 12 in. Chain Saw") {
		t.Errorf("got brand %q and title %q, expected a 12 in. saw of another brand and model", second.brand, second.title)
	}
}

func TestCatalogHasProportionsOfRealProducts(t *testing.T) {
	const productCount, tolerance = 3000, 0.1

	corpus, err := ReadCorpus(shareddata.ResolvePath(t, "."))
	if err != nil {
		t.Fatal(err)
	}

	var variantCount, imageCount, descriptionBytes int
	for _, product := range NewCatalog(corpus, CatalogOptions{ShopCount: 1, ProductsPerShop: productCount}).GenerateProducts(0) {
		variantCount += len(product.Variants)
		imageCount += len(product.Images)
		descriptionBytes += len(product.Description)
	}

	for name, statistic := range map[string]struct {
		total    int
		expected float64
	}{
		"variants":             {variantCount, 5.5},
		"images":               {imageCount, 3.9},
		"bytes of description": {descriptionBytes, 1700},
	} {
		if mean := float64(statistic.total) / productCount; math.Abs(mean/statistic.expected-1) > tolerance {
			t.Errorf("%s per product: got %.1f, expected approximately %.1f", name, mean, statistic.expected)
		}
	}
}

func TestReadCorpusReportsMissingFiles(t *testing.T) {
	if _, err := ReadCorpus(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v, expected fs.ErrNotExist", err)
	}
}
