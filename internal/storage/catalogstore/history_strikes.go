package catalogstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const selectStrikes = `SELECT k.id, s.name, k.product_id, k.variant_id, k.market, k.from_seconds, k.until_seconds, k.created_at, k.offer_count, k.is_active
	FROM history_strikes k JOIN shops s ON s.id = k.shop_id WHERE s.removed_at = 0 AND `

func scanStrike(row db.Scanner) (model.HistoryStrike, error) {
	var strike model.HistoryStrike
	var fromSeconds, untilSeconds int64

	err := row.Scan(&strike.ID, &strike.Key.Shop, &strike.Key.Product, &strike.Key.Variant, &strike.Market,
		&fromSeconds, &untilSeconds, db.ScanIntoTime(&strike.CreatedAt), &strike.OfferCount, &strike.IsActive)

	strike.From = decodeUnixSeconds(fromSeconds)
	strike.Until = decodeUnixSeconds(untilSeconds)

	return strike, err
}

// CreateStrike stores an inactive strike, with times truncated to seconds, and returns its id. ActivateStrike applies it.
func (r *Repository) CreateStrike(ctx context.Context, shopID int64, strike model.HistoryStrike) (int64, error) {
	var strikeID int64

	err := r.db.Write(ctx, func(tx db.Tx) (err error) {
		strikeID, err = db.QueryValue[int64](ctx, tx.Session, `INSERT INTO history_strikes
			(shop_id, product_id, variant_id, market, from_seconds, until_seconds, created_at, offer_count, is_active)
			VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0) RETURNING id`,
			shopID, strike.Key.Product, strike.Key.Variant, strike.Market, strike.From.Unix(), strike.Until.Unix(), db.EncodeTime(r.db.Now()))

		return err
	})

	return strikeID, db.WrapError(err, "create history strike in shop %d", shopID)
}

// DeleteUnusedStrike deletes a strike unless it has changed an offer.
func (r *Repository) DeleteUnusedStrike(ctx context.Context, strikeID int64) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM history_strikes WHERE id = ? AND offer_count = 0`, strikeID)
	return db.WrapError(err, "delete history strike %d", strikeID)
}

// GetStrike returns a strike, or db.ErrNotFound if it is unknown or its shop is removed.
func (r *Repository) GetStrike(ctx context.Context, strikeID int64) (model.HistoryStrike, error) {
	strike, err := scanStrike(r.db.QueryRow(ctx, selectStrikes+`k.id = ?`, strikeID))
	return strike, db.WrapError(err, "get history strike %d", strikeID)
}

// ListActiveStrikes returns the strikes of the named shop, or of all if shopName is empty, newest first.
func (r *Repository) ListActiveStrikes(ctx context.Context, shopName string) ([]model.HistoryStrike, error) {
	strikes, err := db.Collect(ctx, r.db.Session, scanStrike, selectStrikes+`k.is_active = 1 AND (s.name = ?1 OR ?1 = '') ORDER BY k.id DESC`, shopName)
	return strikes, db.WrapError(err, "list history strikes of shop %q", shopName)
}
