package discount_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
)

// parseHistory converts pairs of a price and a day count, such as "20:30 16:2", to adjacent intervals that end now.
func parseHistory(t *testing.T, text string, currency model.Currency) []model.PriceInterval {
	var intervals []model.PriceInterval
	elapsedDays := 0

	for pair := range strings.FieldsSeq(text) {
		price, dayText, _ := strings.Cut(pair, ":")

		var dayCount int
		if _, err := fmt.Sscan(dayText, &dayCount); err != nil {
			t.Fatal(err)
		}

		interval := newInterval(price, -elapsedDays, -elapsedDays-dayCount)
		interval.Currency = currency
		intervals = append(intervals, interval)
		elapsedDays += dayCount
	}

	for i := range intervals {
		intervals[i].From = intervals[i].From.AddDate(0, 0, -elapsedDays)
		intervals[i].Until = intervals[i].Until.AddDate(0, 0, -elapsedDays)
	}

	return intervals
}

func TestImplausiblePriceSetsNoLowAndCancelsNoDiscount(t *testing.T) {
	tests := []struct {
		history         string
		currency        model.Currency
		expectedLow     string
		expectedPercent int
	}{
		{"20:30 0.01:1", "EUR", "20.00", 0},
		{"20:30 0.01:1 16:1", "EUR", "16.00", 20},
		{"20:30 16:2 0.01:1 16:1", "EUR", "16.00", 20},
		{"20:30 16:2 99999:1 16:1", "EUR", "16.00", 20},
		{"20:30 16:2 0:1 16:1", "EUR", "16.00", 20},
		{"20:30 0.20:2 20:1 2:1 16:1", "EUR", "16.00", 20},
		{"20:30 0.01:90", "EUR", "20.00", 0},
		{"20:30 1:90", "EUR", "20.00", 0},
		{"20:30 99999:40 20:1", "EUR", "20.00", 0},
		{"20:30 500:40 20:1", "EUR", "20.00", 0},

		// The first price is the implausible one.
		{"0.01:30", "EUR", "unknown", 0},
		{"99999:30", "EUR", "unknown", 0},
		{"0.01:60 20:1", "EUR", "20.00", 0},
		{"99999:60 20:1", "EUR", "20.00", 0},
		{"9999:60 20:8", "EUR", "20.00", 0},
		{"1:60 20:20 16:1", "EUR", "16.00", 20},
		{"2:1 20:3", "EUR", "20.00", 0},
		{"0.01:28 20:1 16:1", "EUR", "16.00", 0},

		// Real changes.
		{"19.99:30 3.99:1", "EUR", "3.99", 80},
		{"20:30 4:2 25:2", "EUR", "4.00", 0},
		{"100:30 12:6", "EUR", "100.00", 0},
		{"100:30 12:7", "EUR", "12.00", 0},
		{"100:30 12:4 11:4 8.80:1", "EUR", "8.80", 20},
		{"12:30 100:40 80:1", "EUR", "12.00", 20},
		{"0.50:30 50:1 0.40:1", "EUR", "0.40", 20},
		{"999:30 9.99:1 799:1", "EUR", "799.00", 20},
		{"99999:30 79999:1", "INR", "79999.00", 20},
	}

	for _, test := range tests {
		report := discount.Evaluate(parseHistory(t, test.history, test.currency), nil, now, discount.DefaultWindow)
		if report.AllTimeLow.String() != test.expectedLow || report.VerifiedPercent != test.expectedPercent {
			t.Errorf("%s: got low %s and %d%%, expected %s and %d%%",
				test.history, report.AllTimeLow, report.VerifiedPercent, test.expectedLow, test.expectedPercent)
		}
	}
}
