package index

import (
	"slices"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// OrdinalLists holds a segment's distinct lists of names as global ordinals.
type OrdinalLists struct {
	offsets  []int32 // the start of each list in ordinals, followed by the end of the last
	ordinals []int32
}

// Len returns the number of lists.
func (l *OrdinalLists) Len() int { return len(l.offsets) - 1 }

// Get returns the global ordinals of the names in the list at listIndex.
func (l *OrdinalLists) Get(listIndex int32) []int32 {
	return l.ordinals[l.offsets[listIndex]:l.offsets[listIndex+1]]
}

// NoBrand is the global ordinal of the brand of a product that has none.
const NoBrand = -1

// listFirstOrdinals returns the first ordinal of each list, or NoBrand for an empty list.
func (l *OrdinalLists) listFirstOrdinals() []int32 {
	firstOrdinals := slices.Repeat([]int32{NoBrand}, l.Len())

	for listIndex := range firstOrdinals {
		if list := l.Get(int32(listIndex)); len(list) > 0 {
			firstOrdinals[listIndex] = list[0]
		}
	}

	return firstOrdinals
}

// SegmentOrdinals maps the ordinals of a segment's name lists to global ordinals.
type SegmentOrdinals struct {
	Brands                 []int32 // a list has at most one brand; NoBrand for the empty one
	Categories, Attributes OrdinalLists
}

// facetOrdinals holds the global ordinals of an index, which are valid within one process.
type facetOrdinals struct {
	brands, categories, attributes globalOrdinals
}

// FacetNames holds display names, indexed by global ordinal.
type FacetNames struct {
	Brands, Categories, Attributes []string
}

// LoadFacetOrdinals assigns global ordinals to the brands, categories and attribute values of all segments, which
// [Reader.Ordinals] requires.
func (s *Snapshot) LoadFacetOrdinals() FacetNames {
	for _, reader := range s.Readers {
		if reader.Ordinals() != nil {
			continue
		}

		brands := s.ordinals.brands.mapLists(reader.Brands())

		// Concurrent calls compute equal values, so any of them may be stored last.
		reader.info.loaded.ordinals.Store(&SegmentOrdinals{
			Brands:     brands.listFirstOrdinals(),
			Categories: s.ordinals.categories.mapLists(reader.Categories()),
			Attributes: s.ordinals.attributes.mapLists(reader.AttributeLists()),
		})
	}

	return FacetNames{
		Brands:     s.ordinals.brands.listDisplayNames(),
		Categories: s.ordinals.categories.listDisplayNames(),
		Attributes: s.ordinals.attributes.listDisplayNames(),
	}
}

// FindCategoryOrdinal returns the global ordinal of the category whose name has key as its [analysis.NormalizeKey].
func (s *Snapshot) FindCategoryOrdinal(key string) (ordinal int32, ok bool) {
	return s.ordinals.categories.findOrdinal(key)
}

// FindAttributeOrdinal is like FindCategoryOrdinal, for a result of [FormatAttributeName].
func (s *Snapshot) FindAttributeOrdinal(key string) (ordinal int32, ok bool) {
	return s.ordinals.attributes.findOrdinal(key)
}

// Ordinals returns the segment's global ordinals, or nil before [Snapshot.LoadFacetOrdinals] has loaded them.
func (r *Reader) Ordinals() *SegmentOrdinals {
	return r.info.loaded.ordinals.Load()
}

// globalOrdinals assigns one ordinal to all spellings of a name, across all segments.
type globalOrdinals struct {
	mutex        sync.Mutex
	ordinalByKey map[string]int32
	displayNames []string // append-only
}

func (g *globalOrdinals) mapLists(lists [][]string) OrdinalLists {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	if g.ordinalByKey == nil {
		g.ordinalByKey = map[string]int32{}
	}

	mapped := OrdinalLists{offsets: []int32{0}}
	ordinalBySpelling := map[string]int32{} // avoids normalizing a name repeatedly

	for _, list := range lists {
		for _, name := range list {
			ordinal, ok := ordinalBySpelling[name]
			if !ok {
				ordinal = g.getOrAssignOrdinal(name)
				ordinalBySpelling[name] = ordinal
			}

			mapped.ordinals = append(mapped.ordinals, ordinal)
		}

		mapped.offsets = append(mapped.offsets, int32(len(mapped.ordinals)))
	}

	return mapped
}

func (g *globalOrdinals) getOrAssignOrdinal(name string) int32 {
	key := analysis.NormalizeKey(name)
	if ordinal, ok := g.ordinalByKey[key]; ok {
		return ordinal
	}

	ordinal := int32(len(g.displayNames))
	g.ordinalByKey[key] = ordinal
	g.displayNames = append(g.displayNames, strings.Clone(name))

	return ordinal
}

func (g *globalOrdinals) findOrdinal(key string) (ordinal int32, ok bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	ordinal, ok = g.ordinalByKey[key]

	return ordinal, ok
}

func (g *globalOrdinals) listDisplayNames() []string {
	g.mutex.Lock()
	defer g.mutex.Unlock()

	return g.displayNames
}
