package storefront

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	wooDefaultPerPage = 10
	wooMaxPerPage     = 100
)

// WooCommerce is a handler that emulates a WooCommerce site and its Store API. Set its fields before the first request.
// A product with options is a variable product, and its variant IDs must differ from all product IDs.
type WooCommerce struct {
	// Decimals is the shop's number of displayed decimals, which scales the prices in the API. The default is 2.
	Decimals int
	// BasePath is the root path of WordPress, such as "/shop". The host's home page redirects to it.
	BasePath string
	// PlainPermalinks disables /wp-json, so that the API is available only through ?rest_route=.
	PlainPermalinks bool
	// BodyPrefix is prepended to every JSON body, to simulate a BOM or a PHP warning.
	BodyPrefix string
	// RateLimit is the maximum number of Store API requests per RateWindow, or 0 for no limit.
	RateLimit  int
	RateWindow time.Duration

	shop    *Shop
	rawRows []wooRow

	mu                 sync.Mutex
	windowEndsAt       time.Time
	windowRequestCount int
}

// A wooRow is a product or a variation, with the attributes that a query can filter and sort by.
type wooRow struct {
	id, parentID          int64
	isVariation, isHidden bool
	visibility            string
	encode                func() []byte
}

// NewWooCommerce returns a handler that serves the catalog of shop.
func NewWooCommerce(shop *Shop) *WooCommerce { return &WooCommerce{shop: shop, Decimals: 2} }

// NewRawWooCommerce returns a handler whose Store API lists entries unmodified, and that has no product pages. As in
// WooCommerce, entries of type "variation" are listed separately.
func NewRawWooCommerce(info Info, entries []json.RawMessage) *WooCommerce {
	woo := NewWooCommerce(New(info))
	for _, entry := range entries {
		var fields struct {
			ID, Parent int64
			Type       string
		}

		_ = json.Unmarshal(entry, &fields) // A malformed entry is served too.
		woo.rawRows = append(woo.rawRows, wooRow{
			id:          fields.ID,
			parentID:    fields.Parent,
			isVariation: fields.Type == "variation",
			encode:      func() []byte { return entry },
		})
	}

	return woo
}

func (c *WooCommerce) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	shopTheme := c.buildTheme(r)
	if r.URL.Path == "/" && c.BasePath != "" {
		http.Redirect(w, r, shopTheme.Origin+c.BasePath+"/", http.StatusMovedPermanently)
		return
	}

	w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="https://api.w.org/"`, c.buildAPIRoot(r)))
	route, isAPI := c.parseRoute(r.URL)
	if !isAPI {
		shopTheme.ServeHTTP(w, r)
		return
	}

	switch strings.TrimSuffix(route, "/") {
	case "":
		c.serveAPIIndex(w, r, shopTheme)
	case "/wc/store/v1/products", "/wc/store/products":
		c.serveProducts(w, r, shopTheme)
	case "/wp/v2/product":
		c.servePosts(w, r, shopTheme)
	default:
		c.writeError(w, r, http.StatusNotFound, "rest_no_route", "No route was found matching the URL and request method.")
	}
}

func (c *WooCommerce) serveAPIIndex(w http.ResponseWriter, r *http.Request, shopTheme theme) {
	index := encodeJSON(jsonObject{
		"name":        shopTheme.Name,
		"description": shopTheme.Description,
		"url":         shopTheme.Origin + c.BasePath,
		"home":        shopTheme.Origin + c.BasePath,
		"namespaces":  []string{"oembed/1.0", "wc/v3", "wc/store", "wc/store/v1", "wp/v2"},
		"routes": jsonObject{
			"/wc/store/v1/products": jsonObject{"namespace": "wc/store/v1", "methods": []string{"GET"}},
		},
	})

	c.writeJSON(w, r, http.StatusOK, filterFields(index, r.URL.Query()))
}

func (c *WooCommerce) buildAPIRoot(r *http.Request) string {
	if c.PlainPermalinks {
		return getRequestOrigin(r) + c.BasePath + "/index.php?rest_route=/"
	}

	return getRequestOrigin(r) + c.BasePath + "/wp-json/"
}

func (c *WooCommerce) parseRoute(target *url.URL) (route string, isAPI bool) {
	if target.Path == c.BasePath+"/" || target.Path == c.BasePath+"/index.php" {
		return target.Query().Get("rest_route"), target.Query().Has("rest_route")
	}

	route, isAPI = strings.CutPrefix(target.Path, c.BasePath+"/wp-json")
	return route, isAPI && !c.PlainPermalinks
}

func (c *WooCommerce) buildTheme(r *http.Request) theme {
	return theme{
		snapshot:        c.shop.snapshot(),
		Origin:          getRequestOrigin(r),
		BasePath:        c.BasePath,
		productPrefix:   "/product/",
		productSuffix:   "/",
		sitemapPath:     c.BasePath + "/wp-sitemap.xml",
		disallowedPaths: []string{c.BasePath + "/wp-admin/"},
		WooCommerce:     true,
		Head: fmt.Sprintf(`<link rel="https://api.w.org/" href="%s">
