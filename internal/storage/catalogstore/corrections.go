package catalogstore

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// GetCorrectionsByProduct returns the corrections of listings by product number.
// For each field, the correction of the whole product precedes those of its variants.
func (r *Repository) GetCorrectionsByProduct(ctx context.Context, listings []*model.Listing) (map[uint32][]model.Correction, error) {
	const query = `SELECT product, field, variant_id, value FROM corrections WHERE product {in numbers} ORDER BY product, field, variant_id`

	correctionsByProduct := map[uint32][]model.Correction{}
	err := r.db.Each(ctx, func(row db.Scanner) error {
		var product uint32
		var correction model.Correction

		if err := row.Scan(&product, &correction.Field, &correction.VariantID, &correction.Value); err != nil {
			return err
		}

		correctionsByProduct[product] = append(correctionsByProduct[product], correction)
		return nil
	}, query, encodeListingNumbers(r.db.Session, listings))

	return correctionsByProduct, db.WrapError(err, "get corrections of %d products", len(listings))
}

// NamedCorrection is a correction with the names of its shop and product.
type NamedCorrection struct {
	Shop, ProductID, Title string
	model.Correction
}

// ListCorrections returns the corrections of one shop, or of all shops if shopName is empty.
func (r *Repository) ListCorrections(ctx context.Context, shopName string) ([]NamedCorrection, error) {
	corrections, err := db.Collect(ctx, r.db.Session, scanNamedCorrection, `SELECT s.name, p.id, p.title, c.field, c.variant_id, c.value
		FROM corrections c CROSS JOIN products p CROSS JOIN shops s
		WHERE p.number = c.product AND s.id = p.shop_id AND s.removed_at = 0 AND (s.name = ?1 OR ?1 = '')
		ORDER BY s.name, p.id, c.field, c.variant_id`, shopName)

	return corrections, db.WrapError(err, "list corrections of shop %q", shopName)
}

func scanNamedCorrection(row db.Scanner) (NamedCorrection, error) {
	var correction NamedCorrection
	err := row.Scan(&correction.Shop, &correction.ProductID, &correction.Title, &correction.Field, &correction.VariantID, &correction.Value)

	return correction, err
}

// ListHiddenProducts returns a page of the hidden products whose title or shop name contains text.
func (r *Repository) ListHiddenProducts(ctx context.Context, text string, offset, limit int) ([]NamedCorrection, error) {
	// Unlike LIKE, replace has no wildcard characters.
	corrections, err := db.Collect(ctx, r.db.Session, scanNamedCorrection, `SELECT s.name, p.id, p.title, c.field, c.variant_id, c.value
		FROM corrections c CROSS JOIN products p CROSS JOIN shops s
		WHERE p.number = c.product AND s.id = p.shop_id AND s.removed_at = 0 AND c.field = ?1 AND lower(c.value) IN ('yes', 'true')
			AND (?2 = '' OR replace(lower(p.title || ' ' || s.name), lower(?2), '') <> lower(p.title || ' ' || s.name))
		ORDER BY s.name, p.title, p.id LIMIT ?3 OFFSET ?4`, string(model.HiddenField), text, limit, offset)

	return corrections, db.WrapError(err, "list hidden products with %q", text)
}

// CorrectionKey identifies the corrections of one field of a product.
type CorrectionKey struct {
	Product uint32
	Field   model.CorrectionField
}

// CorrectionValues holds, for each key, the values by variant ID. That of the whole product has an empty ID.
type CorrectionValues map[CorrectionKey]map[string]string

// GetCorrectionValues returns all corrections of products.
func (r *Repository) GetCorrectionValues(ctx context.Context, products *roaring.Bitmap) (CorrectionValues, error) {
	values := CorrectionValues{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var key CorrectionKey
		var variantID, value string

		if err := row.Scan(&key.Product, &key.Field, &variantID, &value); err != nil {
			return err
		}

		if values[key] == nil {
			values[key] = map[string]string{}
		}

		values[key][variantID] = value

		return nil
	}, `SELECT product, field, variant_id, value FROM corrections WHERE product {in numbers}`, encodeProductSet(r.db.Session, products))

	return values, db.WrapError(err, "get correction values of %d products", products.GetCardinality())
}

// ReplaceCorrections replaces the corrections of each key of values, so that the facts of its product are derived again.
// It skips a product that no longer exists.
func (r *Repository) ReplaceCorrections(ctx context.Context, values CorrectionValues) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		products := roaring.New()

		for key, valuesByVariant := range values {
			products.Add(key.Product)

			if err := replaceFieldCorrections(ctx, tx, key, valuesByVariant); err != nil {
				return err
			}
		}

		return tx.AppendChange(ctx, db.ProductsChanged, 0, products)
	})

	return db.WrapError(err, "replace corrections of %d fields", len(values))
}

func replaceFieldCorrections(ctx context.Context, tx db.Tx, key CorrectionKey, valuesByVariant map[string]string) error {
	if err := tx.Exec(ctx, `DELETE FROM corrections WHERE product = ? AND field = ?`, int64(key.Product), string(key.Field)); err != nil {
		return err
	}

	for variantID, value := range valuesByVariant {
		err := tx.Exec(ctx, `INSERT INTO corrections (product, field, variant_id, value)
			SELECT number, CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT) FROM products WHERE number = ?`,
			string(key.Field), variantID, value, int64(key.Product))
		if err != nil {
			return err
		}
	}

	return nil
}
