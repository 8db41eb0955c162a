package discount

import (
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// ComputeObservedPeriods returns the periods in which an offer with these price intervals existed and its product was
// observed. The time before the first of productPeriods counts as observed.
func ComputeObservedPeriods(intervals []model.PriceInterval, productPeriods []model.Period) []model.Period {
	offerPeriods := mergeIntervals(intervals)
	if len(productPeriods) == 0 {
		return offerPeriods
	}

	openFirstPeriod := model.Period{Until: productPeriods[0].Until}
	productPeriods = append([]model.Period{openFirstPeriod}, productPeriods[1:]...)

	var observedPeriods []model.Period
	for len(offerPeriods) > 0 && len(productPeriods) > 0 {
		intersection := intersectPeriods(offerPeriods[0], productPeriods[0])
		if !intersection.Until.Before(intersection.From) {
			observedPeriods = append(observedPeriods, intersection)
		}

		if offerPeriods[0].Until.Before(productPeriods[0].Until) {
			offerPeriods = offerPeriods[1:]
		} else {
			productPeriods = productPeriods[1:]
		}
	}

	return observedPeriods
}

// mergeIntervals joins the periods of consecutive intervals that are at most model.MaxObservationGap apart.
func mergeIntervals(intervals []model.PriceInterval) []model.Period {
	var periods []model.Period
	for _, interval := range intervals {
		last := len(periods) - 1
		if last >= 0 && interval.From.Sub(periods[last].Until) <= model.MaxObservationGap {
			periods[last].Until = interval.Until
		} else {
			periods = append(periods, interval.Period)
		}
	}

	return periods
}

// intersectPeriods returns the intersection of a and b. Its Until is before its From if they do not overlap.
func intersectPeriods(a, b model.Period) model.Period {
	if b.From.After(a.From) {
		a.From = b.From
	}

	if b.Until.Before(a.Until) {
		a.Until = b.Until
	}

	return a
}

// countDaysInWindow returns the number of whole days that periods cover within window.
func countDaysInWindow(periods []model.Period, window model.Period) int {
	var total time.Duration
	for _, period := range periods {
		intersection := intersectPeriods(period, window)
		total += max(intersection.Until.Sub(intersection.From), 0)
	}

	return int(total / day)
}
