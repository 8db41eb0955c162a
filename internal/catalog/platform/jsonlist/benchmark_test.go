package jsonlist

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// These benchmarks compare the package with the standard library on recorded catalogs. The standard variants accept
// invalid UTF-8 and duplicate names, as this package does, and copy no input.
var lenientOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	json.MatchCaseInsensitiveNames(true),
)

// loadRecordedElements returns the compacted elements of the arrays at path in the files that match pattern.
func loadRecordedElements(b *testing.B, pattern string, path ...string) []Element {
	b.Helper()

	var elements []Element

	for _, fileName := range shareddata.Glob(b, pattern) {
		body := jsontext.Value(shareddata.ReadFile(b, fileName))
		requireNoError(b, body.Compact())

		page, err := Split(body, path...)
		requireNoError(b, err)

		elements = append(elements, page...)
	}

	return elements
}

func requireNoError(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// runPerElement runs a sub-benchmark in which one operation calls process for all elements.
func runPerElement(b *testing.B, name string, elements []Element, process func(Element) error) {
	byteCount := 0
	for _, element := range elements {
		byteCount += len(element.Raw)
	}

	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		b.SetBytes(int64(byteCount))

		for b.Loop() {
			for _, element := range elements {
				requireNoError(b, process(element))
			}
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	var products [][]byte
	for _, element := range loadRecordedElements(b, "shopify/*.json.gz", "products") {
		products = append(products, element.Raw)
	}

	pages := []Element{{Raw: []byte("[" + string(bytes.Join(products, []byte(","))) + "]")}}

	runPerElement(b, "jsonlist", pages, func(page Element) error {
		_, err := Split(page.Raw)
		return err
	})

	var decoder jsontext.Decoder

	runPerElement(b, "jsontext", pages, func(page Element) error {
		decoder.Reset(bytes.NewBuffer(page.Raw), lenientOptions)

		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != jsontext.KindEndArray {
			_, err = decoder.ReadValue()
		}

		return err
	})
}

// BenchmarkReadMembers iterates over the members of Shopify's variants, which are most of the members of a product.
func BenchmarkReadMembers(b *testing.B) {
	var variants []Element

	for _, product := range loadRecordedElements(b, "shopify/*.json.gz", "products") {
		productVariants, err := Split(product.Raw, "variants")
		requireNoError(b, err)

		variants = append(variants, productVariants...)
	}

	var reader Reader

	runPerElement(b, "jsonlist", variants, func(variant Element) error {
		reader.Reset(variant)

		for range reader.Keys() {
			reader.readRawValue()
		}

		return reader.Finish()
	})

	var (
		decoder jsontext.Decoder
		buffer  bytes.Buffer
	)

	runPerElement(b, "jsontext", variants, func(variant Element) error {
		buffer = *bytes.NewBuffer(variant.Raw)
		decoder.Reset(&buffer, lenientOptions)

		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != jsontext.KindEndObject {
			_, err = decoder.ReadValue() // a name or a value
		}

		return err
	})
}

// BenchmarkDecode decodes the fields that the WooCommerce adapter reads from each variation in every crawl.
func BenchmarkDecode(b *testing.B) {
	type variation struct {
		Permalink string `json:"permalink"`
		SKU       Scalar `json:"sku"`
		Prices    struct {
			Price    Scalar `json:"price"`
			Regular  Scalar `json:"regular_price"`
			Currency string `json:"currency_code"`
			Decimals Scalar `json:"currency_minor_unit"`
		} `json:"prices"`
		PriceHTML   string `json:"price_html"`
		Purchasable bool   `json:"is_purchasable"`
		InStock     *bool  `json:"is_in_stock"`
		OnBackorder bool   `json:"is_on_backorder"`
	}

	elements := loadRecordedElements(b, "woocommerce/recorded/settings/decimals-*-variations.json.gz")

	runPerElement(b, "goccy", elements, func(element Element) error {
		return element.Decode(new(variation))
	})

	runPerElement(b, "jsonv2", elements, func(element Element) error {
		if err := element.checkLimits(); err != nil {
			return err
		}

		return json.Unmarshal(element.Raw, new(variation), lenientOptions)
	})
}
