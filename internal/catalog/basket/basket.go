// Package basket finds the cheapest way to order a list of items from several shops. It uses no database, and all
// amounts of one call must have the same currency.
//
// The rules:
//   - The whole quantity of an item is ordered from one shop, and a shop gets at most one order.
//   - Each offer has its own shipping terms. An order ships at the highest cost among its offers whose threshold the
//     subtotal does not reach.
//   - An offer whose shipping would be unknown is used only for an item that no shop offers with known shipping.
//   - Of a shop's offers of one item, only the cheapest is considered, and one with known shipping is preferred.
//
// The result is always the exact minimum. Under these rules two orders from one shop never cost less than their union,
// so the task is a set partitioning problem: cost_table.go computes the cheapest single order for each subset of the
// items, lower_bound.go solves the linear relaxation, and partition.go searches the subsets that its bound leaves.
package basket

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
)

// Limits of one call.
const (
	MaxItems    = 20  // time and memory double with each item
	MaxShops    = 200 // counted after the removal of shops that cannot be part of the cheapest plan
	MaxQuantity = 999
)

// Item is one product to order. It needs at least one offer.
type Item struct {
	Quantity int
	Offers   []Offer
}

// Offer is the price of one unit of an item in one shop. ShippingCost and FreeShippingThreshold may be unknown.
type Offer struct {
	Shop                                       string
	Price, ShippingCost, FreeShippingThreshold model.Amount
}

// Line is one item of an order.
type Line struct {
	ItemIndex, OfferIndex int
	Total                 model.Amount // the price times the quantity
}

// Order is what to buy from one shop. Shipping and Total are unknown if the shipping of any line is.
type Order struct {
	Shop                      string
	Lines                     []Line
	Subtotal, Shipping, Total model.Amount
}

// Plan is the cheapest way to order all items.
type Plan struct {
	Orders     []Order      // in descending order of subtotal
	Total      model.Amount // unknown if the shipping of any order is
	KnownTotal model.Amount // all subtotals, and the shipping that is known

	// BestSingleOrder is the cheapest order of all items from one shop with known shipping, or nil.
	BestSingleOrder *Order
	Saving          model.Amount // against BestSingleOrder; unknown without one
}

// solverSlots bounds the memory of concurrent calls, each of which needs up to 40 MB.
var solverSlots = make(chan struct{}, runtime.GOMAXPROCS(0))

// Optimize returns the cheapest plan. It returns apperr.Invalid for input that is past a limit.
func Optimize(ctx context.Context, items []Item) (*Plan, error) {
	if err := validateItems(items); err != nil {
		return nil, err
	}

	candidates := selectCandidates(items)
	bestSingleOrder := findBestSingleOrder(items, candidates)

	problem := newProblem(removeDominatedCandidates(candidates))
	if len(problem.shops) > MaxShops {
		return nil, apperr.Invalid.Errorf("items: %d shops compete for these items; the limit is %d", len(problem.shops), MaxShops)
	}

	select {
	case solverSlots <- struct{}{}:
		defer func() { <-solverSlots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	orders, err := problem.solve(ctx)
	if err != nil {
		return nil, err
	}

	return buildPlan(items, orders, bestSingleOrder), nil
}

// validateItems also ensures that every possible total is a valid amount, which rules out integer overflow.
func validateItems(items []Item) error {
	if len(items) > MaxItems {
		return apperr.Invalid.Errorf("items: got %d different items; the limit is %d", len(items), MaxItems)
	}

	var maxTotal int64
	for index, item := range items {
		if item.Quantity < 1 || item.Quantity > MaxQuantity {
			return apperr.Invalid.Errorf("items[%d].quantity: got %d; expected 1 to %d", index, item.Quantity, MaxQuantity)
		}

		if len(item.Offers) == 0 || slices.ContainsFunc(item.Offers, func(offer Offer) bool { return !offer.Price.IsKnown() }) {
			return apperr.Invalid.Errorf("items[%d]: expected at least one offer, and a price for each", index)
		}

		var maxCost int64
		for _, offer := range item.Offers {
			maxCost = max(maxCost, offer.Price.Units()*int64(item.Quantity)+offer.ShippingCost.Units())
		}

		maxTotal += maxCost
		if !model.AmountFromUnits(maxTotal).IsKnown() {
			return apperr.Invalid.Errorf("items[%d]: the total may reach ten billion, which is the limit of an amount", index)
		}
	}

	return nil
}

// buildOrder returns the order of the given candidates, which belong to one shop.
func buildOrder(items []Item, candidates []candidate) Order {
	order := Order{Shop: candidates[0].shop}

	var subtotal int64
	for _, line := range candidates {
		subtotal += line.total
		order.Lines = append(order.Lines, Line{ItemIndex: line.itemIndex, OfferIndex: line.offerIndex, Total: model.AmountFromUnits(line.total)})
	}

	slices.SortFunc(order.Lines, func(a, b Line) int { return cmp.Compare(a.ItemIndex, b.ItemIndex) })
	order.Subtotal = model.AmountFromUnits(subtotal)

	var shipping int64
	for _, line := range candidates {
		if subtotal >= line.threshold {
			continue
		}

		cost := items[line.itemIndex].Offers[line.offerIndex].ShippingCost
		if !cost.IsKnown() {
			return order
		}

		shipping = max(shipping, cost.Units())
	}

	order.Shipping = model.AmountFromUnits(shipping)
	order.Total = model.AmountFromUnits(subtotal + shipping)

	return order
}

func findBestSingleOrder(items []Item, candidates [][]candidate) *Order {
	var best *Order
	for _, lines := range groupByShop(candidates) {
		if len(lines) < len(items) {
			continue
		}

		order := buildOrder(items, lines)
		if order.Total.IsKnown() && (best == nil || best.Total.IsGreaterThan(order.Total)) {
			best = &order
		}
	}

	return best
}

func buildPlan(items []Item, orders [][]candidate, bestSingleOrder *Order) *Plan {
	plan := &Plan{BestSingleOrder: bestSingleOrder}

	var knownTotal int64
	for _, lines := range orders {
		order := buildOrder(items, lines)
		knownTotal += order.Subtotal.Units() + order.Shipping.Units()
		plan.Orders = append(plan.Orders, order)
	}

	slices.SortFunc(plan.Orders, func(a, b Order) int { return cmp.Or(b.Subtotal.Compare(a.Subtotal), cmp.Compare(a.Shop, b.Shop)) })
	plan.KnownTotal = model.AmountFromUnits(knownTotal)

	if slices.ContainsFunc(plan.Orders, func(order Order) bool { return !order.Shipping.IsKnown() }) {
		return plan
	}

	plan.Total = plan.KnownTotal
	if bestSingleOrder != nil {
		plan.Saving = model.AmountFromUnits(bestSingleOrder.Total.Units() - knownTotal)
	}

	return plan
}
