// Package formstore stores the responses to submitted forms.
package formstore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// responseRetention is short, because any visitor can make a form store a page.
	responseRetention = time.Hour
	// submissionRetention covers the reload of a tab that was left open.
	submissionRetention = 7 * 24 * time.Hour
)

// Repository stores form submissions.
type Repository struct{ db *db.DB }

// New returns a Repository on database.
func New(database *db.DB) *Repository { return &Repository{db: database} }

// WithSubmissionLock calls fn while no other caller, in any process, holds the lock with this name.
func (r *Repository) WithSubmissionLock(ctx context.Context, name string, fn func(context.Context) error) error {
	return r.db.WithGlobalLease(ctx, "form "+name, func(ctx context.Context, _ db.Lease) error { return fn(ctx) })
}

// FindSubmission reports whether a submission has this hash. Its response is empty after responseRetention.
func (r *Repository) FindSubmission(ctx context.Context, hash string) (response []byte, isFound bool, err error) {
	err = r.db.QueryRow(ctx, `SELECT response FROM form_submissions WHERE hash = ?`, hash).Scan(&response)
	if errors.Is(err, db.ErrNotFound) {
		return nil, false, nil
	}

	return response, err == nil, db.WrapError(err, "find form submission")
}

// SaveSubmission stores the response to a submission.
func (r *Repository) SaveSubmission(ctx context.Context, hash string, response []byte) error {
	_, err := r.db.WriteOne(ctx, `INSERT INTO form_submissions (hash, created_at, response) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`,
		hash, db.EncodeTime(r.db.Now()), response)

	return db.WrapError(err, "save form submission")
}

// PruneSubmissions deletes the responses and the submissions that are past their retention.
func (r *Repository) PruneSubmissions(ctx context.Context) error {
	now := r.db.Now()

	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM form_submissions WHERE created_at < ?`, db.EncodeTime(now.Add(-submissionRetention))); err != nil {
			return err
		}

		return tx.Exec(ctx, `UPDATE form_submissions SET response = NULL WHERE created_at < ? AND response IS NOT NULL`,
			db.EncodeTime(now.Add(-responseRetention)))
	})

	return db.WrapError(err, "prune form submissions")
}
