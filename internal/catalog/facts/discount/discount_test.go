package discount_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
)

const day = 24 * time.Hour

var now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func newPeriod(fromDaysAgo, untilDaysAgo int) model.Period {
	return model.Period{From: now.AddDate(0, 0, -fromDaysAgo), Until: now.AddDate(0, 0, -untilDaysAgo)}
}

func newInterval(price string, fromDaysAgo, untilDaysAgo int, options ...func(*model.PriceState)) model.PriceInterval {
	interval := model.PriceInterval{
		Price:    model.ParseAmount(price),
		Currency: "EUR",
		Stock:    model.InStock,
		Period:   newPeriod(fromDaysAgo, untilDaysAgo),
	}

	for _, option := range options {
		option(&interval.PriceState)
	}

	return interval
}

func withOutOfStock(state *model.PriceState)        { state.Stock = model.OutOfStock }
func withCurrencyUSD(state *model.PriceState)       { state.Currency = "USD" }
func withCompareAtPrice200(state *model.PriceState) { state.CompareAtPrice = model.ParseAmount("200") }

// formatReport returns the window, prior and all-time lows, each with its observed days,
// followed by the verdict and the claimed and verified percentages.
func formatReport(report discount.Report) string {
	return fmt.Sprintf("%s/%d %s/%d %s/%d %s %d %d",
		report.WindowLow, report.WindowObservedDays,
		report.PriorLow, report.PriorObservedDays,
		report.AllTimeLow, report.TotalObservedDays,
		report.Verdict, report.ClaimedPercent, report.VerifiedPercent)
}

func TestEvaluate(t *testing.T) {
	type history = []model.PriceInterval

	tests := map[string]struct {
		history  history
		observed []model.Period
		window   time.Duration
		expected string
	}{
		"no history": {
			expected: "unknown/0 unknown/0 unknown/0 too_little_history 0 0",
		},
		"first observation": {
			history:  history{newInterval("100", 0, 0, withCompareAtPrice200)},
			expected: "100.00/0 unknown/0 100.00/0 too_little_history 50 0",
		},
		"real reduction": {
			history:  history{newInterval("60", 90, 61), newInterval("100", 60, 6), newInterval("80", 5, 0, withCompareAtPrice200)},
			expected: "80.00/30 100.00/30 60.00/90 reduced 60 20",
		},
		"price raised before the sale": {
			history:  history{newInterval("90", 60, 16), newInterval("200", 15, 6), newInterval("100", 5, 0, withCompareAtPrice200)},
			expected: "90.00/30 90.00/30 90.00/60 not_reduced 50 0",
		},
		"prior window differs from the current window": {
			history:  history{newInterval("70", 80, 45), newInterval("100", 44, 21), newInterval("80", 20, 0)},
			expected: "80.00/30 70.00/30 70.00/80 not_reduced 0 0",
		},
		"changes of stock and compare-at price do not start a price": {
			history: history{
				newInterval("100", 60, 11),
				newInterval("80", 10, 8),
				newInterval("80", 7, 4, withOutOfStock),
				newInterval("80", 3, 0, withCompareAtPrice200),
			},
			expected: "80.00/30 100.00/30 80.00/60 reduced 60 20",
		},
		"out-of-stock, zero, unknown and foreign prices are not lows": {
			history: history{
				newInterval("100", 60, 21),
				newInterval("50", 20, 16, withOutOfStock),
				newInterval("0", 15, 13),
				newInterval("", 12, 11),
				newInterval("5", 10, 6, withCurrencyUSD),
				newInterval("90", 5, 0),
			},
			expected: "90.00/30 100.00/30 90.00/60 reduced 0 10",
		},
		"permanent sale": {
			history:  history{newInterval("200", 100, 41), newInterval("100", 40, 0, withCompareAtPrice200)},
			expected: "100.00/30 200.00/30 100.00/100 not_reduced 50 0",
		},
		"three days of prior history": {
			history:  history{newInterval("100", 5, 3), newInterval("80", 2, 0)},
			expected: "80.00/5 100.00/3 80.00/5 too_little_history 0 0",
		},
		"observation gap": {
			history:  history{newInterval("100", 60, 3), newInterval("80", 2, 0)},
			observed: []model.Period{newPeriod(60, 30), newPeriod(4, 0)},
			expected: "80.00/4 100.00/4 80.00/34 too_little_history 0 0",
		},
		"imported history": {
			history:  history{newInterval("100", 40, 1), newInterval("80", 0, 0)},
			observed: []model.Period{newPeriod(0, 0)},
			expected: "80.00/30 100.00/30 80.00/40 reduced 0 20",
		},
		"ten-day window": {
			history:  history{newInterval("70", 40, 16), newInterval("100", 15, 3), newInterval("80", 2, 0)},
			window:   10 * day,
			expected: "80.00/10 100.00/10 70.00/40 reduced 0 20",
		},
		"no recent observation": {
			history:  history{newInterval("100", 90, 61), newInterval("80", 60, 40)},
			expected: "unknown/0 100.00/30 80.00/50 too_little_history 0 0",
		},
		"zero price is not a reduction": {
			history:  history{newInterval("100", 60, 2), newInterval("0", 1, 0, withCompareAtPrice200)},
			expected: "100.00/30 100.00/30 100.00/60 not_reduced 0 0",
		},
	}

	for name, test := range tests {
		window := cmp.Or(test.window, discount.DefaultWindow)

		got := formatReport(discount.Evaluate(test.history, test.observed, now, window))
		if got != test.expected {
			t.Errorf("%s: got %s, expected %s", name, got, test.expected)
		}
	}
}
