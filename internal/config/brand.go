package config

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// Brand is one [[brand]] table.
type Brand = model.Brand

// NormalizeBrandName returns the letters and digits by which two names are compared. The result may be empty.
func NormalizeBrandName(name string) string {
	return token.Append(nil, name).JoinAlphanumerics()
}

// BrandIndex maps each normalized name and alias to the name of its brand.
type BrandIndex map[string]string

// IndexBrands returns the index of brands.
func IndexBrands(brands []Brand) BrandIndex {
	index := BrandIndex{}
	for _, brand := range brands {
		for _, name := range brand.ListNames() {
			index[NormalizeBrandName(name)] = brand.Name
		}
	}

	return index
}

// FindOverlap returns the name of an indexed brand that shares a name or an alias with brand, or "".
func (index BrandIndex) FindOverlap(brand Brand) string {
	for _, name := range brand.ListNames() {
		if other := index[NormalizeBrandName(name)]; other != "" {
			return other
		}
	}

	return ""
}

// HasBrands reports whether a file was read or a brand is set. If not, matching keeps the brands that it last used.
func (c *Config) HasBrands() bool {
	return c.hasFile || len(c.Brands) > 0
}

func (c *Config) validateBrands() error {
	var errs errorList
	indexBySpelling := map[string]int{}

	for index, brand := range c.Brands {
		if strings.TrimSpace(brand.Name) == "" {
			errs.addf("brand %d: set name", index+1)
			continue
		}

		for _, name := range brand.ListNames() {
			spelling := NormalizeBrandName(name)
			otherIndex, isTaken := indexBySpelling[spelling]
			indexBySpelling[spelling] = index

			switch {
			case spelling == "":
				errs.addf("brand %q: %q has no letter or digit", brand.Name, name)
			case isTaken && otherIndex != index:
				errs.addf("brand %q: %q is also a name of brand %q", brand.Name, name, c.Brands[otherIndex].Name)
			}
		}
	}

	return errs.join()
}
