package shops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
)

// The audit kinds of adding and removing, each with one state per shop name.
const (
	// presenceAuditKind is false for an unknown or removed shop, so undoing an addition removes the shop and erases nothing.
	presenceAuditKind    = "shop_presence"
	collectionsAuditKind = "shop_collections"
)

func (s *Service) registerMembershipKinds() {
	audit.RegisterKind(s.log, presenceAuditKind, s.loadPresence, s.savePresence)
	audit.RegisterKind(s.log, collectionsAuditKind, s.loadCollections, s.saveCollections)
}

func newShopChange(action, shopName string, kinds ...string) audit.Change {
	change := audit.Change{Action: action, Shop: shopName, Subject: shopName}
	for _, kind := range kinds {
		change.Targets = append(change.Targets, audit.Target{Kind: kind, ID: shopName})
	}

	return change
}

// recordAddition calls add as one logged change. If shops can change nothing that is logged, it only calls add.
func (s *Service) recordAddition(ctx context.Context, shops []Params, add func(context.Context) error) error {
	changes, err := s.describeAdditions(ctx, shops)
	if err != nil {
		return err
	}

	if len(changes) == 0 {
		return add(ctx)
	}

	summary := changes[0]
	if len(changes) > 1 {
		summary.Detail = fmt.Sprintf("+%d", len(changes)-1)
	}

	return s.log.Record(ctx, summary, func(ctx context.Context) error {
		// A nested change names its own shop, whose erasure then finds the entry.
		for _, change := range changes[1:] {
			if err := s.log.Record(ctx, change, func(context.Context) error { return nil }); err != nil {
				return err
			}
		}

		return add(ctx)
	})
}

// describeAdditions returns at most one change per shop name.
func (s *Service) describeAdditions(ctx context.Context, shops []Params) ([]audit.Change, error) {
	knownNames, err := s.ListNames(ctx)
	if err != nil {
		return nil, err
	}

	var names []string

	kindsByName := map[string][]string{}

	for _, shop := range shops {
		_, isKnown := slices.BinarySearch(knownNames, shop.Name)

		kinds := listAffectedKinds(shop, isKnown)
		if len(kinds) > 0 && len(kindsByName[shop.Name]) == 0 {
			names = append(names, shop.Name)
		}

		kindsByName[shop.Name] = append(kindsByName[shop.Name], kinds...)
	}

	changes := make([]audit.Change, len(names))
	for i, name := range names {
		changes[i] = newShopChange("shop.add", name, kindsByName[name]...)
	}

	return changes, nil
}

func listAffectedKinds(shop Params, isKnown bool) []string {
	if !isKnown {
		return []string{presenceAuditKind}
	}

	var kinds []string

	if len(shop.Collections) > 0 {
		kinds = append(kinds, collectionsAuditKind)
	}

	if len(shop.Markets) > 0 || shop.FeedURL != "" || shop.CatalogHost.IsSet() {
		kinds = append(kinds, settingsAuditKind)
	}

	return kinds
}

// findShop returns nil for an unknown or removed shop.
func (s *Service) findShop(ctx context.Context, name string) (*model.Shop, error) {
	shop, err := s.Get(ctx, name)
	if errors.Is(err, apperr.NotFound) {
		return nil, nil
	}

	return shop, err
}

func (s *Service) loadPresence(ctx context.Context, name string) (bool, error) {
	shop, err := s.findShop(ctx, name)
	return shop != nil, err
}

func (s *Service) savePresence(ctx context.Context, name string, isPresent bool) error {
	if isPresent {
		return mapNotFound(name, s.catalog.RestoreShop(ctx, name))
	}

	_, err := s.catalog.MarkShopRemoved(ctx, name)

	return mapNotFound(name, err)
}

// loadCollections returns nil for an unknown or removed shop.
func (s *Service) loadCollections(ctx context.Context, name string) (*[]string, error) {
	shop, err := s.findShop(ctx, name)
	if shop == nil {
		return nil, err
	}

	return new(append([]string{}, shop.Collections...)), nil
}

func (s *Service) saveCollections(ctx context.Context, name string, collections *[]string) error {
	shop, err := s.findShop(ctx, name)
	if shop == nil || collections == nil {
		return err
	}

	if _, err := s.catalog.AddShops(ctx, []Params{{Name: name, Collections: *collections}}); err != nil {
		return err
	}

	for _, collection := range shop.Collections {
		if slices.Contains(*collections, collection) {
			continue
		}

		if err := s.catalog.RemoveShopFromCollection(ctx, name, collection); err != nil {
			return err
		}
	}

	return nil
}
