// Package orderplan applies the optimizer of package basket to the items of a site, for pages, the API and MCP.
// It uses only list prices and shipping terms, so affiliate links, coupons and subscriptions cannot affect a plan.
package orderplan

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/basket"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

// BelowMinQuantity is the reason for an item that every shop sells only in a larger quantity.
const BelowMinQuantity listing.ItemStatus = "below_min_quantity"

// Demand is an item and how many of it to order.
type Demand struct {
	Item     *listing.ResolvedItem
	Quantity int
}

// Plan is the cheapest way to order the available items. See [basket.Plan] for its amounts.
type Plan struct {
	Currency                  model.Currency
	Orders                    []Order
	Total, KnownTotal, Saving model.Amount
	BestSingleOrder           *Order // nil unless one shop with known shipping has all available items
	Unavailable               []UnavailableItem
}

// Order is what to buy from one shop. Shipping and Total may be unknown.
type Order struct {
	Shop                      *listing.Shop
	Lines                     []Line
	Subtotal, Shipping, Total model.Amount
}

// Line is one item of an order.
type Line struct {
	Offer    *listing.Offer
	Quantity int
	Total    model.Amount
}

// UnavailableItem is a demand that no order includes.
type UnavailableItem struct {
	Demand
	Reason listing.ItemStatus
}

// Build returns the cheapest plan in currency. It adds up the demands of one item, and returns apperr.Invalid past a
// limit of package basket.
func Build(ctx context.Context, demands []Demand, currency model.Currency) (*Plan, error) {
	plan := &Plan{Currency: currency}

	var input optimizerInput
	for _, demand := range mergeDemands(demands) {
		offers, status := listOrderableOffers(demand, currency)
		if status == listing.ItemAvailable {
			input.addItem(demand.Quantity, offers)
		} else {
			plan.Unavailable = append(plan.Unavailable, UnavailableItem{Demand: demand, Reason: status})
		}
	}

	if len(input.items) == 0 {
		return plan, nil
	}

	result, err := basket.Optimize(ctx, input.items)
	if err != nil {
		return nil, err
	}

	plan.Total = result.Total
	plan.KnownTotal = result.KnownTotal
	plan.Saving = result.Saving

	for _, order := range result.Orders {
		plan.Orders = append(plan.Orders, input.convertOrder(order))
	}

	if result.BestSingleOrder != nil {
		plan.BestSingleOrder = new(input.convertOrder(*result.BestSingleOrder))
	}

	return plan, nil
}

// ListCurrencies returns the currencies in which the items are offered, the one with the most available items first.
func ListCurrencies(demands []Demand) []model.Currency {
	var currencies []model.Currency
	for _, demand := range demands {
		for _, offer := range demand.Item.Offers {
			if offer.Currency != "" && !slices.Contains(currencies, offer.Currency) {
				currencies = append(currencies, offer.Currency)
			}
		}
	}

	itemCounts := map[model.Currency]int{}
	for _, currency := range currencies {
		for _, demand := range demands {
			if _, status := listOrderableOffers(demand, currency); status == listing.ItemAvailable {
				itemCounts[currency]++
			}
		}
	}

	slices.SortStableFunc(currencies, func(a, b model.Currency) int { return itemCounts[b] - itemCounts[a] })

	return currencies
}

func mergeDemands(demands []Demand) []Demand {
	var merged []Demand
	for _, demand := range demands {
		index := slices.IndexFunc(merged, func(other Demand) bool { return other.Item.Ref.IsSameItem(demand.Item.Ref) })
		if index >= 0 {
			merged[index].Quantity += demand.Quantity
		} else {
			merged = append(merged, demand)
		}
	}

	return merged
}

func listOrderableOffers(demand Demand, currency model.Currency) ([]*listing.Offer, listing.ItemStatus) {
	offers, status := demand.Item.ListBuyableOffers(currency)
	offers = slices.DeleteFunc(offers, func(offer *listing.Offer) bool { return offer.ResolveTerms().MinQuantity > demand.Quantity })

	if status == listing.ItemAvailable && len(offers) == 0 {
		return nil, BelowMinQuantity
	}

	return offers, status
}

// optimizerInput maps the indexes in a basket.Plan back to offers.
type optimizerInput struct {
	items  []basket.Item
	offers [][]*listing.Offer
}

func (in *optimizerInput) addItem(quantity int, offers []*listing.Offer) {
	item := basket.Item{Quantity: quantity}
	for _, offer := range offers {
		item.Offers = append(item.Offers, basket.Offer{
			Shop:                  offer.Product.Shop.Name,
			Price:                 offer.Price,
			ShippingCost:          offer.ShippingTerms.Cost,
			FreeShippingThreshold: offer.ShippingTerms.FreeThreshold,
		})
	}

	in.items = append(in.items, item)
	in.offers = append(in.offers, offers)
}

func (in *optimizerInput) convertOrder(source basket.Order) Order {
	order := Order{Subtotal: source.Subtotal, Shipping: source.Shipping, Total: source.Total}
	for _, line := range source.Lines {
		offer := in.offers[line.ItemIndex][line.OfferIndex]
		order.Shop = offer.Product.Shop
		order.Lines = append(order.Lines, Line{Offer: offer, Quantity: in.items[line.ItemIndex].Quantity, Total: line.Total})
	}

	return order
}
