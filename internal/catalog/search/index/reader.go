package index

import (
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// Reader is one layer of a segment as of one snapshot, with that snapshot's deletions and shop states.
type Reader struct {
	*segment.Segment
	// Runs is indexed by segment.DocValues.RunIndex.
	Runs []ShopRun
	// Dictionary has the terms of the segment, in Slot.
	Dictionary *segment.Dictionary
	Slot       int

	info            *segmentInfo
	layerIndex      int
	hasMarketChoice bool           // a shop in Runs has several markets
	publicDocs      segment.DocSet // of default markets
	scopeCache      sync.Map       // Scope.cacheKey to segment.DocSet
}

// ShopRun is the half-open range [Start, End) of documents with the same shop, market and currency.
type ShopRun struct {
	Shop        *ShopState // nil if the shop is deleted or not public
	ShopSummary            // copied from Shop to save a cache miss
	Start, End  int32
	Currency    model.Currency
}

// openReader returns a reader for one layer of a loaded segment.
func openReader(info *segmentInfo, layerIndex int, shops *shopTable) (*Reader, error) {
	reader := &Reader{
		Segment:    info.loaded.Layers()[layerIndex],
		Dictionary: info.Dictionary.loaded,
		Slot:       info.Slot,
		info:       info,
		layerIndex: layerIndex,
	}

	err := segment.RecoverCorruption([]*segment.File{&info.loaded.File}, func() {
		info.ensureLiveDocs()
		reader.Runs = resolveShopRuns(reader.ShopRuns(), shops)

		reader.publicDocs = reader.selectDocs(func(shop *model.Shop) bool {
			reader.hasMarketChoice = reader.hasMarketChoice || shop.Markets != nil
			return shop == shop.DefaultMarket()
		})
	})
	if err != nil {
		return nil, err
	}

	return reader, nil
}

func resolveShopRuns(storedRuns []segment.ShopRun, shops *shopTable) []ShopRun {
	runs := make([]ShopRun, len(storedRuns))

	var previous ShopRun
	for i, stored := range storedRuns {
		run := ShopRun{Shop: shops.byID[stored.ShopID], Start: previous.End, End: int32(stored.End), Currency: stored.Currency()}
		if run.Shop != nil {
			run.ShopSummary = run.Shop.ShopSummary
		}

		// Strings that share their bytes compare faster.
		if run.Currency == previous.Currency {
			run.Currency = previous.Currency
		}

		runs[i] = run
		previous = run
	}

	return runs
}

// DocSetLength returns the length of a segment.DocSet for this segment.
func (r *Reader) DocSetLength() int {
	return len(r.publicDocs)
}

// selectDocs returns the live documents of the public shops that includeShop accepts.
func (r *Reader) selectDocs(includeShop func(*model.Shop) bool) segment.DocSet {
	docs := make(segment.DocSet, len(r.info.liveDocs))
	for _, run := range r.Runs {
		if run.Shop != nil && includeShop(run.Shop.Shop) {
			docs.AddRange(int(run.Start), int(run.End))
		}
	}

	docs.And(r.info.liveDocs)

	return docs
}

func (r *Reader) getScopeDocs(scope Scope, cacheKey, marketsKey string, getExcludedDocs func() segment.DocSet) segment.DocSet {
	if r.hasMarketChoice {
		cacheKey += marketsKey
	}

	if cacheKey == "" {
		return r.publicDocs
	}

	if cached, ok := r.scopeCache.Load(cacheKey); ok {
		return cached.(segment.DocSet)
	}

	docs := r.selectDocs(func(shop *model.Shop) bool {
		isInCollection := func(collection string) bool { return config.IsInCollection(shop, collection) }
		isIncluded := scope.Collection == "" || isInCollection(scope.Collection)

		return isIncluded && !slices.ContainsFunc(scope.ExcludedCollections, isInCollection) && scope.Markets.Select(shop) == shop
	})

	// An empty result is not cached, so that arbitrary collection names cannot exhaust memory.
	if docs.Count() == 0 {
		return docs
	}

	docs.AndNot(getExcludedDocs())
	r.scopeCache.Store(cacheKey, docs)

	return docs
}

// AddProductDocs adds the live documents of products to docs.
func (r *Reader) AddProductDocs(docs segment.DocSet, products *roaring.Bitmap) {
	r.info.forEachDoc(roaring.And(products, r.info.Live), docs.Add)
}

// DiscountedDocs returns the documents that have a discount, including an expired one.
// The caller must not modify the set.
func (r *Reader) DiscountedDocs() segment.DocSet {
	cache := &r.info.loaded.discountedDocs[r.layerIndex]
	if cached := cache.Load(); cached != nil {
		return *cached
	}

	docs := make(segment.DocSet, r.DocSetLength())
	masks := r.FacetMasks(false)

	for doc := range segment.DocID(r.Len()) {
		if masks.Get(doc)&segment.DiscountMask != 0 {
			docs.Add(doc)
		}
	}

	cache.Store(&docs)

	return docs
}

// LoadListing decodes the stored fields of doc, whose shop must be public, into the zero value listing.
func (r *Reader) LoadListing(listing *model.Listing, doc segment.DocID, buffer *segment.StoredFieldsBuffer) {
	first, further := r.ReadStoredFields(doc, r.layerIndex, buffer)
	decodeStoredFields(first, listing)

	if r.layerIndex > 0 {
		decodeMarketFields(further, listing)
	}

	values := &r.DocValues()[doc]
	shop := r.Runs[values.RunIndex].Shop
	listing.Number = values.ProductNumber
	listing.Shop = shop.Shop
	shop.lastSeen.ApplyToListing(listing)
}
