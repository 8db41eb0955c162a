// Package clicks counts the clicks from pages to shops, by day, site and shop. It receives nothing about a visitor.
package clicks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	defaultDayCount = 30
	flushTimeout    = 10 * time.Second
)

// Store holds the counts of all processes.
type Store interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	AddClicks(ctx context.Context, counts []model.ClickCount) error
	ListClicks(ctx context.Context, shopName string, period model.Period) ([]model.ClickCount, error)
}

// Service counts clicks in memory until Flush, so that no click waits for the database. It is safe for concurrent use.
type Service struct {
	store Store
	now   func() time.Time

	mutex         sync.Mutex
	pendingCounts map[model.ClickKey]int64
}

// NewService returns a Service. Call Flush periodically, and before the store is closed.
func NewService(store Store, now func() time.Time) *Service {
	return &Service{store: store, now: now, pendingCounts: map[model.ClickKey]int64{}}
}

// RecordClick counts a click to a shop on the site of collection, which is empty for the site that shows all shops.
func (s *Service) RecordClick(collection, shopName string) {
	s.addPendingCount(model.ClickKey{Day: model.TruncateToDate(s.now()), Collection: collection, Shop: shopName}, 1)
}

func (s *Service) addPendingCount(key model.ClickKey, count int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.pendingCounts[key] += count
}

func (s *Service) takePendingCounts() []model.ClickCount {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	var counts []model.ClickCount
	for key, count := range s.pendingCounts {
		counts = append(counts, model.ClickCount{ClickKey: key, Count: count})
	}

	clear(s.pendingCounts)

	return counts
}

// Flush stores the pending counts. After an error they are pending again.
func (s *Service) Flush(ctx context.Context) error {
	counts := s.takePendingCounts()
	if len(counts) == 0 {
		return nil
	}

	// A cancellation during the commit would leave it unknown whether the counts were stored.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()

	// All processes lock rows in the same order, which prevents deadlocks.
	slices.SortFunc(counts, func(a, b model.ClickCount) int {
		return cmp.Or(cmp.Compare(a.Shop, b.Shop), a.Day.Compare(b.Day), cmp.Compare(a.Collection, b.Collection))
	})

	err := s.store.AddClicks(ctx, counts)
	if err != nil {
		for _, count := range counts {
			s.addPendingCount(count.ClickKey, count.Count)
		}
	}

	return err
}

// Filter selects counts. Its times are midnights in UTC, and both days are included.
type Filter struct {
	Shop  string    // empty for all shops
	From  time.Time // zero for the 30 days that end with Until
	Until time.Time // zero for today
}

// ListCounts returns the stored counts that match filter, sorted by day, collection and shop.
func (s *Service) ListCounts(ctx context.Context, filter Filter) ([]model.ClickCount, error) {
	period := model.Period{From: filter.From, Until: filter.Until}
	if period.Until.IsZero() {
		period.Until = model.TruncateToDate(s.now())
	}

	if period.From.IsZero() {
		period.From = period.Until.AddDate(0, 0, 1-defaultDayCount)
	}

	if period.Until.Before(period.From) {
		return nil, apperr.Invalid.Errorf("from %s is after until %s", period.From.Format(time.DateOnly), period.Until.Format(time.DateOnly))
	}

	if filter.Shop != "" {
		_, err := s.store.GetShop(ctx, filter.Shop)
		if errors.Is(err, db.ErrNotFound) {
			return nil, apperr.NotFound.Errorf("unknown shop %q", filter.Shop)
		}

		if err != nil {
			return nil, err
		}
	}

	return s.store.ListClicks(ctx, filter.Shop, period)
}
