package statistics

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	day         = 24 * time.Hour
	maxDayCount = 28
)

// Activity has one count for each day up to today. A series starts later if its log is kept for less than maxDayCount days.
type Activity struct {
	Crawls, Requests, Clicks []DayCount
}

func (s *Service) countActivity(ctx context.Context) (Activity, error) {
	retention := s.Config.Retention

	crawls, err := s.countSeries(ctx, retention.Crawls.Duration, s.Store.CountCrawls)
	if err != nil {
		return Activity{}, err
	}

	requests, err := s.countSeries(ctx, retention.Requests.Duration, s.Store.CountRequests)
	if err != nil {
		return Activity{}, err
	}

	clicks, err := s.countSeries(ctx, retention.Clicks.Duration, s.Store.CountClicks)

	return Activity{Crawls: crawls, Requests: requests, Clicks: clicks}, err
}

func (s *Service) countSeries(
	ctx context.Context, retention time.Duration, countSince func(context.Context, time.Time) ([]DayCount, error),
) ([]DayCount, error) {
	series := make([]DayCount, min(maxDayCount, int(retention/day)))
	firstDay := model.TruncateToDate(s.Now()).AddDate(0, 0, 1-len(series))

	for i := range series {
		series[i].Day = firstDay.AddDate(0, 0, i)
	}

	counts, err := countSince(ctx, firstDay)
	if err != nil {
		return nil, err
	}

	for _, count := range counts {
		if index := int(count.Day.Sub(firstDay) / day); index < len(series) {
			series[index].Count = count.Count
			series[index].FailureCount = count.FailureCount
		}
	}

	return series, nil
}
