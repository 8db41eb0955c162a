// Package watchlist serves a shopper's watchlist, and the cheapest way to order its items.
//
// The server stores nothing: a list is kept in a cookie, and a shared link contains a copy of it. Neither has a name or
// any other text of a shop, so package listing decides anew on each view what may be shown.
package watchlist

import (
	"embed"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("watchlist", files)

const (
	listPath   = "/watchlist"
	sharedPath = "/watchlist/shared"
	orderPath  = "/watchlist/order"

	sharedListParameter = "list"

	cookieName     = "watchlist"
	cookieLifetime = 400 * day // the most that browsers allow; each view renews it
)

// Register adds the watchlist's pages and its menu link to server.
func Register(server *httpx.Server, listings *listing.Service) {
	feature := server.NewFeature(files, messageCatalog)
	handlePage := func(pattern string, limits httpx.Limits, handle func(*pageRequest) error) {
		limits.IsStateless = true // a stored response would restore an older cookie

		feature.HandlePage(pattern, limits, func(r *httpx.Request) error {
			r.IsPrivate = true
			return handle(&pageRequest{Request: r, siteView: listings.NewSiteView(r.Site)})
		})
	}

	// The forms change only a cookie, so they leave the rate limit of forms to the optimizer.
	handlePage("GET "+listPath, httpx.ReadLimits, (*pageRequest).showOwnList)
	handlePage("POST "+listPath, httpx.ReadLimits, (*pageRequest).updateList)
	handlePage("POST "+listPath+"/add", httpx.ReadLimits, (*pageRequest).addItem)
	handlePage("GET "+sharedPath, httpx.ReadLimits, (*pageRequest).showSharedList)
	handlePage("POST "+sharedPath, httpx.ReadLimits, (*pageRequest).copySharedList)
	handlePage("GET "+orderPath, httpx.FormLimits, (*pageRequest).showCheapestOrder)

	feature.AddMenuLink(httpx.HeaderBookmark, listPath, "watchlist.heading")
}

type pageRequest struct {
	*httpx.Request
	siteView *listing.SiteView
}

// loadOwnList treats a damaged cookie as an empty list.
func (r *pageRequest) loadOwnList() *list {
	own, err := r.parseList(r.CookieValue(cookieName))
	if err != nil {
		return new(list)
	}

	return own
}

// parseList also drops a market that is no longer valid.
func (r *pageRequest) parseList(encoded string) (*list, error) {
	decoded, err := decodeList(encoded)
	if err != nil {
		return nil, err
	}

	decoded.setMarket(r.normalizeMarketCode(decoded.marketCode))

	return decoded, nil
}

// normalizeMarketCode returns "" for httpx.AllMarkets, and for anything else that is not a market.
func (r *pageRequest) normalizeMarketCode(code string) string {
	market, err := r.Site.ResolveMarket(code)
	if err != nil || code == httpx.AllMarkets {
		return ""
	}

	return market.Code
}

// getMarketCurrency returns "" for a list without a market.
func (r *pageRequest) getMarketCurrency(l *list) model.Currency {
	market, _ := r.Site.ResolveMarket(l.marketCode)
	return market.Currency
}

func (r *pageRequest) saveOwnList(own *list) {
	switch {
	case len(own.entries) > 0:
		r.SetCookie(cookieName, encodeList(own), cookieLifetime)
	case r.CookieValue(cookieName) != "":
		r.SetCookie(cookieName, "", 0)
	}
}
