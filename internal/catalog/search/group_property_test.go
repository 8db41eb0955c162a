package search

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// assignGroups stores the result of getGroupID for each of numbers, where 0 is no group.
func (f *fixture) assignGroups(numbers []uint32, getGroupID func(number uint32) int64) {
	update := catalogstore.MatchUpdate{
		Regrouped: roaring.BitmapOf(numbers...), Rematched: roaring.New(), Outdated: roaring.New(), Requeued: roaring.New(),
	}

	listings, err := f.Store.Catalog.ListListings(f.Context(), numbers, catalogstore.WithoutDescription)
	f.RequireNoError(err)

	brands := map[uint32]string{}
	for _, listing := range listings {
		brands[listing.Number] = listing.Brand
	}

	for _, number := range numbers {
		if groupID := getGroupID(number); groupID == 0 {
			update.RemovedProducts = append(update.RemovedProducts, number)
		} else {
			update.Products = append(update.Products, catalogstore.GroupProduct{Product: number, GroupID: groupID, Brand: brands[number]})
		}
	}

	f.RequireNoError(f.Store.Catalog.SaveMatches(f.Context(), db.Lease{}, &update))
}

func (f *fixture) configureShipping(shopName, cost, freeThreshold string) {
	if f.settings.Shops == nil {
		f.settings.Shops = map[string]config.ShopSettings{}
	}

	f.settings.Shops[shopName] = config.ShopSettings{
		ShippingCost:          config.Amount{Amount: parseAmount(cost)},
		FreeShippingThreshold: config.Amount{Amount: parseAmount(freeThreshold)},
	}
}

// groupHarness holds a random catalog of shops that sell each other's products.
type groupHarness struct {
	*fixture
	*rand.Rand
	numbers []uint32
}

func (h *groupHarness) pick(choices ...string) string { return pickRandom(h.Rand, choices...) }

func (h *groupHarness) generateProduct(id int, currency string) model.Product {
	var variants []string
	for range 1 + h.IntN(4) {
		// An even number of cents is converted without rounding.
		price := fmt.Sprintf("%.2f", float64(2*(100+h.IntN(4000)))/100)
		variants = append(variants, fmt.Sprint(price, " ", currency, " ", h.pick("in", "in", "out"), " ", h.pick("", "250g", "500g", "1000g")))
	}

	product := newTestProduct(h.pick("tea", "tea", "green tea", "mug", "mug for tea", "mug", "large tea kettle"), variants...)
	product.ID = strconv.Itoa(id)
	product.Brand = h.pick("", "Wren", "Kestrel")
	product.Categories = []string{h.pick("Gifts", "Sale"), h.pick("New", "Sale")}

	for i := range product.Variants {
		product.Variants[i].ShippingCost = parseAmount(h.pick("", "", "", "", "0", "6.50"))
	}

	return product
}

func (h *groupHarness) generateFacts(listing *model.Listing) {
	listing.Facts.Categories = slices.Clone([]string{"coffee", "decaf"}[:h.IntN(3)])
	listing.Facts.SharedAttributes = model.DerivedAttributes{Origin: h.pick("", "kenya", "costa rica"), Process: h.pick("", "washed")}

	if h.IntN(3) > 0 {
		listing.Facts.Nutrition = &model.Nutrition{ProteinG: new(float64(50 + h.IntN(40))), ServingG: new(float64(20 + h.IntN(20)))}
	}

	for i := range listing.Facts.Offers {
		facts := &listing.Facts.Offers[i]
		facts.Attributes = model.DerivedAttributes{Flavor: h.pick("", "vanilla", "mango"), Roast: h.pick("", "", "light", "dark")}
		facts.CreatineTotalG = float64(100 * h.IntN(3))

		if h.IntN(10) == 0 {
			facts.Exclusion = model.ExcludedNotGoods
		}

		if h.IntN(4) == 0 {
			facts.Terms = &model.PurchaseTerms{
				Currency:              listing.Offers[i].Currency,
				ShippingCost:          parseAmount(h.pick("", "3.90")),
				FreeShippingThreshold: parseAmount(h.pick("", "40")),
			}
		}
	}
}

func (h *groupHarness) addShop(name, currency string, productCount int) {
	products := make([]model.Product, productCount)
	for i := range products {
		products[i] = h.generateProduct(i, currency)
	}

	numbers := h.RecordCrawl(name, products...)
	h.numbers = append(h.numbers, numbers...)
	h.deriveFacts(numbers, h.generateFacts)
	h.regroupProducts(numbers)

	// The shops are added in descending size, so that each keeps a segment of its own.
	h.RequireNoError(h.index.Sync(h.Context()))
}

