package catalogstore

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// productWatch is the part of a row of the table watches that names a product by its platform IDs.
type productWatch struct{ id, subject, settings string }

// retargetWatches makes the stored alerts on products follow changes. It reads all of them before it writes any,
// because two products can exchange their IDs.
func retargetWatches(ctx context.Context, tx db.Tx, shopID int64, changes []IdentityChange) error {
	if len(changes) == 0 {
		return nil
	}

	shopName, err := db.QueryValue[string](ctx, tx.Session, `SELECT name FROM shops WHERE id = ?`, shopID)
	if err != nil {
		return err
	}

	changesBySubject := make(map[string]IdentityChange, len(changes))
	for _, change := range changes {
		changesBySubject[shopName+"/"+change.OldID] = change
	}

	subjects := slices.Collect(maps.Keys(changesBySubject))

	watches, err := db.Collect(ctx, tx.Session, scanProductWatch,
		`SELECT id, subject, settings FROM watches WHERE subject {in texts}`, db.EncodeList(tx.Session, subjects))
	if err != nil {
		return err
	}

	for _, watch := range watches {
		change := changesBySubject[watch.subject]

		settings, err := retargetSettings(watch.settings, change)
		if err != nil {
			return err
		}

		err = tx.Exec(ctx, `UPDATE watches SET subject = ?, settings = ? WHERE id = ?`, shopName+"/"+change.NewID, settings, watch.id)
		if err != nil {
			return err
		}
	}

	return nil
}

func scanProductWatch(row db.Scanner) (productWatch, error) {
	var watch productWatch
	err := row.Scan(&watch.id, &watch.subject, &watch.settings)

	return watch, err
}

// retargetSettings replaces the IDs in the JSON form of a config.Alert.
func retargetSettings(settings string, change IdentityChange) (string, error) {
	fields := map[string]jsontext.Value{}
	if err := json.Unmarshal([]byte(settings), &fields); err != nil {
		return "", db.WrapError(err, "decode settings of a watch on product %q", change.OldID)
	}

	// An absent variant leaves variantID empty, and IDs are valid UTF-8, so they always encode.
	var variantID string

	_ = json.Unmarshal(fields["variant"], &variantID)
	fields["product"], _ = json.Marshal(change.NewID)

	if newID, found := change.NewVariantIDs[variantID]; found {
		fields["variant"], _ = json.Marshal(newID)
	}

	encoded, err := json.Marshal(fields, json.Deterministic(true))

	return string(encoded), err
}
