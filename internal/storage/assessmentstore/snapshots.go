package assessmentstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Snapshot holds findings that a later visit replaced.
type Snapshot struct {
	Domain     string
	EndedAt    time.Time // the time of that visit
	SearchText string    // as in Assessment
	Findings   string    // JSON, encoded by package assess
}

const selectSnapshots = `SELECT domain, ended_at, search_text, findings FROM domain_snapshots`

func scanSnapshot(row db.Scanner) (Snapshot, error) {
	var snapshot Snapshot
	err := row.Scan(&snapshot.Domain, db.ScanIntoTime(&snapshot.EndedAt), &snapshot.SearchText, &snapshot.Findings)

	return snapshot, err
}

func insertSnapshot(ctx context.Context, tx db.Tx, snapshot *Snapshot) error {
	if snapshot == nil {
		return nil
	}

	return tx.Exec(ctx, `INSERT INTO domain_snapshots (domain, ended_at, search_text, findings) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		snapshot.Domain, db.EncodeTime(snapshot.EndedAt), snapshot.SearchText, snapshot.Findings)
}

// ListSnapshots returns the snapshots of a domain, newest first.
func (r *Repository) ListSnapshots(ctx context.Context, domainName string) ([]Snapshot, error) {
	snapshots, err := db.Collect(ctx, r.db.Session, scanSnapshot, selectSnapshots+` WHERE domain = ? ORDER BY ended_at DESC`, domainName)
	return snapshots, db.WrapError(err, "list snapshots of domain %q", domainName)
}

// ListLatestSnapshots returns the newest snapshot of each of domainNames that has one.
func (r *Repository) ListLatestSnapshots(ctx context.Context, domainNames []string) ([]Snapshot, error) {
	const query = selectSnapshots + ` s WHERE domain {in texts}
		AND ended_at = (SELECT max(ended_at) FROM domain_snapshots WHERE domain = s.domain)`

	snapshots, err := db.Collect(ctx, r.db.Session, scanSnapshot, query, db.EncodeList(r.db.Session, domainNames))
	return snapshots, db.WrapError(err, "list latest snapshots of %d domains", len(domainNames))
}

// UpdateSnapshot replaces the search text and the findings of a stored snapshot.
func (r *Repository) UpdateSnapshot(ctx context.Context, snapshot Snapshot) error {
	_, err := r.db.WriteOne(ctx, `UPDATE domain_snapshots SET search_text = ?, findings = ? WHERE domain = ? AND ended_at = ?`,
		snapshot.SearchText, snapshot.Findings, snapshot.Domain, db.EncodeTime(snapshot.EndedAt))

	return db.WrapError(err, "update snapshot of domain %q that ended at %v", snapshot.Domain, snapshot.EndedAt)
}

// ForEachReplacedValue calls visit with the old value of each change of one of fields. visit must not run a query.
func (r *Repository) ForEachReplacedValue(ctx context.Context, fields []string, visit func(domainName, field, value string)) error {
	err := r.db.Each(ctx, func(row db.Scanner) error {
		var domainName, field, value string
		if err := row.Scan(&domainName, &field, &value); err != nil {
			return err
		}

		visit(domainName, field, value)
		return nil
	}, `SELECT domain, field, old_value FROM domain_changes WHERE field {in texts} AND old_value <> ''`, db.EncodeList(r.db.Session, fields))

	return db.WrapError(err, "list replaced values of the fields %v", fields)
}

// DeleteDomainChange deletes one change of a domain.
func (r *Repository) DeleteDomainChange(ctx context.Context, domainName string, change DomainChange) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM domain_changes WHERE domain = ? AND changed_at = ? AND field = ?`,
		domainName, db.EncodeTime(change.ChangedAt), change.Field)

	return db.WrapError(err, "delete change of %s of domain %q", change.Field, domainName)
}
