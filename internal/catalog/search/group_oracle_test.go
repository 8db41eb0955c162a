package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// groupOracle evaluates a query by brute force over all offers in the database.
// Its query text is one word of a title, and its sizes are in grams.
type groupOracle struct {
	listings []*model.Listing
	settings *config.Config
	now      time.Time
	priceTTL time.Duration
}

// oracleOffer is an offer that passes a query.
type oracleOffer struct {
	*model.Offer
	listing    *model.Listing
	resultKey  string // shared by the offers of one result
	isStale    bool
	rate       float64 // to the currency of the comparison
	totalPrice model.Amount
	sortPrice  model.Amount

	// The position in a monetary sort: 0 for a known sortPrice, 1 for unknown shipping, and 2 for no usable value.
	tier int
	key  float64
}

func (o *oracleOffer) isBuyable() bool {
	return o.IsRanked() && !o.isStale && o.Stock != model.OutOfStock
}

func (o *oracleOffer) convertPrice() float64 { return o.Price.Float() * o.rate }

func formatResultKey(query *Query, listing *model.Listing) string {
	if query.Collapse && listing.ProductGroupID != "" && !query.HidesGroups(listing.Shop) {
		return listing.ProductGroupID
	}

	return fmt.Sprint("product ", listing.Number)
}

func (g *groupOracle) listOffers(query *Query) []*oracleOffer {
	var offers []*oracleOffer

	for _, listing := range g.listings {
		if !acceptsListing(query, listing) {
			continue
		}

		for i := range listing.ListedOffers() {
			offer := g.describeOffer(query, listing, &listing.Offers[i])
			if acceptsOracleOffer(query, offer) {
				offers = append(offers, offer)
			}
		}
	}

	return offers
}

func isAllowed(filter []string, values ...string) bool {
	return len(filter) == 0 || slices.ContainsFunc(values, func(value string) bool { return slices.Contains(filter, value) })
}

func acceptsListing(query *Query, listing *model.Listing) bool {
	return strings.Contains(listing.Title, query.Text) && query.ShopFilter(listing.Shop) &&
		isAllowed(query.Shops, listing.Shop.Name) && isAllowed(query.Brands, listing.Brand) &&
		isAllowed(query.Categories, slices.Concat(listing.Categories, listing.Facts.Categories)...)
}

func acceptsOracleOffer(query *Query, offer *oracleOffer) bool {
	attributes := offer.listing.Facts.ResolveAttributes(offer.Offer)
	quantity := offer.Facts.Quantity

	return (query.Currency == "" || offer.Currency == query.Currency) &&
		(!query.InStock || offer.Stock == model.InStock) &&
		(!query.MaxPrice.IsKnown() || offer.convertPrice() <= query.MaxPrice.Float()) &&
		(query.Size.Unit == "" || quantity != nil && quantity.Amount >= query.Size.Min) &&
		(!query.RankedOnly || offer.tier < 2) &&
		isAllowed(query.Flavors, attributes.Flavor) && isAllowed(query.Origins, attributes.Origin) &&
		isAllowed(query.Roasts, attributes.Roast) && isAllowed(query.Processes, attributes.Process)
}

func (g *groupOracle) describeOffer(query *Query, listing *model.Listing, stored *model.Offer) *oracleOffer {
	offer := &oracleOffer{
		Offer:      stored,
		listing:    listing,
		resultKey:  formatResultKey(query, listing),
		isStale:    model.IsStale(stored.SeenAt, g.priceTTL, g.now),
		rate:       1 / cmp.Or(query.ExchangeRates[stored.Currency], 1),
		totalPrice: g.computeTotalPrice(listing.Shop, stored),
	}

	if query.Sort == SortByRelevance {
		return offer
	}

	derivePrice := func(price model.Amount) model.Amount {
		repriced := *stored
		repriced.Price = price

		return map[Sort]model.Amount{
			SortByPrice:         price,
			SortByTotalPrice:    price,
			SortByUnitPrice:     repriced.UnitPrice(),
			SortByProteinPrice:  repriced.ProteinPrice(listing.Facts.Nutrition),
			SortByCreatinePrice: repriced.CreatinePrice(),
			SortByServingPrice:  repriced.ServingPrice(listing.Facts.Nutrition),
		}[query.Sort]
	}

	plainPrice := derivePrice(stored.Price)

	offer.sortPrice = plainPrice
	if query.WithShipping || query.Sort == SortByTotalPrice {
		offer.sortPrice = derivePrice(offer.totalPrice)
	}

	switch {
	case !plainPrice.IsKnown() || !stored.IsRanked() || offer.isStale:
		offer.tier = 2
	case !offer.sortPrice.IsKnown():
		offer.tier = 1
		offer.key = plainPrice.Float() * offer.rate
	default:
		offer.key = offer.sortPrice.Float() * offer.rate
	}

	return offer
}

