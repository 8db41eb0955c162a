package shops

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// RemovalRetentionDays is how long a removed shop can be restored.
const RemovalRetentionDays = 30

const removalRetention = RemovalRetentionDays * 24 * time.Hour

// RemovedShop is a shop that is hidden until it is restored or purged.
type RemovedShop struct {
	Name      string
	RemovedAt time.Time
	PurgeAt   time.Time
}

func newRemovedShop(name string, removedAt time.Time) RemovedShop {
	return RemovedShop{Name: name, RemovedAt: removedAt, PurgeAt: removedAt.Add(removalRetention)}
}

// ValidateRemovalTarget refuses a URL that has a path, query or fragment, because it may mean one product.
func ValidateRemovalTarget(rawURL string) error {
	shopURL, err := model.ParseShopURL(rawURL)
	if err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	// ParseShopURL drops the fragment, by which some storefronts select the page.
	_, fragment, _ := strings.Cut(rawURL, "#")
	if strings.Trim(shopURL.URL.Path+shopURL.URL.RawQuery+fragment, "/") == "" {
		return nil
	}

	return apperr.Invalid.Errorf("%q has a path and may mean one product; to remove the whole shop, specify %s", rawURL, shopURL.Name)
}

// Remove hides a shop everywhere and stops its crawls. Add and Restore revert that until PurgeExpired deletes its data.
func (s *Service) Remove(ctx context.Context, name string) (RemovedShop, error) {
	var removedAt time.Time

	err := s.log.Record(ctx, newShopChange("shop.remove", name, presenceAuditKind), func(ctx context.Context) (err error) {
		removedAt, err = s.catalog.MarkShopRemoved(ctx, name)
		return err
	})
	if err != nil {
		return RemovedShop{}, mapNotFound(name, err)
	}

	return newRemovedShop(name, removedAt), nil
}

// Restore reverts Remove.
func (s *Service) Restore(ctx context.Context, name string) error {
	return s.log.Record(ctx, newShopChange("shop.restore", name, presenceAuditKind), func(ctx context.Context) error {
		return s.savePresence(ctx, name, true)
	})
}

// restoreShops restores those of shops that are removed, and returns the set of their names.
func (s *Service) restoreShops(ctx context.Context, shops []Params) (map[string]bool, error) {
	removedShops, err := s.catalog.ListRemovedShops(ctx)
	if err != nil {
		return nil, err
	}

	isNamed := make(map[string]bool, len(shops))
	for _, shop := range shops {
		isNamed[shop.Name] = true
	}

	restoredNames := map[string]bool{}

	for _, removed := range removedShops {
		if !isNamed[removed.Name] {
			continue
		}

		// Another process may have purged or restored the shop meanwhile.
		err := s.catalog.RestoreShop(ctx, removed.Name)
		if err != nil && !errors.Is(err, db.ErrNotFound) {
			return nil, err
		}

		restoredNames[removed.Name] = err == nil
	}

	return restoredNames, nil
}

// ListRemoved returns the shops that can be restored, sorted by name.
func (s *Service) ListRemoved(ctx context.Context) ([]RemovedShop, error) {
	shops, err := s.catalog.ListRemovedShops(ctx)
	if err != nil {
		return nil, err
	}

	removedShops := make([]RemovedShop, len(shops))
	for i, shop := range shops {
		removedShops[i] = newRemovedShop(shop.Name, shop.RemovedAt)
	}

	return removedShops, nil
}

// CountRemoved returns the number of shops that can be restored.
func (s *Service) CountRemoved(ctx context.Context) (int, error) {
	return s.catalog.CountRemovedShops(ctx)
}

// GetRemoved returns the named shop if it is removed.
func (s *Service) GetRemoved(ctx context.Context, name string) (RemovedShop, error) {
	removedShops, err := s.ListRemoved(ctx)
	if err != nil {
		return RemovedShop{}, err
	}

	index := slices.IndexFunc(removedShops, func(shop RemovedShop) bool { return shop.Name == name })
	if index < 0 {
		return RemovedShop{}, apperr.NotFound.Errorf("get removed shop %q: not found", name)
	}

	return removedShops[index], nil
}

// Purge deletes a shop with its products and price history, whether it is removed or not.
func (s *Service) Purge(ctx context.Context, name string) error {
	return mapNotFound(name, s.catalog.DeleteShop(ctx, name))
}

// PurgeRemoved is Purge for a shop that is still removed.
func (s *Service) PurgeRemoved(ctx context.Context, shop RemovedShop) error {
	return mapNotFound(shop.Name, s.catalog.DeleteRemovedShop(ctx, shop.Name, shop.RemovedAt))
}

// PurgeExpired purges the removed shops whose retention has ended by now.
func (s *Service) PurgeExpired(ctx context.Context, now time.Time) error {
	removedShops, err := s.ListRemoved(ctx)
	if err != nil {
		return err
	}

	for _, shop := range removedShops {
		if shop.PurgeAt.After(now) {
			continue
		}

		if err := s.PurgeRemoved(ctx, shop); err != nil && !errors.Is(err, apperr.NotFound) {
			return err
		}
	}

	return nil
}

// ResolveCollection returns the normalized name of a collection to which a shop was added.
// For any other name it returns an apperr.Invalid error.
func (s *Service) ResolveCollection(ctx context.Context, rawName string) (string, error) {
	collection, err := config.NormalizeCollectionName(rawName)
	if err != nil {
		return "", apperr.Invalid.Errorf("%w", err)
	}

	shops, err := s.catalog.ListShops(ctx)
	if err != nil {
		return "", err
	}

	if slices.ContainsFunc(shops, func(shop *model.Shop) bool { return slices.Contains(shop.Collections, collection) }) {
		return collection, nil
	}

	if collection == config.DefaultCollection {
		return "", apperr.Invalid.Errorf("a shop leaves the collection %s only when it is added to another", collection)
	}

	return "", apperr.Invalid.Errorf("%w %s; check its name", ErrEmptyCollection, collection)
}

// RemoveFromCollection removes a shop from one collection, which must be a normalized name, and keeps its data.
func (s *Service) RemoveFromCollection(ctx context.Context, name, collection string) error {
	shop, err := s.Get(ctx, name)
	if err != nil {
		return err
	}

	if !slices.Contains(shop.Collections, collection) {
		return apperr.NotFound.Errorf("%s is not in the collection %s", name, collection)
	}

	change := newShopChange("shop.leave_collection", name, collectionsAuditKind)
	change.Detail = collection

	return s.log.Record(ctx, change, func(ctx context.Context) error {
		return mapNotFound(name, s.catalog.RemoveShopFromCollection(ctx, name, collection))
	})
}
