package catalogstore

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// OfferKey identifies an offer by its product number and its offer number.
type OfferKey struct {
	Product uint32
	Offer   int
}

// MatchedOffer is one shop's offer of an item that other shops also sell.
type MatchedOffer struct {
	Listing *model.Listing
	Offer   *model.Offer
}

// Key returns the key of the offer.
func (m MatchedOffer) Key() OfferKey {
	return OfferKey{Product: m.Listing.Number, Offer: m.Offer.Number}
}

// ListMatchOffers returns the public offers of a match, sorted by product number and without descriptions. It follows
// the redirect of a merged id. It returns db.ErrNotFound unless the offers belong to at least two shops.
func (r *Repository) ListMatchOffers(ctx context.Context, matchID string) ([]MatchedOffer, error) {
	offersByMatch, err := r.ListOffersByMatch(ctx, []string{matchID})
	if err != nil {
		return nil, err
	}

	offers := offersByMatch[matchID]

	isOfOtherShop := func(offer MatchedOffer) bool { return offer.Listing.Shop.ID != offers[0].Listing.Shop.ID }
	if !slices.ContainsFunc(offers, isOfOtherShop) {
		return nil, fmt.Errorf("list offers of match %q: %w", matchID, db.ErrNotFound)
	}

	return offers, nil
}

// ResolveMatchIDs returns the current id for each of matchIDs, which differs if the id was merged into another.
func (r *Repository) ResolveMatchIDs(ctx context.Context, matchIDs []string) (map[string]string, error) {
	currentIDs := make(map[string]string, len(matchIDs))
	for _, matchID := range matchIDs {
		currentIDs[matchID] = matchID
	}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var matchID, mergedInto string

		err := row.Scan(&matchID, &mergedInto)
		currentIDs[matchID] = mergedInto

		return err
	}, `WITH RECURSIVE chain (match_id, merged_into, depth) AS (
			SELECT match_id, merged_into, 0 FROM match_redirects WHERE match_id {in texts}
			UNION ALL SELECT c.match_id, r.merged_into, c.depth + 1 FROM chain c JOIN match_redirects r ON r.match_id = c.merged_into)
		SELECT match_id, merged_into FROM chain ORDER BY depth`, db.EncodeList(r.db.Session, matchIDs))

	return currentIDs, db.WrapError(err, "resolve %d match ids", len(matchIDs))
}

// ListOffersByMatch returns the public offers of each of matchIDs, sorted by product number and without descriptions.
// It follows the redirects of merged ids, and includes an item that only one shop still sells.
func (r *Repository) ListOffersByMatch(ctx context.Context, matchIDs []string) (map[string][]MatchedOffer, error) {
	currentIDs, err := r.ResolveMatchIDs(ctx, matchIDs)
	if err != nil {
		return nil, err
	}

	matchIDsByOffer := map[OfferKey]string{}
	products := roaring.New()

	err = r.db.Each(ctx, func(row db.Scanner) error {
		var key OfferKey
		var matchID string

		err := row.Scan(&key.Product, &key.Offer, scanIntoMatchID(&matchID))
		matchIDsByOffer[key] = matchID
		products.Add(key.Product)

		return err
	}, `SELECT product, offer, match_id FROM item_offers WHERE match_id {in numbers}`,
		db.EncodeList(r.db.Session, encodeMatchIDs(slices.Collect(maps.Values(currentIDs)))))
	if err != nil {
		return nil, fmt.Errorf("list members of %d matches: %w", len(matchIDs), err)
	}

	listings, err := r.ListListings(ctx, products.ToArray(), WithoutDescription)
	if err != nil {
		return nil, err
	}

	offersByCurrentID := groupOffersByMatch(listings, matchIDsByOffer)

	offersByMatch := make(map[string][]MatchedOffer, len(matchIDs))
	for matchID, currentID := range currentIDs {
		offersByMatch[matchID] = offersByCurrentID[currentID]
	}

	return offersByMatch, nil
}

// ListProductsOutsideGroup returns the products of other groups that have an offer of an item with one of matchIDs,
// which must be current ids.
func (r *Repository) ListProductsOutsideGroup(ctx context.Context, publishedID string, matchIDs []string) (*roaring.Bitmap, error) {
	id, _ := parseGroupID(publishedID)

	products, err := queryProductSet(ctx, r.db.Session, `SELECT product FROM group_products
		WHERE product IN (SELECT product FROM item_offers WHERE match_id {in numbers}) AND group_id <> ?`,
		db.EncodeList(r.db.Session, encodeMatchIDs(matchIDs)), id)

	return products, db.WrapError(err, "list products of %d matches outside group %q", len(matchIDs), publishedID)
}

