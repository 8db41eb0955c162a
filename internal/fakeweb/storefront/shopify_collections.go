package storefront

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// parseFeedPath returns the collection whose feed is at path, which is "all" for the feed of the whole shop.
func parseFeedPath(path string) (handle string, isFeed bool) {
	directory, isFeed := strings.CutSuffix(path, "/products.json")
	if directory == "" {
		return "all", isFeed
	}

	handle, isCollection := strings.CutPrefix(directory, "/collections/")

	return handle, isFeed && isCollection
}

// listCollectionHandles returns the collections of a product: one for its category and one for each tag.
func (p Product) listCollectionHandles() []string {
	var handles []string

	for _, name := range append([]string{p.Category}, p.Tags...) {
		if name != "" {
			handles = append(handles, Slugify(name))
		}
	}

	return handles
}

func filterByCollection(products []Product, handle string) []Product {
	if handle == "all" {
		return products
	}

	return slices.DeleteFunc(slices.Clone(products), func(product Product) bool {
		return !slices.Contains(product.listCollectionHandles(), handle)
	})
}

func (s *Shopify) serveCollectionList(w http.ResponseWriter, r *http.Request) {
	productCountByHandle := map[string]int{}

	for _, product := range s.shop.Products() {
		for _, handle := range product.listCollectionHandles() {
			productCountByHandle[handle]++
		}
	}

	handles := slices.Sorted(maps.Keys(productCountByHandle))
	limit := min(parsePositiveParameter(r.URL.Query(), "limit", shopifyDefaultLimit), shopifyMaxLimit)
	start, end := computePageBounds(len(handles), parsePositiveParameter(r.URL.Query(), "page", 1), limit)

	collections := []jsonObject{}
	for i, handle := range handles[start:end] {
		collections = append(collections, jsonObject{"id": start + i + 1, "handle": handle, "products_count": productCountByHandle[handle]})
	}

	writeJSON(w, r, http.StatusOK, jsonObject{"collections": collections})
}
