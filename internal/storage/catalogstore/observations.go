package catalogstore

import (
	"context"
	"errors"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const selectObservations = `SELECT observed_from, observed_until, products FROM observations WHERE shop_id = ? `

// observation is a sequence of crawls that saw the same products.
type observation struct {
	model.Period
	products *roaring.Bitmap
}

func scanObservation(row db.Scanner) (observation, error) {
	var result observation
	err := row.Scan(db.ScanIntoTime(&result.From), db.ScanIntoTime(&result.Until), db.ScanIntoBitmap(&result.products))

	return result, err
}

// recordObservation records which products a crawl saw, without writing to their rows.
func recordObservation(
	ctx context.Context, tx db.Tx, marketID int64, seenAt time.Time, seenProducts, delistedProducts *roaring.Bitmap,
) error {
	if err := removeFromLastSeen(ctx, tx, marketID, roaring.Or(seenProducts, delistedProducts)); err != nil {
		return err
	}

	if seenProducts.IsEmpty() {
		return nil
	}

	if err := saveLastSeenGroup(ctx, tx, marketID, LastSeenGroup{At: seenAt, Products: seenProducts}); err != nil {
		return err
	}

	return extendObservations(ctx, tx, marketID, seenAt, seenProducts)
}

// extendObservations extends the market's latest observation if it is recent and has the same products, or inserts a new one.
func extendObservations(ctx context.Context, tx db.Tx, marketID int64, seenAt time.Time, seenProducts *roaring.Bitmap) error {
	row := tx.QueryRow(ctx, selectObservations+`ORDER BY observed_from DESC LIMIT 1`, marketID)

	latest, err := scanObservation(row)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return err
	}

	if err == nil && seenAt.Sub(latest.Until) <= model.MaxObservationGap && latest.products.Equals(seenProducts) {
		return tx.Exec(ctx, `UPDATE observations SET observed_until = ? WHERE shop_id = ? AND observed_from = ?`,
			db.EncodeTime(seenAt), marketID, db.EncodeTime(latest.From))
	}

	return tx.Exec(ctx, `INSERT INTO observations (shop_id, observed_from, observed_until, products) VALUES (?1, ?2, ?2, ?3)`,
		marketID, db.EncodeTime(seenAt), db.EncodeBitmap(seenProducts))
}

// Observations holds the periods in which a market's products were observed.
type Observations struct {
	oldestFirst []observation
}

// GetObservations returns the observations of a market that ended at or after since.
func (r *Repository) GetObservations(ctx context.Context, marketID int64, since time.Time) (Observations, error) {
	observations, err := db.Collect(ctx, r.db.Session, scanObservation,
		selectObservations+`AND observed_until >= ? ORDER BY observed_from`, marketID, db.EncodeTime(since))

	return Observations{oldestFirst: observations}, db.WrapError(err, "get observations of market %d", marketID)
}

// GetMarketObservations returns all observations of each of some markets.
func (r *Repository) GetMarketObservations(ctx context.Context, marketIDs []int64) (map[int64]Observations, error) {
	observationsByMarket := make(map[int64]Observations, len(marketIDs))

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var marketID int64
		var next observation

		err := row.Scan(&marketID, db.ScanIntoTime(&next.From), db.ScanIntoTime(&next.Until), db.ScanIntoBitmap(&next.products))
		observationsByMarket[marketID] = Observations{oldestFirst: append(observationsByMarket[marketID].oldestFirst, next)}

		return err
	}, `SELECT shop_id, observed_from, observed_until, products FROM observations WHERE shop_id {in numbers} ORDER BY shop_id, observed_from`,
		db.EncodeList(r.db.Session, marketIDs))

	return observationsByMarket, db.WrapError(err, "get observations of %d markets", len(marketIDs))
}

// ListPeriods returns the continuous periods in which product was seen, oldest first.
func (o Observations) ListPeriods(product uint32) []model.Period {
	var periods []model.Period

	for _, observation := range o.oldestFirst {
		if !observation.products.Contains(product) {
			continue
		}

		lastIndex := len(periods) - 1
		if lastIndex >= 0 && observation.From.Sub(periods[lastIndex].Until) <= model.MaxObservationGap {
			periods[lastIndex].Until = model.MaxTime(periods[lastIndex].Until, observation.Until)
		} else {
			periods = append(periods, observation.Period)
		}
	}

	return periods
}
