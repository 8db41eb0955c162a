// Package joins lets the operator join and split items and product groups. Package match applies the overrides.
package joins

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// auditKind has one state for each product.
const auditKind = "match_overrides"

// Service joins and splits. Each call is one logged change, which is applied to the matches before the call returns.
type Service struct {
	matcher           *match.Matcher
	log               *audit.Log
	updateDerivedData func(context.Context) error
}

// NewService creates a Service. It calls updateDerivedData after each change.
func NewService(matcher *match.Matcher, log *audit.Log, updateDerivedData func(context.Context) error) *Service {
	service := &Service{matcher: matcher, log: log, updateDerivedData: updateDerivedData}
	audit.RegisterKind(log, auditKind, service.loadState, service.saveState)

	return service
}

// planner returns the overrides for one set of offers.
type planner func(context.Context, []match.MatchedOffer) (match.OverrideUpdate, error)

// offerFinder is a method of match.Matcher that resolves a key.
type offerFinder func(ctx context.Context, key model.ProductKey) (match.MatchedOffer, error)

// JoinItems makes one item of each set of offers, together with the other offers of their items.
func (s *Service) JoinItems(ctx context.Context, sets ...[]model.ProductKey) error {
	return s.applyPlans(ctx, "item.join", sets, s.findOffer, s.matcher.PlanItemJoin)
}

// SplitItems takes each of offers out of its item.
func (s *Service) SplitItems(ctx context.Context, offers []model.ProductKey) error {
	return s.applyPlans(ctx, "item.split", [][]model.ProductKey{offers}, s.findOffer, s.matcher.PlanItemSplit)
}

// KeepApart prevents the two offers of each pair from ever sharing an item.
func (s *Service) KeepApart(ctx context.Context, pairs ...[2]model.ProductKey) error {
	sets := make([][]model.ProductKey, len(pairs))
	for i := range pairs {
		sets[i] = pairs[i][:]
	}

	return s.applyPlans(ctx, "item.split", sets, s.findOffer, planSeparation)
}

func planSeparation(_ context.Context, pair []match.MatchedOffer) (match.OverrideUpdate, error) {
	if pair[0].Key() == pair[1].Key() {
		return match.OverrideUpdate{}, apperr.Invalid.Errorf("cannot keep %q apart from itself", pair[0].Listing.Title)
	}

	return match.OverrideUpdate{Added: []match.Override{{A: pair[0].Key(), B: pair[1].Key()}}}, nil
}

// JoinGroups makes one product group of those of products.
func (s *Service) JoinGroups(ctx context.Context, products []model.ProductKey) error {
	return s.applyPlans(ctx, "group.join", [][]model.ProductKey{products}, s.matcher.FindProduct, s.matcher.PlanGroupJoin)
}

// SplitGroups moves products, which must share a product group, to a new one.
func (s *Service) SplitGroups(ctx context.Context, products []model.ProductKey) error {
	return s.applyPlans(ctx, "group.split", [][]model.ProductKey{products}, s.matcher.FindProduct, s.matcher.PlanGroupSplit)
}

func (s *Service) findOffer(ctx context.Context, key model.ProductKey) (match.MatchedOffer, error) {
	return s.matcher.FindOffer(ctx, key.Shop, key.Product, key.Variant)
}

func (s *Service) applyPlans(ctx context.Context, action string, sets [][]model.ProductKey, find offerFinder, plan planner) error {
	change := audit.Change{Action: action}

	var update match.OverrideUpdate

	for i, keys := range sets {
		offers, err := findOffers(ctx, keys, find)
		if err != nil {
			return err
		}

		planned, err := plan(ctx, offers)
		if err != nil {
			return err
		}

		update.Merge(planned)

		if i == 0 {
			describeOffers(&change, offers)
		}
	}

	for _, product := range update.ListProducts() {
		change.Targets = append(change.Targets, audit.Target{Kind: auditKind, ID: strconv.FormatUint(uint64(product), 10)})
	}

	if len(change.Targets) == 0 {
		return nil
	}

	if err := s.log.Record(ctx, change, func(ctx context.Context) error { return s.matcher.SaveOverrides(ctx, update) }); err != nil {
		return err
	}

	return s.updateDerivedData(ctx)
}

func findOffers(ctx context.Context, keys []model.ProductKey, find offerFinder) ([]match.MatchedOffer, error) {
	if len(keys) == 0 {
		return nil, apperr.Invalid.Errorf("no product is selected")
	}

	offers := make([]match.MatchedOffer, len(keys))
	for i, key := range keys {
		offer, err := find(ctx, key)
		if errors.Is(err, db.ErrNotFound) {
			return nil, apperr.NotFound.Errorf("%w", err)
		}

		if err != nil {
			return nil, err
		}

		offers[i] = offer
	}

	return offers, nil
}

// describeOffers quotes only the first shop, because only its erasure deletes the entry's text.
func describeOffers(change *audit.Change, offers []match.MatchedOffer) {
	listing := offers[0].Listing
	change.Shop = listing.Shop.Name
	change.Subject = listing.Title

	if len(offers) > 1 {
		change.Detail = fmt.Sprintf("+%d", len(offers)-1)
	}
}

func parseProductNumber(id string) (uint32, error) {
	number, err := strconv.ParseUint(id, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("parse product number %q: %w", id, err)
	}

	return uint32(number), nil
}

func (s *Service) loadState(ctx context.Context, id string) (match.ProductOverrides, error) {
	product, err := parseProductNumber(id)
	if err != nil {
		return match.ProductOverrides{}, err
	}

	return s.matcher.GetOverrides(ctx, product)
}

func (s *Service) saveState(ctx context.Context, id string, overrides match.ProductOverrides) error {
	product, err := parseProductNumber(id)
	if err != nil {
		return err
	}

	return s.matcher.RestoreOverrides(ctx, product, overrides)
}
