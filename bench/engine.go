package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	hitsPerPage    = 20
	maxFacetValues = 20
)

// facetNames are the facets that all engines count. Shopwren also divides "category" into derived ones and the shops' own.
var facetNames = []string{"shop", "brand", "category", "currency", "stock", "price", "size", "discount", "flavor", "origin", "roast", "process"}

// searchQuery is a request to any engine.
//
// With a price range, it selects the products that match all terms and have an in-stock offer in the range, and
// requests a total and facets. Without one, it requests only the top hits, and the engine decides how many
// terms must match.
type searchQuery struct {
	text     string
	minPrice int
	maxPrice int

	isCollapsed bool // hits, total and facets are of product groups
	isRelaxed   bool // not all terms must match; only for the peers
}

// newFilteredQuery returns a collapsed query with one of 35 price ranges, selected by index.
func newFilteredQuery(text string, index int) searchQuery {
	return searchQuery{text: text, minPrice: 5 + 5*(index%5), maxPrice: 50 + 20*(index%7), isCollapsed: true}
}

func (q searchQuery) isFiltered() bool {
	return q.maxPrice > 0
}

type searchResult struct {
	productIDs  []string
	total       int
	facetCounts map[string][]int // by facet name, the counts of its most frequent values
	isPartial   bool             // no product had all terms
	latency     time.Duration
}

type queryFunc func(context.Context, *server, searchQuery) (searchResult, error)

// engine is a search server that was restarted after it loaded a catalog.
type engine struct {
	*server
	name      string
	sendQuery queryFunc
}

func (e *engine) search(ctx context.Context, query searchQuery) (searchResult, error) {
	return e.sendQuery(ctx, e.server, query)
}

// withRelaxedRetry makes a peer send a second query if the first finds nothing. The latency is that of both.
func withRelaxedRetry(sendQuery queryFunc) queryFunc {
	return func(ctx context.Context, s *server, query searchQuery) (searchResult, error) {
		strict, err := sendQuery(ctx, s, query)
		if err != nil || strict.total > 0 || !query.isFiltered() || len(strings.Fields(query.text)) < 2 {
			return strict, err
		}

		query.isRelaxed = true

		relaxed, err := sendQuery(ctx, s, query)
		relaxed.latency += strict.latency
		relaxed.isPartial = true

		return relaxed, err
	}
}

type engineStarter func(context.Context, catalog) (*engine, error)

func (h *harness) listPeerStarters() []engineStarter {
	var starters []engineStarter
	if isPeerSelected(openSearchPeer) {
		starters = append(starters, h.startOpenSearchEngine)
	}

	if isPeerSelected(meilisearchPeer) {
		starters = append(starters, h.startMeilisearchEngine)
	}

	return starters
}

// forEachEngine runs one engine at a time, Shopwren first, and calls visit while it is running.
func (h *harness) forEachEngine(ctx context.Context, source catalog, visit func(*engine) error) error {
	starters := append([]engineStarter{h.startShopwrenEngine}, h.listPeerStarters()...)
	return runEngines(ctx, starters, source, visit)
}

func runEngines(ctx context.Context, starters []engineStarter, source catalog, visit func(*engine) error) error {
	for _, startEngine := range starters {
		e, err := startEngine(ctx, source)
		if err != nil {
			return err
		}

		logf("started %s", e.name)

		err = visit(e)
		e.stop()

		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}

	return nil
}

func (h *harness) startShopwrenEngine(ctx context.Context, source catalog) (*engine, error) {
	dataDirectory, err := h.prepareDataDirectory(ctx, source)
	if err != nil {
		return nil, err
	}

	s, err := h.startShopwrenServer(ctx, dataDirectory, "search")
	if err != nil {
		return nil, err
	}

	return &engine{server: s, name: "Shopwren", sendQuery: queryShopwren}, nil
}

func queryShopwren(ctx context.Context, s *server, query searchQuery) (searchResult, error) {
	path := fmt.Sprintf("/api/v1/search?q=%s&limit=%d", url.QueryEscape(query.text), hitsPerPage)
	if query.isFiltered() {
		path += fmt.Sprintf("&in_stock=true&currency=USD&min_price=%d&max_price=%d", query.minPrice, query.maxPrice)
	}

	if query.isCollapsed {
		path += "&collapse=true"
	}

	var response struct {
		Total    int
		Partial  bool
		Products []struct {
			ID string `json:"product_id"`
		}
		Facets map[string][]struct{ Count int }
	}

	latency, err := s.measureRequest(ctx, http.MethodGet, path, nil, &response)
	if err != nil {
		return searchResult{}, err
	}

	result := searchResult{total: response.Total, facetCounts: map[string][]int{}, isPartial: response.Partial, latency: latency}
	for _, product := range response.Products {
		result.productIDs = append(result.productIDs, product.ID)
	}

	for _, name := range facetNames {
		for _, value := range response.Facets[name] {
			result.facetCounts[name] = append(result.facetCounts[name], value.Count)
		}
	}

	return result, nil
}
