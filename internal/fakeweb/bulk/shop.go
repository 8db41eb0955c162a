package bulk

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const (
	shopifyPageSize     = 250
	wooCommercePageSize = 100
)

// A Shop serves a generated catalog from precomputed, gzipped responses, and keeps nothing else in memory. A response
// that was not precomputed is generated on its first request. WooCommerce lists are always sorted by ascending ID,
// regardless of the requested order.
type Shop struct {
	generateProducts func() []storefront.Product
	catalog          *storefront.Shop
	handler          http.Handler
	listTargets      func(products []storefront.Product) []string

	// HasETags adds an ETag to each response and honors If-None-Match. The ETag never changes, like the products.
	HasETags atomic.Bool
	// SentBodyBytes is the compressed size of all bodies that were served.
	SentBodyBytes atomic.Int64

	mu        sync.Mutex
	responses map[string]*httptest.ResponseRecorder
}

// FormatShopTitle returns the name that a shop gives itself.
func FormatShopTitle(seed uint64) string { return fmt.Sprint("Shop ", seed) }

func newShop(seed uint64, generateProducts func() []storefront.Product) *Shop {
	return &Shop{
		generateProducts: generateProducts,
		catalog:          storefront.New(storefront.Info{Name: FormatShopTitle(seed)}),
		responses:        map[string]*httptest.ResponseRecorder{},
	}
}

// NewShopify returns a Shopify shop that serves GenerateProducts(seed, productCount).
func NewShopify(seed uint64, productCount int) *Shop {
	return newShopify(seed, func() []storefront.Product { return GenerateProducts(seed, productCount) })
}

// NewShopify returns a Shopify shop that serves the products of shopIndex.
func (c *Catalog) NewShopify(shopIndex int) *Shop {
	return newShopify(uint64(shopIndex), func() []storefront.Product { return c.GenerateProducts(shopIndex) })
}

func newShopify(seed uint64, generateProducts func() []storefront.Product) *Shop {
	shop := newShop(seed, generateProducts)
	shop.handler = storefront.NewShopify(shop.catalog)

	shop.listTargets = func(products []storefront.Product) []string {
		targets := buildPageTargets("/products.json?limit", shopifyPageSize, len(products))
		return append(targets, "/meta.json")
	}

	return shop
}

// NewWooCommerce returns a WooCommerce shop that serves GenerateProducts(seed, productCount).
func NewWooCommerce(seed uint64, productCount int) *Shop {
	shop := newShop(seed, func() []storefront.Product { return GenerateProducts(seed, productCount) })
	shop.handler = storefront.NewWooCommerce(shop.catalog)

	shop.listTargets = func(products []storefront.Product) []string {
		const listPrefix = "/wp-json/wc/store/v1/products?orderby=id&order=asc&"

		variationCount := 0
		for _, product := range products {
			if len(product.Options) > 0 {
				variationCount += len(product.Variants)
			}
		}

		productTargets := buildPageTargets(listPrefix+"per_page", wooCommercePageSize, len(products))
		variationTargets := buildPageTargets(listPrefix+"type=variation&per_page", wooCommercePageSize, variationCount)

		return append(productTargets, variationTargets...)
	}

	return shop
}

// buildPageTargets returns the request targets of all pages of a list, and of the empty page that follows them.
func buildPageTargets(targetPrefix string, perPage, itemCount int) []string {
	var targets []string
	for page := 1; (page-2)*perPage < itemCount; page++ {
		targets = append(targets, fmt.Sprintf("%s=%d&page=%d", targetPrefix, perPage, page))
	}

	return targets
}

// Prepare precomputes the responses of one crawl of the shop at origin, such as "https://a.example:8443". Call it
// before the measurement starts. Each call changes the updated_at of Shopify products.
func (s *Shop) Prepare(origin string) {
	s.mu.Lock()
	defer s.mu.Unlock()

	clear(s.responses)
	s.withCatalog(func() {
		for _, target := range append(s.listTargets(s.catalog.Products()), "/", "/robots.txt") {
			request := httptest.NewRequest(http.MethodGet, origin+target, nil)
			request.Header.Set("Accept-Encoding", "gzip")
			s.recordResponse(request)
		}
	})
}

func (s *Shop) withCatalog(action func()) {
	s.catalog.Replace(s.generateProducts()...)
	defer s.catalog.Replace()

	action()
}

func (s *Shop) recordResponse(request *http.Request) {
	query := request.URL.Query()
	query.Set("orderby", "id")
	query.Set("order", "asc")

	orderedRequest := request.Clone(request.Context())
	orderedRequest.URL.RawQuery = query.Encode()

	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, orderedRequest)
	s.responses[buildCacheKey(request)] = response
}

// buildCacheKey returns the key of request in Shop.responses. It omits parameters that do not affect the response.
func buildCacheKey(request *http.Request) string {
	query := request.URL.Query()
	query.Set("page", cmp.Or(query.Get("page"), "1"))

	for _, name := range []string{"orderby", "order", "catalog_visibility", "country"} {
		query.Del(name)
	}

	acceptsGzip := strings.Contains(request.Header.Get("Accept-Encoding"), "gzip")
	return fmt.Sprint(request.Host, request.URL.Path, "?", query.Encode(), acceptsGzip)
}

func (s *Shop) getResponse(request *http.Request) *httptest.ResponseRecorder {
	s.mu.Lock()
	defer s.mu.Unlock()

	key := buildCacheKey(request)
	if s.responses[key] == nil {
		s.withCatalog(func() { s.recordResponse(request) })
	}

	return s.responses[key]
}

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response := s.getResponse(r)
	maps.Copy(w.Header(), response.Header())

	if s.HasETags.Load() && response.Code == http.StatusOK {
		etag := fmt.Sprintf(`W/"%x"`, crc32.ChecksumIEEE([]byte(r.URL.RequestURI())))
		w.Header().Set("ETag", etag)

		if r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}

	w.WriteHeader(response.Code)
	_, _ = w.Write(response.Body.Bytes())
	s.SentBodyBytes.Add(int64(response.Body.Len()))
}
