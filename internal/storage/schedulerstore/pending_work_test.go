package schedulerstore_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestPendingWorkReportsDueWork(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		now := time.Unix(1_800_000_000, 0)
		database.Clock = func() time.Time { return now }
		store := database.Open(t)
		ctx := t.Context()

		assertPendingWork := func(expected string) {
			t.Helper()

			pending, err := store.Scheduler.GetPendingWork(ctx)
			storetest.RequireNoError(t, err)

			actual := fmt.Sprint(slices.Sorted(maps.Keys(pending.Due)), pending.Cursors, pending.GlobalLeases)
			if actual != expected {
				t.Fatalf("got pending work %s, expected %s", actual, expected)
			}
		}

		assertPendingWork("[] map[] map[]")

		storetest.SeedCrawl(t, store, "a.test", now)
		_, err := store.Assessment.CreateDomains(ctx, []assessmentstore.Domain{{Name: "b.test"}})
		storetest.RequireNoError(t, err)
		_, err = store.DB.AcquireLease(ctx, "", "facts")
		storetest.RequireNoError(t, err)
		storetest.RequireNoError(t, store.DB.AdvanceConsumerCursor(ctx, "facts", 1))
		assertPendingWork("[assessments details] map[facts:1] map[facts:true]")

		dueAt := now.Add(time.Hour)
		domain := assessmentstore.Domain{Name: "b.test", DueAt: dueAt, IsRevisit: true}
		storetest.RequireNoError(t, store.Catalog.PostponeDetailCrawl(ctx, 1, dueAt))
		storetest.RequireNoError(t, store.Catalog.ScheduleCrawls(ctx, []catalogstore.ScheduledCrawl{{Shop: "a.test", DueAt: dueAt}}))
		storetest.RequireNoError(t, store.Assessment.ScheduleDomain(ctx, domain, db.Lease{}))
		assertPendingWork("[] map[facts:1] map[facts:true]")

		now = dueAt
		message := notifystore.OutboxMessage{ID: "1", CreatedAt: now, ExpiresAt: now.Add(time.Hour)}
		storetest.RequireNoError(t, store.Notify.EnqueueMessages(ctx, []notifystore.OutboxMessage{message}))
		assertPendingWork("[assessments crawls details messages] map[facts:1] map[]")

		domain = assessmentstore.Domain{Name: "b.test", DueAt: now, RateLimitGroup: "saturated"}
		storetest.RequireNoError(t, store.Assessment.ScheduleDomain(ctx, domain, db.Lease{}))
		assertPendingWork("[assessments crawls details messages] map[facts:1] map[]")
	})
}
