package match

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/schedulerstore"
)

// maxIterationCount bounds how often one pass resolves the products that it has requeued. The next pass continues.
const maxIterationCount = 4

// matchPass is one run over the backlog. Its lease makes it the only writer of matches.
type matchPass struct {
	stores          Stores
	model           *rewordingModel
	lease           db.Lease
	settings        matchSettings
	limits          batchLimits
	titleParser     title.Parser
	vocabularyHash  uint64               // 0 if the operator defined no word
	usageByShop     map[int64]*shopUsage // see recordShopUsage
	hasFollowUpWork bool                 // a batch has appended products to the change log
}

// applyVocabulary makes the pass parse titles with the operator's words.
func (p *matchPass) applyVocabulary() error {
	glossary, err := title.NewGlossary(p.settings.Vocabulary)
	if err != nil || glossary == nil {
		return err
	}

	p.titleParser.SetGlossary(glossary)
	p.vocabularyHash = xxh3.Hash(fmt.Appendf(nil, "%q", p.settings.Vocabulary))

	return nil
}

// run processes the backlog, and the work that this adds to it.
func (p *matchPass) run(ctx context.Context) error {
	for range maxIterationCount {
		p.hasFollowUpWork = false

		if err := p.processBacklog(ctx); err != nil || !p.hasFollowUpWork {
			return err
		}
	}

	return nil
}

// processBacklog resolves all pending products. It can be interrupted at any point: the cursor advances last,
// and the next pass skips finished products by their fingerprints.
func (p *matchPass) processBacklog(ctx context.Context) error {
	pending, err := p.stores.Changes.GetPendingChanges(ctx, ConsumerName, db.ProductsChanged, db.FactsChanged)
	if err != nil {
		return err
	}

	// Shop fingerprints include the settings, so marking the shops is enough to visit every product.
	if p.settings.isNew {
		if err := p.stores.Changes.MarkAllShopsPending(ctx, pending); err != nil {
			return err
		}
	}

	shopFingerprints, err := p.addChangedShops(ctx, pending)
	if err != nil {
		return err
	}

	if err := p.matchBacklog(ctx, pending.Products); err != nil {
		return err
	}

	if err := p.stores.Catalog.SaveMatchCheckpoint(ctx, p.lease, shopFingerprints, ConsumerName, pending.Position); err != nil {
		return err
	}

	if !p.settings.isNew {
		return nil
	}

	p.settings.isNew = false

	return p.stores.Catalog.SaveMatchSettings(ctx, p.lease, p.settings.encoded)
}

// addChangedShops adds all products of the shops whose fingerprint changed to pending.Products.
// It returns the new fingerprints by shop ID.
func (p *matchPass) addChangedShops(ctx context.Context, pending schedulerstore.PendingChanges) (map[int64]uint64, error) {
	shopIDs := slices.Collect(maps.Keys(pending.Shops))

	shops, err := p.stores.Catalog.ListShopsByID(ctx, shopIDs)
	if err != nil {
		return nil, err
	}

	storedFingerprints, err := p.stores.Catalog.GetMatchShopFingerprints(ctx, shopIDs)
	if err != nil {
		return nil, err
	}

	newFingerprints := map[int64]uint64{}
	for _, shop := range shops {
		fingerprint := p.computeShopFingerprint(shop)
		if fingerprint == storedFingerprints[shop.ID] {
			continue
		}

		shopProducts, err := p.stores.Catalog.ListProductNumbers(ctx, shop.ID)
		if err != nil {
			return nil, err
		}

		pending.Products.Or(shopProducts)
		newFingerprints[shop.ID] = fingerprint
	}

	return newFingerprints, nil
}

// isShopMatchable is false until the shop's first crawl has ended. That crawl sets the shop's title,
// which would invalidate all earlier work on its products.
func isShopMatchable(shop *model.Shop) bool {
	return shop.IsPublic() && shop.LastCrawl.Outcome != ""
}

// computeShopFingerprint covers the settings and the fields of shop that affect matching.
func (p *matchPass) computeShopFingerprint(shop *model.Shop) uint64 {
	input := appendNullTerminated(nil, p.settings.encoded, shop.Name)
	for _, market := range shop.ListMarkets() {
		if isShopMatchable(market) {
			input = appendNullTerminated(input, market.Market, market.Title)
		}
	}

	return xxh3.Hash(input)
}
