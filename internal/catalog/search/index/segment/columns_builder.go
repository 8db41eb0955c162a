package segment

import (
	"slices"
	"strings"
)

// offerDeduplicationWindow is the number of preceding offers that a new offer is compared with. Sizes and colors
// with the same price are one offer in the index, and a short window finds nearly all such duplicates.
const offerDeduplicationWindow = 16

func (b *Builder) addColumns(document *Document, market *MarketDocument) {
	b.extendShopRuns(market)

	values := &b.docValues[len(b.docValues)-1]
	values.GroupKey = document.GroupKey
	values.ProductNumber = document.ProductNumber
	values.AttributeList = b.internAttributes(market.OfferAttributes)
	values.RunIndex = uint16(len(b.shopRuns) - 1)
	values.BrandOrdinal = uint16(b.brands.getOrAssignOrdinal(document.Brand))
	values.CategoriesOrdinal = uint16(b.categories.getOrAssignOrdinal(document.Categories...))
	b.docAttributes = append(b.docAttributes, b.buildDocAttributes(market, values.AttributeList).encode())

	firstOffer := len(b.offers)
	b.offerIndexes = b.offerIndexes[:0]

	for i, offer := range market.Offers {
		offer.DetailsOrdinal = b.internDetails(market, i)
		windowStart := max(firstOffer, len(b.offers)-offerDeduplicationWindow)

		windowIndex := slices.Index(b.offers[windowStart:], offer)
		if windowIndex < 0 {
			windowIndex = len(b.offers) - windowStart
			b.offers = append(b.offers, offer)
		}

		b.offerIndexes = append(b.offerIndexes, windowStart+windowIndex-firstOffer)
	}

	b.docValues = append(b.docValues, DocValues{FirstOffer: uint32(len(b.offers))})
}

// extendShopRuns adds document to the last run if it has the same shop and currency, or else starts a new run.
func (b *Builder) extendShopRuns(document *MarketDocument) {
	run := ShopRun{ShopID: document.ShopID, End: uint32(len(b.productNumbers))}
	copy(run.currency[:], document.Currency)

	last := len(b.shopRuns) - 1
	if last >= 0 && b.shopRuns[last].ShopID == run.ShopID && b.shopRuns[last].currency == run.currency {
		b.shopRuns[last] = run
		return
	}

	b.shopRuns = append(b.shopRuns, run)
}

func (b *Builder) getOffers(doc int) []Offer {
	return b.offers[b.docValues[doc].FirstOffer:b.docValues[doc+1].FirstOffer]
}

func (b *Builder) listOfferSortOrders() []uint32 {
	orderBits := make([]uint32, len(b.offers))

	for i := range b.offers {
		for order := range sortOrderCount {
			if b.offers[i].SortKey(order) != Unranked {
				orderBits[i] |= 1 << order
			}
		}
	}

	return orderBits
}

// distinctValues assigns consecutive ordinals. Its zero value is empty.
type distinctValues[Value comparable] struct {
	values   []Value
	ordinals map[Value]uint32
}

func (d *distinctValues[Value]) getOrAssignOrdinal(value Value) uint32 {
	if ordinal, ok := d.ordinals[value]; ok {
		return ordinal
	}

	if d.ordinals == nil {
		d.ordinals = map[Value]uint32{}
	}

	ordinal := uint32(len(d.values))
	d.ordinals[value] = ordinal
	d.values = append(d.values, value)

	return ordinal
}

// distinctBytes stores each distinct byte string once, with a length prefix. The empty one has the offset 0.
type distinctBytes struct {
	content       []byte
	offsetByValue map[string]uint32
}

func newDistinctBytes() distinctBytes {
	return distinctBytes{content: []byte{0}, offsetByValue: map[string]uint32{"": 0}}
}

func (d *distinctBytes) getOrAssignOffset(value []byte) uint32 {
	offset, ok := d.offsetByValue[string(value)]
	if !ok {
		offset = uint32(len(d.content))
		d.offsetByValue[string(value)] = offset
		d.content = appendLengthPrefixed(d.content, value)
	}

	return offset
}

// nameColumn stores each distinct list of names once, as a line of tab-separated names.
type nameColumn struct {
	ordinals map[string]uint32
	lines    []byte
}

func newNameColumn() nameColumn { return nameColumn{ordinals: map[string]uint32{}} }

func (c *nameColumn) getOrAssignOrdinal(names ...string) uint32 {
	line := strings.Join(names, "\t")
	if ordinal, ok := c.ordinals[line]; ok {
		return ordinal
	}

	ordinal := uint32(len(c.ordinals))
	c.ordinals[line] = ordinal
	c.lines = append(c.lines, line...)
	c.lines = append(c.lines, '\n')

	return ordinal
}
