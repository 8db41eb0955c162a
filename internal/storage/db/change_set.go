package db

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// drainBatchSize is the number of change log entries that DrainChanges reads per query.
const drainBatchSize = 1000

// ChangeLister reads the change log. *DB implements it.
type ChangeLister interface {
	ListChanges(ctx context.Context, position int64, limit int) ([]Change, error)
}

// ChangeSet is the union of consecutive change log entries.
type ChangeSet struct {
	Position   int64 // of the last entry, or the start position if there is none
	EntryCount int
	Products   *roaring.Bitmap
	ShopIDs    map[int64]bool // the shops with a ShopChanged entry
	// ErasedShopIDs has the shop of each DataErased entry, which may be AnyShopID.
	ErasedShopIDs []int64
}

// DrainChanges reads all entries after position. It collects the changed shops, and the products of the entries whose
// kind is in productKinds. If entries after position were pruned, the error is ErrChangesPruned, and the consumer must
// rebuild its state from the tables.
func DrainChanges(ctx context.Context, changeLog ChangeLister, position int64, productKinds ...ChangeKind) (ChangeSet, error) {
	changeSet := ChangeSet{Position: position, Products: roaring.New(), ShopIDs: map[int64]bool{}}

	for {
		changes, err := changeLog.ListChanges(ctx, changeSet.Position, drainBatchSize)
		if err != nil {
			return ChangeSet{}, err
		}

		for _, change := range changes {
			changeSet.Position = change.Position
			changeSet.EntryCount++

			switch {
			case change.Kind == ShopChanged:
				changeSet.ShopIDs[change.ShopID] = true
			case change.Kind == DataErased:
				changeSet.ErasedShopIDs = append(changeSet.ErasedShopIDs, change.ShopID)
			case slices.Contains(productKinds, change.Kind):
				changeSet.Products.Or(change.Products)
			}
		}

		if len(changes) < drainBatchSize {
			return changeSet, nil
		}
	}
}
