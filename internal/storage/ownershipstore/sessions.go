package ownershipstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// CreateMemberSession stores a member's browser session.
func (r *Repository) CreateMemberSession(ctx context.Context, tokenID int64, sessionHash string, lifetime time.Duration) error {
	expiresAt := r.db.Now().Add(lifetime)
	_, err := r.db.WriteOne(ctx, `INSERT INTO member_sessions (hash, token_id, expires_at) VALUES (?, ?, ?)`, sessionHash, tokenID, db.EncodeTime(expiresAt))

	return db.WrapError(err, "create member session for token %d", tokenID)
}

// DeleteMemberSession ends a member's session in every process.
func (r *Repository) DeleteMemberSession(ctx context.Context, sessionHash string) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM member_sessions WHERE hash = ?`, sessionHash)
	return db.WrapError(err, "delete member session")
}

// CreateOperatorSession stores an operator session, and deletes the expired ones.
func (r *Repository) CreateOperatorSession(ctx context.Context, sessionHash string, lifetime time.Duration) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		now := r.db.Now()
		if err := tx.Exec(ctx, `DELETE FROM operator_sessions WHERE expires_at <= ?`, db.EncodeTime(now)); err != nil {
			return err
		}

		return tx.Exec(ctx, `INSERT INTO operator_sessions (hash, expires_at) VALUES (?, ?)`, sessionHash, db.EncodeTime(now.Add(lifetime)))
	})

	return db.WrapError(err, "create operator session")
}

// HasOperatorSession reports whether an unexpired operator session has this hash.
func (r *Repository) HasOperatorSession(ctx context.Context, sessionHash string) (bool, error) {
	exists, err := db.QueryValue[bool](ctx, r.db.Session,
		`SELECT EXISTS (SELECT 1 FROM operator_sessions WHERE hash = ? AND expires_at > ?)`, sessionHash, db.EncodeTime(r.db.Now()))

	return exists, db.WrapError(err, "look up operator session")
}

// DeleteOperatorSession ends an operator session in every process.
func (r *Repository) DeleteOperatorSession(ctx context.Context, sessionHash string) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM operator_sessions WHERE hash = ?`, sessionHash)
	return db.WrapError(err, "delete operator session")
}
