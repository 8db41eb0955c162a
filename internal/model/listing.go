package model

import (
	"slices"
	"time"
)

// Listing is a stored product with its shop, offers and derived facts. Shop, URL and Offers are those of one market.
// Storage returns the view of the first market that lists the product.
type Listing struct {
	Number uint32 // internal ID; dense and never reused
	Shop   *Shop

	ID          string // assigned by the platform
	Title       string
	URL         string
	Description string // HTML
	Details

	AddedAt time.Time
	Offers  []Offer // the listed offers in the shop's order, followed by the delisted ones
	Page    PageFacts
	Facts   Facts

	// Markets is parallel to Shop.Markets. It is nil for a shop with one market, and for a listing from the search index.
	Markets []*Listing `json:"-"`

	// ProductGroupID is shared with the other sizes and flavors of the same product line, in all shops.
	// It is empty unless the product is listed, public and goods.
	ProductGroupID string
	// CanonicalBrand is the one name of the brand in all shops. It is empty if ProductGroupID is, or if no brand is known.
	CanonicalBrand string
}

// IsListed reports whether the shop still lists at least one of the product's offers.
func (l *Listing) IsListed() bool {
	return len(l.Offers) > 0 && l.Offers[0].Listed
}

// IsPublished reports whether the product is listed, and not hidden by the operator.
func (l *Listing) IsPublished() bool {
	return l.IsListed() && !l.Facts.Hidden
}

// ListedOffers returns the prefix of Offers that the shop still lists.
func (l *Listing) ListedOffers() []Offer {
	firstDelisted := slices.IndexFunc(l.Offers, func(offer Offer) bool { return !offer.Listed })
	if firstDelisted < 0 {
		return l.Offers
	}

	return l.Offers[:firstDelisted]
}

// FindOffer returns the offer with variantID, or nil. An empty variantID selects the first offer.
func (l *Listing) FindOffer(variantID string) *Offer {
	index := slices.IndexFunc(l.Offers, func(offer Offer) bool { return variantID == "" || offer.ID == variantID })
	if index < 0 {
		return nil
	}

	return &l.Offers[index]
}

// OfferURL returns the URL at which offer can be bought.
func (l *Listing) OfferURL(offer *Offer) string {
	return BuildVariantURL(l.URL, offer.Link)
}

// Offer is a stored variant. Its PriceState is that of its latest price interval.
type Offer struct {
	Variant
	Number   int       // zero-based within its product; never changes, and is the same in all markets
	Listed   bool      // false after the shop delisted it
	Relisted bool      // the latest price interval began when the shop listed the offer again
	IsAbsent bool      // only other markets ever listed the variant, so the offer has no price and no history
	Since    time.Time // first observation of the current PriceState
	SeenAt   time.Time // last observation of the current PriceState
	Facts    OfferFacts
	MatchID  string // shared with the same item in other shops, or empty
	// ItemFacts is nil unless another shop states a fact about the same item that this offer lacks.
	ItemFacts *ItemFacts
}

// LatestInterval returns the offer's latest price interval.
func (o *Offer) LatestInterval() PriceInterval {
	return PriceInterval{Offer: o.Number, PriceState: o.PriceState, From: o.Since, Until: o.SeenAt}
}

// Period is a time range that includes both ends.
type Period struct{ From, Until time.Time }

// PriceInterval is the period from the first to the last observation of an offer with an unchanged PriceState.
type PriceInterval struct {
	Offer int // Offer.Number
	PriceState
	Period
}

// MaxObservationGap is the maximum time between two observations that still counts as continuous.
// It tolerates a late daily crawl.
const MaxObservationGap = 36 * time.Hour
