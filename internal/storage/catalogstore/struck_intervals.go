package catalogstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const struckIntervalColumns = `product, market_id, offer, from_seconds, duration_seconds, price, compare_at_price, currency, stock`

// ActivateStrike applies model.StrikePeriod to the offers that strike selects, and hides their alert events, in one transaction.
// It returns the number of changed offers, or ErrUnknownOffer. The caller holds the lease of the shop's catalog crawl.
func (r *Repository) ActivateStrike(ctx context.Context, lease db.Lease, shopID int64, strike model.HistoryStrike) (int, error) {
	timelines, err := r.loadSelectedTimelines(ctx, shopID, strike)
	if err != nil {
		return 0, fmt.Errorf("load price history of shop %d: %w", shopID, err)
	}

	if len(timelines) == 0 {
		return 0, ErrUnknownOffer
	}

	var changedTimelines []*offerTimeline
	var cuts []timelineCut

	for _, timeline := range timelines {
		remaining, struck := model.StrikePeriod(timeline.intervals, strike.Period)
		if slices.Equal(remaining, timeline.intervals) {
			continue
		}

		timeline.intervals = remaining
		changedTimelines = append(changedTimelines, timeline)
		cuts = append(cuts, timelineCut{offerTimeline: timeline, struck: struck})
	}

	if len(cuts) == 0 {
		return 0, nil
	}

	err = r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		for _, cut := range cuts {
			if err := saveCut(ctx, tx, strike, cut); err != nil {
				return err
			}
		}

		if err := tx.Exec(ctx, `UPDATE history_strikes SET is_active = 1, offer_count = ? WHERE id = ?`, len(cuts), strike.ID); err != nil {
			return err
		}

		return saveTimelines(ctx, tx, shopID, changedTimelines)
	})

	return len(cuts), db.WrapError(err, "strike price history of shop %d", shopID)
}

// timelineCut is a timeline with the non-empty intervals that were struck out of it.
type timelineCut struct {
	*offerTimeline
	struck []model.PriceInterval
}

func (r *Repository) loadSelectedTimelines(
	ctx context.Context, shopID int64, strike model.HistoryStrike,
) (map[variantKey]*offerTimeline, error) {
	var timelines map[variantKey]*offerTimeline
	var err error

	if strike.Key.Product == "" {
		timelines, err = r.loadTimelines(ctx, `WHERE p.shop_id = ?`, shopID)
	} else {
		timelines, err = r.loadProductTimelines(ctx, shopID, []string{strike.Key.Product})
	}

	maps.DeleteFunc(timelines, func(offer variantKey, _ *offerTimeline) bool {
		return strike.Key.Variant != "" && offer.variantID != strike.Key.Variant || strike.Market != "" && offer.market != strike.Market
	})

	return timelines, err
}

// saveCut also hides the event that follows the period, if it reports a drop from the last struck price.
func saveCut(ctx context.Context, tx db.Tx, strike model.HistoryStrike, cut timelineCut) error {
	product := int64(cut.listing.Number)

	var values []any
	for _, interval := range cut.struck {
		values = appendIntervalValues(append(values, strike.ID), cut.listing.Number, getFurtherMarketID(cut.listing.Shop), interval)
	}

	if err := tx.InsertRows(ctx, `INSERT INTO struck_intervals (strike_id, `+struckIntervalColumns+`) VALUES {rows}`, 10, values); err != nil {
		return err
	}

	lastStruck := cut.struck[len(cut.struck)-1]

	isAfterStrike := func(interval model.PriceInterval) bool { return interval.From.After(strike.Until) }

	var successorFrom time.Time
	if index := slices.IndexFunc(cut.intervals, isAfterStrike); index >= 0 {
		successorFrom = cut.intervals[index].From
	}

	return tx.Exec(ctx, `UPDATE alert_events SET strike_id = ?, matched = 1 WHERE product = ? AND variant = ? AND market = ? AND strike_id = 0
		AND (seen_at BETWEEN ? AND ? OR seen_at = ? AND price < ?)`,
		strike.ID, product, cut.offer.ID, cut.listing.Shop.Market,
		db.EncodeTime(strike.From), db.EncodeTime(strike.Until), db.EncodeTime(successorFrom), lastStruck.Price.Units())
}

// RevertStrike merges what a strike removed back into the history, and shows its alert events again. It changes nothing and
// returns model.ErrContradiction if other prices were imported for the period. The caller holds the lease as for ActivateStrike.
func (r *Repository) RevertStrike(ctx context.Context, lease db.Lease, shopID, strikeID int64) error {
	timelines, err := r.mergeStruckIntervals(ctx, shopID, strikeID)
	if err != nil {
		return fmt.Errorf("revert history strike %d: %w", strikeID, err)
	}

	err = r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		err := tx.ExecEach(ctx, []string{
			`UPDATE alert_events SET strike_id = 0 WHERE strike_id = ?1 AND product IN (SELECT product FROM struck_intervals WHERE strike_id = ?1)`,
			`DELETE FROM struck_intervals WHERE strike_id = ?1`,
			`UPDATE history_strikes SET is_active = 0 WHERE id = ?1`,
		}, strikeID)
		if err != nil {
			return err
		}

		return saveTimelines(ctx, tx, shopID, timelines)
	})

	return db.WrapError(err, "revert history strike %d", strikeID)
}

// mergeStruckIntervals returns the timelines that change. It finds offers by number, because their IDs can change.
func (r *Repository) mergeStruckIntervals(ctx context.Context, shopID, strikeID int64) ([]*offerTimeline, error) {
	type marketOfferKey struct {
		OfferKey
		furtherMarketID int64
	}

	struckByOffer := map[marketOfferKey][]model.PriceInterval{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		product, marketID, interval, err := scanPriceInterval(row)
		key := marketOfferKey{Product: product, Offer: interval.Offer, furtherMarketID: marketID}
		struckByOffer[key] = append(struckByOffer[key], interval)

		return err
	}, `SELECT `+struckIntervalColumns+` FROM struck_intervals WHERE strike_id = ? ORDER BY from_seconds`, strikeID)
	if err != nil {
		return nil, err
	}

	timelines, err := r.loadTimelines(ctx,
		`WHERE p.shop_id = ? AND p.number IN (SELECT product FROM struck_intervals WHERE strike_id = ?)`, shopID, strikeID)
	if err != nil {
		return nil, err
	}

	var changedTimelines []*offerTimeline

	for _, timeline := range timelines {
		listing := timeline.listing
		key := marketOfferKey{Product: listing.Number, Offer: timeline.offer.Number, furtherMarketID: getFurtherMarketID(listing.Shop)}

		for _, interval := range struckByOffer[key] {
			timeline.intervals, _, err = model.MergePastInterval(timeline.intervals, interval)
			if err != nil {
				return nil, err
			}
		}

		if len(struckByOffer[key]) > 0 {
			changedTimelines = append(changedTimelines, timeline)
		}
	}

	return changedTimelines, nil
}
