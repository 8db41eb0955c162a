package enrich

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// peerCache is a write-back cache of price distributions and validation states.
// It must be flushed before a checkpoint. After an interruption, the pass repeats the work that was not flushed.
type peerCache struct {
	store         ValidationStore
	distributions map[model.PeerGroupID]*validation.Distribution
	update        catalogstore.ValidationUpdate
	// possiblyAffected are the products whose peers changed in a way that matters only to a suspect.
	possiblyAffected *roaring.Bitmap
}

func newPeerCache(store ValidationStore) *peerCache {
	return &peerCache{
		store:         store,
		distributions: map[model.PeerGroupID]*validation.Distribution{},
		update: catalogstore.ValidationUpdate{
			States:           map[uint32]model.ValidationState{},
			Histograms:       map[model.PeerGroupID]*model.PriceHistogram{},
			AffectedProducts: roaring.New(),
		},
		possiblyAffected: roaring.New(),
	}
}

// replaceSamples moves products from their stored samples to those in samplesByProduct, loads the distributions of
// both, and records the other products whose verdicts that changes. It returns the stored states.
// The caller must validate products, and a pass may replace a product's samples only once between two flushes.
func (c *peerCache) replaceSamples(
	ctx context.Context, products *roaring.Bitmap, samplesByProduct map[uint32][]model.PriceSample,
) (map[uint32]model.ValidationState, error) {
	states, err := c.store.GetValidationStates(ctx, products)
	if err != nil {
		return nil, err
	}

	var samples []model.PriceSample
	for product := range roaring.Values(products) {
		samples = append(samples, states[product].Samples...)
		samples = append(samples, samplesByProduct[product]...)
	}

	if err := c.loadDistributions(ctx, samples); err != nil {
		return nil, err
	}

	changedGroups := map[model.PeerGroupID]bool{}
	for product := range roaring.Values(products) {
		for _, sample := range subtractSamples(states[product].Samples, samplesByProduct[product]) {
			c.distributions[sample.Group].RemoveSample(sample.Bucket, product)
			changedGroups[sample.Group] = true
		}

		for _, sample := range subtractSamples(samplesByProduct[product], states[product].Samples) {
			c.distributions[sample.Group].AddSample(sample.Bucket, product)
			changedGroups[sample.Group] = true
		}
	}

	for group := range changedGroups {
		c.update.Histograms[group] = c.distributions[group].PriceHistogram
		c.distributions[group].VisitChangedVerdicts(c.markAffected)
	}

	c.update.AffectedProducts.AndNot(products)
	c.possiblyAffected.AndNot(products)

	return states, nil
}

// subtractSamples returns those of samples that are not in the sorted list excluded.
func subtractSamples(samples, excluded []model.PriceSample) []model.PriceSample {
	if len(excluded) == 0 {
		return samples
	}

	return slices.DeleteFunc(slices.Clone(samples), func(sample model.PriceSample) bool {
		_, isExcluded := slices.BinarySearchFunc(excluded, sample, model.PriceSample.Compare)
		return isExcluded
	})
}

func (c *peerCache) markAffected(products []uint32, isDecisive bool) {
	if isDecisive {
		c.update.AffectedProducts.AddMany(products)
	} else {
		c.possiblyAffected.AddMany(products)
	}
}

func (c *peerCache) loadDistributions(ctx context.Context, samples []model.PriceSample) error {
	var missingGroups []model.PeerGroupID
	for _, sample := range samples {
		if c.distributions[sample.Group] == nil {
			missingGroups = append(missingGroups, sample.Group)
		}
	}

	if len(missingGroups) == 0 {
		return nil
	}

	slices.Sort(missingGroups)

	histograms, err := c.store.GetPriceHistograms(ctx, slices.Compact(missingGroups))
	if err != nil {
		return err
	}

	for group, histogram := range histograms {
		c.distributions[group] = validation.NewDistribution(group, histogram)
	}

	return nil
}

func (c *peerCache) replaceState(product uint32, stored, state model.ValidationState) {
	if !state.Equal(stored) {
		c.update.States[product] = state
	}
}

// isFull bounds the memory of the cache.
func (c *peerCache) isFull() bool {
	const maxDistributionCount = 100_000

	return len(c.update.States) >= checkpointProductCount || len(c.distributions) >= maxDistributionCount
}

// flush stores the changes and empties the cache. It reports whether other products must be validated again.
func (c *peerCache) flush(ctx context.Context, lease db.Lease) (hasAffectedProducts bool, err error) {
	update := c.update
	possiblyAffected := c.possiblyAffected
	*c = *newPeerCache(c.store)

	if len(update.States) == 0 {
		return false, nil
	}

	for product, state := range update.States {
		if possiblyAffected.CheckedRemove(product) && state.IsSuspect {
			update.AffectedProducts.Add(product)
		}
	}

	suspects, err := c.store.FilterSuspectProducts(ctx, possiblyAffected)
	if err != nil {
		return false, err
	}

	update.AffectedProducts.Or(suspects)

	return !update.AffectedProducts.IsEmpty(), c.store.SaveValidationUpdate(ctx, lease, update)
}
