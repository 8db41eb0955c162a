package enrich

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// Stores holds the storage dependencies of an Enricher.
type Stores struct {
	Catalog CatalogStore
	DB      Database
	Changes ChangeStore
}

// SettingsStore reads the settings that the stored facts were derived with.
type SettingsStore interface {
	GetFactSettings(ctx context.Context) (string, error)
}

// ValidationStore persists the peers against which prices are validated, and the resulting review entries.
type ValidationStore interface {
	GetValidationStates(ctx context.Context, products *roaring.Bitmap) (map[uint32]model.ValidationState, error)
	FilterSuspectProducts(ctx context.Context, products *roaring.Bitmap) (*roaring.Bitmap, error)
	ListProductsToRecheck(ctx context.Context, shopIDs []int64, now time.Time) (*roaring.Bitmap, error)
	GetPriceHistograms(ctx context.Context, groups []model.PeerGroupID) (map[model.PeerGroupID]*model.PriceHistogram, error)
	SaveValidationUpdate(ctx context.Context, lease db.Lease, update catalogstore.ValidationUpdate) error

	GetReviewEntriesByKey(
		ctx context.Context, products *roaring.Bitmap, kinds []model.ReviewKind,
	) (map[model.ReviewKey]model.ReviewEntry, error)
	ReplaceReviewEntries(
		ctx context.Context, lease db.Lease, stored map[model.ReviewKey]model.ReviewEntry, entries []model.ReviewEntry,
	) error
}

// CatalogStore reads shops, products and price history, and persists facts.
type CatalogStore interface {
	SettingsStore
	ValidationStore

	ListShopsByID(ctx context.Context, ids []int64) ([]*model.Shop, error)
	ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	ScanListings(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error

	FilterListingsWithHistory(ctx context.Context, listings []*model.Listing) ([]*model.Listing, error)
	GetHistories(ctx context.Context, listings []*model.Listing) (map[uint32]catalogstore.History, error)
	GetObservations(ctx context.Context, shopID int64, since time.Time) (catalogstore.Observations, error)

	GetCorrectionsByProduct(ctx context.Context, listings []*model.Listing) (map[uint32][]model.Correction, error)

	ListExclusionRules(ctx context.Context) ([]model.ExclusionRule, error)

	GetFactRuleFingerprints(ctx context.Context, shopIDs []int64) (map[int64]uint64, error)
	SaveFactRuleFingerprints(ctx context.Context, lease db.Lease, fingerprints map[int64]uint64) error
	SaveFacts(ctx context.Context, lease db.Lease, listings []*model.Listing) error
	SaveFactsCheckpoint(ctx context.Context, lease db.Lease, consumer string, position int64, settings string) error
}

// Database provides the clock, the global lease and the positions in the change log.
type Database interface {
	Now() time.Time
	WithGlobalLease(ctx context.Context, job string, work func(context.Context, db.Lease) error) error
	GetConsumerCursor(ctx context.Context, consumer string) (int64, error)
	GetLatestChangePosition(ctx context.Context) (int64, error)
}

// ChangeStore reads the changes that a consumer has not processed yet.
type ChangeStore interface {
	GetPendingChanges(ctx context.Context, consumer string, kinds ...db.ChangeKind) (schedulerstore.PendingChanges, error)
	MarkAllShopsPending(ctx context.Context, pending schedulerstore.PendingChanges) error
}
