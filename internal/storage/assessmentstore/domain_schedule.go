package assessmentstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ScheduleDomain stores DueAt, IsRevisit and RateLimitGroup of domain.
func (r *Repository) ScheduleDomain(ctx context.Context, domain Domain, lease db.Lease) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		return updateDomainSchedule(ctx, tx, domain)
	})

	return db.WrapError(err, "schedule domain %q at %v", domain.Name, domain.DueAt)
}

func updateDomainSchedule(ctx context.Context, tx db.Tx, domain Domain) error {
	return tx.Exec(ctx, `UPDATE domains SET due_at = ?, is_revisit = ?, rate_limit_group = ? WHERE name = ?`,
		db.EncodeTime(domain.DueAt), db.EncodeBool(domain.IsRevisit), domain.RateLimitGroup, domain.Name)
}

// ScheduleDomainsNow makes those of domainNames due that are not.
func (r *Repository) ScheduleDomainsNow(ctx context.Context, domainNames []string) error {
	now := db.EncodeTime(r.db.Now())
	_, err := r.db.WriteWork(ctx, `UPDATE domains SET due_at = ?, is_revisit = 0 WHERE name {in texts} AND (due_at = 0 OR due_at > ?)`,
		now, db.EncodeList(r.db.Session, domainNames), now)

	return db.WrapError(err, "schedule %d domains now", len(domainNames))
}

// ListDueDomains returns the names of at most limit due domains, first visits before revisits, with at most
// maxPerGroup of each rate limit group. Its cost is independent of the backlog of a group.
func (r *Repository) ListDueDomains(ctx context.Context, limit, maxPerGroup int) ([]string, error) {
	domains, err := r.queryDueDomains(ctx, limit, maxPerGroup)
	if err != nil {
		return nil, fmt.Errorf("list up to %d due domains: %w", limit, err)
	}

	slices.SortStableFunc(domains, func(a, b Domain) int {
		revisitOrder := cmp.Compare(db.EncodeBool(a.IsRevisit), db.EncodeBool(b.IsRevisit))
		return cmp.Or(revisitOrder, a.DueAt.Compare(b.DueAt))
	})

	domainNames := make([]string, min(len(domains), limit))
	for i := range domainNames {
		domainNames[i] = domains[i].Name
	}

	return domainNames, nil
}

// queryDueDomains skips through the index from group to group, starting with the domains that have none.
func (r *Repository) queryDueDomains(ctx context.Context, maxWithoutGroup, maxPerGroup int) ([]Domain, error) {
	var domains []Domain
	group := ""
	limit := maxWithoutGroup

	for {
		groupDomains, err := r.queryDueDomainsInGroup(ctx, group, limit)
		if err != nil {
			return nil, err
		}

		domains = append(domains, groupDomains...)
		limit = maxPerGroup

		group, err = db.QueryValue[string](ctx, r.db.Session,
			`SELECT rate_limit_group FROM domains WHERE due_at > 0 AND rate_limit_group > ? ORDER BY rate_limit_group LIMIT 1`, group)
		if errors.Is(err, db.ErrNotFound) {
			return domains, nil
		}

		if err != nil {
			return nil, err
		}
	}
}

// queryDueDomainsInGroup sets only Name, DueAt and IsRevisit of each domain.
func (r *Repository) queryDueDomainsInGroup(ctx context.Context, group string, limit int) ([]Domain, error) {
	const query = `SELECT name, due_at FROM domains
		WHERE rate_limit_group = ? AND is_revisit = ? AND due_at > 0 AND due_at <= ? ORDER BY due_at LIMIT ?`

	var domains []Domain

	for _, isRevisit := range []bool{false, true} {
		err := r.db.Each(ctx, func(row db.Scanner) error {
			domains = append(domains, Domain{IsRevisit: isRevisit})
			domain := &domains[len(domains)-1]

			return row.Scan(&domain.Name, db.ScanIntoTime(&domain.DueAt))
		}, query, group, db.EncodeBool(isRevisit), db.EncodeTime(r.db.Now()), limit-len(domains))
		if err != nil {
			return nil, err
		}
	}

	return domains, nil
}

// DomainBacklog counts the due visits of one rate limit group.
type DomainBacklog struct {
	RateLimitGroup                string
	FirstVisitCount, RevisitCount int
}

// ListDomainBacklogs returns the groups that have due visits, the largest backlog first.
func (r *Repository) ListDomainBacklogs(ctx context.Context) ([]DomainBacklog, error) {
	const query = `SELECT rate_limit_group, count(nullif(is_revisit, 1)), count(nullif(is_revisit, 0)) FROM (
			SELECT rate_limit_group, is_revisit FROM domains WHERE rate_limit_group = '' AND is_revisit IN (0, 1) AND due_at > 0 AND due_at <= ?
			UNION ALL SELECT rate_limit_group, is_revisit FROM domains WHERE rate_limit_group > '' AND due_at > 0
		) AS due GROUP BY rate_limit_group ORDER BY count(*) DESC, rate_limit_group`

	backlogs, err := db.Collect(ctx, r.db.Session, scanDomainBacklog, query, db.EncodeTime(r.db.Now()))
	return backlogs, db.WrapError(err, "list domain backlogs")
}

func scanDomainBacklog(row db.Scanner) (DomainBacklog, error) {
	var backlog DomainBacklog
	err := row.Scan(&backlog.RateLimitGroup, &backlog.FirstVisitCount, &backlog.RevisitCount)

	return backlog, err
}
