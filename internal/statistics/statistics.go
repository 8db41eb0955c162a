// Package statistics counts the daily activity and the coverage of facts for the operator's overview.
//
// Both read whole tables, so a periodic task stores the results, and the page only loads them.
package statistics

import (
	"context"
	"errors"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/dutycycle"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/statisticsstore"
)

const (
	// RefreshInterval is how often Refresh should run.
	RefreshInterval = time.Minute
	// idleFactor is the ratio of the time between two counts to the duration of one.
	idleFactor = 100

	activityName = "activity"
	coverageName = "coverage"
)

// Store counts the logs, and holds the results.
type Store interface {
	CountCrawls(ctx context.Context, since time.Time) ([]DayCount, error)
	CountRequests(ctx context.Context, since time.Time) ([]DayCount, error)
	CountClicks(ctx context.Context, since time.Time) ([]DayCount, error)
	LoadStatistics(ctx context.Context, name string, target any) error
	SaveStatistics(ctx context.Context, name string, value any) error
}

// CatalogStore reads all products if products is nil.
type CatalogStore interface {
	ForEachListingBatch(ctx context.Context, products *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
}

// DayCount is the number of events on one day in UTC.
type DayCount = statisticsstore.DayCount

// Service counts and loads the statistics.
type Service struct {
	Store   Store
	Catalog CatalogStore
	Config  *config.Config
	Now     func() time.Time
}

// Snapshot is the stored result of a count. Its JSON form is disposable.
type Snapshot[Value any] struct {
	Value     Value
	CountedAt time.Time // zero before the first count
	ExpiresAt time.Time
}

// GetActivity returns the latest count of the logs.
func (s *Service) GetActivity(ctx context.Context) (Snapshot[Activity], error) {
	return s.loadSnapshot[Activity](ctx, activityName)
}

// GetCoverage returns the latest count of the offers' facts.
func (s *Service) GetCoverage(ctx context.Context) (Snapshot[[]Coverage], error) {
	return s.loadSnapshot[[]Coverage](ctx, coverageName)
}

// Refresh repeats each count that has expired. Counting takes at most a hundredth of the time.
func (s *Service) Refresh(ctx context.Context) error {
	activityErr := s.refreshSnapshot(ctx, activityName, func(ctx context.Context, _ *dutycycle.Limiter) (Activity, error) {
		return s.countActivity(ctx)
	})
	coverageErr := s.refreshSnapshot(ctx, coverageName, s.countCoverage)

	return errors.Join(activityErr, coverageErr)
}

func (s *Service) loadSnapshot[Value any](ctx context.Context, name string) (Snapshot[Value], error) {
	var snapshot Snapshot[Value]

	err := s.Store.LoadStatistics(ctx, name, &snapshot)

	return snapshot, err
}

func (s *Service) refreshSnapshot[Value any](
	ctx context.Context, name string, count func(context.Context, *dutycycle.Limiter) (Value, error),
) error {
	snapshot, err := s.loadSnapshot[Value](ctx, name)
	if err != nil || s.Now().Before(snapshot.ExpiresAt) {
		return err
	}

	snapshot.CountedAt = s.Now()

	limiter := dutycycle.NewLimiter()

	snapshot.Value, err = count(ctx, limiter)
	if err != nil {
		return err
	}

	workDuration := s.Now().Sub(snapshot.CountedAt) - limiter.PausedDuration()
	snapshot.ExpiresAt = snapshot.CountedAt.Add(idleFactor * workDuration)

	return s.Store.SaveStatistics(ctx, name, snapshot)
}
