package catalogstore

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// History holds the price intervals of a product, sorted by offer number and then by time.
type History []model.PriceInterval

// FilterByOffer returns the intervals of one offer. The last is its latest.
func (h History) FilterByOffer(offerNumber int) []model.PriceInterval {
	start := h.searchOffer(offerNumber)
	end := h.searchOffer(offerNumber + 1)

	return h[start:end]
}

// ListPublishedIntervals is like FilterByOffer, but omits the prices of an offer that has no one-time price.
func (h History) ListPublishedIntervals(offer *model.Offer) []model.PriceInterval {
	intervals := h.FilterByOffer(offer.Number)
	if !offer.IsSubscriptionOnly() {
		return intervals
	}

	intervals = slices.Clone(intervals)
	for i := range intervals {
		intervals[i].Price = model.Amount{}
		intervals[i].CompareAtPrice = model.Amount{}
	}

	return intervals
}

// searchOffer returns the index of the first interval whose offer number is at least offerNumber.
func (h History) searchOffer(offerNumber int) int {
	index, _ := slices.BinarySearchFunc(h, offerNumber, func(interval model.PriceInterval, target int) int {
		return cmp.Compare(interval.Offer, target)
	})

	return index
}

// GetHistories returns, by product number, the history of each listing in its market, as of the time when it was loaded.
// The listings must be of distinct products.
func (r *Repository) GetHistories(ctx context.Context, listings []*model.Listing) (map[uint32]History, error) {
	const query = `SELECT product, market_id, offer, from_seconds, duration_seconds, price, compare_at_price, currency, stock
		FROM price_intervals WHERE product {in numbers} ORDER BY product, market_id, offer, from_seconds`

	marketIDsByProduct := map[uint32]int64{} // a missing entry is 0, the original market
	for _, listing := range listings {
		if !listing.Shop.IsOriginalMarket() {
			marketIDsByProduct[listing.Number] = listing.Shop.MarketID
		}
	}

	histories := make(map[uint32]History, len(listings))
	err := r.db.Each(ctx, func(row db.Scanner) error {
		product, marketID, interval, err := scanPriceInterval(row)
		if err != nil || marketID != marketIDsByProduct[product] {
			return err
		}

		histories[product] = append(histories[product], interval)
		return nil
	}, query, encodeListingNumbers(r.db.Session, listings))
	if err != nil {
		return nil, fmt.Errorf("get price histories of %d products: %w", len(listings), err)
	}

	for _, listing := range listings {
		histories[listing.Number] = histories[listing.Number].appendLatestIntervals(listing.Offers)
	}

	return histories, nil
}

// GetOfferHistories is like GetHistories for single offers, and reads no rows of their products' other offers.
// The result is parallel to offers.
func (r *Repository) GetOfferHistories(ctx context.Context, offers []MatchedOffer) ([]History, error) {
	if len(offers) == 0 {
		return nil, nil
	}

	var keys []any
	for _, offer := range offers {
		var furtherMarketID int64
		if shop := offer.Listing.Shop; !shop.IsOriginalMarket() {
			furtherMarketID = shop.MarketID
		}

		keys = append(keys, int64(offer.Listing.Number), furtherMarketID, offer.Offer.Number)
	}

	// Each row count is a cached statement, so the keys are padded to a power of two. No product has the number 0.
	rowCount := 1 << bits.Len(uint(len(offers)-1))
	keys = append(keys, slices.Repeat([]any{int64(0), int64(0), 0}, rowCount-len(offers))...)

	const keyRow = `,(CAST(? AS BIGINT), CAST(? AS BIGINT), CAST(? AS BIGINT))`
	query := `WITH selected (product, market_id, offer) AS (VALUES ` + strings.Repeat(keyRow, rowCount)[1:] + `)
		SELECT i.product, i.market_id, i.offer, from_seconds, duration_seconds, price, compare_at_price, currency, stock
		FROM selected s CROSS JOIN price_intervals i WHERE i.product = s.product AND i.market_id = s.market_id AND i.offer = s.offer`

	closedByOffer := make(map[OfferKey]History, len(offers))
	err := r.db.Each(ctx, func(row db.Scanner) error {
		product, _, interval, err := scanPriceInterval(row)
		key := OfferKey{Product: product, Offer: interval.Offer}
		closedByOffer[key] = append(closedByOffer[key], interval)

		return err
	}, query, keys...)
	if err != nil {
		return nil, fmt.Errorf("get price histories of %d offers: %w", len(offers), err)
	}

	histories := make([]History, len(offers))
	for i, offer := range offers {
		closed := closedByOffer[offer.Key()]
		slices.SortFunc(closed, func(a, b model.PriceInterval) int { return a.From.Compare(b.From) })
		histories[i] = closed.appendLatestIntervals([]model.Offer{*offer.Offer})
	}

	return histories, nil
}

