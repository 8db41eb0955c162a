package match

import (
	"cmp"
	"math"
	"slices"
)

const (
	// maxUnindexedItemCount is the size up to which a group's items are compared without an index.
	maxUnindexedItemCount = 8
	// maxScannedItemCount is the size up to which all items are compared if the index yields no match.
	maxScannedItemCount = 48
	// maxItemsPerKey bounds the candidates that one key of a group's index yields.
	maxItemsPerKey = 8
	// maxComparedLineCount bounds the titles of a group with which a product's line is compared.
	maxComparedLineCount = 16
)

// groupRecord is the stored form of a product group. The JSON names are a storage format.
type groupRecord struct {
	ProductCount int              `json:"product_count,omitempty"`
	Products     []*productRecord `json:"products,omitempty"` // those of the offers in the items' samples
	Items        []*item          `json:"items,omitempty"`
	Keys         []int64          `json:"keys,omitempty"` // sorted; those under which the group is stored

	// FormerInheritors are the products that left an item of the group because the correction of its quantity lapsed.
	FormerInheritors []uint32 `json:"former_inheritors,omitempty"`
}

// productGroup is one brand's product line in all sizes and flavors.
type productGroup struct {
	creationIndex int // 0 unless the batch created the group; see compareGroupAges

	groupRecord
	id        int64
	hasRow    bool
	isChanged bool
	// hasOutdatedKeys is set when the descriptions change, which a further shop with a known description does not cause.
	hasOutdatedKeys bool
	mergedInto      *productGroup
	itemsByKey      map[int64][]*item // built on first use
}

// resolve follows merges.
func (g *productGroup) resolve() *productGroup {
	for g.mergedInto != nil {
		g = g.mergedInto
	}

	return g
}

func (g *productGroup) isEmpty() bool {
	return g.ProductCount == 0 && len(g.Items) == 0
}

func (g *productGroup) hasKey(key int64) bool {
	_, ok := slices.BinarySearch(g.Keys, key)
	return ok
}

// needsRow is false if the group can be rebuilt from the listing whose number is its ID.
func (g *productGroup) needsRow() bool {
	if g.hasRow || g.ProductCount != 1 || len(g.Products) != 1 {
		return true
	}

	founder := g.Products[0]

	return int64(founder.Number) != g.id || founder.OfferCount != len(g.Items) || slices.ContainsFunc(g.Items, func(it *item) bool {
		return it.MatchID != "" || it.HasSplit || it.Contenders != nil || it.Sample[0].IsJoined
	})
}

func (g *productGroup) hasProductLine(product *productRecord) bool {
	products := g.Products[:min(len(g.Products), maxComparedLineCount)]
	return slices.ContainsFunc(products, func(member *productRecord) bool {
		return member.SplitID == product.SplitID && haveSameLine(product, member)
	})
}

// addToSample adds offer to the sample of one of the group's items.
func (g *productGroup) addToSample(it *item, offer *offerRecord) {
	it.Sample = append(it.Sample, offer)

	// The offers of one product are added in sequence. collectProducts removes other duplicates.
	if len(g.Products) == 0 || g.Products[len(g.Products)-1] != offer.product {
		g.Products = append(g.Products, offer.product)
	}

	if g.itemsByKey != nil {
		g.indexOffer(it, offer)
	}
}

// collectProducts sets Products from the samples.
func (g *productGroup) collectProducts() {
	if len(g.Products) == 1 && len(g.Items) > 0 && len(g.Items[0].Sample) > 0 {
		return
	}

	g.Products = g.Products[:0]
	isCollected := map[uint32]bool{}

	for _, it := range g.Items {
		for _, offer := range it.Sample {
			if !isCollected[offer.Product] {
				isCollected[offer.Product] = true
				g.Products = append(g.Products, offer.product)
			}
		}
	}
}

// groupKey is a key under which a group is stored.
type groupKey struct {
	key    int64
	sketch sketch
}

