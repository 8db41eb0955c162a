package catalogstore

import (
	"reflect"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func newSampleOffers() []model.Offer {
	discounted := model.NewPriceState(model.ParseAmount("12.5"), model.ParseAmount("15"), "EUR", model.InStock)

	return []model.Offer{
		{
			ID: "1", Name: "250 g / Süß", Link: "?variant=1", SKU: "A-1", GTIN: "4006381333931", PriceState: discounted, Backorder: true,
			SubscriptionPrice: model.ParseAmount("8.10"), MinQuantity: 6,
			ShippingCost: model.ParseAmount("4.95"),
			Number:       300, Listed: true, Since: decodeUnixSeconds(1_800_000_000), SeenAt: decodeUnixSeconds(1_800_000_000),
		},
		{ID: "2", Link: "?variant=2", Currency: "EUR", Since: decodeUnixSeconds(5), SeenAt: decodeUnixSeconds(5)},
		{ID: "3", Link: "?variant=", Currency: "EUR", Since: decodeUnixSeconds(5), SeenAt: decodeUnixSeconds(5)},
		{
			ID: "free", Price: model.ParseAmount("0"), ShippingCost: model.ParseAmount("0"),
			Number: 1, Since: decodeUnixSeconds(5), SeenAt: decodeUnixSeconds(9),
		},
		{ID: "no price", Since: decodeUnixSeconds(5), SeenAt: decodeUnixSeconds(5)},
	}
}

func TestOfferEncodingRoundTrips(t *testing.T) {
	expected := newSampleOffers()

	actual, err := decodeOffers(encodeOffers(expected))
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v and error %v, expected %+v", actual, err, expected)
	}
}

func TestOffersOfFormat12AreDecoded(t *testing.T) {
	const encoded = "\x04\x021\x08Mint\x14?variant=1\x06A-1\x1a4006381333931\x06EUR\xd8\x04\x90\xa1\x0f\xe0\xa7\x12\x02\x02\n\x00" +
		"\x022\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\n\x12"

	expected := []model.Offer{
		{
			ID: "1", Name: "Mint", Link: "?variant=1", SKU: "A-1", GTIN: "4006381333931", Backorder: true,
			PriceState: model.NewPriceState(model.ParseAmount("12.5"), model.ParseAmount("15"), "EUR", model.InStock),
			Number:     300, Listed: true, Since: decodeUnixSeconds(5), SeenAt: decodeUnixSeconds(5),
		},
		{ID: "2", Since: decodeUnixSeconds(5), SeenAt: decodeUnixSeconds(9)},
	}

	actual, err := decodeOffers([]byte(encoded))
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v and error %v, expected %+v", actual, err, expected)
	}
}

func TestOffersOfFormat20AreDecoded(t *testing.T) {
	const encoded = "\x01\n\xff\x9f*\x01\x028250 g / Süß\rA-\x02\x01\xd6\xb6\xfd\xee\x99\xe9\x01(?variant=\x10EUR\x90\xa1\x0f\x02\xe0\xa7\x12\x1a\xd8\x04" +
		"\x80\xc8δ\r\xb8\x85\x06\xd0\xf1\t\f\xff\xd5*\x01\x02\x04\x04\x00\x91\xa1\x0f\x01\xdf\xa7\x12\t\xd9\x04\xf5\xc7δ\r\n\xb7\x85\x06" +
		"\xcf\xf1\t\v\x81\x05\x01\x02\x0f\x01\x83K\x14free\x04\x04\x02\b\b\x83E$no price\x01\a\x03\a"

	actual, err := decodeOffers([]byte(encoded))
	if expected := newSampleOffers(); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v and error %v, expected %+v", actual, err, expected)
	}
}

func TestDecodeOffersRejectsTruncatedInput(t *testing.T) {
	encoded := encodeOffers(newSampleOffers())

	for length := range len(encoded) {
		offers, err := decodeOffers(encoded[:length])
		if err == nil {
			t.Errorf("%d of %d bytes: got %+v, expected an error", length, len(encoded), offers)
		}
	}
}

func FuzzDecodeOffers(f *testing.F) {
	f.Add(encodeOffers(newSampleOffers()))

	f.Fuzz(func(t *testing.T, encoded []byte) {
		offers, err := decodeOffers(encoded)
		if err != nil {
			return
		}

		roundTripped, err := decodeOffers(encodeOffers(offers))
		if err != nil || len(roundTripped) != len(offers) {
			t.Errorf("round trip: got %d offers and error %v, expected %d", len(roundTripped), err, len(offers))
		}
	})
}
