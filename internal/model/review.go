package model

import "time"

// ReviewKind is the kind of a review entry. The entry of an excluded offer has its [ExclusionReason] as its kind.
type ReviewKind string

// The kinds that are no exclusion. Their values are stored and published.
const (
	ReviewQuantityConflict ReviewKind = "quantity_conflict" // the product page contradicts the quantity in the text
	ReviewItemConflict     ReviewKind = "item_conflict"     // two shops disagree on a fact
	ReviewDoubtfulMatch    ReviewKind = "doubtful_match"    // a match was not made, because of a tie or of weak evidence
	ReviewMissingCategory  ReviewKind = "missing_category"
	ReviewMissingQuantity  ReviewKind = "missing_quantity" // covers the product's other offers at the same price
	ReviewMissingNutrition ReviewKind = "missing_nutrition"
)

// The prefixes of the value of a [ReviewItemConflict]. A value without one is about a nutrient.
const (
	GTINConflictPrefix     = "GTIN "
	QuantityConflictPrefix = "quantity "
	CategoryConflictPrefix = "category "
)

// ReviewStatus is the operator's decision about a review entry.
type ReviewStatus string

// The values of ReviewStatus are stored.
const (
	ReviewOpen      ReviewStatus = "open"
	ReviewAccepted  ReviewStatus = "accepted"  // the value is confirmed
	ReviewDismissed ReviewStatus = "dismissed" // the entry leaves the queue, and nothing else changes
)

// AllOffers is the offer number of a review entry that concerns a whole product.
const AllOffers = -1

// ReviewKey identifies what a review entry is about.
type ReviewKey struct {
	Product uint32 // Listing.Number
	Offer   int    // Offer.Number, or AllOffers
	Kind    ReviewKind
	// Value is the value under review, such as "2990.00 EUR". Another value makes another entry, which needs a new decision.
	Value string
}

// ReviewEntry is a finding that the operator can accept or dismiss.
// It holds no text from a shop, so that erasure and redaction need not search it.
type ReviewEntry struct {
	ReviewKey
	Reason   string // one sentence that names the values
	Evidence ReviewEvidence

	// The repository sets these fields.
	ID        int64
	Status    ReviewStatus
	Priority  int // the lowest is reviewed first
	CreatedAt time.Time
}

// ReviewEvidence is what a review entry's value was compared with. The JSON names are a storage format.
type ReviewEvidence struct {
	Source         string `json:"source,omitempty"`   // such as "title", "item" or "history"
	Expected       string `json:"expected,omitempty"` // the value that Source suggests
	RelatedProduct uint32 `json:"related_product,omitempty"`
	RelatedOffer   int    `json:"related_offer,omitempty"` // of RelatedProduct
}
