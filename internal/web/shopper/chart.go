package shopper

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

const day = 24 * time.Hour

func countWholeDays(duration time.Duration) int { return int(duration / day) }

// priceChart is a step chart. X coordinates are percentages and Y coordinates are pixels, so that the chart scales to
// any width while its text keeps its size.
type priceChart struct {
	Summary               string
	Lines                 []chartLine
	Gaps, SoldOut         []chartBand
	PriceTicks, DateTicks []axisTick
	PriorLow              *chartLine
	Latest                chartLine
	ShopSeries            []chartSeries

	period           model.Period
	axisMin, axisMax float64 // prices
}

type chartLine struct {
	X1, X2  string
	Y1, Y2  int
	SoldOut bool
	Title   string

	period model.Period // of a horizontal line
}

type chartBand struct{ X, Width string }

// chartSeries is the line of one shop.
type chartSeries struct {
	Name  string
	Lines []chartLine
}

// chartData is what a chart shows. All amounts are in currency.
type chartData struct {
	currency       model.Currency
	main           *listing.History
	hasPriceChange bool            // in the history of one shop
	isStale        bool            // the main history ends before now
	report         discount.Report // its prior low is drawn
	shops          []shopHistory
}

type shopHistory struct {
	name string
	*listing.History
}

const (
	plotTop    = 12  // pixels
	plotBottom = 212 // pixels
)

// chartRangeDays lists the selectable chart ranges in ascending order.
var chartRangeDays = []int{30, 90, 365}

// buildPriceChart returns the chart for the range in the "days" parameter, or nil if there is nothing to draw.
// It also returns links to all ranges of baseURL if the history is longer than the shortest.
func (r *pageRequest) buildPriceChart(data *chartData, baseURL pageURL) (*priceChart, []optionLink) {
	now := r.siteView.Now
	historyStart := data.main.PriceIntervals[0].From

	days, _ := strconv.Atoi(r.pageURL.Get("days"))
	if !slices.Contains(chartRangeDays, days) {
		days = slices.Max(chartRangeDays)
	}

	var ranges []optionLink
	if countWholeDays(now.Sub(historyStart)) > chartRangeDays[0] {
		for _, rangeDays := range chartRangeDays {
			ranges = append(ranges, optionLink{
				Page:    baseURL.withParameter("days", strconv.Itoa(rangeDays)).String() + "#history",
				Text:    r.T("history.days", "Count", rangeDays),
				Current: rangeDays == days,
			})
		}
	}

	chart := &priceChart{period: model.Period{From: model.MaxTime(historyStart, now.AddDate(0, 0, -days)), Until: now}}

	// The shops of a first crawl are read minutes apart, which says nothing about the price's course.
	isTooShort := !now.After(historyStart) || now.Sub(historyStart) < day && !data.hasPriceChange
	if isTooShort || len(chart.selectIntervals(data.main, data.currency)) == 0 {
		return nil, ranges
	}

	r.populateChart(chart, data)
	return chart, ranges
}

// selectIntervals returns the intervals of history that the chart can draw.
func (c *priceChart) selectIntervals(history *listing.History, currency model.Currency) []model.PriceInterval {
	return slices.DeleteFunc(discount.FilterPlausiblePrices(history.PriceIntervals), func(interval model.PriceInterval) bool {
		return interval.Until.Before(c.period.From) || !interval.Price.IsPositive() || interval.Currency != currency
	})
}

func (r *pageRequest) populateChart(chart *priceChart, data *chartData) {
	formatMoney := func(amount model.Amount) string { return r.Locale.FormatMoney(amount, data.currency) }
	formatTitle := func(interval model.PriceInterval) string {
		return formatMoney(interval.Price) + ", " + r.Locale.FormatDate(interval.From) + " – " + r.Locale.FormatDate(interval.Until)
	}

	intervals := chart.selectIntervals(data.main, data.currency)
	minPrice, maxPrice := findPriceRange(intervals)
	chart.Summary = r.T("history.summary",
		"From", r.Locale.FormatDate(chart.period.From), "Min", formatMoney(minPrice), "Max", formatMoney(maxPrice))

	drawnIntervals := slices.Clone(intervals)
	for _, shop := range data.shops {
		drawnIntervals = append(drawnIntervals, chart.selectIntervals(shop.History, data.currency)...)
	}

	hasPriorLow := data.report.PriorLow.IsKnown() && data.report.PriceStartedAt.After(chart.period.From)
	if hasPriorLow {
		drawnIntervals = append(drawnIntervals, model.PriceInterval{Price: data.report.PriorLow})
	}

	r.addPriceTicks(chart, drawnIntervals, data.currency)
	r.addDateTicks(chart)

	chart.Lines = chart.buildSteps(intervals, formatTitle)
	chart.Latest = chart.Lines[len(chart.Lines)-1]
	chart.addGaps(data.main.ObservedPeriods, data.isStale)

	for _, line := range chart.Lines {
		if line.SoldOut {
			chart.SoldOut = append(chart.SoldOut, chart.buildBand(line.period))
		}
	}

	for _, shop := range data.shops {
		observedIntervals := splitAtGaps(chart.selectIntervals(shop.History, data.currency), shop.ObservedPeriods)
		lines := chart.buildSteps(observedIntervals, func(interval model.PriceInterval) string { return shop.name + ": " + formatTitle(interval) })
		chart.ShopSeries = append(chart.ShopSeries, chartSeries{Name: shop.name, Lines: lines})
	}

	if hasPriorLow {
		period := model.Period{From: data.report.PriceStartedAt.Add(-data.report.Window), Until: chart.period.Until}
		chart.PriorLow = new(chart.buildHorizontalLine(period, data.report.PriorLow))
	}
}

