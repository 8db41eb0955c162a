package catalogstore

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// MatchUpdate is the result of matching one batch of changed products.
type MatchUpdate struct {
	BrandSpellings []BrandSpelling

	Groups        []StoredGroup // new or changed; the products of a merged group move to its target
	RemovedGroups []int64
	PostingLists  []PostingList // new or changed; an empty one is deleted

	Products        []GroupProduct // new or changed
	RemovedProducts []uint32

	Offers        []ItemOffer // new or changed
	RemovedOffers []OfferKey
	ItemMerges    []ItemMerge
	Items         []ItemState // applied to the stored offers of each item
	// TakenMatchIDs are the results of GetFormerMatchIDs that now belong to an item.
	TakenMatchIDs []string

	// Regrouped and Rematched are the products whose group, brand or match changed. SaveMatches adds those that the fields above affect.
	Regrouped *roaring.Bitmap
	Rematched *roaring.Bitmap
	// Outdated are the products whose item facts or brand changed. SaveMatches adds those that Items affects.
	Outdated *roaring.Bitmap
	// Requeued are the products that the next pass must match again although their input is unchanged.
	Requeued *roaring.Bitmap
}

// ItemMerge moves all offers of one item to another, to which its id then redirects.
type ItemMerge struct {
	MatchID    string
	MergedInto string
	GroupID    int64 // holds the item MergedInto
}

// ItemState is what all offers of an item have in common.
type ItemState struct {
	MatchID    string
	IsMatched  bool
	Facts      *model.ItemFacts
	KnownFacts int // in the encoding of ItemOffer.MissingFacts
}

// SaveMatches applies update in one transaction.
func (r *Repository) SaveMatches(ctx context.Context, lease db.Lease, update *MatchUpdate) error {
	err := r.db.WriteBatchWithLease(ctx, lease, func(tx db.Tx) error {
		if err := upsertBrandSpellings(ctx, tx, update.BrandSpellings); err != nil {
			return err
		}

		steps := []func(context.Context, db.Tx, *MatchUpdate) error{
			savePostingLists, saveGroupProducts, saveGroups, saveItemOffers, saveItemMerges, saveItemStates,
		}

		for _, step := range steps {
			if err := step(ctx, tx, update); err != nil {
				return err
			}
		}

		if err := requeueProducts(ctx, tx, update.Requeued); err != nil {
			return err
		}

		if err := tx.AppendChange(ctx, db.ProductsChanged, 0, update.Outdated); err != nil {
			return err
		}

		if err := tx.AppendChange(ctx, db.GroupsChanged, 0, update.Regrouped); err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.MatchesChanged, 0, update.Rematched)
	})

	return db.WrapError(err, "save %d product groups and %d item offers", len(update.Groups), len(update.Offers))
}

// requeueProducts makes the next matching pass resolve products again.
func requeueProducts(ctx context.Context, tx db.Tx, products *roaring.Bitmap) error {
	err := tx.Exec(ctx, `UPDATE group_products SET fingerprint = 0 WHERE product {in numbers}`, encodeProductSet(tx.Session, products))
	if err != nil {
		return err
	}

	return tx.AppendChange(ctx, db.ProductsChanged, 0, products)
}

func saveGroupProducts(ctx context.Context, tx db.Tx, update *MatchUpdate) error {
	const columnCount = 5

	if err := removeGroupProducts(ctx, tx, update.RemovedProducts); err != nil {
		return err
	}

	values := make([]any, 0, columnCount*len(update.Products))
	for _, member := range update.Products {
		values = append(values, int64(member.Product), member.GroupID, member.Brand, int64(member.Fingerprint), encodeGroupKeys(member.GroupKeys))
	}

	return tx.InsertRows(ctx, `INSERT INTO group_products (product, group_id, brand, fingerprint, group_keys) VALUES {rows} ON CONFLICT (product)
		DO UPDATE SET group_id = excluded.group_id, brand = excluded.brand, fingerprint = excluded.fingerprint, group_keys = excluded.group_keys`,
		columnCount, values)
}

