//go:build long

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

const noPrice = "no price"

// priceStates maps "HOST VARIANT_ID" to the result of formatPriceState.
type priceStates map[string]string

func (s priceStates) set(host string, variantID int64, state string) {
	s[fmt.Sprint(host, " ", variantID)] = state
}

// formatPriceState returns a canonical form that does not depend on how the source formats decimals.
func formatPriceState(price, compareAtPrice string, inStock bool) string {
	amount, err := strconv.ParseFloat(price, 64)
	if err != nil {
		return noPrice
	}

	compareAtAmount, _ := strconv.ParseFloat(compareAtPrice, 64)
	if compareAtAmount <= amount {
		compareAtAmount = 0
	}

	return fmt.Sprint(amount, " was ", compareAtAmount, " in stock ", inStock)
}

func deriveHost(catalogPath string) string {
	return strings.TrimSuffix(path.Base(catalogPath), ".json.gz") + ".test"
}

// serveShopifyCatalog serves a captured catalog, adds its offers to expected, and returns the shop's URL.
func (f *fixture) serveShopifyCatalog(catalogPath string, expected priceStates) string {
	type shopifyProduct struct {
		Variants []struct {
			ID             int64
			Price          string
			CompareAtPrice string `json:"compare_at_price"`
			Available      bool
		}
	}

	host := deriveHost(catalogPath)
	catalog := decodeJSON[struct{ Products []json.RawMessage }](f, shareddata.ReadFile(f, catalogPath))

	for _, entry := range catalog.Products {
		product := decodeJSON[shopifyProduct](f, entry)
		for _, variant := range product.Variants {
			expected.set(host, variant.ID, formatPriceState(variant.Price, variant.CompareAtPrice, variant.Available))
		}
	}

	handler := storefront.NewRawShopify(storefront.Info{}, catalog.Products)

	return f.web.AddSite(host, handler).URL()
}

// serveWooCommerceCatalog is like serveShopifyCatalog.
func (f *fixture) serveWooCommerceCatalog(catalogPath string, expected priceStates) string {
	type wooCommerceProduct struct {
		ID          int64
		InStock     bool `json:"is_in_stock"`
		Purchasable bool `json:"is_purchasable"`
		Variations  []struct{ ID int64 }
		Prices      struct {
			Price        float64 `json:"price,string"`
			RegularPrice float64 `json:"regular_price,string"`
			Decimals     int     `json:"currency_minor_unit"`
		}
	}

	host := deriveHost(catalogPath)
	entries := decodeJSON[[]json.RawMessage](f, shareddata.ReadFile(f, catalogPath))

	for _, entry := range entries {
		product := decodeJSON[wooCommerceProduct](f, entry)

		switch {
		case len(product.Variations) > 0:
			// The capture lacks the variations' own responses, so their prices are unknown.
			for _, variation := range product.Variations {
				expected.set(host, variation.ID, noPrice)
			}
		case product.Prices.Price == 0 && !product.Purchasable:
			// The Store API returns an empty price as 0.
			expected.set(host, product.ID, noPrice)
		default:
			scale := math.Pow10(product.Prices.Decimals)
			price := fmt.Sprint(product.Prices.Price / scale)
			regularPrice := fmt.Sprint(product.Prices.RegularPrice / scale)
			expected.set(host, product.ID, formatPriceState(price, regularPrice, product.InStock))
		}
	}

	handler := storefront.NewRawWooCommerce(storefront.Info{}, entries)

	return f.web.AddSite(host, handler).URL()
}

// serveRecordedWooCommerce replays a real WooCommerce server. It adds the offers that were entered into it to expected.
func (f *fixture) serveRecordedWooCommerce(expected priceStates) string {
	const host = "recorded.test"

	type enteredOffer struct {
		ProductID    int64  `json:"product_id"`
		VariationID  int64  `json:"variation_id"`
		RegularPrice string `json:"regular_price"`
		InStock      bool   `json:"in_stock"`
		Visibility   string `json:"catalog_visibility"`
		Price        string
		Published    bool
	}

	for _, offer := range shareddata.ReadJSONLines[enteredOffer](f, "woocommerce/recorded/entered.jsonl") {
		if offer.Published && offer.Visibility == "visible" {
			variantID := cmp.Or(offer.VariationID, offer.ProductID)
			expected.set(host, variantID, formatPriceState(offer.Price, offer.RegularPrice, offer.InStock))
		}
	}

	recordingDirectory := shareddata.ResolvePath(f, "woocommerce/recorded")

	handler, err := storefront.NewReplayHandler(os.DirFS(recordingDirectory), "")
	if err != nil {
		f.Fatal(err)
	}

	return f.web.AddSite(host, handler).URL()
}

func TestCrawledCatalogsEqualTheirSources(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	expected := priceStates{}
	shopURLs := []string{f.serveRecordedWooCommerce(expected)}

	for _, catalogPath := range shareddata.Glob(t, "shopify/*.json.gz") {
		shopURLs = append(shopURLs, f.serveShopifyCatalog(catalogPath, expected))
	}

	for _, catalogPath := range shareddata.Glob(t, "woocommerce/*.json.gz") {
		shopURLs = append(shopURLs, f.serveWooCommerceCatalog(catalogPath, expected))
	}

	listPath := f.writeFile("shops.txt", strings.Join(shopURLs, "\r\n"))
	f.run(0, "crawl", "--from", listPath)

	actual := priceStates{}
	for _, offer := range f.exportOffers() {
		actual[offer.Shop+" "+offer.VariantID] = formatPriceState(offer.Price, offer.CompareAtPrice, offer.Stock == "in")
	}

	if diff := gocmp.Diff(expected, actual); diff != "" {
		t.Errorf("offers (-expected +actual):\n%s", diff)
	}

	t.Logf("%d offers of %d shops", len(actual), len(shopURLs))

	output := f.run(0, "search", "NEBELKRAHE", "espresso", "--json")

	hits := decodeJSONLines[offerRow](t, output)
	if len(hits) == 0 || hits[0].Title != "Nebelkrähe Espresso" {
		t.Errorf("search: got %+v, expected Nebelkrähe Espresso first", hits)
	}
}
