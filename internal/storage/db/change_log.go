package db

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
)

// ChangeKind tells a consumer of the change log what to reload.
type ChangeKind string

// The kinds of change.
const (
	// ProductsChanged means that the products were added or deleted, or that their text, offers, history or page facts changed.
	ProductsChanged ChangeKind = "products"
	// FactsChanged means that the derived facts of the products changed.
	FactsChanged ChangeKind = "facts"
	// MatchesChanged means that offers of the products joined or left a match.
	MatchesChanged ChangeKind = "matches"
	// PeersChanged means that the prices with which those of the products are compared changed.
	PeersChanged ChangeKind = "peers"
	// GroupsChanged means that the products joined or left a product group.
	GroupsChanged ChangeKind = "groups"
	// ShopChanged means that the shop was deleted, or that its state, collections or last-seen times changed. It has no products.
	ShopChanged ChangeKind = "shop"
	// DataErased means that no file may keep the former text of the shop's changed or deleted products. It has no products.
	DataErased ChangeKind = "erased"
)

// AnyShopID is the shop of a DataErased entry that applies to all shops.
const AnyShopID = 0

// changePositionCounter holds the position of the latest change.
const changePositionCounter = "change"

// Change is one entry of the change log, from which all derived data is updated.
type Change struct {
	Position int64
	Kind     ChangeKind
	ShopID   int64 // 0 if the products belong to several shops
	Products *roaring.Bitmap
}

// ErrChangesPruned means that a consumer is too far behind, and must rebuild its state from all products.
var ErrChangesPruned = errors.New("the change log was pruned past this position")

// ScanChange scans the columns position, kind, shop_id and products of the changes table.
func ScanChange(row Scanner) (Change, error) {
	var change Change
	err := row.Scan(&change.Position, &change.Kind, &change.ShopID, ScanIntoBitmap(&change.Products))

	return change, err
}

// ListChanges returns at most limit entries after position, oldest first, or ErrChangesPruned.
func (db *DB) ListChanges(ctx context.Context, position int64, limit int) ([]Change, error) {
	isLatest, confirmLatest := db.positionFile.checkPosition(position)
	if isLatest {
		return nil, nil
	}

	changes, err := Collect(ctx, db.Session, ScanChange,
		`SELECT position, kind, shop_id, products FROM changes WHERE position > ? ORDER BY position LIMIT ?`, position, limit)
	if err == nil && len(changes) > 0 && changes[0].Position != position+1 {
		err = ErrChangesPruned
	}

	if err != nil {
		return nil, fmt.Errorf("list changes after position %d: %w", position, err)
	}

	if len(changes) == 0 && limit > 0 {
		confirmLatest()
	}

	return changes, nil
}

// GetLatestChangePosition returns the position of the latest change, or 0 if there is none.
func (db *DB) GetLatestChangePosition(ctx context.Context) (int64, error) {
	position, err := QueryValue[int64](ctx, db.Session, `SELECT coalesce(max(position), 0) FROM changes`)
	return position, WrapError(err, "get latest change position")
}

// GetChangeTime returns the creation time of the entry at position, or ErrNotFound. A consumer that stores this time
// with its position can detect that the database was reverted to an earlier state and has reused the position.
func (db *DB) GetChangeTime(ctx context.Context, position int64) (time.Time, error) {
	var createdAt time.Time
	err := db.QueryRow(ctx, `SELECT created_at FROM changes WHERE position = ?`, position).Scan(ScanIntoTime(&createdAt))
	if err != nil {
		return time.Time{}, fmt.Errorf("get time of change at position %d: %w", position, err)
	}

	return createdAt, nil
}

// AppendChange appends an entry to the change log. Call it last in a transaction: it locks the position counter until
// the commit, so that positions increase in commit order and no consumer skips a late commit.
func (tx Tx) AppendChange(ctx context.Context, kind ChangeKind, shopID int64, products *roaring.Bitmap) error {
	if kind != ShopChanged && kind != DataErased && products.IsEmpty() {
		return nil
	}

	return tx.AppendChanges(ctx, kind, []int64{shopID}, products)
}

// AppendChanges appends one entry per shop. It increments the counter only once, because on PostgreSQL
// each update of a row slows down the next update in the same transaction.
func (tx Tx) AppendChanges(ctx context.Context, kind ChangeKind, shopIDs []int64, products *roaring.Bitmap) error {
	lastPosition, err := tx.IncrementCounter(ctx, changePositionCounter, len(shopIDs))
	if err != nil {
		return err
	}

	if err := tx.DB.positionFile.writePosition(lastPosition); err != nil {
		return fmt.Errorf("record change position %d: %w", lastPosition, err)
	}

	firstPosition := lastPosition - int64(len(shopIDs)) + 1
	createdAt := EncodeTime(tx.DB.Now())
	encodedProducts := EncodeBitmap(products)

	var values []any
	for i, shopID := range shopIDs {
		values = append(values, firstPosition+int64(i), createdAt, string(kind), shopID, encodedProducts)
	}

	err = tx.InsertRows(ctx, `INSERT INTO changes (position, created_at, kind, shop_id, products) VALUES {rows}`, 5, values)
	if err != nil {
		return fmt.Errorf("append change of kind %q: %w", kind, err)
	}

	tx.SignalWork()

	return nil
}

// GetConsumerCursor returns the last position that consumer has processed, or 0.
func (db *DB) GetConsumerCursor(ctx context.Context, consumer string) (int64, error) {
	position, err := QueryValue[int64](ctx, db.Session, `SELECT coalesce(max(position), 0) FROM consumer_cursors WHERE name = ?`, consumer)
	return position, WrapError(err, "get cursor of consumer %q", consumer)
}

// AdvanceConsumerCursor records that consumer has processed the log up to position. A cursor never moves backward.
func (db *DB) AdvanceConsumerCursor(ctx context.Context, consumer string, position int64) error {
	err := db.Write(ctx, func(tx Tx) error {
		return tx.UpsertConsumerCursor(ctx, consumer, position)
	})

	return WrapError(err, "advance cursor of consumer %q to position %d", consumer, position)
}

// UpsertConsumerCursor is DB.AdvanceConsumerCursor inside a transaction.
func (tx Tx) UpsertConsumerCursor(ctx context.Context, consumer string, position int64) error {
	return tx.Exec(ctx, `INSERT INTO consumer_cursors (name, position) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET position = {greatest}(consumer_cursors.position, excluded.position)`, consumer, position)
}

// PruneChanges deletes the entries older than before that every consumer cursor has passed. It keeps the latest entry.
func (db *DB) PruneChanges(ctx context.Context, before time.Time) error {
	_, err := db.WriteOne(ctx, `DELETE FROM changes
		WHERE position < coalesce(
			(SELECT position - 1 FROM changes WHERE created_at >= ? ORDER BY changes.position LIMIT 1),
			(SELECT max(position) FROM changes))
		AND NOT EXISTS (SELECT 1 FROM consumer_cursors WHERE consumer_cursors.position <= changes.position)`, EncodeTime(before))

	return WrapError(err, "prune changes before %v", before)
}
