package lightspeed

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// sampleBody serves as the list and as the page of product 1.
const sampleBody = `{"collection":{"count":1,"pages":1,"products":{"1":{"id":1,"vid":11,"title":"Tea","url":"tea.html","brand":false,
"variant":"Size : 100 g","image":7,"available":true,"price":{"price":3.72,"price_incl":4.5,"price_old_incl":0}}}},
"product":{"id":1,"content":false,"categories":[],"variants":{
"11":{"id":11,"title":"Size : 100 g","ean":false,"price":{"price_incl":4.5},"stock":{"available":true}},
"12":{"id":12,"title":"Size : 1 kg","ean":"4006381333931","price":{"price_incl":30,"price_old_incl":35},"stock":{"available":false}}}},
"shop":{"currency":"eur","domains":{"static":"https://cdn.example/shops/1/"},"settings":{"catalog":{"prices":"enabled"}}}}`

func TestVariantsAreReadFromProductPage(t *testing.T) {
	for name, testCase := range map[string]struct{ old, replacement, expected string }{
		"with a page":      {expected: "100 g: 4.50 unknown EUR in; 1 kg: 30.00 35.00 EUR out"},
		"another's page":   {`"product":{"id":1`, `"product":{"id":2`, "100 g: 4.50 unknown EUR in"},
		"prices for users": {`"enabled"`, `"account"`, "100 g: unknown unknown EUR in; 1 kg: unknown unknown EUR out"},
		"truncated body":   {`"shop":{`, `"shop":{"a":{`, ""},
	} {
		recorder, _ := platformtest.ReadBody(t, Adapter{}, strings.Replace(sampleBody, testCase.old, testCase.replacement, 1))
		if got := platformtest.FormatVariants(recorder.Items["1"].Variants); got != testCase.expected {
			t.Errorf("%s: got %q, expected %q", name, got, testCase.expected)
		}
	}
}

func TestVariantTitleIsSplitIntoOptions(t *testing.T) {
	for title, expected := range map[string]string{
		"Default":                         "[] ",
		"250 g":                           "[] 250 g",
		"Size : S/M":                      "[Size] S/M",
		`Length: 27"`:                     `[Length] 27"`,
		"Gewicht : 2,5 kg,Smaak : Mokka":  "[Gewicht Smaak] 2,5 kg / Mokka",
		`"Color: Red","Size: M"`:          "[Color Size] Red / M",
		"Color : Red / Size : M":          "[Color Size] Red / M",
		"Edition: Part One: The Overture": "[] Edition: Part One: The Overture",
	} {
		options, name := splitVariantTitle(title)
		if got := fmt.Sprintf("%v %s", options, name); got != expected {
			t.Errorf("%s: got %q, expected %q", title, got, expected)
		}
	}
}

func TestCrawlsWithinPageQuotaCoverEveryProduct(t *testing.T) {
	const productCount, maxPageCount = 10, 4

	shop := storefront.New(storefront.Info{})
	for i := range int64(productCount) {
		variants := []storefront.Variant{{Values: []string{"S"}, Price: 100}, {ID: 100 + i, Values: []string{"L"}, Price: 200}}
		shop.Add(storefront.Product{Title: "Shirt", Options: []string{"Size"}, Variants: variants})
	}

	var recorder platformtest.Recorder

	fetcher := &platformtest.FakeFetcher{Handler: storefront.NewLightspeed(shop).ServeHTTP}
	source := platform.Source{
		Fetcher:         fetcher,
		Root:            platformtest.MustParseURL("https://shop.example/"),
		Now:             time.Unix(0, 0),
		MaxProductPages: maxPageCount,
	}

	// The second price is only on the product pages, so the list does not show its change.
	for _, price := range []int64{200, 300} {
		for i := range int64(productCount) {
			shop.SetPrice(100+i, price, 0)
		}

		for range 3 {
			fetcher.Requests = nil
			source.Now = source.Now.Add(maxPageCount * rotationStep)

			_, err := recorder.Crawl(t.Context(), Adapter{}, source)
			if !errors.Is(err, platform.ErrPagesRemaining) || len(fetcher.Requests) != 1+maxPageCount || len(recorder.Items) != productCount {
				t.Fatalf("got error %v, requests %q and %d products", err, fetcher.Requests, len(recorder.Items))
			}
		}

		expected := fmt.Sprintf("L: %d.00 unknown USD in", price/100)
		for id, item := range recorder.Items {
			if got := platformtest.FormatVariants(item.Variants); len(item.Variants) != 2 || !strings.Contains(got, expected) {
				t.Errorf("product %s: got %q, expected two variants with %q", id, got, expected)
			}
		}
	}
}

func FuzzLightspeedPages(f *testing.F) {
	f.Add(sampleBody)
	f.Fuzz(func(t *testing.T, body string) { _, _ = platformtest.ReadBody(t, Adapter{}, body) })
}
