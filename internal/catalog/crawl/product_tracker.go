package crawl

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// productTracker records what a crawl observes about each product. It stores product text page by page, and buffers
// offers until the end of the crawl, when an anomaly can be quarantined. A first crawl has no earlier prices to
// compare with, so it stores offers at once. All bitmaps contain product numbers.
type productTracker struct {
	store     productStore
	memory    *memoryAccount
	lease     db.Lease
	shop      *model.Shop // the market
	crawledAt time.Time

	knownProducts    map[string]model.KnownProduct
	isMapShared      bool // an adapter reads knownProducts, so a write must copy it first
	isFirstCrawl     bool
	previouslyListed *roaring.Bitmap
	withheld         *roaring.Bitmap // their pages require a password, so they count as missing

	textPrecedence *roaring.Bitmap // their text is supplied by an earlier market
	hasSharedIDs   bool            // see platform.MarketTraits

	seen          *roaring.Bitmap
	skipped       *roaring.Bitmap // exist but were not read, so they are neither seen nor missing
	withdrawn     *roaring.Bitmap // marked as not public, or without an ID of their own, so they are delisted without confirmation
	pendingOffers map[uint32]catalogstore.ObservedOffers

	provisional     map[uint32]provisionalProduct
	displaced       map[uint32]string // the IDs of stored products that a provisional product also has
	identityChanges map[uint32]catalogstore.IdentityChange

	malformedCount        int
	firstMalformedMessage string
	hasMalformedWithoutID bool // any missing product may be that malformed product

	// storeErr distinguishes a database failure from a failure of the shop.
	storeErr error
}

func loadProductTracker(ctx context.Context, run *crawlRun) (*productTracker, error) {
	knownProducts, err := run.Catalog.GetKnownProducts(ctx, run.shop)
	if err != nil {
		return nil, err
	}

	run.memory.reserveKnownProducts(len(knownProducts))

	withheld, err := run.Catalog.ListWithheldProducts(ctx, run.shop.ID)
	if err != nil {
		return nil, err
	}

	textPrecedence, err := loadTextPrecedence(ctx, run.Catalog, run.shop)
	if err != nil {
		return nil, err
	}

	listedNumbers := make([]uint32, 0, len(knownProducts))

	for id, product := range knownProducts {
		if product.IsListed {
			listedNumbers = append(listedNumbers, product.Number)
		}

		if withheld.Contains(product.Number) {
			product.IsWithheld = true
			knownProducts[id] = product
		}
	}

	slices.Sort(listedNumbers) // an insertion in the middle of a bitmap moves the later numbers

	return &productTracker{
		store:            run.Catalog,
		memory:           run.memory,
		lease:            run.lease,
		shop:             run.shop,
		textPrecedence:   textPrecedence,
		crawledAt:        run.startedAt,
		knownProducts:    knownProducts,
		isFirstCrawl:     len(knownProducts) == 0 && run.shop.IsOriginalMarket(),
		previouslyListed: roaring.BitmapOf(listedNumbers...),
		withheld:         withheld,
		seen:             roaring.New(),
		skipped:          roaring.New(),
		withdrawn:        roaring.New(),
		pendingOffers:    map[uint32]catalogstore.ObservedOffers{},
		provisional:      map[uint32]provisionalProduct{},
		displaced:        map[uint32]string{},
		identityChanges:  map[uint32]catalogstore.IdentityChange{},
	}, nil
}

// snapshotKnownProducts returns the known products as input for an adapter. Saving pages does not modify the result.
func (t *productTracker) snapshotKnownProducts() map[string]model.KnownProduct {
	t.isMapShared = true
	return t.knownProducts
}

// markChanged records the number of a product whose text was stored in this crawl.
func (t *productTracker) markChanged(id string, number uint32) {
	if t.isMapShared {
		t.knownProducts = maps.Clone(t.knownProducts)
		t.isMapShared = false
	}

	t.knownProducts[id] = model.KnownProduct{Number: number, IsWithheld: t.withheld.Contains(number)}
	t.seen.Add(number)
}

func (t *productTracker) isUnchanged(id string, fingerprint uint64) bool {
	return t.knownProducts[id].IsUnchanged(fingerprint)
}

func (t *productTracker) markUnchanged(id string) {
	product := t.knownProducts[id]
	if !product.IsWithheld {
		t.seen.Add(product.Number)
	}
}

func (t *productTracker) markMalformed(product platform.MalformedProduct) {
	t.markSkipped(product.ID)
	t.malformedCount++

	if product.ID == "" {
		t.hasMalformedWithoutID = true
	}

	if t.malformedCount > 1 {
		return
	}

	t.firstMalformedMessage = product.Err.Error()
	if product.ID != "" {
		t.firstMalformedMessage = fmt.Sprintf("id %s: %v", product.ID, product.Err)
	}
}

func (t *productTracker) markSkipped(id string) {
	if product, ok := t.knownProducts[id]; ok {
		t.skipped.Add(product.Number)
	}
}

func (t *productTracker) markWithdrawn(id string) {
	product := t.knownProducts[id]
	if product.IsListed {
		t.withdrawn.Add(product.Number)
		t.seen.Remove(product.Number)
	}
}

