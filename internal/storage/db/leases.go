package db

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// LeaseTTL is how long a lease lasts without renewal, and thus how long a crashed process blocks its shop.
	LeaseTTL             = 15 * time.Second
	leaseRenewalInterval = LeaseTTL / 3
	leasePollInterval    = 250 * time.Millisecond

	// Polling for a global lease backs off, because each attempt is a write and all workers but one are waiting.
	minGlobalLeasePollInterval = 50 * time.Millisecond
	maxGlobalLeasePollInterval = 400 * time.Millisecond
)

var (
	// ErrLeaseHeld means that another run holds the lease for this shop and job.
	ErrLeaseHeld = errors.New("the lease is held by another run")
	// ErrLeaseLost means that the lease was revoked or taken over. Its former holder must not send requests or write.
	ErrLeaseLost = errors.New("this run lost its lease on the shop")
)

// Lease is the exclusive right to run one job on one shop, and a fencing token for the job's writes.
// The zero value is for work that needs no lease.
type Lease struct {
	Shop, Job string
	token     string
	progress  *atomic.Pointer[LeaseProgress]
}

// WithLease calls fn while holding and renewing a lease, and releases the lease afterward, also after a cancellation.
// It returns ErrLeaseHeld immediately if another run holds it. The context of fn is canceled when the lease is lost.
func (db *DB) WithLease(ctx context.Context, shopName, job string, fn func(context.Context, Lease) error) error {
	lease, err := db.AcquireLease(ctx, shopName, job)
	if err != nil {
		return err
	}

	leaseCtx, cancel := context.WithCancelCause(ctx)

	var renewal sync.WaitGroup
	renewal.Go(func() {
		cause := db.runLeaseRenewal(leaseCtx, lease)
		cancel(cause)
	})

	defer func() {
		cancel(nil)
		renewal.Wait()
		db.releaseLease(ctx, lease)
	}()

	err = fn(leaseCtx, lease)
	if err != nil && errors.Is(context.Cause(leaseCtx), ErrLeaseLost) {
		return ErrLeaseLost
	}

	return err
}

// AwaitLease is like WithLease, but waits while another run holds the lease.
// It calls onWait, which may be nil, once before it starts to wait.
func (db *DB) AwaitLease(
	ctx context.Context, shopName, job string, onWait func(shopName string), fn func(context.Context, Lease) error,
) error {
	for {
		if err := db.WithLease(ctx, shopName, job, fn); !errors.Is(err, ErrLeaseHeld) {
			return err
		}

		if onWait != nil {
			onWait(shopName)
			onWait = nil
		}

		if err := sleep(ctx, leasePollInterval); err != nil {
			return err
		}
	}
}

// WithGlobalLease calls fn under a lease that covers all shops. It waits while another run holds the lease.
func (db *DB) WithGlobalLease(ctx context.Context, job string, fn func(context.Context, Lease) error) error {
	pollInterval := minGlobalLeasePollInterval

	for {
		if err := db.WithLease(ctx, "", job, fn); !errors.Is(err, ErrLeaseHeld) {
			return err
		}

		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}

		pollInterval = min(2*pollInterval, maxGlobalLeasePollInterval)
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// IsLeased reports whether a run holds the lease for this shop and job.
func (db *DB) IsLeased(ctx context.Context, shopName, job string) (bool, error) {
	isHeld, err := QueryValue[bool](ctx, db.Session,
		`SELECT EXISTS (SELECT 1 FROM leases WHERE shop = ? AND job = ? AND expires_at > ?)`, shopName, job, EncodeTime(db.Now()))

	return isHeld, WrapError(err, "look up lease %q on shop %q", job, shopName)
}

// AcquireLease acquires a lease that is neither renewed nor released automatically, or returns ErrLeaseHeld.
// Jobs use WithLease.
func (db *DB) AcquireLease(ctx context.Context, shopName, job string) (Lease, error) {
	lease := Lease{Shop: shopName, Job: job, token: rand.Text(), progress: new(atomic.Pointer[LeaseProgress])}

	err := db.Write(ctx, func(tx Tx) error {
		now, err := tx.Now(ctx)
		if err != nil {
			return err
		}

		rowCount, err := tx.ExecCount(ctx, `INSERT INTO leases (shop, job, token, expires_at) VALUES (?, ?, ?, ?)
			ON CONFLICT (shop, job) DO UPDATE SET token = excluded.token, expires_at = excluded.expires_at, product_count = 0, request_count = 0
			WHERE leases.expires_at <= ?`, shopName, job, lease.token, EncodeTime(now.Add(LeaseTTL)), EncodeTime(now))
		if err == nil && rowCount == 0 {
			return ErrLeaseHeld
		}

		return err
	})
	if err != nil {
		// The lease keeps its token, so a write with it fails. The zero Lease would pass every check.
		return lease, fmt.Errorf("acquire lease %q on shop %q: %w", job, shopName, err)
	}

	return lease, nil
}

func (db *DB) releaseLease(ctx context.Context, lease Lease) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseRenewalInterval)
	defer cancel()

	// If this fails, the lease expires after LeaseTTL.
	_, _ = db.WriteOne(ctx, `DELETE FROM leases WHERE shop = ? AND job = ? AND token = ?`, lease.Shop, lease.Job, lease.token)
}

// RenewLease extends lease and locks it until the transaction ends, or returns ErrLeaseLost.
// Call it first in each transaction that writes or permits a request under a lease.
// An expired lease that no other run has acquired is still valid.
func (tx Tx) RenewLease(ctx context.Context, lease Lease) error {
	if lease == (Lease{}) {
		return nil
	}

	expiresAt := tx.DB.Now().Add(LeaseTTL)
	progress := lease.getProgress()

	rowCount, err := tx.ExecCount(ctx, `UPDATE leases SET expires_at = ?, product_count = ?, request_count = ? WHERE shop = ? AND job = ? AND token = ?`,
		EncodeTime(expiresAt), progress.ProductCount, progress.RequestCount, lease.Shop, lease.Job, lease.token)
	if err != nil {
		return fmt.Errorf("renew lease %q on shop %q: %w", lease.Job, lease.Shop, err)
	}

	if rowCount == 0 {
		return ErrLeaseLost
	}

	return nil
}

// RevokeLease deletes a lease, so that its holder can no longer send requests or write.
func (db *DB) RevokeLease(ctx context.Context, shopName, job string) error {
	_, err := db.WriteOne(ctx, `DELETE FROM leases WHERE shop = ? AND job = ?`, shopName, job)
	return WrapError(err, "revoke lease %q on shop %q", job, shopName)
}
