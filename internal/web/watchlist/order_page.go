package watchlist

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/basket"
	"github.com/shopwren/shopwren/internal/catalog/orderplan"
	"github.com/shopwren/shopwren/internal/model"
)

type orderView struct {
	Plan       *orderplan.Plan // nil if the list is past a limit
	ErrorText  string
	ListPath   string
	Currencies []currencyLink // empty unless the items have several
}

type currencyLink struct {
	Currency  model.Currency
	Path      string
	IsCurrent bool
}

// showCheapestOrder optimizes the list in the URL, else the visitor's own. It changes neither.
func (r *pageRequest) showCheapestOrder() error {
	page := &orderView{ListPath: listPath}
	ordered := r.loadOwnList()
	parameters := url.Values{}

	if encoded := r.URL.Query().Get(sharedListParameter); encoded != "" {
		shared, err := r.parseList(encoded)
		if err != nil {
			return r.renderBrokenLink()
		}

		ordered = shared
		parameters.Set(sharedListParameter, encoded)
		page.ListPath = sharedPath + "?" + parameters.Encode()
	}

	demands, err := r.listDemands(ordered)
	if err != nil {
		return err
	}

	currencies := orderplan.ListCurrencies(demands)
	currency := r.selectOrderCurrency(ordered, currencies)

	if len(currencies) > 1 {
		for _, option := range currencies {
			parameters.Set("currency", string(option))
			page.Currencies = append(page.Currencies, currencyLink{
				Currency:  option,
				Path:      orderPath + "?" + parameters.Encode(),
				IsCurrent: option == currency,
			})
		}
	}

	page.Plan, err = orderplan.Build(r.Context(), demands, currency)
	if errors.Is(err, apperr.Invalid) {
		r.Status = http.StatusBadRequest
		page.ErrorText = r.T("order.too_large", "Items", basket.MaxItems, "Shops", basket.MaxShops)
	} else if err != nil {
		return err
	}

	return r.Render("order", page)
}

func (r *pageRequest) listDemands(l *list) ([]orderplan.Demand, error) {
	l.entries = slices.DeleteFunc(l.entries, func(current entry) bool { return current.quantity == 0 })

	items, err := l.resolveItems(r.Context(), r.siteView.ResolveItems)
	if err != nil {
		return nil, err
	}

	demands := make([]orderplan.Demand, len(items))
	for i, item := range items {
		demands[i] = orderplan.Demand{Item: item, Quantity: l.entries[i].quantity}
	}

	return demands, nil
}

// selectOrderCurrency prefers the currency in the URL, then that of the market, then the first one in which the list
// shows a price.
func (r *pageRequest) selectOrderCurrency(l *list, offered []model.Currency) model.Currency {
	preferred := []model.Currency{model.ParseCurrency(r.URL.Query().Get("currency")), r.getMarketCurrency(l)}
	for _, currency := range offered {
		if slices.ContainsFunc(l.entries, func(current entry) bool { return current.currency == currency }) {
			preferred = append(preferred, currency)
		}
	}

	for _, currency := range slices.Concat(preferred, offered) {
		if slices.Contains(offered, currency) {
			return currency
		}
	}

	return ""
}
