package catalogstore

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// upsertMarketOffers stores updates for a further market. An update without an ID and a URL keeps the stored ones.
func upsertMarketOffers(ctx context.Context, tx db.Tx, marketID int64, updates []OfferUpdate) error {
	const columnCount = 7

	values := make([]any, 0, columnCount*len(updates))
	for _, update := range updates {
		values = append(values, int64(update.Product), marketID, update.ID, int64(update.Fingerprint),
			db.EncodeBool(hasListedOffer(update.Offers)), update.URL, encodeOffers(update.Offers))
	}

	return tx.InsertRows(ctx, `INSERT INTO market_offers (product, market_id, id, fingerprint, listed, url, offers) VALUES {rows}
		ON CONFLICT (product, market_id) DO UPDATE SET id = coalesce(nullif(excluded.id, ''), market_offers.id),
			url = coalesce(nullif(excluded.url, ''), market_offers.url),
			fingerprint = excluded.fingerprint, listed = excluded.listed, offers = excluded.offers`, columnCount, values)
}

// rewriteOffers stores the offers of listing, a view of one market, and keeps its fingerprint.
func rewriteOffers(ctx context.Context, tx db.Tx, listing *model.Listing) error {
	encoded := encodeOffers(listing.Offers)

	if listing.Shop.IsOriginalMarket() {
		return tx.Exec(ctx, `UPDATE products SET offers = ? WHERE number = ?`, encoded, int64(listing.Number))
	}

	return tx.Exec(ctx, `UPDATE market_offers SET offers = ? WHERE product = ? AND market_id = ?`,
		encoded, int64(listing.Number), listing.Shop.MarketID)
}

// loadMarketViews replaces each listing whose shop has several markets with the view of the first one that lists it.
// The listings must have the offers of the original market.
func (l *listingLoader) loadMarketViews(ctx context.Context, session db.Session, listings []*model.Listing) error {
	viewsByProduct := map[uint32][]*model.Listing{}

	var numbers []uint32

	for _, listing := range listings {
		if listing.Shop.Markets != nil {
			viewsByProduct[listing.Number] = createMarketViews(listing)
			numbers = append(numbers, listing.Number)
		}
	}

	if len(numbers) == 0 {
		return nil
	}

	err := session.Each(ctx, func(row db.Scanner) error {
		var number uint32
		var marketID int64
		var productURL string
		var offers []model.Offer

		if err := row.Scan(&number, &marketID, &productURL, scanIntoOffers(&offers)); err != nil {
			return err
		}

		views := viewsByProduct[number]
		if index := slices.IndexFunc(views, func(view *model.Listing) bool { return view.Shop.MarketID == marketID }); index >= 0 {
			views[index].URL = productURL
			views[index].Offers = offers
		}

		return nil
	}, `SELECT product, market_id, url, offers FROM market_offers WHERE product {in numbers}`, db.EncodeList(session, numbers))
	if err != nil {
		return err
	}

	for i, listing := range listings {
		if views := viewsByProduct[listing.Number]; views != nil {
			listings[i] = l.completeMarketViews(views)
		}
	}

	return nil
}

// createMarketViews returns one view of listing per market of its shop. Only the original market has offers.
func createMarketViews(listing *model.Listing) []*model.Listing {
	views := make([]*model.Listing, len(listing.Shop.Markets))

	for i, market := range listing.Shop.Markets {
		view := *listing
		view.Shop = market
		view.Markets = views

		if !market.IsOriginalMarket() {
			view.Offers = nil
		}

		views[i] = &view
	}

	return views
}

// completeMarketViews returns the first view that is public and listed, else the first active and listed one,
// else the first.
func (l *listingLoader) completeMarketViews(views []*model.Listing) *model.Listing {
	model.AddAbsentOffers(views)
	views[0].SetFacts(views[0].Facts)

	for _, view := range views {
		l.lastSeenByMarket[view.Shop.MarketID].ApplyToListing(view)
	}

	index := slices.IndexFunc(views, func(view *model.Listing) bool { return view.IsListed() && view.Shop.IsPublic() })
	if index < 0 {
		index = slices.IndexFunc(views, func(view *model.Listing) bool { return view.IsListed() && !view.Shop.IsDropped })
	}

	return views[max(index, 0)]
}
