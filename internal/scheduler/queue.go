package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

const (
	// periodicTaskQueue is the queue and the Job.Type of shared periodic tasks. It is also a metric label.
	periodicTaskQueue = "chore"
	// periodicTaskInsertInterval is how often the leader inserts the job of each shared task, in case it is missing.
	periodicTaskInsertInterval = time.Minute

	// fetchPollInterval bounds the wait of a job that becomes ready without a notification: a snoozed or interrupted one.
	fetchPollInterval    = 5 * time.Second
	finishedJobRetention = time.Hour
	// maxJobAttempts bounds the errors that River stores with a job. A discarded job is inserted again if it is still due.
	maxJobAttempts = 100

	jobHeartbeatInterval = db.LeaseTTL / 3
	queueReopenDelay     = 250 * time.Millisecond
)

// Job identifies one unit of work. It is the argument and the unique key of a River job.
type Job struct {
	Type    string `json:"type"`
	Subject string `json:"subject"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "job" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (j Job) InsertOpts() river.InsertOpts {
	// River's default includes completed jobs, which would block the next run until they are deleted.
	uniqueStates := []rivertype.JobState{
		rivertype.JobStateAvailable,
		rivertype.JobStatePending,
		rivertype.JobStateRetryable,
		rivertype.JobStateRunning,
		rivertype.JobStateScheduled,
	}

	return river.InsertOpts{Queue: j.Type, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: uniqueStates}}
}

// runQueue runs River and the dispatcher until ctx is canceled. It returns early if River cannot start.
func (s *Scheduler) runQueue(ctx context.Context) error {
	queue, err := s.store.OpenJobQueue(ctx, s.buildRiverConfig())
	if errors.Is(err, db.ErrLeaseHeld) {
		return nil
	}

	if err != nil {
		return err
	}
	defer queue.Close()

	if err := queue.Start(ctx); err != nil {
		return fmt.Errorf("start job queue: %w", err)
	}

	dispatch := func(ctx context.Context) error { return s.dispatchDueJobs(ctx, queue) }
	recoverOrphans := func(ctx context.Context) error { return s.recoverOrphanedJobs(ctx, queue) }

	s.runTasks(ctx, []PeriodicTask{
		{Name: "dispatch", Run: dispatch, isPoll: true},
		{Name: "job heartbeats", Interval: jobHeartbeatInterval, Run: recoverOrphans},
	})

	<-queue.Stopped()

	return nil
}

func (s *Scheduler) buildRiverConfig() river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{scheduler: s})

	var periodicJobs []*river.PeriodicJob

	for _, job := range s.listPeriodicTaskJobs() {
		schedule := river.PeriodicInterval(periodicTaskInsertInterval)
		newJob := func() (river.JobArgs, *river.InsertOpts) { return job, nil }
		periodicJobs = append(periodicJobs, river.NewPeriodicJob(schedule, newJob, &river.PeriodicJobOpts{RunOnStart: true}))
	}

	return river.Config{
		Workers:           workers,
		Queues:            s.buildQueueConfigs(),
		PeriodicJobs:      periodicJobs,
		FetchPollInterval: fetchPollInterval,
		JobTimeout:        -1, // A crawl takes as long as the request delay of its shop requires.
		MaxAttempts:       maxJobAttempts,

		CancelledJobRetentionPeriod: finishedJobRetention,
		CompletedJobRetentionPeriod: finishedJobRetention,
		DiscardedJobRetentionPeriod: finishedJobRetention,

		// During an outage, every queue and service of River would repeat the error that the dispatcher logs once.
		Logger: slog.New(slog.DiscardHandler),
	}
}

func (s *Scheduler) buildQueueConfigs() map[string]river.QueueConfig {
	queues := map[string]river.QueueConfig{}
	for _, jobType := range s.jobTypes {
		queues[jobType.Name] = river.QueueConfig{MaxWorkers: jobType.MaxConcurrency}
	}

	if len(s.sharedTasks) > 0 {
		queues[periodicTaskQueue] = river.QueueConfig{MaxWorkers: len(s.sharedTasks)}
	}

	return queues
}

func (s *Scheduler) listPeriodicTaskJobs() []Job {
	jobs := make([]Job, len(s.sharedTasks))
	for i, task := range s.sharedTasks {
		jobs[i] = Job{Type: periodicTaskQueue, Subject: task.Name}
	}

	return jobs
}

// recoverOrphanedJobs records a heartbeat for each job of this process, and deletes the jobs whose heartbeat has stopped.
// River's rescuer cannot replace it: it has no heartbeat, so it never rescues a job without a timeout,
// and the job of a killed process would hold its unique key forever.
func (s *Scheduler) recoverOrphanedJobs(ctx context.Context, queue *schedulerstore.JobQueue) error {
	jobIDs := slices.Collect(maps.Values(s.copyRunningJobIDs()))
	if len(jobIDs) > 0 {
		if err := s.store.RecordJobHeartbeats(ctx, jobIDs); err != nil {
			return err
		}
	}

	deletedCount, err := s.store.DeleteOrphanedJobs(ctx, db.LeaseTTL)
	if err != nil || deletedCount == 0 {
		return err
	}

	// The dispatcher replaces the other deleted jobs, because their subjects are still due.
	return insertJobs(ctx, queue, s.listPeriodicTaskJobs())
}

// insertJobs inserts those of jobs that are not in the queue already.
func insertJobs(ctx context.Context, queue *schedulerstore.JobQueue, jobs []Job) error {
	if len(jobs) == 0 {
		return nil
	}

	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i].Args = job
	}

	if _, err := queue.InsertMany(ctx, params); err != nil {
		return fmt.Errorf("insert %d jobs: %w", len(jobs), err)
	}

	return nil
}
