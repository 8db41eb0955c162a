package config

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
)

// Each featured category costs the home page one search.
const maxFeaturedCategories = 8

// validateFeaturedCategories normalizes the names, which must be among the collection's categories.
func (c *Collection) validateFeaturedCategories() error {
	var errs errorList
	if len(c.FeaturedCategories) > maxFeaturedCategories {
		errs.addf("featured_categories has %d names, and at most %d are allowed", len(c.FeaturedCategories), maxFeaturedCategories)
	}

	names := category.ListNames(c.CategorySets, c.Categories)

	for i, name := range c.FeaturedCategories {
		c.FeaturedCategories[i] = category.NormalizeName(name)
		if !slices.Contains(names, c.FeaturedCategories[i]) {
			errs.addf("featured_categories: %q is not among the collection's categories (%s)", name, strings.Join(names, ", "))
		}
	}

	return errs.join()
}
