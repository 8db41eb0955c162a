package model

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// ErrContradiction means that a past interval overlaps a known one with another price state.
var ErrContradiction = errors.New("it contradicts what was seen")

// MergePastInterval merges an interval that was observed elsewhere into the chronological, non-empty intervals of one
// offer, which it may modify. It reports whether that added anything, and returns an error if past contradicts them.
func MergePastInterval(intervals []PriceInterval, past PriceInterval) (merged []PriceInterval, isAdded bool, err error) {
	lastSeenAt := intervals[len(intervals)-1].Until
	if past.From.After(lastSeenAt) {
		return intervals, false, fmt.Errorf("it begins after the offer was last seen here, at %s; crawl the shop first", lastSeenAt.Format(time.RFC3339))
	}

	// The union of past and intervals[start:end] replaces those intervals.
	union := past
	start, _ := slices.BinarySearchFunc(intervals, past.From, func(interval PriceInterval, from time.Time) int {
		return interval.Until.Compare(from)
	})

	end := start

overlaps:
	for ; end < len(intervals) && !intervals[end].From.After(past.Until); end++ {
		known := intervals[end]

		switch {
		case known.PriceState == past.PriceState:
			union.From = MinTime(union.From, known.From)
			union.Until = MaxTime(union.Until, known.Until)
		case known.Until.Equal(union.From) && known.From.Before(union.From): // adjacent on the left
			start++
		case known.From.Equal(past.Until) && union.From.Before(past.Until): // adjacent on the right
			break overlaps
		default:
			return intervals, false, fmt.Errorf("%w from %s until %s: %s %s, stock %s",
				ErrContradiction, known.From.Format(time.RFC3339), known.Until.Format(time.RFC3339), known.Price, known.Currency, known.Stock)
		}
	}

	// Only a crawl can extend the time until which an offer was seen.
	union.Until = MinTime(union.Until, lastSeenAt)

	if end == start+1 && intervals[start] == union {
		return intervals, false, nil
	}

	return slices.Replace(intervals, start, end, union), true, nil
}
