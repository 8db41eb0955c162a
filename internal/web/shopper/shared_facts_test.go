package shopper_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestSharedFactsNameTheirSource(t *testing.T) {
	f := newFixture(t, groupConfigTOML, nil)

	complete := newWheyProduct("storm", "Storm Whey 1 kg, 33 servings", "30")
	complete.Variants[0].GTIN = "4006381333931"

	bare := storetest.NewProduct("storm", "Storm", "29")
	bare.Brand = complete.Brand
	bare.Variants[0].GTIN = complete.Variants[0].GTIN

	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow, complete)
	storetest.SeedCrawl(t, f.Store, "c.test", fixedNow, bare)
	f.deriveAndIndex()

	const (
		allShared  = `"shared_facts":\["categories","nutrition","quantity","servings"\]`
		noneShared = `"shared_facts":\[\]`
	)

	f.expectResponse("/api/v1/shops/c.test/products/storm", http.StatusOK, allShared)
	f.expectResponse("/api/v1/shops/a.test/products/storm", http.StatusOK, noneShared)
	f.expectResponse("/api/v1/search?shop=c.test", http.StatusOK, allShared)
	f.expectResponse("/api/v1/search?shop=a.test", http.StatusOK, noneShared)

	const markedFactPattern = `<dt>([^<]*)</dt><dd>(?:[^<]|</?a\b[^>]*>)*<span[^>]*>\(from another shop\)`

	f.expectAll("/product/c.test/storm", markedFactPattern, "Content", "Servings", "Category")
	f.expectAll("/product/a.test/storm", markedFactPattern)

	var output strings.Builder
	requireNoError(t, f.Exporter.WriteOffers(t.Context(), &output, export.CSV))

	if expected := `,"categories,nutrition,quantity,servings"` + "\n"; !strings.HasSuffix(output.String(), expected) {
		t.Errorf("got the export %s, expected it to end with %s", &output, expected)
	}
}
