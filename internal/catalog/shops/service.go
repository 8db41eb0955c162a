// Package shops manages the set of crawled shops: adding, listing, configuring, pausing and removing them.
// The command line and the operator's pages both use it.
package shops

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ErrEmptyCollection is returned for a collection that contains no shop.
var ErrEmptyCollection = errors.New("no shop is in the collection")

// CatalogStore stores shops and their settings.
type CatalogStore interface {
	AddShops(ctx context.Context, shops []catalogstore.ShopParams) (addedNames []string, err error)
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListShops(ctx context.Context) ([]*model.Shop, error)
	MarkShopRemoved(ctx context.Context, name string) (removedAt time.Time, err error)
	RestoreShop(ctx context.Context, name string) error
	ListRemovedShops(ctx context.Context) ([]*model.Shop, error)
	CountRemovedShops(ctx context.Context) (int, error)
	DeleteRemovedShop(ctx context.Context, name string, cutoff time.Time) error
	DeleteShop(ctx context.Context, name string) error
	RemoveShopFromCollection(ctx context.Context, name, collection string) error
	SetShopPaused(ctx context.Context, name string, paused bool, job string) error
	SetMinCrawlInterval(ctx context.Context, name string, interval time.Duration) error
	SetCatalogHost(ctx context.Context, name string, host model.CatalogHost) error
	UpdateMarkets(ctx context.Context, name string, update func(*model.Shop) []model.MarketSettings) error
	SetOperatorSettings(ctx context.Context, name string, settings model.OperatorSettings) error
	PruneThumbnails(ctx context.Context) error
}

// RequestDelayStore stores the request delays that operators and shop owners set.
type RequestDelayStore interface {
	GetRequestDelays(ctx context.Context, shopName string) (map[crawlerstore.RequestDelaySource]time.Duration, error)
	SetRequestDelay(ctx context.Context, shopName string, source crawlerstore.RequestDelaySource, delay time.Duration) error
}

// Service manages shops. Its methods return an apperr.NotFound error for an unknown shop name.
type Service struct {
	catalog CatalogStore
	delays  RequestDelayStore
	config  *config.Config
	log     *audit.Log
}

// NewService creates a Service.
func NewService(catalog CatalogStore, delays RequestDelayStore, cfg *config.Config, log *audit.Log) *Service {
	service := &Service{catalog: catalog, delays: delays, config: cfg, log: log}
	audit.RegisterKind(log, settingsAuditKind, service.loadSettingsState, service.saveSettingsState)
	service.registerMembershipKinds()

	return service
}

// AddResult is the outcome of adding one shop.
type AddResult struct {
	Name       string
	IsNew      bool
	IsRestored bool     // the shop was removed, and has its data again
	Markets    []string // after the change; set only if any was named
	OptedOut   bool     // the shop is stored, but neither crawled nor listed

	// HasDroppedUnnamedMarket is true if named markets, which were not crawled yet, have replaced an unnamed one with prices.
	HasDroppedUnnamedMarket bool
}

// Add restores removed shops, and then adds new shops and extends the settings of existing ones in one transaction.
// It logs the change, and returns one result per distinct name, in input order.
func (s *Service) Add(ctx context.Context, shops []Params) ([]AddResult, error) {
	var results []AddResult

	err := s.recordAddition(ctx, shops, func(ctx context.Context) (err error) {
		results, err = s.addShops(ctx, shops)
		return err
	})

	return results, err
}

func (s *Service) addShops(ctx context.Context, shops []Params) ([]AddResult, error) {
	restoredNames, err := s.restoreShops(ctx, shops)
	if err != nil {
		return nil, err
	}

	addedNames, err := s.catalog.AddShops(ctx, shops)
	if err != nil {
		return nil, err
	}

	slices.Sort(addedNames)

	var results []AddResult
	seen := map[string]bool{}

	for _, shop := range shops {
		if seen[shop.Name] {
			continue
		}

		seen[shop.Name] = true

		stored, err := s.Get(ctx, shop.Name)
		if err != nil {
			return nil, err
		}

		_, isNew := slices.BinarySearch(addedNames, shop.Name)
		result := AddResult{Name: shop.Name, IsNew: isNew, IsRestored: restoredNames[shop.Name], OptedOut: stored.OptedOut}

		if len(shop.Markets) > 0 {
			result.Markets = stored.ListMarketCodes()
			result.HasDroppedUnnamedMarket = hasJustDroppedUnnamedMarket(stored)
		}

		results = append(results, result)
	}

	return results, nil
}

// AddWithoutRestoring is Add for automatic rules, which must not revert the operator's removal of a shop.
// It skips the catalog host of another shop, whose products are already listed.
func (s *Service) AddWithoutRestoring(ctx context.Context, shop Params) error {
	_, err := s.catalog.AddShops(ctx, []Params{shop})
	if errors.Is(err, apperr.Conflict) {
		return nil
	}

	return err
}

// Get returns the named shop.
func (s *Service) Get(ctx context.Context, name string) (*model.Shop, error) {
	shop, err := s.catalog.GetShop(ctx, name)
	if err != nil {
		return nil, mapNotFound(name, err)
	}

	return shop, nil
}

// ListNames returns the names of all shops.
func (s *Service) ListNames(ctx context.Context) ([]string, error) {
	shops, err := s.catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	names := make([]string, len(shops))
	for i, shop := range shops {
		names[i] = shop.Name
	}

	return names, nil
}

// ListCrawlableNames returns the names of the shops that are neither paused nor opted out.
// A non-empty collection, which must be a normalized name, restricts the result to its shops.
func (s *Service) ListCrawlableNames(ctx context.Context, collection string) ([]string, error) {
	shops, err := s.catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	var names []string
	memberCount := 0

	for _, shop := range shops {
		if collection != "" && !config.IsInCollection(shop, collection) {
			continue
		}

		memberCount++

		if !shop.OptedOut && !shop.Paused {
			names = append(names, shop.Name)
		}
	}

	if collection != "" && memberCount == 0 {
		return nil, ErrEmptyCollection
	}

	return names, nil
}

// PruneUnusedThumbnails deletes the thumbnails of shops that were deleted or have opted out.
func (s *Service) PruneUnusedThumbnails(ctx context.Context) error {
	return s.catalog.PruneThumbnails(ctx)
}

// mapNotFound converts the storage layer's not-found error, so that callers need not import that layer.
func mapNotFound(name string, err error) error {
	if errors.Is(err, db.ErrNotFound) {
		return apperr.NotFound.Errorf("shop %q: %w", name, db.ErrNotFound)
	}

	return err
}

func hasJustDroppedUnnamedMarket(shop *model.Shop) bool {
	unnamed := shop.FindMarket("")
	if unnamed == nil || !unnamed.IsDropped || unnamed.LastSuccessAt.IsZero() {
		return false
	}

	return shop.SummarizeLastCrawls().StartedAt.IsZero()
}
