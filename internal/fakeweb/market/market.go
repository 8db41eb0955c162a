// Package market provides the demo's dataset: twelve fake coffee, tea and supplement shops with 180 days of price
// history, and three sites to assess. All content is determined by the embedded files and a reference time.
package market

import (
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// HistoryDays is the length of the price history, in days before the reference time.
const HistoryDays = 180

const day = 24 * time.Hour

// idsPerShop and idsPerProduct are the sizes of the ID ranges reserved for each shop, and for each product's variants.
const (
	idsPerShop    = 100_000
	idsPerProduct = 100
)

// A Market is the state of the demo shops at a simulated time. Prices change only at whole days before the reference
// time and at the reference time itself. A crawl during the last day followed by a crawl at the reference time
// therefore observes a few price drops.
type Market struct {
	Shops []*Shop

	dataset       seedDataset
	referenceTime time.Time
}

// A Shop is one of the demo shops.
type Shop struct {
	Host, Name, Description string
	// Platform is shopify, woocommerce or plain; Category is coffee, tea or supplements.
	Platform, Category          string
	Country, Currency, Language string
	// Shipping and FreeShippingFrom are in hundredths of the currency.
	Shipping, FreeShippingFrom int64
	// PriceFactor scales the brands' list prices, and PriceEndingCents is the fractional part of the shop's prices.
	PriceFactor      float64
	PriceEndingCents int64
	// ProductCountByBrand is the number of products that the shop sells of each brand.
	ProductCountByBrand map[string]int
	// OutageDays is the first and last day, in days before the reference time, on which the shop responds with 503.
	OutageDays []int
	// MispricedTitle is the title of a product whose price has a shifted decimal point, or empty.
	MispricedTitle string
	// RewordedTitles maps a brand's title to the shop's own. Such a product has no GTIN, and an SKU of the shop.
	RewordedTitles map[string]string
	// FurtherMarkets are the countries besides Country in which a Shopify shop sells.
	FurtherMarkets []FurtherMarket

	shopProducts []shopProduct
	catalog      *storefront.Shop
	down         atomic.Bool
}

// A FurtherMarket is a country in which a shop sells at converted prices. Shipping is in hundredths of its currency.
type FurtherMarket struct {
	Country string
	storefront.Market
	Shipping int64
}

// New returns the market in its state at referenceTime.
func New(referenceTime time.Time) *Market {
	m := &Market{Shops: readJSON[[]*Shop]("shops.json"), dataset: loadDataset(), referenceTime: referenceTime}
	for i, shop := range m.Shops {
		imageHandlers := shop.populateProducts(m.dataset, int64(i+1)*idsPerShop)
		footer := m.dataset.renderTemplate("footer "+shop.Language, nil)
		shop.catalog = storefront.New(shop.buildInfo(footer, imageHandlers))
	}

	m.SetTime(referenceTime)
	return m
}

func (s *Shop) buildInfo(footer string, fallbackHandler http.Handler) storefront.Info {
	return storefront.Info{
		Name:            s.Name,
		Description:     s.Description,
		Language:        s.Language,
		Currency:        s.Currency,
		Country:         s.Country,
		Footer:          footer,
		FallbackHandler: fallbackHandler,
	}
}

// Serve adds the shops and the three assessment sites to web.
func (m *Market) Serve(web *fakeweb.Web) error {
	for _, shop := range m.Shops {
		if _, err := web.Listen(shop.Host, shop.newHandler(), fakeweb.WithWWW(), fakeweb.WithHTTP()); err != nil {
			return err
		}
	}

	return m.serveAssessmentSites(web)
}

func (s *Shop) newHandler() http.Handler {
	platformHandler := storefront.NewPlain(s.catalog)
	switch s.Platform {
	case "shopify":
		shopify := storefront.NewShopify(s.catalog)
		shopify.Markets = map[string]storefront.Market{}

		for _, market := range s.FurtherMarkets {
			shopify.Markets[market.Country] = market.Market
		}

		platformHandler = shopify
	case "woocommerce":
		platformHandler = storefront.NewWooCommerce(s.catalog)
	}

	return fakeweb.RedirectToHTTPS(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			fakeweb.Status(http.StatusServiceUnavailable).ServeHTTP(w, r)
			return
		}

		platformHandler.ServeHTTP(w, r)
	}))
}

// Products returns the shop's products at the current simulated time.
func (s *Shop) Products() []storefront.Product { return s.catalog.Products() }

