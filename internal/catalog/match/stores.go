package match

import (
	"context"
	"iter"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// Stores holds the storage dependencies of a Matcher.
type Stores struct {
	Catalog CatalogStore
	DB      Database
	Changes ChangeStore
}

// CatalogStore reads shops and products, and persists brands, groups, items and overrides.
type CatalogStore interface {
	ListShopsByID(ctx context.Context, ids []int64) ([]*model.Shop, error)
	ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	GetListing(ctx context.Context, shopName, productID string) (*model.Listing, error)
	ListListings(ctx context.Context, numbers []uint32, depth catalogstore.LoadDepth) ([]*model.Listing, error)
	ScanListings(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	ScanListingRanges(
		ctx context.Context, products *roaring.Bitmap, depth catalogstore.LoadDepth, minOfferCount int, visit catalogstore.ListingSetVisitor,
	) error
	ScanListingSets(
		ctx context.Context, productSets iter.Seq[*roaring.Bitmap], depth catalogstore.LoadDepth, visit catalogstore.ListingSetVisitor,
	) error

	ListBrandSpellings(ctx context.Context, hashes []int64) ([]catalogstore.BrandSpelling, error)

	GetProductGroup(ctx context.Context, id string) (*model.ProductGroup, error)
	ListStoredGroups(ctx context.Context, ids []int64) ([]catalogstore.StoredGroup, error)
	ListGroupProducts(ctx context.Context, products *roaring.Bitmap) ([]catalogstore.GroupProduct, error)
	ListPostingLists(ctx context.Context, keys []int64) ([]catalogstore.PostingList, error)
	ListProductsByKeyRanges(ctx context.Context, firstKeys []int64, rangeLength int64) (*roaring.Bitmap, error)

	ListMatchOffers(ctx context.Context, matchID string) ([]catalogstore.MatchedOffer, error)
	ListItemOffersByProduct(ctx context.Context, products *roaring.Bitmap) ([]catalogstore.ItemOffer, error)
	ListItemOffersByMatch(ctx context.Context, matchIDs []string, limit int) ([]catalogstore.ItemOffer, error)
	GetFormerMatchIDs(ctx context.Context, products *roaring.Bitmap) (map[catalogstore.OfferKey]string, error)
	SaveMatches(ctx context.Context, lease db.Lease, update *catalogstore.MatchUpdate) error

	GetReviewEntriesByKey(ctx context.Context, products *roaring.Bitmap, kinds []model.ReviewKind) (map[model.ReviewKey]model.ReviewEntry, error)
	ReplaceReviewEntries(
		ctx context.Context, lease db.Lease, stored map[model.ReviewKey]model.ReviewEntry, entries []model.ReviewEntry,
	) error

	ListMatchOverrides(ctx context.Context, products *roaring.Bitmap) ([]catalogstore.MatchOverride, error)
	GetGroupSplitIDs(ctx context.Context, products *roaring.Bitmap) (map[uint32]string, error)
	UpdateMatchOverrides(ctx context.Context, lease db.Lease, update catalogstore.OverrideUpdate) error

	ListOperatorBrands(ctx context.Context) ([]model.Brand, error)

	GetMatchShopFingerprints(ctx context.Context, shopIDs []int64) (map[int64]uint64, error)
	GetMatchSettings(ctx context.Context) (string, error)
	SaveMatchSettings(ctx context.Context, lease db.Lease, settings string) error
	SaveMatchCheckpoint(ctx context.Context, lease db.Lease, fingerprints map[int64]uint64, consumer string, position int64) error
}

// Database provides the global lease and the positions in the change log.
type Database interface {
	WithGlobalLease(ctx context.Context, job string, work func(context.Context, db.Lease) error) error
	GetConsumerCursor(ctx context.Context, consumer string) (int64, error)
	GetLatestChangePosition(ctx context.Context) (int64, error)
}

// ChangeStore reads the changes that a consumer has not processed yet.
type ChangeStore interface {
	GetPendingChanges(ctx context.Context, consumer string, kinds ...db.ChangeKind) (schedulerstore.PendingChanges, error)
	MarkAllShopsPending(ctx context.Context, pending schedulerstore.PendingChanges) error
}
