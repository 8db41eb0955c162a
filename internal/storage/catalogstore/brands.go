package catalogstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// BrandSpelling maps one spelling of a brand to the brand's name.
type BrandSpelling struct {
	Hash        int64
	Brand       string
	DisplayName string // a better spelling than Brand, or ""
	ShopID      int64  // 0 unless the brand is known only as this shop's own name
	SellerID    int64  // the only shop that has sold the brand, or 0
}

func scanBrandSpelling(row db.Scanner) (BrandSpelling, error) {
	var spelling BrandSpelling
	err := row.Scan(&spelling.Hash, &spelling.Brand, &spelling.DisplayName, &spelling.ShopID, &spelling.SellerID)

	return spelling, err
}

// ListBrandSpellings returns the stored spellings among hashes.
func (r *Repository) ListBrandSpellings(ctx context.Context, hashes []int64) ([]BrandSpelling, error) {
	spellings, err := db.Collect(ctx, r.db.Session, scanBrandSpelling,
		`SELECT spelling, brand, display_name, coalesce(shop_id, 0), seller_id FROM brand_spellings WHERE spelling {in numbers}`,
		db.EncodeList(r.db.Session, hashes))

	return spellings, db.WrapError(err, "list %d brand spellings", len(hashes))
}

// upsertBrandSpellings skips the own name of a shop that was deleted meanwhile.
func upsertBrandSpellings(ctx context.Context, tx db.Tx, spellings []BrandSpelling) error {
	for _, spelling := range spellings {
		err := tx.Exec(ctx, `INSERT INTO brand_spellings (spelling, brand, shop_id, seller_id, display_name)
			SELECT CAST(?1 AS BIGINT), CAST(?2 AS TEXT), nullif(CAST(?3 AS BIGINT), 0), CAST(?4 AS BIGINT), CAST(?5 AS TEXT)
			WHERE ?3 = 0 OR EXISTS (SELECT 1 FROM shops WHERE id = ?3)
			ON CONFLICT (spelling) DO UPDATE SET brand = excluded.brand, shop_id = excluded.shop_id, seller_id = excluded.seller_id,
				display_name = excluded.display_name`,
			spelling.Hash, spelling.Brand, spelling.ShopID, spelling.SellerID, spelling.DisplayName)
		if err != nil {
			return err
		}
	}

	return nil
}
