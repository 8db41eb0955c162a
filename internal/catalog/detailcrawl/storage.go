package detailcrawl

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// CatalogStore is the part of the catalog repository that a detail crawl uses.
type CatalogStore interface {
	productStore
	stateStore
	thumbnailStore
}

type productStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	ListListings(ctx context.Context, numbers []uint32, depth catalogstore.LoadDepth) ([]*model.Listing, error)
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	UpdatePageFacts(ctx context.Context, lease db.Lease, shopID int64, product uint32, update func(*model.PageFacts)) error
	ListWithheldProducts(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	WithholdProduct(ctx context.Context, lease db.Lease, shopID int64, product uint32) error
	ReleaseWithheldProduct(ctx context.Context, product uint32) error
}

type stateStore interface {
	GetDetailCrawlStates(ctx context.Context, shopID int64) (map[uint32]catalogstore.DetailCrawlState, error)
	SaveDetailCrawlState(ctx context.Context, lease db.Lease, product uint32, state catalogstore.DetailCrawlState) error
	PostponeDetailCrawl(ctx context.Context, shopID int64, dueAt time.Time) error
}

type thumbnailStore interface {
	GetThumbnail(ctx context.Context, hash string) ([]byte, error)
	GetThumbnailBytes(ctx context.Context) (int64, error)
	SaveThumbnail(ctx context.Context, lease db.Lease, listing *model.Listing, content []byte, maxTotalBytes int64) (string, error)
	PruneThumbnails(ctx context.Context) error
	TrimThumbnails(ctx context.Context, delistedThresholdBytes, maxTotalBytes int64) error
}

// LeaseStore provides per-shop leases and the database's clock.
type LeaseStore interface {
	Now() time.Time
	IsLeased(ctx context.Context, shopName, job string) (bool, error)
	WithLease(ctx context.Context, shopName, job string, work func(context.Context, db.Lease) error) error
	AwaitLease(ctx context.Context, shopName, job string, onWait func(shopName string), work func(context.Context, db.Lease) error) error
}
