package platformtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// CompareDecoders fails the test if encoding/json accepts text and jsonlist.Element.Decode decodes it differently.
// It zeroes text, to detect a result that aliases it. Invalid UTF-8 is not compared, because adapters replace it later.
func CompareDecoders[Value any](t *testing.T, text []byte) {
	t.Helper()

	var got, expected Value

	err := jsonlist.FindMember(text).Decode(&got)

	if !utf8.Valid(text) || json.Unmarshal(text, &expected) != nil || !isShallowObject(text) {
		return
	}

	clear(text)

	if err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v and error %v, expected %+v", got, err, expected)
	}
}

// isShallowObject reports whether text is an object that cannot exceed the decoder's depth limit.
func isShallowObject(text []byte) bool {
	const maxDepth = 64

	containerCount := bytes.Count(text, []byte("[")) + bytes.Count(text, []byte("{"))

	return text[0] == '{' && containerCount < maxDepth
}

var httpURLPattern = regexp.MustCompile(`^https?://\S+$`)

// AssertStorable fails the test if a recorded product contains text that is unsafe for a database or a terminal.
func (r *Recorder) AssertStorable(t *testing.T) {
	t.Helper()

	for _, item := range r.Items {
		lines := append([]string{item.ID, item.Title, item.URL, item.Brand}, item.Tags...)
		for _, variant := range item.Variants {
			lines = append(lines, variant.ID, variant.Name, variant.Link, variant.SKU, variant.GTIN)
		}

		for _, line := range lines {
			if model.SanitizeLine(line) != line {
				t.Errorf("line %q is not sanitized", line)
			}
		}

		for _, rawURL := range append([]string{item.URL}, item.Images...) {
			if !httpURLPattern.MatchString(rawURL) {
				t.Errorf("%q is not an HTTP URL", rawURL)
			}
		}

		if !utf8.ValidString(item.Description) || strings.Contains(item.Description, "\x00") {
			t.Errorf("description %q contains invalid UTF-8 or a NUL byte", item.Description)
		}
	}
}

// AssertCause fails the test unless err wraps a platform.Error with the expected cause.
func AssertCause(t testing.TB, err error, expected platform.Cause) {
	t.Helper()

	if !platform.HasCause(err, expected) {
		t.Errorf("got error %#v, expected cause %d", err, expected)
	}
}

// FormatPriceState formats state as "price compare-at-price currency stock", for comparison in tests.
func FormatPriceState(state model.PriceState) string {
	return fmt.Sprintf("%s %s %s %s", state.Price, state.CompareAtPrice, state.Currency, state.Stock)
}

// FormatVariants formats the variants of a product as "name: price state", joined by semicolons.
func FormatVariants(variants []model.Variant) string {
	texts := make([]string, len(variants))
	for i, variant := range variants {
		texts[i] = variant.Name + ": " + FormatPriceState(variant.PriceState)
	}

	return strings.Join(texts, "; ")
}

// ReadBody records a crawl of a shop that responds to every request with body, and checks that the result is storable.
func ReadBody(t *testing.T, adapter platform.Adapter, body string) (*Recorder, error) {
	t.Helper()

	fetcher := &FakeFetcher{Handler: func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }}
	recorder := &Recorder{}
	source := platform.Source{Fetcher: fetcher, Root: MustParseURL("https://shop.example/"), MaxProductPages: 3}

	_, err := recorder.Crawl(t.Context(), adapter, source)
	recorder.AssertStorable(t)

	return recorder, err
}
