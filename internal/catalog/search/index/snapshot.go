package index

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/config"
)

// Snapshot is the index at one position of the change log. It is immutable once it is published.
type Snapshot struct {
	Position     int64
	Readers      []*Reader // one per layer of each segment
	Dictionaries []*Dictionary
	// DocumentCount includes deleted documents, as the document frequencies of terms do.
	DocumentCount int

	manifestName       string
	changedAt          time.Time // of the change log entry at Position
	unsavedChangeCount int       // since the manifest; see countChanges
	savedSegments      []*segmentInfo
	memorySegments     []*segmentInfo
	files              []*segment.File // those of Readers and Dictionaries
	shops              *shopTable
	ordinals           *facetOrdinals
}

// Scope selects the documents that exist for a search.
type Scope struct {
	// Collection is empty for all shops. A collection that lists only its own categories has no other products.
	Collection string
	// ExcludedCollections names collections whose shops are excluded.
	// Each distinct list is cached, so it must not come from user input.
	ExcludedCollections []string
	// Markets selects one market of each shop.
	Markets config.MarketPreference
}

// cacheKey is empty for the scope of all shops.
func (s Scope) cacheKey() string {
	names := append([]string{s.Collection}, s.ExcludedCollections...)
	return strings.Join(names, "\x00")
}

// formatMarketsKey is empty for the default markets.
func (s Scope) formatMarketsKey() string {
	var key strings.Builder
	for _, market := range s.Markets.Markets {
		key.WriteString("\x01" + market.Code + string(market.Currency))
	}

	if s.Markets.IsRequired {
		key.WriteByte('\x02')
	}

	return key.String()
}

// ListScopeDocs returns, for each reader, the live documents of public shops in scope.
// The caller must not modify the sets.
func (s *Snapshot) ListScopeDocs(scope Scope) []segment.DocSet {
	cacheKey := scope.cacheKey()
	marketsKey := scope.formatMarketsKey()

	var excludedDocs []segment.DocSet

	sets := make([]segment.DocSet, len(s.Readers))
	for i, reader := range s.Readers {
		sets[i] = reader.getScopeDocs(scope, cacheKey, marketsKey, func() segment.DocSet {
			if excludedDocs == nil {
				keys := buildFilterKeys(excludedCollectionFilterPrefix, []string{scope.Collection})
				excludedDocs = s.ListFilterDocs(keys, new(segment.PostingsBuffer))
			}

			return excludedDocs[i]
		})
	}

	return sets
}

// ShopNames returns the names of the shops, indexed by ShopRun.Ordinal.
func (s *Snapshot) ShopNames() []string {
	return s.shops.names
}

// Languages returns the languages whose stems may be indexed. German is also detected from titles.
func (s *Snapshot) Languages() analysis.Languages {
	return s.shops.languages | analysis.German
}

// listSegmentInfos accepts a nil receiver.
func (s *Snapshot) listSegmentInfos() []*segmentInfo {
	if s == nil {
		return nil
	}

	return slices.Concat(s.savedSegments, s.memorySegments)
}

// openReaders opens a reader for each segment, and shares the mapped files of previous, which may be nil.
func (s *Snapshot) openReaders(indexDirectory directory, previous *Snapshot) (err error) {
	segments := s.listSegmentInfos()
	openSegments := previous.listSegmentInfos()
	isOpen := false

	// After an error or a panic, unmap the files that only this snapshot uses.
	defer func() {
		if !isOpen {
			closeErr := closeUnusedFiles(segments, openSegments)
			err = errors.Join(err, closeErr)
		}
	}()

	for _, group := range groupByDictionary(segments) {
		firstIndex := len(s.Readers)

		for _, info := range group {
			if err := info.Dictionary.load(indexDirectory, slices.Concat(group, openSegments)); err != nil {
				return err
			}

			if err := s.addReaders(info, indexDirectory, openSegments); err != nil {
				return err
			}
		}

		dictionary := &Dictionary{Dictionary: group[0].Dictionary.loaded, readers: s.Readers[firstIndex:], firstReaderIndex: firstIndex}
		s.Dictionaries = append(s.Dictionaries, dictionary)
	}

	s.files = listLoadedFiles(segments)
	isOpen = true

	return nil
}

func (s *Snapshot) addReaders(info *segmentInfo, indexDirectory directory, openSegments []*segmentInfo) error {
	if err := info.load(indexDirectory, openSegments); err != nil {
		return err
	}

	for layerIndex := range info.loaded.Layers() {
		reader, err := openReader(info, layerIndex, s.shops)
		if err != nil {
			return err
		}

		s.Readers = append(s.Readers, reader)
	}

	s.DocumentCount += info.loaded.Len()

	return nil
}
