package shopadmin

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/catalog/pricehistory"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const (
	maxListedIntervals = 200 // per market
	maxListedStrikes   = 100
)

type historyView struct {
	Shop    *model.Shop
	Strikes []model.HistoryStrike

	Query     string // the link or ID of a product
	Product   *pricehistory.Selection
	Offer     *model.Offer
	Intervals []intervalRow // newest first in each market
}

type intervalRow struct {
	model.PriceInterval
	Market   string
	IsLatest bool // the offer's current state, which cannot be struck out
}

func (h handler) showHistory(r *httpx.Request) error {
	shop, err := h.Shops.Get(r.Context(), r.PathValue("shop"))
	if err != nil {
		return err
	}

	strikes, err := h.Strikes.List(r.Context(), shop.Name)
	if err != nil {
		return err
	}

	view := historyView{Shop: shop, Strikes: strikes[:min(maxListedStrikes, len(strikes))], Query: strings.TrimSpace(r.URL.Query().Get("product"))}

	if view.Query != "" {
		if err := h.loadOfferHistory(r, &view); err != nil {
			return err
		}
	}

	return r.Render("history", view)
}

// loadOfferHistory leaves view.Product nil if the query matches no product.
func (h handler) loadOfferHistory(r *httpx.Request, view *historyView) error {
	product, err := h.PriceHistory.FindProduct(r.Context(), view.Shop.Name, view.Query)
	if errors.Is(err, pricehistory.ErrNoMatch) {
		return nil
	}

	if err != nil {
		return err
	}

	index := slices.IndexFunc(product.Offers, func(offer model.Offer) bool { return offer.ID == r.URL.Query().Get("variant") })
	view.Product = &product
	view.Offer = &product.Offers[max(index, 0)]

	histories, err := h.PriceHistory.ListMarketHistories(r.Context(), product.Listing, view.Offer.Number)
	if err != nil {
		return err
	}

	for _, history := range histories {
		latest := history.Intervals[max(0, len(history.Intervals)-maxListedIntervals):]

		for i, interval := range slices.Backward(latest) {
			view.Intervals = append(view.Intervals, intervalRow{PriceInterval: interval, Market: history.Market, IsLatest: i == len(latest)-1})
		}
	}

	return nil
}

func (h handler) strikeHistory(r *httpx.Request) error {
	period, err := export.ParsePeriod(r.PostFormValue("from"), r.PostFormValue("until"))
	if err != nil {
		return apperr.Invalid.Errorf("choose a first and a last day, in this order")
	}

	key := model.ProductKey{Shop: r.PathValue("shop"), Product: r.PostFormValue("product"), Variant: r.PostFormValue("variant")}

	strike, err := h.Strikes.Strike(r.Context(), model.HistoryStrike{Key: key, Market: r.PostFormValue("market"), Period: period}, nil)
	if err != nil {
		return err
	}

	if strike.OfferCount == 0 {
		return apperr.Invalid.Errorf("this period has no prices that can be struck out")
	}

	return redirectToHistory(r)
}

func (h handler) revertStrike(r *httpx.Request) error {
	strikeID, _ := strconv.ParseInt(r.PostFormValue("strike"), 10, 64) // no strike has the ID 0

	if _, err := h.Strikes.Revert(r.Context(), strikeID, nil); err != nil {
		return err
	}

	return redirectToHistory(r)
}

func redirectToHistory(r *httpx.Request) error {
	return r.RedirectToFormPage(shopsPath + "/" + r.PathValue("shop") + "/history")
}