// listKeys returns the distinct keys of all descriptions in the group, in ascending order.
func (g *productGroup) listKeys() []groupKey {
	keys := make([]groupKey, 0, 4*len(g.Products))
	offersByProduct := make(map[uint32][]*offerRecord, len(g.Products))

	for _, it := range g.Items {
		for _, offer := range it.Sample {
			offersByProduct[offer.Product] = append(offersByProduct[offer.Product], offer)
			keys = offer.appendStoredKeys(keys)
		}
	}

	for _, offers := range offersByProduct {
		keys = offers[0].product.appendStoredKeys(keys, offers)
	}

	slices.SortFunc(keys, func(x, y groupKey) int { return cmp.Compare(x.key, y.key) })

	distinctKeys := keys[:0]
	for _, next := range keys {
		if last := len(distinctKeys) - 1; last >= 0 && distinctKeys[last].key == next.key {
			distinctKeys[last].sketch = distinctKeys[last].sketch.merge(next.sketch)
		} else {
			distinctKeys = append(distinctKeys, next)
		}
	}

	return distinctKeys
}

// selectTitle returns the shortest title and its brand. The longer ones usually name a size or a flavor.
func (g *productGroup) selectTitle() (title, brand string) {
	for _, product := range g.Products {
		if title == "" || len(product.Title) < len(title) {
			title = product.Title
			brand = product.DisplayBrand
		}
	}

	return title, brand
}

// itemKeys are the keys of an offer in a group's index.
type itemKeys struct {
	exact       []int64 // the identifiers, and the words with the quantity
	flavor      int64   // the base flavors, which a reworded title keeps
	approximate int64   // the words with a range of quantities; adjacent ranges have adjacent keys
}

func computeItemKeys(offer *offerRecord) itemKeys {
	features := offer.getFeatures()

	words := features.sumCodes()
	for _, t := range features.terms {
		if !offer.product.brand.hasWord(t.word) {
			words += computeSignature(t.word)
		}
	}

	var amount float64
	if offer.Facts.Quantity != nil {
		amount = offer.Facts.Quantity.Amount
	}

	keys := itemKeys{
		exact:       []int64{int64(words)<<32 ^ int64(math.Float32bits(float32(amount)))},
		approximate: int64(words)<<32 + int64(math.Log1p(amount)/(2*quantityTolerance)),
	}

	for _, flavor := range features.baseFlavors {
		keys.flavor += hashSpelling(flavor)
	}

	for _, identifier := range [...]string{offer.GTIN, offer.SKU} {
		if identifier != "" {
			keys.exact = append(keys.exact, hashSpelling(identifier))
		}
	}

	return keys
}

func (g *productGroup) indexOffer(it *item, offer *offerRecord) {
	keys := computeItemKeys(offer)

	for _, key := range append(keys.exact, keys.approximate) {
		g.indexItem(it, key, maxItemsPerKey)
	}

	if offer.ReplacedQuantity != nil {
		g.indexItem(it, computeItemKeys(offer.withQuantity(offer.ReplacedQuantity)).approximate, maxItemsPerKey)
	}

	if keys.flavor != 0 {
		g.indexItem(it, keys.flavor, maxScannedItemCount)
	}
}

func (g *productGroup) indexItem(it *item, key int64, maxItemCount int) {
	if items := g.itemsByKey[key]; len(items) < maxItemCount && !slices.Contains(items, it) {
		g.itemsByKey[key] = append(items, it)
	}
}

// searchItems calls compare with a bounded number of the group's items, the most likely ones first.
// It stops early after a list of items for which compare has reported a match.
// filter applies only to the items that share neither an identifier nor their words with offer.
func (g *productGroup) searchItems(offer *offerRecord, filter *titleFilter, compare func([]*item) bool) {
	if len(g.Items) <= maxUnindexedItemCount {
		compare(g.Items)
		return
	}

	if g.itemsByKey == nil {
		g.itemsByKey = make(map[int64][]*item, 3*len(g.Items))
		for _, it := range g.Items {
			for _, member := range it.Sample {
				g.indexOffer(it, member)
			}
		}
	}

	keys := computeItemKeys(offer)
	if compare(g.lookupItems(keys.exact...)) || compare(g.lookupItems(keys.approximate-1, keys.approximate, keys.approximate+1)) {
		return
	}

	if len(g.Items) <= maxScannedItemCount {
		compare(filter.selectItems(offer, g.Items))
	} else if keys.flavor != 0 {
		compare(filter.selectItems(offer, g.itemsByKey[keys.flavor]))
	}
}

func (g *productGroup) lookupItems(keys ...int64) []*item {
	var items []*item
	for _, key := range keys {
		items = append(items, g.itemsByKey[key]...)
	}

	return items
}
