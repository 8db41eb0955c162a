package scheduler_test

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func enqueueMessage(f *fixture, store *storage.Repositories, dueAt time.Time) {
	f.Helper()

	message := notifystore.OutboxMessage{ID: rand.Text(), CreatedAt: dueAt, ExpiresAt: dueAt.Add(time.Hour)}
	storetest.RequireNoError(f, store.Notify.EnqueueMessages(f.Context(), []notifystore.OutboxMessage{message}))
}

// timingRecorder keeps the idle interval of the latest wait.
type timingRecorder struct {
	*db.DB
	idleInterval atomic.Int64
}

func (r *timingRecorder) WaitForWork(ctx context.Context, timing db.PollTiming) {
	r.idleInterval.Store(int64(timing.IdleInterval))
	r.DB.WaitForWork(ctx, timing)
}

func TestIdleIntervalEndsAtNextDueTime(t *testing.T) {
	runWithManualClock(t, func(f *fixture) {
		task := scheduler.PeriodicTask{
			Name:       "outbox",
			PerProcess: true,
			MayBeDue:   scheduler.NewDuePredicate(schedulerstore.WorkMessages),
			Run:        func(context.Context) error { return nil },
		}

		recorder := &timingRecorder{DB: f.store.DB}
		options := scheduler.Options{PeriodicTasks: []scheduler.PeriodicTask{task}, InteractiveOnly: true}
		f.runScheduler(scheduler.New(f.store.Scheduler, recorder, discardLogger, options))

		waitForIdleInterval := func(expected time.Duration) {
			f.Helper()
			f.waitUntil("the idle interval is "+expected.String(), func() bool { return recorder.idleInterval.Load() == int64(expected) })
		}

		waitForIdleInterval(15 * time.Second)

		enqueueMessage(f, f.store, f.store.DB.Now().Add(7*time.Second))
		waitForIdleInterval(7 * time.Second)

		f.advanceClock(7 * time.Second)
		waitForIdleInterval(time.Second)
	})
}

func TestWorkOfAnotherProcessEndsIdleWaitAlsoAfterReconnect(t *testing.T) {
	t.Parallel()

	database := storetest.NewPostgres(t)
	applicationName := rand.Text()

	workerDatabase := database
	workerDatabase.PostgresURL += "&application_name=" + applicationName

	f := &fixture{T: t, store: workerDatabase.Open(t)}
	f.startProcess(newFakeBacklog(0).newOptions(1))

	// A poll in the future is after every busy period, so only a signal ends such a wait while the process listens.
	waitsIdly := func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()

		f.store.DB.WaitForWork(ctx, db.PollTiming{StartedAt: time.Now().Add(time.Hour), IdleInterval: time.Hour})

		return ctx.Err() != nil
	}

	assertWaitEnds := func(cause string, trigger func()) {
		t.Helper()
		f.waitUntil("the process listens", waitsIdly)

		var hasEnded atomic.Bool

		go func() {
			f.store.DB.WaitForWork(t.Context(), db.PollTiming{StartedAt: time.Now().Add(time.Hour), Interval: time.Hour, IdleInterval: time.Hour})
			hasEnded.Store(true)
		}()

		f.waitUntil(cause+" ends the wait", func() bool {
			trigger()
			return hasEnded.Load()
		})
	}

	// Each sender is new, because a process sends one notification in five seconds.
	enqueueElsewhere := func() { enqueueMessage(f, database.Open(t), time.Now()) }
	administrator := database.Open(t)

	assertWaitEnds("a new message", enqueueElsewhere)
	assertWaitEnds("a lost connection", func() {
		const query = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = ? AND query ~* '^(LISTEN|-- ping)'`
		storetest.RequireNoError(t, administrator.DB.Exec(t.Context(), query, applicationName))
	})
	assertWaitEnds("a message after the reconnect", enqueueElsewhere)
}
