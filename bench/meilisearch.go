package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const meilisearchBatchBytes = 500 << 20

func (h *harness) startMeilisearchEngine(ctx context.Context, source catalog) (*engine, error) {
	prefix, version, err := h.installPackages(ctx, "meilisearch")
	if err != nil {
		return nil, err
	}

	cacheVersion := version + hashIndexInputs(source, buildMeilisearchSettings())

	dataDirectory, err := h.ensureCached("meilisearch-"+source.name, cacheVersion, func(directory string) error {
		s, err := startMeilisearch(ctx, prefix, directory)
		if err != nil {
			return err
		}
		defer s.stop()

		return loadMeilisearch(ctx, s, source)
	})
	if err != nil {
		return nil, err
	}

	s, err := startMeilisearch(ctx, prefix, dataDirectory)
	if err != nil {
		return nil, err
	}

	return &engine{server: s, name: "Meilisearch " + version, sendQuery: withRelaxedRetry(queryMeilisearch)}, nil
}

func startMeilisearch(ctx context.Context, prefix, dataDirectory string) (*server, error) {
	return startServer(ctx, "/health", func(hostPort string) *exec.Cmd {
		command := exec.CommandContext(ctx, filepath.Join(prefix, "bin", "meilisearch"),
			"--no-analytics", "--http-addr", hostPort, "--log-level", "ERROR", "--http-payload-size-limit", "1GB",
			"--max-indexing-memory", "4GB")
		command.Dir = dataDirectory

		return command
	})
}

func buildMeilisearchSettings() jsonObject {
	return jsonObject{
		"distinctAttribute":    "group",
		"searchableAttributes": []string{"title", "brand", "category", "keywords", "description"},
		"displayedAttributes":  storedFields,
		"filterableAttributes": append([]string{"prices"}, facetNames...),
		"faceting":             jsonObject{"maxValuesPerFacet": maxFacetValues, "sortFacetValuesBy": jsonObject{"*": "count"}},
		"pagination":           jsonObject{"maxTotalHits": 100_000_000},
	}
}

func loadMeilisearch(ctx context.Context, s *server, source catalog) error {
	if err := runMeilisearchTask(ctx, s, http.MethodPatch, "/indexes/products/settings", buildMeilisearchSettings()); err != nil {
		return err
	}

	return sendDocuments(source, meilisearchBatchBytes, nil, func(batch jsonLines) error {
		return runMeilisearchTask(ctx, s, http.MethodPost, "/indexes/products/documents?primaryKey=key", batch)
	})
}

// runMeilisearchTask sends a request that enqueues a task, and waits until the task has finished.
func runMeilisearchTask(ctx context.Context, s *server, method, path string, body any) error {
	var task struct {
		TaskUID int
		Status  string
		Error   any
	}

	if err := s.sendRequest(ctx, method, path, body, &task); err != nil {
		return err
	}

	for task.Status != "succeeded" {
		if task.Error != nil {
			return fmt.Errorf("%s %s: task %d failed: %v", method, path, task.TaskUID, task.Error)
		}

		time.Sleep(pollInterval)

		if err := s.sendRequest(ctx, http.MethodGet, fmt.Sprint("/tasks/", task.TaskUID), nil, &task); err != nil {
			return err
		}
	}

	return nil
}

func buildMeilisearchRequest(query searchQuery) jsonObject {
	if !query.isFiltered() {
		return jsonObject{"q": query.text, "limit": hitsPerPage}
	}

	request := jsonObject{
		"q":                query.text,
		"matchingStrategy": "all",
		"facets":           facetNames,
		"filter":           fmt.Sprintf("prices %d TO %d", query.minPrice, query.maxPrice),
	}

	if query.isRelaxed {
		request["matchingStrategy"] = "last"
	}

	if query.isCollapsed {
		// Only page-based pagination applies the distinct attribute to the total and the facets.
		request["hitsPerPage"] = hitsPerPage
	} else {
		// The distinct attribute is a setting of the index, so only a request for no hits counts products.
		request["limit"] = 0
	}

	return request
}

func queryMeilisearch(ctx context.Context, s *server, query searchQuery) (searchResult, error) {
	var response struct {
		Hits               []struct{ ID string }
		TotalHits          int
		EstimatedTotalHits int
		FacetDistribution  map[string]map[string]int
	}

	latency, err := s.measureRequest(ctx, http.MethodPost, "/indexes/products/search", buildMeilisearchRequest(query), &response)
	if err != nil {
		return searchResult{}, err
	}

	result := searchResult{total: cmp.Or(response.TotalHits, response.EstimatedTotalHits), facetCounts: map[string][]int{}, latency: latency}
	for _, hit := range response.Hits {
		result.productIDs = append(result.productIDs, hit.ID)
	}

	for name, counts := range response.FacetDistribution {
		result.facetCounts[name] = slices.Collect(maps.Values(counts))
	}

	return result, nil
}
