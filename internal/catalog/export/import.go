package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// importBatchSize is the number of rows that are buffered before they are merged.
const importBatchSize = 20_000

// HistoryStore changes the stored price history.
type HistoryStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ImportHistory(
		ctx context.Context,
		lease db.Lease,
		shopID int64,
		intervals []catalogstore.ImportedInterval,
	) ([]catalogstore.ImportResult, error)
	ReplaceHistory(
		ctx context.Context,
		lease db.Lease,
		shopID int64,
		intervals []catalogstore.ImportedInterval,
	) ([]catalogstore.ImportResult, error)
}

// Leases runs work under the lease of one shop and job.
type Leases interface {
	AwaitLease(ctx context.Context, shopName, job string, onWait func(shopName string), work func(context.Context, db.Lease) error) error
}

// Importer merges history rows, in any format of [Exporter.WriteHistory], into existing offers.
type Importer struct {
	Catalog HistoryStore
	Leases  Leases
	// ReplacesConflicts makes a row overwrite the stored history that contradicts it, instead of being rejected.
	ReplacesConflicts bool
	// OnRowRejected receives the error of each rejected row, with its line number. The other rows are still imported.
	OnRowRejected func(error)
	// OnLeaseWait is called when a shop's rows must wait for a running crawl.
	OnLeaseWait func(shopName string)

	ImportCounts

	pendingRowsByShop map[string][]importRow
	pendingRowCount   int
}

// ImportCounts holds the number of rows per outcome.
type ImportCounts struct {
	AddedCount     int `json:"added"`
	DuplicateCount int `json:"known"` // already in the history
	RejectedCount  int `json:"refused"`
}

// Import reads and merges a whole file. It is idempotent.
func (im *Importer) Import(ctx context.Context, file io.Reader) error {
	im.pendingRowsByShop = map[string][]importRow{}

	for row, err := range readHistoryRows(file) {
		if err != nil {
			// The rows before the error are still imported.
			flushErr := im.flushPendingRows(ctx)
			return errors.Join(err, flushErr)
		}

		if row.err != nil {
			im.rejectRow(row, row.err)
			continue
		}

		im.pendingRowsByShop[row.shopName] = append(im.pendingRowsByShop[row.shopName], row)
		im.pendingRowCount++

		if im.pendingRowCount == importBatchSize {
			if err := im.flushPendingRows(ctx); err != nil {
				return err
			}
		}
	}

	return im.flushPendingRows(ctx)
}

func (im *Importer) rejectRow(row importRow, cause error) {
	im.RejectedCount++
	im.OnRowRejected(fmt.Errorf("line %d: %w", row.lineNumber, cause))
}

func (im *Importer) flushPendingRows(ctx context.Context) error {
	crawlJob := policy.Default().Catalog.Name

	for _, shopName := range slices.Sorted(maps.Keys(im.pendingRowsByShop)) {
		err := im.Leases.AwaitLease(ctx, shopName, crawlJob, im.OnLeaseWait, func(ctx context.Context, lease db.Lease) error {
			return im.mergeRows(ctx, lease, im.pendingRowsByShop[shopName])
		})
		if err != nil {
			return err
		}
	}

	clear(im.pendingRowsByShop)
	im.pendingRowCount = 0

	return nil
}

// resolveMarkets rejects the rows whose market the shop never had, and returns the others.
// A file without markets describes the shop's original market, and never one that was added later.
func (im *Importer) resolveMarkets(shop *model.Shop, rows []importRow) []importRow {
	markets := shop.ListMarkets()
	original := markets[slices.IndexFunc(markets, (*model.Shop).IsOriginalMarket)]
	resolved := make([]importRow, 0, len(rows))

	for _, row := range rows {
		if !row.hasMarket {
			row.Market = original.Market
		}

		isOtherCurrency := row.Currency != "" && original.Currency != "" && row.Currency != original.Currency

		switch {
		case !row.hasMarket && len(markets) > 1 && isOtherCurrency:
			im.rejectRow(row, fmt.Errorf("shop %s has several markets, so a row in %s needs the column market", shop.Name, row.Currency))
		case shop.FindMarket(row.Market) != nil:
			resolved = append(resolved, row)
		case row.Market == "":
			im.rejectRow(row, fmt.Errorf("market is empty, but shop %s was only crawled for named markets", shop.Name))
		default:
			im.rejectRow(row, fmt.Errorf("shop %s has no market %s: crawl it with --market %[2]s first", shop.Name, row.Market))
		}
	}

	return resolved
}

func (im *Importer) mergeRows(ctx context.Context, lease db.Lease, rows []importRow) error {
	shop, err := im.Catalog.GetShop(ctx, lease.Shop)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return err
	}

	if err != nil || shop.OptedOut {
		cause := fmt.Errorf("shop %s is not tracked: it was never crawled, it was removed, or its owner opted out", lease.Shop)
		for _, row := range rows {
			im.rejectRow(row, cause)
		}

		return nil
	}

	rows = im.resolveMarkets(shop, rows)

	intervals := make([]catalogstore.ImportedInterval, len(rows))
	for i, row := range rows {
		intervals[i] = row.ImportedInterval
	}

	merge := im.Catalog.ImportHistory
	if im.ReplacesConflicts {
		merge = im.Catalog.ReplaceHistory
	}

	results, err := merge(ctx, lease, shop.ID, intervals)
	if err != nil {
		return err
	}

	for i, result := range results {
		row := rows[i]

		switch {
		case errors.Is(result.Err, catalogstore.ErrUnknownOffer) && strings.HasSuffix(row.VariantID, ".0"):
			im.rejectRow(row, fmt.Errorf("unknown variant_id %s: if it was saved as a decimal number, save the IDs as text", row.VariantID))
		case result.Err != nil:
			im.rejectRow(row, fmt.Errorf("%s, product %s, variant %s: %w", row.shopName, row.ProductID, row.VariantID, result.Err))
		case result.Added:
			im.AddedCount++
		default:
			im.DuplicateCount++
		}
	}

	return nil
}
