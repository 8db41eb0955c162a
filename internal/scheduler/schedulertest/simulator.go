// Package schedulertest runs a scheduler step by step, for simulations on a fake clock.
package schedulertest

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"

	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// Simulator runs the real dispatcher and the real jobs, but starts the jobs itself.
// A running River client has a 50 ms ticker, which would fire 155 million times in a simulation of 90 days.
type Simulator struct {
	*scheduler.Scheduler
	test        testing.TB
	runningJobs sync.WaitGroup
}

// NewSimulator returns a Simulator that fails the test if a job returns an unexpected error.
func NewSimulator(t testing.TB, store *storage.Repositories, jobTypes ...scheduler.JobType) *Simulator {
	logger := slog.New(slog.DiscardHandler)
	options := scheduler.Options{JobTypes: jobTypes}

	return &Simulator{Scheduler: scheduler.New(emptyQueueStore{store.Scheduler}, store.DB, logger, options), test: t}
}

// StartDueJobs starts each due job in a goroutine, and returns the jobs. Canceling ctx interrupts them.
func (s *Simulator) StartDueJobs(ctx context.Context) []scheduler.Job {
	s.test.Helper()

	jobs, err := s.ListDueJobs(ctx)
	if err != nil {
		s.test.Fatal(err)
	}

	for _, job := range jobs {
		s.runningJobs.Go(func() {
			err := s.RunJob(ctx, 0, job)
			isLeaseConflict := errors.Is(err, db.ErrLeaseHeld) || errors.Is(err, db.ErrLeaseLost)

			if err != nil && ctx.Err() == nil && !isLeaseConflict {
				s.test.Errorf("%s job %q failed: %v", job.Type, job.Subject, err)
			}
		})
	}

	return jobs
}

// Wait blocks until all started jobs have returned.
func (s *Simulator) Wait() { s.runningJobs.Wait() }

// emptyQueueStore is a store without River's tables.
type emptyQueueStore struct{ *schedulerstore.Repository }

func (emptyQueueStore) ListActiveJobs(context.Context) ([]schedulerstore.ActiveJob, error) {
	return nil, nil
}
