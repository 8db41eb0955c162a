package shopper

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/config"
)

// applyPageMarket makes the units and the links follow the market that page shows, which may not be the shopper's.
func (r *pageRequest) applyPageMarket(page *productView) error {
	if selectedCode := r.selectProductMarket(); selectedCode != page.MarketCode {
		view, err := r.siteView.WithMarketCode(page.MarketCode)
		if err != nil {
			return err
		}

		displayedCode := cmp.Or(page.MarketCode, allMarkets)

		r.siteView = view
		r.SetMarketUnits(displayedCode)
		page.MissingMarket = selectedCode
		page.baseURL = page.baseURL.withParameter("market", displayedCode)
	}

	if len(r.Site.Markets) == 0 {
		return nil
	}

	// Lists exist only for the site's markets. A crawler has no cookie, so it needs the parameter outside the first.
	switch index := slices.IndexFunc(r.Site.Markets, func(market config.Market) bool { return market.Code == page.MarketCode }); {
	case index < 0:
		page.LinkMarket = allMarkets
	case index > 0 || page.MissingMarket != "":
		page.LinkMarket = page.MarketCode
	}

	return nil
}

// addLinkMarket returns link, which must have no query, with the page's market.
func (v *productView) addLinkMarket(link optionLink) optionLink {
	if v.LinkMarket != "" {
		link.Page += "?market=" + v.LinkMarket
	}

	return link
}

// ItemMarket returns the parameter "market" for a page about the shown offers, which may name a market that the site lacks.
func (v *productView) ItemMarket() string {
	return v.baseURL.Get("market")
}

// addMarketLinks adds the switches between the site's markets and between the group's currencies.
func (r *pageRequest) addMarketLinks(page *productView) {
	itemURL := page.buildItemURL(page.Selected)

	if len(r.Site.Markets) > 1 {
		for _, market := range r.Site.Markets {
			marketURL := itemURL.withoutParameters("currency").withParameter("market", market.Code)
			page.Markets = append(page.Markets, optionLink{Page: marketURL.String(), Text: market.Code, Current: market.Code == page.MarketCode})
		}
	}

	if len(page.Currencies) == 1 {
		return
	}

	for _, currency := range page.Currencies {
		if currency != "" {
			currencyURL := itemURL.withParameter("currency", string(currency))
			link := optionLink{Page: currencyURL.String(), Text: string(currency), Current: currency == page.Currency}
			page.CurrencyLinks = append(page.CurrencyLinks, link)
		}
	}
}
