// Package corrections manages the operator's overrides of derived product facts.
package corrections

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// auditKind has one state for each product and field: the values by variant ID.
const auditKind = "correction"

// CatalogStore reads products and stores corrections.
type CatalogStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	GetListing(ctx context.Context, shopName, productID string) (*model.Listing, error)
	ListMatchOffers(ctx context.Context, matchID string) ([]catalogstore.MatchedOffer, error)
	ListCorrections(ctx context.Context, shopName string) ([]catalogstore.NamedCorrection, error)
	ListHiddenProducts(ctx context.Context, titlePart string, offset, limit int) ([]catalogstore.NamedCorrection, error)
	GetCorrectionValues(ctx context.Context, products *roaring.Bitmap) (catalogstore.CorrectionValues, error)
	ReplaceCorrections(ctx context.Context, values catalogstore.CorrectionValues) error
}

// Validator checks corrections against the rules of a product's shop.
type Validator interface {
	ValidateCorrection(ctx context.Context, listing *model.Listing, correction model.Correction) error
}

// Service sets, clears and lists corrections. A change is applied to facts and matches before its method returns.
type Service struct {
	catalog           CatalogStore
	validator         Validator
	log               *audit.Log
	updateDerivedData func(context.Context) error
}

// NewService creates a Service. It calls updateDerivedData after each change.
func NewService(catalog CatalogStore, validator Validator, log *audit.Log, updateDerivedData func(context.Context) error) *Service {
	service := &Service{catalog: catalog, validator: validator, log: log, updateDerivedData: updateDerivedData}
	audit.RegisterKind(log, auditKind, service.loadState, service.saveState)

	return service
}

// Entry is a correction with the product to which it applies.
type Entry struct {
	Key   model.ProductKey // Variant is empty if the correction applies to the whole product
	Title string
	Field model.CorrectionField
	Value string
}

// Set overrides one field of a product or variant. An invalid value yields enrich.ErrInvalidCorrection.
func (s *Service) Set(ctx context.Context, key model.ProductKey, field model.CorrectionField, value string) (Entry, error) {
	return s.setValue(ctx, Edit{Key: key, Field: field, Value: value})
}

// SetForItem is Set for the offers of the same item in all shops.
func (s *Service) SetForItem(ctx context.Context, key model.ProductKey, field model.CorrectionField, value string) (Entry, error) {
	return s.setValue(ctx, Edit{Key: key, Field: field, Value: value, WholeItem: true})
}

func (s *Service) setValue(ctx context.Context, edit Edit) (Entry, error) {
	listing, err := s.catalog.GetListing(ctx, edit.Key.Shop, edit.Key.Product)
	if err != nil {
		return Entry{}, err
	}

	// Apply ignores a variant that the field does not have, and takes an empty value as a deletion.
	correction := model.Correction{Field: edit.Field, VariantID: edit.Key.Variant, Value: model.SanitizeLine(edit.Value)}
	if edit.WholeItem && !edit.Field.IsPerVariant() {
		correction.VariantID = ""
	}

	if err := s.validator.ValidateCorrection(ctx, listing, correction); err != nil {
		return Entry{}, err
	}

	return Entry{Key: edit.Key, Title: listing.Title, Field: edit.Field, Value: correction.Value}, s.Apply(ctx, []Edit{edit})
}

// Clear deletes the corrections of a product or variant, or returns apperr.NotFound. An empty field selects all fields.
func (s *Service) Clear(ctx context.Context, key model.ProductKey, field model.CorrectionField) error {
	return s.clearValues(ctx, Edit{Key: key, Field: field})
}

// ClearForItem is Clear for the offers of the same item in all shops.
func (s *Service) ClearForItem(ctx context.Context, key model.ProductKey, field model.CorrectionField) error {
	return s.clearValues(ctx, Edit{Key: key, Field: field, WholeItem: true})
}

func (s *Service) clearValues(ctx context.Context, edit Edit) error {
	var edits []Edit

	for _, field := range model.CorrectionFields {
		isSelected := edit.Field == "" || edit.Field == field
		if isSelected && (edit.Key.Variant == "" || edit.WholeItem || field.IsPerVariant()) {
			edits = append(edits, Edit{Key: edit.Key, Field: field, WholeItem: edit.WholeItem})
		}
	}

	hasChanged, err := s.applyEdits(ctx, edits)
	if err == nil && !hasChanged {
		return apperr.NotFound.Errorf("clear corrections of %s: correction not found", edit.Key)
	}

	return err
}

// List returns the corrections of the named shop, which must exist, or of all shops if shopName is empty.
func (s *Service) List(ctx context.Context, shopName string) ([]Entry, error) {
	if shopName != "" {
		if _, err := s.catalog.GetShop(ctx, shopName); err != nil {
			return nil, err
		}
	}

	rows, err := s.catalog.ListCorrections(ctx, shopName)

	return convertRows(rows), err
}

// ListHidden returns a page of the hidden products whose title or shop contains text, which may be empty.
func (s *Service) ListHidden(ctx context.Context, text string, offset, limit int) ([]Entry, error) {
	rows, err := s.catalog.ListHiddenProducts(ctx, model.SanitizeLine(text), offset, limit)
	return convertRows(rows), err
}

func convertRows(rows []catalogstore.NamedCorrection) []Entry {
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		key := model.ProductKey{Shop: row.Shop, Product: row.ProductID, Variant: row.VariantID}
		entries[i] = Entry{Key: key, Title: row.Title, Field: row.Field, Value: row.Value}
	}

	return entries
}

func formatTargetID(key catalogstore.CorrectionKey) string {
	return fmt.Sprintf("%d/%s", key.Product, key.Field)
}

func parseTargetID(id string) (catalogstore.CorrectionKey, error) {
	product, field, _ := strings.Cut(id, "/")

	number, err := strconv.ParseUint(product, 10, 32)
	if err != nil {
		return catalogstore.CorrectionKey{}, fmt.Errorf("parse correction ID %q: %w", id, err)
	}

	return catalogstore.CorrectionKey{Product: uint32(number), Field: model.CorrectionField(field)}, nil
}

func (s *Service) loadState(ctx context.Context, id string) (map[string]string, error) {
	key, err := parseTargetID(id)
	if err != nil {
		return nil, err
	}

	values, err := s.catalog.GetCorrectionValues(ctx, roaring.BitmapOf(key.Product))

	return values[key], err
}

func (s *Service) saveState(ctx context.Context, id string, valuesByVariant map[string]string) error {
	key, err := parseTargetID(id)
	if err != nil {
		return err
	}

	return s.catalog.ReplaceCorrections(ctx, catalogstore.CorrectionValues{key: valuesByVariant})
}
