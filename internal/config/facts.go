package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/model"
)

const maxDiscountWindow = 366 * day

// FactRules are a collection's settings for deriving product facts.
type FactRules struct {
	CategorySets   []string        `toml:"category_sets"` // names of built-in sets
	Categories     []category.Rule `toml:"category"`      // each replaces or extends the built-in category of its name
	OnlyCategories bool            `toml:"only_categories"`
	DiscountWindow Duration        `toml:"discount_window"`

	Bounds []validation.Bounds `toml:"bounds"`
}

// HasFactRules reports whether a file was read, or a collection or a word is set.
// If not, facts keep the rules with which they were last derived.
func (c *Config) HasFactRules() bool {
	return c.HasVocabulary() || len(c.Collections) > 0
}

// CompileCategorySet compiles the collection's own category rules together with its built-in sets.
func (r *FactRules) CompileCategorySet() (*category.Set, error) {
	return category.NewSet(r.CategorySets, r.Categories)
}

// ListCategoryNames returns the sorted category names of all collections.
func (c *Config) ListCategoryNames() []string {
	var names []string
	for _, collection := range c.Collections {
		names = append(names, category.ListNames(collection.CategorySets, collection.Categories)...)
	}

	slices.Sort(names)

	return slices.Compact(names)
}

// ResolveDiscountWindow returns the longest, and therefore strictest, window of the shop's collections.
func (c *Config) ResolveDiscountWindow(shop *model.Shop) time.Duration {
	var longest time.Duration
	for _, collection := range c.ListShopCollections(shop) {
		window := cmp.Or(collection.DiscountWindow.Duration, discount.DefaultWindow)
		longest = max(longest, window)
	}

	return longest
}

func (r *FactRules) validateFactRules() error {
	for i, name := range r.CategorySets {
		r.CategorySets[i] = strings.ToLower(strings.TrimSpace(name))
	}

	for i := range r.Categories {
		r.Categories[i].Name = category.NormalizeName(r.Categories[i].Name)
	}

	var errs errorList

	categories, err := r.CompileCategorySet()
	errs.add(err)

	if err == nil {
		errs.add(r.validateBounds(categories.Names()))
	}

	if r.OnlyCategories && len(r.Categories) == 0 && len(r.CategorySets) == 0 {
		errs.addf("only_categories would list nothing: set category_sets or add a category")
	}

	window := r.DiscountWindow.Duration
	if window%day != 0 || window > maxDiscountWindow {
		errs.addf(`discount_window must be whole days up to a year, such as "30d", got %s`, window)
	}

	return errs.join()
}

func (r *FactRules) validateBounds(categoryNames []string) error {
	var errs errorList

	for i := range r.Bounds {
		bounds := &r.Bounds[i]
		bounds.Category = category.NormalizeName(bounds.Category)
		bounds.Currency = model.Currency(strings.ToUpper(string(bounds.Currency)))

		if err := bounds.Validate(categoryNames); err != nil {
			errs.addf("bounds %d: %w", i+1, err)
		}
	}

	return errs.join()
}
