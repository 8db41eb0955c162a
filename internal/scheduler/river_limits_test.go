package scheduler_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// These tests use plain River, and show why the scheduler does two things itself.
// If one fails after an upgrade of River, the corresponding code may be obsolete.

// Four processes run one after the other, for 100 seconds in total.
const (
	periodicInterval = time.Minute
	processLifetime  = 25 * time.Second
	restartCount     = 4
)

func newCountingConfig(runCount *atomic.Int32) river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[scheduler.Job]) error {
		runCount.Add(1)
		return nil
	}))

	return river.Config{Workers: workers, Queues: map[string]river.QueueConfig{"crawl": {MaxWorkers: 1}}, PollOnly: true}
}

// This is the reason for job heartbeats.
func TestRiverNeverRescuesJobWithoutTimeout(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		job := scheduler.Job{Type: "crawl", Subject: "00"}
		orphanJobs(f, "crawl", job)

		var runCount atomic.Int32
		config := newCountingConfig(&runCount)
		config.JobTimeout = -1
		config.RescueStuckJobsAfter = db.LeaseTTL

		queue := f.openQueue(config)
		f.startQueue(queue)
		time.Sleep(2 * time.Minute) // The rescuer runs every 30 seconds.

		result := f.insertJob(queue, job)
		if runCount.Load() != 0 || !result.UniqueSkippedAsDuplicate || result.Job.State != rivertype.JobStateRunning {
			f.Errorf("got %d runs and job state %s, expected the orphaned job to keep its unique key", runCount.Load(), result.Job.State)
		}
	})
}

// This is the reason for snoozing the job of a periodic task. Two runs would be correct.
func TestRiverResetsPeriodicScheduleOnRestart(t *testing.T) {
	runWithFakeTimers(t, func(f *fixture) {
		newJob := func() (river.JobArgs, *river.InsertOpts) { return scheduler.Job{Type: "crawl"}, nil }

		for runOnStart, expected := range map[bool]int32{false: 0, true: restartCount} {
			var runCount atomic.Int32
			options := &river.PeriodicJobOpts{RunOnStart: runOnStart}
			config := newCountingConfig(&runCount)
			config.PeriodicJobs = []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(periodicInterval), newJob, options)}

			for range restartCount {
				stop := f.startQueue(f.openQueue(config))
				time.Sleep(processLifetime)
				stop()
			}

			if runCount.Load() != expected {
				f.Errorf("RunOnStart %t: got %d runs, expected %d", runOnStart, runCount.Load(), expected)
			}
		}
	})
}
