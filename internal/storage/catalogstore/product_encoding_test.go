package catalogstore

import (
	"reflect"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/testutil/structtest"
)

func assertEncoding[Value any](t *testing.T, encode func([]byte, *Value) ([]byte, error), decode func([]byte, *Value) error, samples ...Value) {
	t.Helper()

	var empty Value

	for _, expected := range append(samples, empty, structtest.NewFilled[Value]()) {
		binaryForm, err := encode(nil, &expected)
		if err != nil {
			t.Fatal(err)
		}

		jsonForm, _ := db.EncodeJSON(&expected)

		for _, encoded := range [][]byte{binaryForm, []byte(jsonForm)} {
			var actual Value
			if err := decode(encoded, &actual); err != nil || !reflect.DeepEqual(actual, expected) {
				t.Errorf("decode %q: got %+v and error %v, expected %+v", encoded, actual, err, expected)
			}
		}

		for length := 1; length < len(binaryForm); length++ {
			if err := decode(binaryForm[:length], new(Value)); err == nil {
				t.Errorf("%d of %d bytes: got no error", length, len(binaryForm))
			}
		}
	}
}

func TestDetailsEncodingRoundTrips(t *testing.T) {
	// The first two URLs share half of a character.
	images := []string{"https://a.test/ä.jpg", "https://a.test/ö.jpg", "https://a.test/ö.jpg", "https://a.test/", "x"}

	assertEncoding(t, appendDetails, decodeDetails, model.Details{Images: images})
}

func TestFactsEncodingRoundTrips(t *testing.T) {
	assertEncoding(t, appendFacts, decodeFacts, model.Facts{Offers: []model.OfferFacts{
		{Quantity: &model.Quantity{Amount: 453.59237, Unit: model.UnitGram}, QuantitySource: model.SourceTitle},
		{QuantitySource: model.SourceConflict, ServingsSource: model.SourceCorrection},
		{Attributes: model.DerivedAttributes{Flavor: "vanilla", IsIsolate: true}},
	}})
}

func TestCurrencyEncodingIsStable(t *testing.T) {
	for currency, expected := range map[model.Currency]string{"USD": "a", "EUR": "b", "ILS": "z", "KES": "KES", "": ""} {
		if actual := encodeCurrency(currency); actual != expected {
			t.Errorf("encode %q: got %q, expected %q", currency, actual, expected)
		}

		// Format 12 stores every code in full.
		for _, encoded := range []string{expected, string(currency)} {
			if actual := decodeCurrency(encoded); actual != currency {
				t.Errorf("decode %q: got %q, expected %q", encoded, actual, currency)
			}
		}
	}
}
