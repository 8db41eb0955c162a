package basket

import (
	"cmp"
	"context"
	"slices"
)

// itemSet is a bit set of items.
type itemSet = uint32

// costScale multiplies all costs, so that rounding the dual values to integers loses less than one unit of money.
// Each shipping fee is raised by 1, so the remainder of a scaled cost is its number of orders that pay shipping.
const costScale = 64

func countPaidOrders(cost int64) int64 { return cost & (costScale - 1) }

// problem is the input of the solver. Its costs are scaled, and exclude each item's lowest price, which every plan pays.
type problem struct {
	itemCount   int
	shops       []shop
	granularity int64 // divides the cost of every plan, apart from its count of paid orders
}

type shop struct {
	items itemSet
	lines []shopLine // in descending order of fee

	// An order pays the highest fee of its lines below minThreshold, and none from maxThreshold on.
	minThreshold, maxThreshold int64
}

type shopLine struct {
	candidate
	item                   itemSet
	scaledPrice, scaledFee int64
}

func newProblem(candidates [][]candidate) *problem {
	p := &problem{itemCount: len(candidates)}

	// The search branches on the highest bit first, and is smallest if that is the item with the fewest candidates.
	ranked := slices.Clone(candidates)
	slices.SortStableFunc(ranked, func(a, b []candidate) int { return cmp.Compare(len(b), len(a)) })

	bits := make([]itemSet, len(candidates))
	lowestTotals := make([]int64, len(candidates))

	for rank, lines := range ranked {
		cheapest := slices.MinFunc(lines, func(a, b candidate) int { return cmp.Compare(a.total, b.total) })
		bits[cheapest.itemIndex] = 1 << rank
		lowestTotals[cheapest.itemIndex] = cheapest.total
	}

	for _, lines := range groupByShop(candidates) {
		slices.SortStableFunc(lines, func(a, b candidate) int { return cmp.Compare(b.fee, a.fee) })
		current := shop{minThreshold: infinity}

		for _, source := range lines {
			line := shopLine{candidate: source, item: bits[source.itemIndex], scaledFee: infinity}
			line.scaledPrice = (source.total - lowestTotals[source.itemIndex]) * costScale
			p.granularity = computeGCD(p.granularity, line.scaledPrice)

			if source.fee < infinity {
				line.scaledFee = source.fee*costScale + min(source.fee, 1)
				p.granularity = computeGCD(p.granularity, source.fee*costScale)
			}

			current.addLine(line)
		}

		p.shops = append(p.shops, current)
	}

	p.granularity = max(p.granularity, costScale)

	return p
}

func computeGCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}

	return a
}

func (s *shop) addLine(line shopLine) {
	s.items |= line.item
	s.lines = append(s.lines, line)
	s.minThreshold = min(s.minThreshold, line.threshold)
	s.maxThreshold = max(s.maxThreshold, line.threshold)
}

// solve returns the lines of each order of the cheapest plan.
func (p *problem) solve(ctx context.Context) ([][]candidate, error) {
	if p.itemCount == 0 {
		return nil, nil
	}

	costs, err := p.buildCostTable(ctx)
	if err != nil {
		return nil, err
	}

	parts, err := findCheapestPartition(ctx, costs, p.granularity)
	if err != nil {
		return nil, err
	}

	var orders [][]candidate
	for _, part := range mergeParts(parts, costs) {
		orders = append(orders, p.selectLines(part, costs[part]))
	}

	return orders, nil
}

// mergeParts joins parts while that costs nothing. It reduces the order count, and leaves no shop with two orders.
func mergeParts(parts []itemSet, costs []int64) []itemSet {
	for i, first := range parts {
		for j, second := range parts[:i] {
			if costs[first|second] <= costs[first]+costs[second] {
				parts[j] |= first
				return mergeParts(slices.Delete(parts, i, i+1), costs)
			}
		}
	}

	return parts
}

// selectLines returns the lines of the first shop that sells items at cost.
func (p *problem) selectLines(items itemSet, cost int64) []candidate {
	for _, current := range p.shops {
		if current.items&items != items {
			continue
		}

		var lines []candidate
		var subtotal, price int64

		for _, line := range current.lines {
			if line.item&items != 0 {
				lines = append(lines, line.candidate)
				subtotal += line.total
				price += line.scaledPrice
			}
		}

		if price+current.computeFee(items, subtotal) == cost {
			return lines
		}
	}

	panic("basket: the cost table has a cost that no shop offers")
}
