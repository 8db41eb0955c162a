package assess

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// maxCountedDomains bounds the time that counting takes.
const maxCountedDomains = 100_000

// ReviewCounts count the domains that match a filter.
type ReviewCounts struct {
	MatchCount, UnreviewedCount int
	IsCut                       bool // more domains match than were counted
}

// ReviewPage is a part of the review list. The cursor of a page that does not exist is the zero value.
type ReviewPage struct {
	ReviewCounts
	Rows           []ReviewRow
	Previous, Next assessmentstore.ReviewCursor // for Filter.Before and Filter.After
}

// CountReviewList ignores the cursors of filter.
func (a *Assessor) CountReviewList(ctx context.Context, filter Filter) (ReviewCounts, error) {
	storeFilter, err := filter.removeCursors().toStoreFilter(a.clock.Now())
	if err != nil {
		return ReviewCounts{}, err
	}

	matchCount, unreviewedCount, err := a.store.CountReviewQueue(ctx, storeFilter, maxCountedDomains)

	return ReviewCounts{MatchCount: matchCount, UnreviewedCount: unreviewedCount, IsCut: matchCount == maxCountedDomains}, err
}

// GetReviewPage returns up to limit domains that match filter, with a constant number of queries.
func (a *Assessor) GetReviewPage(ctx context.Context, filter Filter, limit int) (ReviewPage, error) {
	storeFilter, err := filter.toStoreFilter(a.clock.Now())
	if err != nil {
		return ReviewPage{}, err
	}

	cursors, err := a.store.ListReviewQueue(ctx, storeFilter, limit+1)
	if err != nil {
		return ReviewPage{}, err
	}

	hasPrevious := filter.After.Domain != ""
	hasNext := len(cursors) > limit
	cursors = cursors[:min(len(cursors), limit)]

	if filter.Before.Domain != "" {
		slices.Reverse(cursors)
		hasPrevious = hasNext
		hasNext = true
	}

	// The domains next to the cursor may have left the list since it was made.
	if len(cursors) == 0 && filter != filter.removeCursors() {
		return a.GetReviewPage(ctx, filter.removeCursors(), limit)
	}

	var page ReviewPage
	if hasPrevious {
		page.Previous = cursors[0]
	}

	if hasNext {
		page.Next = cursors[len(cursors)-1]
	}

	names := make([]string, len(cursors))
	for index, cursor := range cursors {
		names[index] = cursor.Domain
	}

	page.Rows, err = a.ListReviewRows(ctx, names)
	if err != nil {
		return ReviewPage{}, err
	}

	// A search with few matches scans the whole table, which counting would repeat.
	if !hasPrevious && !hasNext {
		page.ReviewCounts = countRows(page.Rows)
		return page, nil
	}

	page.ReviewCounts, err = a.CountReviewList(ctx, filter)

	return page, err
}

func countRows(rows []ReviewRow) ReviewCounts {
	counts := ReviewCounts{MatchCount: len(rows)}
	for _, row := range rows {
		if !row.Reviewed {
			counts.UnreviewedCount++
		}
	}

	return counts
}

// FindReviewNeighbors returns the domains before and after a domain in the list that filter selects, or "".
// The domain itself need not match filter, as after it was marked as reviewed.
func (a *Assessor) FindReviewNeighbors(ctx context.Context, filter Filter, name string) (previous, next string, err error) {
	storeFilter, err := filter.removeCursors().toStoreFilter(a.clock.Now())
	if err != nil {
		return "", "", err
	}

	cursor, err := a.store.GetReviewCursor(ctx, name)
	if err != nil {
		return "", "", err
	}

	beforeFilter := storeFilter
	beforeFilter.Before = cursor
	storeFilter.After = cursor

	previous, err = a.findFirstMatch(ctx, beforeFilter)
	if err != nil {
		return "", "", err
	}

	next, err = a.findFirstMatch(ctx, storeFilter)

	return previous, next, err
}

func (a *Assessor) findFirstMatch(ctx context.Context, filter assessmentstore.ReviewFilter) (string, error) {
	cursors, err := a.store.ListReviewQueue(ctx, filter, 1)
	if err != nil || len(cursors) == 0 {
		return "", err
	}

	return cursors[0].Domain, nil
}
