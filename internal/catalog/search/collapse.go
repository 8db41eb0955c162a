package search

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// The workers of a collapsed search filter and score products as in any search, and add each passing one as a member to
// the partition of its group. A partition fits in the CPU cache. One worker sorts it by group and counts the facets of
// its groups.

// memberBatchSize is the number of members that a worker adds to the partitions at a time.
const memberBatchSize = 1024

// groupMember is a product that passes the filters. It repeats the doc values that are read in the order of groups.
type groupMember struct {
	groupKey                  uint64
	boundKey                  float64 // see getBound
	facetMask                 segment.FacetMask
	productNumber             uint32
	spanIndex                 int32
	score                     float32 // of the text, for SortByRelevance
	shopOrdinal, brandOrdinal int32
	attributeList             int32 // of all its offers
	doc                       segment.DocID
	categoryList              uint16
	boundTier                 uint8
}

// getBound returns a position that the member does not precede.
func (m *groupMember) getBound() sortPosition {
	return sortPosition{key: m.boundKey, tier: m.boundTier}
}

// memberRange locates the members of a group in a sorted partition.
type memberRange struct{ partitionIndex, start, end int32 }

// matchedGroup is a product group with at least one member.
type matchedGroup struct {
	bound            sortPosition // no member precedes it
	minProductNumber uint32
	memberRange
}

type memberPartition struct {
	members []groupMember
	groups  []matchedGroup
}

// memberPartitions holds the members of all workers.
type memberPartitions struct {
	mutex      sync.Mutex // held by a worker that adds members
	spans      []docSpan
	partitions []*memberPartition // their number is a power of two
}

// collapseBuffers is the scratch memory of one worker of a collapsed search.
type collapseBuffers struct {
	memberBuffer            []groupMember
	groupTable              groupTable
	groupIndexes, groupEnds []int32
}

// partitionPool holds single partitions, so that the memory of a rare broad search is not kept alive by the frequent
// narrow ones, and searches of all sizes share the rest.
var partitionPool = sync.Pool{New: func() any { return &memberPartition{members: make([]groupMember, 0, memberBatchSize)} }}

// acquirePartitions returns at least minCount empty partitions.
func acquirePartitions(minCount int) *memberPartitions {
	partitions := make([]*memberPartition, 1<<bits.Len(uint(minCount-1)))
	for i := range partitions {
		partitions[i] = partitionPool.Get().(*memberPartition)
	}

	return &memberPartitions{partitions: partitions}
}

func (p *memberPartitions) release() {
	for _, partition := range p.partitions {
		partition.members = partition.members[:0]
		partitionPool.Put(partition)
	}
}

// add adds members, which are the documents of span.
func (p *memberPartitions) add(span docSpan, members []groupMember) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	for i := range members {
		member := &members[i]
		member.spanIndex = int32(len(p.spans))

		// A groupTable uses the lower half of the key.
		hash := uint32(member.groupKey >> 32)
		if member.groupKey == index.NoGroup {
			hash = member.productNumber
		}

		partition := p.partitions[int(hash)&(len(p.partitions)-1)]
		partition.members = append(partition.members, *member)
	}

	p.spans = append(p.spans, span)
}

func (e *queryExecution) listMembers(location memberRange) []groupMember {
	return e.sharedMembers.partitions[location.partitionIndex].members[location.start:location.end]
}

// collectMembers adds the documents of spans, which must be the worker's last, to their partitions.
func (w *searchWorker) collectMembers(segmentIndex int, spans []docSpan) {
	if w.Sort == SortByRelevance {
		w.scoreSegment(segmentIndex, spans)
	}

	masks := w.facetMaskBuffer

	for _, span := range spans {
		w.offerFilter.setProductState(span.currency, span.isStale)

		for docs := range slices.Chunk(span.docs, memberBatchSize) {
			members := w.loadMembers(w.Readers[segmentIndex], docs)

			// Only these searches have a mask for every document.
			if w.Facets || w.Sort == SortByUnitPrice {
				for i := range members {
					members[i].facetMask = masks[i]
				}

				masks = masks[len(members):]
			}

			w.sharedMembers.add(span, members)
		}
	}
}

