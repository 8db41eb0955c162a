package enrich

import (
	"fmt"
	"reflect"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// shopRules holds everything that a shop's facts depend on besides its products.
type shopRules struct {
	collections []facts.Collection
	validation  validation.Rules
	// definedKeys holds the index keys of the category names of all collections, also of those without the shop,
	// because the main site shows them all.
	definedKeys map[string]bool
	fingerprint uint64
}

// selectShadowedCategories returns those of a shop's own categories that have the name of a derived one.
func (r *shopRules) selectShadowedCategories(shopCategories []string) []string {
	if len(r.definedKeys) == 0 {
		return nil
	}

	var shadowed []string
	for _, name := range shopCategories {
		if r.definedKeys[analysis.NormalizeKey(name)] {
			shadowed = append(shadowed, name)
		}
	}

	return shadowed
}

func collectCategoryKeys(settings *config.Config) map[string]bool {
	keys := map[string]bool{}
	for _, name := range settings.ListCategoryNames() {
		keys[analysis.NormalizeKey(name)] = true
	}

	return keys
}

// compileRules returns the rules of shop. The result is cached by fingerprint.
func (e *Enricher) compileRules(settings *config.Config, shop *model.Shop) (*shopRules, error) {
	collections := settings.ListShopCollections(shop)
	fingerprint := e.computeFingerprint(collections, settings)

	e.mutex.Lock()
	defer e.mutex.Unlock()

	if rules, ok := e.rulesByFingerprint[fingerprint]; ok {
		return rules, nil
	}

	rules := &shopRules{definedKeys: collectCategoryKeys(settings), fingerprint: fingerprint}
	for _, collection := range collections {
		categories, err := collection.CompileCategorySet()
		if err != nil {
			return nil, fmt.Errorf("compile categories of collection %q: %w", collection.Name, err)
		}

		rules.collections = append(rules.collections, facts.Collection{
			Name:           collection.Name,
			Categories:     categories,
			OnlyCategories: collection.OnlyCategories,
		})

		rules.validation.HasCategorySets = rules.validation.HasCategorySets || len(collection.CategorySets) > 0

		for _, bounds := range collection.Bounds {
			rules.validation.Bounds = append(rules.validation.Bounds, validation.CollectionBounds{Collection: collection.Name, Bounds: bounds})
		}

		for _, rule := range collection.Categories {
			rules.validation.CustomCategories = append(rules.validation.CustomCategories, rule.Name)
		}
	}

	e.rulesByFingerprint[fingerprint] = rules

	return rules, nil
}

// computeFingerprint hashes the parser revision, the parts of collections that affect facts, all category names and the vocabulary.
func (e *Enricher) computeFingerprint(collections []config.Collection, settings *config.Config) uint64 {
	input := fmt.Append(nil, e.revision, settings.ListCategoryNames())
	for _, definition := range settings.Vocabulary {
		input = fmt.Appendf(input, "%q", definition)
	}

	// A collection without rules still matters, because its default discount window may be the longest.
	usesDefaults := len(collections) == 0

	for _, collection := range collections {
		if hasOwnRules(collection) {
			input = fmt.Appendf(input, "%q %#v", collection.Name, collection.FactRules)
		} else {
			usesDefaults = true
		}
	}

	input = fmt.Append(input, usesDefaults)

	return xxh3.Hash(input)
}

func hasOwnRules(collection config.Collection) bool {
	return !reflect.ValueOf(collection.FactRules).IsZero()
}

// computeShopFingerprint also covers which of the shop's markets supply peers for validation.
func (r *shopRules) computeShopFingerprint(shop *model.Shop) uint64 {
	fingerprint := r.fingerprint
	for _, market := range shop.ListMarkets() {
		if !validation.IsPeerSource(market) {
			fingerprint = xxh3.HashStringSeed(market.Market, fingerprint)
		}
	}

	return fingerprint
}
