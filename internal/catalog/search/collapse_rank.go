package search

import (
	"cmp"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// rankedMember is a member with the position of its best offer, or with its score.
type rankedMember struct {
	rankedDoc
	isUnbuyable bool // always false for SortByRelevance, where only the score counts
}

// compareSortValues orders the members of one group. As among the offers of one product, an offer that cannot be bought
// never displaces one that can, unless that has no value for the sort.
func (m *rankedMember) compareSortValues(other *rankedMember) int {
	return cmp.Or(
		compareFalseFirst(m.tier == unrankedTier, other.tier == unrankedTier),
		compareFalseFirst(m.isUnbuyable, other.isUnbuyable),
		cmp.Compare(m.tier, other.tier),
		cmp.Compare(m.sortKey, other.sortKey),
	)
}

func compareFalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// setMemberBounds sets the bounds of members, which must be in the segment of reader and have the product state of the
// offer filter.
func (w *searchWorker) setMemberBounds(reader *index.Reader, members []groupMember) {
	if order := w.offerFilter.order; order != segment.ByStaticBoost {
		storedBounds := reader.SortBounds(order)

		for i := range members {
			bound := w.computeOfferBound(reader, members[i].doc, storedBounds.Get(members[i].doc))
			members[i].boundKey = bound.key
			members[i].boundTier = bound.tier
		}

		return
	}

	docValues := reader.DocValues()

	for i := range members {
		negatedBoost := docValues[members[i].doc].StaticBoost * w.offerFilter.freshnessBoost
		members[i].boundKey = float64((members[i].score + w.baseScore) * negatedBoost)
		members[i].boundTier = 0
	}
}

// rankGroups inserts the best member of each competitive group into the heap.
func (w *searchWorker) rankGroups(groups []matchedGroup) {
	for i := range groups {
		group := &groups[i]
		if !w.topK.isCompetitive(group.bound.tier, group.bound.key, &group.minProductNumber) {
			continue
		}

		// A member that cannot enter the heap matters only if it displaces an unbuyable one that can.
		best, isFound := w.findBestMember(group.memberRange, true)
		if isFound && best.isUnbuyable && w.topK.isCompetitive(best.tier, best.sortKey, &best.productNumber) {
			best, _ = w.findBestMember(group.memberRange, false)
		}

		if isFound {
			best.members = group.memberRange
			w.topK.insert(best.rankedDoc)
		}
	}
}

// findBestMember skips the members whose bound is not competitive if competitiveOnly is set.
func (w *searchWorker) findBestMember(location memberRange, competitiveOnly bool) (best rankedMember, isFound bool) {
	members := w.listMembers(location)

	for i := range members {
		member := &members[i]
		bound := member.getBound()

		if isFound && !best.isUnbuyable && (sortPosition{tier: best.tier, key: best.sortKey}).precedes(bound) {
			continue
		}

		if competitiveOnly && (sortPosition{tier: w.topK.threshold.tier, key: w.topK.threshold.sortKey}).precedes(bound) {
			continue
		}

		ranked := w.rankMember(member)
		if !isFound || cmp.Or(ranked.compareSortValues(&best), cmp.Compare(ranked.productNumber, best.productNumber)) < 0 {
			best = ranked
			isFound = true
		}
	}

	return best, isFound
}

// setMemberState sets the product state of the offer filter, and returns the index of the member's segment.
func (w *searchWorker) setMemberState(member *groupMember) int32 {
	span := &w.sharedMembers.spans[member.spanIndex]
	w.offerFilter.setProductState(span.currency, span.isStale)

	return span.segmentIndex
}

func (w *searchWorker) rankMember(member *groupMember) rankedMember {
	segmentIndex := w.setMemberState(member)

	var ranked rankedMember

	if w.Sort == SortByRelevance {
		ranked.rankedDoc = w.rankByScore(segmentIndex, member.doc, member.score+w.baseScore)
	} else {
		offer := w.selectHitOffer(segmentIndex, member.doc)
		ranked.rankedDoc = w.rankByHitOffer(segmentIndex, member.doc, &offer)
		ranked.isUnbuyable = !w.offerFilter.isBuyable(&offer)
	}

	return ranked
}

// rescoreGroup returns the member of a group that has the best score including the title boost.
func (w *searchWorker) rescoreGroup(title *matchedTitle, location memberRange) rankedDoc {
	var best rankedDoc

	members := w.listMembers(location)
	for i := range members {
		ranked := w.rankMember(&members[i]).rankedDoc
		ranked.members = location
		w.applyTitleBoost(title, &ranked)

		if i == 0 || ranked.compare(&best) < 0 {
			best = ranked
		}
	}

	return best
}

// hitCandidate is a member with the offer that its hit would show.
type hitCandidate struct {
	rankedMember
	offer    segment.Offer  // with its price in currency
	currency model.Currency // in which the price is compared
}

// selectHitMember points ranked, the best member of a group, to the member that the hit shows: the cheapest of those
// that tie for the sort, and for SortByRelevance the cheapest of all.
func (w *searchWorker) selectHitMember(ranked *rankedDoc) {
	members := w.listMembers(ranked.members)
	if len(members) == 1 {
		return
	}

	reader := w.Readers[ranked.segmentIndex]
	bestCurrency := reader.Runs[reader.DocValues()[ranked.doc].RunIndex].Currency

	position := sortPosition{tier: ranked.tier, key: ranked.sortKey}

	var (
		best    hitCandidate
		isFound bool
	)

	for i := range members {
		member := &members[i]
		if w.Sort != SortByRelevance && position.precedes(member.getBound()) {
			continue
		}

		candidate := w.buildHitCandidate(member)
		if !isFound || w.compareHitCandidates(&candidate, &best, bestCurrency) < 0 {
			best = candidate
			isFound = true
		}
	}

	ranked.segmentIndex = best.segmentIndex
	ranked.doc = best.doc
}

func (w *searchWorker) buildHitCandidate(member *groupMember) hitCandidate {
	filter := w.offerFilter
	segmentIndex := w.setMemberState(member)

	candidate := hitCandidate{offer: w.selectHitOffer(segmentIndex, member.doc), currency: filter.currency}
	candidate.rankedDoc = w.rankByHitOffer(segmentIndex, member.doc, &candidate.offer)
	candidate.isUnbuyable = !filter.isBuyable(&candidate.offer)

	if w.Sort == SortByRelevance {
		candidate.sortKey = 0
	}

	if filter.exchangeRate != 0 {
		candidate.offer.Price = filter.convertUnits(candidate.offer.Price)
		candidate.currency = w.ConvertTo
	}

	// A stale price is no better than an excluded one.
	candidate.offer.IsRanked = candidate.offer.IsRanked && !filter.isStale

	return candidate
}

// compareHitCandidates compares prices only within one currency. The preferred currency comes first, then
// bestCurrency, and the unknown currency last.
func (w *searchWorker) compareHitCandidates(a, b *hitCandidate, bestCurrency model.Currency) int {
	order := cmp.Or(a.compareSortValues(&b.rankedMember), compareFalseFirst(!a.offer.IsRanked, !b.offer.IsRanked))
	if order != 0 {
		return order
	}

	if a.currency != b.currency {
		return cmp.Or(
			compareFalseFirst(a.currency == "", b.currency == ""),
			compareFalseFirst(a.currency != w.preferredCurrency, b.currency != w.preferredCurrency),
			compareFalseFirst(a.currency != bestCurrency, b.currency != bestCurrency),
			cmp.Compare(a.currency, b.currency),
		)
	}

	return cmp.Or(cmp.Compare(computePriceRank(&a.offer), computePriceRank(&b.offer)), cmp.Compare(a.productNumber, b.productNumber))
}
