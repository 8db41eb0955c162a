package basket

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
)

// newOffer takes decimals. An empty one is unknown.
func newOffer(shop, price, shippingCost, threshold string) Offer {
	return Offer{
		Shop:                  shop,
		Price:                 model.ParseAmount(price),
		ShippingCost:          model.ParseAmount(shippingCost),
		FreeShippingThreshold: model.ParseAmount(threshold),
	}
}

func newItem(quantity int, offers ...Offer) Item { return Item{Quantity: quantity, Offers: offers} }

func formatPlan(plan *Plan) string {
	var text strings.Builder
	for _, order := range plan.Orders {
		var itemIndexes []int
		for _, line := range order.Lines {
			itemIndexes = append(itemIndexes, line.ItemIndex)
		}

		fmt.Fprintf(&text, "%s%v %s+%s, ", order.Shop, itemIndexes, order.Subtotal, order.Shipping)
	}

	return text.String() + fmt.Sprintf("total %s, known %s, saving %s", plan.Total, plan.KnownTotal, plan.Saving)
}

func TestOptimizeAppliesShippingRules(t *testing.T) {
	for _, test := range []struct {
		name     string
		items    []Item
		expected string
	}{
		{"no items", nil, "total 0.00, known 0.00, saving unknown"},
		{
			"a higher price reaches a threshold exactly",
			[]Item{
				newItem(2, newOffer("a", "20", "6", "50")),
				newItem(1, newOffer("a", "10", "6", "50"), newOffer("b", "5", "0", "")),
			},
			"a[0 1] 50.00+0.00, total 50.00, known 50.00, saving 0.00",
		},
		{
			"two orders save against one",
			[]Item{
				newItem(1, newOffer("a", "30", "4", ""), newOffer("b", "40", "3", "")),
				newItem(1, newOffer("a", "35", "4", ""), newOffer("b", "20", "3", "")),
			},
			"a[0] 30.00+4.00, b[1] 20.00+3.00, total 57.00, known 57.00, saving 6.00",
		},
		{
			"an order pays the highest cost of its offers",
			[]Item{newItem(1, newOffer("a", "10", "3", "")), newItem(1, newOffer("a", "10", "9", "")), newItem(1, newOffer("a", "10", "20", "25"))},
			"a[0 1 2] 30.00+9.00, total 39.00, known 39.00, saving 0.00",
		},
		{
			"unknown shipping is used only without an alternative",
			[]Item{
				newItem(1, newOffer("a", "30", "5", ""), newOffer("b", "1", "", "")),
				newItem(1, newOffer("b", "8", "", ""), newOffer("c", "9", "", "")),
			},
			"a[0] 30.00+5.00, b[1] 8.00+unknown, total unknown, known 43.00, saving unknown",
		},
		{
			"a threshold without a cost counts once it is reached",
			[]Item{
				newItem(1, newOffer("a", "30", "5", ""), newOffer("b", "29", "", "50"), newOffer("c", "1", "", "50")),
				newItem(1, newOffer("a", "30", "5", ""), newOffer("b", "29", "", "50"), newOffer("c", "1", "", "50")),
			},
			"b[0 1] 58.00+0.00, total 58.00, known 58.00, saving 0.00",
		},
		{
			"a shop's duplicate with known shipping is preferred",
			[]Item{newItem(1, newOffer("a", "5", "", "50"), newOffer("a", "8", "2", ""), newOffer("a", "7", "2", ""))},
			"a[0] 7.00+2.00, total 9.00, known 9.00, saving 0.00",
		},
	} {
		plan, err := Optimize(t.Context(), test.items)
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}

		if actual := formatPlan(plan); actual != test.expected {
			t.Errorf("%s: got %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestOptimizeRefusesInputPastLimits(t *testing.T) {
	offer := newOffer("a", "10", "5", "")

	var competingOffers, dominatedOffers []Offer
	for index := range MaxShops + 1 {
		competingOffers = append(competingOffers, newOffer(fmt.Sprint(index), "10", "5", ""))
		dominatedOffers = append(dominatedOffers, newOffer(fmt.Sprint(index), "25", "5", "100"))
	}

	for expected, items := range map[string][]Item{
		"21 different items; the limit is 20": slices.Repeat([]Item{newItem(1, offer)}, MaxItems+1),
		"201 shops":                           {newItem(1, competingOffers...)},
		"items[1].quantity: got 0":            {newItem(1, offer), newItem(0, offer)},
		"at least one offer":                  {newItem(1)},
		"ten billion":                         {newItem(MaxQuantity, newOffer("a", "9999999998", "5", ""))},
	} {
		if _, err := Optimize(t.Context(), items); !errors.Is(err, apperr.Invalid) || !strings.Contains(err.Error(), expected) {
			t.Errorf("got error %v, expected an invalid input with %q", err, expected)
		}
	}

	if _, err := Optimize(t.Context(), []Item{newItem(1, append(dominatedOffers, offer)...)}); err != nil {
		t.Errorf("dominated shops count against the limit: %v", err)
	}
}

func TestOptimizeStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	if _, err := Optimize(ctx, []Item{newItem(1, newOffer("a", "10", "5", ""))}); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected %v", err, context.Canceled)
	}
}

