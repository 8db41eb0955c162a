// Package export writes offers and price history as JSON Lines, CSV or Parquet in constant memory, and imports
// price history from those formats.
package export

import (
	"context"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// CatalogReader reads the data that an [Exporter] writes.
type CatalogReader interface {
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	GetHistories(ctx context.Context, listings []*model.Listing) (map[uint32]catalogstore.History, error)
	GetObservations(ctx context.Context, shopID int64, since time.Time) (catalogstore.Observations, error)
	GetFactSettings(ctx context.Context) (string, error)
}

// Clock returns the current time.
type Clock interface {
	Now() time.Time
}

// Exporter writes the products of all shops that are neither removed nor opted out.
type Exporter struct {
	catalog CatalogReader
	clock   Clock
}

// NewExporter returns an Exporter.
func NewExporter(catalog CatalogReader, clock Clock) *Exporter {
	return &Exporter{catalog: catalog, clock: clock}
}

// forEachListingWithHistory calls visit for each market of each product of the shops that are neither removed nor opted out.
func (e *Exporter) forEachListingWithHistory(ctx context.Context, visit func(*model.Listing, catalogstore.History) error) error {
	return e.catalog.ForEachListingBatch(ctx, nil, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		batch = slices.DeleteFunc(batch, func(listing *model.Listing) bool { return listing.Shop.IsExcluded() })

		historiesByView := make(map[*model.Listing]catalogstore.History, len(batch))

		for views := range model.GroupByMarket(batch) {
			histories, err := e.catalog.GetHistories(ctx, views)
			if err != nil {
				return err
			}

			for _, view := range views {
				historiesByView[view] = histories[view.Number]
			}
		}

		for _, listing := range batch {
			for _, view := range listing.ListMarkets() {
				if err := visit(view, historiesByView[view]); err != nil {
					return err
				}
			}
		}

		return nil
	})
}
