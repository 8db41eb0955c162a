package ownership

import (
	"context"
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// mergeCatalogHostRequests adds the catalog crawls' requests to the catalog host of filter.Shop to requests, newest first.
// Those of other jobs are omitted, because they were not sent for this shop.
func (s *Service) mergeCatalogHostRequests(
	ctx context.Context, requests []crawlerstore.LoggedRequest, filter crawlerstore.RequestFilter,
) ([]crawlerstore.LoggedRequest, error) {
	shop, err := s.Catalog.GetShop(ctx, filter.Shop)
	if errors.Is(err, db.ErrNotFound) {
		return requests, nil
	}

	if err != nil || !shop.CatalogHost.IsSet() {
		return requests, err
	}

	filter.Shop = shop.CatalogHost.Name
	filter.Job = policy.Default().Catalog.Name

	hostRequests, err := s.Crawler.ListLoggedRequests(ctx, filter)
	if err != nil {
		return nil, err
	}

	requests = append(requests, hostRequests...)
	slices.SortStableFunc(requests, func(a, b crawlerstore.LoggedRequest) int { return b.SentAt.Compare(a.SentAt) })

	return requests, nil
}
