package shops

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// Options are the unvalidated, optional settings of a shop that is being added.
type Options struct {
	Collection  string
	Markets     []string // country codes
	FeedURL     string
	CatalogHost string
}

// Params describes a validated shop that can be added. NewParams creates it.
type Params = catalogstore.ShopParams

// NewParams validates and normalizes options, and returns the parameters for adding the shop at shopURL.
func NewParams(shopURL model.ShopURL, options Options) (Params, error) {
	startURL := url.URL{
		Scheme: shopURL.URL.Scheme,
		Host:   shopURL.URL.Host,
		Path:   "/" + strings.TrimPrefix(shopURL.URL.Path, "/"),
	}

	catalogHost, err := parseCatalogHost(shopURL.Name, options.CatalogHost)
	if err != nil {
		return Params{}, err
	}

	params := Params{Name: shopURL.Name, StartURL: startURL.String(), KeepsStoredURL: shopURL.IsBareName, CatalogHost: catalogHost}

	if options.Collection != "" {
		collection, err := config.NormalizeCollectionName(options.Collection)
		if err != nil {
			return Params{}, err
		}

		params.Collections = []string{collection}
	}

	if options.FeedURL != "" {
		feedURL, err := normalizeFeedURL(options.FeedURL)
		if err != nil {
			return Params{}, err
		}

		params.FeedURL = feedURL
	}

	markets, err := parseMarkets(options.Markets, startURL.Path, params.FeedURL)
	if err != nil {
		return Params{}, err
	}

	params.Markets = markets
	if path, isLocale := findStorefrontPath(startURL.Path); isLocale {
		params.StorefrontPath = path
	}

	return params, nil
}

// parseMarkets validates country codes, and ignores empty ones. The storefront in urlPath belongs to the market whose
// country it names, or else to the first.
func parseMarkets(codes []string, urlPath, feedURL string) ([]model.MarketSettings, error) {
	var markets []model.MarketSettings

	for _, code := range codes {
		if code == "" {
			continue
		}

		country, err := config.ParseCountry(code)
		if err != nil {
			return nil, err
		}

		if market := (model.MarketSettings{Market: country, FeedURL: feedURL}); !slices.Contains(markets, market) {
			markets = append(markets, market)
		}
	}

	switch {
	case len(markets) == 0:
		return nil, nil
	case len(markets) > model.MaxMarketsPerShop:
		return nil, fmt.Errorf("%d markets exceed the limit of %d per shop", len(markets), model.MaxMarketsPerShop)
	case len(markets) > 1 && feedURL != "":
		return nil, fmt.Errorf("feed %s can serve only one market, got %d: add each market with its own feed", feedURL, len(markets))
	}

	path, _ := findStorefrontPath(urlPath)
	pathCountry, _ := config.ParseCountry(path[max(0, len(path)-2):])
	index := slices.IndexFunc(markets, func(market model.MarketSettings) bool { return market.Market == pathCountry })
	markets[max(index, 0)].StorefrontPath = path

	return markets, nil
}

// findStorefrontPath returns the first segment of urlPath if it is a locale or the only one. Otherwise urlPath is a page's.
func findStorefrontPath(urlPath string) (path string, isLocale bool) {
	directory, rest, _ := strings.Cut(strings.TrimPrefix(urlPath, "/"), "/")
	_, isLocale = model.ParseLocalePath(directory)

	if !isLocale && (directory == "" || rest != "" || strings.Contains(directory, ".")) {
		return "", false
	}

	return "/" + directory, isLocale
}

func normalizeFeedURL(rawURL string) (string, error) {
	feed, err := model.ParseShopURL(rawURL)
	if err != nil {
		return "", fmt.Errorf("invalid feed URL: %w", err)
	}

	return feed.URL.String(), nil
}
