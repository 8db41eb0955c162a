package review

import (
	"context"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// maxPeerCount is the number of peers that an entry shows.
const maxPeerCount = 3

// Page is a part of the queue.
type Page struct {
	Entries      []DetailedEntry
	Next         Cursor                   // zero on the last page
	CountsByKind map[model.ReviewKind]int // of the filter without its kind
}

// DetailedEntry is an entry with its evidence.
type DetailedEntry struct {
	Entry
	Peers      []Offer  // a sample of the item's other offers, or of the product's other variants, in the subject's currency
	Categories []string // those that the shop's collections have, if the entry is about a category
}

// GetPage returns at most limit entries after a cursor. It writes nothing, and does not wait for derived data.
func (s *Service) GetPage(ctx context.Context, filter Filter, after Cursor, limit int) (Page, error) {
	resolved, err := s.resolveFilter(ctx, filter)
	if err != nil {
		return Page{}, err
	}

	var page Page

	page.CountsByKind, err = s.catalog.CountOpenReviewEntries(ctx, resolved.ShopIDs)
	if err != nil {
		return Page{}, err
	}

	// Finding that nothing matches would scan the whole index again.
	if len(page.CountsByKind) == 0 || filter.Kind != "" && page.CountsByKind[filter.Kind] == 0 {
		return page, nil
	}

	resolved.After = after
	resolved.Limit = limit + 1

	stored, err := s.catalog.ListOpenReviewEntries(ctx, resolved)
	if err != nil {
		return Page{}, err
	}

	if len(stored) > limit {
		stored = stored[:limit]
		page.Next = newCursor(stored[limit-1])
	}

	entries, err := s.loadEntries(ctx, stored, catalogstore.WithDescription)
	if err != nil {
		return Page{}, err
	}

	for _, entry := range dropRepeatedItems(entries) {
		page.Entries = append(page.Entries, DetailedEntry{Entry: entry})
	}

	if err := s.populateCategories(ctx, page.Entries); err != nil {
		return Page{}, err
	}

	return page, s.populatePeers(ctx, page.Entries)
}

// dropRepeatedItems keeps the first of the entries that one decision settles together.
func dropRepeatedItems(entries []Entry) []Entry {
	type itemKey struct {
		matchID, value string
		kind           model.ReviewKind
	}

	isShown := map[itemKey]bool{}

	return slices.DeleteFunc(entries, func(entry Entry) bool {
		current := itemKey{matchID: entry.Subject.MatchID, value: entry.Value, kind: entry.Kind}
		isRepeated := isShown[current]
		isShown[current] = current.matchID != "" && slices.Contains(judgmentKinds, entry.Kind) && !entry.IsPair()

		return isRepeated
	})
}

func (s *Service) populateCategories(ctx context.Context, entries []DetailedEntry) error {
	namesByCollections := map[string][]string{}

	for i := range entries {
		if entries[i].Field() != model.CategoryField {
			continue
		}

		shop := entries[i].Subject.Listing.Shop
		collections := strings.Join(shop.Collections, " ")

		if namesByCollections[collections] == nil {
			names, err := s.dependencies.Categories.ListCategoryNames(ctx, shop)
			if err != nil {
				return err
			}

			namesByCollections[collections] = names
		}

		entries[i].Categories = namesByCollections[collections]
	}

	return nil
}

// populatePeers reads the prices of all members of the items, but loads only the products of the sample.
func (s *Service) populatePeers(ctx context.Context, entries []DetailedEntry) error {
	var matchIDs []string
	for _, entry := range entries {
		if entry.Subject.MatchID != "" {
			matchIDs = append(matchIDs, entry.Subject.MatchID)
		}
	}

	membersByMatch, err := s.catalog.ListMatchPrices(ctx, matchIDs)
	if err != nil {
		return err
	}

	samples := make([][]catalogstore.MemberPrice, len(entries))

	var numbers []uint32
	for i := range entries {
		samples[i] = entries[i].samplePeers(membersByMatch[entries[i].Subject.MatchID])
		for _, member := range samples[i] {
			numbers = append(numbers, member.Product)
		}
	}

	listings, err := s.loadListings(ctx, numbers, catalogstore.WithoutDescription)
	if err != nil {
		return err
	}

	for i := range entries {
		for _, member := range samples[i] {
			if peer := listings.findOffer(member.Product, member.Offer, hasCurrency(member.Currency)); peer != nil {
				entries[i].Peers = append(entries[i].Peers, *peer)
			}
		}
	}

	return nil
}

// samplePeers returns the peers around the median price. itemMembers are the offers of the subject's item.
func (e *Entry) samplePeers(itemMembers []catalogstore.MemberPrice) []catalogstore.MemberPrice {
	members := itemMembers

	if e.Evidence.Source == validation.SourceVariants {
		members = nil

		for _, offer := range e.Subject.Listing.ListedOffers() {
			members = append(members, catalogstore.MemberPrice{Product: e.Product, Offer: offer.Number, PriceState: offer.PriceState})
		}
	}

	// Each market repeats an offer.
	isShown := map[catalogstore.OfferKey]bool{
		{Product: e.Product, Offer: e.Subject.Number}:                        true,
		{Product: e.Evidence.RelatedProduct, Offer: e.Evidence.RelatedOffer}: true,
	}

	var peers []catalogstore.MemberPrice
	for _, member := range members {
		if member.Currency == e.Subject.Currency && !isShown[member.OfferKey] {
			isShown[member.OfferKey] = true
			peers = append(peers, member)
		}
	}

	slices.SortStableFunc(peers, func(a, b catalogstore.MemberPrice) int { return a.Price.Compare(b.Price) })

	start := max(len(peers)-maxPeerCount, 0) / 2

	return peers[start:min(start+maxPeerCount, len(peers))]
}