// loadMembers returns docs as members without facet masks, and resets their scores. They must have the product state of
// the offer filter. The result is valid until the next use of memberBuffer.
func (w *searchWorker) loadMembers(reader *index.Reader, docs []segment.DocID) []groupMember {
	docValues := reader.DocValues()

	members := slices.Grow(w.memberBuffer[:0], len(docs))[:len(docs)]
	w.memberBuffer = members

	// Setting the fields in place is much faster than copying a composite literal.
	for i, doc := range docs {
		values := &docValues[doc]

		member := &members[i]
		member.groupKey = values.GroupKey
		member.facetMask = 0
		member.productNumber = values.ProductNumber
		member.score = w.scores[doc]
		member.shopOrdinal = reader.Runs[values.RunIndex].Ordinal
		member.attributeList = int32(values.AttributeList)
		member.doc = doc
		member.categoryList = values.CategoriesOrdinal

		if w.Facets {
			member.brandOrdinal = reader.Ordinals().Brands[values.BrandOrdinal]
		}

		w.scores[doc] = 0
	}

	w.setMemberBounds(reader, members)

	if w.HidesGroups != nil {
		w.ungroupHiddenMembers(reader, members)
	}

	return members
}

// ungroupHiddenMembers makes a group of each member whose shop hides its groups.
func (w *searchWorker) ungroupHiddenMembers(reader *index.Reader, members []groupMember) {
	var (
		run        *index.ShopRun
		hidesGroup bool
	)

	for i := range members {
		if doc := members[i].doc; run == nil || int32(doc) >= run.End {
			run = &reader.Runs[reader.DocValues()[doc].RunIndex]
			hidesGroup = w.hidesGroups(run)
		}

		if hidesGroup {
			members[i].groupKey = index.NoGroup
		}
	}
}

func (q *Query) hidesGroups(run *index.ShopRun) bool {
	return q.HidesGroups != nil && q.HidesGroups(run.Shop.Shop)
}

// buildGroups sorts all partitions, and returns the number of groups. It counts each facet
// value once for each group that has a member with it, which replaces the counts of products that the filters produced.
func (e *queryExecution) buildGroups() int {
	e.forEachWorker(func(workerIndex int, worker *searchWorker) {
		worker.aggregateCounts = newAggregateCounts()
		counter := worker.newGroupFacetCounter()

		for i := workerIndex; i < len(e.sharedMembers.partitions); i += len(e.workers) {
			worker.sortPartition(int32(i))
			counter.countGroups(e.sharedMembers.partitions[i].groups)
		}

		counter.flushCurrencyCounts()
	})

	e.aggregateCounts = newAggregateCounts()
	for _, worker := range e.workers {
		e.mergeCounts(&worker.aggregateCounts)
	}

	groupCount := 0
	for _, partition := range e.sharedMembers.partitions {
		groupCount += len(partition.groups)
	}

	return groupCount
}

// sortPartition makes the members of each group of a partition adjacent with a counting sort, and sets its groups.
func (w *searchWorker) sortPartition(partitionIndex int32) {
	partition := w.sharedMembers.partitions[partitionIndex]
	members := partition.members
	b := &w.collapseBuffers

	b.groupTable.reset(len(members))
	b.groupIndexes = b.groupIndexes[:0]
	b.groupEnds = append(b.groupEnds[:0], make([]int32, len(members))...)

	for i := range members {
		groupIndex := b.groupTable.getOrAssignIndex(members[i].groupKey)
		b.groupIndexes = append(b.groupIndexes, groupIndex)
		b.groupEnds[groupIndex]++
	}

	ends := b.groupEnds[:b.groupTable.countKeys()]

	var start int32
	for i, memberCount := range ends {
		ends[i] = start
		start += memberCount
	}

	sorted := slices.Grow(b.memberBuffer[:0], len(members))[:len(members)]
	for i, groupIndex := range b.groupIndexes {
		sorted[ends[groupIndex]] = members[i]
		ends[groupIndex]++
	}

	copy(members, sorted)
	b.memberBuffer = sorted

	partition.groups = slices.Grow(partition.groups[:0], len(ends))
	location := memberRange{partitionIndex: partitionIndex}

	for _, end := range ends {
		location.start = location.end
		location.end = end
		partition.groups = append(partition.groups, newMatchedGroup(location, members[location.start:end]))
	}
}

func newMatchedGroup(location memberRange, members []groupMember) matchedGroup {
	group := matchedGroup{bound: members[0].getBound(), minProductNumber: members[0].productNumber, memberRange: location}

	for i := 1; i < len(members); i++ {
		group.minProductNumber = min(group.minProductNumber, members[i].productNumber)

		if bound := members[i].getBound(); bound.precedes(group.bound) {
			group.bound = bound
		}
	}

	return group
}
