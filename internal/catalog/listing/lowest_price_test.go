package listing

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const simulatedHours = 60

func convertHour(hour int) time.Time { return time.Unix(0, 0).Add(time.Duration(hour) * time.Hour) }

func generateTimeline(random *rand.Rand) *offerTimeline {
	timeline := new(offerTimeline)

	for hour := 0; hour < simulatedHours; {
		step := model.PriceInterval{Price: model.AmountFromUnits(1 + random.Int64N(5)), Stock: model.InStock, From: convertHour(hour)}
		if random.IntN(3) == 0 {
			step.Stock = model.OutOfStock
		}

		hour += 1 + random.IntN(9)
		step.Until = convertHour(hour)

		if isObserved := random.IntN(3) > 0; isObserved {
			timeline.steps = append(timeline.steps, step)
		}
	}

	return timeline
}

// findCheapestState returns the cheapest state at one instant, and the number of steps that cover it.
func findCheapestState(steps []model.PriceInterval, at time.Time) (cheapest model.PriceState, count int) {
	for _, step := range steps {
		if at.Before(step.From) || !at.Before(step.Until) {
			continue
		}

		hasBetterStock := step.Stock == model.InStock && cheapest.Stock == model.OutOfStock
		if count == 0 || hasBetterStock || step.Stock == cheapest.Stock && cheapest.Price.IsGreaterThan(step.Price) {
			cheapest = step.PriceState
		}

		count++
	}

	return cheapest, count
}

func TestLowestStepsEqualBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))

		var timelines []*offerTimeline
		var allSteps []model.PriceInterval

		for range 1 + random.IntN(5) {
			timeline := generateTimeline(random)
			timelines = append(timelines, timeline)
			allSteps = append(allSteps, timeline.steps...)
		}

		lowestSteps := computeLowestSteps(timelines)

		for hour := range simulatedHours {
			expected, _ := findCheapestState(allSteps, convertHour(hour))
			if got, count := findCheapestState(lowestSteps, convertHour(hour)); got != expected || count > 1 {
				t.Fatalf("seed %d, hour %d: got %v in %d steps, expected %v", seed, hour, got, count, expected)
			}
		}
	}
}
