package profile

import (
	"context"
	"log/slog"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// Dependencies holds what a Service uses.
type Dependencies struct {
	Store        Store
	Catalog      CatalogStore
	Suppressions assess.SuppressionList // erased contacts, which are never suggested
	Leases       Leaser
	Clock        Clock
	Client       *fetch.Client
	Logger       *slog.Logger // optional
}

// Store stores discoveries and profile entries.
type Store interface {
	GetOrganization(ctx context.Context, domain string) (ownershipstore.Organization, error)

	StartProfileCrawl(ctx context.Context, domain, job string, minInterval time.Duration) (ownershipstore.ProfileCrawl, bool, error)
	UpdateProfileCrawl(ctx context.Context, lease db.Lease, crawl ownershipstore.ProfileCrawl, entries []Entry) error
	GetProfileCrawl(ctx context.Context, domain, job string) (ownershipstore.ProfileCrawl, error)

	ListProfileEntries(ctx context.Context, domain string) ([]Entry, error)
	GetProfileImage(ctx context.Context, domain string, id int64) ([]byte, error)
	AcceptProfileEntry(ctx context.Context, domain string, entry Entry, replaceExisting bool) error
	UnpublishProfileEntry(ctx context.Context, domain string, id int64) error
	DeleteRejectedProfileEntries(ctx context.Context, domain, field string) error
	RejectProfileEntry(ctx context.Context, domain string, id int64) error
}

// CatalogStore looks up shops.
type CatalogStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
}

// Leaser runs work while it holds the lease for a shop and job.
type Leaser interface {
	AwaitLease(ctx context.Context, shopName, job string, onWait func(shopName string), work func(context.Context, db.Lease) error) error
}

// Clock returns the current time.
type Clock interface {
	Now() time.Time
}
