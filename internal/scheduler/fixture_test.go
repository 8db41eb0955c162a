package scheduler_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const waitTimeout = time.Minute

var discardLogger = slog.New(slog.DiscardHandler)

// fixture is one database, on which a test starts schedulers and plain River clients.
type fixture struct {
	*testing.T
	database     storetest.Database // set only by runWithFakeTimers
	store        *storage.Repositories
	elapsedNanos atomic.Int64
}

// runWithManualClock runs test on both databases. Timers are real, but stored times change only through advanceClock.
func runWithManualClock(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		t.Parallel()

		f := &fixture{T: t}
		database.Clock = func() time.Time { return time.Unix(1_800_000_000, f.elapsedNanos.Load()) }
		f.store = database.Open(t)
		test(f)
	})
}

// runWithFakeTimers runs test on SQLite, in a synctest bubble.
func runWithFakeTimers(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		database := storetest.NewSQLite(t)
		database.Clock = time.Now
		test(&fixture{T: t, database: database, store: database.Open(t)})
	})
}

func (f *fixture) advanceClock(duration time.Duration) { f.elapsedNanos.Add(int64(duration)) }

func (f *fixture) waitUntil(description string, condition func() bool) {
	f.Helper()

	deadline := time.Now().Add(waitTimeout)
	for !condition() {
		if time.Now().After(deadline) {
			f.Fatalf("timed out after %s waiting until %s", waitTimeout, description)
		}

		time.Sleep(20 * time.Millisecond)
	}
}

// process is a running scheduler. It stops at the end of the test at the latest.
type process struct {
	*scheduler.Scheduler
	stop func()
}

func (f *fixture) startProcess(options scheduler.Options) process {
	return f.runScheduler(scheduler.New(f.store.Scheduler, f.store.DB, discardLogger, options))
}

func (f *fixture) runScheduler(instance *scheduler.Scheduler) process {
	ctx, cancel := context.WithCancel(f.Context())

	var running sync.WaitGroup
	running.Go(func() { instance.Run(ctx) })

	stop := func() {
		cancel()
		running.Wait()
	}

	f.Cleanup(stop)

	return process{Scheduler: instance, stop: stop}
}

// waitForDispatch waits until p has dispatched at or after the current time.
func (f *fixture) waitForDispatch(p process) {
	f.Helper()

	now := f.store.DB.Now()
	f.waitUntil("the process has dispatched", func() bool { return !p.LastDispatchAt().Before(now) })
}

func (f *fixture) openQueue(config river.Config) *schedulerstore.JobQueue {
	f.Helper()

	config.Logger = discardLogger
	queue, err := f.store.Scheduler.OpenJobQueue(f.Context(), config)
	storetest.RequireNoError(f, err)
	f.Cleanup(queue.Close)

	return queue
}

func (f *fixture) startQueue(queue *schedulerstore.JobQueue) (stop func()) {
	f.Helper()

	ctx, cancel := context.WithCancel(f.Context())
	stop = func() {
		cancel()
		<-queue.Stopped()
	}

	storetest.RequireNoError(f, queue.Start(ctx))
	f.Cleanup(stop)

	return stop
}

func (f *fixture) insertJob(queue *schedulerstore.JobQueue, args river.JobArgs) *rivertype.JobInsertResult {
	f.Helper()

	results, err := queue.InsertMany(f.Context(), []river.InsertManyParams{{Args: args}})
	storetest.RequireNoError(f, err)

	return results[0]
}

func (f *fixture) listJobs(queue *schedulerstore.JobQueue) []*rivertype.JobRow {
	f.Helper()

	result, err := queue.JobList(f.Context(), river.NewJobListParams())
	storetest.RequireNoError(f, err)

	return result.Jobs
}

// orphanJobs leaves jobs in the state that a killed process leaves them in: running, and without heartbeats.
func orphanJobs[Args river.JobArgs](f *fixture, queueName string, jobs ...Args) {
	f.Helper()

	var startedCount atomic.Int32
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[Args]) error {
		startedCount.Add(1)
		<-ctx.Done()

		return nil
	}))

	// Every worker stays busy, so this client fetches no further job.
	queue := f.openQueue(river.Config{
		Workers:                workers,
		Queues:                 map[string]river.QueueConfig{queueName: {MaxWorkers: len(jobs)}},
		JobTimeout:             -1,
		LeaderElectionDisabled: true,
		PollOnly:               true,
	})

	for _, job := range jobs {
		f.insertJob(queue, job)
	}

	f.startQueue(queue)
	f.waitUntil("the jobs are running", func() bool { return int(startedCount.Load()) == len(jobs) })
}

// fakeBacklog holds subjects that are due until they have run successfully.
type fakeBacklog struct {
	// onRun is the work of each run. It may be nil.
	onRun func(ctx context.Context, subject string) error

	mutex   sync.Mutex
	due     map[string]bool
	started []string
}

func newFakeBacklog(subjectCount int) *fakeBacklog {
	backlog := &fakeBacklog{due: map[string]bool{}}
	for i := range subjectCount {
		backlog.due[fmt.Sprintf("%02d", i)] = true
	}

	return backlog
}

func (b *fakeBacklog) newJobType(name string, priority policy.Priority, maxConcurrency int) scheduler.JobType {
	return scheduler.JobType{Name: name, Priority: priority, MaxConcurrency: maxConcurrency, ListDue: b.listDue, Run: b.runJob}
}

func (b *fakeBacklog) newOptions(maxConcurrency int) scheduler.Options {
	return scheduler.Options{JobTypes: []scheduler.JobType{b.newJobType("crawl", policy.PriorityCatalog, maxConcurrency)}}
}

func (b *fakeBacklog) listDue(_ context.Context, limit int) ([]string, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return slices.Sorted(maps.Keys(b.due))[:min(limit, len(b.due))], nil
}

func (b *fakeBacklog) runJob(ctx context.Context, subject string) error {
	if !b.recordStartIfDue(subject) {
		return nil
	}

	if b.onRun != nil {
		if err := b.onRun(ctx, subject); err != nil {
			return err
		}
	}

	b.mutex.Lock()
	defer b.mutex.Unlock()

	delete(b.due, subject)

	return nil
}

func (b *fakeBacklog) recordStartIfDue(subject string) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	if b.due[subject] {
		b.started = append(b.started, subject)
	}

	return b.due[subject]
}

func (b *fakeBacklog) isEmpty() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return len(b.due) == 0
}

// listStarted returns the subject of each run so far, sorted.
func (b *fakeBacklog) listStarted() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return slices.Sorted(slices.Values(b.started))
}

func (f *fixture) assertStarted(backlog *fakeBacklog, expected ...string) {
	f.Helper()
	f.waitUntil("the jobs have started", func() bool { return len(backlog.listStarted()) >= len(expected) })

	if actual := backlog.listStarted(); !slices.Equal(actual, expected) {
		f.Fatalf("got runs %v, expected %v", actual, expected)
	}
}

func (f *fixture) assertActiveJobCount(expected int) {
	f.Helper()

	jobs, err := f.store.Scheduler.ListActiveJobs(f.Context())
	storetest.RequireNoError(f, err)

	if len(jobs) != expected {
		f.Fatalf("got active jobs %v, expected %d", jobs, expected)
	}
}
