package search

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/model"
)

// minCodeBytes is the length from which a token with digits may be a SKU or GTIN.
const minCodeBytes = 4

// variantSelector narrows the products of one segment to the variants that the query text names, as "1kg" and
// "vanilla" do. Filters, facets, sorts, hits and alerts see only their offers.
type variantSelector struct {
	reader     *index.Reader
	query      segment.VariantQuery
	offerMasks []segment.OfferMask // per document; nil without conditions

	docValues []segment.DocValues

	// These are nil without an attribute filter.
	isListAccepted  []bool // by attribute list
	offerAttributes segment.IntegerColumn

	// These are zero except in a ranking by a price.
	requiredOrderBit uint32
	offerSortOrders  segment.IntegerColumn
}

// variantBuffers is the scratch memory that one worker passes to a variantSelector.
type variantBuffers struct {
	selectedVariants []segment.SelectedVariant
	offers           []segment.Offer
	offerIndexes     []uint32
	preferences      []int
}

// prepareVariantSelectors sets the selector of each segment that has matches.
func (e *queryExecution) prepareVariantSelectors(matches []segment.DocSet) {
	for segmentIndex, docs := range matches {
		if docs != nil {
			e.prepareVariantSelector(segmentIndex, docs)
		}
	}
}

func (e *queryExecution) prepareVariantSelector(segmentIndex int, docs segment.DocSet) {
	selector := variantSelector{reader: e.Readers[segmentIndex]}
	selector.docValues = selector.reader.DocValues()

	if e.attributeFilter != nil {
		selector.isListAccepted = e.attributeFilter.listAcceptance(selector.reader)
		selector.offerAttributes = selector.reader.OfferAttributes()
	}

	if e.RankedOnly && e.Sort.IsMonetary() {
		selector.requiredOrderBit = 1 << segmentOrderBySort[e.Sort]
		selector.offerSortOrders = selector.reader.OfferSortOrders()
	}

	for _, c := range e.positiveClauses {
		condition := c.buildVariantCondition(segmentIndex, docs)
		if len(condition.Phrases) > 0 || condition.CodeKey != 0 {
			selector.query.Conditions = append(selector.query.Conditions, condition)
		}
	}

	if len(selector.query.Conditions) > 0 {
		selector.query.ExactTerms = e.listExactTerms(segmentIndex)
		selector.offerMasks = e.allocateOfferMasks(selector.reader)
		selector.reader.PrepareVariantQuery(&selector.query, docs, selector.offerMasks)
	}

	e.variantSelectors[segmentIndex] = selector
}

// listExactTerms returns the terms of one segment that equal a word of the query.
func (e *queryExecution) listExactTerms(segmentIndex int) []segment.TermID {
	terms := make([]segment.TermID, 0, len(e.positiveClauses))

	for _, c := range e.positiveClauses {
		for _, expanded := range c.postingsBySegment[segmentIndex] {
			if c.kind == wordClause && expanded.expansion == exactExpansion {
				terms = append(terms, expanded.terms[0].Term)
			}
		}
	}

	return terms
}

// buildVariantCondition omits the expansions that select no variant of docs, so most segments need no offer masks.
func (c *clause) buildVariantCondition(segmentIndex int, docs segment.DocSet) segment.VariantCondition {
	condition := segment.VariantCondition{IsMeasure: c.kind == measureClause}
	if c.optional {
		return condition
	}

	for _, expanded := range c.postingsBySegment[segmentIndex] {
		if segment.IsDistinctive(expanded.terms, docs) {
			isApproximate := expanded.weight <= derivedExpansion.weight
			condition.Phrases = append(condition.Phrases, segment.VariantPhrase{Terms: expanded.terms, IsApproximate: isApproximate})
		}
	}

	code := strings.Join(c.tokens, "")
	if c.kind != measureClause && len(code) >= minCodeBytes && textnorm.HasDigit(code) {
		condition.CodeKey = segment.EncodeCodeKey([]byte(code))
	}

	return condition
}

// removeVariantConflicts removes the products that have the query's terms only in different variants, such as
// "vanilla 1kg" in "250 g / Vanilla" and "1 kg / Plain". It sets the matches of a segment to nil if none remains.
func (e *queryExecution) removeVariantConflicts(matches []segment.DocSet) {
	var segmentIndexes []int
	candidateCount := 0

	for segmentIndex, docs := range matches {
		if len(e.variantSelectors[segmentIndex].query.Conditions) > 1 {
			segmentIndexes = append(segmentIndexes, segmentIndex)
			candidateCount += docs.Count()
		}
	}

	runParallel(e.cpuRecorder, e.computeWorkerCount(candidateCount), len(segmentIndexes), func(taskIndex int) {
		segmentIndex := segmentIndexes[taskIndex]
		selector := &e.variantSelectors[segmentIndex]
		docs := matches[segmentIndex]

		var buffers variantBuffers
		for doc := range docs.All() {
			if selector.offerMasks[doc] == segment.UnresolvedOfferMask && selector.scanVariants(&buffers, doc) {
				docs.Remove(doc)
			}
		}

		if docs.Count() == 0 {
			matches[segmentIndex] = nil
		}
	})
}

func (s *variantSelector) isCandidate(doc segment.DocID) bool {
	return s.offerMasks != nil && s.offerMasks[doc] != 0
}

// hasOfferFilter reports whether selectOfferIndexes excludes offers by their attributes or their lack of a sort key.
func (s *variantSelector) hasOfferFilter() bool {
	return s.isListAccepted != nil || s.requiredOrderBit != 0
}

