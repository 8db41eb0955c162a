package woocommerce

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const unknownCount = -1

// readPartiallyVisibleProducts reads the products that are visible only in the catalog or only in search.
// No filter selects just them and no field marks them, so it first compares counts to see whether any exist.
func (r *catalogReader) readPartiallyVisibleProducts(ctx context.Context, hasMissingProducts bool) error {
	visibleCount, err := r.fetchVisibleCount(ctx)
	if err != nil && hasMissingProducts {
		return err
	}

	// Without missing products, a failed count cannot cause a wrong delisting. visibleCount is then 0.
	for _, visibility := range [...]string{"catalog", "search"} {
		err := r.readUntilCount(ctx, "catalog_visibility="+visibility, visibleCount)
		if isListUnavailable(err) {
			return nil
		}

		if err != nil {
			return err
		}
	}

	return nil
}

// readUntilCount reads the product list with filter until the crawl has encountered expectedCount products.
func (r *catalogReader) readUntilCount(ctx context.Context, filter string, expectedCount int) error {
	currency := r.productPages.Currency
	r.productPages = newPaginator(r.client, r.collector, productListName, filter)
	r.productPages.Currency = currency

	for !r.productPages.isDone && r.countEncounteredProducts() < expectedCount {
		if err := r.readPage(ctx); err != nil {
			return err
		}
	}

	return nil
}

func (r *catalogReader) countEncounteredProducts() int {
	return r.collector.SeenCount() + len(r.passwordFilter.skippedIDHashes)
}

// fetchVisibleCount returns the number of products that are not hidden.
// It returns 0 if that number is unknown, or if the crawl has already encountered all products.
func (r *catalogReader) fetchVisibleCount(ctx context.Context) (int, error) {
	totalCount, err := r.fetchProductCount(ctx, "")
	if err != nil || totalCount <= r.countEncounteredProducts() {
		return 0, err
	}

	hiddenCount, err := r.fetchProductCount(ctx, "&catalog_visibility=hidden")
	if err != nil || hiddenCount < 0 {
		return 0, err
	}

	return totalCount - hiddenCount, nil
}

// fetchProductCount returns the number of products that match filter, or unknownCount.
func (r *catalogReader) fetchProductCount(ctx context.Context, filter string) (int, error) {
	response, err := r.client.get(ctx, productsRoute, "per_page=1"+filter, policy.CatalogPage)

	switch {
	case errors.Is(err, platform.ErrDisallowed):
		return unknownCount, nil
	case err != nil:
		return unknownCount, err
	case platform.IsTransientStatus(response.Status):
		return unknownCount, platform.ClassifyFailure(response, productListName, 1, nil)
	}

	count, err := strconv.Atoi(response.Header.Get("X-Wp-Total"))
	if err == nil && response.Status == http.StatusOK {
		return count, nil
	}

	return unknownCount, nil
}
