package db_test

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestLeaseIsExclusiveUntilItExpires(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		database.Clock = func() time.Time { return now }
		holder := database.Open(t).DB
		contender := database.Open(t).DB

		_, err := holder.AcquireLease(t.Context(), "a.test", "Catalog")
		storetest.RequireNoError(t, err)

		if _, err := contender.AcquireLease(t.Context(), "a.test", "Catalog"); !errors.Is(err, db.ErrLeaseHeld) {
			t.Errorf("held lease: got error %v, expected ErrLeaseHeld", err)
		}

		if _, err := contender.AcquireLease(t.Context(), "a.test", "Check"); err != nil {
			t.Errorf("lease of another job: unexpected error %v", err)
		}

		now = now.Add(db.LeaseTTL)
		if _, err := contender.AcquireLease(t.Context(), "a.test", "Catalog"); err != nil {
			t.Errorf("expired lease: unexpected error %v", err)
		}
	})
}

func TestLeaseIsRenewedAndReleasedAfterCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		database := storetest.NewSQLite(t).Open(t).DB
		ctx, cancel := context.WithCancel(t.Context())

		err := database.WithLease(ctx, "a.test", "Catalog", func(context.Context, db.Lease) error {
			time.Sleep(3 * db.LeaseTTL)
			_, err := database.AcquireLease(t.Context(), "a.test", "Catalog")
			cancel()

			return err
		})
		if !errors.Is(err, db.ErrLeaseHeld) {
			t.Errorf("after three TTLs of work: got error %v, expected ErrLeaseHeld", err)
		}

		if _, err := database.AcquireLease(t.Context(), "a.test", "Catalog"); err != nil {
			t.Errorf("after WithLease returned: unexpected error %v", err)
		}
	})
}

func TestRevokedLeaseEndsWhileOthersAreRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		database := storetest.NewSQLite(t).Open(t).DB
		ctx, cancel := context.WithCancel(t.Context())
		errs := make([]error, 20)

		var holders sync.WaitGroup

		for i := range errs {
			holders.Go(func() {
				errs[i] = database.WithLease(ctx, strconv.Itoa(i), "Catalog", func(ctx context.Context, _ db.Lease) error {
					<-ctx.Done()
					return ctx.Err()
				})
			})

			time.Sleep(300 * time.Millisecond)
		}

		storetest.RequireNoError(t, database.RevokeLease(ctx, "7", "Catalog"))
		time.Sleep(3 * db.LeaseTTL)

		for i := range errs {
			if isHeld, err := database.IsLeased(ctx, strconv.Itoa(i), "Catalog"); err != nil || isHeld == (i == 7) {
				t.Errorf("lease %d: got held %t and error %v, expected all but the revoked one to be held", i, isHeld, err)
			}
		}

		cancel()
		holders.Wait()

		if !errors.Is(errs[7], db.ErrLeaseLost) || !errors.Is(errs[8], context.Canceled) {
			t.Errorf("got the errors %v, expected ErrLeaseLost only for the revoked lease", errs)
		}
	})
}

func TestBatchRenewsOnlyItsOwnLeases(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		now := time.Unix(1_800_000_000, 0)
		database.Clock = func() time.Time { return now }
		handle := database.Open(t).DB

		var leases []db.Lease

		for _, shopName := range []string{"a.test", "b.test", "other.test"} {
			lease, err := handle.AcquireLease(t.Context(), shopName, "Catalog")
			storetest.RequireNoError(t, err)

			leases = append(leases, lease)
		}

		now = now.Add(db.LeaseTTL)

		if count := handle.RenewLeases(t.Context(), leases[:2]); count != 2 {
			t.Errorf("got %d renewed leases, expected 2", count)
		}

		for i, lease := range leases {
			if isHeld, err := handle.IsLeased(t.Context(), lease.Shop, lease.Job); err != nil || isHeld != (i < 2) {
				t.Errorf("%s: got held %t and error %v, expected only the renewed leases to be held", lease.Shop, isHeld, err)
			}
		}
	})
}
