package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
)

// statusTargetKind is the kind of state in the log of changes. Its id is that of an entry.
const statusTargetKind = "review_status"

// loadStatus returns "" for an entry that no longer exists.
func (s *Service) loadStatus(ctx context.Context, targetID string) (model.ReviewStatus, error) {
	ids, err := parseTargetID(targetID)
	if err != nil {
		return "", err
	}

	entries, err := s.catalog.ListReviewEntries(ctx, ids)
	if err != nil || len(entries) == 0 {
		return "", err
	}

	return entries[0].Status, nil
}

func (s *Service) restoreStatus(ctx context.Context, targetID string, status model.ReviewStatus) error {
	ids, err := parseTargetID(targetID)
	if err != nil {
		return err
	}

	return s.catalog.SaveReviewStatus(ctx, ids, status)
}

func parseTargetID(targetID string) ([]int64, error) {
	id, err := strconv.ParseInt(targetID, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("parse review entry id %q: %w", targetID, err)
	}

	return []int64{id}, nil
}

// expandToItems returns the sorted ids of entries, and of the open entries with the same kind and value in their items.
// What one shop states about its own offer, such as a tag, says nothing about the others.
func (s *Service) expandToItems(ctx context.Context, entries []*Entry) ([]int64, error) {
	isSelected := map[int64]bool{}
	entriesByMatch := map[string][]*Entry{}

	for _, entry := range entries {
		isSelected[entry.ID] = true

		for _, offer := range entry.ListCoveredOffers() {
			if offer.MatchID != "" && slices.Contains(judgmentKinds, entry.Kind) {
				entriesByMatch[offer.MatchID] = append(entriesByMatch[offer.MatchID], entry)
			}
		}
	}

	membersByMatch, err := s.catalog.ListMatchPrices(ctx, slices.Collect(maps.Keys(entriesByMatch)))
	if err != nil {
		return nil, err
	}

	products := roaring.New()
	peerKeys := map[model.ReviewKey]bool{}

	for matchID, members := range membersByMatch {
		for _, member := range members {
			products.Add(member.Product)

			for _, entry := range entriesByMatch[matchID] {
				peerKeys[model.ReviewKey{Product: member.Product, Offer: member.Offer, Kind: entry.Kind, Value: entry.Value}] = true
				peerKeys[model.ReviewKey{Product: member.Product, Offer: model.AllOffers, Kind: entry.Kind, Value: entry.Value}] = true
			}
		}
	}

	peerEntries, err := s.catalog.GetReviewEntriesByKey(ctx, products, judgmentKinds)
	if err != nil {
		return nil, err
	}

	for key, entry := range peerEntries {
		if peerKeys[key] && entry.Status == model.ReviewOpen {
			isSelected[entry.ID] = true
		}
	}

	return slices.Sorted(maps.Keys(isSelected)), nil
}
