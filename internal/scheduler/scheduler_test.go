package scheduler_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func blockUntilCanceled(ctx context.Context, _ string) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestConcurrencyIsLimitedPerJobType(t *testing.T) {
	runWithManualClock(t, func(f *fixture) {
		releaseFirst := make(chan struct{})
		interactive := newFakeBacklog(1)
		assessments := newFakeBacklog(50)

		assessments.onRun = func(ctx context.Context, subject string) error {
			if subject != "00" {
				return blockUntilCanceled(ctx, subject)
			}

			select {
			case <-releaseFirst:
			case <-ctx.Done():
			}

			return nil
		}

		options := scheduler.Options{InteractiveOnly: true, JobTypes: []scheduler.JobType{
			assessments.newJobType("assess", policy.PriorityAssessment, 2),
			interactive.newJobType("interactive", policy.PriorityInteractive, 2),
		}}

		process := f.startProcess(options)
		f.assertStarted(interactive, "00")
		process.stop()
		f.assertStarted(assessments)
		f.assertActiveJobCount(0)

		options.InteractiveOnly = false
		process = f.startProcess(options)
		f.assertStarted(assessments, "00", "01")
		f.advanceClock(time.Second)
		f.waitForDispatch(process)
		f.assertActiveJobCount(2)

		if counts := process.CountRunningJobs(); counts["assess"] != 2 || len(counts) != 2 {
			f.Errorf("got running jobs %v, expected 2 of type assess and an entry for each type", counts)
		}

		f.advanceClock(time.Second)
		close(releaseFirst)
		f.assertStarted(assessments, "00", "01", "02")
	})
}

func TestOrphanedJobIsReplacedAndRunsOnce(t *testing.T) {
	runWithManualClock(t, func(f *fixture) {
		backlog := newFakeBacklog(2)
		orphanJobs(f, "crawl", scheduler.Job{Type: "crawl", Subject: "00"}, scheduler.Job{Type: "crawl", Subject: "01"})

		f.advanceClock(db.LeaseTTL - time.Second)
		process := f.startProcess(backlog.newOptions(2))
		f.waitForDispatch(process)
		process.stop()
		f.assertStarted(backlog)
		f.assertActiveJobCount(2)

		f.advanceClock(time.Second)
		process = f.startProcess(backlog.newOptions(2))
		f.waitUntil("the backlog is empty", backlog.isEmpty)
		process.stop()
		f.assertStarted(backlog, "00", "01")
	})
}

func TestWorkOfKilledProcessResumesAfterLeaseTTL(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		orphanJobs(f, "crawl", scheduler.Job{Type: "crawl", Subject: "00"})
		orphanJobs(f, "chore", scheduler.Job{Type: "chore", Subject: "prune"})
		killedAt := time.Now()

		var hasTaskRun atomic.Bool
		backlog := newFakeBacklog(1)
		options := backlog.newOptions(1)

		options.PeriodicTasks = []scheduler.PeriodicTask{{Name: "prune", Interval: time.Hour, Run: func(context.Context) error {
			hasTaskRun.Store(true)
			return nil
		}}}

		f.startProcess(options)
		f.waitUntil("both jobs have run", func() bool { return backlog.isEmpty() && hasTaskRun.Load() })

		if delay := time.Since(killedAt); delay > db.LeaseTTL+2*time.Second {
			f.Errorf("work resumed after %s, expected about %s", delay, db.LeaseTTL)
		}
	})
}

func TestLongJobRunsInOneProcessAndResumesAfterShutdown(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		backlog := newFakeBacklog(1)
		backlog.onRun = blockUntilCanceled

		first := f.startProcess(backlog.newOptions(2))
		f.assertStarted(backlog, "00")
		f.startProcess(backlog.newOptions(2))
		time.Sleep(6 * db.LeaseTTL)
		f.assertStarted(backlog, "00")

		first.stop()
		time.Sleep(6 * time.Second)

		jobs := f.listJobs(f.openQueue(river.Config{}))
		if len(jobs) != 1 || jobs[0].State != rivertype.JobStateRunning || jobs[0].Attempt != 1 {
			f.Errorf("got %d jobs, the first %+v; expected one running job without a failed attempt", len(jobs), jobs[0])
		}

		f.assertStarted(backlog, "00", "00")
	})
}

func TestFailedJobBacksOffButLeaseConflictDoesNot(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		const maxFetchDelay = 6 * time.Second

		failure := errors.New("disk full")
		results := []error{db.ErrLeaseHeld, db.ErrLeaseLost, failure, failure, failure, nil}
		expectedDelays := []time.Duration{2 * time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 20 * time.Second}

		startTimes := make(chan time.Time, len(results))
		backlog := newFakeBacklog(1)
		backlog.onRun = func(context.Context, string) error {
			startTimes <- time.Now()
			return results[len(backlog.listStarted())-1]
		}

		f.startProcess(backlog.newOptions(1))
		previous := <-startTimes

		for i, expected := range expectedDelays {
			current := <-startTimes
			if delay := current.Sub(previous); delay < expected-time.Millisecond || delay > expected+maxFetchDelay {
				f.Errorf("run %d: got delay %s, expected %s", i+2, delay, expected)
			}

			previous = current
		}
	})
}

