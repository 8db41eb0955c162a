package assess

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// MaxImportRows is the length of the longest list that ImportDomains takes. IngestList has no such limit.
const MaxImportRows = 10_000

// importSource is the stored source of the domains that ImportDomains adds.
const importSource = "upload"

// ImportStatus is the outcome for one row of a list.
type ImportStatus string

// The outcomes of an import.
const (
	ImportQueued    ImportStatus = "queued"    // gets its first visit
	ImportRequeued  ImportStatus = "requeued"  // has an assessment, and gets another visit
	ImportFresh     ImportStatus = "fresh"     // was visited within resultTTL
	ImportDuplicate ImportStatus = "duplicate" // is in an earlier row
	ImportOptedOut  ImportStatus = "opted_out"
	ImportErased    ImportStatus = "erased"
	ImportInvalid   ImportStatus = "invalid"
	ImportTitle     ImportStatus = "title" // a title or header
)

// ImportRow is one row of a list with its outcome.
type ImportRow struct {
	tabular.Row
	Domain string // empty for ImportInvalid and ImportTitle
	Status ImportStatus
	Err    error // the cause of ImportInvalid
}

// ImportDomains schedules a visit to each domain in list, which is text, a table or a workbook, and returns the outcome
// of each row. If list is unreadable or too long, it stores nothing and returns apperr.Invalid.
func (a *Assessor) ImportDomains(ctx context.Context, list io.Reader) ([]ImportRow, error) {
	rows, err := readImportRows(list)
	if err != nil {
		return nil, err
	}

	var pendingRows []*ImportRow
	for index := range rows {
		if rows[index].Status == "" {
			pendingRows = append(pendingRows, &rows[index])
		}
	}

	if len(pendingRows) == 0 {
		return rows, nil
	}

	change := audit.Change{Action: "domain.import", Detail: fmt.Sprintf("(%d)", len(pendingRows))}

	return rows, a.audit.Record(ctx, change, func(ctx context.Context) error {
		for batch := range slices.Chunk(pendingRows, ingestBatchSize) {
			if err := a.importBatch(ctx, batch); err != nil {
				return err
			}
		}

		return nil
	})
}

// readImportRows leaves the status of each row with a new valid domain empty.
func readImportRows(list io.Reader) ([]ImportRow, error) {
	var rows []ImportRow
	isListed := map[string]bool{}

	for entry, err := range tabular.ReadShopList(list) {
		if err != nil {
			return nil, apperr.Invalid.Errorf("%w", err)
		}

		row := ImportRow{Row: entry.Row, Domain: entry.ShopURL.Name}

		switch {
		case entry.IsTitle:
			row.Status = ImportTitle
		case len(rows) >= MaxImportRows:
			return nil, apperr.Invalid.Errorf("the list has more than %d rows: split it, or use 'shopwren domains list'", MaxImportRows)
		case entry.Err != nil:
			row.Status = ImportInvalid
			row.Err = errors.Unwrap(entry.Err) // without the position, which the row has
		case isListed[row.Domain]:
			row.Status = ImportDuplicate
		}

		isListed[row.Domain] = true
		rows = append(rows, row)
	}

	if len(rows) == 0 {
		return nil, apperr.Invalid.Errorf("the list has no domain")
	}

	return rows, nil
}

// importBatch sets the status of rows, and schedules their domains.
func (a *Assessor) importBatch(ctx context.Context, rows []*ImportRow) error {
	names := make([]string, len(rows))
	for index, row := range rows {
		names[index] = row.Domain
	}

	hidden, err := a.optOuts.ListHiddenDomains(ctx, names)
	if err != nil {
		return err
	}

	visitTimes, err := a.store.ListDomainVisitTimes(ctx, names)
	if err != nil {
		return err
	}

	now := a.clock.Now()
	var newDomains []assessmentstore.Domain
	var dueNames []string

	for _, row := range rows {
		visitedAt, isKnown := visitTimes[row.Domain]

		switch {
		case hidden.Erased[row.Domain]:
			row.Status = ImportErased
		case hidden.OptedOut[row.Domain]:
			row.Status = ImportOptedOut
		case !isKnown:
			row.Status = ImportQueued
			newDomains = append(newDomains, assessmentstore.Domain{Name: row.Domain, Source: importSource, SeenAt: now})
		case visitedAt.IsZero():
			row.Status = ImportQueued
			dueNames = append(dueNames, row.Domain)
		case now.Sub(visitedAt) < resultTTL:
			row.Status = ImportFresh
		default:
			row.Status = ImportRequeued
			dueNames = append(dueNames, row.Domain)
		}
	}

	if _, err := a.store.CreateDomains(ctx, newDomains); err != nil {
		return err
	}

	return a.store.ScheduleDomainsNow(ctx, dueNames)
}

// SplitPastedList puts each domain on a line of its own if text is nothing but domains, as copied from a message.
// It returns any other text, such as a table, unchanged.
func SplitPastedList(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	for _, word := range words {
		if _, err := model.ParseShopURL(word); err != nil {
			return text
		}
	}

	return strings.Join(words, "\n")
}
