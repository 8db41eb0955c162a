package assessmentstore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Domain is a domain name to assess, with its source and its schedule.
type Domain struct {
	Name, Source       string
	SeenAt             time.Time
	RegisteredAt       time.Time // zero if unknown
	RegistrationSource string    // the source of RegisteredAt
	DueAt              time.Time // zero if no visit is scheduled
	IsRevisit          bool
	RateLimitGroup     string // the group that the visit waits for, if any
}

const domainColumns = `d.name, d.source, d.seen_at, d.registered_at, d.registration_source, d.due_at, d.is_revisit, d.rate_limit_group`

func (d *Domain) listScanTargets() []any {
	return []any{
		&d.Name, &d.Source, db.ScanIntoTime(&d.SeenAt), db.ScanIntoTime(&d.RegisteredAt), &d.RegistrationSource,
		db.ScanIntoTime(&d.DueAt), &d.IsRevisit, &d.RateLimitGroup,
	}
}

// CreateDomains inserts the new domains as due now, and returns their number. An existing domain only gains a missing
// registration date. It sorts domains by name.
func (r *Repository) CreateDomains(ctx context.Context, domains []Domain) (int, error) {
	// A consistent lock order prevents deadlocks between concurrent imports.
	slices.SortStableFunc(domains, func(a, b Domain) int { return cmp.Compare(a.Name, b.Name) })

	var addedCount int

	err := r.db.Write(ctx, func(tx db.Tx) (err error) {
		addedCount, err = upsertDomains(ctx, tx, domains)
		if addedCount > 0 {
			tx.SignalWork()
		}

		return err
	})

	return addedCount, db.WrapError(err, "create %d domains", len(domains))
}

// upsertDomains returns the number of new domains.
func upsertDomains(ctx context.Context, tx db.Tx, domains []Domain) (int, error) {
	const columnCount = 6

	dueAt := db.EncodeTime(tx.DB.Now())
	values := make([]any, 0, len(domains)*columnCount)

	for _, domain := range domains {
		values = append(values, domain.Name, domain.Source, db.EncodeTime(domain.SeenAt),
			db.EncodeTime(domain.RegisteredAt), domain.RegistrationSource, dueAt)
	}

	addedCount, err := tx.InsertRowsCount(ctx, `INSERT INTO domains (name, source, seen_at, registered_at, registration_source, due_at)
		VALUES {rows} ON CONFLICT DO NOTHING`, columnCount, values)
	if err != nil || int(addedCount) == len(domains) {
		return int(addedCount), err
	}

	for _, domain := range domains {
		if err := saveRegistrationDate(ctx, tx, domain); err != nil {
			return 0, err
		}
	}

	return int(addedCount), nil
}

// saveRegistrationDate stores the registration date of domain unless one is stored.
func saveRegistrationDate(ctx context.Context, tx db.Tx, domain Domain) error {
	if domain.RegisteredAt.IsZero() {
		return nil
	}

	return tx.Exec(ctx, `UPDATE domains SET registered_at = ?, registration_source = ? WHERE name = ? AND registered_at = 0`,
		db.EncodeTime(domain.RegisteredAt), domain.RegistrationSource, domain.Name)
}

// GetDomain returns a domain by its name, or db.ErrNotFound.
func (r *Repository) GetDomain(ctx context.Context, domainName string) (Domain, error) {
	var domain Domain
	err := r.db.QueryRow(ctx, `SELECT `+domainColumns+` FROM domains d WHERE name = ?`, domainName).Scan(domain.listScanTargets()...)

	return domain, db.WrapError(err, "get domain %q", domainName)
}

// PruneDomains deletes the domains from source that were first seen before a time and have no assessment or scheduled visit.
func (r *Repository) PruneDomains(ctx context.Context, source string, before time.Time) error {
	const condition = `source = ? AND seen_at < ? AND due_at = 0 AND NOT EXISTS (SELECT 1 FROM assessments WHERE domain = domains.name)`

	err := r.db.PruneUnindexed(ctx, "domains", "name", condition, source, db.EncodeTime(before))
	return db.WrapError(err, "prune domains of source %q before %v", source, before)
}

// GetSourcePosition returns the position up to which a domain source was imported, or db.ErrNotFound.
func (r *Repository) GetSourcePosition(ctx context.Context, source string) (int64, error) {
	position, err := db.QueryValue[int64](ctx, r.db.Session, `SELECT position FROM domain_sources WHERE name = ?`, source)
	return position, db.WrapError(err, "get position of domain source %q", source)
}

// AdvanceSourcePosition stores the position up to which a domain source was imported. It never moves backward.
func (r *Repository) AdvanceSourcePosition(ctx context.Context, source string, position int64) error {
	_, err := r.db.WriteOne(ctx, `INSERT INTO domain_sources (name, position) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET position = {greatest}(domain_sources.position, excluded.position)`, source, position)

	return db.WrapError(err, "advance domain source %q to position %d", source, position)
}

// ListDomainVisitTimes returns the time of the last visit to each known one of domainNames. It is zero without an assessment.
func (r *Repository) ListDomainVisitTimes(ctx context.Context, domainNames []string) (map[string]time.Time, error) {
	const query = `SELECT d.name, a.visited_at FROM domains d LEFT JOIN assessments a ON a.domain = d.name WHERE d.name {in texts}`

	visitTimes := map[string]time.Time{}
	err := r.db.Each(ctx, func(row db.Scanner) error {
		var name string
		var visitedAt time.Time

		err := row.Scan(&name, db.ScanIntoTime(&visitedAt))
		visitTimes[name] = visitedAt

		return err
	}, query, db.EncodeList(r.db.Session, domainNames))

	return visitTimes, db.WrapError(err, "list visit times of %d domains", len(domainNames))
}
