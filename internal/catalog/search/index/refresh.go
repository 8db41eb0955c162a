package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Limits on unsaved changes, as counted by countChanges.
const (
	// maxUnsavedChanges bounds the in-memory segments.
	maxUnsavedChanges = 30_000
	// maxUnsavedChangesWithoutConsumer is what a short-lived process can index at startup without noticeable delay.
	maxUnsavedChangesWithoutConsumer = 200
)

// maxSnapshotAttempts limits the attempts to build a snapshot. Each retry saves the index first.
const maxSnapshotAttempts = 4

// errSaveRequired means that the files must be brought up to date before a snapshot can be built.
var errSaveRequired = errors.New("the saved index is missing or too far behind")

func (ix *Index) refreshSnapshot(ctx context.Context) error {
	return ix.refreshSnapshotUnless(ctx, func() bool { return false })
}

// refreshSnapshotUnless publishes a current snapshot, unless isRefreshed reports that another goroutine did so while
// this one was waiting.
func (ix *Index) refreshSnapshotUnless(ctx context.Context, isRefreshed func() bool) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case ix.refreshSemaphore <- struct{}{}:
		defer func() { <-ix.refreshSemaphore }()
	}

	if ix.isClosed {
		return ErrClosed
	}

	if isRefreshed() {
		return nil
	}

	startedAt := time.Now()
	needsRepair := ix.isCorrupt.Load()

	next, err := ix.buildNextSnapshot(ctx, needsRepair)
	if err != nil {
		return err
	}

	err = ix.snapshots.publish(next)
	ix.refreshedAt.Store(&startedAt)

	if needsRepair {
		ix.isCorrupt.Store(false)
	}

	return err
}

// buildNextSnapshot returns a snapshot with all changes so far, which may be the current one.
func (ix *Index) buildNextSnapshot(ctx context.Context, needsRepair bool) (*Snapshot, error) {
	for attempt := 1; ; attempt++ {
		isRetry := attempt > 1
		if isRetry || needsRepair {
			if err := ix.saveSegments(ctx, saveOptions{waitForLock: true, verifyChecksums: needsRepair}); err != nil {
				return nil, err
			}
		}

		previous := ix.snapshots.getCurrent()
		if needsRepair {
			previous = nil
		}

		next, err := ix.advanceSnapshot(ctx, previous, !isRetry)
		isCorrupt := errors.Is(err, segment.ErrCorrupt)

		switch {
		case !isCorrupt && !isRebuildError(err):
			return next, err
		case attempt == maxSnapshotAttempts:
			return nil, fmt.Errorf("load the search index after %d attempts (delete %s to rebuild it): %w", attempt, ix.directory, err)
		case isCorrupt && isRetry: // in the first attempt, another process may just have replaced a file
			needsRepair = true
		}
	}
}

// isRebuildError reports whether err means that the saved or loaded state cannot be advanced by the change log.
func isRebuildError(err error) bool {
	return errors.Is(err, errSaveRequired) || errors.Is(err, db.ErrChangesPruned)
}

// advanceSnapshot builds a snapshot from the latest manifest and the later change log entries, reusing what it can
// of previous, which may be nil. If limitMemory is set, too many unsaved changes cause errSaveRequired.
func (ix *Index) advanceSnapshot(ctx context.Context, previous *Snapshot, limitMemory bool) (*Snapshot, error) {
	if previous != nil {
		err := ix.validateChangeLogPosition(ctx, previous.Position, previous.changedAt)
		if errors.Is(err, errSaveRequired) {
			previous = nil
		} else if err != nil {
			return nil, err
		}
	}

	next, err := ix.loadBaseSnapshot(ctx, previous)
	if err != nil {
		return nil, err
	}

	changes, err := ix.loadBacklog(ctx, next.Position)
	if err != nil {
		return nil, err
	}

	if changes.EntryCount == 0 && previous != nil && next.manifestName == previous.manifestName {
		return previous, nil
	}

	next.unsavedChangeCount += countChanges(changes)
	if limitMemory && ix.requiresSave(next.unsavedChangeCount) {
		return nil, errSaveRequired
	}

	if err := ix.applyChanges(ctx, next, changes); err != nil {
		return nil, err
	}

	next.shops, err = ix.refreshShopTable(ctx, previous, next, changes)
	if err != nil {
		return nil, err
	}

	if err := next.openReaders(ix.directory, previous); err != nil {
		return nil, err
	}

	return next, nil
}

// requiresSave reports whether unsavedChangeCount changes must be saved instead of being indexed in memory.
func (ix *Index) requiresSave(unsavedChangeCount int) bool {
	if unsavedChangeCount > maxUnsavedChanges {
		return true
	}

	// If another process is saving, indexing in memory is faster than waiting for it.
	return unsavedChangeCount > maxUnsavedChangesWithoutConsumer && ix.consumerCount.Load() == 0 && !ix.directory.isLocked()
}

// loadBaseSnapshot returns an unopened snapshot at the position of previous, or of the manifest if that was replaced.
func (ix *Index) loadBaseSnapshot(ctx context.Context, previous *Snapshot) (*Snapshot, error) {
	manifestName, err := ix.directory.findLatestManifest()
	if err != nil {
		return nil, err
	}

	base := &Snapshot{manifestName: manifestName, ordinals: &ix.ordinals}

	if previous != nil && manifestName == previous.manifestName {
		base.Position = previous.Position
		base.unsavedChangeCount = previous.unsavedChangeCount
		base.savedSegments = previous.savedSegments
		base.memorySegments = previous.memorySegments

		return base, nil
	}

	saved, err := ix.loadValidManifest(ctx, manifestName)
	if err != nil {
		return nil, err
	}

	base.Position = saved.Position
	base.savedSegments = saved.Segments

	return base, nil
}

// applyChanges advances the position of snapshot, and moves the changed products to its in-memory segments.
func (ix *Index) applyChanges(ctx context.Context, snapshot *Snapshot, changes db.ChangeSet) error {
	changedAt, err := ix.getChangeTime(ctx, changes.Position)
	if err != nil {
		return err
	}

	memorySegments, err := ix.reindexProducts(ctx, snapshot.memorySegments, changes.Products, newMemoryOutput)
	if err != nil {
		return err
	}

	snapshot.Position = changes.Position
	snapshot.changedAt = changedAt
	snapshot.savedSegments = markDeleted(snapshot.savedSegments, changes.Products)
	snapshot.memorySegments = memorySegments

	return nil
}

// refreshShopTable reloads the shops that changed since previous, or loads all shops if previous is nil.
func (ix *Index) refreshShopTable(ctx context.Context, previous, next *Snapshot, changes db.ChangeSet) (*shopTable, error) {
	if previous == nil {
		return ix.loadShopTable(ctx)
	}

	// With a new manifest, changes starts at the manifest's position instead of that of previous.
	if next.manifestName != previous.manifestName {
		var err error

		changes, err = ix.loadBacklog(ctx, previous.Position)
		if errors.Is(err, db.ErrChangesPruned) {
			return ix.loadShopTable(ctx)
		}

		if err != nil {
			return nil, err
		}
	}

	shopIDs := slices.Collect(maps.Keys(changes.ShopIDs))

	return ix.reloadShops(ctx, previous.shops, shopIDs)
}
