package httpx

import (
	"net/http"
	"slices"

	"golang.org/x/text/language"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
)

// AllMarkets is the market code of a visitor who has selected no single market.
const AllMarkets = "all"

// marketParameter is the name of both the query parameter and the cookie.
const marketParameter = "market"

// ResolveMarketCode returns the market in the URL, else the one in the cookie, else the site's first.
// It stores a market from the URL in a session cookie.
func (r *Request) ResolveMarketCode() string {
	code, isFromURL := r.selectMarketCode()
	if isFromURL {
		http.SetCookie(r.Writer, &http.Cookie{
			Name:     marketParameter,
			Value:    code,
			Path:     "/",
			HttpOnly: true,
			SameSite: http.SameSiteLaxMode,
			Secure:   r.IsSecure(),
		})
	}

	return code
}

func (r *Request) selectMarketCode() (code string, isFromURL bool) {
	if len(r.Site.Markets) == 0 {
		return AllMarkets, false
	}

	isValidCode := func(code string) bool {
		return code == AllMarkets || slices.ContainsFunc(r.Site.Markets, func(market config.Market) bool { return market.Code == code })
	}

	r.addVary("Cookie")

	if code := r.URL.Query().Get(marketParameter); isValidCode(code) {
		return code, true
	}

	if code := r.CookieValue(marketParameter); isValidCode(code) {
		return code, false
	}

	return r.Site.Markets[0].Code, false
}

// selectUnitMarket returns the code of the market whose units a page has, unless its handler calls SetMarketUnits.
func (r *Request) selectUnitMarket() string {
	code, _ := r.selectMarketCode()
	if linked, err := config.ParseCountry(r.URL.Query().Get(marketParameter)); err == nil && linked != code {
		// A link to a product may name a market that the site lacks.
		return linked
	}

	return code
}

// SetMarketUnits makes the page display the units of the market with code, which may be AllMarkets.
func (r *Request) SetMarketUnits(code string) {
	r.Locale = r.Locale.WithUnits(r.selectUnitSystem(code))
}

// selectUnitSystem selects US units in the US market. Without a market the browser decides, and since en-US is the
// default of browsers everywhere, only for offers in US dollars.
func (r *Request) selectUnitSystem(code string) locale.UnitSystem {
	switch {
	case code == "US":
		return locale.USUnits
	case code == AllMarkets && r.isBrowserRegionUS():
		return locale.USUnitsForUSD
	default:
		return locale.MetricUnits
	}
}

func (r *Request) isBrowserRegionUS() bool {
	tags := r.listAcceptedLanguages()
	if len(tags) == 0 {
		return false
	}

	region, confidence := tags[0].Region()

	return confidence == language.Exact && region.String() == "US"
}

// addVary names a request header on which the response depends.
func (r *Request) addVary(name string) {
	if header := r.Writer.Header(); !slices.Contains(header.Values("Vary"), name) {
		header.Add("Vary", name)
	}
}
