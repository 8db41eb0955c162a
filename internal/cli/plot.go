package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	plotColumnCount = 64
	plotRowCount    = 10

	// A plot of a shorter span is labeled with times as well as dates.
	minDateOnlySpan = 48 * time.Hour
)

// plotPrices draws the intervals in currency as a step chart, and returns its lines.
// It returns nil if there is no price or only a single observation.
func plotPrices(intervals []model.PriceInterval, observedPeriods []model.Period, currency model.Currency) []string {
	plotted := slices.DeleteFunc(slices.Clone(intervals), func(interval model.PriceInterval) bool {
		return !isPlottable(interval, currency)
	})
	if len(plotted) == 0 {
		return nil
	}

	span := model.Period{From: plotted[0].From, Until: plotted[len(plotted)-1].Until}
	if !span.From.Before(span.Until) {
		return nil
	}

	comparePrices := func(a, b model.PriceInterval) int { return a.Price.Compare(b.Price) }
	minPrice := slices.MinFunc(plotted, comparePrices).Price
	maxPrice := slices.MaxFunc(plotted, comparePrices).Price

	columns := sampleColumns(intervals, observedPeriods, span, currency)
	rows := drawSteps(columns, minPrice, maxPrice)

	labels := make([]string, len(rows))
	labels[0] = maxPrice.FormatDecimal(currency)
	labelWidth := len(labels[0])
	labels[len(rows)-1] = minPrice.FormatDecimal(currency)

	var lines []string
	for i, row := range rows {
		line := fmt.Sprintf("%*s ┤%s", labelWidth, labels[i], string(row))
		lines = append(lines, strings.TrimRight(line, " "))
	}

	margin := strings.Repeat(" ", labelWidth+2)

	return append(lines, margin+formatTimeAxis(span), margin+"─ price   ┄ out of stock   blank: not observed", "")
}

func isPlottable(interval model.PriceInterval, currency model.Currency) bool {
	return interval.Price.IsPositive() && interval.Currency == currency
}

// formatTimeAxis aligns the start of span with the first column, and its end with the last.
func formatTimeAxis(span model.Period) string {
	layout := time.DateOnly
	if span.Until.Sub(span.From) < minDateOnlySpan {
		layout = time.DateTime
	}

	start := span.From.Local().Format(layout)
	end := span.Until.Local().Format(layout)

	return fmt.Sprintf("%-*s%s", plotColumnCount-len(layout), start, end)
}

// sampleColumns returns the lowest price in each column's time range, so that a brief drop stays visible.
// The last column has the latest price. Within an observed period, a price applies until the next one is observed.
func sampleColumns(
	intervals []model.PriceInterval, observedPeriods []model.Period, span model.Period, currency model.Currency,
) []model.PriceState {
	const lastColumn = plotColumnCount - 1

	toColumn := func(timestamp time.Time) int {
		fraction := float64(timestamp.Sub(span.From)) / float64(span.Until.Sub(span.From))
		return min(int(fraction*plotColumnCount), lastColumn)
	}

	columns := make([]model.PriceState, plotColumnCount)
	for i, interval := range intervals {
		if !isPlottable(interval, currency) {
			continue
		}

		intervalEnd := toColumn(interval.Until)
		if i+1 < len(intervals) {
			intervalEnd = max(intervalEnd, toColumn(intervals[i+1].From)-1)
		}

		for _, period := range observedPeriods {
			start := max(toColumn(interval.From), toColumn(period.From))
			end := min(intervalEnd, toColumn(period.Until))

			for x := start; x <= end; x++ {
				if interval.Price.Compare(columns[x].Price) <= 0 || x == lastColumn {
					columns[x] = interval.PriceState
				}
			}
		}
	}

	return columns
}

// drawSteps returns the chart's rows from top to bottom. A constant price yields a single row.
func drawSteps(columns []model.PriceState, minPrice, maxPrice model.Amount) [][]rune {
	rowCount := plotRowCount
	if minPrice == maxPrice {
		rowCount = 1
	}

	toRow := func(price model.Amount) int {
		if rowCount == 1 {
			return 0
		}

		fraction := (maxPrice.Float() - price.Float()) / (maxPrice.Float() - minPrice.Float())

		return int(math.Round(fraction * (plotRowCount - 1)))
	}

	rows := make([][]rune, rowCount)
	for y := range rows {
		rows[y] = slices.Repeat([]rune{' '}, plotColumnCount)
	}

	for x, state := range columns {
		if !state.Price.IsKnown() {
			continue
		}

		y := toRow(state.Price)

		rows[y][x] = '─'
		if state.Stock == model.OutOfStock {
			rows[y][x] = '┄'
		}

		if x > 0 && columns[x-1].Price.IsKnown() {
			drawVerticalStep(rows, x, toRow(columns[x-1].Price), y)
		}
	}

	return rows
}

func drawVerticalStep(rows [][]rune, x, fromRow, toRow int) {
	for y := min(fromRow, toRow) + 1; y < max(fromRow, toRow); y++ {
		rows[y][x] = '│'
	}

	switch {
	case fromRow < toRow:
		rows[fromRow][x] = '╮'
		rows[toRow][x] = '╰'
	case fromRow > toRow:
		rows[fromRow][x] = '╯'
		rows[toRow][x] = '╭'
	}
}
