package scheduler

import (
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

const (
	dispatchInterval = time.Second
	// maxIdleInterval bounds the delay of work whose signal was lost.
	maxIdleInterval = 15 * time.Second
)

// pollResult broadcasts the result of one poll. Its pendingWork is valid after done is closed.
type pollResult struct {
	done        chan struct{}
	pendingWork schedulerstore.PendingWork
}

func newPollResult() *pollResult { return &pollResult{done: make(chan struct{})} }

// pollPendingWork queries the pending work, and shares it with the tasks that wait in awaitPollResult.
func (s *Scheduler) pollPendingWork(ctx context.Context) (schedulerstore.PendingWork, error) {
	startedAt := time.Now()

	pending, err := s.store.GetPendingWork(ctx)
	if err != nil {
		return schedulerstore.PendingWork{}, err
	}

	timing := db.PollTiming{StartedAt: startedAt, IdleInterval: s.computeIdleInterval(pending)}

	s.mutex.Lock()
	s.pollTiming = timing
	s.mutex.Unlock()

	result := s.nextPoll.Swap(newPollResult())
	result.pendingWork = pending
	close(result.done)

	return pending, nil
}

func (s *Scheduler) awaitPollResult(ctx context.Context) (schedulerstore.PendingWork, error) {
	result := s.nextPoll.Load()

	select {
	case <-ctx.Done():
		return schedulerstore.PendingWork{}, ctx.Err()
	case <-result.done:
		return result.pendingWork, nil
	}
}

// computeIdleInterval returns how long this process needs no poll, unless new work is signaled.
// Work stays pending until it is done, so a process also takes over from one that dies meanwhile.
func (s *Scheduler) computeIdleInterval(pending schedulerstore.PendingWork) time.Duration {
	hasDueJobs := slices.ContainsFunc(s.jobTypes, func(jobType JobType) bool { return jobType.hasWork(pending) })
	hasDueTasks := true

	// A panic must not stop the polls. The task reports it when it calls the same function.
	_ = apperr.RunWithRecover(func() error {
		hasDueTasks = slices.ContainsFunc(s.perProcessTasks, func(task PeriodicTask) bool { return task.hasWork(pending) })
		return nil
	})

	switch {
	case hasDueJobs || hasDueTasks:
		return dispatchInterval
	case pending.NextDueAt.IsZero():
		return maxIdleInterval
	default:
		untilDue := pending.NextDueAt.Sub(s.database.Now())
		return min(max(untilDue, dispatchInterval), maxIdleInterval)
	}
}

func (s *Scheduler) waitForNextPoll(ctx context.Context) {
	s.mutex.Lock()
	timing := s.pollTiming
	s.mutex.Unlock()

	// A notification wakes all processes at once. Each then returns to its own phase, so that they do not keep
	// competing for the same work.
	timing.Interval = dispatchInterval - time.Since(s.createdAt)%dispatchInterval

	s.database.WaitForWork(ctx, timing)
}
