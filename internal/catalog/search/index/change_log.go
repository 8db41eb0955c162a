package index

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// maxInspectedChanges is the number of change log entries beyond which reloading all listings of a page is faster
// than finding the changed ones.
const maxInspectedChanges = 20

// loadBacklog drains the change log after position.
func (ix *Index) loadBacklog(ctx context.Context, position int64) (db.ChangeSet, error) {
	return db.DrainChanges(ctx, ix.changeLog, position, db.ProductsChanged, db.FactsChanged, db.MatchesChanged, db.GroupsChanged)
}

// countChanges returns the number of entries plus the number of products in a change set.
func countChanges(changes db.ChangeSet) int {
	return changes.EntryCount + int(changes.Products.GetCardinality())
}

// validateChangeLogPosition returns errSaveRequired if the change log no longer has the entry that was written at
// changedAt, as after a database restore or a failover to a replica.
func (ix *Index) validateChangeLogPosition(ctx context.Context, position int64, changedAt time.Time) error {
	storedChangedAt, err := ix.getChangeTime(ctx, position)
	if err != nil {
		return err
	}

	if position > 0 && (storedChangedAt.IsZero() || !storedChangedAt.Equal(changedAt)) {
		return errSaveRequired
	}

	return nil
}

// getChangeTime returns the zero time if the change log has no entry at position.
func (ix *Index) getChangeTime(ctx context.Context, position int64) (time.Time, error) {
	changedAt, err := ix.changeLog.GetChangeTime(ctx, position)
	if errors.Is(err, db.ErrNotFound) {
		return time.Time{}, nil
	}

	return changedAt, err
}

// ReloadChanged replaces each of listings that changed after the change log position with its current state in the
// database, or with nil if it was deleted. The listings must come from a snapshot at that position. This ensures
// that a product that was just removed, or whose shop just opted out, is never shown.
func (ix *Index) ReloadChanged(ctx context.Context, position int64, listings []*model.Listing) error {
	if len(listings) == 0 {
		return nil
	}

	changes, err := ix.changeLog.ListChanges(ctx, position, maxInspectedChanges)
	isPruned := errors.Is(err, db.ErrChangesPruned)

	if err != nil && !isPruned {
		return err
	}

	reloadAll := isPruned || len(changes) == maxInspectedChanges

	var outdatedNumbers []uint32
	indexByNumber := map[uint32]int{}
	marketByNumber := map[uint32]*model.Shop{}

	for i, listing := range listings {
		if reloadAll || isAffectedByAny(listing, changes) {
			outdatedNumbers = append(outdatedNumbers, listing.Number)
			indexByNumber[listing.Number] = i
			marketByNumber[listing.Number] = listing.Shop
			listings[i] = nil
		}
	}

	if len(outdatedNumbers) == 0 {
		return nil
	}

	currentListings, err := ix.catalog.ListListings(ctx, outdatedNumbers, catalogstore.WithoutDescription)
	if err != nil {
		return err
	}

	for _, listing := range currentListings {
		listings[indexByNumber[listing.Number]] = listing.InMarket(marketByNumber[listing.Number])
	}

	return nil
}

func isAffectedByAny(listing *model.Listing, changes []db.Change) bool {
	return slices.ContainsFunc(changes, func(change db.Change) bool {
		isShopChange := change.Kind == db.ShopChanged && change.ShopID == listing.Shop.ID
		return isShopChange || change.Products.Contains(listing.Number)
	})
}
