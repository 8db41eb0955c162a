package exclusion

import (
	"context"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	maxSampleCount = 50
	// maxInitialSamplesPerShop keeps one shop from filling the samples while others are hit too.
	maxInitialSamplesPerShop = 5
)

// errProductLimit stops the iteration over products.
var errProductLimit = errors.New("the product limit is reached")

// Preview is what a rule applies to among the published offers.
type Preview struct {
	Rule                                model.ExclusionRule // normalized
	OfferCount, ProductCount, ShopCount int
	Samples                             []catalogstore.MatchedOffer // at most one for each product
	IsPartial                           bool                        // more products exist than were evaluated
}

// Preview evaluates a rule without storing it. It reads all products, or those of the rule's shop,
// but only the first productLimit of them if that is positive.
func (s *Service) Preview(ctx context.Context, input model.ExclusionRule, productLimit int) (Preview, error) {
	rule, err := s.normalizeRule(ctx, input)
	if err != nil {
		return Preview{}, err
	}

	preview := Preview{Rule: rule}
	productCountsByShop := map[int64]int{}

	var lastProduct uint32
	var spareSamples []catalogstore.MatchedOffer

	err = s.forEachHit(ctx, rule, productLimit, func(listing *model.Listing, offer *model.Offer) {
		if listing.Facts.Hidden || !listing.Shop.IsPublic() {
			return
		}

		preview.OfferCount++

		if listing.Number == lastProduct {
			return
		}

		lastProduct = listing.Number
		preview.ProductCount++
		productCountsByShop[listing.Shop.ID]++

		samples := &preview.Samples
		if productCountsByShop[listing.Shop.ID] > maxInitialSamplesPerShop {
			samples = &spareSamples
		}

		if len(*samples) < maxSampleCount {
			*samples = append(*samples, catalogstore.MatchedOffer{Listing: listing, Offer: offer})
		}
	})

	preview.IsPartial = errors.Is(err, errProductLimit)
	if err != nil && !preview.IsPartial {
		return Preview{}, err
	}

	spareCount := min(len(spareSamples), maxSampleCount-len(preview.Samples))
	preview.Samples = append(preview.Samples, spareSamples[:spareCount]...)
	preview.ShopCount = len(productCountsByShop)

	return preview, s.loadDetails(ctx, preview.Samples)
}

// loadDetails replaces samples with offers that have their URLs and matches, which the scan omits.
func (s *Service) loadDetails(ctx context.Context, samples []catalogstore.MatchedOffer) error {
	numbers := make([]uint32, len(samples))
	for i, sample := range samples {
		numbers[i] = sample.Listing.Number
	}

	listings, err := s.store.ListListings(ctx, numbers, catalogstore.WithoutDescription)

	for _, listing := range listings {
		sample := &samples[slices.Index(numbers, listing.Number)]

		for _, view := range listing.ListMarkets() {
			if offer := view.FindOffer(sample.Offer.ID); offer != nil && view.Shop.MarketID == sample.Listing.Shop.MarketID {
				*sample = catalogstore.MatchedOffer{Listing: view, Offer: offer}
			}
		}
	}

	return err
}

// forEachHit calls visit for each listed offer, in each market, to which rule applies. The products are in ascending order.
// If productLimit is positive and more products exist, it stops after that many and returns errProductLimit.
func (s *Service) forEachHit(ctx context.Context, rule model.ExclusionRule, productLimit int, visit func(*model.Listing, *model.Offer)) error {
	products, err := s.selectProducts(ctx, rule.Shop)
	if err != nil {
		return err
	}

	rules := validation.NewRuleSet(rule)
	productCount := 0

	return s.store.ForEachListingBatch(ctx, products, catalogstore.WithoutDetails, func(listings []*model.Listing) error {
		for _, listing := range listings {
			productCount++
			if productLimit > 0 && productCount > productLimit {
				return errProductLimit
			}

			for _, view := range listing.ListMarkets() {
				for i := range view.ListedOffers() {
					if rules.Excludes(view, &view.Offers[i]) {
						visit(view, &view.Offers[i])
					}
				}
			}
		}

		return nil
	})
}

// selectProducts returns nil for all products. A removed shop cannot be looked up, but may be restored.
func (s *Service) selectProducts(ctx context.Context, shopName string) (*roaring.Bitmap, error) {
	shop, err := s.store.GetShop(ctx, shopName)
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	return s.store.ListProductNumbers(ctx, shop.ID)
}
