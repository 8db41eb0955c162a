package enrich

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/model"
)

const maxCorrectionBytes = 500

// ErrInvalidCorrection is wrapped by the errors that the operator's input causes.
var ErrInvalidCorrection = errors.New("invalid correction")

// ValidateCorrection returns an apperr.Invalid error that wraps ErrInvalidCorrection unless correction suits listing.
func (e *Enricher) ValidateCorrection(ctx context.Context, listing *model.Listing, correction model.Correction) error {
	correction.Value = model.SanitizeLine(correction.Value)

	var categoryNames []string
	if correction.Field == model.CategoryField {
		var err error
		categoryNames, err = e.ListCategoryNames(ctx, listing.Shop)
		if err != nil {
			return err
		}
	}

	if err := validateCorrection(listing, correction, categoryNames); err != nil {
		return apperr.Invalid.Errorf("%w: %w", ErrInvalidCorrection, err)
	}

	return nil
}

func validateCorrection(listing *model.Listing, correction model.Correction, categoryNames []string) error {
	variantID := correction.VariantID
	hasVariant := slices.ContainsFunc(listing.Offers, func(offer model.Offer) bool { return offer.ID == variantID })
	setsGTIN := correction.Field == model.GTINField && !strings.EqualFold(correction.Value, "none")

	switch {
	case correction.Value == "" || len(correction.Value) > maxCorrectionBytes:
		return fmt.Errorf(`value has %d bytes: expected 1 to %d, or "none"`, len(correction.Value), maxCorrectionBytes)
	case variantID != "" && !correction.Field.IsPerVariant():
		return fmt.Errorf("%s applies to the whole product: omit the variant %q", correction.Field, variantID)
	case variantID != "" && !hasVariant:
		return fmt.Errorf("product %s of %s has no variant %q", listing.ID, listing.Shop.Name, variantID)
	case variantID == "" && setsGTIN && len(listing.Offers) > 1:
		return fmt.Errorf("a GTIN identifies one variant, but the product has %d: specify one, such as %s",
			len(listing.Offers), listing.Offers[0].ID)
	case correction.Field == model.CategoryField:
		return validateCategories(listing.Shop, facts.ParseCategoryNames(correction.Value), categoryNames)
	}

	return facts.ValidateCorrection(correction)
}

// ListCategoryNames returns the sorted names of the categories of the shop's collections.
func (e *Enricher) ListCategoryNames(ctx context.Context, shop *model.Shop) ([]string, error) {
	settings, err := e.LoadEffectiveSettings(ctx)
	if err != nil {
		return nil, err
	}

	rules, err := e.compileRules(settings, shop)
	if err != nil {
		return nil, err
	}

	var names []string
	for _, collection := range rules.collections {
		names = append(names, collection.Categories.Names()...)
	}

	slices.Sort(names)

	return slices.Compact(names), nil
}

func validateCategories(shop *model.Shop, names, validNames []string) error {
	if len(names) > 0 && len(validNames) == 0 {
		return fmt.Errorf("no collection of %s has categories in this configuration", shop.Name)
	}

	for _, name := range names {
		if !slices.Contains(validNames, name) {
			return fmt.Errorf("unknown category %q for %s: expected one of %s", name, shop.Name, strings.Join(validNames, ", "))
		}
	}

	return nil
}
