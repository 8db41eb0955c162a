package db_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestWaitForWork(t *testing.T) {
	const (
		interval     = time.Second
		idleInterval = time.Minute
		writeDelay   = 100 * time.Millisecond
	)

	synctest.Test(t, func(t *testing.T) {
		database := storetest.NewSQLite(t).Open(t).DB

		assertWait := func(phase string, polledAt time.Time, expected time.Duration) {
			t.Helper()

			startedAt := time.Now()
			database.WaitForWork(t.Context(), db.PollTiming{StartedAt: polledAt, Interval: interval, IdleInterval: idleInterval})

			if actual := time.Since(startedAt); actual != expected {
				t.Errorf("%s: waited %s of fake time, expected %s", phase, actual, expected)
			}
		}

		appendChangeLater := func(result error) {
			time.AfterFunc(writeDelay, func() {
				err := database.Write(t.Context(), func(tx db.Tx) error {
					return errors.Join(tx.AppendChange(t.Context(), db.ShopChanged, 1, nil), result)
				})
				if !errors.Is(err, result) {
					t.Errorf("got error %v, expected %v", err, result)
				}
			})
		}

		assertWait("without a listener", time.Now(), interval)

		database.SetListening(true)
		connectedAt := time.Now()
		assertWait("after the listener has connected", connectedAt, interval)

		time.Sleep(time.Hour)
		assertWait("after a long poll that may have missed work", connectedAt, interval)

		appendChangeLater(errors.New("roll back"))
		assertWait("with a change that is rolled back", time.Now(), idleInterval)

		appendChangeLater(nil)
		assertWait("with a committed change", time.Now(), writeDelay)

		appendChangeLater(nil)
		assertWait("with a second change", time.Now(), interval)
	})
}
