// Package pricehistory finds an offer by key, URL or search query, and loads its price history.
package pricehistory

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// CatalogStore reads products and their price history.
type CatalogStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	GetListing(ctx context.Context, shopName, productID string) (*model.Listing, error)
	ListProductNumbers(ctx context.Context, shopID int64) (*roaring.Bitmap, error)
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	GetHistories(ctx context.Context, listings []*model.Listing) (map[uint32]catalogstore.History, error)
	GetObservations(ctx context.Context, shopID int64, since time.Time) (catalogstore.Observations, error)
}

// Searcher runs search queries.
type Searcher interface {
	Search(ctx context.Context, query search.Query) (search.Result, error)
}

// DiscountAssessor returns a discount report per product number and offer number.
type DiscountAssessor interface {
	AssessDiscounts(ctx context.Context, listings []*model.Listing) (map[uint32][]discount.Report, error)
}

// Service reads the price history of single products.
type Service struct {
	catalog   CatalogStore
	searcher  Searcher
	discounts DiscountAssessor
}

// NewService creates a Service.
func NewService(catalog CatalogStore, searcher Searcher, discounts DiscountAssessor) *Service {
	return &Service{catalog: catalog, searcher: searcher, discounts: discounts}
}

// ListRows returns the history of the selected offers in the export format.
func (s *Service) ListRows(ctx context.Context, selection Selection) ([]export.HistoryRow, error) {
	listing := *selection.Listing

	histories, err := s.catalog.GetHistories(ctx, []*model.Listing{selection.Listing})
	if err != nil {
		return nil, err
	}

	listing.Offers = selection.Offers

	return export.AppendHistoryRows(nil, &listing, histories[listing.Number]), nil
}

// Timeline is the price history of one offer.
type Timeline struct {
	Intervals       []model.PriceInterval // without implausible prices
	ObservedPeriods []model.Period        // the parts of Intervals that crawls covered
	Discount        discount.Report
}

// GetTimeline returns the price history of one offer of listing.
func (s *Service) GetTimeline(ctx context.Context, listing *model.Listing, offer *model.Offer) (Timeline, error) {
	listings := []*model.Listing{listing}

	histories, err := s.catalog.GetHistories(ctx, listings)
	if err != nil {
		return Timeline{}, err
	}

	observations, err := s.catalog.GetObservations(ctx, listing.Shop.MarketID, time.Time{})
	if err != nil {
		return Timeline{}, err
	}

	reports, err := s.discounts.AssessDiscounts(ctx, listings)
	if err != nil {
		return Timeline{}, err
	}

	intervals := discount.FilterPlausiblePrices(histories[listing.Number].ListPublishedIntervals(offer))
	productPeriods := observations.ListPeriods(listing.Number)

	return Timeline{
		Intervals:       intervals,
		ObservedPeriods: discount.ComputeObservedPeriods(intervals, productPeriods),
		Discount:        reports[listing.Number][offer.Number],
	}, nil
}
