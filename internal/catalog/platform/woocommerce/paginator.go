package woocommerce

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
)

const (
	pageSize = 100

	// maxPages terminates a list that never ends.
	maxPages = 5000

	// bytesPerIDHash is the memory for one entry's ID hash, which is stored in up to two sets.
	bytesPerIDHash = 40

	// maxListPrefixBytes limits the search for the start of a list in a response.
	maxListPrefixBytes = 1 << 20
)

// paginator reads the pages of the product or variation list in ID order, so that new entries do not shift pages.
// It builds each URL itself, because the API's Link header is incorrect.
type paginator struct {
	platform.Pagination

	client    *restClient
	collector *platform.Collector
	filter    string // a query parameter
	isDone    bool
}

func newPaginator(client *restClient, collector *platform.Collector, listName, filter string) paginator {
	return paginator{
		ListName:  listName,
		client:    client,
		collector: collector,
		filter:    filter,
	}
}

func buildPageQuery(pageNumber int, extraParameter string) string {
	return fmt.Sprintf("per_page=%d&orderby=id&order=asc&page=%d&%s", pageSize, pageNumber, extraParameter)
}

// fetchNextPage returns the next page. Its entries are valid until the next request.
func (p *paginator) fetchNextPage(ctx context.Context, isUnconditional bool) (*platform.ListPage, error) {
	p.PageNumber++
	if p.PageNumber > maxPages {
		return nil, platform.Errorf(platform.CausePaginationLimit,
			"the %s goes on past %d pages; for such a shop, name its Google Merchant feed", p.ListName, maxPages)
	}

	page, err := p.collector.FetchPage(ctx, platform.PageRequest{
		URL:             p.client.buildURL(productsRoute, buildPageQuery(p.PageNumber, p.filter)),
		Name:            platform.FormatPageName(p.PageNumber, p.ListName),
		Inputs:          fingerprintVersion,
		IDKey:           "id",
		Parse:           p.parsePage,
		IsUnconditional: isUnconditional,
	})
	if err != nil {
		return nil, err
	}

	p.client.updateRootAfterRedirect(page.URL)

	// The totals are not cached, because a new product on a later page leaves this body unchanged.
	totalPages, _ := strconv.Atoi(page.Header.Get("X-Wp-Totalpages")) // 0 if absent
	p.TotalCount, _ = strconv.Atoi(page.Header.Get("X-Wp-Total"))

	p.isDone, err = p.IsLastPage(len(page.EntryIDs), totalPages)
	if err != nil {
		return nil, err
	}

	unseenCount, err := p.RecordPage(page.EntryIDs)
	if err != nil {
		return nil, err
	}

	if err := p.collector.ReserveMemory(unseenCount * bytesPerIDHash); err != nil {
		return nil, err
	}

	return page, p.CheckCurrency(page.Info.Currency)
}

func (p *paginator) parsePage(page *platform.ListPage) error {
	entries, err := splitProductList(page.Body)
	if err != nil || page.Status != http.StatusOK {
		return p.classifyFailure(page.Response, err)
	}

	page.Entries = entries
	page.Info.Currency = platform.FindFirstCurrency(entries, "prices", "currency_code")

	return nil
}

func (p *paginator) classifyFailure(response *platform.Response, parseErr error) error {
	genericErr := platform.ClassifyFailure(response, p.ListName, p.PageNumber, parseErr)
	if genericErr.Cause == platform.CauseNotFound && response.ContainsAny("rate_limit_exceeded", "Fatal error") {
		return platform.Errorf(platform.CauseBadResponse, "the %s is throttled or failing: %s answered %d; try again later",
			p.ListName, response.URL.Host, response.Status)
	}

	return genericErr
}

var (
	listStartPattern    = regexp.MustCompile(`\[\s*(\{\s*"|\]\s*$)`)
	htmlOrObjectPattern = regexp.MustCompile(`(?i)<html|<!doctype|\{\s*"`)
)

// splitProductList splits the JSON array in body. It skips a byte order mark or PHP warnings before the array,
// but ignores an array that is nested in an HTML page or a JSON object.
func splitProductList(body []byte) ([]jsonlist.Element, error) {
	elements, err := jsonlist.Split(body)
	if err == nil && isObjectList(elements) {
		return elements, nil
	}

	match := listStartPattern.FindIndex(body[:min(len(body), maxListPrefixBytes)])
	if match == nil || htmlOrObjectPattern.Match(body[:match[0]]) {
		return nil, cmp.Or(err, jsonlist.ErrNoList)
	}

	return jsonlist.Split(body[match[0]:])
}

// isObjectList reports whether elements is empty, or starts or ends with an object.
// That distinguishes a product list from a log prefix such as "[02-Jan]".
func isObjectList(elements []jsonlist.Element) bool {
	return len(elements) == 0 || elements[0].Raw[0] == '{' || elements[len(elements)-1].Raw[0] == '{'
}
