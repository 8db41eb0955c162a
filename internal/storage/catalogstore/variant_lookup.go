package catalogstore

import (
	"context"
	"database/sql"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// FindOffersByVariant returns, for each of keys, up to limit offers of a shop that have its Variant in any market, and
// its Product unless that is empty. No index has variant IDs, so the time is linear in the shop's products.
func (r *Repository) FindOffersByVariant(ctx context.Context, shopName string, keys []model.ProductKey, limit int) ([][]OfferKey, error) {
	found := make([][]OfferKey, len(keys))

	keyIndexesByVariant := make(map[string][]int, len(keys))
	for i, key := range keys {
		keyIndexesByVariant[key.Variant] = append(keyIndexesByVariant[key.Variant], i)
	}

	// These are reused for each row.
	var encoded sql.RawBytes
	var offers []model.Offer

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var number uint32
		var productID string

		err := row.Scan(&number, &productID, &encoded)
		if err != nil {
			return err
		}

		offers, err = decodeOffersInto(offers, encoded)

		for offerIndex := range offers {
			offerKey := OfferKey{Product: number, Offer: offers[offerIndex].Number}

			for _, i := range keyIndexesByVariant[offers[offerIndex].ID] {
				hasProduct := keys[i].Product == "" || keys[i].Product == productID
				if hasProduct && len(found[i]) < limit && !slices.Contains(found[i], offerKey) {
					found[i] = append(found[i], offerKey)
				}
			}
		}

		return err
	}, `SELECT p.number, p.id, p.offers FROM shops s JOIN products p ON p.shop_id = s.id WHERE s.name = ?1
		UNION ALL SELECT p.number, p.id, m.offers FROM shops s JOIN products p ON p.shop_id = s.id JOIN market_offers m ON m.product = p.number
		WHERE s.name = ?1 AND s.has_further_markets = 1`, shopName)

	return found, db.WrapError(err, "find %d variants of shop %q", len(keys), shopName)
}
