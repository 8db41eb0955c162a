package statistics

import (
	"context"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/dutycycle"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// Coverage counts the published offers of goods in one collection, and those of them that have each fact.
type Coverage struct {
	Collection                                           string // empty for all shops
	OfferCount                                           int
	WithQuantity, WithCategory, WithNutrition, WithMatch int
}

// countCoverage returns the counts of all shops, and then those of each collection that has an offer.
func (s *Service) countCoverage(ctx context.Context, limiter *dutycycle.Limiter) ([]Coverage, error) {
	coverageByCollection := map[string]Coverage{}

	err := s.Catalog.ForEachListingBatch(ctx, nil, catalogstore.WithoutDescription, func(listings []*model.Listing) error {
		for _, listing := range listings {
			if !listing.Shop.IsPublic() || !listing.IsPublished() || listing.Facts.NotGoods {
				continue
			}

			for _, collection := range append([]string{""}, listing.Shop.Collections...) {
				if !slices.Contains(listing.Facts.ExcludedCollections, collection) {
					coverageByCollection[collection] = coverageByCollection[collection].addOffers(listing)
				}
			}
		}

		return limiter.Pause(ctx)
	})

	var coverages []Coverage

	for _, collection := range slices.Sorted(maps.Keys(coverageByCollection)) {
		coverage := coverageByCollection[collection]
		coverage.Collection = collection
		coverages = append(coverages, coverage)
	}

	return coverages, err
}

func (c Coverage) addOffers(listing *model.Listing) Coverage {
	offers := listing.ListedOffers()
	c.OfferCount += len(offers)

	if len(listing.Facts.Categories) > 0 {
		c.WithCategory += len(offers)
	}

	for i := range offers {
		offer := &offers[i]

		if offer.Facts.Quantity != nil {
			c.WithQuantity++
		}

		if offer.ResolveNutrition(listing.Facts.Nutrition) != nil {
			c.WithNutrition++
		}

		if offer.MatchID != "" {
			c.WithMatch++
		}
	}

	return c
}
