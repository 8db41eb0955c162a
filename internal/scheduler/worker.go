package scheduler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/riverqueue/river"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	initialRetryDelay = 5 * time.Second
	maxRetryDelay     = time.Hour
	// leaseConflictDelay is the minimum wait before a job tries again to take a lease that another run holds.
	leaseConflictDelay = 2 * time.Second

	// pastFailuresKey is the metadata key for the number of attempts that failed before a periodic task last succeeded.
	pastFailuresKey = "past_failures"
)

var errUnknownJob = errors.New("this process does not know the job: give all processes the same version and configuration")

// worker is the River worker for all jobs.
type worker struct {
	river.WorkerDefaults[Job]
	scheduler *Scheduler
}

// Work implements river.Worker. A snooze delays the job without counting as a failed attempt.
func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	logger := w.scheduler.logger.With("kind", job.Args.Type, "subject", job.Args.Subject)
	err := w.scheduler.RunJob(ctx, job.ID, job.Args)

	switch {
	case err == nil:
		return w.finishJob(ctx, job)
	case ctx.Err() != nil:
		return river.JobSnooze(0)
	case errors.Is(err, db.ErrLeaseHeld), errors.Is(err, db.ErrLeaseLost):
		return river.JobSnooze(leaseConflictDelay)
	case errors.Is(err, errUnknownJob):
		logger.Warn("job canceled", "error", err)
		return river.JobCancel(err)
	default:
		logger.Error("job failed", "error", err, "retry_in", computeRetryDelay(job).String())
		return err
	}
}

// NextRetry implements river.Worker.
func (w *worker) NextRetry(job *river.Job[Job]) time.Time {
	return w.scheduler.database.Now().Add(computeRetryDelay(job))
}

// finishJob returns the result of a successful job. The job of a periodic task never completes, but is snoozed for
// the task's interval: River keeps periodic schedules only in the leader's memory, so a restart would reset them.
func (w *worker) finishJob(ctx context.Context, job *river.Job[Job]) error {
	task, isPeriodic := w.scheduler.findSharedTask(job.Args)
	if !isPeriodic {
		return nil
	}

	if err := river.MetadataSet(ctx, pastFailuresKey, job.Attempt-1); err != nil {
		return err
	}

	return river.JobSnooze(task.Interval)
}

// computeRetryDelay returns the backoff after the current attempt of job has failed.
func computeRetryDelay(job *river.Job[Job]) time.Duration {
	var metadata struct {
		PastFailureCount int `json:"past_failures"`
	}

	_ = json.Unmarshal(job.Metadata, &metadata) // Without the key, every attempt counts.

	return ComputeBackoff(initialRetryDelay, job.Attempt-metadata.PastFailureCount, maxRetryDelay)
}

// RunJob runs one attempt of the River job jobID, and returns a panic as an error.
// It returns db.ErrLeaseHeld if this process is already running the same job.
func (s *Scheduler) RunJob(ctx context.Context, jobID int64, job Job) error {
	if !s.registerRunningJob(jobID, job) {
		return db.ErrLeaseHeld
	}
	defer s.unregisterRunningJob(job)

	return apperr.RunWithRecover(func() error {
		if task, ok := s.findSharedTask(job); ok {
			return task.Run(ctx)
		}

		for _, jobType := range s.jobTypes {
			if jobType.Name == job.Type {
				return jobType.Run(ctx, job.Subject)
			}
		}

		return fmt.Errorf("run %s job %q: %w", job.Type, job.Subject, errUnknownJob)
	})
}

func (s *Scheduler) findSharedTask(job Job) (PeriodicTask, bool) {
	for _, task := range s.sharedTasks {
		if job.Type == periodicTaskQueue && job.Subject == task.Name {
			return task, true
		}
	}

	return PeriodicTask{}, false
}

// registerRunningJob reports false if job is already running.
func (s *Scheduler) registerRunningJob(jobID int64, job Job) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if _, isRunning := s.runningJobIDs[job]; isRunning {
		return false
	}

	s.runningJobIDs[job] = jobID

	return true
}

func (s *Scheduler) unregisterRunningJob(job Job) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	delete(s.runningJobIDs, job)
}

func (s *Scheduler) copyRunningJobIDs() map[Job]int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return maps.Clone(s.runningJobIDs)
}
