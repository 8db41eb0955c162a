package ownershipstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ConsumeSiteQuota counts one use of a fixed-window quota that all processes share. It returns 0 if the use is within
// limit, and otherwise the time until the window ends, which is at least one second.
func (r *Repository) ConsumeSiteQuota(ctx context.Context, site, purpose string, limit int, window time.Duration) (time.Duration, error) {
	const query = `INSERT INTO site_quotas AS quota (site, purpose, used_count, expires_at) VALUES (?1, ?2, 1, ?4)
		ON CONFLICT (site, purpose) DO UPDATE SET
			used_count = CASE WHEN quota.expires_at > ?3 THEN quota.used_count + 1 ELSE 1 END,
			expires_at = CASE WHEN quota.expires_at > ?3 THEN quota.expires_at ELSE excluded.expires_at END
		RETURNING used_count, expires_at`

	var usedCount int
	var expiresAt time.Time
	now := r.db.Now()

	err := r.db.Write(ctx, func(tx db.Tx) error {
		row := tx.QueryRow(ctx, query, site, purpose, db.EncodeTime(now), db.EncodeTime(now.Add(window)))
		return row.Scan(&usedCount, db.ScanIntoTime(&expiresAt))
	})
	if err != nil {
		return 0, fmt.Errorf("consume %s quota of site %q: %w", purpose, site, err)
	}

	if usedCount <= limit {
		return 0, nil
	}

	return max(expiresAt.Sub(now), time.Second), nil
}

// GrantOneTimePermission lets ConsumeOneTimePermission succeed once for name within lifetime.
func (r *Repository) GrantOneTimePermission(ctx context.Context, name string, lifetime time.Duration) error {
	expiresAt := r.db.Now().Add(lifetime)
	_, err := r.db.WriteOne(ctx, `INSERT INTO site_quotas (site, purpose, used_count, expires_at) VALUES (?, 'pass', 0, ?)
		ON CONFLICT (site, purpose) DO UPDATE SET expires_at = excluded.expires_at`, name, db.EncodeTime(expiresAt))

	return db.WrapError(err, "grant one-time permission %q", name)
}

// ConsumeOneTimePermission deletes the unexpired permission for name, and reports whether it existed.
func (r *Repository) ConsumeOneTimePermission(ctx context.Context, name string) (bool, error) {
	rowCount, err := r.db.WriteOne(ctx, `DELETE FROM site_quotas WHERE site = ? AND purpose = 'pass' AND expires_at > ?`, name, db.EncodeTime(r.db.Now()))
	return rowCount > 0, db.WrapError(err, "consume one-time permission %q", name)
}
