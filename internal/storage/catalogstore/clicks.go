package catalogstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// AddClicks atomically adds counts to the stored ones. It ignores those of a shop that does not exist.
func (r *Repository) AddClicks(ctx context.Context, counts []model.ClickCount) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		for _, count := range counts {
			err := tx.Exec(ctx, `INSERT INTO shop_clicks (shop_id, day, collection, click_count)
				SELECT id, ?, ?, ? FROM shops WHERE name = ?
				ON CONFLICT (shop_id, day, collection) DO UPDATE SET click_count = shop_clicks.click_count + excluded.click_count`,
				db.EncodeTime(count.Day), count.Collection, count.Count, count.Shop)
			if err != nil {
				return err
			}
		}

		return nil
	})

	return db.WrapError(err, "add %d click counts", len(counts))
}

// ListClicks returns the counts of the days in period, sorted by day, collection and shop. An empty shopName selects all shops.
func (r *Repository) ListClicks(ctx context.Context, shopName string, period model.Period) ([]model.ClickCount, error) {
	scanCount := func(row db.Scanner) (model.ClickCount, error) {
		var count model.ClickCount
		err := row.Scan(db.ScanIntoTime(&count.Day), &count.Collection, &count.Shop, &count.Count)

		return count, err
	}

	counts, err := db.Collect(ctx, r.db.Session, scanCount, `SELECT c.day, c.collection, s.name, c.click_count
		FROM shops s JOIN shop_clicks c ON c.shop_id = s.id
		WHERE (s.name = ?1 OR ?1 = '') AND c.day BETWEEN ?2 AND ?3 ORDER BY c.day, c.collection, s.name`,
		shopName, db.EncodeTime(period.From), db.EncodeTime(period.Until))

	return counts, db.WrapError(err, "list clicks from %v until %v", period.From, period.Until)
}

// PruneClicks deletes the counts of the days that began before cutoff.
func (r *Repository) PruneClicks(ctx context.Context, cutoff time.Time) error {
	// The subquery lets the primary key find the rows.
	_, err := r.db.WriteOne(ctx, `DELETE FROM shop_clicks WHERE shop_id IN (SELECT id FROM shops) AND day < ?`, db.EncodeTime(cutoff))
	return db.WrapError(err, "prune clicks before %v", cutoff)
}
