package vtex

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

const sampleList = `[{"productId":"1","productName":"Queijo","linkText":"queijo","allSpecifications":["Origem"],"Origem":["Minas"],"items":[
{"itemId":"11","name":"Queijo 250 g","unitMultiplier":0.25,"sellers":[{"commertialOffer":{"Price":39.6,"ListPrice":48,"AvailableQuantity":3}}]},
{"itemId":"12","variations":["Peso"],"Peso":["1 kg"],"sellers":[{"commertialOffer":{"Price":1,"IsAvailable":true}},
 {"sellerDefault":true,"commertialOffer":{"Price":35,"ListPrice":35,"IsAvailable":true}}]},
{"itemId":"13","name":"Inteiro","sellers":[{"commertialOffer":{"Price":0,"ListPrice":0,"IsAvailable":false}}]}]}]`

func TestItemsAreConverted(t *testing.T) {
	const expected = "250 g: 9.90 12.00  in; 1 kg: 35.00 unknown  in; Inteiro: unknown unknown  out"

	recorder, err := platformtest.ReadBody(t, Adapter{}, sampleList)

	item := recorder.Items["1"]
	if got := platformtest.FormatVariants(item.Variants); err != nil || got != expected {
		t.Fatalf("got %q and error %v, expected %q", got, err, expected)
	}

	if item.URL != "https://shop.example/queijo/p" || item.Attributes[0] != (model.Attribute{Name: "Origem", Value: "Minas"}) {
		t.Errorf("got URL %q and attributes %v", item.URL, item.Attributes)
	}
}

func TestCurrencyIsReadFromHomePage(t *testing.T) {
	for markup, expected := range map[string]model.Currency{
		`<script>__RUNTIME__ = {"culture":{"availableLocales":[],"country":"MEX","currency":"MXN"}}</script>`: "MXN",
		`<meta name="currency" content="R$"><meta name="country" content="BRA">`:                              "BRL",
		`<meta name="currency" content="$"><meta name="country" content="CHL">`:                               "CLP",
		`<meta name="currency" content="€"><meta name="country" content="BRA">`:                               "",
		`<meta name="currency" content="$">`:                                                                  "",
	} {
		if got := extractCurrency(platformtest.NewHomeResponse("https://shop.example/", markup)); got != expected {
			t.Errorf("%s: got %q, expected %q", markup, got, expected)
		}
	}
}

func TestCatalogPastTheWindowIsReadByCategory(t *testing.T) {
	for name, testCase := range map[string]struct {
		countsByCategory map[string]int
		expectedCount    int
		maxRequestCount  int
		isComplete       bool
	}{
		"exactly one window":       {map[string]int{"A": 2500}, 2500, 51, true},
		"nested categories":        {map[string]int{"A/1": 1300, "A/2": 1300, "B": 50}, 2650, 57, true},
		"without a subcategory":    {map[string]int{"A": 2510, "A/1": 10}, 2520, 57, true},
		"more than both ends hold": {map[string]int{"": 5010}, 5000, 102, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			var products []storefront.Product

			for category, count := range testCase.countsByCategory {
				for range count {
					products = append(products, storefront.Product{Title: "Item", Category: category, Variants: []storefront.Variant{{Price: 100}}})
				}
			}

			var recorder platformtest.Recorder

			fetcher := &platformtest.FakeFetcher{Handler: storefront.NewVTEX(storefront.New(storefront.Info{}, products...)).ServeHTTP}
			source := platform.Source{Fetcher: fetcher, Root: platformtest.MustParseURL("https://shop.example/")}

			_, err := recorder.Crawl(t.Context(), Adapter{}, source)
			if !testCase.isComplete {
				platformtest.AssertCause(t, err, platform.CausePaginationLimit)
			} else if err != nil {
				t.Error(err)
			}

			if recorder.ChangedCount != testCase.expectedCount || len(fetcher.Requests) > testCase.maxRequestCount {
				t.Errorf("got %d products in %d requests, expected %d in at most %d",
					recorder.ChangedCount, len(fetcher.Requests), testCase.expectedCount, testCase.maxRequestCount)
			}
		})
	}
}

func TestTruncatedListIsNotComplete(t *testing.T) {
	_, err := platformtest.ReadBody(t, Adapter{}, strings.TrimSuffix(sampleList, "]"))
	platformtest.AssertCause(t, err, platform.CauseBadResponse)
}

func FuzzVTEXList(f *testing.F) {
	f.Add(sampleList)
	f.Fuzz(func(t *testing.T, body string) { _, _ = platformtest.ReadBody(t, Adapter{}, body) })
}
