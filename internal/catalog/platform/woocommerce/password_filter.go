package woocommerce

import (
	"context"
	"net/http"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	postsRoute     = "wp/v2/product"
	postCountQuery = "per_page=1&_fields=id"

	// WordPress excludes password-protected posts from every search, and this search excludes nothing else.
	unprotectedPostsFilter = "&search=-qzxqzxqzx"

	// maxProtectedProducts limits the requests and the memory that a shop's responses can cause.
	maxProtectedProducts = 10_000
)

// passwordFilter removes password-protected products from the adapter's output. Older versions of the Store API list
// them in full and without a flag. The WordPress post list has a flag, and is read at most once per crawl.
type passwordFilter struct {
	client    *restClient
	collector *platform.Collector

	isResolved      bool            // the Store API has the flag, or the post list was read
	protectedIDs    map[string]bool // from the post list
	skippedIDHashes map[uint64]bool // of the entries that skipIfProtected skipped
}

func newPasswordFilter(client *restClient, collector *platform.Collector) *passwordFilter {
	return &passwordFilter{
		client:          client,
		collector:       collector,
		protectedIDs:    map[string]bool{},
		skippedIDHashes: map[uint64]bool{},
	}
}

// skipIfProtected reports whether product is already known to be password-protected, and if so counts it as skipped.
func (f *passwordFilter) skipIfProtected(product jsonlist.Element) bool {
	flag := jsonlist.FindMember(product.Raw, "is_password_protected").Raw
	if flag != nil {
		f.isResolved = true
	}

	isFlagged := string(flag) == "true"
	if !isFlagged && len(f.protectedIDs) == 0 {
		return false
	}

	id := product.FindScalar("id")
	if isFlagged {
		f.collector.Withdraw(id)
	} else if !f.protectedIDs[id] {
		return false
	}

	f.skippedIDHashes[xxh3.HashString(id)] = true

	return true
}

// dropProtectedItems removes protected products from the collector's current page.
// It reads the post list first if necessary, so that no product is yielded unchecked.
func (f *passwordFilter) dropProtectedItems(ctx context.Context) error {
	items := f.collector.ChangedItems()

	if len(items) > 0 && !f.isResolved {
		pageBytes := 0
		for i := range items {
			pageBytes += len(items[i].Description) + platform.EstimateVariantBytes(items[i].Variants)
		}

		if err := f.collector.ReserveMemory(pageBytes); err != nil {
			return err
		}

		f.loadProtectedIDs(ctx)
		f.collector.ReleaseMemory(pageBytes)
	}

	f.collector.DropChangedItems(f.protectedIDs)

	return nil
}

// loadProtectedIDs reads the post list and withdraws the protected products. It stops at any failure, because many
// sites disable this list. The detail crawl then detects the password on each product's page.
func (f *passwordFilter) loadProtectedIDs(ctx context.Context) {
	if f.isResolved {
		return
	}

	f.isResolved = true

	_, totalCount := f.fetchPosts(ctx, postCountQuery)
	if totalCount <= 0 {
		return
	}

	_, unprotectedCount := f.fetchPosts(ctx, postCountQuery+unprotectedPostsFilter)
	protectedCount := min(totalCount-unprotectedCount, maxProtectedProducts)
	pageCount := min((totalCount+pageSize-1)/pageSize, maxPages)

	for pageNumber := 1; pageNumber <= pageCount && len(f.protectedIDs) < protectedCount; pageNumber++ {
		posts, _ := f.fetchPosts(ctx, buildPageQuery(pageNumber, "_fields=id,content.protected"))
		if len(posts) == 0 {
			return
		}

		for _, post := range posts[:min(len(posts), pageSize)] {
			id := post.FindScalar("id")
			flag := jsonlist.FindMember(post.Raw, "content", "protected").Raw

			if platform.IsValidID(id) && string(flag) == "true" {
				f.protectedIDs[id] = true
				f.collector.Withdraw(id)
			}
		}
	}
}

// fetchPosts returns a page of the post list and the total number of posts. After a failure both are zero.
func (f *passwordFilter) fetchPosts(ctx context.Context, query string) ([]jsonlist.Element, int) {
	response, err := f.client.get(ctx, postsRoute, query, policy.CatalogPage)
	if err != nil || response.Status != http.StatusOK {
		return nil, 0
	}

	posts, _ := splitProductList(response.Body)
	totalCount, _ := strconv.Atoi(response.Header.Get("X-Wp-Total"))

	return posts, totalCount
}
