package scheduler

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

const (
	// maxTaskRetryDelay is short, so that work resumes soon after the database has recovered.
	maxTaskRetryDelay = 10 * time.Second
	// errorLogInterval is how often a persistent error is logged.
	errorLogInterval = 10 * time.Minute
	// maxTaskIdleInterval is the longest time between two runs of a task that waits for pending work. The pending work
	// query knows nothing of a task's configuration or timers, so it can miss a reason to run.
	maxTaskIdleInterval = time.Minute
)

// runTasks runs each task repeatedly in its own goroutine, until ctx is canceled.
func (s *Scheduler) runTasks(ctx context.Context, tasks []PeriodicTask) {
	var loops sync.WaitGroup
	for _, task := range tasks {
		loops.Go(func() { s.runTaskLoop(ctx, task) })
	}

	loops.Wait()
}

// runTaskLoop logs when task starts to fail and when it recovers, instead of logging every attempt.
func (s *Scheduler) runTaskLoop(ctx context.Context, task PeriodicTask) {
	var failureCount int
	var lastLoggedAt time.Time

	runAndWait := func() error {
		if err := task.Run(ctx); err != nil {
			return err
		}

		if failureCount > 0 && ctx.Err() == nil {
			s.logger.Info("background task recovered", "task", task.Name, "failed_attempts", failureCount)
			failureCount = 0
			lastLoggedAt = time.Time{}
		}

		s.waitForNextRun(ctx, task)

		return nil
	}

	for ctx.Err() == nil {
		err := apperr.RunWithRecover(runAndWait)
		if err == nil || ctx.Err() != nil {
			continue
		}

		if time.Since(lastLoggedAt) >= errorLogInterval {
			lastLoggedAt = time.Now()
			s.logger.Error("background task failed and will be retried", "task", task.Name, "error", err)
		}

		failureCount++
		sleepWithContext(ctx, ComputeBackoff(dispatchInterval, failureCount, maxTaskRetryDelay))
	}
}

// waitForNextRun waits from the end of a run of task until its next run is due.
func (s *Scheduler) waitForNextRun(ctx context.Context, task PeriodicTask) {
	if task.isPoll {
		s.waitForNextPoll(ctx)
		return
	}

	if task.MayBeDue == nil && task.Consumers == nil {
		sleepWithContext(ctx, task.Interval)
		return
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	idleTimer := time.AfterFunc(maxTaskIdleInterval, cancel)
	defer idleTimer.Stop()

	var previous schedulerstore.PendingWork
	if task.Consumers != nil {
		// After an error, the last run is attributed to another process, which delays the next run by one poll.
		previous, _ = s.store.GetPendingWork(ctx)
	}

	sleepWithContext(ctx, task.Interval-dispatchInterval)

	for {
		current, err := s.awaitPollResult(ctx)
		if err != nil || task.shouldRun(previous, current) {
			return
		}

		// A run during that of another process would only poll for its lease.
		if task.isLeased(current) {
			idleTimer.Reset(maxTaskIdleInterval)
		}

		previous = current
	}
}

// shouldRun leaves the change log to another process while that process keeps consuming it,
// so that many processes make no more passes than one.
func (t PeriodicTask) shouldRun(previous, current schedulerstore.PendingWork) bool {
	if t.isLeased(current) {
		return false
	}

	// Other work can advance the earlier consumers, so only the last one indicates a complete run.
	if last := len(t.Consumers) - 1; last >= 0 && current.Cursors[t.Consumers[last]] != previous.Cursors[t.Consumers[last]] {
		return false
	}

	return t.hasWork(current)
}

func (t PeriodicTask) isLeased(pending schedulerstore.PendingWork) bool {
	return slices.ContainsFunc(t.Consumers, func(consumer string) bool { return pending.GlobalLeases[consumer] })
}

func (t PeriodicTask) hasWork(pending schedulerstore.PendingWork) bool {
	isBehind := func(consumer string) bool { return pending.Cursors[consumer] != pending.Position }

	return slices.ContainsFunc(t.Consumers, isBehind) || t.MayBeDue != nil && t.MayBeDue(pending)
}

func sleepWithContext(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
