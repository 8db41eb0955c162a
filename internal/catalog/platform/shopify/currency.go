package shopify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

// parseCurrencyCookie returns the currency of the feed's cookie. It is the most reliable source, because it is part
// of the same response as the prices.
func parseCurrencyCookie(header http.Header) model.Currency {
	for _, line := range header.Values("Set-Cookie") {
		cookie, err := http.ParseSetCookie(line)
		if err == nil && cookie.Name == "cart_currency" {
			return model.ParseCurrency(cookie.Value)
		}
	}

	return ""
}

// feedLocation contains the parts of a feed's URL, after redirects, that select a market.
type feedLocation struct {
	pathPrefix string // such as "/en-us"; empty for the primary market
	country    string
}

func parseFeedLocation(pageURL *url.URL) feedLocation {
	directory, _, _ := strings.Cut(path.Dir(pageURL.Path), "/collections/")

	return feedLocation{
		pathPrefix: strings.TrimSuffix(directory, "/"),
		country:    strings.ToUpper(pageURL.Query().Get("country")),
	}
}

// isPrimaryMarket reports whether this crawl's home page shows that the metadata describes a feed that is not redirected.
func (r *catalogReader) isPrimaryMarket() bool {
	currency := r.metadata.resolveMarketCurrency(r.market)
	if currency == "" || r.root.Path != "/" || r.storefront == nil || r.storefront.isConverted {
		return false
	}

	return r.storefront.currency == "" || r.storefront.currency == currency
}

// resolveCurrency returns the currency of the first page of a feed without a cookie. It returns an unknown
// currency only if no request had a transient failure, because otherwise a short outage would remove the currency from
// every price of the shop.
func (r *catalogReader) resolveCurrency(ctx context.Context, firstPage platform.PageInfo, isPrimaryMarket bool) (model.Currency, error) {
	if isPrimaryMarket {
		return r.metadata.resolveMarketCurrency(r.market), nil
	}

	// The cached response had the cookie, which a 304 need not repeat.
	if firstPage.Values == nil {
		return firstPage.Currency, nil
	}

	sample, err := r.fetchPriceSample(ctx, decodeSampleVariant(firstPage.Values))
	if err != nil {
		return "", wrapCurrencyError(err)
	}

	if sample.matchesFeed {
		return sample.currency, nil
	}

	currency, err := r.resolveShopCurrency(ctx)
	if err != nil {
		return "", wrapCurrencyError(err)
	}

	// The sample has another price in this currency, so the feed is not in it.
	if currency == sample.currency {
		return "", nil
	}

	return currency, nil
}

func wrapCurrencyError(err error) error {
	return fmt.Errorf("the %s names no currency, and asking for it failed: %w", feedName, err)
}

// resolveShopCurrency requests /meta.json and then the home page. Each counts only if it describes the feed's market.
func (r *catalogReader) resolveShopCurrency(ctx context.Context) (model.Currency, error) {
	market := cmp.Or(r.feedLocation.country, r.market)
	pathPrefix := r.feedLocation.pathPrefix

	var metadataErr, homePageErr error

	if pathPrefix == "" {
		r.fetchMetadata(ctx)

		if r.metadata.canResolveCurrency(market) {
			return r.metadata.resolveMarketCurrency(market), nil
		}

		metadataErr = r.metadata.fetchErr
	}

	if r.storefront == nil || r.storefront.pathPrefix != pathPrefix {
		var homePage *platform.Response

		homePage, homePageErr = r.fetchOptional(ctx, r.root)
		r.storefront = parseStorefrontSettings(homePage)
	}

	currency := r.storefront.resolveMarketCurrency(market)
	if currency != "" && r.storefront.pathPrefix == pathPrefix {
		return currency, nil
	}

	return "", cmp.Or(metadataErr, homePageErr, r.storefront.fetchErr)
}

// fetchOptional fetches a resource other than the feed. It returns nil and no error if robots.txt disallows target.
func (r *catalogReader) fetchOptional(ctx context.Context, target *url.URL) (*platform.Response, error) {
	response, err := r.fetcher.Get(ctx, target, policy.HTML)
	if errors.Is(err, platform.ErrDisallowed) {
		return nil, nil
	}

	return response, err
}