func TestPanicInOneJobTypeDoesNotBlockOthers(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		broken := newFakeBacklog(1).newJobType("broken", policy.PriorityInteractive, 1)
		broken.ListDue = func(context.Context, int) ([]string, error) { panic("a bug") }

		backlog := newFakeBacklog(1)
		options := backlog.newOptions(1)
		options.JobTypes = append(options.JobTypes, broken)

		f.startProcess(options)
		f.assertStarted(backlog, "00")
	})
}

func TestPeriodicTaskKeepsIntervalAcrossRestartsAndBacksOff(t *testing.T) {
	runWithManualClock(t, func(f *fixture) {
		fail := func(context.Context) error { return errors.New("disk full") }
		queue := f.openQueue(river.Config{})

		for i, step := range []struct {
			run           func(context.Context) error
			expectedDelay time.Duration
		}{
			{fail, 5 * time.Second},
			{func(context.Context) error { panic("a bug") }, 10 * time.Second},
			{func(context.Context) error { return nil }, time.Hour},
			{fail, 5 * time.Second},
		} {
			task := scheduler.PeriodicTask{Name: "prune", Interval: time.Hour, Run: step.run}
			process := f.startProcess(scheduler.Options{PeriodicTasks: []scheduler.PeriodicTask{task}})
			now := f.store.DB.Now()

			f.waitUntil("the task is rescheduled", func() bool {
				jobs := f.listJobs(queue)
				return len(jobs) > 0 && jobs[0].ScheduledAt.After(now)
			})

			process.stop()

			jobs := f.listJobs(queue)
			if delay := jobs[0].ScheduledAt.Sub(now); len(jobs) != 1 || delay != step.expectedDelay {
				f.Fatalf("run %d: got %d jobs and delay %s, expected 1 and %s", i+1, len(jobs), delay, step.expectedDelay)
			}

			f.advanceClock(step.expectedDelay)
		}
	})
}

func TestFrequentRestartsDoNotChangePeriodicTaskInterval(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		var runCount atomic.Int32
		task := scheduler.PeriodicTask{Name: "prune", Interval: periodicInterval, Run: func(context.Context) error {
			runCount.Add(1)
			return nil
		}}

		for range restartCount {
			process := f.startProcess(scheduler.Options{PeriodicTasks: []scheduler.PeriodicTask{task}})
			time.Sleep(processLifetime)
			process.stop()
		}

		if runCount.Load() != 2 {
			f.Errorf("got %d runs, expected 2", runCount.Load())
		}
	})
}

// format12Job is a River job of data format 12.
type format12Job struct {
	Subject string `json:"subject"`
}

func (format12Job) Kind() string { return "handout" }

func (format12Job) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "crawl", MaxAttempts: 1}
}

func TestJobsOfFormat12DoNotBlockDueWork(t *testing.T) {
	runWithManualClock(t, func(f *fixture) {
		orphanJobs(f, "crawl", format12Job{Subject: "00"})
		f.insertJob(f.openQueue(river.Config{}), format12Job{Subject: "01"})
		f.advanceClock(db.LeaseTTL)

		backlog := newFakeBacklog(2)
		f.startProcess(backlog.newOptions(2))
		f.assertStarted(backlog, "00", "01")
	})
}

func TestTwoProcessesShareJobsThroughRiver(t *testing.T) {
	t.Parallel()
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		t.Parallel()

		const subjectCount = 20
		var taskStartCount, taskEndCount atomic.Int32

		backlog := newFakeBacklog(subjectCount)
		options := backlog.newOptions(subjectCount / 2)
		options.PeriodicTasks = []scheduler.PeriodicTask{{Name: "endless", Interval: time.Hour, Run: func(ctx context.Context) error {
			taskStartCount.Add(1)
			<-ctx.Done()
			taskEndCount.Add(1)

			return ctx.Err()
		}}}

		ctx, cancel := context.WithCancel(t.Context())
		var processes sync.WaitGroup

		for range 2 {
			store := database.Open(t)
			processes.Go(func() { scheduler.New(store.Scheduler, store.DB, discardLogger, options).Run(ctx) })
		}

		f := &fixture{T: t}
		f.waitUntil("all jobs have started", func() bool { return backlog.isEmpty() && taskStartCount.Load() > 0 })

		// Shutdown returns the interrupted task to the queue, from which a worker that has not stopped yet may take it.
		if startCount := taskStartCount.Load(); startCount != 1 {
			t.Errorf("the task had started %d times before shutdown, expected once", startCount)
		}

		cancel()
		processes.Wait()

		started := backlog.listStarted()
		if len(started) != subjectCount || len(slices.Compact(started)) != subjectCount {
			t.Errorf("got runs %v, expected each of %d subjects once", backlog.listStarted(), subjectCount)
		}

		if taskStartCount.Load() != taskEndCount.Load() {
			t.Errorf("the task had started %d and ended %d times when Run returned", taskStartCount.Load(), taskEndCount.Load())
		}
	})
}
