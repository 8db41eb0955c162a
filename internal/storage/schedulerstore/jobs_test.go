package schedulerstore_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

type testJob struct {
	Subject string `json:"subject"`
}

func (testJob) Kind() string { return "test" }

func TestDeleteOrphanedJobsDeletesOnlyRunningJobsWithoutHeartbeat(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		var elapsed atomic.Int64
		database.Clock = func() time.Time { return time.Unix(1_800_000_000, elapsed.Load()) }
		repository := database.Open(t).Scheduler

		started := make(chan struct{}, 2)
		workers := river.NewWorkers()
		river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[testJob]) error {
			started <- struct{}{}
			<-ctx.Done()

			return nil
		}))

		queue, err := repository.OpenJobQueue(t.Context(), river.Config{
			Workers: workers,
			Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2}},
			Logger:  slog.New(slog.DiscardHandler),
		})

		storetest.RequireNoError(t, err)
		defer queue.Close()

		results, err := queue.InsertMany(t.Context(), []river.InsertManyParams{
			{Args: testJob{"live"}},
			{Args: testJob{"orphaned"}},
			{Args: testJob{"ready"}, InsertOpts: &river.InsertOpts{Priority: 2}},
			{Args: testJob{"scheduled"}, InsertOpts: &river.InsertOpts{ScheduledAt: database.Clock().Add(time.Hour)}},
		})

		storetest.RequireNoError(t, err)

		ctx, cancel := context.WithCancel(t.Context())
		storetest.RequireNoError(t, queue.Start(ctx))

		defer func() {
			cancel()
			<-queue.Stopped()
		}()

		<-started
		<-started

		elapsed.Add(int64(time.Minute))
		storetest.RequireNoError(t, repository.RecordJobHeartbeats(ctx, []int64{results[0].Job.ID}))

		deletedCount, err := repository.DeleteOrphanedJobs(ctx, time.Minute)
		storetest.RequireNoError(t, err)

		jobs, err := repository.ListActiveJobs(ctx)
		storetest.RequireNoError(t, err)
		slices.SortFunc(jobs, func(a, b schedulerstore.ActiveJob) int { return strings.Compare(a.Subject, b.Subject) })

		expected := []schedulerstore.ActiveJob{
			{Queue: river.QueueDefault, Subject: "live"},
			{Queue: river.QueueDefault, Subject: "ready", IsReady: true},
			{Queue: river.QueueDefault, Subject: "scheduled"},
		}
		if deletedCount != 1 || !slices.Equal(jobs, expected) {
			t.Errorf("deleted %d jobs and left %v, expected 1 and %v", deletedCount, jobs, expected)
		}
	})
}
