package bulk

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"
)

func fetchGzipped(t *testing.T, shop *Shop, target string) (compressedSize int, body []byte) {
	t.Helper()

	request := httptest.NewRequest(http.MethodGet, "https://a.example"+target, nil)
	request.Header.Set("Accept-Encoding", "gzip")

	response := httptest.NewRecorder()
	shop.ServeHTTP(response, request)
	compressedSize = response.Body.Len()

	gzipReader, err := gzip.NewReader(response.Body)
	if err != nil {
		t.Fatal(err)
	}

	body, err = io.ReadAll(gzipReader)
	if err != nil {
		t.Fatal(err)
	}

	return compressedSize, body
}

func TestGeneratedProductsMatchRealSizeStatistics(t *testing.T) {
	const (
		shopCount       = 8
		productsPerShop = 30
		tolerance       = 0.12
	)

	var uncompressedBytes, compressedBytes, variantCount float64
	for seed := range uint64(shopCount) {
		compressedSize, body := fetchGzipped(t, NewShopify(seed, productsPerShop), "/products.json")
		uncompressedBytes += float64(len(body))
		compressedBytes += float64(compressedSize)
		variantCount += float64(bytes.Count(body, []byte(`"option1"`)))
	}

	for name, statistic := range map[string]struct{ actual, expected float64 }{
		"bytes per product":    {uncompressedBytes / shopCount / productsPerShop, 6249},
		"variants per product": {variantCount / shopCount / productsPerShop, 5.5},
		"compression ratio":    {uncompressedBytes / compressedBytes, 7.5},
	} {
		t.Logf("%s: %.1f", name, statistic.actual)
		if statistic.actual < statistic.expected*(1-tolerance) || statistic.actual > statistic.expected*(1+tolerance) {
			t.Errorf("%s: got %.1f, expected approximately %.1f", name, statistic.actual, statistic.expected)
		}
	}
}

func TestProductsAreDeterministicPerSeed(t *testing.T) {
	products := GenerateProducts(1, 5)
	if !reflect.DeepEqual(products, GenerateProducts(1, 9)[:5]) {
		t.Error("the same seed generated different products")
	}

	if reflect.DeepEqual(products, GenerateProducts(2, 5)) {
		t.Error("different seeds generated the same products")
	}
}

func TestPrepareChangesOnlyTimestamps(t *testing.T) {
	shop := NewShopify(1, 10)
	shop.Prepare("https://a.example")
	_, firstBody := fetchGzipped(t, shop, "/products.json?limit=250")

	shop.Prepare("https://a.example")
	_, secondBody := fetchGzipped(t, shop, "/products.json?limit=250")

	if bytes.Equal(firstBody, secondBody) || len(firstBody) != len(secondBody) {
		t.Error("expected the responses after two Prepare calls to differ only in their timestamps")
	}
}

func TestWooCommercePagesArePrecomputed(t *testing.T) {
	shop := NewWooCommerce(1, 40)
	shop.Prepare("https://a.example")
	preparedCount := len(shop.responses)
	_, body := fetchGzipped(t, shop, "/wp-json/wc/store/v1/products?per_page=100&page=1&type=variation&catalog_visibility=visible")

	var variations []struct{ Parent int64 }
	if err := json.Unmarshal(body, &variations); err != nil || len(variations) != 100 {
		t.Errorf("got %d variations (error %v), expected 100", len(variations), err)
	}

	if len(shop.responses) != preparedCount {
		t.Errorf("%d responses were generated on demand, expected 0", len(shop.responses)-preparedCount)
	}
}
