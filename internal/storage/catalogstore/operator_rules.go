package catalogstore

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func scanJSON[Value any](row db.Scanner) (Value, error) {
	var value Value
	err := row.Scan(db.ScanIntoJSON(&value))

	return value, err
}

// ListOperatorBrands returns the stored brands, sorted by normalized name.
func (r *Repository) ListOperatorBrands(ctx context.Context) ([]model.Brand, error) {
	brands, err := db.Collect(ctx, r.db.Session, scanJSON[model.Brand], `SELECT brand FROM operator_brands ORDER BY spelling`)
	return brands, db.WrapError(err, "list the operator's brands")
}

// SaveOperatorBrand replaces the brand with the normalized name spelling. A nil brand deletes it.
func (r *Repository) SaveOperatorBrand(ctx context.Context, spelling string, brand *model.Brand) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM operator_brands WHERE spelling = ?`, spelling); err != nil || brand == nil {
			return err
		}

		encoded, err := db.EncodeJSON(brand)
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `INSERT INTO operator_brands (spelling, brand) VALUES (?, ?)`, spelling, encoded)
	})

	return db.WrapError(err, "save brand %q", spelling)
}

// ListExclusionRules returns all exclusion rules.
func (r *Repository) ListExclusionRules(ctx context.Context) ([]model.ExclusionRule, error) {
	rules, err := db.Collect(ctx, r.db.Session, scanJSON[model.ExclusionRule], `SELECT rule FROM exclusion_rules ORDER BY rule`)
	return rules, db.WrapError(err, "list exclusion rules")
}

// SaveExclusionRule replaces the rule with id. A nil rule deletes it. It calls listAffected first, and has the facts of
// those products derived again, together with all that change until the commit.
func (r *Repository) SaveExclusionRule(
	ctx context.Context, id string, rule *model.ExclusionRule, listAffected func() (*roaring.Bitmap, error),
) error {
	position, err := r.db.GetLatestChangePosition(ctx)
	if err != nil {
		return err
	}

	affected, err := listAffected()
	if err != nil {
		return err
	}

	err = r.db.Write(ctx, func(tx db.Tx) error {
		if err := replaceExclusionRule(ctx, tx, id, rule); err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.ProductsChanged, 0, affected)
	})
	if err != nil {
		return db.WrapError(err, "save exclusion rule %q", id)
	}

	return db.WrapError(r.repeatChanges(ctx, position, affected), "apply exclusion rule %q", id)
}

// repeatChanges appends a change of the products, other than excluded, that have changed after position.
func (r *Repository) repeatChanges(ctx context.Context, position int64, excluded *roaring.Bitmap) error {
	changes, err := db.DrainChanges(ctx, r.db, position, db.ProductsChanged, db.FactsChanged)
	if err != nil {
		return err
	}

	changes.Products.AndNot(excluded)

	return r.db.Write(ctx, func(tx db.Tx) error { return tx.AppendChange(ctx, db.ProductsChanged, 0, changes.Products) })
}

func replaceExclusionRule(ctx context.Context, tx db.Tx, id string, rule *model.ExclusionRule) error {
	if err := tx.Exec(ctx, `DELETE FROM exclusion_rules WHERE id = ?`, id); err != nil || rule == nil {
		return err
	}

	encoded, err := db.EncodeJSON(rule)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `INSERT INTO exclusion_rules (id, shop, rule) VALUES (?, nullif(CAST(? AS TEXT), ''), ?)`, id, rule.Shop, encoded)
}

// SetOperatorSettings replaces the operator's stored settings of a shop. It returns db.ErrNotFound for an unknown shop.
func (r *Repository) SetOperatorSettings(ctx context.Context, shopName string, settings model.OperatorSettings) error {
	encoded, err := db.EncodeJSON(settings)
	if encoded == "{}" {
		encoded = "" // which costs no decoding
	}

	if err == nil {
		err = r.updateShop(ctx, shopName, `UPDATE shops SET operator_settings = ?2 WHERE id = ?1`, encoded)
	}

	return db.WrapError(err, "save settings of shop %q", shopName)
}