// groupOffersByMatch omits what is no longer public or listed. An offer that only a further market lists is in its view.
func groupOffersByMatch(listings []*model.Listing, matchIDsByOffer map[OfferKey]string) map[string][]MatchedOffer {
	offersByMatch := map[string][]MatchedOffer{}
	seenOffers := make(map[OfferKey]bool, len(matchIDsByOffer))

	for _, listing := range listings {
		for _, view := range slices.Concat([]*model.Listing{listing}, listing.Markets) {
			if view.ProductGroupID == "" {
				continue
			}

			for i := range view.ListedOffers() {
				offer := MatchedOffer{Listing: view, Offer: &view.Offers[i]}
				if matchID := matchIDsByOffer[offer.Key()]; matchID != "" && !seenOffers[offer.Key()] {
					seenOffers[offer.Key()] = true
					offersByMatch[matchID] = append(offersByMatch[matchID], offer)
				}
			}
		}
	}

	return offersByMatch
}

// ItemOffer is the membership of an offer in an item that has a match id.
type ItemOffer struct {
	OfferKey
	ShopID       int64
	GroupID      int64 // the group that holds the item, or one that redirects to it
	MatchID      string
	IsMatched    bool             // false while only one shop sells the item
	MissingFacts int              // a bit set that the matcher defines
	ItemFacts    *model.ItemFacts // nil unless the item has one of MissingFacts
}

const itemOfferColumns = `product, offer, shop_id, group_id, match_id, is_matched, missing_facts, item_facts`

func scanItemOffer(row db.Scanner) (ItemOffer, error) {
	var offer ItemOffer
	err := row.Scan(&offer.Product, &offer.Offer, &offer.ShopID, &offer.GroupID, scanIntoMatchID(&offer.MatchID), &offer.IsMatched,
		&offer.MissingFacts, db.ScanIntoJSON(&offer.ItemFacts))

	return offer, err
}

// ListItemOffersByProduct returns the memberships of the offers of products.
func (r *Repository) ListItemOffersByProduct(ctx context.Context, products *roaring.Bitmap) ([]ItemOffer, error) {
	offers, err := db.Collect(ctx, r.db.Session, scanItemOffer,
		`SELECT `+itemOfferColumns+` FROM item_offers WHERE product {in numbers}`, encodeProductSet(r.db.Session, products))

	return offers, db.WrapError(err, "list item offers of %d products", products.GetCardinality())
}

// ListItemOffersByMatch returns the members of each of matchIDs, oldest product first. It omits the products after
// that of the member at position limit.
func (r *Repository) ListItemOffersByMatch(ctx context.Context, matchIDs []string, limit int) ([]ItemOffer, error) {
	if len(matchIDs) == 0 {
		return nil, nil
	}

	encodedIDs, err := db.EncodeJSON(encodeMatchIDs(matchIDs))
	if err != nil {
		return nil, fmt.Errorf("encode %d match ids: %w", len(matchIDs), err)
	}

	offers, err := db.Collect(ctx, r.db.Session, scanItemOffer, `SELECT `+itemOfferColumns+`
		FROM {json elements}(?1{as json}) AS requested CROSS JOIN item_offers WHERE match_id = CAST(requested.value AS BIGINT)
		AND product <= coalesce((
			SELECT product FROM item_offers WHERE match_id = CAST(requested.value AS BIGINT) ORDER BY product LIMIT 1 OFFSET ?2), ?3)
		ORDER BY product, offer`, encodedIDs, limit-1, int64(math.MaxUint32))

	return offers, db.WrapError(err, "list %d item offers of each of %d matches", limit, len(matchIDs))
}

// GetFormerMatchIDs returns the match ids that the offers of products had in format 12, unless an item took them.
func (r *Repository) GetFormerMatchIDs(ctx context.Context, products *roaring.Bitmap) (map[OfferKey]string, error) {
	matchIDs := map[OfferKey]string{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var key OfferKey
		var matchID string

		err := row.Scan(&key.Product, &key.Offer, &matchID)
		matchIDs[key] = matchID

		return err
	}, `SELECT product, offer, match_id FROM former_matches WHERE product {in numbers}`, encodeProductSet(r.db.Session, products))

	return matchIDs, db.WrapError(err, "get former match ids of %d products", products.GetCardinality())
}
