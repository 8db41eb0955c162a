// Package privacystore finds and erases data across the tables of all products.
package privacystore

import (
	"context"
	"fmt"

	"github.com/shopwren/shopwren/internal/storage/auditstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// Repository runs this package's queries on one database. It is safe for concurrent use.
type Repository struct {
	db *db.DB
}

// New returns a Repository that uses database.
func New(database *db.DB) *Repository {
	return &Repository{db: database}
}

// PurgeDeletedContent removes the remains of erased data from the database's files.
func (r *Repository) PurgeDeletedContent(ctx context.Context) error {
	return r.db.PurgeDeletedContent(ctx)
}

// Item is a piece of stored data.
type Item struct {
	Domain string `json:"domain"` // empty if the item belongs to no domain
	Kind   string `json:"kind"`   // a kind of domainItemQueries, or "table.column"
	Text   string `json:"text"`
}

// domainItemQueries return one text per item of the domain ?1. They select no secret.
var domainItemQueries = []struct{ kind, query string }{
	{"listing", `SELECT start_url || ' (' || (SELECT count(*) FROM products WHERE shop_id = shops.id) || ' products with their history) '
		|| title || ' ' || description || ' ' || feed_url FROM shops WHERE name = ?1 OR catalog_host = ?1`},
	{"organization", `SELECT origin || ' ' || description || ' ' || feed_url FROM organizations WHERE domain = ?1`},
	{"member", `SELECT m.name || ' ' || coalesce(s.email, '') FROM members m LEFT JOIN check_subscriptions s ON s.member_id = m.id
		WHERE m.domain = ?1 ORDER BY m.id`},
	{"invitation", `SELECT i.name FROM invitations i JOIN members m ON m.id = i.invited_by WHERE m.domain = ?1 ORDER BY i.id`},
	{"profile_entry", `SELECT field || ' (' || status || '): ' || value FROM profile_entries WHERE domain = ?1 AND status <> 'rejected' ORDER BY id`},
	{"coupon", `SELECT code || ' ' || condition_text FROM coupons WHERE shop = ?1 ORDER BY id`},
	{"check", `SELECT '/checks/' || id FROM checks WHERE domain = ?1 ORDER BY requested_at`},
	{"requests", `SELECT count(*) || ' in the request log' FROM request_log WHERE shop = ?1 GROUP BY shop`},
	{"clicks", `SELECT sum(c.click_count) || ' from the pages to the shop' FROM shop_clicks c JOIN shops s ON s.id = c.shop_id
		WHERE s.name = ?1 GROUP BY s.name`},
	{"snapshot", `SELECT findings FROM domain_snapshots WHERE domain = ?1 ORDER BY ended_at`},
	{"opt_out", `SELECT shop FROM opt_outs WHERE shop = ?1`},
}

// ListDomainItems returns what is stored about a domain, apart from its current assessment.
func (r *Repository) ListDomainItems(ctx context.Context, domain string) ([]Item, error) {
	var items []Item

	for _, source := range domainItemQueries {
		texts, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], source.query, domain)
		if err != nil {
			return nil, fmt.Errorf("list %s items of domain %q: %w", source.kind, domain, err)
		}

		for _, text := range texts {
			items = append(items, Item{Domain: domain, Kind: source.kind, Text: text})
		}
	}

	return items, nil
}

// DeleteDomainItems deletes a domain's organization with its members and profile, its coupons, checks, crawler records
// and logged changes. It revokes the domain's leases. Opt-outs and request delays stay, because they restrict the crawler.
func (r *Repository) DeleteDomainItems(ctx context.Context, domain string) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := ownershipstore.LockOwnershipStatus(ctx, tx); err != nil {
			return err
		}

		if err := auditstore.DeleteEntriesOfShop(ctx, tx, domain); err != nil {
			return err
		}

		return tx.ExecEach(ctx, []string{
			`DELETE FROM leases WHERE shop = ?1`,
			`DELETE FROM organizations WHERE domain = ?1`,
			`DELETE FROM coupons WHERE shop = ?1`,
			`DELETE FROM proof_codes WHERE shop = ?1`,
			`DELETE FROM checks WHERE domain = ?1`,
			`DELETE FROM request_log WHERE shop = ?1`,
			`DELETE FROM robots_files WHERE origin || ':' LIKE '%://' || ?1 || ':%' OR origin || ':' LIKE '%://www.' || ?1 || ':%'`,
		}, domain)
	})

	return db.WrapError(err, "delete items of domain %q", domain)
}

// ListLegalNames returns the legal names in all profiles.
func (r *Repository) ListLegalNames(ctx context.Context) ([]Item, error) {
	scan := func(row db.Scanner) (Item, error) {
		var item Item
		err := row.Scan(&item.Domain, &item.Kind, &item.Text)

		return item, err
	}

	items, err := db.Collect(ctx, r.db.Session, scan,
		`SELECT domain, field, value FROM profile_entries WHERE field = 'legal_name' AND status <> 'rejected'`)

	return items, db.WrapError(err, "list legal names of profiles")
}
