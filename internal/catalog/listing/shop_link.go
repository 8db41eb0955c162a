package listing

import (
	"context"
	"net/url"

	"github.com/shopwren/shopwren/internal/model"
)

// ShopLinkPathPrefix starts the path of every [ShopLink].
const ShopLinkPathPrefix = "/go/"

// ShopLink is a page's link to a shop. It leads through this host, which counts the click.
type ShopLink struct {
	Path        string // needs no language prefix
	Text        string
	IsAffiliate bool // the link must be disclosed
}

// WithText returns the link with another text.
func (l ShopLink) WithText(text string) ShopLink {
	l.Text = text
	return l
}

// ShopLink returns the link to the shop's home page. Its text is the shop's title.
func (s *Shop) ShopLink() ShopLink {
	return s.buildShopLink(url.Values{})
}

// ShopLink returns the link to the offer at its shop. Its text is the shop's title.
func (o *Offer) ShopLink() ShopLink {
	return o.Product.Shop.buildShopLink(url.Values{"product": {o.Product.ID}, "variant": {o.ID}})
}

func (s *Shop) buildShopLink(parameters url.Values) ShopLink {
	if s.marketParameter != "" {
		parameters.Set("market", s.marketParameter)
	}

	link := ShopLink{Path: ShopLinkPathPrefix + url.PathEscape(s.Name), Text: s.Title, IsAffiliate: s.Affiliate}
	if len(parameters) > 0 {
		link.Path += "?" + parameters.Encode()
	}

	return link
}

// ResolveShopLink returns the target URL of the ShopLink with shopName in its path and parameters in its query.
// The parameters only select a stored shop or offer: no part of them is copied to the URL.
func (v *SiteView) ResolveShopLink(ctx context.Context, shopName string, parameters url.Values) (string, error) {
	view, err := v.WithMarketCode(parameters.Get("market"))
	if err != nil {
		return "", err
	}

	if !parameters.Has("product") {
		shop, err := view.GetShop(ctx, shopName)
		if err != nil {
			return "", err
		}

		return shop.URL, nil
	}

	product, offer, err := view.FindByKey(ctx, model.ProductKey{Shop: shopName, Product: parameters.Get("product"), Variant: parameters.Get("variant")})
	if err != nil {
		return "", err
	}

	if offer == nil {
		offer = product.BestOffer()
	}

	if offer.URL == "" {
		return product.Shop.URL, nil
	}

	return offer.URL, nil
}
