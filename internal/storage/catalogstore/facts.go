package catalogstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// factSettingsKey is the name of the setting that GetFactSettings returns.
const factSettingsKey = "fact_settings"

// SaveFacts stores the Facts of those listings whose products still exist, and appends the change.
func (r *Repository) SaveFacts(ctx context.Context, lease db.Lease, listings []*model.Listing) error {
	if len(listings) == 0 {
		return nil
	}

	var buffer []byte

	encodedFacts := make([][]byte, len(listings))
	for i, listing := range listings {
		var err error
		if buffer, err = appendFacts(buffer[:0], &listing.Facts); err != nil {
			return fmt.Errorf("encode facts of product %d: %w", listing.Number, err)
		}

		encodedFacts[i] = bytes.Clone(buffer)
	}

	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		existingProducts, err := queryProductSet(ctx, tx.Session,
			`SELECT number FROM products WHERE number {in numbers} ORDER BY number {for update}`, encodeListingNumbers(tx.Session, listings))
		if err != nil {
			return err
		}

		values := make([]any, 0, 2*len(listings))
		for i, listing := range listings {
			if existingProducts.Contains(listing.Number) {
				values = append(values, int64(listing.Number), encodedFacts[i])
			}
		}

		err = tx.InsertRows(ctx, `INSERT INTO facts (product, facts) VALUES {rows} ON CONFLICT (product) DO UPDATE SET facts = excluded.facts`, 2, values)
		if err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.FactsChanged, findCommonShopID(listings), existingProducts)
	})

	return db.WrapError(err, "save facts of %d products", len(listings))
}

// findCommonShopID returns the id of the shop to which all listings belong, or 0.
func findCommonShopID(listings []*model.Listing) int64 {
	shopID := listings[0].Shop.ID

	for _, listing := range listings {
		if listing.Shop.ID != shopID {
			return 0
		}
	}

	return shopID
}

// GetFactRuleFingerprints returns, by shop id, the fingerprint of the rules with which each shop's facts were derived.
func (r *Repository) GetFactRuleFingerprints(ctx context.Context, shopIDs []int64) (map[int64]uint64, error) {
	fingerprints, err := r.queryShopFingerprints(ctx, "fact_rule_fingerprints", shopIDs)
	return fingerprints, db.WrapError(err, "get fact rule fingerprints of %d shops", len(shopIDs))
}

// queryShopFingerprints reads a table with the columns shop_id and fingerprint.
func (r *Repository) queryShopFingerprints(ctx context.Context, table string, shopIDs []int64) (map[int64]uint64, error) {
	fingerprints := make(map[int64]uint64, len(shopIDs))

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var shopID, fingerprint int64
		if err := row.Scan(&shopID, &fingerprint); err != nil {
			return err
		}

		fingerprints[shopID] = uint64(fingerprint)
		return nil
	}, `SELECT shop_id, fingerprint FROM `+table+` WHERE shop_id {in numbers}`, db.EncodeList(r.db.Session, shopIDs))

	return fingerprints, err
}

// SaveFactRuleFingerprints records, by shop id, the fingerprint of the rules with which all facts of a shop are now derived.
func (r *Repository) SaveFactRuleFingerprints(ctx context.Context, lease db.Lease, fingerprints map[int64]uint64) error {
	if len(fingerprints) == 0 {
		return nil
	}

	shopIDs := slices.Collect(maps.Keys(fingerprints))

	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		existingIDs, err := db.Collect(ctx, tx.Session, db.ScanOne[int64],
			`SELECT id FROM shops WHERE id {in numbers} ORDER BY id {for update}`, db.EncodeList(tx.Session, shopIDs))
		if err != nil {
			return err
		}

		var values []any
		for _, shopID := range existingIDs {
			values = append(values, shopID, int64(fingerprints[shopID]))
		}

		return tx.InsertRows(ctx, `INSERT INTO fact_rule_fingerprints (shop_id, fingerprint) VALUES {rows}
			ON CONFLICT (shop_id) DO UPDATE SET fingerprint = excluded.fingerprint`, 2, values)
	})

	return db.WrapError(err, "save fact rule fingerprints of %d shops", len(fingerprints))
}

// GetFactSettings returns the identifier of the extractors and rules against which all shops were last checked, or "".
func (r *Repository) GetFactSettings(ctx context.Context) (string, error) {
	settings, err := r.db.GetSetting(ctx, factSettingsKey)
	if errors.Is(err, db.ErrNotFound) {
		return "", nil
	}

	return settings, err
}

// SaveFactsCheckpoint advances the cursor of consumer. Unless settings is empty, it also sets the result of GetFactSettings.
func (r *Repository) SaveFactsCheckpoint(ctx context.Context, lease db.Lease, consumer string, position int64, settings string) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := tx.UpsertConsumerCursor(ctx, consumer, position); err != nil {
			return err
		}

		if settings == "" {
			return nil
		}

		return tx.SaveSetting(ctx, factSettingsKey, settings)
	})

	return db.WrapError(err, "save checkpoint of consumer %q at position %d", consumer, position)
}
