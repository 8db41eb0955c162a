package basket

import (
	"context"
	"math"
	"math/bits"
	"slices"
)

// Passes with a growing cost limit find a good partition before the pass that proves it. A pass over n items takes
// about 3^(n-1) steps at most, and these limits on the steps of earlier passes bound the work for any input.
const (
	maxStepsPerSetWithoutCut = 4        // most inputs need fewer, and so skip the two linear programs of the cut
	maxStepsBeforeProof      = 64 << 20 // the next pass has no limit but the best partition
	depthFirstSteps          = 1 << 20  // at the start of each pass; they find a partition early among many equal costs

	firstLimitShift = 14 // the first limit is above the lower bound by the gap divided by this power of two
)

// partitionSearch is dynamic programming over the sets of remaining items. Each step removes a part that contains the
// highest remaining item, and skips the parts that the lower bound rules out.
type partitionSearch struct {
	costs       []int64
	allItems    itemSet
	granularity int64
	bound       *lowerBound
	parts       *partIndex

	// By set of remaining items, which never has the highest item.
	isReached []uint64  // a bit set
	spent     []int64   // the lowest known cost of all other items
	lastParts []itemSet // the part whose removal gave spent

	bestCost  int64
	bestParts []itemSet
	costLimit int64 // the pass finds the cheapest partition that costs at most this

	stepCount     int
	depthFirstEnd int // the stepCount up to which a reached set is also expanded at once
}

// findCheapestPartition returns disjoint sets that cover all items at the lowest sum of costs.
func findCheapestPartition(ctx context.Context, costs []int64, granularity int64) ([]itemSet, error) {
	s := &partitionSearch{costs: costs, allItems: itemSet(len(costs) - 1), granularity: granularity}
	s.findInitialPartition()

	if bits.OnesCount32(s.allItems) < minPartCount || s.computeImprovedCost() < 0 {
		return s.bestParts, nil
	}

	s.bound = computeLowerBound(costs, 0)

	isProven, err := s.runPasses(ctx, maxStepsPerSetWithoutCut*len(costs))
	if isProven || err != nil {
		return s.bestParts, err
	}

	if minPaidCount := computeMinPaidCount(costs); minPaidCount > 0 {
		s.bound = computeLowerBound(costs, minPaidCount)
	}

	_, err = s.runPasses(ctx, math.MaxInt)

	return s.bestParts, err
}

// runPasses reports whether it proved the best partition to be the cheapest before stepCount reached stepLimit.
func (s *partitionSearch) runPasses(ctx context.Context, stepLimit int) (bool, error) {
	minCost := s.bound.computeMinCost(0, s.allItems, minPartCount)

	gap := s.computeImprovedCost() - minCost
	if gap < 0 {
		return true, nil
	}

	if stateCount := len(s.costs) / 2; s.spent == nil {
		s.isReached = make([]uint64, (stateCount+63)/64)
		s.spent = make([]int64, stateCount)
		s.lastParts = make([]itemSet, stateCount)
	}

	s.parts = newPartIndex(s.costs, s.bound, gap)

	for searchGap := max(gap>>firstLimitShift, s.granularity); ; searchGap += searchGap / 2 {
		if s.stepCount > maxStepsBeforeProof {
			searchGap = gap
		}

		s.costLimit = min(minCost+searchGap, s.computeImprovedCost())

		isComplete, err := s.runPass(ctx, stepLimit)
		if !isComplete || s.computeImprovedCost() <= minCost+searchGap {
			return isComplete, err
		}
	}
}

// computeImprovedCost returns the highest cost of a partition that saves money against the best one.
func (s *partitionSearch) computeImprovedCost() int64 {
	return s.bestCost - countPaidOrders(s.bestCost) - s.granularity + MaxItems
}

