package index

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// fillWithDistinctValues sets every field to a distinct value, so that the test detects any field that the stored
// fields lose, including one that is added to the model later.
func fillWithDistinctValues(value reflect.Value, counter *int64) {
	*counter++
	switch value.Interface().(type) {
	case model.Amount:
		value.Set(reflect.ValueOf(model.AmountFromUnits(*counter)))
		return
	case *model.Shop, []*model.Listing: // these are recursive, and not stored
		return
	case time.Time:
		value.Set(reflect.ValueOf(time.UnixMilli(*counter).UTC()))
		return
	}

	kind := value.Kind()

	switch {
	case kind == reflect.Struct:
		for _, field := range value.Fields() {
			fillWithDistinctValues(field, counter)
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillWithDistinctValues(value.Elem(), counter)
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		fillWithDistinctValues(value.Index(0), counter)
		fillWithDistinctValues(value.Index(1), counter)
	case kind == reflect.String:
		value.SetString(fmt.Sprint("ä", *counter))
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanFloat():
		value.SetFloat(float64(*counter) / 7)
	case value.CanInt() || value.CanUint():
		value.Set(reflect.ValueOf(*counter).Convert(value.Type()))
	}
}

func TestStoredFieldsRoundTripAllHitFields(t *testing.T) {
	var populated model.Listing
	fillWithDistinctValues(reflect.ValueOf(&populated).Elem(), new(int64))

	for _, expected := range []model.Listing{populated, {Offers: []model.Offer{{Listed: true}}}} {
		var got model.Listing
		decodeStoredFields(encodeStoredFields(segment.StoredFields{}, &expected), &got)

		// These fields are intentionally not stored.
		expected.Number = 0
		expected.Description = ""
		expected.Tags = nil
		expected.Images = nil
		expected.NotPurchasable = false
		expected.HasPriceRange = false
		expected.Facts.Hidden = false
		expected.Page = model.PageFacts{Rating: expected.Page.Rating, Thumbnail: expected.Page.Thumbnail}

		facts := &expected.Facts
		facts.Offers = nil
		facts.TitleParts = model.TitleParts{}
		facts.CategoriesSource = ""
		facts.NotGoodsSource = ""
		facts.RatingSource = ""

		for i := range expected.Offers {
			expected.Offers[i].IsAbsent = false
			expected.Offers[i].ItemFacts = nil
			expected.Offers[i].SubscriptionPrice = model.Amount{}
			expected.Offers[i].MinQuantity = 0
			expected.Offers[i].Facts.NutritionSource = ""
			expected.Offers[i].Facts.QuantitySource = ""
			expected.Offers[i].Facts.ReplacedQuantity = nil
		}

		if diff := cmp.Diff(expected, got, cmp.AllowUnexported(model.Amount{})); diff != "" {
			t.Error(diff)
		}
	}
}

// Each input becomes the texts and prices of three offers and two markets, so that every reference is hit and missed.
func FuzzStoredFields(f *testing.F) {
	f.Add("Grüner Tee, 100 g", "https://a.test/products/gr-ner-tee-100-g-2", "4711", "Red / S", "Red / M", int64(129_000))
	f.Add("Oak table", "https://a.test/product/oak-chair/", "", "Red / S / Oak", "Blue / S / Oak", int64(12_345))
	f.Add("", "", "007", "", " / ", int64(-1))

	f.Fuzz(func(t *testing.T, title, url, id, name, otherName string, units int64) {
		buildListing := func(query string, names ...string) model.Listing {
			listing := model.Listing{URL: url + query, AddedAt: time.UnixMilli(5).UTC()}
			listing.ID = id
			listing.Title = title

			for i, name := range names {
				offer := model.Offer{Number: 2 * i, Listed: true, Since: listing.AddedAt, SeenAt: time.UnixMilli(5 + int64(i)).UTC()}
				offer.ID = id + strings.Repeat("1", i)
				offer.Name = name
				offer.SKU = name + id
				offer.Link = []string{"?variant=" + offer.ID + query, query}[i/2]
				offer.Price = model.AmountFromUnits(units >> (i / 2))
				listing.Offers = append(listing.Offers, offer)
			}

			return listing
		}

		first := buildListing("", name, otherName)
		further := buildListing("&country=DE", name, name, otherName)

		var got model.Listing

		decodeStoredFields(encodeStoredFields(segment.StoredFields{}, &first), &got)
		if diff := cmp.Diff(buildListing("", name, otherName), got, cmp.AllowUnexported(model.Amount{})); diff != "" {
			t.Error("first market:", diff)
		}

		decodeMarketFields(encodeMarketFields(&first, &further), &got)
		if diff := cmp.Diff(buildListing("&country=DE", name, name, otherName), got, cmp.AllowUnexported(model.Amount{})); diff != "" {
			t.Error("further market:", diff)
		}
	})
}