// computeTotalPrice restates the documented rules, without the code that the search uses.
func (g *groupOracle) computeTotalPrice(shop *model.Shop, offer *model.Offer) model.Amount {
	cost := g.settings.Shops[shop.Name].ShippingCost.Amount
	threshold := g.settings.Shops[shop.Name].FreeShippingThreshold.Amount

	if !cost.IsKnown() {
		cost = offer.ShippingCost
	}

	if page := offer.Facts.Terms; !cost.IsKnown() && page != nil {
		cost = page.ShippingCost
		threshold = cmp.Or(threshold, page.FreeShippingThreshold)
	}

	switch {
	case threshold.IsKnown() && offer.Price.Units() >= threshold.Units():
		return offer.Price
	case cost.IsKnown():
		return model.AmountFromUnits(offer.Price.Units() + cost.Units())
	default:
		return model.Amount{}
	}
}

// selectWinners returns the offer that each result shows, by its key.
func selectWinners(offers []*oracleOffer) map[string]*oracleOffer {
	bestByProduct := map[uint32]*oracleOffer{}

	for _, offer := range offers {
		best := bestByProduct[offer.listing.Number]
		if best == nil || compareWithinProduct(offer, best) < 0 {
			bestByProduct[offer.listing.Number] = offer
		}
	}

	winners := map[string]*oracleOffer{}

	for _, offer := range bestByProduct {
		if best := winners[offer.resultKey]; best == nil || compareWithinGroup(offer, best) < 0 {
			winners[offer.resultKey] = offer
		}
	}

	return winners
}

func comparePositions(a, b *oracleOffer) int {
	const tolerance = 1e-9

	if a.tier == b.tier && math.Abs(a.key-b.key) < tolerance {
		return 0
	}

	return cmp.Or(a.tier-b.tier, cmp.Compare(a.key, b.key))
}

func compareWithinProduct(a, b *oracleOffer) int {
	return cmp.Or(
		compareFalseFirst(!a.IsRanked(), !b.IsRanked()),
		compareFalseFirst(a.Stock == model.OutOfStock, b.Stock == model.OutOfStock),
		comparePositions(a, b),
		a.Price.Compare(b.Price),
	)
}

// compareWithinGroup prefers the euro if there are no exchange rates.
func compareWithinGroup(a, b *oracleOffer) int {
	return cmp.Or(
		compareFalseFirst(a.tier == 2, b.tier == 2),
		compareFalseFirst(!a.isBuyable(), !b.isBuyable()),
		comparePositions(a, b),
		compareFalseFirst(!a.IsRanked() || a.isStale, !b.IsRanked() || b.isStale),
		compareFalseFirst(a.Currency != "EUR" && a.rate == 1, b.Currency != "EUR" && b.rate == 1),
		cmp.Compare(a.convertPrice(), b.convertPrice()),
		cmp.Compare(a.listing.Number, b.listing.Number),
	)
}

func (g *groupOracle) countShops(query *Query, listing *model.Listing) int {
	if listing.ProductGroupID == "" || query.HidesGroups(listing.Shop) {
		return 1
	}

	shopNames := map[string]bool{}

	for _, other := range g.listings {
		if other.ProductGroupID == listing.ProductGroupID && query.ShopFilter(other.Shop) && !query.HidesGroups(other.Shop) {
			shopNames[other.Shop.Name] = true
		}
	}

	return len(shopNames)
}

// countFacetValues returns the number of results that have each "facet=value". Ranges are named by their lower bound.
func countFacetValues(offers []*oracleOffer, hasPriceFacet bool) map[string]int {
	counts := map[string]int{}
	isCounted := map[[2]string]bool{}

	for _, offer := range offers {
		for _, value := range listFacetValues(offer, hasPriceFacet) {
			if pair := [2]string{offer.resultKey, value}; !isCounted[pair] && !strings.HasSuffix(value, "=") {
				isCounted[pair] = true
				counts[value]++
			}
		}
	}

	return counts
}

func listFacetValues(offer *oracleOffer, hasPriceFacet bool) []string {
	listing := offer.listing
	attributes := listing.Facts.ResolveAttributes(offer.Offer)

	values := []string{
		"shop=" + listing.Shop.Name, "brand=" + listing.Brand, "currency=" + string(offer.Currency), "stock=" + offer.Stock.String(),
		"flavor=" + attributes.Flavor, "origin=" + attributes.Origin, "roast=" + attributes.Roast, "process=" + attributes.Process,
	}

	for _, name := range listing.Categories {
		values = append(values, "category="+name, "shop_category="+name)
	}

	for _, name := range listing.Facts.Categories {
		values = append(values, "category="+name, "derived_category="+name)
	}

	if quantity := offer.Facts.Quantity; quantity != nil {
		values = append(values, fmt.Sprint("size=", quantity.Amount))
	}

	for _, lowerBound := range []float64{100, 50, 30, 20, 10, 5, 0} {
		if hasPriceFacet && offer.convertPrice() >= lowerBound {
			return append(values, fmt.Sprint("price=", lowerBound))
		}
	}

	return values
}
