package ownershipstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Invitation lets one person join an organization. Only a hash of its code is stored.
type Invitation struct {
	ID           int64
	Domain, Name string
	ExpiresAt    time.Time
}

// selectUnexpiredInvitations takes the current time as its first argument.
const selectUnexpiredInvitations = `SELECT invitations.id, members.domain, invitations.name, invitations.expires_at
	FROM invitations JOIN members ON members.id = invitations.invited_by WHERE invitations.expires_at > ? `

func scanInvitation(row db.Scanner) (Invitation, error) {
	var invitation Invitation
	err := row.Scan(&invitation.ID, &invitation.Domain, &invitation.Name, db.ScanIntoTime(&invitation.ExpiresAt))

	return invitation, err
}

// CreateInvitation stores an invitation, which is deleted when inviter stops being a member.
func (r *Repository) CreateInvitation(
	ctx context.Context, inviter Member, name, codeHash string, lifetime time.Duration,
) (Invitation, error) {
	invitation := Invitation{Domain: inviter.Domain, Name: name}

	err := r.db.Write(ctx, func(tx db.Tx) error {
		expiresAt := r.db.Now().Add(lifetime)
		row := tx.QueryRow(ctx, `INSERT INTO invitations (invited_by, hash, name, expires_at) VALUES (?, ?, ?, ?) RETURNING id, expires_at`,
			inviter.ID, codeHash, name, db.EncodeTime(expiresAt))

		return row.Scan(&invitation.ID, db.ScanIntoTime(&invitation.ExpiresAt))
	})

	return invitation, db.WrapError(err, "create invitation to organization %q", inviter.Domain)
}

// ListInvitations returns the unexpired invitations of an organization, oldest first.
func (r *Repository) ListInvitations(ctx context.Context, domain string) ([]Invitation, error) {
	invitations, err := db.Collect(ctx, r.db.Session, scanInvitation,
		selectUnexpiredInvitations+`AND members.domain = ? ORDER BY invitations.id`, db.EncodeTime(r.db.Now()), domain)

	return invitations, db.WrapError(err, "list invitations of organization %q", domain)
}

// GetInvitation returns an unexpired invitation by the hash of its code, or db.ErrNotFound.
func (r *Repository) GetInvitation(ctx context.Context, codeHash string) (Invitation, error) {
	row := r.db.QueryRow(ctx, selectUnexpiredInvitations+`AND invitations.hash = ?`, db.EncodeTime(r.db.Now()), codeHash)
	invitation, err := scanInvitation(row)

	return invitation, db.WrapError(err, "get invitation by hash")
}

// DeleteInvitation deletes an invitation of an organization, or returns db.ErrNotFound.
func (r *Repository) DeleteInvitation(ctx context.Context, domain string, invitationID int64) error {
	err := r.db.WriteExisting(ctx, `DELETE FROM invitations WHERE id = ? AND invited_by IN (SELECT id FROM members WHERE domain = ?)`, invitationID, domain)
	return db.WrapError(err, "delete invitation %d of organization %q", invitationID, domain)
}

// AcceptInvitation replaces an invitation with a member who has one token. It returns db.ErrNotFound if it was deleted.
func (r *Repository) AcceptInvitation(ctx context.Context, invitation Invitation, tokenHash string) (Member, error) {
	var member Member

	err := r.db.Write(ctx, func(tx db.Tx) (err error) {
		// Without the lock, a member who joins while a new proof deletes all members would remain.
		if err := LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		if err := tx.ExecExisting(ctx, `DELETE FROM invitations WHERE id = ?`, invitation.ID); err != nil {
			return err
		}

		member, err = insertMember(ctx, tx, Member{Domain: invitation.Domain, Name: invitation.Name}, tokenHash)
		return err
	})

	return member, db.WrapError(err, "accept invitation %d to organization %q", invitation.ID, invitation.Domain)
}
