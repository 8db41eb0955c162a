package domains

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

var (
	filterParameters = []string{"kind", "words", "signal", "has", "warnings", "days"}
	flagParameters   = []string{"watched", "open", "current"}
	cursorParameters = []string{"after", "before"}
)

// parseReviewFilter ignores invalid numbers. An invalid cursor selects the first page.
func parseReviewFilter(query url.Values) assess.Filter {
	parseNumber := func(name string) int {
		value, _ := strconv.ParseUint(query.Get(name), 10, 16)
		return int(value)
	}

	return assess.Filter{
		Kind:            query.Get("kind"),
		Query:           query.Get("words"),
		SignalID:        query.Get("signal"),
		IndicatorValue:  query.Get("has"),
		MinWarningCount: parseNumber("warnings"),
		MaxAgeDays:      parseNumber("days"),
		WatchedOnly:     query.Has("watched"),
		UnreviewedOnly:  query.Has("open"),
		CurrentOnly:     query.Has("current"),
		After:           parseCursor(query.Get("after")),
		Before:          parseCursor(query.Get("before")),
	}
}

func parseCursor(text string) assessmentstore.ReviewCursor {
	var cursor assessmentstore.ReviewCursor
	_, _ = fmt.Sscan(model.SanitizeLine(text), &cursor.WarningCount, &cursor.FirstAssessedAt, &cursor.Domain)

	return cursor
}

// selectParameters returns the flags and the non-empty filters of query, and those of extraNames.
func selectParameters(query url.Values, extraNames ...string) url.Values {
	selected := url.Values{}
	for _, name := range slices.Concat(filterParameters, flagParameters, extraNames) {
		if query.Get(name) != "" || query.Has(name) && slices.Contains(flagParameters, name) {
			selected.Set(name, query.Get(name))
		}
	}

	return selected
}

// encodeFilterQuery returns the suffix with which a link keeps the filter and the page of the review list.
func encodeFilterQuery(r *httpx.Request) string {
	query := selectParameters(r.URL.Query(), cursorParameters...)
	if len(query) == 0 {
		return ""
	}

	return "?" + query.Encode()
}

// buildPagePath returns the path of the page of the review list at cursor, or "" for the zero cursor.
func buildPagePath(r *httpx.Request, cursorParameter string, cursor assessmentstore.ReviewCursor) string {
	if cursor.Domain == "" {
		return ""
	}

	query := selectParameters(r.URL.Query())
	query.Set(cursorParameter, fmt.Sprintf("%d %d %s", cursor.WarningCount, cursor.FirstAssessedAt, cursor.Domain))

	return reviewPath + "?" + query.Encode()
}

type selectOption struct{ Value, Label string }

func buildKindOptions(r *httpx.Request, filter assess.Filter) []selectOption {
	defaultLabel := r.T("reviewer.default_kind")
	if filter.SignalID != "" || filter.IndicatorValue != "" {
		defaultLabel = r.T("review.all")
	}

	options := []selectOption{{Label: defaultLabel}}
	for _, kind := range assess.ListKinds() {
		options = append(options, selectOption{Value: kind, Label: assess.LocalizeKind(r.Locale, kind)})
	}

	return append(options, selectOption{Value: assess.AllKinds, Label: r.T("review.all")})
}

func buildSignalOptions(r *httpx.Request) []selectOption {
	var options []selectOption
	for _, direction := range []assess.Direction{assess.DirectionWarning, assess.DirectionNote, assess.DirectionGood} {
		for _, id := range assess.ListSignalIDs(direction) {
			options = append(options, selectOption{Value: id, Label: formatter{language: r.Locale}.FormatSignal(id)})
		}
	}

	return options
}
