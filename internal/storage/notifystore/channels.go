package notifystore

import (
	"context"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ListChannels returns the settings that SaveChannel stored, sorted by channel name.
func (r *Repository) ListChannels(ctx context.Context) ([]string, error) {
	settings, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT settings FROM channels ORDER BY name`)
	return settings, db.WrapError(err, "list channels")
}

// SaveChannel inserts or replaces a channel.
func (r *Repository) SaveChannel(ctx context.Context, name, settings string) error {
	_, err := r.db.WriteOne(ctx, `INSERT INTO channels (name, settings) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET settings = excluded.settings`, name, settings)

	return db.WrapError(err, "save channel %q", name)
}

// DeleteChannel deletes a channel, and reports whether it existed.
func (r *Repository) DeleteChannel(ctx context.Context, name string) (bool, error) {
	rowCount, err := r.db.WriteOne(ctx, `DELETE FROM channels WHERE name = ?`, name)
	return rowCount > 0, db.WrapError(err, "delete channel %q", name)
}