func findPriceRange(intervals []model.PriceInterval) (minPrice, maxPrice model.Amount) {
	byPrice := func(a, b model.PriceInterval) int { return a.Price.Compare(b.Price) }
	return slices.MinFunc(intervals, byPrice).Price, slices.MaxFunc(intervals, byPrice).Price
}

// splitAtGaps returns the parts of intervals that lie within observedPeriods.
func splitAtGaps(intervals []model.PriceInterval, observedPeriods []model.Period) []model.PriceInterval {
	var parts []model.PriceInterval

	for _, interval := range intervals {
		for _, period := range observedPeriods {
			part := interval
			part.From = model.MaxTime(interval.From, period.From)
			part.Until = model.MinTime(interval.Until, period.Until)

			if !part.Until.Before(part.From) {
				parts = append(parts, part)
			}
		}
	}

	return parts
}

// buildSteps extends each price until the next one was observed, unless there is an observation gap between them.
func (c *priceChart) buildSteps(intervals []model.PriceInterval, formatTitle func(model.PriceInterval) string) []chartLine {
	var lines []chartLine

	for i, interval := range intervals {
		period := interval.Period
		isContiguous := i+1 < len(intervals) && intervals[i+1].From.Sub(interval.Until) <= model.MaxObservationGap
		if isContiguous {
			period.Until = intervals[i+1].From
		}

		line := c.buildHorizontalLine(period, interval.Price)
		line.SoldOut = interval.Stock == model.OutOfStock
		line.Title = formatTitle(interval)
		lines = append(lines, line)

		if isContiguous && intervals[i+1].Price != interval.Price {
			lines = append(lines, chartLine{X1: line.X2, X2: line.X2, Y1: line.Y1, Y2: c.scaleY(intervals[i+1].Price.Float())})
		}
	}

	return lines
}

// addGaps adds a band for each unobserved period. The bands cover the line, which would otherwise imply a known price.
func (c *priceChart) addGaps(observedPeriods []model.Period, stale bool) {
	for i, period := range observedPeriods {
		gap := model.Period{From: period.Until, Until: c.period.Until}
		if i+1 < len(observedPeriods) {
			gap.Until = observedPeriods[i+1].From
		} else if !stale {
			break
		}

		if gap.Until.After(c.period.From) {
			c.Gaps = append(c.Gaps, c.buildBand(gap))
		}
	}
}

func (c *priceChart) buildHorizontalLine(period model.Period, price model.Amount) chartLine {
	y := c.scaleY(price.Float())
	return chartLine{X1: c.scaleX(period.From), X2: c.scaleX(period.Until), Y1: y, Y2: y, period: period}
}

func (c *priceChart) buildBand(period model.Period) chartBand {
	width := c.normalizeTime(period.Until) - c.normalizeTime(period.From)
	return chartBand{X: c.scaleX(period.From), Width: formatPercent(width)}
}

// normalizeTime maps the chart's period to the range [0, 1], and clamps times outside it.
func (c *priceChart) normalizeTime(at time.Time) float64 {
	elapsed := at.Sub(c.period.From)
	duration := c.period.Until.Sub(c.period.From)

	return min(max(float64(elapsed)/float64(duration), 0), 1)
}

func (c *priceChart) scaleX(at time.Time) string { return formatPercent(c.normalizeTime(at)) }

func formatPercent(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }

func (c *priceChart) scaleY(price float64) int {
	fraction := (price - c.axisMin) / (c.axisMax - c.axisMin)
	return plotBottom - int(math.Round(fraction*(plotBottom-plotTop)))
}
