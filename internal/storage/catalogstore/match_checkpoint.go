package catalogstore

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// matchSettingsKey is the name of the setting that GetMatchSettings returns.
const matchSettingsKey = "match_settings"

// GetMatchSettings returns the revision and the configuration against which all shops were last matched, or "".
func (r *Repository) GetMatchSettings(ctx context.Context) (string, error) {
	settings, err := r.db.GetSetting(ctx, matchSettingsKey)
	if errors.Is(err, db.ErrNotFound) {
		return "", nil
	}

	return settings, db.WrapError(err, "get match settings")
}

// SaveMatchSettings sets the result of GetMatchSettings after a pass over all shops. Each former match that no item
// took its id from is deleted. If two of its offers still share an item, its id redirects to that item.
func (r *Repository) SaveMatchSettings(ctx context.Context, lease db.Lease, settings string) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := redirectFormerMatches(ctx, tx); err != nil {
			return err
		}

		if err := tx.Exec(ctx, `DELETE FROM former_matches`); err != nil {
			return err
		}

		return tx.SaveSetting(ctx, matchSettingsKey, settings)
	})

	return db.WrapError(err, "save match settings")
}

// redirectFormerMatches redirects each former match id to the item that holds at least two of its offers.
func redirectFormerMatches(ctx context.Context, tx db.Tx) error {
	var values []any

	err := tx.Each(ctx, func(row db.Scanner) error {
		var formerID, currentID string

		err := row.Scan(&formerID, scanIntoMatchID(&currentID))
		if formerID != currentID {
			values = append(values, formerID, currentID)
		}

		return err
	}, `SELECT f.match_id, o.match_id FROM former_matches f JOIN item_offers o ON o.product = f.product AND o.offer = f.offer
		GROUP BY f.match_id, o.match_id HAVING count(*) > 1`)
	if err != nil {
		return err
	}

	return tx.InsertRows(ctx, `INSERT INTO match_redirects (match_id, merged_into) VALUES {rows} ON CONFLICT DO NOTHING`, 2, values)
}

// GetMatchShopFingerprints returns, by shop id, the input fingerprint of each shop at the last matching pass.
func (r *Repository) GetMatchShopFingerprints(ctx context.Context, shopIDs []int64) (map[int64]uint64, error) {
	fingerprints, err := r.queryShopFingerprints(ctx, "match_shop_fingerprints", shopIDs)
	return fingerprints, db.WrapError(err, "get match fingerprints of %d shops", len(shopIDs))
}

// SaveMatchCheckpoint stores the shop fingerprints of a matching pass, and advances the cursor of consumer to position.
func (r *Repository) SaveMatchCheckpoint(
	ctx context.Context, lease db.Lease, fingerprints map[int64]uint64, consumer string, position int64,
) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		for shopID, fingerprint := range fingerprints {
			err := tx.Exec(ctx, `INSERT INTO match_shop_fingerprints (shop_id, fingerprint) SELECT id, CAST(? AS BIGINT) FROM shops WHERE id = ?
				ON CONFLICT (shop_id) DO UPDATE SET fingerprint = excluded.fingerprint`, int64(fingerprint), shopID)
			if err != nil {
				return err
			}
		}

		return tx.UpsertConsumerCursor(ctx, consumer, position)
	})

	return db.WrapError(err, "save checkpoint of consumer %q at position %d", consumer, position)
}
