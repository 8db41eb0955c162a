package basket

import (
	"cmp"
	"maps"
	"slices"
)

// infinity is above every valid amount, also after scaling, and several of it add up without overflow.
const infinity int64 = 1 << 60

// candidate is an offer that a plan may use. Amounts are in the units of model.Amount.
type candidate struct {
	itemIndex, offerIndex int
	shop                  string
	total                 int64 // the price times the quantity
	fee                   int64 // the shipping cost below threshold; infinity if the offer must not be used there
	threshold             int64 // infinity if there is none
}

// computeCostAlone returns the cost of an order that has only this line.
func (c candidate) computeCostAlone() int64 {
	if c.total >= c.threshold {
		return c.total
	}

	return c.total + c.fee
}

// selectCandidates returns at most one candidate for each item and shop.
func selectCandidates(items []Item) [][]candidate {
	selected := make([][]candidate, len(items))
	for itemIndex, item := range items {
		candidates := listCandidates(itemIndex, item)

		slices.SortStableFunc(candidates, func(a, b candidate) int {
			return cmp.Or(
				cmp.Compare(a.shop, b.shop),
				cmp.Compare(a.computeCostAlone()/infinity, b.computeCostAlone()/infinity), // known shipping first
				cmp.Compare(a.total, b.total),
				cmp.Compare(a.fee, b.fee),
			)
		})

		selected[itemIndex] = slices.CompactFunc(candidates, func(a, b candidate) bool { return a.shop == b.shop })
	}

	return selected
}

// listCandidates applies the rule for unknown shipping. At least one candidate of the result has a finite cost alone.
func listCandidates(itemIndex int, item Item) []candidate {
	candidates := make([]candidate, len(item.Offers))
	for offerIndex, offer := range item.Offers {
		line := candidate{
			itemIndex:  itemIndex,
			offerIndex: offerIndex,
			shop:       offer.Shop,
			total:      offer.Price.Units() * int64(item.Quantity),
			fee:        infinity,
			threshold:  infinity,
		}

		if offer.ShippingCost.IsKnown() {
			line.fee = offer.ShippingCost.Units()
		}

		if offer.FreeShippingThreshold.IsKnown() {
			line.threshold = offer.FreeShippingThreshold.Units()
		}

		candidates[offerIndex] = line
	}

	if findLowestCostAlone(candidates) < infinity {
		return slices.DeleteFunc(candidates, func(line candidate) bool { return line.fee == infinity && line.threshold == infinity })
	}

	// No shop has known shipping for this item, so only its prices can be compared.
	for index := range candidates {
		candidates[index].fee = 0
	}

	return candidates
}

func findLowestCostAlone(candidates []candidate) int64 {
	lowest := infinity
	for _, line := range candidates {
		lowest = min(lowest, line.computeCostAlone())
	}

	return lowest
}

// removeDominatedCandidates removes each candidate that costs more than a separate order of its item, even if it is
// credited with the shipping that it can save by raising its shop's subtotal to a threshold.
func removeDominatedCandidates(candidates [][]candidate) [][]candidate {
	maxSavingByShop := map[string]int64{}
	for _, line := range slices.Concat(candidates...) {
		if line.threshold < infinity {
			maxSavingByShop[line.shop] = max(maxSavingByShop[line.shop], line.fee)
		}
	}

	remaining := make([][]candidate, len(candidates))
	for itemIndex, lines := range candidates {
		lowestCostAlone := findLowestCostAlone(lines)
		remaining[itemIndex] = slices.DeleteFunc(slices.Clone(lines), func(line candidate) bool {
			return line.total-maxSavingByShop[line.shop] > lowestCostAlone
		})
	}

	return remaining
}

// groupByShop returns the candidates of each shop, sorted by shop name.
func groupByShop(candidates [][]candidate) [][]candidate {
	linesByShop := map[string][]candidate{}
	for _, line := range slices.Concat(candidates...) {
		linesByShop[line.shop] = append(linesByShop[line.shop], line)
	}

	var groups [][]candidate
	for _, shop := range slices.Sorted(maps.Keys(linesByShop)) {
		groups = append(groups, linesByShop[shop])
	}

	return groups
}
