package search

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func TestFiltersApplyToSingleOfferReturnedInHit(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	numbers := f.RecordCrawl("a.test", newTestProduct("Whey", "0 EUR in", "5 EUR out 250g", "12 EUR in 500g", "20 EUR in 1000g"))
	f.deriveFacts(numbers, nil)

	for expected, query := range map[string]Query{
		"12.00": {},
		"5.00":  {MinPrice: parseAmount("1"), MaxPrice: parseAmount("5")},
		"20.00": {Sort: SortByUnitPrice},
		"0.00":  {InStock: true, MaxPrice: parseAmount("5")},
	} {
		hits := f.assertTitles(query, "Whey").Hits
		if len(hits) == 1 && hits[0].Price.String() != expected {
			t.Errorf("%+v: got the offer for %s, expected %s", query, hits[0].Price, expected)
		}
	}

	f.assertTitles(Query{InStock: true, MinPrice: parseAmount("1"), MaxPrice: parseAmount("11.9999")})
	f.assertTitles(Query{InStock: true, Size: SizeRange{Unit: model.UnitGram, Below: 500}})
	f.assertTitles(Query{MaxPrice: parseAmount("19"), Size: SizeRange{Unit: model.UnitGram, Min: 1000}})
	f.assertTitles(Query{Size: SizeRange{Unit: model.UnitMilliliter}})
}

func TestHitJSONEncoding(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawl("a.test", newTestProduct("Mug", "? ? ?"))
	got := f.marshalJSON(f.runSearch(Query{}).Hits)

	expected := `[{"shop":"a.test","product_id":"Mug","title":"Mug","snippet":null,"claimed":false,"variant_id":"0","variant":null,` +
		`"url":"https://shop.test/Mug","price":null,"currency":null,"stock":"unknown","quantity":null,"unit_price":null,` +
		`"seen_at":"2027-01-01T00:00:01Z","stale":false,"protein_price":null,"rating":null,"discount":null,"converted":null,"creatine_price":null,` +
		`"ranked":false,"exclusion_reason":"no_price","market":null,"match":null,"product_group":null,` +
		`"shop_count":1,"total_price":null,"serving_price":null,"sort_price":null,"shared_facts":[]}]`
	if got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func TestSortOrders(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	numbers := f.RecordCrawl("a.test",
		newTestProduct("Unpriced", "? EUR in 1g"),
		newTestProduct("Free", "0 EUR in 1g"),
		newTestProduct("Voucher", "1 EUR in"),
		newTestProduct("Milk", "2 EUR in 1000ml"),
		newTestProduct("Whey", "30 EUR in 1000g"),
		newTestProduct("Oats", "3 EUR in 500g"),
	)

	f.deriveFacts(numbers, func(listing *model.Listing) {
		switch listing.Title {
		case "Voucher":
			listing.Facts.Offers[0].Exclusion = model.ExcludedNotGoods
			f.setReduction(listing, 0, "10", time.Hour)
		case "Whey":
			listing.Facts.Nutrition = &model.Nutrition{ProteinG: new(80.0)}
			listing.Facts.Rating = &model.Rating{Value: 4.5, Count: new(90)}
			f.setReduction(listing, 0, "40", time.Hour)
		case "Oats":
			listing.Facts.Nutrition = &model.Nutrition{ProteinG: new(13.0)}
			listing.Facts.Rating = &model.Rating{Value: 4.5, Count: new(3)}
			f.setReduction(listing, 0, "6", time.Minute)
		}
	})

	f.assertTitles(Query{Sort: SortByPrice}, "Milk", "Oats", "Whey", "Unpriced", "Free", "Voucher")
	f.assertTitles(Query{Sort: SortByPrice, RankedOnly: true}, "Milk", "Oats", "Whey")
	f.assertTitles(Query{Sort: SortByUnitPrice, RankedOnly: true}, "Oats", "Whey", "Milk")
	f.assertTitles(Query{Sort: SortByProteinPrice, RankedOnly: true}, "Whey", "Oats")
	f.assertTitles(Query{Sort: SortByRating, RankedOnly: true}, "Whey", "Oats")
	f.assertTitles(Query{Sort: SortByDiscount, MinDiscount: 1}, "Oats", "Whey")
	f.assertTitles(Query{MinDiscount: 26}, "Oats")

	numbers = f.RecordCrawl("b.test", newTestProduct("Tea", "9 EUR in"))
	f.deriveFacts(numbers, func(listing *model.Listing) { f.setReduction(listing, 0, "10", time.Hour) })
	f.AdvanceClock(2 * time.Minute)
	f.assertTitles(Query{Sort: SortByNewestDrop, RankedOnly: true}, "Tea", "Whey")

	got := f.runSearch(Query{Facets: true}).Facets.Discounts
	expected := []DiscountFacet{{Min: 1, Count: 2}, {Min: 10, Count: 2}, {Min: 25, Count: 1}}

	if !slices.Equal(got, expected) {
		t.Errorf("discount facet after an expiry: got %v, expected %v", got, expected)
	}
}

func TestStalePricesAreUnrankedButSearchable(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	staleNumbers := f.RecordCrawl("gone.test", newTestProduct("Old tea", "1 EUR in"))
	f.deriveFacts(staleNumbers, func(listing *model.Listing) { f.setReduction(listing, 0, "2", 999*time.Hour) })
	numbers := f.RecordCrawl("partial.test", newTestProduct("Unseen tea", "2 EUR in"), newTestProduct("Seen tea", "3 EUR in"))
	f.AdvanceClock(f.PriceTTL + time.Hour)

	// A partial crawl observes only the second product.
	shop, err := f.Store.Catalog.GetShop(t.Context(), "partial.test")
	f.RequireNoError(err)
	shop.LastCrawl.StartedAt = f.Store.DB.Now()
	commit := catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState, Seen: roaring.BitmapOf(numbers[1])}
	f.RequireNoError(f.Store.Catalog.CommitCrawl(t.Context(), db.Lease{}, commit))

	result := f.assertTitles(Query{Text: "tea", Sort: SortByPrice}, "Seen tea", "Old tea", "Unseen tea")
	for _, hit := range result.Hits {
		if hit.Stale == (hit.Title == "Seen tea") || hit.Discount != nil {
			t.Errorf("got %+v, expected no discount, and Stale except for Seen tea", hit)
		}
	}

	f.assertTitles(Query{Sort: SortByPrice, RankedOnly: true}, "Seen tea")
	f.assertTitles(Query{MinDiscount: 1})

	f.PriceTTL = 100 * time.Hour
	f.reopenIndex()
	f.assertTitles(Query{MinDiscount: 1}, "Old tea")
}

