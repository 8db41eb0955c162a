package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

func (s *Scheduler) dispatchDueJobs(ctx context.Context, queue *schedulerstore.JobQueue) error {
	jobs, listErr := s.ListDueJobs(ctx)
	insertErr := insertJobs(ctx, queue, jobs)

	if err := errors.Join(listErr, insertErr); err != nil {
		return err
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.lastDispatchAt = s.database.Now()

	return nil
}

// ListDueJobs returns the due jobs that are not in the queue yet, up to the number of free workers of each type.
// The rest of the backlog stays in the products' tables, whose order keeps rate limit groups from starving each other.
// An error in one job type does not affect the others, so the result can have both jobs and an error.
func (s *Scheduler) ListDueJobs(ctx context.Context) ([]Job, error) {
	pending, err := s.pollPendingWork(ctx)
	if err != nil {
		return nil, err
	}

	var dueTypes []JobType

	for _, jobType := range s.jobTypes {
		if jobType.hasWork(pending) {
			dueTypes = append(dueTypes, jobType)
		}
	}

	if len(dueTypes) == 0 {
		return nil, nil
	}

	activeJobs, err := s.store.ListActiveJobs(ctx)
	if err != nil {
		return nil, err
	}

	var jobs []Job
	var errs []error

	for _, jobType := range dueTypes {
		err := apperr.RunWithRecover(func() error {
			subjects, err := s.listDueSubjects(ctx, jobType, activeJobs)
			for _, subject := range subjects {
				jobs = append(jobs, Job{Type: jobType.Name, Subject: subject})
			}

			return err
		})
		if err != nil {
			errs = append(errs, fmt.Errorf("list due jobs of type %q: %w", jobType.Name, err))
		}
	}

	return jobs, errors.Join(errs...)
}

func (s *Scheduler) listDueSubjects(ctx context.Context, jobType JobType, activeJobs []schedulerstore.ActiveJob) ([]string, error) {
	freeWorkerCount := jobType.MaxConcurrency
	isActive := map[string]bool{}

	for job := range s.copyRunningJobIDs() {
		if job.Type == jobType.Name {
			isActive[job.Subject] = true
			freeWorkerCount--
		}
	}

	for _, job := range activeJobs {
		if job.Queue != jobType.Name || isActive[job.Subject] {
			continue
		}

		isActive[job.Subject] = true
		if job.IsReady {
			freeWorkerCount--
		}
	}

	if freeWorkerCount <= 0 {
		return nil, nil
	}

	subjects, err := jobType.ListDue(ctx, freeWorkerCount+len(isActive))
	if err != nil {
		return nil, err
	}

	subjects = slices.DeleteFunc(subjects, func(subject string) bool { return isActive[subject] })

	return subjects[:min(freeWorkerCount, len(subjects))], nil
}
