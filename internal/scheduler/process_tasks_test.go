package scheduler_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// startConsumerProcess starts a process whose only task consumes the change log.
func (f *fixture) startConsumerProcess(runCount *atomic.Int32) process {
	consumeChanges := func(ctx context.Context) error {
		runCount.Add(1)

		position, err := f.store.DB.GetLatestChangePosition(ctx)
		if err != nil {
			return err
		}

		return f.store.DB.AdvanceConsumerCursor(ctx, "copy", position)
	}

	task := scheduler.PeriodicTask{Name: "copy", Interval: time.Second, PerProcess: true, Consumers: []string{"copy"}, Run: consumeChanges}
	options := scheduler.Options{PeriodicTasks: []scheduler.PeriodicTask{task}, InteractiveOnly: true}

	store := f.database.Open(f)
	process := f.runScheduler(scheduler.New(store.Scheduler, store.DB, discardLogger, options))
	time.Sleep(300 * time.Millisecond)

	return process
}

func TestOneProcessConsumesChangeLogOnlyWhenItAdvances(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		var firstRunCount, secondRunCount atomic.Int32

		first := f.startConsumerProcess(&firstRunCount)
		f.startConsumerProcess(&secondRunCount)

		assertRunCounts := func(phase string, changeCount int, expectedFirst, expectedSecond int32) {
			f.Helper()

			for range changeCount {
				storetest.SeedCrawl(f, f.store, "a.example", time.Now())
				time.Sleep(time.Second)
			}

			actualFirst := firstRunCount.Swap(0)
			actualSecond := secondRunCount.Swap(0)

			if actualFirst != expectedFirst || actualSecond != expectedSecond {
				f.Errorf("%s: got %d and %d runs, expected %d and %d", phase, actualFirst, actualSecond, expectedFirst, expectedSecond)
			}
		}

		time.Sleep(20 * time.Second)
		assertRunCounts("at startup and while idle", 0, 1, 1)
		assertRunCounts("with one change per second", 10, 10, 0)

		first.stop()
		assertRunCounts("after the first process has stopped", 10, 0, 10)

		time.Sleep(90 * time.Second)
		assertRunCounts("after an idle minute", 0, 0, 1)
	})
}

func TestIdleRunIsPostponedWhileAnotherProcessHoldsLease(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		var runCount atomic.Int32

		f.startConsumerProcess(&runCount)

		err := f.store.DB.WithGlobalLease(f.Context(), "copy", func(context.Context, db.Lease) error {
			time.Sleep(3 * time.Minute)
			return nil
		})
		if actual := runCount.Load(); err != nil || actual != 1 {
			f.Errorf("while the lease was held: got %d runs and error %v, expected only the run at startup", actual, err)
		}

		time.Sleep(90 * time.Second)

		if actual := runCount.Load(); actual != 2 {
			f.Errorf("after an idle minute: got %d runs, expected 2", actual)
		}
	})
}

func TestPerProcessTaskSurvivesPanics(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		var runCount atomic.Int32

		task := scheduler.PeriodicTask{
			Name:       "broken",
			PerProcess: true,
			MayBeDue:   func(schedulerstore.PendingWork) bool { panic("a bug in MayBeDue") },
			Run: func(context.Context) error {
				if runCount.Add(1) == 1 {
					panic("a bug in Run")
				}

				return nil
			},
		}

		f.startProcess(scheduler.Options{PeriodicTasks: []scheduler.PeriodicTask{task}})
		f.waitUntil("the task has run three times", func() bool { return runCount.Load() >= 3 })
	})
}
