// Package index builds and maintains the inverted index that package search queries.
//
// The index is derived from the database and is disposable. It consists of immutable segment and dictionary files, which
// a manifest lists and all processes share, and of a few small in-memory segments for the changes since the manifest was
// saved. It follows the database's change log, and publishes each state as an immutable [Snapshot].
package index

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// snapshotTTL is the age after which a read refreshes the snapshot first, unless a consumer is running.
const snapshotTTL = time.Second

// ErrClosed is returned after Close.
var ErrClosed = errors.New("the search index is closed")

// Catalog reads the shops and products that are indexed.
type Catalog interface {
	ListShops(ctx context.Context) ([]*model.Shop, error)
	ListShopsByID(ctx context.Context, shopIDs []int64) ([]*model.Shop, error)
	GetLastSeen(ctx context.Context, shopIDs []int64) (map[int64]catalogstore.LastSeen, error)
	ListListings(ctx context.Context, numbers []uint32, depth catalogstore.LoadDepth) ([]*model.Listing, error)
	ScanListings(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
}

// ChangeLog reads the change log of one database.
type ChangeLog interface {
	// ID identifies the database.
	ID() string
	ListChanges(ctx context.Context, afterPosition int64, limit int) ([]db.Change, error)
	GetLatestChangePosition(ctx context.Context) (int64, error)
	GetChangeTime(ctx context.Context, position int64) (time.Time, error)
	WaitForWork(ctx context.Context, timing db.PollTiming)
}

// PriceTTLFunc returns how long a shop's prices stay fresh after they were observed.
type PriceTTLFunc func(*model.Shop) time.Duration

// Index is safe for concurrent use. Any number of processes may open the same directory.
type Index struct {
	catalog   Catalog
	changeLog ChangeLog
	directory directory
	priceTTL  PriceTTLFunc

	refreshSemaphore chan struct{} // held while the snapshot is being replaced
	isClosed         bool          // guarded by refreshSemaphore
	isCorrupt        atomic.Bool
	consumerCount    atomic.Int32
	refreshedAt      atomic.Pointer[time.Time]

	snapshots snapshotRegistry
	ordinals  facetOrdinals
}

// Open returns the index in the directory at path, which must have no other use. It does no I/O: the first call that
// needs the index maps it, and rebuilds whatever is missing, corrupt or derived from another database.
func Open(catalog Catalog, changeLog ChangeLog, path string, priceTTL PriceTTLFunc) *Index {
	return &Index{
		catalog:          catalog,
		changeLog:        changeLog,
		directory:        directory(path),
		priceTTL:         priceTTL,
		refreshSemaphore: make(chan struct{}, 1),
		snapshots:        snapshotRegistry{referenceCounts: make(map[*Snapshot]int)},
	}
}

// Close waits for running reads and unmaps the files. [Index.ConsumeChanges] must have returned.
func (ix *Index) Close() error {
	ix.refreshSemaphore <- struct{}{}
	defer func() { <-ix.refreshSemaphore }()

	ix.isClosed = true

	return ix.snapshots.close()
}

// Sync saves all changes so far, so that the next read in any process sees them without indexing.
func (ix *Index) Sync(ctx context.Context) error {
	if err := ix.saveSegments(ctx, saveOptions{waitForLock: true}); err != nil {
		return err
	}

	return ix.Refresh(ctx)
}

// Refresh makes the next read in this process see all changes so far. It does not force a save.
func (ix *Index) Refresh(ctx context.Context) error {
	if ix.snapshots.getCurrent() == nil {
		return nil // the first read loads a current snapshot
	}

	return ix.refreshSnapshot(ctx)
}

// PriceTTL returns how long the prices of shop stay fresh after they were observed.
func (ix *Index) PriceTTL(shop *model.Shop) time.Duration {
	return ix.priceTTL(shop)
}

// Read calls read with a current snapshot, which is valid only during the call. If read encounters a corrupt
// segment, Read repairs the index and calls read once more. Any other panic in read propagates.
func (ix *Index) Read(ctx context.Context, read func(*Snapshot) error) error {
	if err := ix.ensureFresh(ctx); err != nil {
		return err
	}

	err := ix.readSnapshot(read)
	if !errors.Is(err, segment.ErrCorrupt) {
		return err
	}

	if err := ix.ensureFresh(ctx); err != nil {
		return err
	}

	return ix.readSnapshot(read)
}

func (ix *Index) ensureFresh(ctx context.Context) error {
	if ix.isFresh() {
		return nil
	}

	return ix.refreshSnapshotUnless(ctx, ix.isFresh)
}

func (ix *Index) isFresh() bool {
	refreshedAt := ix.refreshedAt.Load()
	if refreshedAt == nil || ix.isCorrupt.Load() {
		return false
	}

	return ix.consumerCount.Load() > 0 || time.Since(*refreshedAt) < snapshotTTL
}

func (ix *Index) readSnapshot(read func(*Snapshot) error) (err error) {
	snapshot := ix.snapshots.acquireCurrent()
	if snapshot == nil {
		return ErrClosed
	}

	defer func() {
		if releaseErr := ix.snapshots.release(snapshot); err == nil {
			err = releaseErr
		}
	}()

	var readErr error
	if err := segment.RecoverCorruption(snapshot.files, func() { readErr = read(snapshot) }); err != nil {
		ix.isCorrupt.Store(true)
		return err
	}

	return readErr
}