// SetTime sets every shop to its state at timestamp. The state does not change after the reference time.
func (m *Market) SetTime(timestamp time.Time) {
	daysAgo := m.computeDaysAgo(timestamp)
	for _, shop := range m.Shops {
		products := make([]storefront.Product, len(shop.shopProducts))
		for i, product := range shop.shopProducts {
			products[i] = product.buildProduct(daysAgo)
		}

		shop.catalog.Replace(products...)
		shop.down.Store(shop.hasOutage(daysAgo))
	}
}

// MultiplyPrices multiplies all current prices of the shop at host by factor, until the next SetTime.
func (m *Market) MultiplyPrices(host string, factor int64) {
	shop := m.Shops[slices.IndexFunc(m.Shops, func(shop *Shop) bool { return shop.Host == host })]
	products := slices.Clone(shop.Products())

	for i := range products {
		products[i].Variants = slices.Clone(products[i].Variants)

		for j := range products[i].Variants {
			products[i].Variants[j].Price *= factor
			products[i].Variants[j].CompareAtPrice *= factor
		}
	}

	shop.catalog.Replace(products...)
}

func (m *Market) computeDaysAgo(timestamp time.Time) int {
	return max(0, int((m.referenceTime.Sub(timestamp)+day-1)/day))
}

func (s *Shop) hasOutage(daysAgo int) bool {
	return len(s.OutageDays) == 2 && isInDayRange(daysAgo, s.OutageDays[0], s.OutageDays[1])
}

// A PriceInterval is a period in which daily observations of one variant were identical.
type PriceInterval struct {
	Shop, Currency string
	// Market is the country of the prices, or empty for a shop with one market.
	Market    string
	ProductID int64
	// Handle is the last segment of the product URL. With the SKU, it identifies the offer if the shop exposes no IDs.
	Handle string
	// Variant holds the ID, price, compare-at price and availability. Without options, its ID is the product's.
	Variant storefront.Variant
	// From and Until are the times of the first and last observation.
	From, Until time.Time
}

// ListPriceIntervals returns the price history up to until, oldest first for each variant. An outage ends an interval.
func (m *Market) ListPriceIntervals(until time.Time) []PriceInterval {
	lastDay := m.computeDaysAgo(until)

	var intervals []PriceInterval
	for _, shop := range m.Shops {
		for _, product := range shop.shopProducts {
			for variantIndex := range product.product.Variants {
				for _, interval := range m.buildVariantIntervals(shop, product, variantIndex, lastDay) {
					intervals = shop.appendInAllMarkets(intervals, interval)
				}
			}
		}
	}

	return intervals
}

func (s *Shop) appendInAllMarkets(intervals []PriceInterval, own PriceInterval) []PriceInterval {
	for _, market := range s.FurtherMarkets {
		own.Market = s.Country

		converted := own
		converted.Market = market.Country
		converted.Currency = market.Currency
		converted.Variant.Price = market.ConvertAmount(own.Variant.Price)
		converted.Variant.CompareAtPrice = market.ConvertAmount(own.Variant.CompareAtPrice)
		intervals = append(intervals, converted)
	}

	return append(intervals, own)
}

func (m *Market) buildVariantIntervals(shop *Shop, product shopProduct, variantIndex, lastDay int) []PriceInterval {
	var intervals []PriceInterval
	for daysAgo := HistoryDays; daysAgo >= lastDay; daysAgo-- {
		if shop.hasOutage(daysAgo) {
			continue
		}

		timestamp := m.referenceTime.Add(-time.Duration(daysAgo) * day)
		dailyVariant := product.buildVariant(variantIndex, daysAgo)

		lastIndex := len(intervals) - 1
		isContiguous := lastIndex >= 0 && !shop.hasOutage(daysAgo+1)

		if isContiguous && hasSamePriceState(intervals[lastIndex].Variant, dailyVariant) {
			intervals[lastIndex].Until = timestamp
			continue
		}

		intervals = append(intervals, PriceInterval{
			Shop:      shop.Host,
			Currency:  shop.Currency,
			ProductID: product.product.ID,
			Handle:    product.product.Handle,
			Variant:   dailyVariant,
			From:      timestamp,
			Until:     timestamp,
		})
	}

	return intervals
}

func hasSamePriceState(a, b storefront.Variant) bool {
	return a.Price == b.Price && a.CompareAtPrice == b.CompareAtPrice && a.SoldOut == b.SoldOut
}
