package catalogstore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ImportedInterval is a price interval that was observed by another installation, or under a shop's former name.
type ImportedInterval struct {
	ProductID, VariantID string
	Market               string // empty for the unnamed market
	model.PriceState
	model.Period
}

// ErrUnknownOffer means that no crawl has seen the offer of an imported interval.
var ErrUnknownOffer = errors.New("no such offer is known; crawl the shop first")

// ImportResult is the result of importing one interval.
type ImportResult struct {
	Added bool  // false if the history already covered the interval
	Err   error // ErrUnknownOffer, or the error of the mergeFunc
}

// mergeFunc is model.MergePastInterval or model.ReplacePastInterval.
type mergeFunc func(intervals []model.PriceInterval, past model.PriceInterval) (merged []model.PriceInterval, isAdded bool, err error)

// ImportHistory merges intervals into the history of one shop in one transaction, and returns one result per interval.
// It is idempotent, and truncates times to seconds. The caller holds the lease of the shop's catalog crawl.
func (r *Repository) ImportHistory(
	ctx context.Context, lease db.Lease, shopID int64, intervals []ImportedInterval,
) ([]ImportResult, error) {
	return r.mergeHistory(ctx, lease, shopID, intervals, model.MergePastInterval)
}

// ReplaceHistory is ImportHistory, except that each interval overwrites the history that contradicts it.
func (r *Repository) ReplaceHistory(
	ctx context.Context, lease db.Lease, shopID int64, intervals []ImportedInterval,
) ([]ImportResult, error) {
	return r.mergeHistory(ctx, lease, shopID, intervals, model.ReplacePastInterval)
}

func (r *Repository) mergeHistory(
	ctx context.Context, lease db.Lease, shopID int64, intervals []ImportedInterval, merge mergeFunc,
) ([]ImportResult, error) {
	productIDs := make([]string, len(intervals))
	for i := range intervals {
		productIDs[i] = intervals[i].ProductID
	}

	timelines, err := r.loadProductTimelines(ctx, shopID, slices.Compact(productIDs))
	if err != nil {
		return nil, fmt.Errorf("load price history of shop %d: %w", shopID, err)
	}

	results := make([]ImportResult, len(intervals))
	var changedTimelines []*offerTimeline

	for i, interval := range intervals {
		timeline := timelines[variantKey{productID: interval.ProductID, variantID: interval.VariantID, market: interval.Market}]
		if timeline == nil {
			results[i].Err = ErrUnknownOffer
			continue
		}

		results[i] = timeline.mergeInterval(interval, merge)
		if results[i].Added && !timeline.isChanged {
			timeline.isChanged = true
			changedTimelines = append(changedTimelines, timeline)
		}
	}

	if len(changedTimelines) == 0 {
		return results, nil
	}

	err = r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		return saveTimelines(ctx, tx, shopID, changedTimelines)
	})

	return results, db.WrapError(err, "import %d price intervals into shop %d", len(intervals), shopID)
}

type variantKey struct {
	productID, variantID, market string
}

// offerTimeline holds the price intervals of one offer in chronological order. The last is stored in the product's row.
type offerTimeline struct {
	listing         *model.Listing
	offer           *model.Offer
	intervals       []model.PriceInterval
	hasIntervalRows bool // the offer has rows in price_intervals
	isChanged       bool
}

// loadProductTimelines returns the timelines of all offers of the given products.
func (r *Repository) loadProductTimelines(ctx context.Context, shopID int64, productIDs []string) (map[variantKey]*offerTimeline, error) {
	return r.loadTimelines(ctx, `WHERE p.shop_id = ? AND p.id {in texts}`, shopID, db.EncodeList(r.db.Session, productIDs))
}

// loadTimelines returns the timelines of all offers of the products of one shop that the WHERE clause selects.
func (r *Repository) loadTimelines(ctx context.Context, whereClause string, args ...any) (map[variantKey]*offerTimeline, error) {
	listings, err := newListingLoader(r.db, WithoutDescription).loadWhere(ctx, whereClause, args...)
	if err != nil {
		return nil, err
	}

	timelines := map[variantKey]*offerTimeline{}
	for views := range model.GroupByMarket(listings) {
		if err := r.addTimelines(ctx, timelines, views); err != nil {
			return nil, err
		}
	}

	return timelines, nil
}

func (r *Repository) addTimelines(ctx context.Context, timelines map[variantKey]*offerTimeline, listings []*model.Listing) error {
	histories, err := r.GetHistories(ctx, listings)
	if err != nil {
		return err
	}

	for _, listing := range listings {
		for i := range listing.Offers {
			offer := &listing.Offers[i]
			if offer.IsAbsent {
				continue
			}

			offerIntervals := histories[listing.Number].FilterByOffer(offer.Number)

			timelines[variantKey{productID: listing.ID, variantID: offer.ID, market: listing.Shop.Market}] = &offerTimeline{
				listing:         listing,
				offer:           offer,
				intervals:       slices.Clip(offerIntervals), // so that an insertion cannot overwrite the next offer's
				hasIntervalRows: len(offerIntervals) > 1,
			}
		}
	}

	return nil
}

func (t *offerTimeline) mergeInterval(imported ImportedInterval, merge mergeFunc) ImportResult {
	interval := model.PriceInterval{
		Offer:      t.offer.Number,
		PriceState: imported.PriceState,
		From:       decodeUnixSeconds(imported.From.Unix()),
		Until:      decodeUnixSeconds(imported.Until.Unix()),
	}

	merged, isAdded, err := merge(t.intervals, interval)
	t.intervals = merged

	return ImportResult{Added: isAdded, Err: err}
}

func saveTimelines(ctx context.Context, tx db.Tx, shopID int64, timelines []*offerTimeline) error {
	updatesByMarket := map[int64][]OfferUpdate{}

	for _, timeline := range timelines {
		product := timeline.listing.Number
		marketID := getFurtherMarketID(timeline.listing.Shop)
		lastIndex := len(timeline.intervals) - 1

		timeline.offer.Since = timeline.intervals[lastIndex].From
		updatesByMarket[marketID] = append(updatesByMarket[marketID], OfferUpdate{Product: product, ClosedIntervals: timeline.intervals[:lastIndex]})

		if !timeline.hasIntervalRows {
			continue
		}

		err := tx.Exec(ctx, `DELETE FROM price_intervals WHERE product = ? AND market_id = ? AND offer = ?`,
			int64(product), marketID, timeline.offer.Number)
		if err != nil {
			return err
		}
	}

	changedProducts := roaring.New()
	isSaved := map[*model.Listing]bool{}

	for _, timeline := range timelines {
		listing := timeline.listing
		if isSaved[listing] {
			continue
		}

		isSaved[listing] = true
		changedProducts.Add(listing.Number)

		if err := rewriteOffers(ctx, tx, listing); err != nil {
			return err
		}
	}

	for marketID, updates := range updatesByMarket {
		if err := insertPriceIntervals(ctx, tx, marketID, updates); err != nil {
			return err
		}
	}

	return tx.AppendChange(ctx, db.ProductsChanged, shopID, changedProducts)
}
