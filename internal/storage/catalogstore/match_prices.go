package catalogstore

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// MemberPrice is the stored price of one offer of an item in one market. Its shop and product may be hidden.
type MemberPrice struct {
	OfferKey
	model.PriceState
}

// ListMatchPrices returns the prices of the listed offers of each of matchIDs, in all markets and in no order.
// It follows the redirects of merged ids, and loads no listing.
func (r *Repository) ListMatchPrices(ctx context.Context, matchIDs []string) (map[string][]MemberPrice, error) {
	currentIDs, err := r.ResolveMatchIDs(ctx, matchIDs)
	if err != nil {
		return nil, err
	}

	pricesByCurrentID := map[string][]MemberPrice{}
	encodedIDs := db.EncodeList(r.db.Session, encodeMatchIDs(slices.Collect(maps.Values(currentIDs))))

	// These are reused for each row.
	var (
		matchID              string
		product, offerNumber int64
		encodedOffers        sql.RawBytes
		offers               []model.Offer
	)

	err = r.db.Each(ctx, func(row db.Scanner) error {
		err := row.Scan(scanIntoMatchID(&matchID), &product, &offerNumber, &encodedOffers)
		if err != nil {
			return err
		}

		offers, err = decodeOffersInto(offers, encodedOffers)

		key := OfferKey{Product: uint32(product), Offer: int(offerNumber)}
		for i := range offers {
			if offers[i].Number == key.Offer && offers[i].Listed {
				pricesByCurrentID[matchID] = append(pricesByCurrentID[matchID], MemberPrice{OfferKey: key, PriceState: offers[i].PriceState})
			}
		}

		return err
	}, `SELECT i.match_id, i.product, i.offer, p.offers FROM item_offers i JOIN products p ON p.number = i.product WHERE i.match_id {in numbers}
		UNION ALL
		SELECT i.match_id, i.product, i.offer, m.offers FROM item_offers i JOIN market_offers m ON m.product = i.product WHERE i.match_id {in numbers}`,
		encodedIDs, encodedIDs)

	pricesByMatch := make(map[string][]MemberPrice, len(matchIDs))
	for matchID, currentID := range currentIDs {
		pricesByMatch[matchID] = pricesByCurrentID[currentID]
	}

	return pricesByMatch, db.WrapError(err, "list prices of %d matches", len(matchIDs))
}
