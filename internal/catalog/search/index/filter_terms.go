package index

import (
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// A filter term starts with a control character, so that no analyzed text can produce it.
const (
	brandFilterPrefix              = "\x01"
	categoryFilterPrefix           = "\x02"
	excludedCollectionFilterPrefix = "\x03"
	attributeFilterPrefix          = "\x04"
	groupFilterPrefix              = "\x05"
)

func formatFilterTerm(prefix, name string) string {
	return prefix + analysis.NormalizeKey(name)
}

// TrimFilterPrefix returns the text of a term without the prefix of a category filter term.
func TrimFilterPrefix(text string) string {
	return strings.TrimPrefix(text, categoryFilterPrefix)
}

// BuildBrandKeys returns the keys that select the products of brands in [Snapshot.ListFilterDocs].
func BuildBrandKeys(brands []string) []segment.TermKey {
	return buildFilterKeys(brandFilterPrefix, brands)
}

// BuildCategoryKeys returns the keys that select the products of categories in [Snapshot.ListFilterDocs].
func BuildCategoryKeys(categories []string) []segment.TermKey {
	return buildFilterKeys(categoryFilterPrefix, categories)
}

// BuildAttributeKeys returns the keys that select the products with any of names, results of [FormatAttributeName].
func BuildAttributeKeys(names []string) []segment.TermKey {
	return buildFilterKeys(attributeFilterPrefix, names)
}

func buildFilterKeys(prefix string, names []string) []segment.TermKey {
	var keys []segment.TermKey
	for _, name := range names {
		keys = append(keys, segment.NewTermKey(formatFilterTerm(prefix, name)))
	}

	return keys
}

// ListFilterDocs returns, for each reader, the documents that have any of keys. It resets buffer.
func (s *Snapshot) ListFilterDocs(keys []segment.TermKey, buffer *segment.PostingsBuffer) []segment.DocSet {
	sets := make([]segment.DocSet, len(s.Readers))
	for i, reader := range s.Readers {
		sets[i] = make(segment.DocSet, reader.DocSetLength())
	}

	for _, key := range keys {
		s.ForEachPostings(key, buffer, func(readerIndex int, postings *segment.Postings) { postings.AddTo(sets[readerIndex]) })
	}

	return sets
}

// ForEachPostings calls visit for each reader that has a term with key. It resets buffer.
func (s *Snapshot) ForEachPostings(key segment.TermKey, buffer *segment.PostingsBuffer, visit func(readerIndex int, postings *segment.Postings)) {
	for _, dictionary := range s.Dictionaries {
		dictionary.Lookup(key, func(term segment.TermOrdinal, _ analysis.Relation) {
			buffer.Reset()
			bySlot := dictionary.ReadPostings(term, buffer)

			for readerIndex, reader := range dictionary.AllReaders() {
				if postings := &bySlot[reader.Slot].Postings; postings.Len() > 0 {
					visit(readerIndex, postings)
				}
			}
		})
	}
}
