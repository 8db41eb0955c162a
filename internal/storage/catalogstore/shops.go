package catalogstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	crawlStateColumns = `title, description, language, currency, country,
		start_url, platform, adapter, catalog_root, unlisted_reason, moved_to,
		last_crawl_started_at, last_crawl_outcome, last_crawl_reason,
		last_crawl_quarantined, last_crawl_product_count, last_crawl_request_count,
		last_success_at, homepage_fetched_at, failure_count, anomaly, anomaly_count, partial_count,
		temporary_redirect_to, temporary_redirect_since, is_root_permanent`

	selectShops = `SELECT coalesce(parent_id, id), name, added_at, removed_at, claimed, opted_out, paused, min_crawl_interval_ms,
		catalog_host, catalog_origin, operator_settings,
		id, has_further_markets, market_position, market, storefront_path, feed_url, ` + crawlStateColumns + ` FROM shops `
)

// shopRow is one row of the table shops. That of a further market has only the fields that differ between markets.
type shopRow struct {
	*model.Shop
	hasFurtherMarkets bool
	marketPosition    int
}

func scanShopRow(row db.Scanner) (shopRow, error) {
	shop := shopRow{Shop: new(model.Shop)}
	crawl := &shop.LastCrawl

	err := row.Scan(
		&shop.ID, &shop.Name, db.ScanIntoTime(&shop.AddedAt), db.ScanIntoTime(&shop.RemovedAt),
		&shop.Claimed, &shop.OptedOut, &shop.Paused, db.ScanIntoDuration(&shop.MinCrawlInterval),
		&shop.CatalogHost.Name, &shop.CatalogHost.Origin, db.ScanIntoJSON(&shop.Settings),
		&shop.MarketID, &shop.hasFurtherMarkets, &shop.marketPosition, &shop.Market, &shop.StorefrontPath, &shop.FeedURL,
		&shop.Title, &shop.Description, &shop.Language, &shop.Currency, &shop.Country,
		&shop.StartURL, &shop.Platform, &shop.Adapter, &shop.CatalogRoot, &shop.UnlistedReason, &shop.MovedTo,
		db.ScanIntoTime(&crawl.StartedAt), &crawl.Outcome, &crawl.Reason,
		&crawl.Quarantined, &crawl.ProductCount, &crawl.RequestCount,
		db.ScanIntoTime(&shop.LastSuccessAt), db.ScanIntoTime(&shop.HomepageFetchedAt),
		&shop.FailureCount, &shop.Anomaly, &shop.AnomalyCount, &shop.PartialCount,
		&shop.TemporaryRedirect.To, db.ScanIntoTime(&shop.TemporaryRedirect.Since), &shop.IsRootPermanent,
	)

	shop.IsDropped = shop.marketPosition == droppedMarketPosition

	return shop, err
}

// queryShops returns the default markets of the shops that match whereClause, with their collections.
func queryShops(ctx context.Context, session db.Session, whereClause string, args ...any) ([]*model.Shop, error) {
	rows, err := db.Collect(ctx, session, scanShopRow, selectShops+whereClause, args...)
	rows = slices.DeleteFunc(rows, func(row shopRow) bool { return !row.IsOriginalMarket() })

	if err != nil || len(rows) == 0 {
		return nil, err
	}

	shops := make([]*model.Shop, len(rows))
	for i, row := range rows {
		shops[i] = row.Shop
	}

	if err := populateCollections(ctx, session, shops); err != nil {
		return nil, err
	}

	if err := populateMarkets(ctx, session, rows); err != nil {
		return nil, err
	}

	for i, shop := range shops {
		shops[i] = shop.DefaultMarket()
	}

	return shops, nil
}

func populateCollections(ctx context.Context, session db.Session, shops []*model.Shop) error {
	shopsByID := make(map[int64]*model.Shop, len(shops))
	shopIDs := make([]int64, len(shops))

	for i, shop := range shops {
		shopsByID[shop.ID] = shop
		shopIDs[i] = shop.ID
	}

	const query = `SELECT shop_id, collection FROM shop_collections WHERE shop_id {in numbers} ORDER BY shop_id, collection`

	return session.Each(ctx, func(row db.Scanner) error {
		var shopID int64
		var collection string

		if err := row.Scan(&shopID, &collection); err != nil {
			return err
		}

		shop := shopsByID[shopID]
		shop.Collections = append(shop.Collections, collection)

		return nil
	}, query, db.EncodeList(session, shopIDs))
}

// ListShopsByID returns those of the shops that still exist, including removed ones.
func (r *Repository) ListShopsByID(ctx context.Context, shopIDs []int64) ([]*model.Shop, error) {
	shops, err := queryShops(ctx, r.db.Session, `WHERE id {in numbers}`, db.EncodeList(r.db.Session, shopIDs))
	return shops, db.WrapError(err, "list %d shops by id", len(shopIDs))
}

// ListShopsMovedTo returns the shops whose homepage redirects to the named shop.
func (r *Repository) ListShopsMovedTo(ctx context.Context, shopName string) ([]*model.Shop, error) {
	shops, err := queryShops(ctx, r.db.Session,
		`WHERE id IN (SELECT coalesce(parent_id, id) FROM shops WHERE moved_to = ? AND moved_to <> '') ORDER BY id`, shopName)
	return shops, db.WrapError(err, "list shops moved to %q", shopName)
}

// GetShop returns the named shop, or db.ErrNotFound if it is unknown or removed.
func (r *Repository) GetShop(ctx context.Context, shopName string) (*model.Shop, error) {
	shops, err := queryShops(ctx, r.db.Session, `WHERE name = ? AND removed_at = 0`, shopName)
	if err == nil && len(shops) == 0 {
		err = db.ErrNotFound
	}

	if err != nil {
		return nil, fmt.Errorf("get shop %q: %w", shopName, err)
	}

	return shops[0], nil
}
