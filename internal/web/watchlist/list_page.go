package watchlist

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/basket"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const (
	addedParameter         = "added"          // has the ID of the entry that the visitor has just added
	marketChangedParameter = "market_changed" // is present if that changed the list's market
)

type listView struct {
	Rows            []rowView
	ChangedRowCount int
	MaxQuantity     int
	ErrorText       string

	// Of the visitor's own list.
	AddedRow      *rowView
	NewMarketText string // empty unless AddedRow changed the market
	Markets       []marketOption
	ShareURL      string

	// Of a shared list.
	SharedList string // encoded
	SharedAt   time.Time
}

type rowView struct {
	ID       string
	Item     *listing.ResolvedItem
	Quantity int
	Currency model.Currency
	Status   listing.ItemStatus
	Changes  []change

	Best          *listing.Offer // nil unless the item is available
	HasOtherShops bool

	AddedAt    time.Time
	AddedPrice model.Amount
}

type marketOption struct {
	Code, Text string
	IsCurrent  bool
}

func (r *pageRequest) showOwnList() error {
	var errorText string
	if r.URL.Query().Has(addedParameter) && r.CookieValue(cookieName) == "" {
		errorText = r.T("watchlist.error.no_cookie")
	}

	return r.renderOwnList(r.loadOwnList(), errorText)
}

// renderRefusal responds to a form with the list and the reason why the form was not applied in full.
func (r *pageRequest) renderRefusal(own *list, status int, errorText string) error {
	r.Status = status
	r.CanonicalPath = listPath

	return r.renderOwnList(own, errorText)
}

func (r *pageRequest) renderOwnList(own *list, errorText string) error {
	own.recordView(r.Now())

	page, err := r.buildListView(own)
	if err != nil {
		return err
	}

	r.saveOwnList(own)

	page.ErrorText = errorText
	page.Markets = r.buildMarketOptions(own.marketCode)
	page.ShareURL = r.BuildAbsoluteURL(sharedPath + "?" + sharedListParameter + "=" + encodeList(own.buildSharedCopy()))

	addedID := r.URL.Query().Get(addedParameter)
	if index := slices.IndexFunc(page.Rows, func(row rowView) bool { return row.ID == addedID }); index >= 0 {
		page.AddedRow = &page.Rows[index]
	}

	if r.URL.Query().Has(marketChangedParameter) {
		page.NewMarketText = cmp.Or(own.marketCode, r.T("watchlist.all_markets"))
	}

	return r.Render("list", page)
}

// showSharedList neither reads nor writes the visitor's own list.
func (r *pageRequest) showSharedList() error {
	encoded := r.URL.Query().Get(sharedListParameter)

	shared, err := r.parseList(encoded)
	if err != nil {
		return r.renderBrokenLink()
	}

	page, err := r.buildListView(shared)
	if err != nil {
		return err
	}

	page.SharedList = encoded
	page.SharedAt = shared.viewedAt

	return r.Render("shared", page)
}

func (r *pageRequest) renderBrokenLink() error {
	r.Status = http.StatusBadRequest
	return r.Render("broken-link", nil)
}

// buildListView records the current state in each of the list's entries.
func (r *pageRequest) buildListView(l *list) (*listView, error) {
	items, err := l.resolveItems(r.Context(), r.siteView.ResolveCheapestItems)
	if err != nil {
		return nil, err
	}

	page := &listView{MaxQuantity: basket.MaxQuantity}
	marketCurrency := r.getMarketCurrency(l)

	for i, item := range items {
		current := &l.entries[i]
		offers := current.recordState(item, marketCurrency)

		row := rowView{
			ID:         current.formatID(),
			Item:       item,
			Quantity:   current.quantity,
			Currency:   current.currency,
			Status:     current.latest.status,
			Changes:    listChanges(current.baseline, current.latest),
			AddedAt:    current.addedAt,
			AddedPrice: current.addedPrice,
		}

		if len(offers) > 0 {
			row.Best = offers[0]
			row.HasOtherShops = slices.ContainsFunc(offers, func(offer *listing.Offer) bool { return offer.Product.Shop.Name != row.Best.Product.Shop.Name })
		}

		if len(row.Changes) > 0 {
			page.ChangedRowCount++
		}

		page.Rows = append(page.Rows, row)
	}

	return page, nil
}

// buildMarketOptions returns nil if the list is in the site's only market, or if neither has a market.
func (r *pageRequest) buildMarketOptions(currentCode string) []marketOption {
	var codes []string
	for _, market := range r.Site.Markets {
		codes = append(codes, market.Code)
	}

	if currentCode != "" && !slices.Contains(codes, currentCode) {
		codes = append(codes, currentCode)
	}

	if len(codes) == 0 || len(r.Site.Markets) == 1 && slices.Equal(codes, []string{currentCode}) {
		return nil
	}

	var options []marketOption
	for _, code := range codes {
		options = append(options, marketOption{Code: code, Text: code, IsCurrent: code == currentCode})
	}

	return append(options, marketOption{Code: httpx.AllMarkets, Text: r.T("watchlist.all_markets"), IsCurrent: currentCode == ""})
}

// ImagePath returns an image that a shop has of the item, or "".
func (v rowView) ImagePath() string {
	for _, offer := range slices.Concat([]*listing.Offer{v.Item.NamedOffer}, v.Item.Offers) {
		if offer != nil && offer.Product.ImagePath != "" {
			return offer.Product.ImagePath
		}
	}

	return ""
}