func (h *groupHarness) regroupProducts(numbers []uint32) {
	h.assignGroups(numbers, func(uint32) int64 { return max(0, h.Int64N(70)-10) })
}

func (h *groupHarness) pickFilter(values ...string) []string {
	if h.IntN(7) > 0 {
		return nil
	}

	return []string{h.pick(values...), h.pick(values...)}
}

func (h *groupHarness) generateQuery() Query {
	excludedShop := h.pick("", "", "b.test")
	sorts := []Sort{
		SortByRelevance, SortByPrice, SortByTotalPrice, SortByUnitPrice, SortByProteinPrice, SortByCreatinePrice, SortByServingPrice,
	}

	query := Query{
		Text:        h.pick("", "", "tea", "kettle"),
		ShopFilter:  func(shop *model.Shop) bool { return shop.Name != excludedShop },
		HidesGroups: func(shop *model.Shop) bool { return shop.Name == "brief.test" },
		Shops:       h.pickFilter("a.test", "b.test", "us.test"),
		Brands:      h.pickFilter("Wren", "Kestrel"),
		Categories:  h.pickFilter("Sale", "decaf"),
		Flavors:     h.pickFilter("vanilla", "mango", "unknown"),
		Origins:     h.pickFilter("kenya", "costa rica"),
		Roasts:      h.pickFilter("light", "dark"),
		Processes:   h.pickFilter("washed"),
		InStock:     h.IntN(3) == 0,
		Collapse:    h.IntN(4) > 0,
		Sort:        sorts[max(0, h.IntN(len(sorts)+2)-2)],
		ConvertTo:   "EUR",
	}

	query.WithShipping = h.IntN(2) == 0
	query.RankedOnly = query.Sort != SortByRelevance && h.IntN(3) == 0

	if h.IntN(5) == 0 {
		// 500 is the bound of a facet bucket, and 501 needs the exact sizes.
		query.Size = SizeRange{Unit: model.UnitGram, Min: float64(500 + h.IntN(2))}
	}

	// The oracle converts rounded amounts, which is exact only for the first three sorts.
	switch {
	case query.Sort == SortByRelevance && h.IntN(3) == 0:
		return query
	case slices.Index(sorts, query.Sort) < 3 && h.IntN(2) == 0:
		query.ExchangeRates = ExchangeRates{"EUR": 1, "USD": 2}
	default:
		query.Currency = "EUR"
	}

	query.MaxPrice = parseAmount(h.pick("", "", "", "25"))

	return query
}

// listAllHits pages through all results, and checks the total of each page.
func (h *groupHarness) listAllHits(query Query, expectedTotal int) []Hit {
	var hits []Hit

	query.Limit = 3 + h.IntN(40)
	for query.Offset = 0; query.Offset <= expectedTotal; query.Offset += query.Limit {
		result := h.runSearch(query)
		if result.Total != expectedTotal {
			h.Fatalf("%+v: got total %d, expected %d", query, result.Total, expectedTotal)
		}

		hits = append(hits, result.Hits...)
	}

	return hits
}

func (h *groupHarness) assertHits(oracle *groupOracle, query Query, offers []*oracleOffer) {
	winners := selectWinners(offers)
	hits := h.listAllHits(query, len(winners))

	var previous *oracleOffer

	for _, hit := range hits {
		key := formatResultKey(&query, hit.Listing)
		expected := winners[key]
		delete(winners, key)

		index := slices.IndexFunc(offers, func(o *oracleOffer) bool { return o.listing.Number == hit.Listing.Number && o.ID == hit.VariantID })
		if expected == nil || index < 0 {
			h.Fatalf("%+v: got the unexpected or repeated result %s", query, key)
		}

		// With shipping, the search also orders the amounts that are equal once they are rounded.
		got := offers[index]
		isEquivalent := got == expected ||
			query.Sort != SortByRelevance && got.isBuyable() == expected.isBuyable() && comparePositions(got, expected) == 0

		switch {
		case !isEquivalent && got.convertPrice() != expected.convertPrice():
			h.Fatalf("%+v: %s: got %+v, expected %+v", query, key, got, expected)
		case hit.TotalPrice != got.totalPrice || hit.SortPrice != got.sortPrice:
			h.Fatalf("%+v: %s: got %s and %s, expected %s and %s", query, key, hit.TotalPrice, hit.SortPrice, got.totalPrice, got.sortPrice)
		case hit.ShopCount != oracle.countShops(&query, got.listing):
			h.Fatalf("%+v: %s: got %d shops, expected %d", query, key, hit.ShopCount, oracle.countShops(&query, got.listing))
		case previous != nil && comparePositions(previous, got) > 0:
			h.Fatalf("%+v: got %+v before %+v", query, previous, got)
		}

		previous = got
	}

	if len(winners) > 0 {
		h.Fatalf("%+v: %d results are on no page", query, len(winners))
	}

	if query.Collapse && query.Sort == SortByRelevance {
		h.assertRelevanceOrder(query, hits)
	}
}

