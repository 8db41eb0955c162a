package shopify

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func decodeProduct(text []byte) (product, error) {
	var decoded product

	err := decoded.decode(new(jsonlist.Reader), jsonlist.Element{Raw: text})

	return decoded, err
}

// referenceProduct is an entry of the feed, as encoding/json decodes it.
type referenceProduct struct {
	Title, Handle, Vendor string
	Body                  string `json:"body_html"`
	Type                  string `json:"product_type"`
	Tags                  referenceTags
	Images                []struct{ Src string }
	Options               []struct{ Name string }
	Variants              []struct {
		ID, SKU, Price jsonlist.Scalar
		CompareAt      jsonlist.Scalar `json:"compare_at_price"`
		Title          string
		Available      *bool
	}
}

type referenceTags []string

func (t *referenceTags) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, (*[]string)(t))
	}

	terminated := append(bytes.Clone(text), ' ') // FindScalar needs a delimiter after a number
	*t = strings.Split(jsonlist.Element{Raw: terminated}.FindScalar(), ",")

	return nil
}

func (r referenceProduct) toProduct() product {
	converted := product{Title: r.Title, Handle: r.Handle, Body: r.Body, Vendor: r.Vendor, Type: r.Type, Tags: r.Tags}
	for _, image := range r.Images {
		converted.Images = append(converted.Images, image.Src)
	}

	for _, option := range r.Options {
		converted.Options = append(converted.Options, option.Name)
	}

	for _, entry := range r.Variants {
		converted.Variants = append(converted.Variants, variant(entry))
	}

	return converted
}

// dropNonLowercaseKeys removes the keys that only encoding/json matches to a field, because it ignores case.
func dropNonLowercaseKeys(value any) any {
	switch value := value.(type) {
	case []any:
		for _, entry := range value {
			dropNonLowercaseKeys(entry)
		}
	case map[string]any:
		for key, member := range value {
			dropNonLowercaseKeys(member)
			if strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") != "" {
				delete(value, key)
			}
		}
	}

	return value
}

// compareDecoders fails the test if encoding/json accepts text as an object and product.decode decodes it differently.
// It zeroes text, to detect a result that aliases it. Invalid UTF-8 is not compared, because the adapter replaces it later.
func compareDecoders(t *testing.T, text []byte) {
	t.Helper()

	got, decodeErr := decodeProduct(text)

	if !utf8.Valid(text) || json.Unmarshal(text, new(referenceProduct)) != nil {
		return
	}

	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()

	var members map[string]any
	if decoder.Decode(&members) != nil || members == nil {
		return
	}

	containerCount := bytes.Count(text, []byte("[")) + bytes.Count(text, []byte("{"))
	if containerCount > 64 && decodeErr != nil && strings.Contains(decodeErr.Error(), "nested") {
		return
	}

	normalized, _ := json.Marshal(dropNonLowercaseKeys(members))

	var expected referenceProduct
	if err := json.Unmarshal(normalized, &expected); err != nil {
		t.Fatalf("decode %s with encoding/json: %v", normalized, err)
	}

	clear(text)

	diff := gocmp.Diff(expected.toProduct(), got, cmpopts.EquateEmpty())
	if decodeErr != nil || diff != "" {
		t.Error(decodeErr, diff)
	}
}

func TestDecodeMatchesEncodingJSONOnRecordedFeeds(t *testing.T) {
	for _, name := range shareddata.Glob(t, "shopify/*.json.gz") {
		elements, err := jsonlist.Split(shareddata.ReadFile(t, name), "products")
		if err != nil {
			t.Fatal(err)
		}

		for _, element := range elements {
			compareDecoders(t, bytes.Clone(element.Raw))
		}
	}
}

func TestMalformedProductsAreRejected(t *testing.T) {
	for text, expectedMessage := range map[string]string{
		`{"title":7}`:                         "a text at byte 9",
		`{"title":"5" tall"}`:                 "a comma",
		`{"title":"\x"}`:                      "valid escapes",
		`{"title":"\u12"}`:                    "valid escapes",
		`{"title" "a"}`:                       "a colon",
		`{"title":"a",}`:                      "a key",
		`{"grams":,"title":"a"}`:              "a value",
		`{"tags":["a",]}`:                     "a value",
		`{"images":{}}`:                       "a list",
		`{"images":["a.jpg"]}`:                "an object",
		`{"variants":[{"available":"true"}]}`: "true or false",
		`{"variants":[{"price":free}]}`:       "at byte 22",
		`{"variants":[{"price":4,50}]}`:       "a key",
	} {
		_, err := decodeProduct([]byte(text))
		if err == nil || !strings.Contains(err.Error(), expectedMessage) {
			t.Errorf("%s: got error %v, expected %q", text, err, expectedMessage)
		}
	}

	for end := range len(fullProductJSON) {
		if _, err := decodeProduct([]byte(fullProductJSON[:end])); err == nil {
			t.Errorf("%s: got no error for a truncated product", fullProductJSON[:end])
		}
	}
}

func TestProductsDoNotAliasDecodeBuffers(t *testing.T) {
	crawlPages := func(pages ...string) map[string]platform.Item {
		var recorder platformtest.Recorder

		_, err := fakeShop{pages: pages}.crawlInto(&recorder)
		if err != nil || len(recorder.Items) != 3 {
			t.Fatalf("got products %v and error %v, expected 3 products", recorder.Items, err)
		}

		return recorder.Items
	}

	replacer := strings.NewReplacer("9007199254740993", "2", "black", "green", "Size", "Tin", "a.jpg", "b.jpg")
	otherProductJSON := replacer.Replace(fullProductJSON)

	fromOnePage := crawlPages(buildFeedJSON(fullProductJSON, otherProductJSON, buildProductJSON(3)))
	fromThreePages := crawlPages(buildFeedJSON(buildProductJSON(3)), buildFeedJSON(otherProductJSON), buildFeedJSON(fullProductJSON))

	diff := gocmp.Diff(fromThreePages, fromOnePage)
	if diff != "" || fromOnePage["2"].Tags[0] != "green" || fromOnePage["3"].Tags != nil {
		t.Errorf("got %+v, expected each product to have its own tags\n%s", fromOnePage, diff)
	}
}
