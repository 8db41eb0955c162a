// Package shoplinks redirects the links from pages to shops, and counts the clicks.
package shoplinks

import (
	"errors"
	"net/http"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/clicks"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// Register adds the route of every listing.ShopLink.
func Register(server *httpx.Server, listings *listing.Service, counter *clicks.Service) {
	server.HandlePage("GET "+listing.ShopLinkPathPrefix+"{shop}", httpx.StaticLimits, func(r *httpx.Request) error {
		shopName := r.PathValue("shop")

		targetURL, err := listings.NewSiteView(r.Site).ResolveShopLink(r.Context(), shopName, r.URL.Query())
		if errors.Is(err, apperr.NotFound) || errors.Is(err, apperr.Invalid) {
			return apperr.NotFound // drops the message, which is not translated and quotes the URL
		}

		if err != nil {
			return err
		}

		if isHumanNavigation(r.Request) {
			counter.RecordClick(r.Site.Scope, shopName)
		}

		r.Writer.Header().Set("Cache-Control", "no-store")
		r.Writer.Header().Set("X-Robots-Tag", "noindex, nofollow")
		http.Redirect(r.Writer, r.Request, targetURL, http.StatusFound)

		return nil
	})
}
