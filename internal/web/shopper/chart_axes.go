package shopper

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	dateTickCount     = 4
	maxPriceAxisSteps = 5
	minPriceAxisStep  = 0.01
)

type axisTick struct {
	Position, Text string
	Year           int // of a date, if the chart's period needs it
}

// addPriceTicks sets the price axis, so that it holds all of intervals.
func (r *pageRequest) addPriceTicks(chart *priceChart, intervals []model.PriceInterval, currency model.Currency) {
	minPrice, maxPrice := findPriceRange(intervals)
	levels := chart.computePriceAxis(minPrice.Float(), maxPrice.Float())
	formatLabel := r.Locale.FormatCompactMoney

	if slices.ContainsFunc(levels, func(level float64) bool { return level != math.Trunc(level) }) {
		formatLabel = r.Locale.FormatMoney
	}

	for _, level := range levels {
		price := model.ParseAmount(strconv.FormatFloat(level, 'f', 2, 64))
		chart.PriceTicks = append(chart.PriceTicks, axisTick{Position: strconv.Itoa(chart.scaleY(level)), Text: formatLabel(price, currency)})
	}
}

// addDateTicks names the years unless the chart's period lies in the current one.
func (r *pageRequest) addDateTicks(chart *priceChart) {
	from := chart.period.From.UTC()
	duration := chart.period.Until.Sub(from)
	needsYear := from.Year() != chart.period.Until.UTC().Year()

	for i := range dateTickCount {
		at := from.Add(duration * time.Duration(i) / (dateTickCount - 1))

		tick := axisTick{Position: chart.scaleX(at), Text: r.Locale.FormatMonthDay(at)}
		if needsYear {
			tick.Year = at.Year()
		}

		chart.DateTicks = append(chart.DateTicks, tick)
	}

	chart.DateTicks = slices.CompactFunc(chart.DateTicks, func(a, b axisTick) bool { return a.Text == b.Text && a.Year == b.Year })
}

// computePriceAxis sets round axis bounds with padding around low and high, and returns the tick values.
func (c *priceChart) computePriceAxis(low, high float64) []float64 {
	padding := max((high-low)/10, high/50, minPriceAxisStep)
	low = max(low-padding, 0)
	high += padding

	// The step is 1, 2, 5 or 10 times a power of ten.
	exponent := math.Floor(math.Log10((high - low) / 4))
	step := math.Pow10(int(exponent))

	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > maxPriceAxisSteps {
			step *= factor
		}
	}

	step = max(step, minPriceAxisStep)

	var levels []float64
	for level := math.Floor(low / step); level <= math.Ceil(high/step); level++ {
		levels = append(levels, level*step)
	}

	c.axisMin = levels[0]
	c.axisMax = levels[len(levels)-1]

	return levels
}