func TestCurrenciesAreNeverMixed(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.RecordCrawl("de.test", newTestProduct("Euro tea", "10 EUR in"))
	f.RecordCrawl("us.test", newTestProduct("Dollar tea", "11 USD in"), newTestProduct("Dollar mug", "500 USD in"))
	f.RecordCrawl("xx.test", newTestProduct("Some tea", "1 ? in"))
	rates := ExchangeRates{"EUR": 1, "USD": 1.25}

	for _, query := range []Query{
		{Sort: SortByPrice},
		{Sort: SortByUnitPrice},
		{MaxPrice: parseAmount("10")},
		{Sort: SortByPrice, ConvertTo: "EUR", ExchangeRates: ExchangeRates{"EUR": 1}},
	} {
		_, err := f.searcher.Search(t.Context(), query)

		mixedErr, ok := errors.AsType[*MixedCurrenciesError](err)
		if !ok || !slices.Equal(mixedErr.Currencies, []model.Currency{"EUR", "USD"}) {
			t.Errorf("%+v: got error %v, expected mixed EUR and USD", query, err)
		}
	}

	f.assertTitles(Query{Text: "mug", Sort: SortByPrice}, "Dollar mug")
	f.assertTitles(Query{Currency: "USD", MaxPrice: parseAmount("20"), ExchangeRates: rates, ConvertTo: "EUR"}, "Dollar tea")
	f.assertTitles(Query{MaxPrice: parseAmount("9"), ExchangeRates: rates, ConvertTo: "EUR"}, "Dollar tea")

	query := Query{Text: "tea", Sort: SortByPrice, ExchangeRates: rates, ConvertTo: "EUR", Facets: true}
	result := f.assertTitles(query, "Dollar tea", "Euro tea", "Some tea")
	hits := result.Hits
	expectedConverted := Converted{Currency: "EUR", Price: parseAmount("8.80"), SortPrice: parseAmount("8.80")}

	if *hits[0].Converted != expectedConverted || hits[0].Price != parseAmount("11") || hits[1].Converted != nil {
		t.Errorf("got %+v, expected only the first hit to be converted, from 11.00 to 8.80", hits)
	}

	expectedRange := PriceFacet{Min: parseAmount("5"), Max: parseAmount("9.99"), Currency: "EUR", Converted: true, Count: 1}
	if got := result.Facets.Prices[0]; got != expectedRange {
		t.Errorf("first price range: got %+v, expected %+v", got, expectedRange)
	}

	prices := f.runSearch(Query{Facets: true}).Facets.Prices
	if len(prices) > 0 {
		t.Errorf("price facet for mixed currencies: got %v, expected none", prices)
	}
}

