package api

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/orderplan"
	"github.com/shopwren/shopwren/internal/model"
)

type basketPlan struct {
	Total          *string                 `json:"total" doc:"Of all orders, with shipping. Null if there is no order, or if any shipping is unknown."`
	KnownTotal     *string                 `json:"known_total" doc:"All subtotals, and the shipping that is known."`
	Currency       *string                 `json:"currency"`
	Orders         []basketOrder           `json:"orders"`
	Unavailable    []unavailableBasketItem `json:"unavailable" doc:"The items that are in no order."`
	BestSingleShop *singleShopTotal        `json:"best_single_shop" doc:"The cheapest shop with known shipping that has all ordered items."`
	Saving         *string                 `json:"saving" doc:"Against best_single_shop."`
}

type basketOrder struct {
	Shop      string       `json:"shop"`
	Claimed   bool         `json:"claimed"`
	Affiliate bool         `json:"affiliate" doc:"The links are affiliate links, which must be disclosed."`
	Subtotal  *string      `json:"subtotal"`
	Shipping  *string      `json:"shipping" doc:"Null if unknown."`
	Total     *string      `json:"total"`
	Items     []basketLine `json:"items"`
}

type basketLine struct {
	Match     *string `json:"match"`
	ProductID string  `json:"product_id"`
	VariantID string  `json:"variant_id"`
	Title     string  `json:"title"`
	Variant   *string `json:"variant"`
	URL       string  `json:"url"`
	Quantity  int     `json:"quantity"`
	Price     *string `json:"price" doc:"Of one unit."`
	Total     *string `json:"total"`
	Backorder bool    `json:"backorder"`
}

type unavailableBasketItem struct {
	Index    int                `json:"index" doc:"In the request's items."`
	Match    *string            `json:"match"`
	Title    string             `json:"title"`
	Variant  *string            `json:"variant"`
	Quantity int                `json:"quantity"`
	Reason   listing.ItemStatus `json:"reason" enum:"out_of_stock,no_current_price,not_in_market,delisted,below_min_quantity"`
}

type singleShopTotal struct {
	Shop  string  `json:"shop"`
	Total *string `json:"total"`
}

// newBasketPlan takes one demand for each of the request's items.
func newBasketPlan(plan *orderplan.Plan, demands []orderplan.Demand) *basketPlan {
	response := &basketPlan{
		Total:       plan.Total.FormatNullable(plan.Currency),
		KnownTotal:  plan.KnownTotal.FormatNullable(plan.Currency),
		Currency:    model.NilIfZero(string(plan.Currency)),
		Orders:      []basketOrder{},
		Unavailable: []unavailableBasketItem{},
		Saving:      plan.Saving.FormatNullable(plan.Currency),
	}

	for _, order := range plan.Orders {
		response.Orders = append(response.Orders, newBasketOrder(order, plan.Currency))
	}

	for _, missing := range plan.Unavailable {
		response.Unavailable = append(response.Unavailable, unavailableBasketItem{
			Index:    slices.IndexFunc(demands, func(demand orderplan.Demand) bool { return demand.Item == missing.Item }),
			Match:    model.NilIfZero(missing.Item.Ref.MatchID),
			Title:    missing.Item.Title,
			Variant:  model.NilIfZero(missing.Item.Variant),
			Quantity: missing.Quantity,
			Reason:   missing.Reason,
		})
	}

	if order := plan.BestSingleOrder; order != nil {
		response.BestSingleShop = &singleShopTotal{Shop: order.Shop.Name, Total: order.Total.FormatNullable(plan.Currency)}
	}

	return response
}

func newBasketOrder(order orderplan.Order, currency model.Currency) basketOrder {
	response := basketOrder{
		Shop:      order.Shop.Name,
		Claimed:   order.Shop.Claimed,
		Affiliate: order.Shop.Affiliate,
		Subtotal:  order.Subtotal.FormatNullable(currency),
		Shipping:  order.Shipping.FormatNullable(currency),
		Total:     order.Total.FormatNullable(currency),
	}

	for _, line := range order.Lines {
		offer := line.Offer
		response.Items = append(response.Items, basketLine{
			Match:     model.NilIfZero(offer.MatchID),
			ProductID: offer.Product.ID,
			VariantID: offer.ID,
			Title:     offer.Product.Title,
			Variant:   model.NilIfZero(offer.Name),
			URL:       offer.URL,
			Quantity:  line.Quantity,
			Price:     offer.Price.FormatNullable(currency),
			Total:     line.Total.FormatNullable(currency),
			Backorder: offer.Backorder,
		})
	}

	return response
}
