package db

import (
	"context"
	"errors"
)

// LeaseProgress is how far the holder of a lease has come.
type LeaseProgress struct {
	ProductCount int
	RequestCount int
}

// SetProgress publishes progress with the next renewal of the lease, so that it costs no write of its own.
func (l Lease) SetProgress(progress LeaseProgress) {
	if l.progress != nil {
		l.progress.Store(&progress)
	}
}

func (l Lease) getProgress() LeaseProgress {
	if l.progress == nil || l.progress.Load() == nil {
		return LeaseProgress{}
	}

	return *l.progress.Load()
}

// PreemptLease is like WithLease, but revokes the lease of another run instead of failing. That run ends with ErrLeaseLost.
func (db *DB) PreemptLease(ctx context.Context, shopName, job string, fn func(context.Context, Lease) error) error {
	for {
		if err := db.WithLease(ctx, shopName, job, fn); !errors.Is(err, ErrLeaseHeld) {
			return err
		}

		if err := db.RevokeLease(ctx, shopName, job); err != nil {
			return err
		}
	}
}
