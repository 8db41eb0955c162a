package validation

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/model"
)

// Bounds are a collection's limits for the offers that are sold by one unit. A zero limit is not set.
type Bounds struct {
	Category     string         `toml:"category"` // empty for all products
	Unit         string         `toml:"unit"`     // of the quantities and unit prices: "kg", "l" or "item"
	Currency     model.Currency `toml:"currency"` // of the unit prices
	MinUnitPrice float64        `toml:"min_unit_price"`
	MaxUnitPrice float64        `toml:"max_unit_price"`
	MinQuantity  float64        `toml:"min_quantity"`
	MaxQuantity  float64        `toml:"max_quantity"`
}

// Validate checks the bounds of a collection that has the given categories.
func (b *Bounds) Validate(categories []string) error {
	hasPriceLimit := b.MinUnitPrice != 0 || b.MaxUnitPrice != 0

	switch {
	case b.Category != "" && !slices.Contains(categories, b.Category):
		return fmt.Errorf("unknown category %q: expected one of the collection's categories %q", b.Category, categories)
	case b.Unit != "kg" && b.Unit != "l" && b.Unit != "item":
		return fmt.Errorf(`unit must be "kg", "l" or "item", got %q`, b.Unit)
	case !hasPriceLimit && b.MinQuantity == 0 && b.MaxQuantity == 0:
		return errors.New("no limit is set: expected min_unit_price, max_unit_price, min_quantity or max_quantity")
	case (hasPriceLimit || b.Currency != "") && (b.Currency == "" || model.ParseCurrency(string(b.Currency)) != b.Currency):
		return fmt.Errorf(`currency must be the code of the unit prices, such as "EUR", got %q`, b.Currency)
	}

	return errors.Join(validateRange("unit_price", b.MinUnitPrice, b.MaxUnitPrice), validateRange("quantity", b.MinQuantity, b.MaxQuantity))
}

func validateRange(name string, minValue, maxValue float64) error {
	// This form also rejects NaN.
	isValid := func(value float64) bool { return value >= 0 && !math.IsInf(value, 0) }

	switch {
	case !isValid(minValue):
		return fmt.Errorf("min_%s must be a positive number, got %v", name, minValue)
	case !isValid(maxValue):
		return fmt.Errorf("max_%s must be a positive number, got %v", name, maxValue)
	case maxValue > 0 && minValue > maxValue:
		return fmt.Errorf("min_%s %v exceeds max_%s %v", name, minValue, name, maxValue)
	default:
		return nil
	}
}

// Rules are the validation settings of all collections of one shop.
type Rules struct {
	Bounds []CollectionBounds
	// CustomCategories are those that the operator defined, whose usual pack sizes are unknown.
	CustomCategories []string
	HasCategorySets  bool // a collection has built-in categories
}

// CollectionBounds are the bounds of the named collection.
type CollectionBounds struct {
	Collection string
	Bounds
}

func (b *CollectionBounds) appliesTo(listing *model.Listing, offer *model.Offer) bool {
	quantity := offer.Facts.Quantity
	if quantity == nil || quantity.Unit.PriceUnit() != b.Unit || !listing.Facts.IsListedIn(b.Collection) {
		return false
	}

	return b.Category == "" || slices.Contains(listing.Facts.Categories, b.Category)
}

// hasBounds reports whether isSelected accepts any bounds that apply to offer.
func (r *Rules) hasBounds(listing *model.Listing, offer *model.Offer, isSelected func(*Bounds) bool) bool {
	for i := range r.Bounds {
		bounds := &r.Bounds[i]
		if bounds.appliesTo(listing, offer) && isSelected(&bounds.Bounds) {
			return true
		}
	}

	return false
}

// checkBounds returns the first violation. An offer is ranked only within the bounds of all collections that list it.
func (r *Rules) checkBounds(listing *model.Listing, offer *model.Offer) finding {
	for i := range r.Bounds {
		if violation := r.Bounds[i].checkOffer(listing, offer); violation.reason != "" {
			return violation
		}
	}

	return finding{}
}

func (b *CollectionBounds) checkOffer(listing *model.Listing, offer *model.Offer) finding {
	if !b.appliesTo(listing, offer) {
		return finding{}
	}

	limit := describeViolation("quantity", convertToPriceUnits(offer.Facts.Quantity), b.MinQuantity, b.MaxQuantity)
	if limit != "" {
		return b.newFinding("quantity", formatQuantity(offer.Facts.Quantity), limit)
	}

	unitPrice := offer.UnitPrice()
	if offer.Currency != b.Currency || !unitPrice.IsKnown() {
		return finding{}
	}

	limit = describeViolation("unit_price", unitPrice.Float(), b.MinUnitPrice, b.MaxUnitPrice)
	if limit != "" {
		return b.newFinding("unit price", FormatMoney(unitPrice, offer.Currency)+" per "+b.Unit, limit)
	}

	return finding{}
}

func (b *CollectionBounds) newFinding(name, value, limit string) finding {
	return newFinding(model.ExcludedOutOfBounds, sourceBounds, value, "The %s %s is %s of collection %q.", name, value, limit, b.Collection)
}

// describeViolation returns "" if value is within the limits.
func describeViolation(name string, value, minValue, maxValue float64) string {
	switch {
	case value < minValue:
		return fmt.Sprintf("below min_%s %v", name, minValue)
	case maxValue > 0 && value > maxValue:
		return fmt.Sprintf("above max_%s %v", name, maxValue)
	default:
		return ""
	}
}

// convertToPriceUnits returns the amount in kilograms, liters or items.
func convertToPriceUnits(quantity *model.Quantity) float64 {
	const baseUnitsPerPriceUnit = 1000

	if quantity.Unit == model.UnitCount {
		return quantity.Amount
	}

	return quantity.Amount / baseUnitsPerPriceUnit
}

func formatQuantity(quantity *model.Quantity) string {
	amount := strconv.FormatFloat(quantity.Amount, 'f', -1, 64)
	if quantity.Unit == model.UnitCount {
		return amount + " items"
	}

	return amount + " " + string(quantity.Unit)
}
