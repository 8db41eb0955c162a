package schedulerstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// The methods in this file query River's table directly, so OpenJobQueue must have created it.

// ActiveJob is a River job that has not reached a final state.
type ActiveJob struct {
	Queue   string
	Subject string
	IsReady bool // it only waits for a free worker: it is neither running nor delayed
}

// ListActiveJobs returns the jobs of all processes that are waiting, running or delayed.
func (r *Repository) ListActiveJobs(ctx context.Context) ([]ActiveJob, error) {
	const query = `SELECT queue, args ->> 'subject', state = 'available' AND scheduled_at <= ? FROM river_job
		WHERE state IN ('available', 'running', 'retryable', 'scheduled')`

	scanJob := func(row db.Scanner) (ActiveJob, error) {
		var job ActiveJob
		err := row.Scan(&job.Queue, &job.Subject, &job.IsReady)

		return job, err
	}

	jobs, err := db.Collect(ctx, r.db.Session, scanJob, query, r.encodeRiverTime(r.db.Now()))
	if err != nil {
		return nil, fmt.Errorf("list active jobs: %w", err)
	}

	return jobs, nil
}

// RecordJobHeartbeats records that the jobs with these IDs are still running.
// The time is stored in scheduled_at, which River does not read while a job runs.
func (r *Repository) RecordJobHeartbeats(ctx context.Context, jobIDs []int64) error {
	// Skipping locked rows avoids a deadlock with River, which completes jobs in batches.
	const query = `UPDATE river_job SET scheduled_at = ?
		WHERE id IN (SELECT id FROM river_job WHERE state = 'running' AND id {in numbers} {skip locked})`

	_, err := r.db.WriteOne(ctx, query, r.encodeRiverTime(r.db.Now()), db.EncodeList(r.db.Session, jobIDs))
	if err != nil {
		return fmt.Errorf("record heartbeats of %d jobs: %w", len(jobIDs), err)
	}

	return nil
}

// DeleteOrphanedJobs deletes the running jobs whose start and last heartbeat are older than timeout,
// which releases their unique keys. It returns the number of deleted jobs.
func (r *Repository) DeleteOrphanedJobs(ctx context.Context, timeout time.Duration) (int64, error) {
	const query = `DELETE FROM river_job WHERE id IN (
		SELECT id FROM river_job WHERE state = 'running' AND attempted_at <= ?1 AND scheduled_at <= ?1 {skip locked})`

	deletedCount, err := r.db.WriteOne(ctx, query, r.encodeRiverTime(r.db.Now().Add(-timeout)))
	if err != nil {
		return 0, fmt.Errorf("delete jobs without a heartbeat for %s: %w", timeout, err)
	}

	return deletedCount, nil
}

// encodeRiverTime returns a query argument that is comparable with River's timestamp columns, which are text in SQLite.
func (r *Repository) encodeRiverTime(timestamp time.Time) any {
	if r.db.IsPostgres() {
		return timestamp
	}

	return timestamp.UTC().Round(time.Millisecond).Format("2006-01-02 15:04:05.000")
}
