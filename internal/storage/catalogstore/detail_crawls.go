package catalogstore

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// DetailCrawlCondition must imply the predicate of the partial index shops_by_details_due.
// Of a shop with several markets, one whose position is below droppedMarketPosition must be healthy.
const DetailCrawlCondition = `(has_further_markets = 1 OR last_success_at > 0 AND failure_count = 0 AND unlisted_reason = '')
	AND parent_id IS NULL AND opted_out = 0 AND paused = 0 AND removed_at = 0
	AND (has_further_markets = 0 OR EXISTS (SELECT 1 FROM shops m WHERE (m.id = shops.id OR m.parent_id = shops.id)
		AND m.market_position < 1000 AND m.last_success_at > 0 AND m.failure_count = 0 AND m.unlisted_reason = ''))`

// ListShopsDueForDetailCrawl returns the names of the shops whose details are due and whose last crawl succeeded,
// the longest overdue first.
func (r *Repository) ListShopsDueForDetailCrawl(ctx context.Context, limit int) ([]string, error) {
	shopNames, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT name FROM shops
		WHERE details_due_at <= ? AND `+DetailCrawlCondition+` ORDER BY details_due_at LIMIT ?`, db.EncodeTime(r.db.Now()), limit)

	return shopNames, db.WrapError(err, "list up to %d shops due for a detail crawl", limit)
}

// PostponeDetailCrawl makes a shop's details due at dueAt, unless they are already due later.
func (r *Repository) PostponeDetailCrawl(ctx context.Context, shopID int64, dueAt time.Time) error {
	_, err := r.db.WriteOne(ctx, `UPDATE shops SET details_due_at = {greatest}(details_due_at, ?) WHERE id = ?`, db.EncodeTime(dueAt), shopID)
	return db.WrapError(err, "postpone detail crawl of shop %d to %v", shopID, dueAt)
}

// DetailCrawlState is the schedule of a product's page and image. The zero value means that they were never fetched.
type DetailCrawlState struct {
	PageDueAt, ImageDueAt time.Time
	ImageURL, LabelURL    string // of the last attempt
	Revalidation          Revalidation
}

// Revalidation describes the last responses for a product's page and image. The JSON names are a stored format.
type Revalidation struct {
	Page  httpcache.Validator `json:"page,omitzero"`
	Image httpcache.Validator `json:"image,omitzero"`

	PageInputHash uint64 `json:"page_input_hash,omitzero"`
	PageFactsHash uint64 `json:"page_facts_hash,omitzero"`
	ChangeLevel   int    `json:"change_level,omitzero"` // 0 for a static page
}

// GetDetailCrawlStates returns the states of a shop's products, by product number.
func (r *Repository) GetDetailCrawlStates(ctx context.Context, shopID int64) (map[uint32]DetailCrawlState, error) {
	const query = `SELECT product, page_due_at, image_due_at, image_url, label_url, revalidation
		FROM products JOIN detail_crawl_states ON product = number WHERE shop_id = ?`

	states := map[uint32]DetailCrawlState{}
	err := r.db.Each(ctx, func(row db.Scanner) error {
		var product uint32
		var state DetailCrawlState

		err := row.Scan(&product, db.ScanIntoTime(&state.PageDueAt), db.ScanIntoTime(&state.ImageDueAt), &state.ImageURL, &state.LabelURL,
			db.ScanIntoJSON(&state.Revalidation))
		if err != nil {
			return err
		}

		states[product] = state
		return nil
	}, query, shopID)

	return states, db.WrapError(err, "get detail crawl states of shop %d", shopID)
}

// SaveDetailCrawlState inserts or replaces the state of a product.
func (r *Repository) SaveDetailCrawlState(ctx context.Context, lease db.Lease, product uint32, state DetailCrawlState) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		revalidation, err := db.EncodeJSON(state.Revalidation)
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `INSERT INTO detail_crawl_states (product, page_due_at, image_due_at, image_url, label_url, revalidation)
			VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (product) DO UPDATE SET page_due_at = excluded.page_due_at, image_due_at = excluded.image_due_at,
				image_url = excluded.image_url, label_url = excluded.label_url, revalidation = excluded.revalidation`,
			int64(product), db.EncodeTime(state.PageDueAt), db.EncodeTime(state.ImageDueAt), state.ImageURL, state.LabelURL, revalidation)
	})

	return db.WrapError(err, "save detail crawl state of product %d", product)
}

// ListWithheldProducts returns the products that a crawl must not list, even if they are in the shop's product list.
func (r *Repository) ListWithheldProducts(ctx context.Context, shopID int64) (*roaring.Bitmap, error) {
	products, err := queryProductSet(ctx, r.db.Session, `SELECT product FROM withheld_products WHERE shop_id = ?`, shopID)
	return products, db.WrapError(err, "list withheld products of shop %d", shopID)
}

// SelectWithheldProducts returns those of products that are withheld.
func (r *Repository) SelectWithheldProducts(ctx context.Context, products *roaring.Bitmap) (*roaring.Bitmap, error) {
	if products.IsEmpty() {
		return roaring.New(), nil
	}

	withheld, err := queryProductSet(ctx, r.db.Session, `SELECT product FROM withheld_products WHERE product {in numbers}`,
		encodeProductSet(r.db.Session, products))

	return withheld, db.WrapError(err, "select the withheld of %d products", products.GetCardinality())
}

// WithholdProduct delists a product in all markets until ReleaseWithheldProduct. The caller holds the lease of the shop's catalog crawl.
func (r *Repository) WithholdProduct(ctx context.Context, lease db.Lease, shopID int64, product uint32) error {
	products := roaring.BitmapOf(product)

	listings, err := r.ListListings(ctx, []uint32{product}, WithoutDetails)
	if err != nil || len(listings) == 0 {
		return db.WrapError(err, "withhold product %d", product)
	}

	err = r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO withheld_products (product, shop_id) VALUES (?, ?) ON CONFLICT DO NOTHING`, int64(product), shopID)
		if err != nil {
			return err
		}

		for _, view := range listings[0].ListMarkets() {
			if !view.IsListed() {
				continue
			}

			offers, _ := model.MergeOffers(view.Offers, nil, r.db.Now())
			if err := updateOffers(ctx, tx, getFurtherMarketID(view.Shop), []OfferUpdate{{Product: product, Offers: offers}}); err != nil {
				return err
			}
		}

		return tx.AppendChange(ctx, db.ProductsChanged, shopID, products)
	})

	return db.WrapError(err, "withhold product %d", product)
}

// ReleaseWithheldProduct lets the next crawl list a withheld product again.
func (r *Repository) ReleaseWithheldProduct(ctx context.Context, product uint32) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM withheld_products WHERE product = ?`, int64(product))
	return db.WrapError(err, "release withheld product %d", product)
}
