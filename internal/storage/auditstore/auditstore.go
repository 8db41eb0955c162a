// Package auditstore stores the log of the operator's changes.
package auditstore

import (
	"context"
	"math"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Entry is one logged change.
type Entry struct {
	ID              int64
	CreatedAt       time.Time
	Action          string
	Shop            string
	Subject, Detail string
	TargetCount     int
	UndoneAt        time.Time // zero unless the change was undone
}

// CanUndo reports whether the entry has states that were not restored yet.
func (e Entry) CanUndo() bool { return e.TargetCount > 0 && e.UndoneAt.IsZero() }

// TargetStates are the states of one target around a change, as JSON.
type TargetStates struct {
	Kind, ID, Shop string
	Before, After  string
}

// Repository stores the log.
type Repository struct{ db *db.DB }

// New returns a Repository on database.
func New(database *db.DB) *Repository { return &Repository{db: database} }

// WithLogLock calls fn while no other caller, in any process, makes or undoes a change.
func (r *Repository) WithLogLock(ctx context.Context, fn func(context.Context) error) error {
	return r.db.WithGlobalLease(ctx, "operator change", func(ctx context.Context, _ db.Lease) error { return fn(ctx) })
}

// AppendEntry stores entry with the current time. It ignores the entry's ID and TargetCount.
func (r *Repository) AppendEntry(ctx context.Context, entry Entry, targets []TargetStates) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		id, err := db.QueryValue[int64](ctx, tx.Session, `
			INSERT INTO operator_changes (created_at, action, shop, subject, detail, target_count, undone_at)
			VALUES (?, ?, ?, ?, ?, ?, 0) RETURNING id`,
			db.EncodeTime(r.db.Now()), entry.Action, entry.Shop, entry.Subject, entry.Detail, len(targets))
		if err != nil {
			return err
		}

		var values []any
		for position, target := range targets {
			values = append(values, id, position, target.Kind, target.ID, target.Shop, target.Before, target.After)
		}

		return tx.InsertRows(ctx, `
			INSERT INTO operator_change_targets (change_id, position, kind, target_id, shop, state_before, state_after) VALUES {rows}`,
			7, values)
	})

	return db.WrapError(err, "log the change %s", entry.Action)
}

const selectEntries = `SELECT id, created_at, action, shop, subject, detail, target_count, undone_at FROM operator_changes `

func scanEntry(row db.Scanner) (Entry, error) {
	var entry Entry

	err := row.Scan(&entry.ID, db.ScanIntoTime(&entry.CreatedAt), &entry.Action, &entry.Shop,
		&entry.Subject, &entry.Detail, &entry.TargetCount, db.ScanIntoTime(&entry.UndoneAt))

	return entry, err
}

// GetEntry returns the entry with this id, or db.ErrNotFound.
func (r *Repository) GetEntry(ctx context.Context, id int64) (Entry, error) {
	entry, err := scanEntry(r.db.QueryRow(ctx, selectEntries+`WHERE id = ?`, id))
	return entry, db.WrapError(err, "get change %d", id)
}

// ListEntries returns at most limit entries with an id below beforeID, newest first. A beforeID of 0 selects all.
func (r *Repository) ListEntries(ctx context.Context, beforeID int64, limit int) ([]Entry, error) {
	if beforeID == 0 {
		beforeID = math.MaxInt64
	}

	entries, err := db.Collect(ctx, r.db.Session, scanEntry, selectEntries+`WHERE id < ? ORDER BY id DESC LIMIT ?`, beforeID, limit)

	return entries, db.WrapError(err, "list changes")
}

// ListTargets returns the targets of the entry with this id, in the order in which they were changed.
func (r *Repository) ListTargets(ctx context.Context, id int64) ([]TargetStates, error) {
	scanTarget := func(row db.Scanner) (TargetStates, error) {
		var target TargetStates

		err := row.Scan(&target.Kind, &target.ID, &target.Shop, &target.Before, &target.After)

		return target, err
	}

	targets, err := db.Collect(ctx, r.db.Session, scanTarget, `
		SELECT kind, target_id, shop, state_before, state_after FROM operator_change_targets WHERE change_id = ? ORDER BY position`, id)

	return targets, db.WrapError(err, "list the targets of change %d", id)
}

// HasLaterChange reports whether a later entry that is not undone shares a target with the entry with this id.
func (r *Repository) HasLaterChange(ctx context.Context, id int64) (bool, error) {
	count, err := db.QueryValue[int64](ctx, r.db.Session, `
		SELECT COUNT(*) FROM operator_change_targets JOIN operator_changes ON id = change_id
		WHERE change_id > ? AND undone_at = 0
			AND (kind, target_id) IN (SELECT kind, target_id FROM operator_change_targets WHERE change_id = ?)`, id, id)

	return count > 0, db.WrapError(err, "find changes after change %d", id)
}

// MarkUndone records that the entry with this id was undone now.
func (r *Repository) MarkUndone(ctx context.Context, id int64) error {
	err := r.db.WriteExisting(ctx, `UPDATE operator_changes SET undone_at = ? WHERE id = ?`, db.EncodeTime(r.db.Now()), id)
	return db.WrapError(err, "mark change %d as undone", id)
}

// PruneEntries deletes the entries that are older than retention.
func (r *Repository) PruneEntries(ctx context.Context, retention time.Duration) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM operator_changes WHERE created_at < ?`, db.EncodeTime(r.db.Now().Add(-retention)))
	return db.WrapError(err, "prune the log of changes")
}

// DeleteEntriesOfShop deletes, in tx, every entry that holds data about the shop or domain with this name.
func DeleteEntriesOfShop(ctx context.Context, tx db.Tx, name string) error {
	return tx.Exec(ctx, `
		DELETE FROM operator_changes WHERE shop = ? OR id IN (SELECT change_id FROM operator_change_targets WHERE shop = ?)`, name, name)
}
