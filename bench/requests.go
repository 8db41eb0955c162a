package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

// A request is repeated until the server has used targetCPUTime, within these bounds.
const (
	targetCPUTime  = 100 * time.Millisecond
	minRepetitions = 3
	maxRepetitions = 20
)

// request is a page view, a form submission, an API request or an MCP tool call.
type request struct {
	name string
	path string
	body any // nil for GET, url.Values for a form, otherwise JSON

	isRedirect bool
}

// newGetRequests returns one request per path. The part of a path after a "|" is sent, but omitted from the name.
func newGetRequests(paths ...string) []request {
	var requests []request
	for _, path := range paths {
		prefix, argument, _ := strings.Cut(path, "|")

		name := prefix
		if argument != "" {
			name += "…"
		}

		requests = append(requests, request{name: name, path: prefix + argument})
	}

	return requests
}

func newToolRequest(toolName string, arguments jsonObject) request {
	params := jsonObject{"name": toolName, "arguments": arguments}

	return request{
		name: "MCP " + toolName,
		path: "/mcp",
		body: jsonObject{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
	}
}

// prepareCatalogRequests returns the requests whose cost may grow with the catalog. products must belong to shop 0.
func (s *server) prepareCatalogRequests(ctx context.Context, products []model.Product, query string) ([]request, error) {
	groupRequests, err := s.prepareGroupRequests(ctx, products)
	if err != nil {
		return nil, err
	}

	return slices.Concat(buildCatalogRequests(products[0], query), groupRequests, buildOperatorRequests(products[0])), nil
}

func buildOperatorRequests(product model.Product) []request {
	shopPath := "/operator/shops/" + formatShopName(0)

	requests := newGetRequests(
		"/operator",
		"/operator/shops",
		"/operator/shops/|"+formatShopName(0),
		"/operator/removed",
		"/operator/quarantine",
		"/operator/queue",
		"/operator/changes",
		"/operator/catalog",
		"/operator/catalog/brands",
		"/operator/catalog/exclusions",
		"/operator/deliveries",
		"/operator/deliveries/digest",
	)

	return append(requests, request{name: "/operator/shops/…/history", path: shopPath + "/history?product=" + product.ID})
}

func buildCatalogRequests(product model.Product, query string) []request {
	shopName := formatShopName(0)
	productKey := formatProductKey(product)
	brandSlug := storefront.Slugify(product.Brand)
	category := url.PathEscape(product.Categories[0])
	escapedQuery := url.QueryEscape(query)
	queryPrefix := escapedQuery[:min(len(escapedQuery), 3)]

	requests := newGetRequests(
		"/",
		"/search",
		"/search?q=|"+escapedQuery,
		"/suggest?q=|"+queryPrefix,
		"/deals",
		"/categories",
		"/category/|"+category,
		"/brands",
		"/brand/|"+brandSlug,
		"/product/|"+productKey,
		"/compare",
		"/calculator",
		"/shops",
		"/shop/|"+shopName,
		"/alerts",
		"/alerts/feed?kind=drop",
		"/sitemap.xml",
		"/sitemap-pages.xml",
		"/sitemap-brands.xml",
		"/sitemap-shop.xml|?part=1&name="+shopName,
		"/metrics",
		"/api/v1/search",
		"/api/v1/search?q=|"+escapedQuery,
		"/api/v1/search?collapse=true&sort=total_price",
		"/api/v1/search?collapse=true&sort=unit_price&with_shipping=true",
		"/api/v1/search?flavor=chocolate",
		"/api/v1/suggestions?q=|"+queryPrefix,
		"/api/v1/shops",
		"/api/v1/shops/|"+shopName,
	)

	productPath := "/api/v1/shops/" + shopName + "/products/" + product.ID
	for _, suffix := range []string{"", "/history", "/elsewhere"} {
		requests = append(requests, request{name: "/api/v1/shops/…/products/…" + suffix, path: productPath + suffix})
	}

	return append(requests,
		newToolRequest("search_catalog", jsonObject{"catalog": jsonObject{"query": query}}),
		newToolRequest("lookup_catalog", jsonObject{"catalog": jsonObject{"ids": []string{productKey}}}),
		newToolRequest("get_product", jsonObject{"catalog": jsonObject{"id": productKey}}),
		newToolRequest("get_product_group", jsonObject{"id": productKey}),
		newToolRequest("get_price_history", jsonObject{"id": productKey}))
}

// buildSiteRequests returns the requests that do not depend on the catalog.
// domain must be claimed, assessed and recently checked, so that no request waits for the crawler.
func buildSiteRequests(domain, origin string) []request {
	requests := newGetRequests(
		"/about",
		"/robots.txt",
		"/llms.txt",
		"/openapi.json",
		"/.well-known/ucp",
		"/.well-known/http-message-signatures-directory",
		"/bot",
		"/bot.md",
		"/bot/verify",
		"/bot/robots",
		"/claim",
		"/optout",
		"/assess",
		"/checks",
		"/domains/|"+domain,
		"/api/v1/assessments/|"+domain,
		"/operator/review",
		"/operator/review/clusters",
		"/operator/review/clusters/|"+domain,
		"/operator/review/import",
		"/operator/domains/|"+domain,
		"/healthz",
		"/readyz",
	)

	requests = append(requests, request{name: "/api/v1/shops/…/profile", path: "/api/v1/shops/" + domain + "/profile"})

	for _, suffix := range []string{"", "/requests", "/members", "/profile", "/assessment", "/health"} {
		requests = append(requests, request{name: "/organisation/…" + suffix, path: "/organisation/" + domain + suffix})
	}

	body := jsonObject{"domain": origin}

	return append(requests,
		request{name: "POST /api/v1/assessments", path: "/api/v1/assessments", body: body},
		request{name: "POST /api/v1/checks", path: "/api/v1/checks", body: body},
		newToolRequest("assess_domain", body),
		newToolRequest("check_site", body))
}

// buildFormRequests returns the forms that can be submitted repeatedly.
func buildFormRequests(domain, origin, query string) []request {
	forms := []struct{ path, field, value string }{
		{"/assess", "domain", origin},
		{"/checks", "domain", origin},
		{"/claim", "origin", origin},
		{"/optout", "origin", origin},
		{"/bot/verify", "request", "127.0.0.1"},
		{"/alerts?q=" + url.QueryEscape(query), "kind", "drop"},
		{"/organisation/" + domain, "description", "We roast coffee."},
		{"/organisation/" + domain + "/profile/entries", "accept_all", ""},
		{"/operator/shops", "shops", "typed.example"},
		{"/operator/shops/" + domain + "/resume", "", ""},
		{"/operator/review/watch", "words", "coffee"},
		{"/operator/domains/" + domain + "/note", "note", "Seen."},
	}

	var requests []request
	for _, form := range forms {
		name, _, _ := strings.Cut(form.path, "?")
		name = strings.Replace(name, domain, "…", 1)

		requests = append(requests, request{name: "form " + name, path: form.path, body: url.Values{form.field: {form.value}}})
	}

	return requests
}

// measure repeats the request after one warm-up. It returns the server's mean CPU time and the median latency.
func (r request) measure(ctx context.Context, s *server) (resourceUsage, error) {
	if _, err := r.send(ctx, s); err != nil {
		return resourceUsage{}, err
	}

	var latencies []time.Duration
	var cpuTime time.Duration

	cpuTimeBefore := s.readCPUTime()

	for len(latencies) < minRepetitions || (len(latencies) < maxRepetitions && cpuTime < targetCPUTime) {
		latency, err := r.send(ctx, s)
		if err != nil {
			return resourceUsage{}, err
		}

		latencies = append(latencies, latency)
		cpuTime = s.readCPUTime() - cpuTimeBefore
	}

	return resourceUsage{cpuTime: cpuTime / time.Duration(len(latencies)), wallTime: computeQuantile(latencies, p50)}, nil
}

// send sends the request once and returns its latency.
func (r request) send(ctx context.Context, s *server) (time.Duration, error) {
	if r.body == nil {
		latency, err := s.measureRequest(ctx, http.MethodGet, r.path, nil, nil)
		if r.isRedirect && errors.Is(err, errRedirected) {
			return latency, nil
		}

		return latency, err
	}

	if form, ok := r.body.(url.Values); ok {
		start := time.Now()
		err := s.submitForm(ctx, r.path, form.Encode())

		return time.Since(start), err
	}

	var response struct {
		Error  any
		Result struct {
			IsError bool
			Content any
		}
	}

	latency, err := s.measureRequest(ctx, http.MethodPost, r.path, r.body, &response)
	if err != nil {
		return 0, err
	}

	if response.Error != nil || response.Result.IsError {
		return 0, fmt.Errorf("%s failed: %v", r.name, response)
	}

	return latency, nil
}

// measureProfileDiscovery starts the profile discovery of domain, and polls for its result once per second.
func (s *server) measureProfileDiscovery(ctx context.Context, domain, memberToken string) (resourceUsage, error) {
	memberAPI := &server{hostPort: s.hostPort, client: &http.Client{Transport: memberTransport{token: memberToken}}}
	profilePath := "/api/v1/shops/" + domain + "/profile"

	var discovery struct {
		State       string
		Suggestions []any
	}

	cpuTimeBefore := s.readCPUTime()
	start := time.Now()

	if err := memberAPI.sendRequest(ctx, http.MethodPost, profilePath+"/discover", nil, &discovery); err != nil {
		return resourceUsage{}, err
	}

	for discovery.State == "running" {
		time.Sleep(time.Second)

		if err := memberAPI.sendRequest(ctx, http.MethodGet, profilePath+"/suggestions", nil, &discovery); err != nil {
			return resourceUsage{}, err
		}
	}

	if len(discovery.Suggestions) == 0 {
		return resourceUsage{}, fmt.Errorf("profile discovery of %s returned no suggestions", domain)
	}

	return resourceUsage{cpuTime: s.readCPUTime() - cpuTimeBefore, wallTime: time.Since(start)}, nil
}
