package bigcartel

import (
	"errors"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const sampleList = `[
{"id":1,"name":"Zine","url":"/product/zine","status":"active","options":[{"id":11,"name":"Zine","price":8.5,"sold_out":false}]},
{"id":2,"name":"Shirt","url":"/product/shirt","status":"active","price":20,
 "options":[{"id":21,"name":"S","sold_out":true},{"id":22,"name":"XL","price":22.0,"sold_out":false}]},
{"id":3,"name":"Record","url":"/product/record","status":"coming-soon","options":[{"id":31,"name":"Default","price":30,"sold_out":false}]},
{"id":4,"name":"Members","url":"/product/members","has_password_protection":true,"options":[{"id":41,"price":1}]},
{"id":5,"name":["not text"]}]`

func TestProductsAreConverted(t *testing.T) {
	recorder, err := platformtest.ReadBody(t, Adapter{}, sampleList)
	if err != nil || len(recorder.MalformedIDs) != 1 {
		t.Fatalf("got error %v and malformed products %q, expected only product 5 to be malformed", err, recorder.MalformedIDs)
	}

	for id, expected := range map[string]string{
		"1": ": 8.50 unknown  in",
		"2": "S: 20.00 unknown  out; XL: 22.00 unknown  in",
		"3": ": 30.00 unknown  out",
		"4": "",
	} {
		if got := platformtest.FormatVariants(recorder.Items[id].Variants); got != expected {
			t.Errorf("product %s: got %q, expected %q", id, got, expected)
		}
	}
}

func TestCurrencyIsReadFromAccountScript(t *testing.T) {
	for script, expected := range map[string]string{
		`bigcartel.account.currency = window.bigcartel.account.currency || "GBP"`: "GBP",
		`bigcartel.account = {id: 7, currency: 'EUR'}`:                            "EUR",
		`format(bigcartel.account.currency, "USD")`:                               "",
	} {
		got := ""
		if match := currencyPattern.FindStringSubmatch(script); match != nil {
			got = match[1]
		}

		if got != expected {
			t.Errorf("%s: got %q, expected %q", script, got, expected)
		}
	}
}

func TestUnreachableHomePageStoresNoPriceWithoutCurrency(t *testing.T) {
	timeoutErr := errors.New("timeout")
	shop := storefront.New(storefront.Info{}, storefront.NewNumberedProducts(2)...)
	fetcher := &platformtest.FakeFetcher{Handler: storefront.NewBigCartel(shop).ServeHTTP, Errors: map[string]error{"/": timeoutErr}}

	var recorder platformtest.Recorder

	source := platform.Source{Fetcher: fetcher, Root: platformtest.MustParseURL("https://shop.example/")}

	_, err := recorder.Crawl(t.Context(), Adapter{}, source)
	if !errors.Is(err, timeoutErr) || len(recorder.Items) > 0 {
		t.Errorf("got error %v and %d products, expected the timeout and none", err, len(recorder.Items))
	}
}

func TestShippingCostIsThatOfTheMarket(t *testing.T) {
	entry := product{ShippingRates: []shippingRate{{Cost: "40"}, {Cost: "5"}}}
	entry.ShippingRates[1].Country.Code = "US"

	for market, expected := range map[string]string{"US": "5.00", "DE": "40.00", "": "unknown"} {
		if got := entry.findShippingCost(market).String(); got != expected {
			t.Errorf("market %q: got %s, expected %s", market, got, expected)
		}
	}
}

func FuzzBigCartelList(f *testing.F) {
	f.Add(sampleList)
	f.Fuzz(func(t *testing.T, body string) { _, _ = platformtest.ReadBody(t, Adapter{}, body) })
}
