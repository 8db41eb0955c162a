package schedulerstore

import (
	"context"
	"fmt"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ListLeasedShops returns the shops that have an unexpired lease for job.
func (r *Repository) ListLeasedShops(ctx context.Context, job string) ([]string, error) {
	const query = `SELECT shop FROM leases WHERE job = ? AND expires_at > ?`

	shops, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], query, job, db.EncodeTime(r.db.Now()))
	if err != nil {
		return nil, fmt.Errorf("list shops leased for job %q: %w", job, err)
	}

	return shops, nil
}

// GetLeaseProgress returns the progress of the run that holds the lease for a shop and job, or db.ErrNotFound.
func (r *Repository) GetLeaseProgress(ctx context.Context, shopName, job string) (db.LeaseProgress, error) {
	const query = `SELECT product_count, request_count FROM leases WHERE shop = ? AND job = ? AND expires_at > ?`

	var progress db.LeaseProgress
	err := r.db.QueryRow(ctx, query, shopName, job, db.EncodeTime(r.db.Now())).Scan(&progress.ProductCount, &progress.RequestCount)

	return progress, db.WrapError(err, "get progress of job %q on shop %q", job, shopName)
}
