package ownershipstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Organization is the party that proved control of a domain. The domain need not be a shop.
type Organization struct {
	Domain      string
	Origin      string    // of its site
	ClaimedAt   time.Time // of the latest proof
	Description string    // overrides the shop's description
	FeedURL     string    // the feed that its members named
}

const selectActiveOrganizations = `SELECT domain, origin, claimed_at, description, feed_url FROM organizations WHERE opted_out_at = 0 `

func scanOrganization(row db.Scanner) (Organization, error) {
	var organization Organization
	err := row.Scan(
		&organization.Domain, &organization.Origin, db.ScanIntoTime(&organization.ClaimedAt), &organization.Description, &organization.FeedURL,
	)

	return organization, err
}

func queryOrganization(ctx context.Context, session db.Session, domain string) (Organization, error) {
	row := session.QueryRow(ctx, selectActiveOrganizations+`AND domain = ?`, domain)
	return scanOrganization(row)
}

// GetOrganization returns the organization of a domain. It returns db.ErrNotFound if there is none or it opted out.
func (r *Repository) GetOrganization(ctx context.Context, domain string) (Organization, error) {
	organization, err := queryOrganization(ctx, r.db.Session, domain)
	return organization, db.WrapError(err, "get organization %q", domain)
}

// ListOrganizations returns the organizations that have not opted out, sorted by domain.
func (r *Repository) ListOrganizations(ctx context.Context) ([]Organization, error) {
	organizations, err := db.Collect(ctx, r.db.Session, scanOrganization, selectActiveOrganizations+`ORDER BY domain`)
	return organizations, db.WrapError(err, "list organizations")
}

// ClaimDomain replaces all members of the proven domain's organization with one manager who has one token, and revokes
// its erasure and an opt-out within the scope of proof. It returns db.ErrNotFound if the proof's code no longer exists.
func (r *Repository) ClaimDomain(ctx context.Context, proof Proof, memberName, tokenHash string) (Member, error) {
	var manager Member

	err := r.writeWithProof(ctx, proof, func(tx db.Tx) error {
		if _, err := removeOptOut(ctx, tx, proof); err != nil {
			return err
		}

		if err := tx.Exec(ctx, deleteSuppressedHash, redact.ComputeHash(redact.KindDomain, proof.Shop)); err != nil {
			return err
		}

		err := tx.Exec(ctx, `INSERT INTO organizations (domain, origin, claimed_at) VALUES (?, ?, ?)
			ON CONFLICT (domain) DO UPDATE SET origin = excluded.origin, claimed_at = excluded.claimed_at, opted_out_at = 0`,
			proof.Shop, proof.Origin, db.EncodeTime(r.db.Now()))
		if err != nil {
			return err
		}

		if err := removeAllMembers(ctx, tx, proof.Shop); err != nil {
			return err
		}

		manager, err = insertMember(ctx, tx, Member{Domain: proof.Shop, Name: memberName, IsManager: true}, tokenHash)
		return err
	})

	return manager, db.WrapError(err, "claim domain %q", proof.Shop)
}

// selectMarketIDs selects the rows of all markets of the shop ?1.
const selectMarketIDs = `SELECT id FROM shops WHERE name = ?1 OR parent_id = (SELECT id FROM shops WHERE name = ?1)`

// removeAllMembers also clears their coupons and their feed URL, through which they could still change the catalog.
// Their accepted profile entries become suggestions again, because the domain may have a new owner.
func removeAllMembers(ctx context.Context, tx db.Tx, domain string) error {
	return tx.ExecEach(ctx, []string{
		`DELETE FROM members WHERE domain = ?1`,
		`DELETE FROM coupons WHERE shop = ?1 AND source = 'shop'`,
		`UPDATE shops SET feed_url = '' WHERE id IN (` + selectMarketIDs + `) AND feed_url = (SELECT feed_url FROM organizations WHERE domain = ?1)`,
		`UPDATE organizations SET feed_url = '' WHERE domain = ?1`,
		`UPDATE profile_crawls SET ended = 1 WHERE domain = ?1`,
		`UPDATE profile_entries SET status = 'suggested' WHERE domain = ?1 AND status = 'accepted'`,
	}, domain)
}

// SetOrganizationDescription overrides the shop's description, or returns db.ErrNotFound. An empty one removes the override.
func (r *Repository) SetOrganizationDescription(ctx context.Context, domain, description string) error {
	err := r.db.WriteExisting(ctx, `UPDATE organizations SET description = ? WHERE domain = ?`, description, domain)
	return db.WrapError(err, "set description of organization %q", domain)
}

// SetOrganizationFeedURL sets the feed URL of the shop's first market until the current members are removed.
// It returns db.ErrNotFound if the domain is not a shop.
func (r *Repository) SetOrganizationFeedURL(ctx context.Context, domain, feedURL string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		if err := tx.Exec(ctx, `UPDATE organizations SET feed_url = ? WHERE domain = ?`, feedURL, domain); err != nil {
			return err
		}

		if err := tx.ExecExisting(ctx, `UPDATE shops SET feed_url = ?2 WHERE id IN (`+selectMarketIDs+`) AND market_position = 0`,
			domain, feedURL); err != nil {
			return err
		}

		return publishOwnershipStatus(ctx, tx, domain)
	})

	return db.WrapError(err, "set feed URL of organization %q", domain)
}