func saveGroups(ctx context.Context, tx db.Tx, update *MatchUpdate) error {
	const columnCount = 5

	err := tx.Exec(ctx, `DELETE FROM product_groups WHERE id {in numbers}`, db.EncodeList(tx.Session, update.RemovedGroups))
	if err != nil {
		return err
	}

	values := make([]any, 0, columnCount*len(update.Groups))
	for _, group := range update.Groups {
		values = append(values, group.ID, group.MergedInto, group.Title, group.Brand, group.Record)

		if group.MergedInto == 0 {
			continue
		}

		movedProducts, err := queryProductSet(ctx, tx.Session,
			`UPDATE group_products SET group_id = ?2 WHERE product IN (`+selectProductsOfGroup+`) RETURNING product`, group.ID, group.MergedInto)
		if err != nil {
			return err
		}

		update.Regrouped.Or(movedProducts)
	}

	return tx.InsertRows(ctx, `INSERT INTO product_groups (id, merged_into, title, brand, record) VALUES {rows} ON CONFLICT (id) DO UPDATE
		SET merged_into = excluded.merged_into, title = excluded.title, brand = excluded.brand, record = excluded.record`, columnCount, values)
}

func saveItemOffers(ctx context.Context, tx db.Tx, update *MatchUpdate) error {
	const columnCount = 8

	for _, key := range update.RemovedOffers {
		if err := tx.Exec(ctx, `DELETE FROM item_offers WHERE product = ? AND offer = ?`, int64(key.Product), key.Offer); err != nil {
			return err
		}
	}

	values := make([]any, 0, columnCount*len(update.Offers))
	for _, offer := range update.Offers {
		matchID, err := encodeMatchID(offer.MatchID)
		if err != nil {
			return err
		}

		facts, err := encodeItemFacts(offer.ItemFacts)
		if err != nil {
			return err
		}

		values = append(values, int64(offer.Product), offer.Offer, offer.ShopID, offer.GroupID, matchID,
			db.EncodeBool(offer.IsMatched), offer.MissingFacts, facts)
	}

	return tx.InsertRows(ctx, `INSERT INTO item_offers (product, offer, shop_id, group_id, match_id, is_matched, missing_facts, item_facts)
		VALUES {rows} ON CONFLICT (product, offer) DO UPDATE SET shop_id = excluded.shop_id, group_id = excluded.group_id,
		match_id = excluded.match_id, is_matched = excluded.is_matched, missing_facts = excluded.missing_facts, item_facts = excluded.item_facts`,
		columnCount, values)
}

func encodeItemFacts(facts *model.ItemFacts) (string, error) {
	if facts == nil {
		return "", nil
	}

	return db.EncodeJSON(facts)
}

func saveItemMerges(ctx context.Context, tx db.Tx, update *MatchUpdate) error {
	for _, merge := range update.ItemMerges {
		sourceID, sourceErr := encodeMatchID(merge.MatchID)
		targetID, targetErr := encodeMatchID(merge.MergedInto)

		if err := errors.Join(sourceErr, targetErr); err != nil {
			return err
		}

		movedProducts, err := queryProductSet(ctx, tx.Session,
			`UPDATE item_offers SET match_id = ?, group_id = ? WHERE match_id = ? RETURNING product`, targetID, merge.GroupID, sourceID)
		if err != nil {
			return err
		}

		update.Rematched.Or(movedProducts)

		err = tx.Exec(ctx, `INSERT INTO match_redirects (match_id, merged_into) VALUES (?, ?) ON CONFLICT DO NOTHING`, merge.MatchID, merge.MergedInto)
		if err != nil {
			return err
		}
	}

	return tx.Exec(ctx, `DELETE FROM former_matches WHERE match_id {in texts}`, db.EncodeList(tx.Session, update.TakenMatchIDs))
}

func saveItemStates(ctx context.Context, tx db.Tx, update *MatchUpdate) error {
	const newItemFacts = `CASE WHEN (missing_facts & ?2) <> 0 THEN CAST(?3 AS TEXT) ELSE '' END`

	for _, item := range update.Items {
		matchID, err := encodeMatchID(item.MatchID)
		if err != nil {
			return err
		}

		rematched, err := queryProductSet(ctx, tx.Session,
			`UPDATE item_offers SET is_matched = ?2 WHERE match_id = ?1 AND is_matched <> ?2 RETURNING product`, matchID, db.EncodeBool(item.IsMatched))
		if err != nil {
			return err
		}

		facts, err := encodeItemFacts(item.Facts)
		if err != nil {
			return err
		}

		outdated, err := queryProductSet(ctx, tx.Session, `UPDATE item_offers SET item_facts = `+newItemFacts+`
			WHERE match_id = ?1 AND item_facts <> `+newItemFacts+` RETURNING product`, matchID, item.KnownFacts, facts)
		if err != nil {
			return err
		}

		update.Rematched.Or(rematched)
		update.Outdated.Or(outdated)
	}

	return nil
}
