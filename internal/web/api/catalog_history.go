package api

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

type priceHistory struct {
	Shop      string           `json:"shop"`
	ProductID string           `json:"product_id"`
	Title     string           `json:"title"`
	Claimed   bool             `json:"claimed"`
	Affiliate bool             `json:"affiliate"`
	Variants  []variantHistory `json:"variants"`
}

type variantHistory struct {
	VariantID string  `json:"variant_id"`
	Variant   *string `json:"variant"`
	URL       string  `json:"url"`
	Currency  *string `json:"currency"`
	Stale     bool    `json:"stale"`

	Verdict          string  `json:"verdict" enum:"reduced,not_reduced,too_little_history" jsonschema:"reduced, not_reduced or too_little_history"`
	DiscountPercent  *int    `json:"discount" jsonschema:"percent below prior_low"`
	WindowDays       int     `json:"window_days"`
	LowestPrice      *string `json:"low" jsonschema:"the lowest price in stock in the last window_days"`
	PriorLow         *string `json:"prior_low" jsonschema:"the lowest price in stock in the window_days before the current price began"`
	LowestEver       *string `json:"lowest_ever"`
	ObservedDayCount int     `json:"days_observed"`

	History         []priceInterval  `json:"history" jsonschema:"intervals of unchanged price and stock, oldest first"`
	ObservedPeriods []observedPeriod `json:"observed" jsonschema:"periods covered by observations; the time between them is unknown"`
}

type priceInterval struct {
	Price          *string   `json:"price"`
	CompareAtPrice *string   `json:"was"`
	Currency       *string   `json:"currency"`
	Stock          string    `json:"stock" enum:"in,out,unknown"`
	From           time.Time `json:"from"`
	Until          time.Time `json:"until"`
}

type observedPeriod struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

func (c catalogHandler) getPriceHistory(ctx context.Context, params *variantParameters) (*Body[priceHistory], error) {
	history, err := c.loadPriceHistory(ctx, params.productKey(), params.Market)
	if err != nil {
		return nil, err
	}

	return &Body[priceHistory]{Body: history}, nil
}

type priceHistoryArguments struct {
	ID     string `json:"id" jsonschema:"a product or variant id from search_catalog"`
	Market string `json:"market,omitempty" jsonschema:"a country code, for a shop that has several markets"`
}

func (c catalogHandler) handlePriceHistoryTool(ctx context.Context, arguments priceHistoryArguments) (priceHistory, error) {
	key, err := model.ParseProductKey(arguments.ID)
	if err != nil {
		return priceHistory{}, apperr.Invalid.Errorf("%w", err)
	}

	return c.loadPriceHistory(ctx, key, arguments.Market)
}

func (c catalogHandler) loadPriceHistory(ctx context.Context, key model.ProductKey, marketCode string) (priceHistory, error) {
	siteView, product, requestedOffer, err := c.findProduct(ctx, key, marketCode)
	if err != nil {
		return priceHistory{}, err
	}

	histories, err := siteView.GetPriceHistories(ctx, product)
	if err != nil {
		return priceHistory{}, err
	}

	if histories == nil {
		return priceHistory{}, apperr.Forbidden.Errorf("this site shows no price history of %s until its owner claims it", product.Shop.Name)
	}

	response := priceHistory{
		Shop:      product.Shop.Name,
		ProductID: product.ID,
		Title:     product.Title,
		Claimed:   product.Shop.Claimed,
		Affiliate: product.Shop.Affiliate,
	}

	for _, offer := range product.Offers {
		if requestedOffer == nil || offer == requestedOffer {
			response.Variants = append(response.Variants, buildVariantHistory(offer, histories[offer.ID]))
		}
	}

	return response, nil
}

func buildVariantHistory(offer *listing.Offer, history *listing.History) variantHistory {
	currency := offer.Currency
	record := variantHistory{
		VariantID: offer.ID,
		Variant:   model.NilIfZero(offer.Name),
		URL:       offer.URL,
		Currency:  model.NilIfZero(string(currency)),
		Stale:     offer.Stale,

		Verdict:          string(history.Verdict),
		DiscountPercent:  model.NilIfZero(offer.Discount),
		WindowDays:       int(history.Window.Hours() / 24),
		LowestPrice:      history.WindowLow.FormatNullable(currency),
		PriorLow:         history.PriorLow.FormatNullable(currency),
		LowestEver:       history.AllTimeLow.FormatNullable(currency),
		ObservedDayCount: history.TotalObservedDays,

		History:         make([]priceInterval, len(history.PriceIntervals)),
		ObservedPeriods: make([]observedPeriod, len(history.ObservedPeriods)),
	}

	for i, interval := range history.PriceIntervals {
		record.History[i] = priceInterval{
			Price:          interval.Price.FormatNullable(interval.Currency),
			CompareAtPrice: interval.CompareAtPrice.FormatNullable(interval.Currency),
			Currency:       model.NilIfZero(string(interval.Currency)),
			Stock:          interval.Stock.String(),
			From:           interval.From,
			Until:          interval.Until,
		}
	}

	for i, period := range history.ObservedPeriods {
		record.ObservedPeriods[i] = observedPeriod(period)
	}

	return record
}
