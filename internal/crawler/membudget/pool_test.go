package membudget

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
)

func TestGrowingJobsCompleteWithinPoolSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const (
			jobCount     = 40
			stepCount    = 10
			stepBytes    = 1 << 20
			poolBytes    = 32 << 20
			maxUsedBytes = poolBytes + jobCount*unpooledBytesPerJob
		)

		var usedBytes atomic.Int64
		growingJob := func(_ context.Context, reservation *Reservation) error {
			for range stepCount {
				if err := reservation.ReserveWithinLimit(stepBytes); err != nil {
					return err
				}
				defer usedBytes.Add(-stepBytes)

				total := usedBytes.Add(stepBytes)
				if total > maxUsedBytes {
					t.Errorf("got %d bytes in use, expected at most %d", total, maxUsedBytes)
				}

				time.Sleep(time.Second)
			}

			return nil
		}

		pool := NewPool(poolBytes)

		var jobs sync.WaitGroup
		for range jobCount {
			jobs.Go(func() {
				if err := pool.Run(t.Context(), growingJob); err != nil {
					t.Error(err)
				}
			})
		}

		jobs.Wait()

		if pool.freeBytes != poolBytes {
			t.Errorf("got %d free bytes, expected %d", pool.freeBytes, poolBytes)
		}
	})
}

func TestSingleJobCannotExhaustPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(4 << 20)
		smallJob := func(_ context.Context, reservation *Reservation) error {
			return reservation.ReserveWithinLimit(1 << 20)
		}

		err := pool.Run(t.Context(), func(ctx context.Context, reservation *Reservation) error {
			reservation.Reserve(1 << 30)
			if ctx.Err() != nil {
				t.Error("the only job in the pool was canceled")
			}

			if err := pool.Run(ctx, smallJob); err != nil {
				t.Error(err)
			}

			return reservation.ReserveWithinLimit(3<<20 + 1)
		})
		if !errors.Is(err, ErrJobLimitExceeded) {
			t.Errorf("got %v, expected %v", err, ErrJobLimitExceeded)
		}
	})
}

func TestPanickingJobReleasesReservation(t *testing.T) {
	const poolBytes = 4 << 20
	pool := NewPool(poolBytes)

	err := apperr.RunWithRecover(func() error {
		return pool.Run(t.Context(), func(_ context.Context, reservation *Reservation) error {
			reservation.Reserve(1 << 20)
			panic("injected panic")
		})
	})
	if err == nil {
		t.Fatal("got no error, expected the recovered panic")
	}

	if pool.freeBytes != poolBytes {
		t.Errorf("got %d free bytes, expected %d", pool.freeBytes, poolBytes)
	}
}