// computeOrderCost is the oracle for one shop's order, given its offer of each item or nil.
// It reports false if an item that has an alternative would ship at an unknown cost.
func computeOrderCost(items []Item, offers []*Offer) (int64, bool) {
	isFree := func(offer *Offer, subtotal int64) bool {
		return offer.FreeShippingThreshold.IsKnown() && subtotal >= offer.FreeShippingThreshold.Units()
	}

	var subtotal, shipping int64
	for index, offer := range offers {
		if offer != nil {
			subtotal += offer.Price.Units() * int64(items[index].Quantity)
		}
	}

	for index, offer := range offers {
		if offer == nil || isFree(offer, subtotal) {
			continue
		}

		hasKnownShipping := func(other Offer) bool {
			return other.ShippingCost.IsKnown() || isFree(&other, other.Price.Units()*int64(items[index].Quantity))
		}

		if !offer.ShippingCost.IsKnown() && slices.ContainsFunc(items[index].Offers, hasKnownShipping) {
			return 0, false
		}

		shipping = max(shipping, offer.ShippingCost.Units())
	}

	return subtotal + shipping, true
}

// findLowestCostByBruteForce tries every assignment of the items to their offers.
func findLowestCostByBruteForce(items []Item, itemIndex int, orders map[string][]*Offer) int64 {
	if itemIndex == len(items) {
		return sumOrderCosts(items, orders)
	}

	lowest := int64(math.MaxInt64)
	for offerIndex := range items[itemIndex].Offers {
		offer := &items[itemIndex].Offers[offerIndex]
		if orders[offer.Shop] == nil {
			orders[offer.Shop] = make([]*Offer, len(items))
		}

		orders[offer.Shop][itemIndex] = offer
		lowest = min(lowest, findLowestCostByBruteForce(items, itemIndex+1, orders))
		orders[offer.Shop][itemIndex] = nil
	}

	return lowest
}

func sumOrderCosts(items []Item, orders map[string][]*Offer) int64 {
	var total int64
	for _, offers := range orders {
		cost, isAllowed := computeOrderCost(items, offers)
		if !isAllowed {
			return math.MaxInt64
		}

		total += cost
	}

	return total
}

// expectOptimalPlan checks that the plan orders each item once, and that its orders really cost expectedCost.
func expectOptimalPlan(t *testing.T, seed uint64, items []Item, expectedCost int64) {
	t.Helper()

	plan, err := Optimize(t.Context(), items)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}

	orders := map[string][]*Offer{}
	lineCounts := make([]int, len(items))

	for _, order := range plan.Orders {
		orders[order.Shop] = make([]*Offer, len(items))
		for _, line := range order.Lines {
			lineCounts[line.ItemIndex]++
			if offer := &items[line.ItemIndex].Offers[line.OfferIndex]; offer.Shop == order.Shop {
				orders[order.Shop][line.ItemIndex] = offer
			}
		}
	}

	isComplete := slices.Equal(lineCounts, slices.Repeat([]int{1}, len(items)))
	if !isComplete || sumOrderCosts(items, orders) != expectedCost {
		t.Fatalf("seed %d: got %s, expected a total of %s", seed, formatPlan(plan), model.AmountFromUnits(expectedCost))
	}

	if plan.Total.IsKnown() && plan.Total.Units() != expectedCost {
		t.Fatalf("seed %d: got a total of %s, expected %s", seed, plan.Total, model.AmountFromUnits(expectedCost))
	}
}

