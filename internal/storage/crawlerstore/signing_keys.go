package crawlerstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// SigningKey is one of the crawler's keys. It is first published, then signs until a newer key is active, and is
// finally retired. Retired keys are kept, so that old requests can still be verified.
type SigningKey struct {
	Serial      int64
	Seed        []byte
	PublishedAt time.Time
	ActiveFrom  time.Time
	RetiredAt   time.Time // zero until a successor is added
}

// IsPublishedAt reports whether the key directory lists the key at now.
func (k SigningKey) IsPublishedAt(now time.Time) bool {
	return k.RetiredAt.IsZero() || now.Before(k.RetiredAt)
}

// GetOrCreateSigningKeys returns all keys, oldest first. If there is none, it creates one from newSeed. Concurrent
// callers get the same key.
func (r *Repository) GetOrCreateSigningKeys(ctx context.Context, newSeed func() []byte) ([]SigningKey, error) {
	keys, err := r.listSigningKeys(ctx)
	if err != nil || len(keys) > 0 {
		return keys, err
	}

	const query = `INSERT INTO signing_keys (serial, seed, published_at, active_from) VALUES (1, ?1, ?2, ?2) ON CONFLICT DO NOTHING`
	if _, err := r.db.WriteOne(ctx, query, newSeed(), db.EncodeTime(r.db.Now())); err != nil {
		return nil, fmt.Errorf("create first signing key: %w", err)
	}

	return r.listSigningKeys(ctx)
}

func (r *Repository) listSigningKeys(ctx context.Context) ([]SigningKey, error) {
	const query = `SELECT serial, seed, published_at, active_from, retired_at FROM signing_keys ORDER BY serial`

	keys, err := db.Collect(ctx, r.db.Session, scanSigningKey, query)
	if err != nil {
		return nil, fmt.Errorf("list signing keys: %w", err)
	}

	return keys, nil
}

func scanSigningKey(row db.Scanner) (SigningKey, error) {
	var key SigningKey
	err := row.Scan(&key.Serial, &key.Seed,
		db.ScanIntoTime(&key.PublishedAt), db.ScanIntoTime(&key.ActiveFrom), db.ScanIntoTime(&key.RetiredAt))

	return key, err
}

// RotateSigningKey publishes a new key that signs from activeFrom, and retires all other keys by retireOthersAt.
func (r *Repository) RotateSigningKey(ctx context.Context, seed []byte, activeFrom, retireOthersAt time.Time) error {
	const (
		retireQuery = `UPDATE signing_keys SET retired_at = ?1 WHERE retired_at = 0 OR retired_at > ?1`
		insertQuery = `INSERT INTO signing_keys (serial, seed, published_at, active_from)
			VALUES ((SELECT coalesce(max(serial), 0) + 1 FROM signing_keys), ?, ?, ?)`
	)

	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := tx.Exec(ctx, retireQuery, db.EncodeTime(retireOthersAt)); err != nil {
			return err
		}

		return tx.Exec(ctx, insertQuery, seed, db.EncodeTime(r.db.Now()), db.EncodeTime(activeFrom))
	})
	if err != nil {
		return fmt.Errorf("add signing key active from %s: %w", activeFrom.Format(time.RFC3339), err)
	}

	return nil
}