func scanPriceInterval(row db.Scanner) (product uint32, marketID int64, interval model.PriceInterval, err error) {
	var fromSeconds, durationSeconds int64
	var currency string

	err = row.Scan(&product, &marketID, &interval.Offer, &fromSeconds, &durationSeconds,
		ScanIntoAmount(&interval.Price), ScanIntoAmount(&interval.CompareAtPrice), &currency, &interval.Stock)

	interval.Currency = decodeCurrency(currency)
	interval.From = decodeUnixSeconds(fromSeconds)
	interval.Until = decodeUnixSeconds(fromSeconds + durationSeconds)

	return product, marketID, interval, err
}

// appendLatestIntervals returns the closed intervals in h plus the latest interval of each offer.
// It omits intervals that a crawl closed after offers was loaded.
func (h History) appendLatestIntervals(offers []model.Offer) History {
	sortedOffers := slices.SortedFunc(slices.Values(offers), func(a, b model.Offer) int { return a.Number - b.Number })
	history := make(History, 0, len(h)+len(offers))

	for _, offer := range sortedOffers {
		if offer.IsAbsent {
			continue
		}

		for _, interval := range h.FilterByOffer(offer.Number) {
			if interval.From.Before(offer.Since) {
				history = append(history, interval)
			}
		}

		history = append(history, offer.LatestInterval())
	}

	return history
}

// FilterListingsWithHistory returns those of listings that have a closed price interval.
func (r *Repository) FilterListingsWithHistory(ctx context.Context, listings []*model.Listing) ([]*model.Listing, error) {
	productsWithHistory, err := queryProductSet(ctx, r.db.Session,
		`SELECT DISTINCT product FROM price_intervals WHERE product {in numbers}`, encodeListingNumbers(r.db.Session, listings))
	if err != nil {
		return nil, fmt.Errorf("filter %d products by price history: %w", len(listings), err)
	}

	lacksHistory := func(listing *model.Listing) bool { return !productsWithHistory.Contains(listing.Number) }
	return slices.DeleteFunc(slices.Clone(listings), lacksHistory), nil
}

// appendIntervalValues appends the columns that scanPriceInterval reads.
func appendIntervalValues(values []any, product uint32, furtherMarketID int64, interval model.PriceInterval) []any {
	durationSeconds := int64(interval.Until.Sub(interval.From) / time.Second)

	return append(values, int64(product), furtherMarketID, interval.Offer, interval.From.Unix(), durationSeconds,
		EncodeAmount(interval.Price), EncodeAmount(interval.CompareAtPrice), encodeCurrency(interval.Currency), int64(interval.Stock))
}

func insertPriceIntervals(ctx context.Context, tx db.Tx, furtherMarketID int64, updates []OfferUpdate) error {
	var values []any

	for _, update := range updates {
		for _, interval := range update.ClosedIntervals {
			values = appendIntervalValues(values, update.Product, furtherMarketID, interval)
		}
	}

	return tx.InsertRows(ctx, `INSERT INTO price_intervals
		(product, market_id, offer, from_seconds, duration_seconds, price, compare_at_price, currency, stock) VALUES {rows}`, 9, values)
}
