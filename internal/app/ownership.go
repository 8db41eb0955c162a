package app

import (
	"context"
	"log/slog"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/profile"
	"github.com/shopwren/shopwren/internal/storage"
)

// NewOwnershipService returns the service for ownership proofs and organizations.
func (a *App) NewOwnershipService() *ownership.Service {
	return &ownership.Service{
		Store:            a.Store.Ownership,
		Catalog:          a.Store.Catalog,
		Crawler:          a.Store.Crawler,
		Clock:            a.Store.DB,
		Client:           a.FetchClient,
		Assessor:         a.Assessor,
		DisableRateLimit: a.Config.RateLimit == 0,
		OnOptOut:         a.refreshIndex,
	}
}

func newProfileService(store *storage.Repositories, client *fetch.Client, logger *slog.Logger) *profile.Service {
	return profile.NewService(profile.Dependencies{
		Store:        store.Ownership,
		Catalog:      store.Catalog,
		Suppressions: store.Assessment,
		Leases:       store.DB,
		Clock:        store.DB,
		Client:       client,
		Logger:       logger,
	})
}

// refreshIndex removes an opted-out shop from facets and suggestions. Search hits are filtered by the database anyway.
func (a *App) refreshIndex(ctx context.Context) {
	if err := a.Index.Refresh(ctx); err != nil {
		a.Logger.WarnContext(ctx, "search index refresh after an opt-out failed", "error", err)
	}
}
