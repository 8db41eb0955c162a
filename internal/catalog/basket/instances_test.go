package basket

import (
	"fmt"
	"math/rand/v2"

	"github.com/shopwren/shopwren/internal/model"
)

func convertCents(cents int) model.Amount { return model.AmountFromUnits(int64(cents) * 100) }

// instanceFamily describes random inputs. Amounts are in cents.
type instanceFamily struct {
	availability   float64 // the probability that a shop sells an item
	priceSpread    float64 // the largest relative deviation from an item's base price
	thresholdShare float64 // the typical threshold as a share of the sum of the base prices; 0 for none
	termsSpread    float64 // the largest relative deviation of a shop's fee and threshold
	hasOfferFees   bool
	rareItemCount  int // the number of items that only a few shops sell
}

func (f instanceFamily) generateItems(random *rand.Rand, itemCount, shopCount int) []Item {
	vary := func(value, spread float64) int { return int(value * (1 + spread*(2*random.Float64()-1))) }

	items := make([]Item, itemCount)
	basePrices := make([]float64, itemCount)
	baseTotal := 0.0

	for index := range items {
		items[index].Quantity = 1 + random.IntN(2)
		basePrices[index] = float64(300 + random.IntN(2700))
		baseTotal += basePrices[index] * float64(items[index].Quantity)
	}

	for shopIndex := range shopCount {
		offer := Offer{Shop: fmt.Sprintf("shop%03d.example", shopIndex), ShippingCost: convertCents(vary(495, f.termsSpread))}
		if f.thresholdShare > 0 {
			offer.FreeShippingThreshold = convertCents(vary(baseTotal*f.thresholdShare, f.termsSpread))
		}

		for index := range items {
			if random.Float64() >= f.availability && index%shopCount != shopIndex {
				continue
			}

			if f.hasOfferFees {
				offer.ShippingCost = convertCents(vary(495, 0.5))
			}

			offer.Price = convertCents(vary(basePrices[index], f.priceSpread))
			items[index].Offers = append(items[index].Offers, offer)
		}
	}

	for index := range min(f.rareItemCount, itemCount) {
		offers := items[index].Offers
		random.Shuffle(len(offers), func(i, j int) { offers[i], offers[j] = offers[j], offers[i] })
		items[index].Offers = offers[:min(len(offers), 2+random.IntN(4))]
	}

	return items
}

// listWeakBoundFamilies returns the hardest known inputs. Rare items force several orders, and the linear relaxation
// ships a fraction of an order more for free than any plan can, so it rules out few subsets.
func listWeakBoundFamilies() []instanceFamily {
	var families []instanceFamily
	for _, priceSpread := range []float64{0, 0.0005, 0.002, 0.01} {
		for _, thresholdShare := range []float64{0.26, 0.34, 0.41, 0.48, 0.505} {
			for _, rareItemCount := range []int{3, 5} {
				families = append(families, instanceFamily{
					availability:   1,
					priceSpread:    priceSpread,
					thresholdShare: thresholdShare,
					rareItemCount:  rareItemCount,
				})
			}
		}
	}

	return families
}

// listInstanceFamilies includes the hard ones: equal or nearly equal prices, and thresholds that only a few orders reach.
func listInstanceFamilies() []instanceFamily {
	var families []instanceFamily
	for _, availability := range []float64{1, 0.8, 0.6, 0.3} {
		for _, priceSpread := range []float64{0, 0.003, 0.03, 0.25} {
			for _, thresholdShare := range []float64{0, 0.07, 0.15, 0.26, 0.35, 0.55} {
				family := instanceFamily{availability: availability, priceSpread: priceSpread, thresholdShare: thresholdShare}
				families = append(families, family)

				family.termsSpread = 0.4
				families = append(families, family)

				family.hasOfferFees = true
				families = append(families, family)
			}
		}
	}

	return families
}
