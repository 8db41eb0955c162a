// Package review lists the review queue and applies the operator's decisions.
//
// Each producer, such as validation, replaces its own kinds of entry when it processes a product, and reads the
// decisions then. A decision therefore takes effect through the change log.
package review

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/corrections"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// batchSize is the number of entries whose products are loaded at once.
const batchSize = 500

// CatalogStore reads shops, products and review entries, and stores decisions and priorities.
type CatalogStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListShops(ctx context.Context) ([]*model.Shop, error)
	ListListings(ctx context.Context, numbers []uint32, depth catalogstore.LoadDepth) ([]*model.Listing, error)
	ListMatchPrices(ctx context.Context, matchIDs []string) (map[string][]catalogstore.MemberPrice, error)

	ListOpenReviewEntries(ctx context.Context, filter catalogstore.ReviewFilter) ([]model.ReviewEntry, error)
	CountOpenReviewEntries(ctx context.Context, shopIDs []int64) (map[model.ReviewKind]int, error)
	ListReviewEntries(ctx context.Context, ids []int64) ([]model.ReviewEntry, error)
	GetReviewEntriesByKey(
		ctx context.Context, products *roaring.Bitmap, kinds []model.ReviewKind,
	) (map[model.ReviewKey]model.ReviewEntry, error)
	SaveReviewStatus(ctx context.Context, ids []int64, status model.ReviewStatus) error
	SaveReviewPriorities(ctx context.Context, idsByPriority map[int][]int64) error
}

// ChangeLog tells whether the catalog has changed.
type ChangeLog interface {
	GetLatestChangePosition(ctx context.Context) (int64, error)
}

// Searcher provides the rankings.
type Searcher interface {
	Search(ctx context.Context, query search.Query) (search.Result, error)
}

// CategoryLister knows the categories that a shop's products can have.
type CategoryLister interface {
	ListCategoryNames(ctx context.Context, shop *model.Shop) ([]string, error)
}

// Corrector overrides facts.
type Corrector interface {
	Apply(ctx context.Context, edits []corrections.Edit) error
}

// Joiner overrides matches.
type Joiner interface {
	JoinItems(ctx context.Context, sets ...[]model.ProductKey) error
	KeepApart(ctx context.Context, pairs ...[2]model.ProductKey) error
}

// Dependencies are the stores and services that a Service uses.
type Dependencies struct {
	Catalog           CatalogStore
	Changes           ChangeLog
	Searcher          Searcher
	Categories        CategoryLister
	Corrector         Corrector
	Joiner            Joiner
	Log               *audit.Log
	RefreshIndex      func(context.Context) error // makes Searcher see all changes so far
	UpdateDerivedData func(context.Context) error
}

// Service lists and decides review entries.
type Service struct {
	dependencies Dependencies
	catalog      CatalogStore
}

// NewService creates a Service, and registers its kind of state with the log.
func NewService(dependencies Dependencies) *Service {
	s := &Service{dependencies: dependencies, catalog: dependencies.Catalog}
	audit.RegisterKind(dependencies.Log, statusTargetKind, s.loadStatus, s.restoreStatus)

	return s
}

// Filter selects open entries. An empty field selects all.
type Filter struct {
	Kind       model.ReviewKind
	Collection string
	Shop       string
}

// Cursor is a position in the order of the queue. The zero value precedes all entries.
type Cursor = catalogstore.ReviewCursor

// resolveFilter returns an error that wraps db.ErrNotFound for an unknown shop.
func (s *Service) resolveFilter(ctx context.Context, filter Filter) (catalogstore.ReviewFilter, error) {
	resolved := catalogstore.ReviewFilter{Kind: filter.Kind}

	if filter.Kind != "" && !slices.Contains(Kinds, filter.Kind) {
		return resolved, apperr.Invalid.Errorf("unknown kind %q: expected one of %v", filter.Kind, Kinds)
	}

	if filter.Shop == "" && filter.Collection == "" {
		return resolved, nil
	}

	shops, err := s.listShops(ctx, filter.Shop)
	if err != nil {
		return resolved, err
	}

	resolved.ShopIDs = make([]int64, 0, len(shops))
	for _, shop := range shops {
		if filter.Collection == "" || config.IsInCollection(shop, filter.Collection) {
			resolved.ShopIDs = append(resolved.ShopIDs, shop.ID)
		}
	}

	return resolved, nil
}

// listShops returns the named shop, or all if shopName is empty.
func (s *Service) listShops(ctx context.Context, shopName string) ([]*model.Shop, error) {
	if shopName == "" {
		return s.catalog.ListShops(ctx)
	}

	shop, err := s.catalog.GetShop(ctx, shopName)

	return []*model.Shop{shop}, err
}

// ListCollections returns the sorted names of the collections that have shops.
func (s *Service) ListCollections(ctx context.Context) ([]string, error) {
	shops, err := s.catalog.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	names := map[string]bool{}
	for _, shop := range shops {
		if len(shop.Collections) == 0 {
			names[config.DefaultCollection] = true
		}

		for _, name := range shop.Collections {
			names[name] = true
		}
	}

	return slices.Sorted(maps.Keys(names)), nil
}

// validateCollection keeps a misspelled name from looking like an empty queue.
func (s *Service) validateCollection(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}

	names, err := s.ListCollections(ctx)
	if err != nil || slices.Contains(names, name) {
		return err
	}

	return apperr.Invalid.Errorf("no shop is in the collection %q: expected one of %v", name, names)
}

// CountOpen returns the number of open entries.
func (s *Service) CountOpen(ctx context.Context) (int, error) {
	countsByKind, err := s.catalog.CountOpenReviewEntries(ctx, nil)

	total := 0
	for _, count := range countsByKind {
		total += count
	}

	return total, err
}

// ForEachEntry updates derived data and priorities, and then calls visit with each open entry in the order of the queue.
func (s *Service) ForEachEntry(ctx context.Context, filter Filter, visit func(Entry)) error {
	resolved, err := s.resolveFilter(ctx, filter)
	if err != nil {
		return err
	}

	if err := s.validateCollection(ctx, filter.Collection); err != nil {
		return err
	}

	if err := s.dependencies.UpdateDerivedData(ctx); err != nil {
		return err
	}

	if err := s.UpdatePriorities(ctx); err != nil {
		return err
	}

	return s.scanEntries(ctx, resolved, func(entry Entry) error {
		visit(entry)
		return nil
	})
}

// scanEntries loads the entries in batches, and without the details of their products.
func (s *Service) scanEntries(ctx context.Context, filter catalogstore.ReviewFilter, visit func(Entry) error) error {
	filter.Limit = batchSize

	for {
		stored, err := s.catalog.ListOpenReviewEntries(ctx, filter)
		if err != nil || len(stored) == 0 {
			return err
		}

		entries, err := s.loadEntries(ctx, stored, catalogstore.WithoutDetails)
		if err != nil {
			return err
		}

		for _, entry := range entries {
			if err := visit(entry); err != nil {
				return err
			}
		}

		filter.After = newCursor(stored[len(stored)-1])
	}
}

func newCursor(entry model.ReviewEntry) Cursor {
	return Cursor{Priority: entry.Priority, ID: entry.ID}
}
