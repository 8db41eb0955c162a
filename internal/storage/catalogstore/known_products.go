package catalogstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// GetKnownProducts returns all products of a shop by the platform id that they have in market, one of its views.
// It includes those that only other markets list, and does not set IsWithheld.
func (r *Repository) GetKnownProducts(ctx context.Context, market *model.Shop) (map[string]model.KnownProduct, error) {
	if !market.IsOriginalMarket() {
		return r.getKnownProductsInFurtherMarket(ctx, market)
	}

	products := make(map[string]model.KnownProduct, market.LastCrawl.ProductCount)

	// All rows share the scan targets, to avoid allocations.
	var productID string
	var number, fingerprint, listed int64

	targets := []any{&productID, &number, &fingerprint, &listed}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		if err := row.Scan(targets...); err != nil {
			return err
		}

		products[productID] = model.KnownProduct{Number: uint32(number), IsListed: listed != 0, Fingerprint: uint64(fingerprint)}
		return nil
	}, `SELECT id, number, fingerprint, listed FROM products WHERE shop_id = ?`, market.ID)

	return products, db.WrapError(err, "get known products of shop %d", market.ID)
}

func (r *Repository) getKnownProductsInFurtherMarket(ctx context.Context, market *model.Shop) (map[string]model.KnownProduct, error) {
	const query = `SELECT p.id, p.number, coalesce(m.id, ''), coalesce(m.fingerprint, 0), coalesce(m.listed, 0)
		FROM products p LEFT JOIN market_offers m ON m.product = p.number AND m.market_id = ? WHERE p.shop_id = ?`

	products := make(map[string]model.KnownProduct, market.LastCrawl.ProductCount)

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var sharedID, marketProductID string
		var product model.KnownProduct
		var fingerprint int64

		if err := row.Scan(&sharedID, &product.Number, &marketProductID, &fingerprint, &product.IsListed); err != nil {
			return err
		}

		// The shared id is known too, so that no new product gets it.
		if _, isTaken := products[sharedID]; !isTaken && sharedID != marketProductID {
			products[sharedID] = model.KnownProduct{Number: product.Number}
		}

		// A delisted product keeps an id that the shop has since reused.
		if marketProductID != "" && (product.IsListed || !products[marketProductID].IsListed) {
			product.Fingerprint = uint64(fingerprint)
			products[marketProductID] = product
		}

		return nil
	}, query, market.MarketID, market.ID)

	return products, db.WrapError(err, "get known products of shop %d in market %q", market.ID, market.Market)
}
