package listing

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// computeLowestSteps returns the cheapest step of timelines at each time. A step that is not sold out wins over one that is.
// The Offer of each result is the index of its timeline.
func computeLowestSteps(timelines []*offerTimeline) []model.PriceInterval {
	var lowest []model.PriceInterval

	for index, timeline := range timelines {
		steps := slices.Clone(timeline.steps)
		for i := range steps {
			steps[i].Offer = index
		}

		lowest = mergeLowestSteps(lowest, steps)
	}

	return lowest
}

// mergeLowestSteps merges two chronological lists of half-open steps, and modifies both. On a tie, first wins.
func mergeLowestSteps(first, second []model.PriceInterval) []model.PriceInterval {
	merged := make([]model.PriceInterval, 0, len(first)+len(second))

	for len(first) > 0 && len(second) > 0 {
		winner := first[0]
		other := second[0]

		if cmp.Or(other.From.Compare(winner.From), compareSteps(other, winner)) < 0 {
			winner, other = other, winner
		}

		// The winner is certain only until the other step begins or ends.
		if other.From.After(winner.From) {
			winner.Until = model.MinTime(winner.Until, other.From)
		} else {
			winner.Until = model.MinTime(winner.Until, other.Until)
		}

		merged = appendStep(merged, winner)
		first = trimSteps(first, winner.Until)
		second = trimSteps(second, winner.Until)
	}

	for _, step := range slices.Concat(first, second) {
		merged = appendStep(merged, step)
	}

	return merged
}

func compareSteps(a, b model.PriceInterval) int {
	return cmp.Or(compareTrueFirst(a.Stock != model.OutOfStock, b.Stock != model.OutOfStock), a.Price.Compare(b.Price))
}

// trimSteps removes what lies before start from the first of steps.
func trimSteps(steps []model.PriceInterval, start time.Time) []model.PriceInterval {
	if !steps[0].Until.After(start) {
		return steps[1:]
	}

	steps[0].From = model.MaxTime(steps[0].From, start)

	return steps
}

// appendStep extends the last of steps if step continues it.
func appendStep(steps []model.PriceInterval, step model.PriceInterval) []model.PriceInterval {
	if len(steps) > 0 {
		last := &steps[len(steps)-1]
		if last.Offer == step.Offer && last.PriceState == step.PriceState && last.Until.Equal(step.From) {
			last.Until = step.Until
			return steps
		}
	}

	return append(steps, step)
}
