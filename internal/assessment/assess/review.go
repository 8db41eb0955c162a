package assess

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// AllKinds is the value of Filter.Kind that matches every domain.
const AllKinds = "all"

const (
	maxWatchWords     = 500
	maxReviewPageSize = 500
)

// Filter selects records from the review list. The zero value selects all shops and former shops.
type Filter struct {
	// Kind is a value of ListKinds, or AllKinds. If it is empty, SignalID and IndicatorValue search all kinds.
	Kind            string
	Query           string // a substring of the domain, title or company
	SignalID        string
	IndicatorValue  string // an IP address, name server, VAT ID, email address, phone number or account
	MinWarningCount int    // a former shop counts its former warnings too
	MaxAgeDays      int    // the maximum age of the first assessment; 0 for no limit
	WatchedOnly     bool
	UnreviewedOnly  bool
	CurrentOnly     bool // ignores what a domain no longer shows
	After, Before   assessmentstore.ReviewCursor
}

func (f Filter) removeCursors() Filter {
	f.After = assessmentstore.ReviewCursor{}
	f.Before = assessmentstore.ReviewCursor{}

	return f
}

// toStoreFilter validates and normalizes the filter. Its errors are apperr.Invalid.
func (f Filter) toStoreFilter(now time.Time) (assessmentstore.ReviewFilter, error) {
	filter := assessmentstore.ReviewFilter{
		SearchText:     normalizeSearchText(f.Query),
		Signal:         f.SignalID,
		IndicatorValue: normalizeIndicatorValue(f.IndicatorValue),
		CurrentOnly:    f.CurrentOnly,
		MinWarnings:    f.MinWarningCount,
		WatchedOnly:    f.WatchedOnly,
		UnreviewedOnly: f.UnreviewedOnly,
		After:          f.After,
		Before:         f.Before,
	}

	switch {
	case slices.Contains(ListKinds(), f.Kind):
		filter.Kind = f.Kind
	case f.Kind != "" && f.Kind != AllKinds:
		return filter, apperr.Invalid.Errorf("unknown kind %q: expected %s or %s", f.Kind, strings.Join(ListKinds(), ", "), AllKinds)
	case f.Kind == AllKinds || filter.Signal != "" || filter.IndicatorValue != "":
	case f.CurrentOnly:
		filter.Kind = string(homepage.KindShop)
	default:
		filter.SeenAsShop = true
	}

	if f.SignalID != "" && directionBySignalID[f.SignalID] == "" {
		signalIDs := slices.Sorted(maps.Keys(directionBySignalID))
		return filter, apperr.Invalid.Errorf("unknown signal %q: expected one of %s", f.SignalID, strings.Join(signalIDs, ", "))
	}

	if f.MaxAgeDays > 0 {
		filter.Since = now.AddDate(0, 0, -f.MaxAgeDays)
	}

	return filter, nil
}

// normalizeSearchText composes characters as IDNA does, because some keyboards type a letter and its accent separately.
func normalizeSearchText(text string) string {
	return strings.ToLower(norm.NFC.String(model.SanitizeLine(text)))
}

// normalizeIndicatorValue converts input to the stored form: lowercase, without spaces or a name server's trailing dot.
func normalizeIndicatorValue(input string) string {
	value := strings.ToLower(model.SanitizeLine(input))
	value = strings.ReplaceAll(value, " ", "")

	// An IPv6 address has several notations.
	if ip, err := netip.ParseAddr(value); err == nil {
		return ip.Unmap().String()
	}

	return strings.TrimSuffix(value, ".")
}

// ForEachReviewRecord calls visit for up to limit records that match filter, in descending order of warning count.
// A limit of 0 means no limit. If more records match, it returns the cursor of the next page, and otherwise the zero cursor.
func (a *Assessor) ForEachReviewRecord(
	ctx context.Context,
	filter Filter,
	limit int,
	visit func(*DomainRecord) error,
) (assessmentstore.ReviewCursor, error) {
	var noCursor assessmentstore.ReviewCursor

	storeFilter, err := filter.toStoreFilter(a.clock.Now())
	if err != nil {
		return noCursor, err
	}

	// One extra row shows whether there is a next page.
	pageSize := maxReviewPageSize
	if limit > 0 {
		pageSize = min(limit+1, maxReviewPageSize)
	}

	visitedCount := 0
	for {
		cursors, err := a.store.ListReviewQueue(ctx, storeFilter, pageSize)
		if err != nil {
			return noCursor, err
		}

		for _, cursor := range cursors {
			if limit > 0 && visitedCount == limit {
				return storeFilter.After, nil
			}

			record, err := a.GetRecord(ctx, cursor.Domain)
			if err != nil {
				return noCursor, err
			}

			if err := visit(record); err != nil {
				return noCursor, err
			}

			visitedCount++
			storeFilter.After = cursor
		}

		if len(cursors) < pageSize {
			return noCursor, nil
		}
	}
}

// RaisedWarning is a warning with its domain and the time at which it first applied.
type RaisedWarning struct {
	Domain   string
	RaisedAt time.Time
	Signal
}

// ListRecentWarnings returns up to limit warnings that still apply, newest first, and whether there are more.
func (a *Assessor) ListRecentWarnings(ctx context.Context, limit int, language *locale.Locale) ([]RaisedWarning, bool, error) {
	storedWarnings, err := a.store.ListLatestWarnings(ctx, limit+1)
	if err != nil {
		return nil, false, err
	}

	translator := GetTranslator(language)

	var warnings []RaisedWarning
	recordByName := map[string]*DomainRecord{}

	for _, stored := range storedWarnings[:min(len(storedWarnings), limit)] {
		record := recordByName[stored.Domain]
		if record == nil {
			record, err = a.GetRecord(ctx, stored.Domain)
			if err != nil {
				return nil, false, err
			}

			recordByName[stored.Domain] = record
		}

		for _, signal := range record.deriveSignals() {
			if signal.id == stored.Signal {
				localized := record.localizeSignal(signal, translator)
				warnings = append(warnings, RaisedWarning{Domain: stored.Domain, RaisedAt: stored.RaisedAt, Signal: localized})
			}
		}
	}

	return warnings, len(storedWarnings) > limit, nil
}
