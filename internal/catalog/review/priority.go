package review

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/dutycycle"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const (
	// rankingDepth is the last position of a ranking that is a priority. Few shoppers read further.
	rankingDepth = 100
	// firstUnrankedPriority is that of a new entry in the schema. It exceeds the priority of each position.
	firstUnrankedPriority = 1000

	minPriorityPause = 10 * time.Second
	// priorityPauseFactor is the ratio of a pause to the pass before it, which limits the passes to about 3% of one core.
	priorityPauseFactor = 30
)

// RankingPosition returns the position that the entry's offer has or would have in a ranking, or 0 if it is not near the top.
func (e *Entry) RankingPosition() int {
	if e.Priority >= firstUnrankedPriority {
		return 0
	}

	return e.Priority / len(judgmentKinds)
}

// MaintainPriorities calls UpdatePriorities after the catalog has changed, until ctx is canceled.
func (s *Service) MaintainPriorities(ctx context.Context, onError func(error)) {
	var appliedPosition int64

	for {
		startedAt := time.Now()
		limiter := dutycycle.NewLimiter()

		position, err := s.dependencies.Changes.GetLatestChangePosition(ctx)
		if err == nil && position != appliedPosition {
			err = s.updatePriorities(ctx, limiter.Pause)
		}

		if err == nil {
			appliedPosition = position
		} else if ctx.Err() == nil {
			onError(err)
		}

		workDuration := time.Since(startedAt) - limiter.PausedDuration()

		select {
		case <-ctx.Done():
			return
		case <-time.After(max(minPriorityPause, priorityPauseFactor*workDuration)):
		}
	}
}

// UpdatePriorities orders the open entries by the position of their offers in the current rankings, and writes only
// the priorities that change. It is no part of a crawl, because any offer's price can move any entry.
func (s *Service) UpdatePriorities(ctx context.Context) error {
	return s.updatePriorities(ctx, context.Context.Err)
}

// updatePriorities calls pause before each entry, and stops if that fails.
func (s *Service) updatePriorities(ctx context.Context, pause func(context.Context) error) error {
	if err := s.dependencies.RefreshIndex(ctx); err != nil {
		return err
	}

	rankings := &rankingCache{searcher: s.dependencies.Searcher, pricesByRanking: map[rankingKey][]model.Amount{}}
	idsByPriority := map[int][]int64{}

	err := s.scanEntries(ctx, catalogstore.ReviewFilter{}, func(entry Entry) error {
		if err := pause(ctx); err != nil {
			return err
		}

		priority, err := rankings.computePriority(ctx, &entry)
		if priority != entry.Priority {
			idsByPriority[priority] = append(idsByPriority[priority], entry.ID)
		}

		return err
	})
	if err != nil {
		return fmt.Errorf("compute review priorities: %w", err)
	}

	return s.catalog.SaveReviewPriorities(ctx, idsByPriority)
}

// rankingKey identifies a ranking.
type rankingKey struct {
	category string // empty for all products
	currency model.Currency
	unit     model.Unit // empty for the ranking by the price of a pack
}

// rankingCache holds the ascending prices at the top of each ranking.
type rankingCache struct {
	searcher        Searcher
	pricesByRanking map[rankingKey][]model.Amount
}

// computePriority orders by the best position of the entry's offers in any ranking of their product, and then by kind.
func (c *rankingCache) computePriority(ctx context.Context, entry *Entry) (int, error) {
	kindIndex := slices.Index(Kinds, entry.Kind)
	priority := firstUnrankedPriority + kindIndex

	// Placeholders and sacks are the cheapest of all, and their exclusion is rarely wrong.
	if !slices.Contains(judgmentKinds, entry.Kind) {
		return priority, nil
	}

	categories := entry.Subject.Listing.Facts.Categories
	if len(categories) == 0 {
		categories = []string{""}
	}

	for _, covered := range entry.ListCoveredOffers() {
		offer := *covered.Offer
		if !offer.Listed || offer.Stock == model.OutOfStock || !offer.Price.IsPositive() || offer.Currency == "" {
			continue
		}

		if entry.Kind == model.ReviewQuantityConflict {
			offer.Facts.Quantity = parseQuantity(entry.Value)
		}

		for _, category := range categories {
			position, err := c.findPosition(ctx, category, &offer)
			if err != nil {
				return 0, err
			}

			if position <= rankingDepth {
				priority = min(priority, position*len(judgmentKinds)+kindIndex)
			}
		}
	}

	return priority, nil
}

// findPosition returns one more than the number of cheaper product groups, but at most rankingDepth + 1.
func (c *rankingCache) findPosition(ctx context.Context, category string, offer *model.Offer) (int, error) {
	key := rankingKey{category: category, currency: offer.Currency}
	price := offer.Price

	if unitPrice := offer.UnitPrice(); unitPrice.IsKnown() {
		key.unit = offer.Facts.Quantity.Unit
		price = unitPrice
	}

	prices, isCached := c.pricesByRanking[key]
	if !isCached {
		var err error

		prices, err = c.loadPrices(ctx, key)
		if err != nil {
			return 0, err
		}

		c.pricesByRanking[key] = prices
	}

	cheaperCount, _ := slices.BinarySearchFunc(prices, price, model.Amount.Compare)

	return cheaperCount + 1, nil
}

func (c *rankingCache) loadPrices(ctx context.Context, key rankingKey) ([]model.Amount, error) {
	query := search.Query{Currency: key.currency, InStock: true, RankedOnly: true, Collapse: true, Limit: rankingDepth}
	query.Sort = search.SortByPrice

	if key.category != "" {
		query.Categories = []string{key.category}
	}

	if key.unit != "" {
		query.Sort = search.SortByUnitPrice
		query.Size.Unit = key.unit
	}

	result, err := c.searcher.Search(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("load ranking %+v: %w", key, err)
	}

	prices := make([]model.Amount, len(result.Hits))
	for i, hit := range result.Hits {
		prices[i] = hit.Price
		if key.unit != "" {
			prices[i] = hit.UnitPrice
		}
	}

	return prices, nil
}