// acceptsOffer reports whether the selector's filters accept the offer at offerIndex in the segment.
func (s *variantSelector) acceptsOffer(offerIndex uint32) bool {
	return (s.isListAccepted == nil || s.isListAccepted[s.offerAttributes.Get(offerIndex)]) &&
		(s.requiredOrderBit == 0 || s.offerSortOrders.Get(offerIndex)&s.requiredOrderBit != 0)
}

// isNarrowed reports whether selectOfferIndexes may exclude an offer of doc.
func (s *variantSelector) isNarrowed(doc segment.DocID) bool {
	return s.hasOfferFilter() || s.isCandidate(doc)
}

// selectVariants returns the variants of doc that the query names, or none if it names none.
// The result is valid until the next call with buffers.
func (s *variantSelector) selectVariants(buffers *variantBuffers, doc segment.DocID) []segment.SelectedVariant {
	if !s.isCandidate(doc) {
		return nil
	}

	s.scanVariants(buffers, doc)

	return buffers.selectedVariants
}

// scanVariants sets buffers.selectedVariants. It also resolves the offer mask of doc, which saves later scans.
func (s *variantSelector) scanVariants(buffers *variantBuffers, doc segment.DocID) (hasConflict bool) {
	buffers.selectedVariants, hasConflict = s.reader.SelectVariants(buffers.selectedVariants, doc, &s.query)

	if s.offerMasks[doc] == segment.UnresolvedOfferMask {
		s.offerMasks[doc] = segment.ComputeOfferMask(buffers.selectedVariants)
	}

	return hasConflict
}

// loadOffers returns the distinct offers of doc. The result is valid until the next call with buffers.
func (s *variantSelector) loadOffers(buffers *variantBuffers, doc segment.DocID) []segment.Offer {
	buffers.offers = s.reader.AppendOffers(buffers.offers[:0], doc)
	return buffers.offers
}

// selectOfferIndexes returns the indexes among the offers of doc of those that the query text selects and the
// selector's filters accept, and the index of the document's first offer in the segment. An index may be repeated.
// The result is valid until the next call with buffers.
func (s *variantSelector) selectOfferIndexes(buffers *variantBuffers, doc segment.DocID) (firstOffer uint32, indexes []uint32) {
	firstOffer = s.docValues[doc].FirstOffer
	indexes = buffers.offerIndexes[:0]

	if s.isCandidate(doc) && s.offerMasks[doc] != segment.UnresolvedOfferMask {
		for remaining := uint8(s.offerMasks[doc]); remaining != 0; remaining &= remaining - 1 {
			indexes = append(indexes, uint32(bits.TrailingZeros8(remaining)))
		}
	} else if s.isCandidate(doc) {
		for _, variant := range s.selectVariants(buffers, doc) {
			indexes = append(indexes, variant.OfferIndex)
		}
	}

	if len(indexes) == 0 {
		for offerIndex := range s.docValues[int(doc)+1].FirstOffer - firstOffer {
			indexes = append(indexes, offerIndex)
		}
	}

	buffers.offerIndexes = indexes
	if !s.hasOfferFilter() {
		return firstOffer, indexes
	}

	accepted := indexes[:0]

	for _, offerIndex := range indexes {
		if s.acceptsOffer(firstOffer + offerIndex) {
			accepted = append(accepted, offerIndex)
		}
	}

	return firstOffer, accepted
}

// listPreferences returns the preference of each offer of doc, as offerFilter.selectBestOffer defines it.
// The result is valid until the next call with buffers.
func (s *variantSelector) listPreferences(buffers *variantBuffers, doc segment.DocID) []int {
	preferences := buffers.preferences[:0]
	for range s.docValues[int(doc)+1].FirstOffer - s.docValues[doc].FirstOffer {
		preferences = append(preferences, -1)
	}

	_, offerIndexes := s.selectOfferIndexes(buffers, doc)
	for _, offerIndex := range offerIndexes {
		preferences[offerIndex] = 0
	}

	for _, variant := range s.selectVariants(buffers, doc) {
		if preferences[variant.OfferIndex] >= 0 {
			preferences[variant.OfferIndex] = max(preferences[variant.OfferIndex], variant.ExactTermCount)
		}
	}

	buffers.preferences = preferences

	return preferences
}

// variantSet holds the variants of one product that a query selects. An empty set stands for all variants.
// It identifies them by their IDs, because the product may have changed since it was indexed.
type variantSet []namedVariant

type namedVariant struct {
	id             string
	exactTermCount int
}

// newVariantSet requires that listing has the stored fields of the document from which variants were selected.
func newVariantSet(listing *model.Listing, variants []segment.SelectedVariant) variantSet {
	set := make(variantSet, len(variants))
	for i, variant := range variants {
		set[i] = namedVariant{id: listing.Offers[variant.VariantIndex].ID, exactTermCount: variant.ExactTermCount}
	}

	return set
}

func (s variantSet) contains(variantID string) bool { return s.getPreference(variantID) >= 0 }

// getPreference returns the variant's number of exact query terms, or -1 if the set lacks the variant.
func (s variantSet) getPreference(variantID string) int {
	if len(s) == 0 {
		return 0
	}

	i := slices.IndexFunc(s, func(variant namedVariant) bool { return variant.id == variantID })
	if i < 0 {
		return -1
	}

	return s[i].exactTermCount
}
