package search

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// attributeFilter accepts the offers that have one of the requested values of each filtered attribute.
type attributeFilter struct {
	kindCount      int                 // of filtered attributes
	termKeys       [][]segment.TermKey // per filtered attribute
	isRequested    map[string]bool     // by the normalized indexed name
	isKindFiltered [segment.MaxOfferAttributes]bool

	// These are indexed by global ordinal, and set by resolveOrdinals.
	isOrdinalRequested []bool
	isOrdinalRejected  []bool // another value of a filtered attribute
}

// listAttributeFilters returns the requested values in the order of index.AttributeKinds.
func (q *Query) listAttributeFilters() [segment.MaxOfferAttributes][]string {
	return [...][]string{q.Flavors, q.Origins, q.Roasts, q.Processes}
}

// HasAttributeFilter reports whether the query filters by flavor, origin, roast or process.
func (q *Query) HasAttributeFilter() bool {
	return q.countAttributeValues() > 0
}

// AcceptsAttributes reports whether an offer with attributes passes the query's attribute filters.
func (q *Query) AcceptsAttributes(attributes model.DerivedAttributes) bool {
	filter := newAttributeFilter(q)
	return filter == nil || filter.acceptsNames(index.ListAttributeNames(attributes))
}

func (q *Query) countAttributeValues() int {
	return len(q.Flavors) + len(q.Origins) + len(q.Roasts) + len(q.Processes)
}

// newAttributeFilter returns nil if query has no attribute filter.
func newAttributeFilter(query *Query) *attributeFilter {
	if !query.HasAttributeFilter() {
		return nil
	}

	filter := &attributeFilter{isRequested: map[string]bool{}}

	for kindIndex, values := range query.listAttributeFilters() {
		var names []string

		for _, value := range values {
			name := index.FormatAttributeName(kindIndex, value)
			names = append(names, name)
			filter.isRequested[analysis.NormalizeKey(name)] = true
		}

		if len(names) > 0 {
			filter.kindCount++
			filter.isKindFiltered[kindIndex] = true
			filter.termKeys = append(filter.termKeys, index.BuildAttributeKeys(names))
		}
	}

	return filter
}

// resolveOrdinals prepares listAcceptance for the segments of snapshot.
func (f *attributeFilter) resolveOrdinals(snapshot *index.Snapshot) {
	names := snapshot.LoadFacetOrdinals().Attributes
	f.isOrdinalRequested = make([]bool, len(names))
	f.isOrdinalRejected = make([]bool, len(names))

	for key := range f.isRequested {
		// A concurrent search may have assigned further ordinals, which occur only in its own snapshot.
		if ordinal, ok := snapshot.FindAttributeOrdinal(key); ok && int(ordinal) < len(f.isOrdinalRequested) {
			f.isOrdinalRequested[ordinal] = true
		}
	}

	for ordinal, name := range names {
		kindIndex, _ := index.SplitAttributeName(name)
		f.isOrdinalRejected[ordinal] = f.isKindFiltered[kindIndex] && !f.isOrdinalRequested[ordinal]
	}
}

// listAcceptance returns whether the filter accepts each attribute list of reader as that of an offer.
func (f *attributeFilter) listAcceptance(reader *index.Reader) []bool {
	lists := &reader.Ordinals().Attributes
	isAccepted := make([]bool, lists.Len())

	for listIndex := range isAccepted {
		// An offer has at most one value of each attribute, so counting the requested values is enough.
		matchCount := 0

		for _, ordinal := range lists.Get(int32(listIndex)) {
			if f.isOrdinalRequested[ordinal] {
				matchCount++
			}
		}

		isAccepted[listIndex] = matchCount == f.kindCount
	}

	return isAccepted
}

// acceptsNames reports whether the filter accepts an offer of a loaded listing.
func (f *attributeFilter) acceptsNames(names segment.OfferAttributes) bool {
	requested := slices.DeleteFunc(names[:], func(name string) bool { return !f.isRequested[analysis.NormalizeKey(name)] })
	return len(requested) == f.kindCount
}
