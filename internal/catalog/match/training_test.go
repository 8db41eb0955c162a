package match_test

import (
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

var trainFlag = flag.String("train", "", "write rewording_weights.json from the labeled samples in these comma-separated `directories`")

// subsampleCount is the number of random halves of each sample that are matched as well. They show the model the
// neighbors of a product whose counterpart the other shop does not sell.
const subsampleCount = 4

// TestTrainRewordingModel fits the weights to all samples. It also scores each sample with weights fitted to the others.
func TestTrainRewordingModel(t *testing.T) {
	if *trainFlag == "" {
		t.Skip("-train names no directories")
	}

	directories := strings.Split(*trainFlag, ",")
	samples := make([]*labeledSample, len(directories))
	examplesBySample := make([][]match.Example, len(directories))

	for i, directory := range directories {
		samples[i] = readSample(t, directory)
		examplesBySample[i] = collectExamples(t, samples[i])

		for seed := range uint64(subsampleCount) {
			examplesBySample[i] = append(examplesBySample[i], collectExamples(t, samples[i].selectHalf(seed))...)
		}
	}

	for i, sample := range samples {
		f := newFixture(t, storetest.NewSQLite(t))
		f.matcher.SetWeights(match.FitWeights(slices.Concat(slices.Concat(examplesBySample[:i], examplesBySample[i+1:])...)))
		f.recordSample(sample)

		t.Logf("%s, left out: %v", directories[i], f.scoreOffers(sample.offers))
	}

	encoded, err := match.EncodeWeights(match.FitWeights(slices.Concat(examplesBySample...)))
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, os.WriteFile("rewording_weights.json", encoded, 0o644))
}

func (s *labeledSample) selectHalf(seed uint64) *labeledSample {
	random := rand.New(rand.NewPCG(seed, 0))
	half := &labeledSample{productsByShop: map[string][]model.Product{}, offers: s.offers}

	for _, shopName := range slices.Sorted(maps.Keys(s.productsByShop)) {
		for _, product := range s.productsByShop[shopName] {
			if random.IntN(2) == 0 {
				half.productsByShop[shopName] = append(half.productsByShop[shopName], product)
			}
		}
	}

	return half
}

// observePairs returns the pairs of sample that the matcher scores, and a weight for each two products.
// Their many flavors count less than as many pairs of products.
func (f *fixture) observePairs(sample *labeledSample) ([]match.ObservedPair, map[[2]uint32]float64) {
	var pairs []match.ObservedPair
	weights := map[[2]uint32]float64{}

	f.matcher.ObservePairs(func(pair match.ObservedPair) {
		pairs = append(pairs, pair)
		weights[pair.Products]++
	})

	f.recordSample(sample)
	f.computeMatchIDs()

	for products, pairCount := range weights {
		weights[products] = 1 / math.Sqrt(pairCount)
	}

	return pairs, weights
}

// collectExamples returns the labeled pairs that the matcher scores.
func collectExamples(t *testing.T, sample *labeledSample) []match.Example {
	f := newFixture(t, storetest.NewSQLite(t))
	pairs, weights := f.observePairs(sample)
	labels := f.mapLabels(sample.offers)

	// An offer is a negative example for an item that its shop sells as another offer.
	isSoldByShop := map[[2]string]bool{}
	for _, offer := range sample.offers {
		shopName, _, _ := strings.Cut(offer.key, "/")
		isSoldByShop[[2]string{shopName, offer.label}] = true
	}

	shopNames := map[uint32]string{}
	for key, listing := range f.listListings() {
		shopNames[listing.Number], _, _ = strings.Cut(key, "/")
	}

	var examples []match.Example
	for _, pair := range pairs {
		labelA := labels[catalogstore.OfferKey{Product: pair.Products[0], Offer: pair.Offers[0]}]
		labelB := labels[catalogstore.OfferKey{Product: pair.Products[1], Offer: pair.Offers[1]}]

		hasOtherCounterpart := isSoldByShop[[2]string{shopNames[pair.Products[1]], labelA}] ||
			isSoldByShop[[2]string{shopNames[pair.Products[0]], labelB}]

		if labelA != "" && labelB != "" || hasOtherCounterpart {
			examples = append(examples, match.Example{Features: pair.Features, IsSameProduct: labelA == labelB, Weight: weights[pair.Products]})
		}
	}

	return examples
}

// mapLabels returns the label of each stored one of offers.
func (f *fixture) mapLabels(offers []labeledOffer) map[catalogstore.OfferKey]string {
	labelsByKey := map[string]string{}
	for _, offer := range offers {
		labelsByKey[offer.key] = offer.label
	}

	labels := map[catalogstore.OfferKey]string{}
	for key, listing := range f.listListings() {
		for _, offer := range listing.Offers {
			labels[catalogstore.OfferKey{Product: listing.Number, Offer: offer.Number}] = labelsByKey[key+"/"+offer.ID]
		}
	}

	return labels
}
