package model

// ExclusionRule is the operator's rule that excludes from rankings each offer which meets all of its conditions.
// An empty condition is always met. The JSON names are a storage format.
type ExclusionRule struct {
	// Words are words or phrases, of which one must be in the title, the vendor or the variant name.
	Words    []string `json:"words,omitempty"`
	Shop     string   `json:"shop,omitempty"`
	Category string   `json:"category,omitempty"`
	// Limits are met by an offer that is sold by their unit and lies outside them.
	Limits OfferLimits `json:"limits,omitzero"`
}

// OfferLimits bound the quantity and the unit price. A zero limit is not set. The JSON names are a storage format.
type OfferLimits struct {
	Unit         string   `json:"unit,omitempty"`     // of the quantities and unit prices: "kg", "l" or "item"
	Currency     Currency `json:"currency,omitempty"` // of the unit prices
	MinUnitPrice float64  `json:"min_unit_price,omitempty"`
	MaxUnitPrice float64  `json:"max_unit_price,omitempty"`
	MinQuantity  float64  `json:"min_quantity,omitempty"`
	MaxQuantity  float64  `json:"max_quantity,omitempty"`
}

// IsSet reports whether any limit is set.
func (l OfferLimits) IsSet() bool {
	return l != OfferLimits{Unit: l.Unit, Currency: l.Currency}
}
