// Package exclusion manages the operator's exclusion rules. Package validation applies them.
package exclusion

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// MaxRuleCount limits the stored rules, each of which every offer is checked against.
const MaxRuleCount = 200

// auditKind has one state for each rule ID. It is nil if the rule is not stored.
const auditKind = "exclusion_rule"

// ErrTooManyRules means that MaxRuleCount rules are stored.
var ErrTooManyRules = errors.New("too many exclusion rules")

// Store reads products and stores rules.
type Store interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	ListListings(ctx context.Context, numbers []uint32, depth catalogstore.LoadDepth) ([]*model.Listing, error)
	ListExclusionRules(ctx context.Context) ([]model.ExclusionRule, error)
	SaveExclusionRule(ctx context.Context, id string, rule *model.ExclusionRule, listAffected func() (*roaring.Bitmap, error)) error
}

// SettingsLoader returns the collection rules with which facts are derived.
type SettingsLoader interface {
	LoadEffectiveSettings(ctx context.Context) (*config.Config, error)
}

// Service manages exclusion rules. A change is applied to the offers before its method returns.
// An error for an invalid rule wraps a *config.FieldError.
type Service struct {
	store             Store
	settings          SettingsLoader
	log               *audit.Log
	updateDerivedData func(context.Context) error
}

// NewService creates a Service. It calls updateDerivedData after each change.
func NewService(store Store, settings SettingsLoader, log *audit.Log, updateDerivedData func(context.Context) error) *Service {
	service := &Service{store: store, settings: settings, log: log, updateDerivedData: updateDerivedData}
	audit.RegisterKind(log, auditKind, service.findRule, service.saveRule)

	return service
}

// Entry is a stored rule, or the bounds of a collection in the configuration file.
type Entry struct {
	model.ExclusionRule
	ID         string // empty for configured bounds
	Collection string // empty for a stored rule
}

// computeID hashes a rule, so that saving it twice stores it once.
func computeID(rule model.ExclusionRule) string {
	encoded, _ := db.EncodeJSON(rule) // fails only for a limit that is not finite, which validation rejects
	return fmt.Sprintf("r%012x", xxh3.HashString(encoded)>>16)
}

// List returns the stored rules, followed by the bounds of the configuration file.
func (s *Service) List(ctx context.Context) ([]Entry, error) {
	rules, err := s.store.ListExclusionRules(ctx)
	if err != nil {
		return nil, err
	}

	settings, err := s.settings.LoadEffectiveSettings(ctx)
	if err != nil {
		return nil, err
	}

	var entries []Entry
	for _, rule := range rules {
		entries = append(entries, Entry{ExclusionRule: rule, ID: computeID(rule)})
	}

	for _, collection := range settings.Collections {
		for _, bounds := range collection.Bounds {
			entries = append(entries, Entry{Category: bounds.Category, Limits: bounds.GetLimits(), Collection: collection.Name})
		}
	}

	return entries, nil
}

// ListCategoryNames returns the categories that a rule can name.
func (s *Service) ListCategoryNames(ctx context.Context) ([]string, error) {
	settings, err := s.settings.LoadEffectiveSettings(ctx)
	if err != nil {
		return nil, err
	}

	return settings.ListCategoryNames(), nil
}

// Add stores a rule, unless an equal one is stored.
func (s *Service) Add(ctx context.Context, input model.ExclusionRule) (Entry, error) {
	rule, err := s.normalizeRule(ctx, input)
	if err != nil {
		return Entry{}, err
	}

	entry := Entry{ExclusionRule: rule, ID: computeID(rule)}

	return entry, s.recordChange(ctx, "exclusion.add", rule, func(ctx context.Context) error {
		rules, err := s.store.ListExclusionRules(ctx)
		if err != nil {
			return err
		}

		if len(rules) >= MaxRuleCount {
			return apperr.Conflict.Errorf("%w: at most %d can be stored, so remove one first", ErrTooManyRules, MaxRuleCount)
		}

		return s.saveRule(ctx, entry.ID, &rule)
	})
}

// Delete deletes the rule with id, or returns apperr.NotFound.
func (s *Service) Delete(ctx context.Context, id string) error {
	rule, err := s.findRule(ctx, id)
	if err != nil {
		return err
	}

	if rule == nil {
		return apperr.NotFound.Errorf("there is no exclusion rule with id %q", id)
	}

	return s.recordChange(ctx, "exclusion.remove", *rule, func(ctx context.Context) error { return s.saveRule(ctx, id, nil) })
}

func (s *Service) recordChange(ctx context.Context, action string, rule model.ExclusionRule, apply func(context.Context) error) error {
	target := audit.Target{Kind: auditKind, ID: computeID(rule)}
	change := audit.Change{Action: action, Shop: rule.Shop, Subject: FormatRule(rule), Targets: []audit.Target{target}}

	if err := s.log.Record(ctx, change, apply); err != nil {
		return err
	}

	return s.updateDerivedData(ctx)
}

// findRule returns nil if no rule has id.
func (s *Service) findRule(ctx context.Context, id string) (*model.ExclusionRule, error) {
	rules, err := s.store.ListExclusionRules(ctx)

	index := slices.IndexFunc(rules, func(rule model.ExclusionRule) bool { return computeID(rule) == id })
	if index < 0 {
		return nil, err
	}

	return &rules[index], err
}

// saveRule stores rule, or deletes the one with id if rule is nil.
func (s *Service) saveRule(ctx context.Context, id string, rule *model.ExclusionRule) error {
	changedRule := rule
	if rule == nil {
		var err error
		changedRule, err = s.findRule(ctx, id)
		if err != nil || changedRule == nil {
			return err
		}
	}

	return s.store.SaveExclusionRule(ctx, id, rule, func() (*roaring.Bitmap, error) {
		products := roaring.New()
		err := s.forEachHit(ctx, *changedRule, 0, func(listing *model.Listing, _ *model.Offer) { products.Add(listing.Number) })

		return products, err
	})
}