// randomizeTerms assigns some offers an unknown cost or a threshold of their own.
func randomizeTerms(random *rand.Rand, items []Item) {
	for _, item := range items {
		for index := range item.Offers {
			switch random.IntN(5) {
			case 0:
				item.Offers[index].ShippingCost = model.Amount{}
			case 1:
				item.Offers[index].FreeShippingThreshold = convertCents(random.IntN(8000))
			}
		}
	}
}

func TestOptimizeAgreesWithBruteForce(t *testing.T) {
	families := listInstanceFamilies()

	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		items := families[int(seed)%len(families)].generateItems(random, 1+random.IntN(7), 1+random.IntN(5))

		if random.IntN(2) == 0 {
			randomizeTerms(random, items)
		}

		expectOptimalPlan(t, seed, items, findLowestCostByBruteForce(items, 0, map[string][]*Offer{}))
	}
}

// findLowestCostByExhaustiveSubsets assigns every subset of the items to each shop, without any pruning.
func findLowestCostByExhaustiveSubsets(items []Item) int64 {
	offersByShop := map[string][]*Offer{}
	for itemIndex, item := range items {
		for offerIndex, offer := range item.Offers {
			if offersByShop[offer.Shop] == nil {
				offersByShop[offer.Shop] = make([]*Offer, len(items))
			}

			offersByShop[offer.Shop][itemIndex] = &item.Offers[offerIndex]
		}
	}

	lowest := slices.Repeat([]int64{infinity}, 1<<len(items))
	lowest[0] = 0

	for _, offers := range offersByShop {
		previous := slices.Clone(lowest)
		for part := range lowest {
			cost := computeSubsetCost(items, offers, part)
			for union := part; cost < infinity && union < len(lowest); union = (union + 1) | part {
				lowest[union] = min(lowest[union], previous[union^part]+cost)
			}
		}
	}

	return lowest[len(lowest)-1]
}

func computeSubsetCost(items []Item, offers []*Offer, subset int) int64 {
	selected := slices.Clone(offers)
	for index, offer := range offers {
		if subset>>index&1 == 0 {
			selected[index] = nil
		} else if offer == nil {
			return infinity
		}
	}

	if cost, isAllowed := computeOrderCost(items, selected); isAllowed {
		return cost
	}

	return infinity
}

// These inputs are too large for brute force. Their plans have many orders, and their item sets span both halves of the tables.
func TestOptimizeAgreesWithExhaustiveSubsetSearch(t *testing.T) {
	for index, family := range slices.Concat(listInstanceFamilies(), listWeakBoundFamilies()) {
		seed := uint64(index)
		random := rand.New(rand.NewPCG(seed, 1))
		items := family.generateItems(random, 9+random.IntN(4), 12)

		if random.IntN(4) == 0 {
			randomizeTerms(random, items)
		}

		expectOptimalPlan(t, seed, items, findLowestCostByExhaustiveSubsets(items))
	}
}

// BenchmarkOptimize solves one input of each family per iteration, and reports the slowest.
func BenchmarkOptimize(b *testing.B) {
	for _, test := range []struct {
		name      string
		shopCount int
		families  []instanceFamily
	}{
		{"random", 30, listInstanceFamilies()},
		{"random", 100, listInstanceFamilies()},
		{"weak-bound", 30, listWeakBoundFamilies()},
	} {
		b.Run(fmt.Sprintf("%s/shops=%d", test.name, test.shopCount), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))

			var durations []time.Duration
			for b.Loop() {
				for _, family := range test.families {
					items := family.generateItems(random, MaxItems, test.shopCount)
					startedAt := time.Now()

					if _, err := Optimize(b.Context(), items); err != nil {
						b.Fatal(err)
					}

					durations = append(durations, time.Since(startedAt))
				}
			}

			slices.Sort(durations)
			b.ReportMetric(float64(durations[len(durations)/2].Milliseconds()), "median-ms")
			b.ReportMetric(float64(durations[len(durations)-1].Milliseconds()), "max-ms")
		})
	}
}
