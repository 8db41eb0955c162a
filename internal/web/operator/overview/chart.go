package overview

import (
	"time"

	"github.com/shopwren/shopwren/internal/statistics"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// The units of a chart's SVG coordinates, which the page stretches.
const (
	chartHeight = 100
	barPitch    = 10
)

// chart is a bar chart of daily counts.
type chart struct {
	Title                         string
	FailureLabel                  string // empty if the events cannot fail
	Total, FailureCount, MaxCount int
	FirstDay, LastDay             time.Time
	Width                         int
	Bars                          []bar
}

type bar struct {
	statistics.DayCount
	X, Height, FailureHeight int
}

func (h handler) loadCharts(r *httpx.Request, view *overviewView) error {
	snapshot, err := h.Statistics.GetActivity(r.Context())
	if err != nil || snapshot.CountedAt.IsZero() {
		return err
	}

	view.ActivityCountedAt = snapshot.CountedAt
	view.Charts = []chart{
		newChart(r.T("activity.crawls"), r.T("activity.failed_crawls"), snapshot.Value.Crawls),
		newChart(r.T("activity.requests"), r.T("activity.failed_requests"), snapshot.Value.Requests),
		newChart(r.T("activity.clicks"), "", snapshot.Value.Clicks),
	}

	return nil
}

// newChart requires at least one day.
func newChart(title, failureLabel string, days []statistics.DayCount) chart {
	c := chart{Title: title, FailureLabel: failureLabel, FirstDay: days[0].Day, LastDay: days[len(days)-1].Day, Width: len(days) * barPitch}

	for _, day := range days {
		c.Total += day.Count
		c.FailureCount += day.FailureCount
		c.MaxCount = max(c.MaxCount, day.Count)
	}

	for i, day := range days {
		c.Bars = append(c.Bars, bar{DayCount: day, X: i * barPitch, Height: c.scaleCount(day.Count), FailureHeight: c.scaleCount(day.FailureCount)})
	}

	return c
}

// scaleCount rounds up, so that one event is visible beside thousands.
func (c chart) scaleCount(count int) int {
	if count == 0 {
		return 0
	}

	return (count*chartHeight + c.MaxCount - 1) / c.MaxCount
}