<link rel="stylesheet" id="woocommerce-general-css" href="%s/wp-content/plugins/woocommerce/assets/css/woocommerce.css">
<meta name="generator" content="WooCommerce 9.9.5">`, c.buildAPIRoot(r), c.BasePath),
	}
}

func (c *WooCommerce) writeJSON(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	writeResponse(w, r, status, jsonContentType, append([]byte(c.BodyPrefix), body...))
}

func (c *WooCommerce) writeError(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	c.writeJSON(w, r, status, encodeJSON(jsonObject{"code": code, "message": message, "data": jsonObject{"status": status}}))
}

// applyRateLimit counts a request against the rate limit. It returns the seconds until the window ends if the limit is
// exceeded, and 0 otherwise.
func (c *WooCommerce) applyRateLimit() int {
	c.mu.Lock()
	defer c.mu.Unlock()

	now := time.Now()
	if !now.Before(c.windowEndsAt) {
		c.windowEndsAt = now.Add(c.RateWindow)
		c.windowRequestCount = 0
	}

	c.windowRequestCount++
	if c.RateLimit == 0 || c.windowRequestCount <= c.RateLimit {
		return 0
	}

	return int(math.Ceil(c.windowEndsAt.Sub(now).Seconds()))
}

func (c *WooCommerce) serveProducts(w http.ResponseWriter, r *http.Request, shopTheme theme) {
	retryAfterSeconds := c.applyRateLimit()
	if retryAfterSeconds > 0 {
		message := fmt.Sprintf("Too many requests. Please wait %d seconds before trying again.", retryAfterSeconds)
		w.Header().Set("RateLimit-Retry-After", strconv.Itoa(retryAfterSeconds))
		c.writeError(w, r, http.StatusBadRequest, "rate_limit_exceeded", message)

		return
	}

	query := r.URL.Query()
	page := parsePositiveParameter(query, "page", 1)

	perPage := parsePositiveParameter(query, "per_page", wooDefaultPerPage)
	if perPage > wooMaxPerPage {
		c.writeError(w, r, http.StatusBadRequest, "rest_invalid_param", "Invalid parameter(s): per_page")
		return
	}

	rows := buildWooRows(shopTheme, c.Decimals)
	rows = append(rows, c.rawRows...)
	rows = selectRows(rows, query)

	var entries [][]byte
	start, end := computePageBounds(len(rows), page, perPage)
	for _, row := range rows[start:end] {
		entries = append(entries, filterFields(row.encode(), query))
	}

	w.Header().Set("X-WP-Total", strconv.Itoa(len(rows)))
	w.Header().Set("X-WP-TotalPages", strconv.Itoa((len(rows)+perPage-1)/perPage))
	w.Header().Set("Last-Modified", strconv.Itoa(1_700_000_000+shopTheme.version))

	if page*perPage < len(rows) {
		// As in WooCommerce, the HTML entity &#038; makes the remaining parameters a URL fragment.
		nextURL := fmt.Sprintf("%s%s?per_page=%d&page=%d#038;orderby=id", shopTheme.Origin, r.URL.Path, perPage, page+1)
		w.Header().Set("Link", "<"+nextURL+`>; rel="next"`)
	}

	c.writeJSON(w, r, http.StatusOK, encodeJSONArray(entries))
}

// servePosts serves the WordPress post list of products. Any search parameter excludes password-protected products.
func (c *WooCommerce) servePosts(w http.ResponseWriter, r *http.Request, shopTheme theme) {
	var posts [][]byte
	query := r.URL.Query()
	for _, product := range shopTheme.products {
		if !product.Protected || !query.Has("search") {
			post := encodeJSON(jsonObject{"id": product.ID, "content": jsonObject{"protected": product.Protected}})
			posts = append(posts, filterFields(post, query))
		}
	}

	page := parsePositiveParameter(query, "page", 1)
	perPage := parsePositiveParameter(query, "per_page", wooDefaultPerPage)
	start, end := computePageBounds(len(posts), page, perPage)

	w.Header().Set("X-WP-Total", strconv.Itoa(len(posts)))
	c.writeJSON(w, r, http.StatusOK, encodeJSONArray(posts[start:end]))
}

func selectRows(rows []wooRow, query url.Values) []wooRow {
	selectVariations := query.Get("type") == "variation"
	visibility := query.Get("catalog_visibility")
	includedIDs := query.Get("include")
	parentIDs := query.Get("parent")

	rows = slices.DeleteFunc(rows, func(row wooRow) bool {
		if row.isVariation != selectVariations {
			return true
		}

		if !row.isVariation && !row.hasVisibility(visibility) {
			return true
		}

		return isExcluded(includedIDs, row.id) || isExcluded(parentIDs, row.parentID)
	})

	if query.Get("orderby") == "id" {
		slices.SortStableFunc(rows, func(a, b wooRow) int { return cmp.Compare(a.id, b.id) })
	}

	if query.Get("order") != "asc" {
		slices.Reverse(rows)
	}

	return rows
}

func (row wooRow) hasVisibility(visibility string) bool {
	switch visibility {
	case "visible", "catalog", "search":
		return !row.isHidden && (row.visibility == "" || row.visibility == visibility)
	case "hidden":
		return row.isHidden
	}

	return true
}

func isExcluded(includedIDs string, id int64) bool {
	return includedIDs != "" && !slices.Contains(strings.Split(includedIDs, ","), strconv.FormatInt(id, 10))
}

// filterFields applies the _fields parameter to a JSON object. A nested field name selects its whole top-level field.
func filterFields(entry []byte, query url.Values) []byte {
	if query.Get("_fields") == "" {
		return entry
	}

	var fields map[string]json.RawMessage
	if err := json.Unmarshal(entry, &fields); err != nil {
		return entry
	}

	var selectedFields []string
	for name := range strings.SplitSeq(query.Get("_fields"), ",") {
		name, _, _ = strings.Cut(name, ".")
		if value, exists := fields[name]; exists {
			selectedFields = append(selectedFields, fmt.Sprintf("%q:%s", name, value))
			delete(fields, name)
		}
	}

	return []byte("{" + strings.Join(selectedFields, ",") + "}")
}
