package enrich

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// checkpointProductCount is the number of products after which a pass over whole shops saves its progress.
// It limits the work that is repeated after an interruption.
const checkpointProductCount = 20_000

// derivedReviewKinds are the kinds of review entries that deriving a product replaces.
var derivedReviewKinds = append([]model.ReviewKind{model.ReviewQuantityConflict}, validation.ReviewKinds...)

// derivationPass is one run over the backlog. Its lease makes it the only writer of facts.
type derivationPass struct {
	*Enricher
	lease          db.Lease
	activeSettings *config.Config
	deriver        facts.Deriver
	rulesByShopID  map[int64]*shopRules // a shop's rules are fixed at their first use in the pass

	screener            validation.Screener
	peers               *peerCache
	validatedProducts   *roaring.Bitmap
	hasAffectedProducts bool // the pass changed the peers of products that it did not validate afterward
}

func (e *Enricher) newPass(lease db.Lease) *derivationPass {
	return &derivationPass{
		Enricher:          e,
		lease:             lease,
		rulesByShopID:     map[int64]*shopRules{},
		peers:             newPeerCache(e.stores.Catalog),
		validatedProducts: roaring.New(),
	}
}

// processBacklog derives all pending facts and then advances the cursor.
func (p *derivationPass) processBacklog(ctx context.Context) error {
	pending, err := p.stores.Changes.GetPendingChanges(ctx, ConsumerName, db.ProductsChanged)
	if err != nil {
		return err
	}

	withNewPeers, err := p.stores.Changes.GetPendingChanges(ctx, ConsumerName, db.MatchesChanged, db.PeersChanged)
	if err != nil {
		return err
	}

	dueProducts, err := p.stores.Catalog.ListProductsToRecheck(ctx, slices.Collect(maps.Keys(pending.Shops)), p.stores.DB.Now())
	if err != nil {
		return err
	}

	pending.Products.Or(dueProducts)

	settings, newSnapshot, err := p.resolvePendingSettings(ctx)
	if err != nil {
		return err
	}

	glossary, err := title.NewGlossary(settings.Vocabulary)
	if err != nil {
		return err
	}

	p.activeSettings = settings
	p.deriver.SetGlossary(glossary)

	// The rules are read after the pending changes, which include the products that a changed rule affects.
	exclusionRules, err := p.stores.Catalog.ListExclusionRules(ctx)
	if err != nil {
		return err
	}

	p.screener.ExclusionRules = validation.NewRuleSet(exclusionRules...)

	if newSnapshot != "" {
		if err := p.stores.Changes.MarkAllShopsPending(ctx, pending); err != nil {
			return err
		}
	}

	if err := p.deriveShopsWithNewRules(ctx, pending); err != nil {
		return err
	}

	if err := p.deriveProducts(ctx, pending.Products); err != nil {
		return err
	}

	withNewPeers.Products.AndNot(p.validatedProducts)

	if err := p.forEachBatch(ctx, withNewPeers.Products, catalogstore.WithoutDescription, p.revalidateBatch); err != nil {
		return err
	}

	if err := p.stores.Catalog.SaveFactsCheckpoint(ctx, p.lease, ConsumerName, pending.Position, newSnapshot); err != nil {
		return err
	}

	if newSnapshot != "" {
		p.startSettingsCooldown()
	}

	return nil
}

// deriveShopsWithNewRules derives all products of the pending shops whose rules changed,
// and removes those products from pending.Products.
func (p *derivationPass) deriveShopsWithNewRules(ctx context.Context, pending schedulerstore.PendingChanges) error {
	shopIDs := slices.Collect(maps.Keys(pending.Shops))

	shops, err := p.stores.Catalog.ListShopsByID(ctx, shopIDs)
	if err != nil {
		return err
	}

	storedFingerprints, err := p.stores.Catalog.GetFactRuleFingerprints(ctx, shopIDs)
	if err != nil {
		return err
	}

	products := roaring.New()
	newFingerprints := map[int64]uint64{}

	for i, shop := range shops {
		rules, err := p.getShopRules(shop)
		if err != nil {
			return err
		}

		fingerprint := rules.computeShopFingerprint(shop)
		if fingerprint != storedFingerprints[shop.ID] {
			shopProducts, err := p.stores.Catalog.ListProductNumbers(ctx, shop.ID)
			if err != nil {
				return err
			}

			products.Or(shopProducts)
			newFingerprints[shop.ID] = fingerprint
		}

		if products.GetCardinality() < checkpointProductCount && i < len(shops)-1 {
			continue
		}

		if err := p.deriveProducts(ctx, products); err != nil {
			return err
		}

		if err := p.stores.Catalog.SaveFactRuleFingerprints(ctx, p.lease, newFingerprints); err != nil {
			return err
		}

		pending.Products.AndNot(products)
		products.Clear()
		clear(newFingerprints)
	}

	return nil
}

func (p *derivationPass) getShopRules(shop *model.Shop) (*shopRules, error) {
	if rules, ok := p.rulesByShopID[shop.ID]; ok {
		return rules, nil
	}

	rules, err := p.compileRules(p.activeSettings, shop)
	if err != nil {
		return nil, err
	}

	p.rulesByShopID[shop.ID] = rules

	return rules, nil
}

func (p *derivationPass) deriveProducts(ctx context.Context, products *roaring.Bitmap) error {
	return p.forEachBatch(ctx, products, catalogstore.WithDescription, p.deriveBatch)
}

// deriveBatch derives and validates the facts of listings, and saves those that differ from the stored facts.
func (p *derivationPass) deriveBatch(ctx context.Context, listings []*model.Listing) error {
	corrections, err := p.stores.Catalog.GetCorrectionsByProduct(ctx, listings)
	if err != nil {
		return err
	}

	reductions, err := p.computeReductions(ctx, listings)
	if err != nil {
		return err
	}

	batch, err := p.startValidation(ctx, listings, derivedReviewKinds...)
	if err != nil {
		return err
	}

	p.deriver.ReviewEntries = batch.queue.Stored
	batch.expiryByProduct = make(map[uint32]time.Time, len(listings))
	storedFacts := make([]model.Facts, len(listings))
	now := p.stores.DB.Now()

	for i, listing := range listings {
		rules, err := p.getShopRules(listing.Shop)
		if err != nil {
			return err
		}

		derived := p.deriver.Derive(listing, rules.collections, corrections[listing.Number])
		derived.ShadowedCategories = rules.selectShadowedCategories(listing.Categories)

		storedFacts[i] = listing.Facts
		listing.SetFacts(derived)
		setReductions(listing, reductions)
		facts.SetTerms(listing)

		batch.queue.Entries = append(batch.queue.Entries, p.deriver.Conflicts()...)

		product := validation.Product{Listing: listing, Titles: p.deriver.Titles(), Rules: &rules.validation}
		batch.expiryByProduct[listing.Number] = p.screener.ScreenProduct(product, &batch.queue, now)
		validation.FindMissingFacts(product, p.deriver.IsClassified(), &batch.queue)
	}

	if err := p.finishValidation(ctx, batch); err != nil {
		return err
	}

	var changedListings []*model.Listing
	for i, listing := range listings {
		listing.Facts.Offers, listing.Facts.Markets = listing.CollectOfferFacts()

		if !reflect.DeepEqual(&storedFacts[i], &listing.Facts) {
			changedListings = append(changedListings, listing)
		}
	}

	return p.stores.Catalog.SaveFacts(ctx, p.lease, changedListings)
}
