package schedulerstore

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

// WorkType identifies a kind of work that can become due.
type WorkType string

// The work types that PendingWork reports.
const (
	WorkCatalogCrawls WorkType = "crawls"
	WorkCrawlRequests WorkType = "crawl-requests"
	WorkDetailCrawls  WorkType = "details"
	WorkAssessments   WorkType = "assessments"
	WorkSiteChecks    WorkType = "checks"
	WorkMessages      WorkType = "messages"
	WorkAlertEvents   WorkType = "events"
)

// PendingWork tells an idle process whether any other query is needed. It can have false positives, but no false negatives.
type PendingWork struct {
	Position     int64            // of the latest change
	Cursors      map[string]int64 // by change log consumer
	GlobalLeases map[string]bool  // the jobs that hold a lease for all shops
	Due          map[WorkType]bool
	NextDueAt    time.Time // the earliest due time in the future, or zero
}

func (p *PendingWork) addDueTime(workType WorkType, dueAt, now time.Time) {
	switch {
	case !dueAt.After(now):
		p.Due[workType] = true
	case p.NextDueAt.IsZero() || dueAt.Before(p.NextDueAt):
		p.NextDueAt = dueAt
	}
}

// The value of a 'work' row is the earliest due time of its type, or NULL if there is no such work.
const selectPendingWork = `SELECT 'position', '', coalesce(max(position), 0) FROM changes
	UNION ALL SELECT 'cursor', name, position FROM consumer_cursors
	UNION ALL SELECT 'lease', job, 0 FROM leases WHERE shop = '' AND expires_at > ?1
	UNION ALL SELECT 'work', 'crawls', min(due_at) FROM scheduled_crawls
	UNION ALL SELECT 'work', 'crawl-requests', 0 WHERE (SELECT min(shop) FROM crawl_requests) IS NOT NULL
	UNION ALL SELECT 'work', 'details', min(details_due_at) FROM shops WHERE ` + catalogstore.DetailCrawlCondition + `
	UNION ALL SELECT 'work', 'assessments', 0 WHERE (SELECT min(rate_limit_group) FROM domains WHERE due_at > 0 AND rate_limit_group > '') IS NOT NULL
	UNION ALL SELECT 'work', 'assessments', min(due_at) FROM domains WHERE rate_limit_group = '' AND is_revisit = 0 AND due_at > 0
	UNION ALL SELECT 'work', 'assessments', min(due_at) FROM domains WHERE rate_limit_group = '' AND is_revisit = 1 AND due_at > 0
	UNION ALL SELECT 'work', 'checks', min(coalesce(w.due_at, 0)) ` + sitecheckstore.FromCheckWatches + `
	UNION ALL SELECT 'work', 'messages', min(due_at) ` + notifystore.FromUnsentMessages + `
	UNION ALL SELECT 'work', 'events', 0 WHERE (SELECT min(id) FROM alert_events WHERE matched = 0) IS NOT NULL`

// GetPendingWork reads the state of all background work with a single query.
func (r *Repository) GetPendingWork(ctx context.Context) (PendingWork, error) {
	pending := PendingWork{Cursors: map[string]int64{}, GlobalLeases: map[string]bool{}, Due: map[WorkType]bool{}}
	now := r.db.Now()

	scanRow := func(row db.Scanner) error {
		var rowType, name string
		var value sql.NullInt64

		if err := row.Scan(&rowType, &name, &value); err != nil || !value.Valid {
			return err
		}

		switch rowType {
		case "position":
			pending.Position = value.Int64
		case "cursor":
			pending.Cursors[name] = value.Int64
		case "lease":
			pending.GlobalLeases[name] = true
		case "work":
			pending.addDueTime(WorkType(name), time.UnixMilli(value.Int64), now)
		}

		return nil
	}

	if err := r.db.Each(ctx, scanRow, selectPendingWork, db.EncodeTime(now)); err != nil {
		return PendingWork{}, fmt.Errorf("get pending work: %w", err)
	}

	return pending, nil
}
