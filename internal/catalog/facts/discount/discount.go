// Package discount evaluates an offer's price against its own price history.
package discount

import (
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const day = 24 * time.Hour

// DefaultWindow is the period before a reduction whose lowest price is the reference price, as in EU law.
const DefaultWindow = 30 * day

// Verdict states whether a price is a real reduction.
type Verdict string

// The verdicts.
const (
	InsufficientHistory Verdict = "too_little_history" // less than half of the relevant window was observed
	Reduced             Verdict = "reduced"
	NotReduced          Verdict = "not_reduced"
)

// Report is the evaluation of an offer's latest price. Each low is the lowest plausible price that was observed in stock
// and in the latest currency, and is unknown if there is none. Display each low with its observed days.
type Report struct {
	Window         time.Duration
	PriceStartedAt time.Time // the start of the latest price; changes of stock or compare-at price do not count

	WindowLow          model.Amount // in the window that ends now
	WindowObservedDays int          // whole observed days in that window

	Low30d model.Amount // in the last 30 days, regardless of Window

	PriorLow          model.Amount // in the window that ends at PriceStartedAt
	PriorObservedDays int

	AllTimeLow        model.Amount
	TotalObservedDays int

	Verdict         Verdict
	ClaimedPercent  int  // percent below the compare-at price; 0 if there is none
	VerifiedPercent int  // percent below PriorLow; 0 unless Verdict is Reduced
	IsMarginalDrop  bool // the price is NotReduced only because its distance from PriorLow rounds to 0%
}

// RestrictToRanked returns the report without the claims that a listed offer loses by its exclusion: the reduction,
// and each low that is an excluded price.
func (r Report) RestrictToRanked(offer *model.Offer) Report {
	reason := offer.ExclusionReason()
	if reason == "" || reason == model.ExcludedDelisted {
		return r
	}

	if r.Verdict == Reduced {
		r.Verdict = NotReduced
		r.VerifiedPercent = 0
	}

	hasExcludedPrice := reason == model.ExcludedPriceOutlier || reason == model.ExcludedPlaceholder
	for _, low := range []*model.Amount{&r.WindowLow, &r.Low30d, &r.AllTimeLow} {
		if hasExcludedPrice && *low == offer.Price {
			*low = model.Amount{}
		}
	}

	return r
}

// Evaluate returns the report for one offer's price intervals and the periods in which its product was observed.
// Both must be in chronological order. Intervals before the first period were imported, and count as observed.
func Evaluate(intervals []model.PriceInterval, productPeriods []model.Period, now time.Time, window time.Duration) Report {
	if len(intervals) == 0 {
		return Report{Window: window, Verdict: InsufficientHistory}
	}

	latest := intervals[len(intervals)-1]
	isImplausible := FindImplausiblePrices(intervals)
	startIndex := findLatestPriceStartIndex(intervals, isImplausible)
	priceStartedAt := intervals[startIndex].From

	plausible := removeImplausiblePrices(intervals, isImplausible)
	plausibleBeforeStart := removeImplausiblePrices(intervals[:startIndex], isImplausible)
	observedPeriods := ComputeObservedPeriods(plausible, productPeriods)

	currentWindow := model.Period{From: now.Add(-window), Until: now}
	priorWindow := model.Period{From: priceStartedAt.Add(-window), Until: priceStartedAt}
	allTime := model.Period{From: intervals[0].From, Until: latest.Until}

	report := Report{
		Window:             window,
		PriceStartedAt:     priceStartedAt,
		WindowLow:          findLowestPrice(plausible, currentWindow.From, latest.Currency),
		WindowObservedDays: countDaysInWindow(observedPeriods, currentWindow),
		Low30d:             findLowestPrice(plausible, now.Add(-30*day), latest.Currency),
		PriorLow:           findLowestPrice(plausibleBeforeStart, priorWindow.From, latest.Currency),
		PriorObservedDays:  countDaysInWindow(observedPeriods, priorWindow),
		AllTimeLow:         findLowestPrice(plausible, allTime.From, latest.Currency),
		TotalObservedDays:  countDaysInWindow(observedPeriods, allTime),
		ClaimedPercent:     latest.Price.PercentBelow(latest.CompareAtPrice),
	}

	if isImplausible[len(intervals)-1] {
		report.Verdict = InsufficientHistory
		return report
	}

	report.Verdict = report.computeVerdict(latest.PriceState, now)
	if report.Verdict != Reduced {
		return report
	}

	report.VerifiedPercent = latest.Price.PercentBelow(report.PriorLow)
	if report.VerifiedPercent == 0 {
		report.Verdict = NotReduced
		report.IsMarginalDrop = true
	}

	return report
}

func (r *Report) computeVerdict(latest model.PriceState, now time.Time) Verdict {
	if !latest.Price.IsPositive() {
		return NotReduced
	}

	// A price that has held for a whole window is the regular price.
	if now.Sub(r.PriceStartedAt) > r.Window {
		if !r.coversHalfWindow(r.WindowObservedDays) {
			return InsufficientHistory
		}

		return NotReduced
	}

	if !r.coversHalfWindow(r.PriorObservedDays) || !r.PriorLow.IsKnown() {
		return InsufficientHistory
	}

	if !r.PriorLow.IsGreaterThan(latest.Price) {
		return NotReduced
	}

	// A lasting change of magnitude can be a corrected unit or decimal point, so the old level is not a reference price.
	if !IsPlausibleChange(r.PriorLow, latest.Price, latest.Currency) {
		return InsufficientHistory
	}

	return Reduced
}

func (r *Report) coversHalfWindow(dayCount int) bool {
	return 2*time.Duration(dayCount)*day >= r.Window
}

// findLatestPriceStartIndex returns the index of the first of the trailing intervals with the same price and currency.
// An implausible, zero or unknown price between them does not start a new price.
func findLatestPriceStartIndex(intervals []model.PriceInterval, isImplausible []bool) int {
	startIndex := len(intervals) - 1
	latest := intervals[startIndex]

	for i, interval := range slices.Backward(intervals) {
		if interval.Price == latest.Price && interval.Currency == latest.Currency {
			startIndex = i
		} else if interval.Price.IsPositive() && !isImplausible[i] {
			break
		}
	}

	return startIndex
}

func findLowestPrice(intervals []model.PriceInterval, since time.Time, currency model.Currency) model.Amount {
	var lowest model.Amount // an unknown amount sorts after all others
	for _, interval := range intervals {
		isComparable := interval.Stock == model.InStock && interval.Price.IsPositive() && interval.Currency == currency
		if isComparable && !interval.Until.Before(since) && interval.Price.Compare(lowest) < 0 {
			lowest = interval.Price
		}
	}

	return lowest
}
