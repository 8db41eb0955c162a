package watchlist

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/basket"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

func newLargestList() *list {
	price := model.ParseAmount("9999999998.9999")
	state := snapshot{status: listing.ItemAvailable, price: price, shopHash: math.MaxUint16}
	at := time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)

	largest := entry{
		ref:        listing.ItemRef{ProductNumber: math.MaxUint32, OfferNumber: math.MaxUint16, MatchID: "m0123456789abcdef0123456"},
		quantity:   basket.MaxQuantity,
		currency:   "EUR",
		addedAt:    at,
		addedPrice: price,
		baseline:   state,
		latest:     state,
	}

	return &list{marketCode: "DE", viewedAt: at, entries: slices.Repeat([]entry{largest}, maxEntries)}
}

func TestLargestListFitsCookieAndIsDecodedWhole(t *testing.T) {
	const maxCookieBytes = 4096

	expected := newLargestList()
	encoded := encodeList(expected)

	if size := len(cookieName) + len(encoded); size > maxCookieBytes {
		t.Errorf("the cookie has %d bytes, expected at most %d", size, maxCookieBytes)
	}

	if actual, err := decodeList(encoded); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v, %v, expected %+v", actual, err, expected)
	}

	for length := range encoded {
		if _, err := decodeList(encoded[:length]); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", length, len(encoded))
		}
	}
}

func TestListOfFirstEncodingVersionIsDecoded(t *testing.T) {
	expected := &list{marketCode: "DE", viewedAt: time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC), entries: []entry{{
		ref:        listing.ItemRef{ProductNumber: 300, OfferNumber: 2, MatchID: "m1"},
		quantity:   3,
		currency:   "EUR",
		addedAt:    time.Date(2026, time.May, 1, 0, 0, 0, 0, time.UTC),
		addedPrice: model.ParseAmount("30"),
		baseline:   snapshot{status: listing.ItemAvailable, price: model.ParseAmount("24.90"), shopHash: 7},
		latest:     snapshot{status: listing.ItemDelisted},
	}}}

	if actual, err := decodeList("AQJERcDo9dAGAawCAgJtMQMDRVVS3qAB4KcSAaiZDwcFu62BLQ"); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v, %v, expected the list that is now encoded as %s", actual, err, encodeList(expected))
	}
}

func FuzzDecodeList(f *testing.F) {
	encoded, _ := base64.RawURLEncoding.DecodeString(encodeList(&list{entries: newLargestList().entries[:2]}))
	f.Add(encoded[:len(encoded)-crc32.Size])

	f.Fuzz(func(t *testing.T, fields []byte) {
		withChecksum := binary.BigEndian.AppendUint32(slices.Clone(fields), crc32.ChecksumIEEE(fields))

		decoded, err := decodeList(base64.RawURLEncoding.EncodeToString(withChecksum))
		if err != nil {
			return
		}

		if again, err := decodeList(encodeList(decoded)); err != nil || !reflect.DeepEqual(again, decoded) {
			t.Errorf("got %+v, %v, expected %+v", again, err, decoded)
		}
	})
}