func TestScopeAndVisibilityRestrictResults(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	ctx := t.Context()
	_, err := f.Store.Catalog.AddShops(ctx, []catalogstore.ShopParams{{Name: "whey.test", Collections: []string{"whey"}}})
	f.RequireNoError(err)

	wheyNumbers := f.RecordCrawlTitles("whey.test", "Isolate", "Shirt")
	f.deriveFacts(wheyNumbers, func(listing *model.Listing) {
		if listing.Title == "Shirt" {
			listing.Facts.ExcludedCollections = []string{"whey"}
		}
	})

	numbers := f.RecordCrawlTitles("other.test", "Skirt", "Hat")
	f.assertTitles(Query{Collection: "whey"}, "Isolate")
	f.assertTitles(Query{Collection: "default"}, "Skirt", "Hat")
	f.assertTitles(Query{Collection: "default", Text: "shirt"}, "Skirt")
	f.assertTitles(Query{Collection: "none"})
	f.assertTitles(Query{ExcludedCollections: []string{"default"}}, "Isolate", "Shirt")

	result := f.assertTitles(Query{ExcludedCollections: []string{"whey"}, Text: "isolte"})
	if len(result.Corrections) > 0 {
		t.Errorf("got corrections %v from an excluded shop, expected none", result.Corrections)
	}

	f.assertTitles(Query{ProductFilter: roaring.BitmapOf(numbers[1], 999)}, "Hat")
	f.assertTitles(Query{ProductFilter: roaring.BitmapOf(numbers[1]), Text: "hat isolate"})

	blocked, err := f.Store.Catalog.GetShop(ctx, "whey.test")
	f.RequireNoError(err)
	blocked.UnlistedReason = model.UnlistedBlocked
	commit := catalogstore.CrawlCommit{ShopID: blocked.ID, CrawlState: blocked.CrawlState}
	f.RequireNoError(f.Store.Catalog.CommitCrawl(ctx, db.Lease{}, commit))

	result, err = f.searcher.Search(ctx, Query{Text: "isolate"})
	if err != nil || len(result.Hits) > 0 || result.Total > 0 {
		t.Errorf("blocked shop before a refresh: got %+v, %v, expected no hits", result, err)
	}

	f.RecordCrawlTitles("other.test", "Skirt")

	shops := f.assertTitles(Query{Facets: true}, "Skirt").Facets.Shops
	if !slices.Equal(shops, []FacetValue{{Value: "other.test", Count: 1}}) {
		t.Errorf("shop facet: got %v, expected only other.test with count 1", shops)
	}
}

func TestInvalidQueriesReturnDescriptiveErrors(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	for expected, query := range map[string]Query{
		"unknown sort":           {Sort: "cheap"},
		"cannot be negative":     {Offset: -1},
		"can be paged through":   {Offset: MaxResultWindow},
		"is above the maximum":   {MinPrice: parseAmount("2"), MaxPrice: parseAmount("1")},
		"needs one of the units": {Size: SizeRange{Min: 1}},
		"65 words":               {Text: strings.Repeat("a ", 65)},
		"1001 bytes":             {Text: strings.Repeat("a", 1001)},
	} {
		_, err := f.searcher.Search(t.Context(), query)
		if !errors.Is(err, ErrInvalidQuery) || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
