// Package search runs queries against the product index of package index.
//
// A search parses the query text into clauses, expands each clause to the terms that satisfy it (inflections,
// compounds, prefixes and spelling corrections), matches documents, applies filters, counts facets, and ranks the
// matches by BM25F or by a doc value. The package also completes partial queries.
package search

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/cputime"
	"github.com/shopwren/shopwren/internal/model"
)

// Index is the read side of an [index.Index].
type Index interface {
	// Read calls read with a current snapshot, and once more after a repair if the snapshot was corrupt.
	Read(ctx context.Context, read func(*index.Snapshot) error) error
	// ReloadChanged updates the listings that changed after the change log position, and sets deleted ones to nil.
	ReloadChanged(ctx context.Context, position int64, listings []*model.Listing) error
	// PriceTTL returns how long the prices of shop stay fresh.
	PriceTTL(shop *model.Shop) time.Duration
}

// Clock returns the current time.
type Clock interface {
	Now() time.Time
}

// Searcher runs queries. It is safe for concurrent use.
type Searcher struct {
	// BrandResolver makes a brand filter accept every spelling of a brand. It may be nil, and must be set before the first search.
	BrandResolver BrandResolver

	index Index
	clock Clock

	settings          *config.Config
	derivedCategories []derivedCategory
	getSynonymTable   func() *synonymTable // lazy, because most commands never search

	bufferPool         sync.Pool // of *searchBuffers
	activeSearchCount  atomic.Int32
	executionSemaphore chan struct{}
	minWorkPerWorker   int
}

// derivedCategory is a configured category, with the analysis.NormalizeKey of its name.
type derivedCategory struct{ name, key string }

// NewSearcher returns a Searcher. One should serve all queries of a process, since it shares the CPUs among them.
func NewSearcher(productIndex Index, clock Clock, settings *config.Config) *Searcher {
	s := &Searcher{index: productIndex, clock: clock, settings: settings, minWorkPerWorker: defaultMinWorkPerWorker}

	// Each running search holds megabytes of buffers, and more of them would only share the same CPUs. The spare slot
	// lets narrow searches pass broad ones.
	s.executionSemaphore = make(chan struct{}, runtime.GOMAXPROCS(0)+1)

	s.getSynonymTable = sync.OnceValue(func() *synonymTable { return newSynonymTable(settings) })

	for _, name := range settings.ListCategoryNames() {
		s.derivedCategories = append(s.derivedCategories, derivedCategory{name: name, key: analysis.NormalizeKey(name)})
	}

	return s
}

// Search returns one page of hits. The error for an invalid query wraps ErrInvalidQuery.
func (s *Searcher) Search(ctx context.Context, query Query) (Result, error) {
	if err := query.normalizeAndValidate(); err != nil {
		return Result{}, err
	}

	var (
		result Result
		page   resultPage
	)

	err := s.execute(ctx, &query, func(execution *queryExecution) error {
		var err error
		result, page, err = execution.search()

		return err
	})
	if err != nil {
		return Result{}, err
	}

	if err := s.index.ReloadChanged(ctx, page.position, page.listings); err != nil {
		return Result{}, err
	}

	result.Hits = s.buildHits(page, &query)
	result.Total -= len(page.rankedDocs) - len(result.Hits) // products that no longer match since the snapshot

	return result, nil
}

// FindMatchingProducts returns the products that match all terms and filters of query.
// It neither ranks nor loads them.
func (s *Searcher) FindMatchingProducts(ctx context.Context, query Query) (Matches, error) {
	if err := query.normalizeAndValidate(); err != nil {
		return Matches{}, err
	}

	var matches Matches

	err := s.execute(ctx, &query, func(execution *queryExecution) error {
		var err error
		matches, err = execution.collectMatches()

		return err
	})
	if err != nil {
		return Matches{}, err
	}

	return matches, nil
}

// execute calls run with an execution of query on a current snapshot. It may do so twice; see Index.Read.
func (s *Searcher) execute(ctx context.Context, query *Query, run func(*queryExecution) error) error {
	s.activeSearchCount.Add(1)
	defer s.activeSearchCount.Add(-1)

	if err := s.addCanonicalBrands(ctx, query); err != nil {
		return err
	}

	select {
	case <-ctx.Done():
		return ctx.Err()
	case s.executionSemaphore <- struct{}{}:
		defer func() { <-s.executionSemaphore }()
	}

	return s.index.Read(ctx, func(snapshot *index.Snapshot) error {
		parsed, err := parseQuery(query.Text)
		if err != nil {
			return err
		}

		execution := &queryExecution{
			Query:           query,
			Snapshot:        snapshot,
			searchBuffers:   s.acquireBuffers(),
			parsedQuery:     parsed,
			aggregateCounts: newAggregateCounts(),
			attributeFilter: newAttributeFilter(query),
			searcher:        s,
			now:             s.clock.Now(),
			cpuRecorder:     cputime.GetRecorder(ctx),
			scopeDocs:       snapshot.ListScopeDocs(index.Scope(query.Scope)),
			corrections:     []Correction{},
		}

		err = run(execution)

		// This is not deferred, because a panic can leave the buffers dirty.
		execution.releaseBuffers()

		return err
	})
}
