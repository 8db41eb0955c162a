// Package scheduler runs background work when it is due, in any number of processes. It knows no product:
// each product supplies a JobType or a PeriodicTask, and keeps its backlog and due times in its own tables.
//
// The dispatcher polls for pending work with one query, and inserts a River job for each due subject that a worker is
// free for. It does so once a second while there is work, and otherwise waits for a signal or the next due time.
// River keeps jobs unique, wakes workers, retries failures and deletes finished jobs.
// A job may still run twice after a network partition, so the lease that it takes remains the fencing token.
package scheduler

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// HeartbeatTimeout is the maximum age of the scheduler heartbeat while any process runs scheduled crawls.
const HeartbeatTimeout = time.Minute

// Store provides access to the job queue, and reports pending work.
type Store interface {
	GetPendingWork(ctx context.Context) (schedulerstore.PendingWork, error)
	OpenJobQueue(ctx context.Context, config river.Config) (*schedulerstore.JobQueue, error)
	ListActiveJobs(ctx context.Context) ([]schedulerstore.ActiveJob, error)
	RecordJobHeartbeats(ctx context.Context, jobIDs []int64) error
	DeleteOrphanedJobs(ctx context.Context, timeout time.Duration) (int64, error)
}

// Database provides the shared clock and the signals of new work, and stores the scheduler heartbeat.
type Database interface {
	Now() time.Time
	SaveSchedulerHeartbeat(ctx context.Context) error
	WaitForWork(ctx context.Context, timing db.PollTiming)
}

// Options define what a Scheduler runs.
type Options struct {
	JobTypes      []JobType
	PeriodicTasks []PeriodicTask
	// InteractiveOnly excludes the job types whose priority is not policy.PriorityInteractive.
	InteractiveOnly bool
}

// Scheduler runs one process's share of the background work.
type Scheduler struct {
	store    Store
	database Database
	logger   *slog.Logger

	createdAt       time.Time
	jobTypes        []JobType
	sharedTasks     []PeriodicTask
	perProcessTasks []PeriodicTask
	nextPoll        atomic.Pointer[pollResult]

	mutex          sync.Mutex
	runningJobIDs  map[Job]int64
	lastDispatchAt time.Time
	pollTiming     db.PollTiming
}

// New returns a Scheduler. It starts no goroutine.
func New(store Store, database Database, logger *slog.Logger, options Options) *Scheduler {
	s := &Scheduler{store: store, database: database, logger: logger, createdAt: time.Now(), runningJobIDs: map[Job]int64{}}
	s.nextPoll.Store(newPollResult())

	for _, jobType := range options.JobTypes {
		if !options.InteractiveOnly || jobType.Priority == policy.PriorityInteractive {
			s.jobTypes = append(s.jobTypes, jobType)
		}
	}

	slices.SortStableFunc(s.jobTypes, func(a, b JobType) int { return cmp.Compare(a.Priority, b.Priority) })

	if !options.InteractiveOnly {
		heartbeat := PeriodicTask{Name: "heartbeat", Interval: HeartbeatTimeout / 3, Run: database.SaveSchedulerHeartbeat}
		s.perProcessTasks = append(s.perProcessTasks, heartbeat)
	}

	for _, task := range options.PeriodicTasks {
		if task.PerProcess {
			s.perProcessTasks = append(s.perProcessTasks, task)
		} else {
			s.sharedTasks = append(s.sharedTasks, task)
		}
	}

	return s
}

// Run works until ctx is canceled, and returns when all jobs have stopped and released their leases.
// No error ends it: while the database is down or full, it logs the cause and keeps retrying.
func (s *Scheduler) Run(ctx context.Context) {
	mainTask := PeriodicTask{Name: "job queue", Interval: queueReopenDelay, Run: s.runQueue}

	if len(s.jobTypes) == 0 && len(s.sharedTasks) == 0 {
		mainTask = PeriodicTask{Name: "poll", isPoll: true, Run: func(ctx context.Context) error {
			_, err := s.pollPendingWork(ctx)
			return err
		}}
	}

	s.runTasks(ctx, append([]PeriodicTask{mainTask}, s.perProcessTasks...))
}

// JobTypes returns the job types that this process runs, in order of priority.
func (s *Scheduler) JobTypes() []JobType { return s.jobTypes }

// CountRunningJobs returns the number of jobs that this process is running, for each of its queues.
func (s *Scheduler) CountRunningJobs() map[string]int {
	counts := map[string]int{}
	for queueName := range s.buildQueueConfigs() {
		counts[queueName] = 0
	}

	for job := range s.copyRunningJobIDs() {
		counts[job.Type]++
	}

	return counts
}

// LastDispatchAt returns the time of this process's last dispatch without an error, or the zero time.
func (s *Scheduler) LastDispatchAt() time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return s.lastDispatchAt
}
