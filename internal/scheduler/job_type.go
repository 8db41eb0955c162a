package scheduler

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// JobType defines one kind of job that sends requests to sites. Each type has its own River queue.
type JobType struct {
	Name string // lower-case letters and hyphens
	// Priority is the priority of the requests that Run sends.
	Priority policy.Priority
	// MaxConcurrency is the number of workers in each process. Job types do not share workers.
	MaxConcurrency int
	// MayBeDue reports whether ListDue can return anything. If it is nil, ListDue is always called.
	MayBeDue func(schedulerstore.PendingWork) bool
	// ListDue returns at most limit subjects that are due, the most urgent first. It may include running ones.
	// It can be called every second, so it must be a cheap indexed query.
	ListDue func(ctx context.Context, limit int) ([]string, error)
	// Run processes one subject under its own lease, and stores when it is due next.
	// A job can be delayed or repeated, so Run must skip a subject that is no longer due.
	// A failure of the site is a result, not an error. After an error, the job is retried with exponential backoff.
	Run func(ctx context.Context, subject string) error
	// CountBacklog returns the number of subjects that are due. It may be nil.
	CountBacklog func(ctx context.Context) (int, error)
}

func (t JobType) hasWork(pending schedulerstore.PendingWork) bool {
	return t.MayBeDue == nil || t.MayBeDue(pending)
}

// PeriodicTask defines recurring work that sends no requests to sites.
type PeriodicTask struct {
	Name     string
	Interval time.Duration // from the end of one run to the start of the next
	Run      func(ctx context.Context) error

	// PerProcess runs the task in every process and outside River, for work that is needed every few seconds.
	// Any other task runs in one process at a time, and keeps its schedule across restarts.
	PerProcess bool
	// A PerProcess task with MayBeDue or Consumers runs at startup, after an idle minute, and otherwise only when it has work.
	MayBeDue func(schedulerstore.PendingWork) bool
	// Consumers are the change log consumers that Run advances, in order. Each has a global lease of the same name.
	Consumers []string

	isPoll bool // Run calls pollPendingWork, whose result replaces Interval
}

// NewDuePredicate returns a MayBeDue function that reports whether work of workType is due.
func NewDuePredicate(workType schedulerstore.WorkType) func(schedulerstore.PendingWork) bool {
	return func(pending schedulerstore.PendingWork) bool { return pending.Due[workType] }
}

// Backlog is the number of jobs of one type that are due or running, in all processes.
type Backlog struct {
	JobType string
	Count   int
}

// CountBacklogs returns the backlog of each job type that has a CountBacklog function.
func CountBacklogs(ctx context.Context, jobTypes []JobType) ([]Backlog, error) {
	var backlogs []Backlog

	for _, jobType := range jobTypes {
		if jobType.CountBacklog == nil {
			continue
		}

		count, err := jobType.CountBacklog(ctx)
		if err != nil {
			return nil, fmt.Errorf("count backlog of job type %q: %w", jobType.Name, err)
		}

		backlogs = append(backlogs, Backlog{JobType: jobType.Name, Count: count})
	}

	return backlogs, nil
}