// savePage stores the new and changed products of a page, if any, and reserves the memory that the page has added.
func (t *productTracker) savePage(ctx context.Context, changed []platform.Item) error {
	pendingOfferBytes := 0

	if len(changed) > 0 {
		saveBytes := estimateSaveBytes(changed)

		t.memory.reservation.Reserve(saveBytes)
		defer t.memory.reservation.Reserve(-saveBytes)

		// A denied reservation cancels ctx.
		if err := ctx.Err(); err != nil {
			return err
		}

		page := t.buildPage(changed)

		provisionalByIndex, err := t.assignRows(ctx, page)
		if err != nil {
			t.storeErr = err
			return err
		}

		for i := range page {
			page[i].KeepsText = t.textPrecedence.Contains(page[i].Number)
		}

		t.storeErr = t.store.SaveProductPage(ctx, t.lease, t.shop.ID, t.crawledAt, page)
		if t.storeErr != nil {
			return t.storeErr
		}

		pendingOfferBytes = t.markSaved(page, changed)

		for i, product := range provisionalByIndex {
			product.number = page[i].Number
			t.provisional[product.number] = product
			pendingOfferBytes += estimateProvisionalBytes(&changed[i])
		}
	}

	return t.memory.reservePage(len(t.knownProducts)+t.malformedCount, pendingOfferBytes)
}

func (t *productTracker) buildPage(changed []platform.Item) []catalogstore.PageProduct {
	page := make([]catalogstore.PageProduct, len(changed))

	for i := range changed {
		item := &changed[i]
		page[i] = catalogstore.PageProduct{Product: &item.Product, Number: t.knownProducts[item.ID].Number}

		if !t.shop.IsOriginalMarket() {
			page[i].FurtherMarketID = t.shop.MarketID
		}

		if t.isFirstCrawl && page[i].Number == 0 {
			page[i].Listed = true
			page[i].Fingerprint = item.Fingerprint
		}
	}

	return page
}

// markSaved records the products of a stored page, and returns the size of the offers that it buffered.
func (t *productTracker) markSaved(page []catalogstore.PageProduct, changed []platform.Item) int {
	pendingOfferBytes := 0

	for i, product := range page {
		t.markChanged(changed[i].ID, product.Number)

		if !product.Listed {
			cloneVariantStrings(product.Variants)

			observed := catalogstore.ObservedOffers{ProductID: changed[i].ID, Fingerprint: changed[i].Fingerprint, Variants: product.Variants}
			if product.FurtherMarketID != 0 {
				observed.ProductURL = strings.Clone(product.URL)
			}

			t.pendingOffers[product.Number] = observed
			pendingOfferBytes += platform.EstimateVariantBytes(product.Variants) + len(observed.ProductURL)
		}
	}

	return pendingOfferBytes
}

// cloneVariantStrings clones the strings of variants in place, so that they do not retain the decoder's larger buffers.
func cloneVariantStrings(variants []model.Variant) {
	for i := range variants {
		variant := &variants[i]
		for _, text := range [...]*string{&variant.ID, &variant.Name, &variant.Link, &variant.SKU, &variant.GTIN} {
			*text = strings.Clone(*text)
		}
	}
}

func (t *productTracker) seenCount() int { return int(t.seen.GetCardinality()) }

// findMissingProducts returns the listed products that this crawl did not encounter.
func (t *productTracker) findMissingProducts() *roaring.Bitmap {
	return roaring.AndNot(t.previouslyListed, roaring.Or(t.seen, t.skipped))
}

// buildOfferUpdates returns the updates for the changed and the delisted products, and statistics of their price changes.
func (t *productTracker) buildOfferUpdates(
	ctx context.Context,
	delisted *roaring.Bitmap,
) ([]catalogstore.OfferUpdate, *priceChangeStats, error) {
	affected := delisted.Clone()
	for number := range t.pendingOffers {
		affected.Add(number)
	}

	storedOffers, err := t.loadStoredOffers(ctx, affected)
	if err != nil {
		return nil, nil, err
	}

	stats := &priceChangeStats{productCount: int(t.seen.AndCardinality(t.previouslyListed))}
	updates := make([]catalogstore.OfferUpdate, 0, len(storedOffers))

	for number := range roaring.Values(affected) {
		observed := t.pendingOffers[number]
		t.reassignOfferIDs(number, storedOffers[number], observed)

		offers, closedIntervals := model.MergeOffers(storedOffers[number], observed.Variants, t.crawledAt)

		updates = append(updates, catalogstore.OfferUpdate{
			Product:         number,
			Fingerprint:     observed.Fingerprint,
			Offers:          offers,
			ClosedIntervals: closedIntervals,
			ID:              observed.ProductID,
			URL:             observed.ProductURL,
		})

		stats.addProduct(number, storedOffers[number], offers)
	}

	return updates, stats, nil
}

// describeMalformedProducts returns a part of the crawl's reason, or "" if no product was malformed.
func (t *productTracker) describeMalformedProducts() string {
	switch t.malformedCount {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("one malformed product was left as it was (%s)", t.firstMalformedMessage)
	default:
		return fmt.Sprintf("%d malformed products were left as they were (the first: %s)", t.malformedCount, t.firstMalformedMessage)
	}
}
