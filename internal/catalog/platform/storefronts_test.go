package platform_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/bigcartel"
	"github.com/shopwren/shopwren/internal/catalog/platform/lightspeed"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/catalog/platform/shopify"
	"github.com/shopwren/shopwren/internal/catalog/platform/vtex"
	"github.com/shopwren/shopwren/internal/catalog/platform/woocommerce"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	teaProductID      = 900_000
	largeTeaVariantID = 900_002
)

// The fake storefronts share no code with the adapters, so each side checks the other's model of the platform.
var storefrontCases = map[string]struct {
	adapter    platform.Adapter
	newHandler func(*storefront.Shop) http.Handler
}{
	"Shopify": {
		adapter:    shopify.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler { return storefront.NewShopify(shop) },
	},
	"Shopify with the currency only on the home page": {
		adapter: shopify.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler {
			handler := storefront.NewShopify(shop)
			handler.NoCookie = true
			handler.NoMeta = true

			return handler
		},
	},
	"Big Cartel": {
		adapter:    bigcartel.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler { return storefront.NewBigCartel(shop) },
	},
	"Big Cartel with pages": {
		adapter: bigcartel.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler {
			handler := storefront.NewBigCartel(shop)
			handler.PageSize = 100

			return handler
		},
	},
	"Lightspeed": {
		adapter:    lightspeed.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler { return storefront.NewLightspeed(shop) },
	},
	"VTEX": {
		adapter:    vtex.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler { return storefront.NewVTEX(shop) },
	},
	"VTEX with the currency only on the home page": {
		adapter: vtex.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler {
			handler := storefront.NewVTEX(shop)
			handler.NoSegment = true

			return handler
		},
	},
	"WooCommerce": {
		adapter:    woocommerce.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler { return storefront.NewWooCommerce(shop) },
	},
	"WooCommerce with every quirk": {
		adapter: woocommerce.Adapter{},
		newHandler: func(shop *storefront.Shop) http.Handler {
			handler := storefront.NewWooCommerce(shop)
			handler.BasePath = "/shop"
			handler.PlainPermalinks = true
			handler.Decimals = 3
			handler.BodyPrefix = "\uFEFF<b>Notice</b>: [1]\n"

			return handler
		},
	},
}

// newTeaShop returns a shop with 261 products, one of which has two variants.
func newTeaShop() *storefront.Shop {
	tea := storefront.Product{
		ID:      teaProductID,
		Title:   "Tea",
		Options: []string{"Size"},
		Variants: []storefront.Variant{
			{ID: 900_001, Values: []string{"100 g"}, Price: 450},
			{ID: largeTeaVariantID, Values: []string{"1 kg"}, Price: 3000},
		},
	}

	products := append(storefront.NewNumberedProducts(260), tea)

	return storefront.New(storefront.Info{Name: "Leaf & Co", Currency: "EUR"}, products...)
}

// newSourceWithHomePage fetches the home page and detects the catalog's root in it.
func newSourceWithHomePage(t *testing.T, adapter platform.Adapter, fetcher platform.Fetcher) platform.Source {
	t.Helper()

	homePage, err := fetcher.Get(t.Context(), platformtest.MustParseURL("https://shop.example/"), policy.HTML)
	if err != nil {
		t.Fatal(err)
	}

	homePage.Retain()

	return platform.Source{Fetcher: fetcher, HomePage: homePage, Root: adapter.DetectRoot(homePage), MaxProductPages: 1}
}

func TestAdaptersDetectPriceChangeOnFakeShops(t *testing.T) {
	for name, testCase := range storefrontCases {
		t.Run(name, func(t *testing.T) {
			shop := newTeaShop()
			fetcher := &platformtest.FakeFetcher{Handler: testCase.newHandler(shop).ServeHTTP}

			var recorder platformtest.Recorder

			summary, err := recorder.Crawl(t.Context(), testCase.adapter, newSourceWithHomePage(t, testCase.adapter, fetcher))
			if err != nil || recorder.ChangedCount != 261 || summary.Info.Title != "Leaf & Co" {
				t.Fatalf("first crawl: got %d changed products, summary %+v and error %v", recorder.ChangedCount, summary, err)
			}

			shop.SetPrice(largeTeaVariantID, 2500, 3000)

			_, err = recorder.Crawl(t.Context(), testCase.adapter, platform.Source{Fetcher: fetcher, Root: summary.Root, MaxProductPages: 1})
			if err != nil || recorder.ChangedCount != 262 {
				t.Errorf("second crawl: got %d changed products in total and error %v, expected 262", recorder.ChangedCount, err)
			}

			variant := recorder.Items[strconv.Itoa(teaProductID)].Variants[1]

			// Big Cartel has no compare-at prices.
			if testCase.adapter.Name() == "bigcartel" {
				variant.CompareAtPrice = model.ParseAmount("30")
			}

			if variant.Name != "1 kg" || platformtest.FormatPriceState(variant.PriceState) != "25.00 30.00 EUR in" {
				t.Errorf("got variant %+v, expected 1 kg at 25.00, reduced from 30.00", variant)
			}
		})
	}
}

func TestAdaptersSendNoRequestAfterIterationStops(t *testing.T) {
	for name, testCase := range storefrontCases {
		t.Run(name, func(t *testing.T) {
			fetcher := &platformtest.FakeFetcher{Handler: testCase.newHandler(newTeaShop()).ServeHTTP}
			source := newSourceWithHomePage(t, testCase.adapter, fetcher)

			// Each pass stops one batch later, until the iteration ends by itself.
			isStopped := true
			for batchLimit := 1; isStopped; batchLimit++ {
				isStopped = false
				batchCount := 0

				for _, err := range testCase.adapter.ReadCatalog(t.Context(), source) {
					if err != nil {
						t.Fatal(err)
					}

					fetcher.Requests = nil
					batchCount++

					if batchCount == batchLimit {
						isStopped = true
						break
					}
				}

				if len(fetcher.Requests) > 0 {
					t.Errorf("got requests %q after batch %d, expected none", fetcher.Requests, batchCount)
				}
			}
		})
	}
}
