package search

import (
	"maps"
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// MaxFacetValues is the number of most frequent values in the facets of shops, brands, categories and attributes.
const MaxFacetValues = 20

// Facets counts the matching products, or with Query.Collapse their groups, by value.
// Each count equals the total of the query with that value added as a
// filter, so a product with several sizes or prices counts under each. Values with a count of 0 are omitted.
type Facets struct {
	Shops      []FacetValue    `json:"shop"`
	Brands     []FacetValue    `json:"brand"`
	Categories []FacetValue    `json:"category"`
	Currencies []FacetValue    `json:"currency"`
	Stock      []FacetValue    `json:"stock"`
	Prices     []PriceFacet    `json:"price"` // empty if the currencies are mixed
	Sizes      []SizeFacet     `json:"size"`
	Discounts  []DiscountFacet `json:"discount"`

	// These divide Categories by origin. DerivedCategories is never cut to MaxFacetValues.
	DerivedCategories []FacetValue `json:"derived_category"`
	ShopCategories    []FacetValue `json:"shop_category"`

	Flavors   []FacetValue `json:"flavor"`
	Origins   []FacetValue `json:"origin"`
	Roasts    []FacetValue `json:"roast"`
	Processes []FacetValue `json:"process"`
}

// FacetValue is a value and the number of products that have it.
type FacetValue struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

// PriceFacet is an inclusive price range. The last range has no Max.
type PriceFacet struct {
	Min       model.Amount   `json:"min"`
	Max       model.Amount   `json:"max"`
	Currency  model.Currency `json:"currency"`
	Converted bool           `json:"converted"` // some prices were converted to Currency
	Count     int            `json:"count"`
}

// SizeFacet is a half-open range of net quantities. The last range of each unit has no Below.
type SizeFacet struct {
	Unit  model.Unit `json:"unit"`
	Min   float64    `json:"min"`
	Below *float64   `json:"below"`
	Count int        `json:"count"`
}

// DiscountFacet counts the products with a verified discount of at least Min percent.
type DiscountFacet struct {
	Min   int `json:"min"`
	Count int `json:"count"`
}

// countSegmentFacets counts the shops, brands and categories of the documents in spans.
func (w *searchWorker) countSegmentFacets(segmentIndex int, spans []docSpan) {
	reader := w.Readers[segmentIndex]
	ordinals := reader.Ordinals()

	w.shopCounter.ensureCapacity(len(reader.Runs), len(w.ShopNames()))
	w.brandCounter.ensureCapacity(len(ordinals.Brands), len(w.facetNames.Brands))
	w.categoryCounter.ensureCapacity(ordinals.Categories.Len(), len(w.facetNames.Categories))

	runCounts := &w.shopCounter.listCounts
	brandListCounts := &w.brandCounter.listCounts
	categoryListCounts := &w.categoryCounter.listCounts
	docValues := reader.DocValues()

	for _, span := range spans {
		for _, doc := range span.docs {
			values := &docValues[doc]
			runCounts.add(int32(values.RunIndex), 1)
			brandListCounts.add(int32(values.BrandOrdinal), 1)
			categoryListCounts.add(int32(values.CategoriesOrdinal), 1)
		}
	}

	runCounts.drain(func(runIndex, count int32) {
		w.shopCounter.valueCounts.add(reader.Runs[runIndex].Ordinal, count)
	})

	brandListCounts.drain(func(listIndex, count int32) {
		if ordinal := ordinals.Brands[listIndex]; ordinal != index.NoBrand {
			w.brandCounter.valueCounts.add(ordinal, count)
		}
	})

	w.categoryCounter.expandListCounts(&ordinals.Categories)
}

// collectFacets merges the workers' counts and resets their counters.
func (e *queryExecution) collectFacets() *Facets {
	limit := MaxFacetValues
	if e.AllFacetValues {
		limit = math.MaxInt32
	}

	shops := e.mergeValueCounts(len(e.ShopNames()), func(b *searchBuffers) *facetCounter { return &b.shopCounter })
	brands := e.mergeValueCounts(len(e.facetNames.Brands), func(b *searchBuffers) *facetCounter { return &b.brandCounter })

	facets := &Facets{
		Shops:      shops.drainTopValues(e.ShopNames(), limit),
		Brands:     brands.drainTopValues(e.facetNames.Brands, limit),
		Currencies: e.buildCurrencyFacet(),
		Stock:      e.buildStockFacet(),
		Prices:     e.buildPriceFacet(),
		Sizes:      e.buildSizeFacet(),
		Discounts:  e.buildDiscountFacet(),
	}

	e.collectCategoryFacets(facets, limit)
	e.collectAttributeFacets(facets, limit)

	return facets
}

// mergeValueCounts returns the first worker's counter, after moving the counts of the others into it.
func (e *queryExecution) mergeValueCounts(valueCount int, selectCounter func(*searchBuffers) *facetCounter) *sparseCounter {
	// The first worker shares the execution's buffers.
	totals := &selectCounter(e.searchBuffers).valueCounts
	totals.ensureCapacity(valueCount)

	for _, worker := range e.workers[1:] {
		selectCounter(worker.searchBuffers).valueCounts.drain(totals.add)
	}

	return totals
}

// collectCategoryFacets counts a shop's category that has the name of a derived one as derived, as the filter does.
func (e *queryExecution) collectCategoryFacets(facets *Facets, limit int) {
	names := e.facetNames.Categories
	counter := e.mergeValueCounts(len(names), func(b *searchBuffers) *facetCounter { return &b.categoryCounter })

	facets.DerivedCategories = []FacetValue{}
	isDerived := map[string]bool{}

	for _, category := range e.searcher.derivedCategories {
		ordinal, ok := e.FindCategoryOrdinal(category.key)
		if ok && int(ordinal) < len(names) && counter.counts[ordinal] > 0 {
			isDerived[names[ordinal]] = true
			facets.DerivedCategories = append(facets.DerivedCategories, FacetValue{Value: category.name, Count: int(counter.counts[ordinal])})
		}
	}

	slices.SortFunc(facets.DerivedCategories, compareByCountDescending)

	values := counter.drainTopValues(names, limit+len(isDerived))
	facets.Categories = slices.Clone(values[:min(len(values), limit)])

	values = slices.DeleteFunc(values, func(value FacetValue) bool { return isDerived[value.Value] })
	facets.ShopCategories = values[:min(len(values), limit)]
}

func (e *queryExecution) collectAttributeFacets(facets *Facets, limit int) {
	names := e.facetNames.Attributes
	counter := e.mergeValueCounts(len(names), func(b *searchBuffers) *facetCounter { return &b.attributeCounter })
	valuesByKind := [segment.MaxOfferAttributes][]FacetValue{{}, {}, {}, {}}

	for _, value := range counter.drainSortedValues(names) {
		var kindIndex int
		kindIndex, value.Value = index.SplitAttributeName(value.Value)

		if len(valuesByKind[kindIndex]) < limit {
			valuesByKind[kindIndex] = append(valuesByKind[kindIndex], value)
		}
	}

	facets.Flavors = valuesByKind[0]
	facets.Origins = valuesByKind[1]
	facets.Roasts = valuesByKind[2]
	facets.Processes = valuesByKind[3]
}

func (e *queryExecution) buildCurrencyFacet() []FacetValue {
	facet := []FacetValue{}
	for currency, count := range e.currencyCounts {
		if currency != "" {
			facet = append(facet, FacetValue{Value: string(currency), Count: count})
		}
	}

	slices.SortFunc(facet, compareByCountDescending)

	return facet
}

func (e *queryExecution) buildStockFacet() []FacetValue {
	facet := []FacetValue{}
	for _, stock := range [...]model.Stock{model.InStock, model.OutOfStock, model.StockUnknown} {
		if count := e.facetCounts[segment.FirstStockBit+int(stock)]; count > 0 {
			facet = append(facet, FacetValue{Value: stock.String(), Count: count})
		}
	}

	return facet
}

func (e *queryExecution) buildDiscountFacet() []DiscountFacet {
	facet := []DiscountFacet{}
	for bucket, minPercent := range segment.DiscountBuckets {
		if count := e.facetCounts[segment.FirstDiscountBit+bucket]; count > 0 {
			facet = append(facet, DiscountFacet{Min: int(minPercent), Count: count})
		}
	}

	return facet
}

func (e *queryExecution) buildPriceFacet() []PriceFacet {
	facet := []PriceFacet{}
	currencies := slices.Collect(maps.Keys(e.currencyCounts))

	currency, ok := e.findCommonCurrency(currencies)
	if !ok {
		return facet
	}

	isConverted := slices.ContainsFunc(currencies, e.canConvert)
	unitsPerMinor := segment.UnitsPerMajor / int64(math.Pow10(max(2, currency.Decimals())))

	for bucket, lowerBound := range segment.PriceBuckets {
		count := e.facetCounts[segment.FirstPriceBit+bucket]
		if count == 0 {
			continue
		}

		priceRange := PriceFacet{
			Min:       model.AmountFromUnits(lowerBound * segment.UnitsPerMajor),
			Currency:  currency,
			Converted: isConverted,
			Count:     count,
		}

		if bucket+1 < len(segment.PriceBuckets) {
			priceRange.Max = model.AmountFromUnits(segment.PriceBuckets[bucket+1]*segment.UnitsPerMajor - unitsPerMinor)
		}

		facet = append(facet, priceRange)
	}

	return facet
}

func (e *queryExecution) buildSizeFacet() []SizeFacet {
	facet := []SizeFacet{}

	for unit := segment.Unit(1); int(unit) < len(segment.Units); unit++ {
		buckets := segment.SizeBuckets[unit]

		for bucket, lowerBound := range buckets {
			count := e.facetCounts[segment.ComputeSizeBit(unit, bucket)]
			if count == 0 {
				continue
			}

			sizeRange := SizeFacet{Unit: segment.Units[unit], Min: float64(lowerBound), Count: count}
			if bucket+1 < len(buckets) {
				sizeRange.Below = new(float64(buckets[bucket+1]))
			}

			facet = append(facet, sizeRange)
		}
	}

	return facet
}
