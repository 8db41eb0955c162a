package ownershipstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Member is one person in an organization.
type Member struct {
	ID        int64
	Domain    string
	Name      string // may be empty
	IsManager bool   // completed the proof, and may invite and remove others
	JoinedAt  time.Time
}

const memberColumns = `members.id, members.domain, members.name, members.is_manager, members.joined_at`

func (m *Member) listScanTargets() []any {
	return []any{&m.ID, &m.Domain, &m.Name, &m.IsManager, db.ScanIntoTime(&m.JoinedAt)}
}

func scanMember(row db.Scanner) (Member, error) {
	var member Member
	err := row.Scan(member.listScanTargets()...)

	return member, err
}

// insertMember inserts member with one token, and returns it with its ID and JoinedAt.
func insertMember(ctx context.Context, tx db.Tx, member Member, tokenHash string) (Member, error) {
	tx.SignalWork() // The first member makes the periodic check of the site due.

	row := tx.QueryRow(ctx, `INSERT INTO members (domain, name, is_manager, joined_at) VALUES (?, ?, ?, ?) RETURNING `+memberColumns,
		member.Domain, member.Name, db.EncodeBool(member.IsManager), db.EncodeTime(tx.DB.Now()))

	inserted, err := scanMember(row)
	if err != nil {
		return Member{}, err
	}

	_, err = insertToken(ctx, tx, inserted, "", tokenHash)
	return inserted, err
}

// ListMembers returns the members of an organization, oldest first.
func (r *Repository) ListMembers(ctx context.Context, domain string) ([]Member, error) {
	members, err := db.Collect(ctx, r.db.Session, scanMember, `SELECT `+memberColumns+` FROM members WHERE domain = ? ORDER BY id`, domain)
	return members, db.WrapError(err, "list members of organization %q", domain)
}

// DeleteMember deletes a member who is not the manager, with their tokens and sessions, or returns db.ErrNotFound.
func (r *Repository) DeleteMember(ctx context.Context, domain string, memberID int64) error {
	err := r.db.WriteExisting(ctx, `DELETE FROM members WHERE domain = ? AND id = ? AND is_manager = 0`, domain, memberID)
	return db.WrapError(err, "delete member %d of organization %q", memberID, domain)
}
