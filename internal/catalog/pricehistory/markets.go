package pricehistory

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// FindProduct selects all offers of the named shop's product whose ID or URL is reference, or returns ErrNoMatch.
func (s *Service) FindProduct(ctx context.Context, shopName, reference string) (Selection, error) {
	selection, err := s.FindByKey(ctx, model.ProductKey{Shop: shopName, Product: reference})
	if !errors.Is(err, db.ErrNotFound) {
		return selection, err
	}

	selection, err = s.FindByURL(ctx, shopName, reference)
	if err != nil {
		return Selection{}, err
	}

	return s.FindByKey(ctx, model.ProductKey{Shop: shopName, Product: selection.Listing.ID})
}

// MarketHistory is the stored history of one offer in one market.
type MarketHistory struct {
	Market    string
	Intervals []model.PriceInterval // chronological, including implausible prices
}

// ListMarketHistories returns the history of the offer with offerNumber in each active market of listing.
func (s *Service) ListMarketHistories(ctx context.Context, listing *model.Listing, offerNumber int) ([]MarketHistory, error) {
	var marketHistories []MarketHistory

	for _, market := range listing.Shop.ListActiveMarkets() {
		histories, err := s.catalog.GetHistories(ctx, []*model.Listing{listing.InMarket(market)})
		if err != nil {
			return nil, err
		}

		intervals := histories[listing.Number].FilterByOffer(offerNumber)
		marketHistories = append(marketHistories, MarketHistory{Market: market.Market, Intervals: intervals})
	}

	return marketHistories, nil
}