// findInitialPartition finds the cheapest partition into one or two parts, unless one part for each item is cheaper.
func (s *partitionSearch) findInitialPartition() {
	var bestPart itemSet
	s.bestCost = infinity

	for part := range s.allItems/2 + 1 {
		if cost := s.costs[part] + s.costs[s.allItems^part]; cost < s.bestCost {
			s.bestCost, bestPart = cost, part
		}
	}

	s.bestParts = []itemSet{s.allItems ^ bestPart}
	if bestPart != 0 {
		s.bestParts = append(s.bestParts, bestPart)
	}

	var singletons []itemSet
	var cost int64

	for item := itemSet(1); item <= s.allItems; item <<= 1 {
		singletons = append(singletons, item)
		cost += s.costs[item]
	}

	if cost < s.bestCost {
		s.bestCost, s.bestParts = cost, singletons
	}
}

// runPass expands the reached sets in descending order, in which each follows all of its supersets.
// It reports whether it ended before stepCount reached stepLimit.
func (s *partitionSearch) runPass(ctx context.Context, stepLimit int) (bool, error) {
	clear(s.isReached)
	s.depthFirstEnd = s.stepCount + depthFirstSteps
	s.expand(s.allItems, 0, minPartCount)

	for wordIndex := range slices.Backward(s.isReached) {
		for bit := 63; bit >= 0 && s.isReached[wordIndex] != 0; bit-- {
			if s.isReached[wordIndex]>>bit&1 == 0 {
				continue
			}

			remaining := itemSet(wordIndex*64 + bit)
			s.expand(remaining, s.spent[remaining], 2)
		}

		if err := ctx.Err(); err != nil || s.stepCount >= stepLimit {
			return false, err
		}
	}

	return true, nil
}

// expand tries each first part of a partition of remaining into at least partCount parts.
func (s *partitionSearch) expand(remaining itemSet, spent, partCount int64) {
	slack := s.costLimit - s.bound.computeMinCost(spent, remaining, partCount)
	if slack < 0 {
		return
	}

	highestIndex := bits.Len32(remaining) - 1
	highestItem := itemSet(1) << highestIndex
	otherItems := remaining ^ highestItem
	subsetCount := 1 << bits.OnesCount32(otherItems)

	// A sequential scan of the index costs about a quarter as much per step as the enumeration of subsets.
	if parts := s.parts.listParts(highestIndex, slack); len(parts) <= 4*subsetCount {
		s.stepCount += len(parts) / 4
		for _, part := range parts {
			if part&^remaining == 0 {
				s.removePart(remaining, part, spent)
			}
		}

		return
	}

	s.stepCount += subsetCount
	for rest := otherItems; rest != 0; rest = (rest - 1) & otherItems {
		if s.parts.contains(remaining ^ rest) {
			s.removePart(remaining, remaining^rest, spent)
		}
	}
}

// removePart completes the partition with one more part, and records the rest for partitions with several.
func (s *partitionSearch) removePart(remaining, part itemSet, spent int64) {
	s.stepCount++
	rest := remaining ^ part
	spent += s.costs[part]

	minCost := s.bound.computeMinCost(spent, rest, 1)
	if rest == 0 || minCost > s.costLimit {
		return
	}

	if cost := spent + s.costs[rest]; cost < s.bestCost {
		s.bestCost = cost
		s.costLimit = min(s.costLimit, s.computeImprovedCost())
		s.bestParts = []itemSet{rest, part}

		for ; remaining != s.allItems; remaining |= s.lastParts[remaining] {
			s.bestParts = append(s.bestParts, s.lastParts[remaining])
		}
	}

	if minCost+s.bound.partValue > s.costLimit {
		return
	}

	word, bit := &s.isReached[rest/64], uint64(1)<<(rest%64)
	if *word&bit != 0 && spent >= s.spent[rest] {
		return
	}

	*word |= bit
	s.spent[rest] = spent
	s.lastParts[rest] = part

	if s.stepCount < s.depthFirstEnd {
		s.expand(rest, spent, 2)
	}
}