// checkTransientFailure returns nil if response is permanent, even if its status is 404.
func checkTransientFailure(response *platform.Response) error {
	if !platform.IsTransientStatus(response.Status) && !response.IsChallenge() {
		return nil
	}

	return platform.Errorf(platform.CauseBadResponse, "%s answered %d without its content; try again later",
		response.URL, response.Status)
}

// shopMetadata is the content of /meta.json, which describes the shop's primary market.
type shopMetadata struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Country     string `json:"country"`
	Currency    string `json:"currency"`

	ShipsToCountries countryList     `json:"ships_to_countries"`
	ProductCount     jsonlist.Scalar `json:"published_products_count"`

	isFetched bool
	fetchErr  error
}

func (r *catalogReader) fetchMetadata(ctx context.Context) {
	if r.metadata.isFetched {
		return
	}

	response, err := r.fetchOptional(ctx, r.root.ResolveReference(&url.URL{Path: "/meta.json"}))
	if response != nil {
		r.metadata, err = parseMetadata(response)
	}

	r.metadata.isFetched = true
	r.metadata.fetchErr = err
}

func parseMetadata(response *platform.Response) (shopMetadata, error) {
	var metadata shopMetadata
	if err := decodeOptionalObject(response, &metadata); err != nil {
		return shopMetadata{}, err
	}

	return metadata, nil
}

// decodeOptionalObject decodes a JSON object into value. It leaves value unchanged if the shop does not serve one.
func decodeOptionalObject(response *platform.Response, value any) error {
	body := bytes.TrimLeft(response.Body, "\uFEFF \t\r\n")
	if response.Status != http.StatusOK || !bytes.HasPrefix(body, []byte("{")) {
		return checkTransientFailure(response)
	}

	if err := jsonlist.FindMember(body).Decode(value); err != nil {
		return platform.Errorf(platform.CauseBadResponse, "%s is cut off or malformed; try again later", response.URL)
	}

	return nil
}

func (m shopMetadata) parseCountry() string {
	code := strings.ToUpper(m.Country)
	if len(code) == 2 && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		return code
	}

	return ""
}

// canResolveCurrency reports whether the metadata is conclusive for market, so that the home page is not needed.
func (m shopMetadata) canResolveCurrency(market string) bool {
	return model.ParseCurrency(m.Currency) != "" && (market == "" || m.parseCountry() != "")
}

func (m shopMetadata) resolveMarketCurrency(market string) model.Currency {
	if market != "" && market != m.parseCountry() {
		return ""
	}

	return model.ParseCurrency(m.Currency)
}

// storefrontSettings describes the visitor's market, as stated in the scripts of a home page.
type storefrontSettings struct {
	currency    model.Currency // empty if the prices were converted for the visitor
	isConverted bool
	country     string
	pathPrefix  string // the page's path after redirects, without a trailing slash
	fetchErr    error
}

var (
	currencyScriptPattern = regexp.MustCompile(`Shopify\.currency\s*=\s*(\{[^{}]*\})`)
	countryScriptPattern  = regexp.MustCompile(`Shopify\.country\s*=\s*["']([A-Z]{2})["']`)
)

func parseStorefrontSettings(homePage *platform.Response) *storefrontSettings {
	settings := &storefrontSettings{}
	if homePage == nil {
		return settings
	}

	settings.pathPrefix = strings.TrimSuffix(homePage.URL.Path, "/")

	countryMatch := countryScriptPattern.FindSubmatch(homePage.Body)
	if countryMatch != nil {
		settings.country = string(countryMatch[1])
	}

	currencyMatch := currencyScriptPattern.FindSubmatch(homePage.Body)
	if currencyMatch == nil {
		settings.fetchErr = checkTransientFailure(homePage)
		return settings
	}

	currencyObject := jsonlist.FindMember(currencyMatch[1])
	exchangeRate := model.ParseAmount(currencyObject.FindScalar("rate"))
	settings.isConverted = exchangeRate != model.ParseAmount("1")

	if !settings.isConverted {
		settings.currency = model.ParseCurrency(currencyObject.FindScalar("active"))
	}

	return settings
}

func (s *storefrontSettings) resolveMarketCurrency(market string) model.Currency {
	if market != "" && market != s.country {
		return ""
	}

	return s.currency
}
