package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const outOfBoundsKind = model.ReviewKind(model.ExcludedOutOfBounds)

// judgmentKinds are the kinds that the catalog cannot settle by itself, the most urgent first.
var judgmentKinds = []model.ReviewKind{
	validation.OutlierKind,
	outOfBoundsKind,
	model.ReviewQuantityConflict,
	model.ReviewItemConflict,
	model.ReviewDoubtfulMatch,
	model.ReviewMissingCategory,
	model.ReviewMissingQuantity,
	model.ReviewMissingNutrition,
}

// Kinds are all kinds of entry, the most urgent first. The last ones are exclusions for what a shop states itself.
var Kinds = slices.Concat(judgmentKinds, slices.DeleteFunc(slices.Clone(validation.ExclusionKinds), func(kind model.ReviewKind) bool {
	return slices.Contains(judgmentKinds, kind)
}))

// Offer is an offer with the view of its product in one market.
type Offer struct {
	Listing *model.Listing
	*model.Offer
}

// Key returns the key of the offer.
func (o Offer) Key() model.ProductKey {
	return model.ProductKey{Shop: o.Listing.Shop.Name, Product: o.Listing.ID, Variant: o.ID}
}

// Nutrition returns the nutrition of the offer's flavor or product, or nil.
func (o Offer) Nutrition() *model.Nutrition {
	return o.ResolveNutrition(o.Listing.Facts.Nutrition)
}

// Entry is a review entry with the offers to which it applies.
type Entry struct {
	model.ReviewEntry
	Key     model.ProductKey // Variant is empty if the entry applies to the whole product
	Subject Offer            // for a whole product, its first offer
	Related *Offer           // the other side of a conflict or of a doubtful match; nil if it is no longer public
}

// IsPair reports whether the entry asks if its two offers are the same item.
func (e *Entry) IsPair() bool {
	return e.Kind == model.ReviewDoubtfulMatch || e.isConflictAbout(model.GTINConflictPrefix)
}

func (e *Entry) isConflictAbout(prefix string) bool {
	return e.Kind == model.ReviewItemConflict && strings.HasPrefix(e.Value, prefix)
}

// Field returns the fact whose correction can resolve the entry, or "".
func (e *Entry) Field() model.CorrectionField {
	switch {
	case e.IsPair():
		return ""
	case e.isConflictAbout(model.QuantityConflictPrefix):
		return model.QuantityField
	case e.Kind == model.ReviewMissingCategory, e.isConflictAbout(model.CategoryConflictPrefix):
		return model.CategoryField
	case e.Kind == model.ReviewMissingNutrition, e.Kind == model.ReviewItemConflict:
		return model.NutritionField
	case slices.Contains(judgmentKinds, e.Kind), e.Evidence.Source == validation.SourceQuantity:
		return model.QuantityField
	default:
		return ""
	}
}

// CanAccept reports whether the entry has a value to confirm, which that of a missing fact does not.
func (e *Entry) CanAccept() bool {
	return e.Kind != model.ReviewMissingCategory && e.Kind != model.ReviewMissingQuantity && e.Kind != model.ReviewMissingNutrition
}

// ListChoices returns the conflicting values as those of a Decision: the entry's own, and then the other.
func (e *Entry) ListChoices() []string {
	for _, prefix := range []string{model.QuantityConflictPrefix, model.CategoryConflictPrefix} {
		if e.isConflictAbout(prefix) {
			return []string{strings.TrimPrefix(e.Value, prefix), strings.TrimPrefix(e.Evidence.Expected, prefix)}
		}
	}

	switch {
	case e.Kind == model.ReviewQuantityConflict:
		return []string{e.Value, e.Evidence.Expected}
	case e.Field() == model.NutritionField && e.Related != nil && e.Subject.Nutrition() != nil && e.Related.Nutrition() != nil:
		return []string{facts.FormatNutrition(e.Subject.Nutrition()), facts.FormatNutrition(e.Related.Nutrition())}
	default:
		return nil
	}
}

// ListCoveredOffers returns the subject, and the other offers of its product to which the entry applies.
func (e *Entry) ListCoveredOffers() []Offer {
	covered := []Offer{e.Subject}
	listing := e.Subject.Listing

	for i := range listing.ListedOffers() {
		offer := &listing.Offers[i]

		sharesQuantity := e.Kind == model.ReviewMissingQuantity && offer.Price == e.Subject.Price && validation.LacksQuantity(offer)
		if offer != e.Subject.Offer && (e.Offer == model.AllOffers || sharesQuantity) {
			covered = append(covered, Offer{Listing: listing, Offer: offer})
		}
	}

	return covered
}

// loadEntries omits the entries whose product is no longer public.
func (s *Service) loadEntries(ctx context.Context, stored []model.ReviewEntry, depth catalogstore.LoadDepth) ([]Entry, error) {
	var numbers []uint32
	for _, entry := range stored {
		numbers = append(numbers, entry.Product)
		if entry.Evidence.RelatedProduct != 0 {
			numbers = append(numbers, entry.Evidence.RelatedProduct)
		}
	}

	listings, err := s.loadListings(ctx, numbers, depth)
	if err != nil {
		return nil, err
	}

	entries := make([]Entry, 0, len(stored))
	for _, entry := range stored {
		subject := listings.findOffer(entry.Product, entry.Offer, func(offer *model.Offer) bool {
			return entry.Kind != validation.OutlierKind || validation.FormatMoney(offer.Price, offer.Currency) == entry.Value
		})
		if subject == nil {
			continue
		}

		key := subject.Key()
		if entry.Offer == model.AllOffers {
			key.Variant = ""
		}

		related := listings.findOffer(entry.Evidence.RelatedProduct, entry.Evidence.RelatedOffer, hasCurrency(subject.Currency))
		entries = append(entries, Entry{ReviewEntry: entry, Key: key, Subject: *subject, Related: related})
	}

	return entries, nil
}

// listingMap holds listings by product number.
type listingMap map[uint32]*model.Listing

func (s *Service) loadListings(ctx context.Context, numbers []uint32, depth catalogstore.LoadDepth) (listingMap, error) {
	listings, err := s.catalog.ListListings(ctx, numbers, depth)
	if err != nil {
		return nil, err
	}

	listingsByNumber := make(listingMap, len(listings))
	for _, listing := range listings {
		if !listing.Shop.IsExcluded() {
			listingsByNumber[listing.Number] = listing
		}
	}

	return listingsByNumber, nil
}

// findOffer returns the offer in the first market that lists it and satisfies isPreferred, else in the first market, else nil.
func (m listingMap) findOffer(product uint32, offerNumber int, isPreferred func(*model.Offer) bool) *Offer {
	listing := m[product]
	if listing == nil {
		return nil
	}

	hasNumber := func(offer model.Offer) bool { return offerNumber == model.AllOffers || offer.Number == offerNumber }

	var fallback *Offer

	for _, view := range slices.Concat([]*model.Listing{listing}, listing.Markets) {
		index := slices.IndexFunc(view.Offers, hasNumber)
		if index < 0 {
			continue
		}

		offer := &Offer{Listing: view, Offer: &view.Offers[index]}
		if offer.Listed && isPreferred(offer.Offer) {
			return offer
		}

		fallback = cmp.Or(fallback, offer)
	}

	return fallback
}

func hasCurrency(currency model.Currency) func(*model.Offer) bool {
	return func(offer *model.Offer) bool { return offer.Currency == currency }
}
