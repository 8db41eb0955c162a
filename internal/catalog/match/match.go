// Package match maintains the product catalog: brands, product groups and items.
//
// It consumes the change log, and resolves each changed product against stored records:
//
//  1. The brand registry maps its vendor field, or the start of its title, to a brand (brand_resolution.go).
//  2. A few keys yield a bounded number of candidate groups (keys.go).
//  3. Each offer is compared with the descriptions that the candidate items keep (item.go, compare.go),
//     and joins the best item or gets a new one (resolve_items.go). A linear model scores reworded titles (rewording.go).
//  4. The product joins the group of its items or of its line (resolve_group.go).
//
// The work for one offer therefore does not depend on the number of shops that sell the item.
// A large backlog is resolved maker by maker, so that each group is parsed and saved once (backlog.go).
package match

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ConsumerName is the name of the change log cursor and of the lease.
const ConsumerName = "match"

// Revision must be incremented whenever the same products yield other keys, groups or items.
// All products are then resolved again, and the groups and items that persist keep their IDs.
const Revision = 9

// Matcher maintains the catalog. It is safe for concurrent use.
type Matcher struct {
	stores        Stores
	model         *rewordingModel
	limits        batchLimits
	configuration *config.Config
	// hasUnappliedConfiguration is cleared after one pass, so that processes with different files do not undo each other's work.
	hasUnappliedConfiguration atomic.Bool
	brandCache                atomic.Pointer[brandCache]
}

// New returns a Matcher that uses stores. Without a configuration file, it keeps the brands and words that were last configured.
func New(stores Stores, settings *config.Config) *Matcher {
	matcher := &Matcher{stores: stores, model: loadRewordingModel(), limits: defaultBatchLimits, configuration: settings}
	matcher.hasUnappliedConfiguration.Store(true)

	return matcher
}

// Update applies all pending changes to the catalog. Facts must be derived first, and again afterward for the offers
// that take facts from their item. It blocks while another process holds the lease.
func (m *Matcher) Update(ctx context.Context) error {
	hasWork, err := m.hasPendingWork(ctx)
	if err != nil {
		return fmt.Errorf("check for outdated matches: %w", err)
	}

	if !hasWork {
		return nil
	}

	err = m.withMatchLease(ctx, func(ctx context.Context, pass *matchPass) error {
		return pass.run(ctx)
	})
	if err != nil {
		return fmt.Errorf("update matches: %w", err)
	}

	m.hasUnappliedConfiguration.Store(false)

	return nil
}

func (m *Matcher) hasPendingWork(ctx context.Context) (bool, error) {
	cursor, err := m.stores.DB.GetConsumerCursor(ctx, ConsumerName)
	if err != nil {
		return false, err
	}

	latestPosition, err := m.stores.DB.GetLatestChangePosition(ctx)
	if err != nil {
		return false, err
	}

	if latestPosition != cursor {
		return true, nil
	}

	settings, err := m.resolveSettings(ctx)

	return settings.isNew, err
}

// matchSettings are the inputs of a pass other than the products. The JSON names are a storage format.
type matchSettings struct {
	Revision int           `json:"revision"`
	Brands   []model.Brand `json:"brands,omitempty"` // of the configuration file

	OperatorBrands []model.Brand `json:"operator_brands,omitempty"` // of the database, except those that share a name with one of Brands

	Vocabulary []title.Definition `json:"vocabulary,omitempty"`

	encoded string
	isNew   bool // they differ from the stored settings, so all products must be visited
}

func (s *matchSettings) listBrands() []model.Brand {
	return slices.Concat(s.OperatorBrands, s.Brands)
}

// ListConfiguredBrands returns the brands of the configuration file, or without one those that were last configured.
func (m *Matcher) ListConfiguredBrands(ctx context.Context) ([]model.Brand, error) {
	settings, err := m.loadSettings(ctx)
	return settings.Brands, err
}

// loadSettings returns the stored settings with this process's revision and configuration.
func (m *Matcher) loadSettings(ctx context.Context) (matchSettings, error) {
	stored, err := m.stores.Catalog.GetMatchSettings(ctx)
	if err != nil {
		return matchSettings{}, err
	}

	settings := matchSettings{encoded: stored}
	if stored != "" {
		if err := json.Unmarshal([]byte(stored), &settings); err != nil {
			return matchSettings{}, fmt.Errorf("decode match settings %q: %w", stored, err)
		}
	}

	settings.Revision = max(settings.Revision, Revision)
	if !m.hasUnappliedConfiguration.Load() {
		return settings, nil
	}

	if m.configuration.HasBrands() {
		settings.Brands = m.configuration.Brands
	}

	if m.configuration.HasVocabulary() {
		settings.Vocabulary = m.configuration.Vocabulary
	}

	return settings, nil
}

func (m *Matcher) resolveSettings(ctx context.Context) (matchSettings, error) {
	settings, err := m.loadSettings(ctx)
	if err != nil {
		return matchSettings{}, err
	}

	settings.OperatorBrands, err = m.stores.Catalog.ListOperatorBrands(ctx)
	if err != nil {
		return matchSettings{}, err
	}

	if len(settings.OperatorBrands) > 0 {
		configured := config.IndexBrands(settings.Brands)
		settings.OperatorBrands = slices.DeleteFunc(settings.OperatorBrands, func(brand model.Brand) bool { return configured.FindOverlap(brand) != "" })
	}

	stored := settings.encoded
	settings.encoded, err = db.EncodeJSON(settings)
	settings.isNew = settings.encoded != stored

	return settings, err
}

func (m *Matcher) withMatchLease(ctx context.Context, work func(context.Context, *matchPass) error) error {
	return m.stores.DB.WithGlobalLease(ctx, ConsumerName, func(ctx context.Context, lease db.Lease) error {
		settings, err := m.resolveSettings(ctx)
		if err != nil {
			return err
		}

		pass := &matchPass{
			stores: m.stores, model: m.model, limits: m.limits, lease: lease, settings: settings, usageByShop: map[int64]*shopUsage{},
		}

		if err := pass.applyVocabulary(); err != nil {
			return err
		}

		return work(ctx, pass)
	})
}
