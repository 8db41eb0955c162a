package shopify

import (
	"cmp"
	"encoding/json/v2"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/model"
)

// checkShipping returns an error if the metadata excludes the market. The feed would respond with the shop's own prices.
func (r *catalogReader) checkShipping() error {
	countries := r.metadata.ShipsToCountries
	if r.market == "" || len(countries) == 0 || r.market == r.metadata.parseCountry() {
		return nil
	}

	if slices.Contains(countries, r.market) || slices.Contains(countries, "*") {
		return nil
	}

	return platform.Errorf(platform.CauseMarketNotServed, "its /meta.json does not list it among the countries that it ships to")
}

// checkFeedLocation returns an error if a redirect from requestedURL, as by the crawler's location, selected another market.
func (r *catalogReader) checkFeedLocation(requestedURL, finalURL *url.URL) error {
	final := parseFeedLocation(finalURL)
	if r.market == "" || final == parseFeedLocation(requestedURL) {
		return nil
	}

	// A market of several countries has the path of one of them, so the parameter takes precedence.
	pathCountry, _ := model.ParseLocalePath(final.pathPrefix)
	if country := cmp.Or(final.country, pathCountry); country == "" || country == r.market {
		return nil
	}

	return platform.Errorf(platform.CauseMarketNotServed, "the %s redirects to %s", feedName, finalURL)
}

// describeMarkets confirms a currency other than the shop's own, since only a market of the country can select it.
func (r *catalogReader) describeMarkets() platform.MarketTraits {
	ownCurrency := model.ParseCurrency(r.metadata.Currency)
	isOwnCountry := r.market == r.metadata.parseCountry()
	pathCountry, _ := model.ParseLocalePath(r.feedLocation.pathPrefix)
	isSelected := r.feedLocation.country == r.market && (r.feedLocation.pathPrefix == "" || pathCountry == r.market)

	return platform.MarketTraits{
		SelectsCountry:      true,
		HasSharedIDs:        true,
		IsCurrencyConfirmed: isSelected && ownCurrency != "" && isOwnCountry == (r.currency == ownCurrency),
	}
}

// buildLinkParameter returns the query parameter with which a link shows the market's price, or "" if its path does.
func (r *catalogReader) buildLinkParameter() string {
	if r.market == "" || r.root.Path != "/" {
		return ""
	}

	return "country=" + url.QueryEscape(r.market)
}

func addLinkParameter(variants []model.Variant, parameter string) {
	if parameter == "" {
		return
	}

	for i := range variants {
		separator := "&"
		if variants[i].Link == "" {
			separator = "?"
		}

		variants[i].Link += separator + parameter
	}
}

// countryList decodes ships_to_countries, which is a list or the string "*".
type countryList []string

// UnmarshalJSON implements json.Unmarshaler. Any other value leaves the list empty, which excludes no country.
func (l *countryList) UnmarshalJSON(encoded []byte) error {
	if json.Unmarshal(encoded, (*[]string)(l)) != nil {
		*l = nil
	}

	return nil
}
