package catalogstore

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// These limits bound the memory of a batch. One product may have thousands of offers.
const (
	maxBatchRowCount    = 500
	maxBatchBytes       = 8 << 20
	estimatedOfferBytes = 300
)

// errBatchFull stops the iteration over rows when a batch exceeds maxBatchBytes.
var errBatchFull = errors.New("the batch is full")

const (
	// These are subqueries, because with joins PostgreSQL would scan the facts from the start for each batch.
	listingBaseColumns   = `p.number, p.shop_id, p.id, p.title, p.offers, (SELECT facts FROM facts WHERE product = p.number)`
	listingDetailColumns = `p.added_at, p.url, p.details, (SELECT facts FROM page_facts WHERE product = p.number)`
)

var selectListingsByDepth = [...]string{
	WithoutDetails:     `SELECT ` + listingBaseColumns + ` FROM products p `,
	WithoutDescription: `SELECT ` + listingBaseColumns + `, ` + listingDetailColumns + ` FROM products p `,
	WithDescription:    `SELECT ` + listingBaseColumns + `, ` + listingDetailColumns + ` FROM products p `,
}

// listingLoader loads listings and caches their shops between batches.
// A cached last-seen time is never newer than the offers to which it is applied.
type listingLoader struct {
	db               *db.DB
	depth            LoadDepth
	shopsByID        map[int64]*model.Shop
	lastSeenByMarket map[int64]LastSeen
	buffer           listingBuffer

	limitsBatchBytes bool // if set, a load may return only a prefix of the matching rows
}

func newListingLoader(database *db.DB, depth LoadDepth) *listingLoader {
	return &listingLoader{db: database, depth: depth, shopsByID: map[int64]*model.Shop{}, lastSeenByMarket: map[int64]LastSeen{}}
}

// loadWhere loads the listings that match whereClause from one snapshot.
func (l *listingLoader) loadWhere(ctx context.Context, whereClause string, args ...any) ([]*model.Listing, error) {
	var listings []*model.Listing

	err := l.db.Read(ctx, func(snapshot db.Session) (err error) {
		var shopIDs []int64

		listings, shopIDs, err = l.queryProducts(ctx, snapshot, whereClause, args)
		if err != nil {
			return err
		}

		if err := l.cacheShops(ctx, snapshot, shopIDs); err != nil {
			return err
		}

		for i, listing := range listings {
			listing.Shop = l.shopsByID[shopIDs[i]]
			l.lastSeenByMarket[shopIDs[i]].ApplyToListing(listing)
		}

		if err := l.loadMarketViews(ctx, snapshot, listings); err != nil || l.depth == WithoutDetails {
			return err
		}

		return populateCatalogIDs(ctx, snapshot, listings)
	})

	return listings, err
}

// queryProducts returns listings without their Shop, and the shop id of each.
func (l *listingLoader) queryProducts(
	ctx context.Context, session db.Session, whereClause string, args []any,
) ([]*model.Listing, []int64, error) {
	var listings []*model.Listing
	var shopIDs []int64
	batchBytes := 0
	scanListing := l.newListingScanner()

	err := session.Each(ctx, func(row db.Scanner) error {
		listing, shopID, err := scanListing(row)
		if err != nil {
			return err
		}

		listings = append(listings, listing)
		shopIDs = append(shopIDs, shopID)

		batchBytes += len(listing.Offers) * estimatedOfferBytes
		if l.limitsBatchBytes && batchBytes > maxBatchBytes {
			return errBatchFull
		}

		return nil
	}, selectListingsByDepth[l.depth]+whereClause, args...)
	if err != nil && !errors.Is(err, errBatchFull) {
		return nil, nil, err
	}

	if l.depth != WithDescription {
		return listings, shopIDs, nil
	}

	maxDescriptionBytes := 0
	if l.limitsBatchBytes {
		maxDescriptionBytes = maxBatchBytes
	}

	listings, err = loadDescriptions(ctx, session, listings, maxDescriptionBytes)

	return listings, shopIDs[:len(listings)], err
}

// newListingScanner returns a function that reads a listing and its shop id. All rows share the scan targets.
func (l *listingLoader) newListingScanner() func(db.Scanner) (*model.Listing, int64, error) {
	var scanned model.Listing
	var shopID int64

	targets := []any{
		&scanned.Number, &shopID, &scanned.ID, &scanned.Title, l.buffer.scanIntoOffers(&scanned.Offers), scanIntoFacts(&scanned.Facts),
	}

	if l.depth != WithoutDetails {
		targets = append(targets, db.ScanIntoTime(&scanned.AddedAt), &scanned.URL,
			scanIntoDetails(&scanned.Details), db.ScanIntoJSON(&scanned.Page))
	}

	return func(row db.Scanner) (*model.Listing, int64, error) {
		scanned = model.Listing{}
		if err := row.Scan(targets...); err != nil {
			return nil, 0, err
		}

		scanned.SetFacts(scanned.Facts)

		return l.buffer.addListing(&scanned), shopID, nil
	}
}

// cacheShops loads those of shopIDs that are not cached yet, with their last-seen times.
func (l *listingLoader) cacheShops(ctx context.Context, session db.Session, shopIDs []int64) error {
	uniqueIDs := slices.Compact(slices.Sorted(slices.Values(shopIDs)))

	missingIDs := slices.DeleteFunc(uniqueIDs, func(shopID int64) bool { return l.shopsByID[shopID] != nil })
	if len(missingIDs) == 0 {
		return nil
	}

	shops, err := queryShops(ctx, session, `WHERE id {in numbers}`, db.EncodeList(session, missingIDs))
	if err != nil {
		return err
	}

	lastSeenByMarket, err := queryLastSeen(ctx, session, model.ListMarketIDs(shops))
	if err != nil {
		return err
	}

	for _, shop := range shops {
		l.shopsByID[shop.ID] = shop
	}

	maps.Copy(l.lastSeenByMarket, lastSeenByMarket)

	return nil
}

func (l *listingLoader) loadByNumbers(ctx context.Context, numbers []uint32) ([]*model.Listing, error) {
	return l.loadWhere(ctx, `WHERE p.number {in numbers} ORDER BY p.number`, db.EncodeList(l.db.Session, numbers))
}

// loadNextBatch loads the next of products after lastNumber. A nil bitmap selects all products.
// The batch is empty only if none is left.
func (l *listingLoader) loadNextBatch(ctx context.Context, products *roaring.Bitmap, lastNumber uint32) ([]*model.Listing, error) {
	if products == nil {
		return l.loadWhere(ctx, `WHERE p.number > ? ORDER BY p.number LIMIT ?`, lastNumber, maxBatchRowCount)
	}

	iterator := products.Iterator()
	iterator.AdvanceIfNeeded(lastNumber + 1)

	// This repeats if all products of a batch were deleted.
	for iterator.HasNext() {
		numbers := make([]uint32, 0, maxBatchRowCount)
		for len(numbers) < maxBatchRowCount && iterator.HasNext() {
			numbers = append(numbers, iterator.Next())
		}

		batch, err := l.loadByNumbers(ctx, numbers)
		if err != nil || len(batch) > 0 {
			return batch, err
		}
	}

	return nil, nil
}
