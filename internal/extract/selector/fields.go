package selector

import (
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"
)

// OfferFields are the selectors of one offer.
type OfferFields struct {
	Price          Selector `toml:"price"`
	CompareAtPrice Selector `toml:"was"`
	Stock          Selector `toml:"stock"`    // a statement, a boolean or a count
	SoldOut        Selector `toml:"sold_out"` // finds something only if the offer is sold out
	SKU            Selector `toml:"sku"`
	GTIN           Selector `toml:"gtin"`
}

// VariantFields are the selectors within one match of Fields.Variants.
type VariantFields struct {
	ID   Selector `toml:"id"`
	Name Selector `toml:"name"`
	OfferFields
}

// Fields are the selectors for the product pages of one shop.
type Fields struct {
	Title       Selector `toml:"title"`
	Brand       Selector `toml:"brand"`
	Description Selector `toml:"description"`
	Image       Selector `toml:"image"`
	Nutrition   Selector `toml:"nutrition"`
	OfferFields

	Variants Selector      `toml:"variants"`
	Variant  VariantFields `toml:"variant"`

	Currency   string `toml:"currency"`    // an ISO code, for prices without one
	MinorUnits bool   `toml:"minor_units"` // prices are integers, such as cents
}

// Validate checks the fields that depend on each other.
func (f *Fields) Validate() error {
	variant := &f.Variant

	switch {
	case f.Variants.IsSet() && (!variant.Name.IsSet() || !variant.Price.IsSet()):
		return errors.New("variants requires variant.name and variant.price")
	case !f.Variants.IsSet() && (variant.Name.IsSet() || variant.Price.IsSet()):
		return errors.New("variant requires variants, which finds each variant")
	case f.Variants.IsSet() && f.Price.IsSet():
		return errors.New("price and variants exclude each other: use variant.price")
	default:
		return nil
	}
}

// ComputeFingerprint returns a hash that changes with any field. It is 0 for nil.
func (f *Fields) ComputeFingerprint() uint64 {
	if f == nil {
		return 0
	}

	return xxh3.HashString(fmt.Sprint(*f))
}