// assertRelevanceOrder checks that groups rank by their best products, unless too many match to rescore them all.
func (h *groupHarness) assertRelevanceOrder(query Query, hits []Hit) {
	plainQuery := query
	plainQuery.Collapse = false
	plainQuery.Limit = len(h.numbers)

	plain := h.runSearch(plainQuery)
	if query.Text != "" && plain.Total > rescoreWindowSize {
		return
	}

	got := listResultKeys(&query, hits)
	if expected := listResultKeys(&query, plain.Hits); !slices.Equal(got, expected) {
		h.Fatalf("%+v: got the order %v, expected %v", query, got, expected)
	}
}

func listResultKeys(query *Query, hits []Hit) []string {
	var keys []string

	for _, hit := range hits {
		if key := formatResultKey(query, hit.Listing); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}

	return keys
}

func (h *groupHarness) assertFacets(query Query, offers []*oracleOffer) {
	query.Facets = true
	facets := h.runSearch(query).Facets
	got := map[string]int{}

	for name, values := range map[string][]FacetValue{
		"shop": facets.Shops, "brand": facets.Brands, "currency": facets.Currencies, "stock": facets.Stock,
		"category": facets.Categories, "derived_category": facets.DerivedCategories, "shop_category": facets.ShopCategories,
		"flavor": facets.Flavors, "origin": facets.Origins, "roast": facets.Roasts, "process": facets.Processes,
	} {
		for _, value := range values {
			got[name+"="+value.Value] = value.Count
		}
	}

	for _, size := range facets.Sizes {
		got[fmt.Sprint("size=", size.Min)] = size.Count
	}

	for _, price := range facets.Prices {
		got[fmt.Sprint("price=", price.Min.Float())] = price.Count
	}

	hasPriceFacet := query.ExchangeRates != nil || len(facets.Currencies) == 1
	if expected := countFacetValues(offers, hasPriceFacet); !maps.Equal(got, expected) {
		h.Fatalf("%+v: got the facets\n%v, expected\n%v", query, got, expected)
	}
}

func compareWithGroupOracle(t *testing.T, seed uint64, stepCount int) {
	const queriesPerStep = 60

	h := &groupHarness{fixture: newFixture(t), Rand: rand.New(rand.NewPCG(seed, 0))}
	h.settings.Collections = []config.Collection{{Name: "beans", CategorySets: []string{"coffee-and-tea"}}}
	h.reopenIndex()

	h.addShop("a.test", "EUR", 128)
	h.addShop("stale.test", "EUR", 8)
	h.AdvanceClock(h.PriceTTL + time.Hour)
	h.addShop("a.test", "EUR", 128)
	h.addShop("b.test", "EUR", 32)
	h.addShop("us.test", "USD", 16)
	h.addShop("brief.test", "EUR", 7)
	slices.Sort(h.numbers)
	h.numbers = slices.Compact(h.numbers)

	offerCount := 0

	for range stepCount {
		listings, err := h.Store.Catalog.ListListings(t.Context(), h.numbers, catalogstore.WithoutDescription)
		h.RequireNoError(err)

		oracle := &groupOracle{listings: listings, settings: &h.settings, now: h.Store.DB.Now(), priceTTL: h.PriceTTL}

		for range queriesPerStep {
			query := h.generateQuery()
			offers := oracle.listOffers(&query)
			offerCount += len(offers)

			h.assertHits(oracle, query, offers)
			h.assertFacets(query, offers)
		}

		// Neither change rebuilds the index.
		h.configureShipping(h.pick("a.test", "b.test", "us.test"), h.pick("", "4.90"), h.pick("", "50"))
		h.regroupProducts(h.numbers[h.IntN(len(h.numbers)-5):][:5])
	}

	if offerCount < 20*stepCount*queriesPerStep {
		t.Errorf("compared %d offers, expected at least 20 per query", offerCount)
	}
}

func TestCollapsedResultsMatchBruteForceOracle(t *testing.T) {
	t.Parallel()
	compareWithGroupOracle(t, 1, 8)
}
