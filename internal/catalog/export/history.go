package export

import (
	"context"
	"io"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// HistoryRow is one price interval of one offer. The order of the fields is documented.
type HistoryRow struct {
	Shop      string `json:"shop" parquet:"shop,dict"`
	ProductID string `json:"product_id" parquet:"product_id"`
	VariantID string `json:"variant_id" parquet:"variant_id"`
	model.PriceRecord
	Stock string    `json:"stock" parquet:"stock,dict"`
	From  time.Time `json:"from" parquet:"from,timestamp(millisecond)"`
	Until time.Time `json:"until" parquet:"until,timestamp(millisecond)"`

	Market *string `json:"market" parquet:"market,dict"`
}

// AppendHistoryRows appends the rows of one product, grouped by offer and oldest first.
func AppendHistoryRows(rows []HistoryRow, listing *model.Listing, history catalogstore.History) []HistoryRow {
	for i := range listing.Offers {
		offer := &listing.Offers[i]

		for _, interval := range history.ListPublishedIntervals(offer) {
			rows = append(rows, HistoryRow{
				Shop:        listing.Shop.Name,
				ProductID:   listing.ID,
				VariantID:   offer.ID,
				PriceRecord: interval.PriceRecord(),
				Stock:       interval.Stock.String(),
				From:        interval.From,
				Until:       interval.Until,
				Market:      model.NilIfZero(listing.Shop.Market),
			})
		}
	}

	return rows
}

// WriteHistory writes every price interval of every offer.
func (e *Exporter) WriteHistory(ctx context.Context, output io.Writer, format Format) error {
	return writeRecords(output, format, func(emit func([]HistoryRow) error) error {
		var rows []HistoryRow

		return e.forEachListingWithHistory(ctx, func(listing *model.Listing, history catalogstore.History) error {
			rows = AppendHistoryRows(rows[:0], listing, history)
			return emit(rows)
		})
	})
}
