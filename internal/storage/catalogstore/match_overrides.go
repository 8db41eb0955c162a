package catalogstore

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// MatchOverride is the operator's decision that two offers are the same item, or that they are not. With model.AllOffers
// as the offer numbers, it joins the groups of two products. The field names are a storage format.
type MatchOverride struct {
	A, B   OfferKey
	IsSame bool
}

func scanMatchOverride(row db.Scanner) (MatchOverride, error) {
	var override MatchOverride
	err := row.Scan(&override.A.Product, &override.A.Offer, &override.B.Product, &override.B.Offer, &override.IsSame)

	return override, err
}

// ListMatchOverrides returns the overrides whose A is an offer of one of products.
func (r *Repository) ListMatchOverrides(ctx context.Context, products *roaring.Bitmap) ([]MatchOverride, error) {
	overrides, err := db.Collect(ctx, r.db.Session, scanMatchOverride,
		`SELECT product, offer, other_product, other_offer, is_same FROM match_overrides WHERE product {in numbers}
		ORDER BY product, offer, other_product, other_offer`,
		encodeProductSet(r.db.Session, products))

	return overrides, db.WrapError(err, "list match overrides of %d products", products.GetCardinality())
}

// OverrideUpdate changes the operator's overrides of items and product groups.
type OverrideUpdate struct {
	Removed, Added []MatchOverride   // an added one replaces any override of the same offers
	SplitIDs       map[uint32]string // by product; an empty ID deletes the product's
	// RequeuesGroups also resolves the other members of the products' groups and items again, which a removed join may
	// have brought together.
	RequeuesGroups bool
}

// Merge appends other to u.
func (u *OverrideUpdate) Merge(other OverrideUpdate) {
	u.Removed = append(u.Removed, other.Removed...)
	u.Added = append(u.Added, other.Added...)
	u.RequeuesGroups = u.RequeuesGroups || other.RequeuesGroups

	if u.SplitIDs == nil {
		u.SplitIDs = map[uint32]string{}
	}

	maps.Copy(u.SplitIDs, other.SplitIDs)
}

// ListProducts returns the sorted products whose split ID changes, and one of the two products of each override.
func (u *OverrideUpdate) ListProducts() []uint32 {
	products := roaring.BitmapOf(slices.Collect(maps.Keys(u.SplitIDs))...)
	for _, override := range slices.Concat(u.Removed, u.Added) {
		products.Add(override.A.Product)
	}

	return products.ToArray()
}

// UpdateMatchOverrides applies update. The next matching pass processes its products again.
func (r *Repository) UpdateMatchOverrides(ctx context.Context, lease db.Lease, update OverrideUpdate) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		products := roaring.BitmapOf(update.ListProducts()...)

		for _, override := range slices.Concat(update.Removed, update.Added) {
			products.Add(override.B.Product)

			if err := deleteMatchOverride(ctx, tx, override.A, override.B); err != nil {
				return err
			}
		}

		if err := insertMatchOverrides(ctx, tx, update.Added); err != nil {
			return err
		}

		if err := saveGroupSplitIDs(ctx, tx, update.SplitIDs); err != nil {
			return err
		}

		if update.RequeuesGroups {
			if err := addGroupAndItemMembers(ctx, tx.Session, products); err != nil {
				return err
			}
		}

		return requeueProducts(ctx, tx, products)
	})

	return db.WrapError(err, "remove %d and add %d match overrides", len(update.Removed), len(update.Added))
}

func addGroupAndItemMembers(ctx context.Context, session db.Session, products *roaring.Bitmap) error {
	encoded := encodeProductSet(session, products)

	// The first two queries are separate, because the index omits the product whose number is the group's id.
	for _, query := range []string{
		`SELECT product FROM group_products WHERE group_id <> product
			AND group_id IN (SELECT group_id FROM group_products WHERE product {in numbers})`,
		`SELECT product FROM group_products WHERE group_id = product
			AND product IN (SELECT group_id FROM group_products WHERE product {in numbers})`,
		`SELECT product FROM item_offers WHERE match_id IN (SELECT match_id FROM item_offers WHERE product {in numbers})`,
	} {
		members, err := queryProductSet(ctx, session, query, encoded)
		if err != nil {
			return err
		}

		products.Or(members)
	}

	return nil
}

// GetGroupSplitIDs returns the split IDs of those of products that the operator split from their group.
func (r *Repository) GetGroupSplitIDs(ctx context.Context, products *roaring.Bitmap) (map[uint32]string, error) {
	splitIDs := map[uint32]string{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var product uint32
		var splitID string

		err := row.Scan(&product, &splitID)
		splitIDs[product] = splitID

		return err
	}, `SELECT product, split_id FROM group_splits WHERE product {in numbers}`, encodeProductSet(r.db.Session, products))

	return splitIDs, db.WrapError(err, "get split IDs of %d products", products.GetCardinality())
}

func saveGroupSplitIDs(ctx context.Context, tx db.Tx, splitIDs map[uint32]string) error {
	for product, splitID := range splitIDs {
		if err := tx.Exec(ctx, `DELETE FROM group_splits WHERE product = ?`, int64(product)); err != nil {
			return err
		}

		if splitID == "" {
			continue
		}

		err := tx.Exec(ctx, `INSERT INTO group_splits (product, split_id) SELECT number, CAST(? AS TEXT) FROM products WHERE number = ?`,
			splitID, int64(product))
		if err != nil {
			return err
		}
	}

	return nil
}

func deleteMatchOverride(ctx context.Context, tx db.Tx, a, b OfferKey) error {
	return tx.Exec(ctx, `DELETE FROM match_overrides
		WHERE product = ?1 AND offer = ?2 AND other_product = ?3 AND other_offer = ?4
			OR product = ?3 AND offer = ?4 AND other_product = ?1 AND other_offer = ?2`,
		int64(a.Product), a.Offer, int64(b.Product), b.Offer)
}

// insertMatchOverrides stores each override in both directions.
func insertMatchOverrides(ctx context.Context, tx db.Tx, overrides []MatchOverride) error {
	var values []any

	for _, override := range overrides {
		a := override.A
		b := override.B
		isSame := db.EncodeBool(override.IsSame)

		values = append(values, int64(a.Product), a.Offer, int64(b.Product), b.Offer, isSame)
		values = append(values, int64(b.Product), b.Offer, int64(a.Product), a.Offer, isSame)
	}

	return tx.InsertRows(ctx, `INSERT INTO match_overrides (product, offer, other_product, other_offer, is_same)
		VALUES {rows} ON CONFLICT DO NOTHING`, 5, values)
}
