package match

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// maxAcronymLength is the length up to which a name in uppercase is taken to be spelled correctly.
const maxAcronymLength = 4

// ResolveBrand returns the display name of the brand that has spelling as a name or an alias, or else spelling itself.
func (m *Matcher) ResolveBrand(ctx context.Context, spelling string) (string, error) {
	settings, err := m.loadSettings(ctx)
	if err != nil {
		return "", fmt.Errorf("resolve brand %q: %w", spelling, err)
	}

	registry := newBrandRegistry(newNameParser(&title.Parser{}), nil)
	registry.configured = m.getConfiguredSpellings(settings.listBrands())

	// The first iteration follows an alias, and the second loads the display name of its brand.
	brand := spelling
	for range 2 {
		hashes := registry.parser.parseBrand(brand).appendHashes(nil)
		if err := registry.loadSpellings(ctx, m.stores.Catalog, hashes); err != nil {
			return "", fmt.Errorf("resolve brand %q: %w", spelling, err)
		}

		brand = cmp.Or(registry.findBrand(brand).Brand, brand)
	}

	return registry.getDisplayName(brand, spelling), nil
}

// brandCache spares each search by brand the parsing of all aliases.
type brandCache struct {
	brands    []model.Brand
	spellings map[int64]catalogstore.BrandSpelling
}

// getConfiguredSpellings returns a map that must not be modified.
func (m *Matcher) getConfiguredSpellings(brands []model.Brand) map[int64]catalogstore.BrandSpelling {
	isEqual := func(a, b model.Brand) bool { return a.Name == b.Name && slices.Equal(a.Aliases, b.Aliases) }

	cache := m.brandCache.Load()
	if cache == nil || !slices.EqualFunc(cache.brands, brands, isEqual) {
		cache = &brandCache{brands: brands, spellings: newBrandRegistry(newNameParser(&title.Parser{}), brands).configured}
		m.brandCache.Store(cache)
	}

	return cache.spellings
}

// selectDisplayBrand returns the brand that the public sees for a product with record and vendor, or "".
// A vendor of common words is kept, although matching cannot use it.
func (r *brandRegistry) selectDisplayBrand(record *productRecord, vendor string) string {
	switch {
	case record.Brand != "" && !record.isBrandUnconfirmed:
		return r.getDisplayName(record.Brand, vendor)
	case r.parser.parseBrand(vendor).isGeneric:
		return ""
	}

	return r.getDisplayName(cmp.Or(r.findBrand(vendor).Brand, vendor), vendor)
}

// getDisplayName returns the name under which the public sees brand. vendor is the spelling of one shop.
func (r *brandRegistry) getDisplayName(brand, vendor string) string {
	var buffer [2]int64
	for _, hash := range r.parser.parseBrand(brand).appendHashes(buffer[:0]) {
		if configured, ok := r.configured[hash]; ok {
			return configured.Brand
		}
	}

	displayName := cmp.Or(r.getCoreEntry(brand).DisplayName, brand)
	if r.areOfDifferentTrades(vendor, displayName) {
		return vendor
	}

	return displayName
}

// getCoreEntry returns the stored entry that all spellings of brand have in common.
func (r *brandRegistry) getCoreEntry(brand string) catalogstore.BrandSpelling {
	return r.stored[hashSpelling(r.parser.parseBrand(brand).core)]
}

// areOfDifferentTrades reports whether a and b have one core but other trade words, as "Ember Coffee" and
// "Ember Nutrition" do. They are probably two companies.
func (r *brandRegistry) areOfDifferentTrades(a, b string) bool {
	brandA := r.parser.parseBrand(a)
	brandB := r.parser.parseBrand(b)

	return brandA.core == brandB.core && areDisjoint(brandA.tradeWords, brandB.tradeWords)
}

// proposeDisplayName makes spelling the display name of brand, if it is a better spelling of the same name.
func (r *brandRegistry) proposeDisplayName(brand, spelling string) {
	entry := r.getCoreEntry(brand)
	currentName := cmp.Or(entry.DisplayName, entry.Brand)

	if entry.Brand == "" || spelling == currentName || r.areOfDifferentTrades(spelling, currentName) {
		return
	}

	proposed := r.parser.parseBrand(spelling)
	current := r.parser.parseBrand(currentName)

	if proposed.core != current.core || r.compareSpellings(spelling, currentName) <= 0 {
		return
	}

	entry.DisplayName = model.SanitizeLine(spelling)
	r.saveSpelling(entry)
	r.updatedBrands = append(r.updatedBrands, proposed, current, r.parser.parseBrand(brand))
}

// compareSpellings is positive if a is the better name. The order is total, so that the order of crawls does not matter.
func (r *brandRegistry) compareSpellings(a, b string) int {
	return cmp.Or(slices.Compare(r.rankSpelling(a), r.rankSpelling(b)), strings.Compare(b, a))
}

// rankSpelling returns the merits of a spelling, the most important one first.
func (r *brandRegistry) rankSpelling(spelling string) []int {
	brand := r.parser.parseBrand(spelling)
	isUppercase := spelling == strings.ToUpper(spelling)
	isAcronym := isUppercase && len(brand.spelling) <= maxAcronymLength

	return []int{
		countTrue(spelling != strings.ToLower(spelling) && (!isUppercase || isAcronym)),
		countTrue(!slices.ContainsFunc(brand.words, isLegalForm) && !strings.ContainsAny(spelling, "®™©")),
		countTrue(brand.tradeWords != nil),
		countTrue(isAcronym),
		countTrue(strings.ContainsFunc(spelling, func(letter rune) bool { return letter >= 'À' })), // it has kept its accents
		-len(spelling),
	}
}

func isLegalForm(word string) bool {
	return slices.Contains(loadVocabulary().legalForms, word)
}

func countTrue(conditions ...bool) int {
	count := 0
	for _, condition := range conditions {
		if condition {
			count++
		}
	}

	return count
}
