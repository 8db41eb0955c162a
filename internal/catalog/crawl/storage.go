package crawl

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// CatalogStore is the part of the catalog repository that a crawl uses.
type CatalogStore interface {
	shopStore
	productStore
	pageStore
	cacheStore
	historyStore
	quarantineStore
}

type shopStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	AddShops(ctx context.Context, shops []catalogstore.ShopParams) ([]string, error)
	ListShopsMovedTo(ctx context.Context, name string) ([]*model.Shop, error)
	PostponeDetailCrawl(ctx context.Context, shopID int64, dueAt time.Time) error
	CommitCrawl(ctx context.Context, lease db.Lease, commit catalogstore.CrawlCommit) error
}

type productStore interface {
	GetKnownProducts(ctx context.Context, market *model.Shop) (map[string]model.KnownProduct, error)
	GetLastSeen(ctx context.Context, marketIDs []int64) (map[int64]catalogstore.LastSeen, error)
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	ListWithheldProducts(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	ListMissingProducts(ctx context.Context, marketID int64) (*roaring.Bitmap, error)
	GetOffersByProduct(ctx context.Context, shopID int64, products *roaring.Bitmap) (map[uint32][]model.Offer, error)
	ForEachProductIdentity(ctx context.Context, products *roaring.Bitmap, visit func(*model.Listing)) error
	SaveProductPage(ctx context.Context, lease db.Lease, shopID int64, crawledAt time.Time, page []catalogstore.PageProduct) error
}

// pageStore is used for shops that are crawled from their sitemap.
type pageStore interface {
	ListPageRecords(ctx context.Context, marketID int64) ([]string, error)
	SavePageRecord(ctx context.Context, lease db.Lease, marketID int64, pageURL, record string) error
	DeletePageRecords(ctx context.Context, marketID int64, urls []string) error
	UpdatePageFacts(ctx context.Context, lease db.Lease, shopID int64, product uint32, update func(*model.PageFacts)) error
}

type cacheStore interface {
	GetCacheEntry(ctx context.Context, marketID, key int64) (catalogstore.CacheEntry, error)
	SaveCacheEntries(ctx context.Context, lease db.Lease, marketID int64, entries []catalogstore.CacheEntry, pruneBefore time.Time) error
}

// historyStore is used to copy the price history of a shop that has moved.
type historyStore interface {
	ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	GetHistories(ctx context.Context, listings []*model.Listing) (map[uint32]catalogstore.History, error)
	ImportHistory(
		ctx context.Context,
		lease db.Lease,
		shopID int64,
		intervals []catalogstore.ImportedInterval,
	) ([]catalogstore.ImportResult, error)
}

type quarantineStore interface {
	GetQuarantinedCrawl(ctx context.Context, marketID int64) (*catalogstore.QuarantinedCrawl, error)
	GetQuarantinedOffers(ctx context.Context, marketID int64) (map[uint32]catalogstore.ObservedOffers, error)
}

// OptOutStore reports which shops have opted out of crawling, or were erased.
type OptOutStore interface {
	IsDomainHidden(ctx context.Context, shopName string) (bool, error)
}

// LeaseStore provides per-shop leases and the database's clock.
type LeaseStore interface {
	Now() time.Time
	WithLease(ctx context.Context, shopName, job string, work func(context.Context, db.Lease) error) error
	AwaitLease(ctx context.Context, shopName, job string, onWait func(shopName string), work func(context.Context, db.Lease) error) error
}
