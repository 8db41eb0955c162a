package index

import (
	"context"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	pollInterval = 250 * time.Millisecond
	retryDelay   = 5 * time.Second
	// idlePollInterval bounds the delay of a change whose signal was lost.
	idlePollInterval = 5 * time.Second

	// The consumer saves when there are saveThresholdChanges unsaved changes, or any after saveInterval.
	saveThresholdChanges = 5000
	saveInterval         = time.Minute
)

// ConsumeChanges keeps the index current until ctx is done.
// It passes each error, including a recovered panic, to reportError and retries after a delay.
func (ix *Index) ConsumeChanges(ctx context.Context, reportError func(error)) {
	ix.consumerCount.Add(1)
	defer ix.consumerCount.Add(-1)

	// A save can take seconds, so it has its own goroutine and does not delay refreshes.
	var saver sync.WaitGroup
	defer saver.Wait()

	saver.Go(func() { ix.runSaveLoop(ctx, reportError) })

	ix.runPollLoop(ctx, reportError, func() error { return ix.refreshSnapshot(ctx) })
}

func (ix *Index) runSaveLoop(ctx context.Context, reportError func(error)) {
	savedAt := time.Now()

	ix.runPollLoop(ctx, reportError, func() error {
		if !ix.isSaveDue(savedAt) {
			return nil
		}

		savedAt = time.Now()
		if err := ix.saveSegments(ctx, saveOptions{}); err != nil {
			return err
		}

		return ix.refreshSnapshot(ctx)
	})
}

func (ix *Index) isSaveDue(savedAt time.Time) bool {
	snapshot := ix.snapshots.getCurrent()
	if snapshot == nil || snapshot.unsavedChangeCount == 0 {
		return false
	}

	return snapshot.unsavedChangeCount >= saveThresholdChanges || time.Since(savedAt) >= saveInterval
}

func (ix *Index) runPollLoop(ctx context.Context, reportError func(error), poll func() error) {
	for ctx.Err() == nil {
		timing := db.PollTiming{StartedAt: time.Now(), Interval: pollInterval, IdleInterval: idlePollInterval}

		if err := apperr.RunWithRecover(poll); err != nil && ctx.Err() == nil {
			reportError(err)
			timing.Interval = retryDelay
		}

		ix.changeLog.WaitForWork(ctx, timing)
	}
}
