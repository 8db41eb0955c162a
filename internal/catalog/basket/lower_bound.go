package basket

import (
	"math"
)

const (
	// minPartCount is the least number of parts that the bound assumes. Smaller partitions are enumerated, and
	// excluding them closes most of the relaxation's gap where prices are nearly equal.
	minPartCount = 3

	// Past these limits the bound is weaker, but still valid.
	maxPricingPasses = 30
	maxPivotsPerPass = 400
)

// lowerBound is a feasible solution of the dual problem: no set of items costs less than its items' values plus
// partValue, plus paidValue if its order pays shipping.
type lowerBound struct {
	itemValues           subsetSums[int64]
	partValue, paidValue int64 // never negative
	minPaidCount         int64 // of every partition into at least minPartCount parts
}

// computeMinCost bounds the cost of a partition whose parts so far cost spent, and that has at least partCount more.
func (b *lowerBound) computeMinCost(spent int64, remaining itemSet, partCount int64) int64 {
	missingPaidCount := max(0, b.minPaidCount-countPaidOrders(spent))

	return spent + b.itemValues.getSum(remaining) + partCount*b.partValue + missingPaidCount*b.paidValue
}

func (b *lowerBound) computeReducedCost(part itemSet, cost int64) int64 {
	return cost - b.itemValues.getSum(part) - b.partValue - countPaidOrders(cost)*b.paidValue
}

// computeMinPaidCount rounds up the relaxation's least number of orders that pay shipping. Without this cut, the
// relaxation saves a fraction of a fee, which can far exceed all differences between prices.
func computeMinPaidCount(costs []int64) int64 {
	const unit = 1 << 20

	counts := make([]int64, len(costs))
	for part, cost := range costs {
		counts[part] = cost&infinity | countPaidOrders(cost)*unit
	}

	minCount := computeLowerBound(counts, 0).computeMinCost(0, itemSet(len(costs)-1), minPartCount)

	return max(0, (minCount+unit-1)/unit)
}

// computeLowerBound solves the linear relaxation by column generation. Floating point only guides the choice of the
// values: they are made feasible in integers, so a rounding error cannot change the result of the search.
func computeLowerBound(costs []int64, minPaidCount int64) *lowerBound {
	program := newLinearProgram(costs, minPaidCount)
	bound := &lowerBound{minPaidCount: minPaidCount}
	values := make([]int64, program.itemCount)

	var columns []itemSet
	for passNumber := 1; ; passNumber++ {
		for index := range values {
			values[index] = roundDual(program.duals[index])
		}

		bound.itemValues.setValues(values)
		bound.partValue = max(0, roundDual(program.duals[program.itemCount]))
		bound.paidValue = max(0, roundDual(program.duals[program.itemCount+1]))

		violatedSets, maxViolation := bound.findViolatedSets(costs)
		if maxViolation <= 1 || passNumber == maxPricingPasses {
			for index := range values {
				values[index] -= maxViolation
			}

			bound.itemValues.setValues(values)

			return bound
		}

		columns = append(columns, violatedSets...)
		program.optimize(columns)
	}
}

// roundDual rounds down, into a range in which no sum of dual values overflows.
func roundDual(value float64) int64 {
	const maxMagnitude = float64(infinity >> 10)

	if math.IsNaN(value) {
		return 0
	}

	return int64(math.Floor(min(max(value, -maxMagnitude), maxMagnitude)))
}

// findViolatedSets returns the set with the lowest negative reduced cost in each block, and the largest violation.
func (b *lowerBound) findViolatedSets(costs []int64) (sets []itemSet, maxViolation int64) {
	paidValue := b.paidValue

	for start := 0; start < len(costs); start += blockSize {
		blockValue := b.itemValues.getSum(itemSet(start)) + b.partValue
		lowest, lowestIndex := blockValue, -1

		for index, cost := range costs[start:min(start+blockSize, len(costs))] {
			remainder := cost - b.itemValues.low[index%blockSize] - countPaidOrders(cost)*paidValue
			if remainder < lowest && start+index > 0 {
				lowest, lowestIndex = remainder, index
			}
		}

		if lowestIndex >= 0 {
			sets = append(sets, itemSet(start+lowestIndex))
			maxViolation = max(maxViolation, blockValue-lowest)
		}
	}

	return sets, maxViolation
}
