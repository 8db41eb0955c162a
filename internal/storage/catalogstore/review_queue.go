package catalogstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// isOfPublicShop omits the entries of removed and opted-out shops. The subquery reads the index shops_not_public.
const isOfPublicShop = `r.shop_id NOT IN (SELECT id FROM shops WHERE removed_at <> 0 OR opted_out <> 0)`

// ReviewCursor is a position in the order of the queue. The zero value precedes all entries.
type ReviewCursor struct {
	Priority int
	ID       int64
}

// ReviewFilter selects open review entries.
type ReviewFilter struct {
	Kind    model.ReviewKind // empty for all
	ShopIDs []int64          // nil for all
	After   ReviewCursor
	Limit   int
}

// buildShopCondition returns the condition on r.shop_id, and its arguments.
// The addition keeps the planner from choosing an index by it, which would require a sort or a probe for each shop.
func (r *Repository) buildShopCondition(shopIDs []int64) (string, []any) {
	if shopIDs == nil {
		return isOfPublicShop, nil
	}

	return `r.shop_id + 0 {in numbers} AND ` + isOfPublicShop, []any{db.EncodeList(r.db.Session, shopIDs)}
}

// ListOpenReviewEntries returns the undecided entries that match filter, by priority and then oldest first.
func (r *Repository) ListOpenReviewEntries(ctx context.Context, filter ReviewFilter) ([]model.ReviewEntry, error) {
	// With one comparison of (priority, id), SQLite would seek only the priority, and scan all earlier entries that have it.
	entries, err := r.queryOpenReviewEntries(ctx, filter, `r.priority = ? AND r.id > ?`, filter.After.Priority, filter.After.ID)

	if filter.Limit -= len(entries); err == nil && filter.Limit > 0 {
		var laterEntries []model.ReviewEntry

		laterEntries, err = r.queryOpenReviewEntries(ctx, filter, `r.priority > ?`, filter.After.Priority)
		entries = append(entries, laterEntries...)
	}

	return entries, db.WrapError(err, "list open review entries after %v", filter.After)
}

// queryOpenReviewEntries applies rangeCondition, whose arguments are args, in place of filter.After.
func (r *Repository) queryOpenReviewEntries(ctx context.Context, filter ReviewFilter, rangeCondition string, args ...any) ([]model.ReviewEntry, error) {
	shopCondition, shopArgs := r.buildShopCondition(filter.ShopIDs)

	args = append(args, string(filter.Kind), string(filter.Kind))
	args = append(args, shopArgs...)
	args = append(args, filter.Limit)

	return db.Collect(ctx, r.db.Session, scanReviewEntry, `SELECT `+reviewEntryColumns+` FROM review_entries r
		WHERE r.status = 'open' AND `+rangeCondition+` AND (? = '' OR r.kind = ?) AND `+shopCondition+`
		ORDER BY r.priority, r.id LIMIT ?`, args...)
}

// CountOpenReviewEntries counts the undecided entries of some shops, or of all if shopIDs is nil. It reads only an index.
func (r *Repository) CountOpenReviewEntries(ctx context.Context, shopIDs []int64) (map[model.ReviewKind]int, error) {
	shopCondition, args := r.buildShopCondition(shopIDs)
	countsByKind := map[model.ReviewKind]int{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var kind model.ReviewKind
		var count int

		err := row.Scan(&kind, &count)
		countsByKind[kind] = count

		return err
	}, `SELECT r.kind, count(*) FROM review_entries r WHERE r.status = 'open' AND `+shopCondition+` GROUP BY r.kind`, args...)

	return countsByKind, db.WrapError(err, "count open review entries")
}

// ListReviewEntries returns those of the entries that exist, with any status, sorted by id.
func (r *Repository) ListReviewEntries(ctx context.Context, ids []int64) ([]model.ReviewEntry, error) {
	entries, err := db.Collect(ctx, r.db.Session, scanReviewEntry,
		`SELECT `+reviewEntryColumns+` FROM review_entries r WHERE r.id {in numbers} ORDER BY r.id`, db.EncodeList(r.db.Session, ids))

	return entries, db.WrapError(err, "list %d review entries", len(ids))
}

// SaveReviewPriorities sets the priority of those of the entries that exist.
func (r *Repository) SaveReviewPriorities(ctx context.Context, idsByPriority map[int][]int64) error {
	if len(idsByPriority) == 0 {
		return nil
	}

	err := r.db.Write(ctx, func(tx db.Tx) error {
		for priority, ids := range idsByPriority {
			// A row that another transaction holds is skipped, because waiting for it could deadlock. The next pass updates it.
			err := tx.Exec(ctx, `UPDATE review_entries SET priority = ?
				WHERE id IN (SELECT id FROM review_entries WHERE id {in numbers} {skip locked})`, priority, db.EncodeList(tx.Session, ids))
			if err != nil {
				return err
			}
		}

		return nil
	})

	return db.WrapError(err, "save %d priorities of review entries", len(idsByPriority))
}
