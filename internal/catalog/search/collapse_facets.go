package search

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// spanFacetValues holds what the members of one span share.
type spanFacetValues struct {
	ordinals      *index.SegmentOrdinals
	currencyIndex int32
	scanner       *attributeScanner // created on first use
}

// groupFacetCounter adds the facet values of groups to the counts of one worker.
type groupFacetCounter struct {
	*searchWorker
	spanValues      []spanFacetValues
	currencies      []model.Currency
	currencyCounter facetCounter // by index into currencies
}

func (w *searchWorker) newGroupFacetCounter() *groupFacetCounter {
	c := &groupFacetCounter{searchWorker: w}
	if !w.Facets {
		return c
	}

	spans := w.sharedMembers.spans
	c.spanValues = make([]spanFacetValues, len(spans))

	for i, span := range spans {
		if !slices.Contains(c.currencies, span.currency) {
			c.currencies = append(c.currencies, span.currency)
		}

		c.spanValues[i] = spanFacetValues{
			ordinals:      w.Readers[span.segmentIndex].Ordinals(),
			currencyIndex: int32(slices.Index(c.currencies, span.currency)),
		}
	}

	c.currencyCounter.ensureCapacity(0, len(c.currencies))
	w.shopCounter.ensureCapacity(0, len(w.ShopNames()))
	w.brandCounter.ensureCapacity(0, len(w.facetNames.Brands))
	w.categoryCounter.ensureCapacity(0, len(w.facetNames.Categories))
	w.attributeCounter.ensureCapacity(0, len(w.facetNames.Attributes))

	return c
}

func (c *groupFacetCounter) countGroups(groups []matchedGroup) {
	if !c.Facets && c.Sort != SortByUnitPrice {
		return
	}

	masks := c.facetMaskBuffer[:0]

	for i := range groups {
		members := c.listMembers(groups[i].memberRange)

		var mask segment.FacetMask
		for j := range members {
			mask |= members[j].facetMask
		}

		masks = append(masks, mask)

		if c.Facets {
			c.countMemberValues(members)
		}
	}

	c.facetMaskBuffer = masks
	c.facetCounts.add(masks)
}

func (c *groupFacetCounter) flushCurrencyCounts() {
	c.currencyCounter.valueCounts.drain(func(currencyIndex, count int32) {
		c.currencyCounts[c.currencies[currencyIndex]] = int(count)
	})
}

// countMemberValues counts the distinct values of the members of one group.
func (c *groupFacetCounter) countMemberValues(members []groupMember) {
	b := c.searchBuffers

	c.currencyCounter.startSet()
	b.shopCounter.startSet()
	b.brandCounter.startSet()
	b.categoryCounter.startSet()
	b.attributeCounter.startSet()

	for i := range members {
		member := &members[i]
		values := &c.spanValues[member.spanIndex]

		c.currencyCounter.addValueToSet(values.currencyIndex)
		b.shopCounter.addValueToSet(member.shopOrdinal)

		if member.brandOrdinal != index.NoBrand {
			b.brandCounter.addValueToSet(member.brandOrdinal)
		}

		b.categoryCounter.addToSet(values.ordinals.Categories.Get(int32(member.categoryList)))

		if member.attributeList != 0 && slices.ContainsFunc(values.ordinals.Attributes.Get(member.attributeList), c.isAttributeUncounted) {
			c.countMemberAttributes(member, values)
		}
	}
}

// isAttributeUncounted reports whether the current set lacks an attribute value that a passing offer may have.
func (w *searchWorker) isAttributeUncounted(ordinal int32) bool {
	return !w.attributeCounter.isInSet(ordinal) && (w.attributeFilter == nil || !w.attributeFilter.isOrdinalRejected[ordinal])
}

// countMemberAttributes adds the attribute values of the passing offers of member to the current set.
func (w *searchWorker) countMemberAttributes(member *groupMember, values *spanFacetValues) {
	segmentIndex := w.setMemberState(member)
	if values.scanner == nil {
		values.scanner = new(w.offerFilter.newAttributeScanner(&w.variantSelectors[segmentIndex]))
	}

	w.attributeLists = values.scanner.appendLists(w.attributeLists[:0], member.doc)
	for _, listIndex := range w.attributeLists {
		w.attributeCounter.addToSet(values.ordinals.Attributes.Get(listIndex))
	}
}
