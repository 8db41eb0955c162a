// Package brands manages the brand aliases that the operator stores in the database. Package match applies them.
package brands

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// The limits of stored brands. A length is in characters.
const (
	MaxBrandCount = 1000
	MaxAliasCount = 50
	MaxNameLength = 100
)

// auditKind has one state for each normalized brand name. It is nil if the brand is not stored.
const auditKind = "brand"

// The causes for which a brand is rejected, besides a *config.FieldError.
var (
	ErrConfigured    = errors.New("the configuration file decides")
	ErrNameTaken     = errors.New("a name belongs to another brand")
	ErrTooManyBrands = errors.New("too many brands")
)

// Store stores brands by their normalized names.
type Store interface {
	ListOperatorBrands(ctx context.Context) ([]model.Brand, error)
	SaveOperatorBrand(ctx context.Context, spelling string, brand *model.Brand) error
}

// Matcher knows the brands of the configuration file.
type Matcher interface {
	ListConfiguredBrands(ctx context.Context) ([]model.Brand, error)
}

// Service manages brand aliases. A change is applied to the matches before its method returns.
type Service struct {
	store             Store
	matcher           Matcher
	log               *audit.Log
	updateDerivedData func(context.Context) error
}

// NewService creates a Service. It calls updateDerivedData after each change.
func NewService(store Store, matcher Matcher, log *audit.Log, updateDerivedData func(context.Context) error) *Service {
	service := &Service{store: store, matcher: matcher, log: log, updateDerivedData: updateDerivedData}
	audit.RegisterKind(log, auditKind, service.GetStored, service.saveState)

	return service
}

// Entry is a brand with its origin.
type Entry struct {
	model.Brand
	IsConfigured bool // it is in the configuration file
	IsOverridden bool // it is stored, but ignored because the file has one of its names
}

// List returns the stored brands, followed by those of the configuration file.
func (s *Service) List(ctx context.Context) ([]Entry, error) {
	stored, configured, err := s.loadBrands(ctx)
	if err != nil {
		return nil, err
	}

	configuredIndex := config.IndexBrands(configured)

	var entries []Entry
	for _, brand := range stored {
		entries = append(entries, Entry{Brand: brand, IsOverridden: configuredIndex.FindOverlap(brand) != ""})
	}

	for _, brand := range configured {
		entries = append(entries, Entry{Brand: brand, IsConfigured: true})
	}

	return entries, nil
}

func (s *Service) loadBrands(ctx context.Context) (stored, configured []model.Brand, err error) {
	stored, err = s.store.ListOperatorBrands(ctx)
	if err != nil {
		return nil, nil, err
	}

	configured, err = s.matcher.ListConfiguredBrands(ctx)

	return stored, configured, err
}

// GetStored returns the stored brand with name in any letter case, or nil.
func (s *Service) GetStored(ctx context.Context, name string) (*model.Brand, error) {
	stored, err := s.store.ListOperatorBrands(ctx)

	index := slices.IndexFunc(stored, newNamePredicate(name))
	if index < 0 {
		return nil, err
	}

	return &stored[index], err
}

func newNamePredicate(name string) func(model.Brand) bool {
	spelling := config.NormalizeBrandName(name)
	return func(brand model.Brand) bool { return config.NormalizeBrandName(brand.Name) == spelling }
}

// Save stores a brand, and replaces the stored one with the same name. It returns the brand without empty or repeated aliases.
func (s *Service) Save(ctx context.Context, input model.Brand) (model.Brand, error) {
	brand, err := normalizeBrand(input)
	if err != nil {
		return model.Brand{}, apperr.Invalid.Errorf("%w", err)
	}

	change := audit.Change{Action: "brand.save", Subject: brand.Name, Detail: strings.Join(brand.Aliases, ", ")}

	return brand, s.recordChange(ctx, change, func(ctx context.Context) error {
		if err := s.checkConflicts(ctx, brand); err != nil {
			return err
		}

		return s.saveState(ctx, brand.Name, &brand)
	})
}

// Delete deletes the stored brand with name, or returns apperr.NotFound.
func (s *Service) Delete(ctx context.Context, name string) error {
	brand, err := s.GetStored(ctx, name)
	if err != nil {
		return err
	}

	if brand == nil {
		return apperr.NotFound.Errorf("no brand %q is stored; remove a configured brand from the file", name)
	}

	change := audit.Change{Action: "brand.remove", Subject: brand.Name}

	return s.recordChange(ctx, change, func(ctx context.Context) error { return s.saveState(ctx, name, nil) })
}

func (s *Service) recordChange(ctx context.Context, change audit.Change, apply func(context.Context) error) error {
	change.Targets = []audit.Target{{Kind: auditKind, ID: config.NormalizeBrandName(change.Subject)}}

	if err := s.log.Record(ctx, change, apply); err != nil {
		return err
	}

	return s.updateDerivedData(ctx)
}

func (s *Service) saveState(ctx context.Context, name string, brand *model.Brand) error {
	return s.store.SaveOperatorBrand(ctx, config.NormalizeBrandName(name), brand)
}

func (s *Service) checkConflicts(ctx context.Context, brand model.Brand) error {
	stored, configured, err := s.loadBrands(ctx)
	if err != nil {
		return err
	}

	if other := config.IndexBrands(configured).FindOverlap(brand); other != "" {
		return apperr.Conflict.Errorf("%w: it has a name of %q in its brand %q, so change that there", ErrConfigured, brand.Name, other)
	}

	others := slices.DeleteFunc(stored, newNamePredicate(brand.Name))
	if other := config.IndexBrands(others).FindOverlap(brand); other != "" {
		return apperr.Conflict.Errorf("%w: %q shares one with %q", ErrNameTaken, brand.Name, other)
	}

	if len(others) >= MaxBrandCount {
		return apperr.Conflict.Errorf("%w: at most %d can be stored", ErrTooManyBrands, MaxBrandCount)
	}

	return nil
}

func normalizeBrand(input model.Brand) (model.Brand, error) {
	brand := model.Brand{Name: model.SanitizeLine(input.Name)}
	if !isValidName(brand.Name) {
		return model.Brand{}, config.NewFieldError("name", "expected 1 to %d characters with a letter or digit", MaxNameLength)
	}

	for _, alias := range input.Aliases {
		alias = model.SanitizeLine(alias)
		if alias == "" || slices.Contains(brand.ListNames(), alias) {
			continue
		}

		if !isValidName(alias) || len(brand.Aliases) == MaxAliasCount {
			return model.Brand{}, config.NewFieldError("aliases", "expected at most %d, each of at most %d characters with a letter or digit",
				MaxAliasCount, MaxNameLength)
		}

		brand.Aliases = append(brand.Aliases, alias)
	}

	return brand, nil
}

func isValidName(name string) bool {
	return utf8.RuneCountInString(name) <= MaxNameLength && config.NormalizeBrandName(name) != ""
}
