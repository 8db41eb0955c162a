package catalogstore

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ForEachProductIdentity calls visit with the number, ID, title, URL and offers of each of products.
// The function visit must not use the database.
func (r *Repository) ForEachProductIdentity(ctx context.Context, products *roaring.Bitmap, visit func(*model.Listing)) error {
	if products.IsEmpty() {
		return nil
	}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var listing model.Listing
		if err := row.Scan(&listing.Number, &listing.ID, &listing.Title, &listing.URL, scanIntoOffers(&listing.Offers)); err != nil {
			return err
		}

		visit(&listing)
		return nil
	}, `SELECT number, id, title, url, offers FROM products WHERE number {in numbers}`, encodeProductSet(r.db.Session, products))

	return db.WrapError(err, "load identities of %d products", products.GetCardinality())
}

// IdentityChange changes the platform IDs of a stored product. The product's offers are changed by an OfferUpdate.
// The field names are a storage format; see QuarantinedResult.
type IdentityChange struct {
	Product      uint32
	OldID, NewID string // may be equal
	// Replacement is a product without offers, or 0. Product takes over its text, and it is deleted.
	Replacement uint32
	// KeepsText and KeepsURL exempt those fields from Replacement, because another market supplies them.
	KeepsText, KeepsURL bool
	NewVariantIDs       map[string]string // by old ID
}

func applyIdentityChanges(ctx context.Context, tx db.Tx, shopID int64, changes []IdentityChange) error {
	// The batches bound the memory for descriptions.
	const batchSize = 100

	for batch := range slices.Chunk(changes, batchSize) {
		if err := moveReplacementDescriptions(ctx, tx, batch); err != nil {
			return err
		}
	}

	for _, change := range changes {
		if change.NewID != change.OldID {
			if err := tx.Exec(ctx, `UPDATE products SET id = ? WHERE number = ?`, change.NewID, int64(change.Product)); err != nil {
				return err
			}
		}

		if err := absorbReplacement(ctx, tx, change); err != nil {
			return err
		}

		if err := renameVariantReferences(ctx, tx, change); err != nil {
			return err
		}
	}

	return retargetWatches(ctx, tx, shopID, changes)
}

// moveReplacementDescriptions removes the descriptions of the replacements, and stores each for the product that takes over its text.
func moveReplacementDescriptions(ctx context.Context, tx db.Tx, changes []IdentityChange) error {
	replacements := roaring.New()
	targets := roaring.New()
	replacementByTarget := map[uint32]uint32{}

	for _, change := range changes {
		if change.Replacement == 0 {
			continue
		}

		replacements.Add(change.Replacement)

		if !change.KeepsText {
			targets.Add(change.Product)
			replacementByTarget[change.Product] = change.Replacement
		}
	}

	descriptionsByReplacement := map[uint32]string{}

	_, err := updateDescriptions(ctx, tx, replacements, func(replacement uint32, stored string) string {
		descriptionsByReplacement[replacement] = stored
		return ""
	})
	if err != nil {
		return err
	}

	_, err = updateDescriptions(ctx, tx, targets, func(target uint32, _ string) string {
		return descriptionsByReplacement[replacementByTarget[target]]
	})

	return err
}

func absorbReplacement(ctx context.Context, tx db.Tx, change IdentityChange) error {
	if change.Replacement == 0 {
		return nil
	}

	var statements []string

	if !change.KeepsURL {
		statements = append(statements, `UPDATE products SET url = (SELECT url FROM products WHERE number = ?2) WHERE number = ?1`)
	}

	if !change.KeepsText {
		statements = append(statements,
			`UPDATE products SET (title, details) = (SELECT title, details FROM products WHERE number = ?2) WHERE number = ?1`,
			`DELETE FROM page_facts WHERE product = ?1 AND EXISTS (SELECT 1 FROM page_facts WHERE product = ?2)`,
			`UPDATE page_facts SET product = ?1 WHERE product = ?2`)
	}

	if err := tx.ExecEach(ctx, statements, int64(change.Product), int64(change.Replacement)); err != nil {
		return err
	}

	return tx.Exec(ctx, `DELETE FROM products WHERE number = ?`, int64(change.Replacement))
}

// renameVariantReferences updates the rows that refer to an offer by its ID.
func renameVariantReferences(ctx context.Context, tx db.Tx, change IdentityChange) error {
	if len(change.NewVariantIDs) == 0 {
		return nil
	}

	if err := renameVariantColumn(ctx, tx, "corrections", "variant_id", change); err != nil {
		return err
	}

	return renameVariantColumn(ctx, tx, "alert_events", "variant", change)
}

// renameVariantColumn first adds a prefix that no valid ID has, because two variants can exchange their IDs.
func renameVariantColumn(ctx context.Context, tx db.Tx, table, column string, change IdentityChange) error {
	const temporaryPrefix = "\n"

	product := int64(change.Product)

	oldIDs, err := db.Collect(ctx, tx.Session, db.ScanOne[string], `SELECT DISTINCT `+column+` FROM `+table+` WHERE product = ?`, product)
	if err != nil {
		return err
	}

	oldIDs = slices.DeleteFunc(oldIDs, func(id string) bool { return change.NewVariantIDs[id] == "" })
	statement := `UPDATE ` + table + ` SET ` + column + ` = ? WHERE product = ? AND ` + column + ` = ?`

	for _, oldID := range oldIDs {
		if err := tx.Exec(ctx, statement, temporaryPrefix+oldID, product, oldID); err != nil {
			return err
		}
	}

	for _, oldID := range oldIDs {
		if err := tx.Exec(ctx, statement, change.NewVariantIDs[oldID], product, temporaryPrefix+oldID); err != nil {
			return err
		}
	}

	return nil
}
