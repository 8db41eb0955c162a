package shopper

import (
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// pageURL is a path without a language prefix, and its query parameters. Its with and without methods return copies;
// those that add or remove a parameter also reset the page number.
type pageURL struct {
	Path string
	url.Values
}

// newPageURL returns the URL of r without the parameters of empty form fields.
func newPageURL(r *httpx.Request) pageURL {
	values := r.URL.Query()
	maps.DeleteFunc(values, func(_ string, fieldValues []string) bool { return len(fieldValues) == 1 && fieldValues[0] == "" })

	return pageURL{Path: r.PagePath(), Values: values}
}

func (u pageURL) String() string {
	if len(u.Values) == 0 {
		return u.Path
	}

	return u.Path + "?" + u.Encode()
}

func (u pageURL) withoutParameters(names ...string) pageURL {
	u.Values = maps.Clone(u.Values)
	for _, name := range append(names, "page") {
		u.Del(name)
	}

	return u
}

func (u pageURL) withOnlyParameters(names ...string) pageURL {
	u.Values = maps.Clone(u.Values)
	maps.DeleteFunc(u.Values, func(name string, _ []string) bool { return !slices.Contains(names, name) })

	return u
}

func (u pageURL) withParameter(name string, values ...string) pageURL {
	u = u.withoutParameters(name)
	if len(values) > 0 && values[0] != "" {
		u.Values[name] = values
	}

	return u
}

func (u pageURL) withoutParameterValue(name, value string) pageURL {
	remaining := slices.DeleteFunc(slices.Clone(u.Values[name]), func(other string) bool { return other == value })
	return u.withParameter(name, remaining...)
}

func (u pageURL) withPriceRange(minPrice, maxPrice model.Amount, currency model.Currency) pageURL {
	u = u.withParameter("min_price", locale.DisambiguateDecimal(minPrice.FormatDecimal(currency)))
	return u.withParameter("max_price", locale.DisambiguateDecimal(maxPrice.FormatDecimal(currency)))
}

// pagination is the position in a paginated list, with the paths of the adjacent pages.
type pagination struct {
	Number, Last   int
	Previous, Next string
}

const maxPages = 400

func (u pageURL) parsePageNumber() int {
	number, _ := strconv.Atoi(u.Get("page"))
	return min(max(number, 1), maxPages)
}

func (u pageURL) buildPagination(total, perPage int) pagination {
	pageCount := (total + perPage - 1) / perPage
	p := pagination{Number: u.parsePageNumber(), Last: min(pageCount, maxPages)}

	previous := min(p.Number-1, p.Last)
	if previous == 1 {
		p.Previous = u.withoutParameters().String()
	} else if previous > 1 {
		p.Previous = u.withParameter("page", strconv.Itoa(previous)).String()
	}

	if p.Number < p.Last {
		p.Next = u.withParameter("page", strconv.Itoa(p.Number+1)).String()
	}

	return p
}

// selectPage returns the part of values that pager's page shows.
func selectPage[Value any](values []Value, pager pagination, perPage int) []Value {
	start := min(len(values), (pager.Number-1)*perPage)

	return values[start:min(len(values), start+perPage)]
}

// isCurrentPath reports whether escapedPath is that of the request, in any of its encodings.
func (r *pageRequest) isCurrentPath(escapedPath string) bool {
	expected, _ := url.PathUnescape(escapedPath)
	actual, _ := url.PathUnescape(r.PagePath())

	return actual == expected
}

// redirectToCanonicalPath redirects permanently to path with the request's parameters.
func (r *pageRequest) redirectToCanonicalPath(path string) error {
	return r.RedirectPermanently(pageURL{Path: path, Values: r.pageURL.Values}.String())
}
