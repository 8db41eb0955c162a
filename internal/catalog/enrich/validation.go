package enrich

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// validationBatch is the validation of one batch of listings. Its results are in the Facts of their offers.
type validationBatch struct {
	listings []*model.Listing
	products *roaring.Bitmap
	queue    validation.Queue
	// expiryByProduct holds the next best-before dates. It is nil if the listings are not screened again.
	expiryByProduct map[uint32]time.Time
}

// startValidation loads the review entries of the given kinds, which finishValidation replaces.
func (p *derivationPass) startValidation(
	ctx context.Context, listings []*model.Listing, kinds ...model.ReviewKind,
) (*validationBatch, error) {
	batch := &validationBatch{listings: listings, products: roaring.New()}
	for _, listing := range listings {
		batch.products.Add(listing.Number)
	}

	var err error
	batch.queue.Stored, err = p.stores.Catalog.GetReviewEntriesByKey(ctx, batch.products, kinds)

	return batch, err
}

// finishValidation finds the outliers among screened listings, and stores the review entries.
func (p *derivationPass) finishValidation(ctx context.Context, batch *validationBatch) error {
	samplesByProduct := make(map[uint32][]model.PriceSample, len(batch.listings))
	for _, listing := range batch.listings {
		samplesByProduct[listing.Number] = validation.ListSamples(listing)
	}

	storedStates, err := p.peers.replaceSamples(ctx, batch.products, samplesByProduct)
	if err != nil {
		return err
	}

	histories, err := p.loadHistories(ctx, batch.listings)
	if err != nil {
		return err
	}

	for _, listing := range batch.listings {
		rules, err := p.getShopRules(listing.Shop)
		if err != nil {
			return err
		}

		var suspicion validation.Suspicion
		for _, view := range listing.ListMarkets() {
			peers := validation.Peers{Distributions: p.peers.distributions, GetHistory: histories[view].FilterByOffer}
			result := validation.FindOutliers(validation.Product{Listing: view, Rules: &rules.validation}, peers, &batch.queue)

			suspicion.IsSuspect = suspicion.IsSuspect || result.IsSuspect
			suspicion.IsUnconfirmed = suspicion.IsUnconfirmed || result.IsUnconfirmed
		}

		stored := storedStates[listing.Number]
		state := model.ValidationState{Samples: samplesByProduct[listing.Number], IsSuspect: suspicion.IsSuspect, ShopID: listing.Shop.ID}

		switch {
		case suspicion.IsUnconfirmed:
			state.RecheckAt = listing.AddedAt // any constant in the past, so that an unchanged result costs no write
		case batch.expiryByProduct == nil:
			state.RecheckAt = stored.RecheckAt
		default:
			state.RecheckAt = batch.expiryByProduct[listing.Number]
		}

		p.peers.replaceState(listing.Number, stored, state)
	}

	p.validatedProducts.Or(batch.products)
	batch.queue.KeepDecisions(batch.listings)

	return p.stores.Catalog.ReplaceReviewEntries(ctx, p.lease, batch.queue.Stored, batch.queue.Entries)
}

// loadHistories returns the history of each market's view of listings. It omits products whose prices never changed.
func (p *derivationPass) loadHistories(ctx context.Context, listings []*model.Listing) (map[*model.Listing]catalogstore.History, error) {
	listings, err := p.stores.Catalog.FilterListingsWithHistory(ctx, listings)
	if err != nil {
		return nil, err
	}

	historiesByView := map[*model.Listing]catalogstore.History{}
	for views := range model.GroupByMarket(listings) {
		histories, err := p.stores.Catalog.GetHistories(ctx, views)
		if err != nil {
			return nil, err
		}

		for _, view := range views {
			historiesByView[view] = histories[view.Number]
		}
	}

	return historiesByView, nil
}

// forEachBatch calls validate with batches of products, removes the samples of the deleted ones, and flushes the peers.
func (p *derivationPass) forEachBatch(
	ctx context.Context, products *roaring.Bitmap, depth catalogstore.LoadDepth, validate func(context.Context, []*model.Listing) error,
) error {
	err := p.stores.Catalog.ScanListings(ctx, products, depth, func(listings []*model.Listing) error {
		if err := validate(ctx, listings); err != nil || !p.peers.isFull() {
			return err
		}

		return p.flushPeers(ctx)
	})
	if err != nil {
		return err
	}

	if deleted := roaring.AndNot(products, p.validatedProducts); !deleted.IsEmpty() {
		storedStates, err := p.peers.replaceSamples(ctx, deleted, nil)
		if err != nil {
			return err
		}

		for product, stored := range storedStates {
			p.peers.replaceState(product, stored, model.ValidationState{})
		}
	}

	return p.flushPeers(ctx)
}

func (p *derivationPass) flushPeers(ctx context.Context) error {
	hasAffectedProducts, err := p.peers.flush(ctx, p.lease)
	p.hasAffectedProducts = p.hasAffectedProducts || hasAffectedProducts

	return err
}

// revalidateBatch finds the outliers among listings whose peers changed. It derives no facts.
func (p *derivationPass) revalidateBatch(ctx context.Context, listings []*model.Listing) error {
	batch, err := p.startValidation(ctx, listings, validation.OutlierKind)
	if err != nil {
		return err
	}

	if err := p.finishValidation(ctx, batch); err != nil {
		return err
	}

	var changedListings []*model.Listing
	for _, listing := range listings {
		offerFacts, marketFacts := listing.CollectOfferFacts()
		if !slices.Equal(offerFacts, listing.Facts.Offers) || !maps.EqualFunc(marketFacts, listing.Facts.Markets, slices.Equal) {
			listing.Facts.Offers = offerFacts
			listing.Facts.Markets = marketFacts
			changedListings = append(changedListings, listing)
		}
	}

	return p.stores.Catalog.SaveFacts(ctx, p.lease, changedListings)
}
