package vtex

import (
	"context"
	"fmt"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// categoryTreePath ends with the number of levels.
const categoryTreePath = "api/catalog_system/pub/category/tree/5"

type category struct {
	ID       uint32     `json:"id"`
	Children []category `json:"children"`
}

// readByCategory reads a catalog that exceeds the window of one query. allProducts has read its first page.
func (r *catalogReader) readByCategory(ctx context.Context, allProducts *query) error {
	departments, err := r.fetchCategoryTree(ctx)
	if err != nil {
		return err
	}

	initialCount := allProducts.TotalCount

	if err := r.readLargeQuery(ctx, allProducts, departments); err != nil {
		return err
	}

	// Only the count shows that the queries covered the catalog. The latest one allows for deletions during the crawl.
	if r.collector.SeenCount() < min(initialCount, allProducts.TotalCount) {
		return r.newPaginationLimitError()
	}

	return nil
}

// readLargeQuery reads the subcategories of search.
func (r *catalogReader) readLargeQuery(ctx context.Context, search *query, subcategories []category) error {
	parentPath := search.categoryPath
	if parentPath == "" {
		parentPath = "/"
	}

	for _, subcategory := range subcategories {
		part := newQuery(search, fmt.Sprintf("%s%d/", parentPath, subcategory.ID), ascendingOrder)
		if err := r.readCategory(ctx, part, subcategory.Children); err != nil {
			return err
		}
	}

	// Products can belong to no subcategory. The two ends of the sorted results hold up to two windows of them.
	for _, window := range []*query{search, newQuery(search, search.categoryPath, descendingOrder)} {
		for len(search.coveredIDs) < search.TotalCount && window.hasNextPage() {
			if err := r.readPage(ctx, window); err != nil {
				return err
			}
		}
	}

	return nil
}

func (r *catalogReader) readCategory(ctx context.Context, search *query, subcategories []category) error {
	if err := r.readPage(ctx, search); err != nil {
		return err
	}

	if search.TotalCount > windowSize {
		return r.readLargeQuery(ctx, search, subcategories)
	}

	return r.readWindow(ctx, search)
}

// fetchCategoryTree returns nil if the shop does not serve its categories.
func (r *catalogReader) fetchCategoryTree(ctx context.Context) ([]category, error) {
	const name = "VTEX category tree"

	response, err := platform.FetchOptional(ctx, r.source.Fetcher, r.root.JoinPath(categoryTreePath), policy.CatalogPage, name)
	if response == nil {
		return nil, err
	}

	elements, err := jsonlist.Split(response.Body)
	departments := make([]category, len(elements))

	for i := 0; i < len(elements) && err == nil; i++ {
		err = elements[i].Decode(&departments[i])
	}

	if err != nil {
		return nil, platform.Errorf(platform.CauseBadResponse, "the %s could not be read: %v; try again later", name, err)
	}

	return departments, nil
}
