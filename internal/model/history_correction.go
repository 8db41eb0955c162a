package model

import (
	"slices"
	"time"
)

// HistoryStrike is a period that the operator struck out of the price history.
type HistoryStrike struct {
	ID     int64
	Key    ProductKey // an empty Product or Variant selects all
	Market string     // empty for all markets
	Period

	CreatedAt  time.Time
	OfferCount int  // the offers whose history it changed
	IsActive   bool // false once it is reverted
}

// StrikePeriod returns the chronological, non-empty intervals of one offer without period, both ends included.
// The last observation always remains, because it is the offer's current state. Each struck interval shares a second
// with the remaining parts of its original, so that MergePastInterval joins them again.
func StrikePeriod(intervals []PriceInterval, period Period) (remaining, struck []PriceInterval) {
	remaining = cutPeriod(intervals, period, func(PriceInterval) bool { return false })

	for i, interval := range intervals {
		isLastObservation := i == len(intervals)-1 && interval.From.Equal(interval.Until)
		if interval.Until.Before(period.From) || interval.From.After(period.Until) || isLastObservation {
			continue
		}

		interval.From = MaxTime(interval.From, period.From.Add(-time.Second))
		interval.Until = MinTime(interval.Until, period.Until.Add(time.Second))
		struck = append(struck, interval)
	}

	return remaining, struck
}

// ReplacePastInterval is MergePastInterval, except that past overwrites the intervals that contradict it.
// It still cannot contradict the last observation.
func ReplacePastInterval(intervals []PriceInterval, past PriceInterval) (merged []PriceInterval, isAdded bool, err error) {
	remaining := cutPeriod(intervals, past.Period, func(known PriceInterval) bool {
		isLeftNeighbor := known.Until.Equal(past.From) && known.From.Before(past.From)
		isRightNeighbor := known.From.Equal(past.Until) && past.From.Before(past.Until) && known.Until.After(past.Until)

		return known.PriceState == past.PriceState || isLeftNeighbor || isRightNeighbor
	})

	isCut := !slices.Equal(remaining, intervals)

	merged, isAdded, err = MergePastInterval(remaining, past)
	if err != nil {
		return intervals, false, err
	}

	return merged, isAdded || isCut, nil
}

// cutPeriod returns a copy of intervals in which those that are not exempt do not overlap period.
func cutPeriod(intervals []PriceInterval, period Period, isExempt func(PriceInterval) bool) []PriceInterval {
	remaining := make([]PriceInterval, 0, len(intervals)+1)

	for i, interval := range intervals {
		if interval.Until.Before(period.From) || interval.From.After(period.Until) || isExempt(interval) {
			remaining = append(remaining, interval)
			continue
		}

		if interval.From.Before(period.From) {
			head := interval
			head.Until = period.From.Add(-time.Second)
			remaining = append(remaining, head)
		}

		if interval.Until.After(period.Until) || i == len(intervals)-1 {
			tail := interval
			tail.From = MinTime(period.Until.Add(time.Second), interval.Until)
			remaining = append(remaining, tail)
		}
	}

	return remaining
}
