package match

import (
	"reflect"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/testutil/structtest"
)

func newSampleGroupRecord() groupRecord {
	product := &productRecord{
		Number: 7, ShopID: 2, Title: "APEX Whey", Brand: "Apex", DisplayBrand: "Apex Labs", BrandInTitle: "APEX",
		BrandRole: 1, OfferCount: 3, MayBeFood: true,
	}

	vanilla := &offerRecord{
		Product: 7, Number: 1, Name: "Vanilla", SKU: "w10", GTIN: "04006381333931", PriceUnits: 199000, Currency: "EUR", Servings: 33,
		Facts: model.ItemFacts{GTIN: "4006381333931", Quantity: &model.Quantity{Amount: 1000, Unit: model.UnitGram}},
	}

	return groupRecord{
		ProductCount: 4, Products: []*productRecord{product}, Keys: []int64{-9, 12},
		Items: []*item{
			{MatchID: "m01", ShopIDs: []int64{2, 3, 5}, Sample: []*offerRecord{vanilla}},
			{ShopIDs: []int64{2}, Sample: []*offerRecord{{Product: 7, Facts: model.ItemFacts{Quantity: &model.Quantity{Amount: 2}}}}},
		},
	}
}

func TestGroupRecordRoundTrips(t *testing.T) {
	for _, record := range []groupRecord{{}, newSampleGroupRecord(), structtest.NewFilled[groupRecord]()} {
		// JSON is compared, because it does not distinguish empty slices from nil.
		expected, _ := db.EncodeJSON(&record)

		encoded, err := encodeGroupRecord(&record)
		if err != nil {
			t.Fatal(err)
		}

		var decoded groupRecord
		err = decodeGroupRecord(encoded, &decoded)

		if actual, _ := db.EncodeJSON(&decoded); err != nil || actual != expected {
			t.Errorf("decode %q: got %s and error %v, expected %s", encoded, actual, err, expected)
		}
	}
}

func TestDecodedItemsShareNoCapacity(t *testing.T) {
	encoded, _ := encodeGroupRecord(new(newSampleGroupRecord()))

	var record groupRecord
	if err := decodeGroupRecord(encoded, &record); err != nil {
		t.Fatal(err)
	}

	first := record.Items[0]
	first.ShopIDs = append(first.ShopIDs, 9)
	first.Sample = append(first.Sample, &offerRecord{Product: 9})

	if expected := newSampleGroupRecord().Items[1]; !reflect.DeepEqual(record.Items[1], expected) {
		t.Errorf("got second item %+v, expected %+v", record.Items[1], expected)
	}
}

func TestDamagedGroupRecordCausesNoPanic(t *testing.T) {
	encoded, _ := encodeGroupRecord(new(newSampleGroupRecord()))

	for offset := 1; offset < len(encoded); offset++ {
		if err := decodeGroupRecord(encoded[:offset], new(groupRecord)); err == nil {
			t.Errorf("%d of %d bytes: got no error", offset, len(encoded))
		}

		for _, value := range []byte{0, 1, 2, 0x7e} {
			damaged := slices.Clone(encoded)
			damaged[offset] = value
			_ = decodeGroupRecord(damaged, new(groupRecord))
		}
	}
}
