package cli

import (
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// marketRecord is the JSON representation of one market that the operator named.
type marketRecord struct {
	Market         string              `json:"market"`
	StorefrontPath *string             `json:"path"`
	FeedURL        *string             `json:"feed"`
	IsServed       *bool               `json:"served"` // nil until a crawl has shown it
	Currency       *model.Currency     `json:"currency"`
	Outcome        *model.CrawlOutcome `json:"outcome"`
	Reason         *string             `json:"reason"`
	ProductCount   *int                `json:"products"`
	LastCrawlAt    *time.Time          `json:"last_read"`
}

func newMarketRecords(shop *model.Shop) []marketRecord {
	records := []marketRecord{}

	for _, market := range shop.ListActiveMarkets() {
		if market.Market == "" {
			continue
		}

		record := marketRecord{
			Market:         market.Market,
			StorefrontPath: model.NilIfZero(market.StorefrontPath),
			FeedURL:        model.NilIfZero(market.FeedURL),
			Currency:       model.NilIfZero(market.Currency),
			Outcome:        model.NilIfZero(market.LastCrawl.Outcome),
			Reason:         model.NilIfZero(market.LastCrawl.Reason),
			LastCrawlAt:    model.NilIfZero(market.LastSuccessAt),
		}

		if isUnserved := market.UnlistedReason == model.UnlistedUnserved; isUnserved || record.LastCrawlAt != nil {
			record.IsServed = new(!isUnserved)
		}

		if record.Outcome != nil {
			record.ProductCount = &market.LastCrawl.ProductCount
		}

		records = append(records, record)
	}

	return records
}

// formatMarketCurrencies returns a shop's currency, or for several markets a list such as "US USD, GB GBP".
func formatMarketCurrencies(shop *model.Shop) string {
	markets := shop.ListActiveMarkets()
	if len(markets) == 1 {
		return string(shop.Currency)
	}

	var parts []string

	for _, market := range markets {
		if market.Currency != "" && market.UnlistedReason != model.UnlistedUnserved {
			parts = append(parts, market.Market+" "+string(market.Currency))
		}
	}

	return strings.Join(parts, ", ")
}

// applyMarket makes query show the prices of the market with code, or else those of its collection's markets.
func applyMarket(query *search.Query, settings *config.Config, code string) error {
	var collection config.Collection
	if query.Collection != "" {
		collection = settings.GetCollection(query.Collection)
	}

	query.Markets = config.MarketPreference{Markets: collection.Markets, IsRequired: len(collection.Markets) > 0}
	if code == "" {
		return nil
	}

	market, err := collection.ResolveMarket(code)
	if err != nil {
		return err
	}

	query.Markets.Markets = []config.Market{market}
	query.ShopFilter = market.IncludesShop

	return nil
}
