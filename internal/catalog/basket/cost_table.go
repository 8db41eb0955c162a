package basket

import (
	"context"
	"slices"
)

// blockBits splits an item set into a low and a high half, so that a sum over its items takes two table lookups.
const (
	blockBits = 10
	blockSize = 1 << blockBits
)

// partialOrder is a subset of one shop's lines within one half of the items.
type partialOrder struct {
	items                               itemSet
	subtotal, scaledPrice, maxScaledFee int64
}

// buildCostTable returns, for each set of items, the cost of the cheapest order from one shop, or infinity.
func (p *problem) buildCostTable(ctx context.Context) ([]int64, error) {
	costs := slices.Repeat([]int64{infinity}, 1<<p.itemCount)

	var lowHalves, highHalves []partialOrder
	for index := range p.shops {
		if err := ctx.Err(); err != nil {
			return nil, err
		}

		current := &p.shops[index]
		lowHalves = current.appendPartialOrders(lowHalves[:0], blockSize-1)
		highHalves = current.appendPartialOrders(highHalves[:0], ^itemSet(blockSize-1))

		for _, high := range highHalves {
			current.updateCosts(costs[high.items:], high, lowHalves)
		}
	}

	costs[0] = 0

	return costs, nil
}

// appendPartialOrders appends every subset of the shop's lines within half to orders, which must be empty.
func (s *shop) appendPartialOrders(orders []partialOrder, half itemSet) []partialOrder {
	orders = append(orders, partialOrder{})
	for _, line := range s.lines {
		if line.item&half == 0 {
			continue
		}

		for _, order := range orders {
			orders = append(orders, partialOrder{
				items:        order.items | line.item,
				subtotal:     order.subtotal + line.total,
				scaledPrice:  order.scaledPrice + line.scaledPrice,
				maxScaledFee: max(order.maxScaledFee, line.scaledFee),
			})
		}
	}

	return orders
}

// updateCosts lowers the costs in block, which is indexed by the low half. This loop dominates the running time.
func (s *shop) updateCosts(block []int64, high partialOrder, lowHalves []partialOrder) {
	missingSubtotal := s.minThreshold - high.subtotal

	for _, low := range lowHalves {
		price := high.scaledPrice + low.scaledPrice
		belowThresholdMask := (low.subtotal - missingSubtotal) >> 63 // avoids a branch that cannot be predicted

		if price+max(high.maxScaledFee, low.maxScaledFee)&belowThresholdMask < block[low.items] {
			cost := price + s.computeFee(high.items|low.items, high.subtotal+low.subtotal)
			block[low.items] = min(block[low.items], cost)
		}
	}
}

// computeFee returns the scaled shipping cost of an order of items.
func (s *shop) computeFee(items itemSet, subtotal int64) int64 {
	if subtotal >= s.maxThreshold {
		return 0
	}

	for index := range s.lines {
		line := &s.lines[index]
		if line.item&items != 0 && subtotal < line.threshold {
			return line.scaledFee
		}
	}

	return 0
}

// subsetSums stores the sum of one value per item over any item set.
type subsetSums[Value int64 | float64] struct {
	low, high [blockSize]Value
}

func (s *subsetSums[Value]) setValues(values []Value) {
	for index, value := range values {
		half := &s.low
		if index >= blockBits {
			half = &s.high
		}

		bit := 1 << (index % blockBits)
		for subset := range bit {
			half[bit|subset] = half[subset] + value
		}
	}
}

func (s *subsetSums[Value]) getSum(items itemSet) Value {
	return s.low[items%blockSize] + s.high[items>>blockBits%blockSize]
}
