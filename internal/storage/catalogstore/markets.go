package catalogstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// A row of the table shops is a shop and its original market. Each further market has a row that refers to that one by
// parent_id, and is named "SHOP/COUNTRY". The row's id is the model.Shop.MarketID, under which crawls, observations,
// last-seen times, page records and alert checkpoints are stored. A row's market never changes, so its history is
// never attributed to another.

// populateMarkets loads the further markets of the shops in rows, whose collections must be set.
func populateMarkets(ctx context.Context, session db.Session, rows []shopRow) error {
	rowsByShopID := map[int64][]shopRow{}

	var shopIDs []int64

	for _, row := range rows {
		if row.hasFurtherMarkets {
			rowsByShopID[row.ID] = []shopRow{row}
			shopIDs = append(shopIDs, row.ID)
		}
	}

	if len(shopIDs) == 0 {
		return nil
	}

	marketRows, err := db.Collect(ctx, session, scanShopRow, selectShops+`WHERE parent_id {in numbers}`, db.EncodeList(session, shopIDs))
	if err != nil {
		return err
	}

	for _, row := range marketRows {
		view := *rowsByShopID[row.ID][0].Shop
		view.MarketID = row.MarketID
		view.MarketSettings = row.MarketSettings
		view.IsDropped = row.IsDropped

		startURL := view.StartURL
		view.CrawlState = row.CrawlState
		view.StartURL = startURL

		row.Shop = &view
		rowsByShopID[row.ID] = append(rowsByShopID[row.ID], row)
	}

	for _, shopRows := range rowsByShopID {
		linkMarkets(shopRows)
	}

	return nil
}

func linkMarkets(rows []shopRow) {
	slices.SortFunc(rows, func(a, b shopRow) int {
		return cmp.Or(cmp.Compare(a.marketPosition, b.marketPosition), cmp.Compare(a.MarketID, b.MarketID))
	})

	markets := make([]*model.Shop, len(rows))
	for i, row := range rows {
		markets[i] = row.Shop
		row.Markets = markets
	}
}

// UpdateMarkets replaces the active markets of a shop with the result of update, which must not be empty.
// The other markets are dropped and keep their history. It returns db.ErrNotFound for an unknown shop.
func (r *Repository) UpdateMarkets(ctx context.Context, shopName string, update func(*model.Shop) []model.MarketSettings) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		// The update locks the row against a concurrent change of the markets.
		shopID, err := db.QueryValue[int64](ctx, tx.Session, `UPDATE shops SET paused = paused WHERE name = ? RETURNING id`, shopName)
		if err != nil {
			return err
		}

		if err := updateMarkets(ctx, tx, shopID, update); err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.ShopChanged, shopID, nil)
	})

	return db.WrapError(err, "set markets of shop %q", shopName)
}

// updateMarkets requires a lock on the shop's row.
func updateMarkets(ctx context.Context, tx db.Tx, shopID int64, update func(*model.Shop) []model.MarketSettings) error {
	shops, err := queryShops(ctx, tx.Session, `WHERE id = ?`, shopID)
	if err != nil {
		return err
	}

	shop := shops[0]
	previous := shop.ListMarketSettings()
	markets := update(shop)

	if slices.Equal(markets, previous) {
		return nil
	}

	if len(markets) > model.MaxMarketsPerShop {
		return apperr.Invalid.Errorf("%d markets exceed the limit of %d per shop", len(markets), model.MaxMarketsPerShop)
	}

	if err := tx.Exec(ctx, `UPDATE shops SET market_position = ?2 WHERE id = ?1 OR parent_id = ?1`, shopID, droppedMarketPosition); err != nil {
		return err
	}

	for position, market := range markets {
		if err := saveMarket(ctx, tx, shop, market, position); err != nil {
			return err
		}
	}

	// The links of products from a catalog host depend on the storefront path, and their fingerprints may not.
	if shop.CatalogHost.IsSet() {
		return invalidateProducts(ctx, tx, shopID, true)
	}

	isSameMarket := func(a, b model.MarketSettings) bool { return a.Market == b.Market }
	if slices.EqualFunc(markets, previous, isSameMarket) {
		return nil
	}

	return invalidateProducts(ctx, tx, shopID, markets[0].Market != previous[0].Market)
}

// droppedMarketPosition sorts after the position of every active market.
const droppedMarketPosition = 1000

func saveMarket(ctx context.Context, tx db.Tx, shop *model.Shop, market model.MarketSettings, position int) error {
	if stored := shop.FindMarket(market.Market); stored != nil {
		// A catalog root that was found under another path must be derived again.
		return tx.Exec(ctx, `UPDATE shops SET market_position = ?2, feed_url = ?3, storefront_path = ?4,
			is_root_permanent = CASE WHEN storefront_path = ?4 THEN is_root_permanent ELSE 0 END WHERE id = ?1`,
			stored.MarketID, position, market.FeedURL, market.StorefrontPath)
	}

	if err := tx.Exec(ctx, `UPDATE shops SET has_further_markets = 1 WHERE id = ?`, shop.ID); err != nil {
		return err
	}

	return tx.Exec(ctx, `INSERT INTO shops (parent_id, name, added_at, start_url, market, market_position, feed_url, storefront_path)
		VALUES (?, ?, ?, '', ?, ?, ?, ?)`,
		shop.ID, shop.Name+"/"+market.Market, db.EncodeTime(tx.DB.Now()), market.Market, position, market.FeedURL, market.StorefrontPath)
}

// invalidateProducts makes the consumers of the change log read all products of a shop again.
// With resetsFingerprints, the next crawl also stores their text again.
func invalidateProducts(ctx context.Context, tx db.Tx, shopID int64, resetsFingerprints bool) error {
	if resetsFingerprints {
		err := tx.ExecEach(ctx, []string{
			`UPDATE products SET fingerprint = 0 WHERE shop_id = ?`,
			`UPDATE market_offers SET fingerprint = 0 WHERE product IN (SELECT number FROM products WHERE shop_id = ?)`,
		}, shopID)
		if err != nil {
			return err
		}
	}

	products, err := queryProductNumbers(ctx, tx.Session, shopID)
	if err != nil {
		return err
	}

	return tx.AppendChange(ctx, db.ProductsChanged, shopID, products)
}

// getFurtherMarketID returns the value of a column market_id, which is 0 for a shop's original market.
func getFurtherMarketID(shop *model.Shop) int64 {
	if shop.IsOriginalMarket() {
		return 0
	}

	return shop.MarketID
}
