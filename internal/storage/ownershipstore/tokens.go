package ownershipstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Token describes a member's bearer token, of which only a hash is stored.
type Token struct {
	ID                int64
	Member            Member
	Label             string
	CreatedAt, UsedAt time.Time
}

const (
	tokenColumns = `tokens.id, tokens.label, tokens.created_at, tokens.used_at, ` + memberColumns
	fromTokens   = ` FROM member_tokens AS tokens JOIN members ON members.id = tokens.member_id `
	selectTokens = `SELECT ` + tokenColumns + fromTokens
)

func (t *Token) listScanTargets() []any {
	targets := []any{&t.ID, &t.Label, db.ScanIntoTime(&t.CreatedAt), db.ScanIntoTime(&t.UsedAt)}
	return append(targets, t.Member.listScanTargets()...)
}

func scanToken(row db.Scanner) (Token, error) {
	var token Token
	err := row.Scan(token.listScanTargets()...)

	return token, err
}

// CreateToken adds a token to a member.
func (r *Repository) CreateToken(ctx context.Context, member Member, label, tokenHash string) (Token, error) {
	var token Token

	err := r.db.Write(ctx, func(tx db.Tx) (err error) {
		token, err = insertToken(ctx, tx, member, label, tokenHash)
		return err
	})

	return token, db.WrapError(err, "create token of member %d", member.ID)
}

func insertToken(ctx context.Context, tx db.Tx, member Member, label, tokenHash string) (Token, error) {
	row := tx.QueryRow(ctx, `INSERT INTO member_tokens (member_id, hash, label, created_at) VALUES (?, ?, ?, ?) RETURNING id, created_at`,
		member.ID, tokenHash, label, db.EncodeTime(tx.DB.Now()))

	token := Token{Member: member, Label: label}
	err := row.Scan(&token.ID, db.ScanIntoTime(&token.CreatedAt))

	return token, err
}

// ListTokens returns the tokens of all members of an organization, oldest first.
func (r *Repository) ListTokens(ctx context.Context, domain string) ([]Token, error) {
	tokens, err := db.Collect(ctx, r.db.Session, scanToken, selectTokens+`WHERE members.domain = ? ORDER BY tokens.id`, domain)
	return tokens, db.WrapError(err, "list tokens of organization %q", domain)
}

// GetTokenByHash returns a token by its hash, or db.ErrNotFound.
func (r *Repository) GetTokenByHash(ctx context.Context, tokenHash string) (Token, error) {
	row := r.db.QueryRow(ctx, selectTokens+`WHERE tokens.hash = ?`, tokenHash)
	token, err := scanToken(row)

	return token, db.WrapError(err, "get token by hash")
}

// GetTokensBySession returns the tokens that created the unexpired sessions among sessionHashes, keyed by those.
func (r *Repository) GetTokensBySession(ctx context.Context, sessionHashes []string) (map[string]Token, error) {
	const query = `SELECT sessions.hash, ` + tokenColumns + fromTokens + `JOIN member_sessions AS sessions ON sessions.token_id = tokens.id
		WHERE sessions.hash {in texts} AND sessions.expires_at > ?`

	tokens := map[string]Token{}

	scanRow := func(row db.Scanner) error {
		var sessionHash string
		var token Token

		err := row.Scan(append([]any{&sessionHash}, token.listScanTargets()...)...)
		tokens[sessionHash] = token

		return err
	}

	err := r.db.Each(ctx, scanRow, query, db.EncodeList(r.db.Session, sessionHashes), db.EncodeTime(r.db.Now()))

	return tokens, db.WrapError(err, "get tokens of %d sessions", len(sessionHashes))
}

// MarkTokenUsed sets UsedAt of a token to now.
func (r *Repository) MarkTokenUsed(ctx context.Context, tokenID int64) error {
	_, err := r.db.WriteOne(ctx, `UPDATE member_tokens SET used_at = ? WHERE id = ?`, db.EncodeTime(r.db.Now()), tokenID)
	return db.WrapError(err, "mark token %d as used", tokenID)
}

// RevokeToken deletes a token and its sessions.
func (r *Repository) RevokeToken(ctx context.Context, tokenID int64) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM member_tokens WHERE id = ?`, tokenID)
	return db.WrapError(err, "revoke token %d", tokenID)
}
