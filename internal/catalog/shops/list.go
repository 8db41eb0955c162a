package shops

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/tabular"
)

// MaxListRows limits the lists that ReadLists accepts.
const MaxListRows = 10_000

// RowOutcome is what became of one row of a list.
type RowOutcome string

// The values of RowOutcome.
const (
	RowAdded    RowOutcome = "added"
	RowRestored RowOutcome = "restored"
	RowKnown    RowOutcome = "known"
	RowRepeated RowOutcome = "repeated" // an earlier row names the same shop
	RowSkipped  RowOutcome = "skipped"  // a title, or a sheet without shops
	RowInvalid  RowOutcome = "invalid"
)

// ListRowOutcomes returns all outcomes.
func ListRowOutcomes() []RowOutcome {
	return []RowOutcome{RowAdded, RowRestored, RowKnown, RowRepeated, RowSkipped, RowInvalid}
}

// RowResult is the result of one row of a list.
type RowResult struct {
	tabular.Row
	AddResult // zero for a skipped or invalid row
	Outcome   RowOutcome
	Err       error // why the row is invalid

	params Params
}

// ListCollections returns the collections that a valid row names.
func (r RowResult) ListCollections() []string { return r.params.Collections }

// NewEntryParams is NewParams for a row of a list. Its columns "collection", "market", "feed" and "catalog_host"
// take precedence over defaults.
func NewEntryParams(entry tabular.Entry, defaults Options) (Params, error) {
	markets := defaults.Markets
	if cell := entry.Field("market"); cell != "" {
		markets = SplitMarkets(cell)
	}

	return NewParams(entry.ShopURL, Options{
		Collection:  cmp.Or(entry.Field("collection"), defaults.Collection),
		Markets:     markets,
		FeedURL:     cmp.Or(entry.Field("feed"), defaults.FeedURL),
		CatalogHost: cmp.Or(entry.Field("catalog_host", "catalog-host", "catalog host"), defaults.CatalogHost),
	})
}

// SplitMarkets splits a list of country codes, such as "US, GB" or "US GB".
func SplitMarkets(text string) []string {
	return strings.FieldsFunc(text, func(char rune) bool { return strings.ContainsRune(",;| ", char) })
}

// ReadLists returns the rows of lists, in order. An unreadable list, or more than MaxListRows in all, is an apperr.Invalid.
func ReadLists(lists ...io.Reader) ([]tabular.Entry, error) {
	var entries []tabular.Entry

	for _, list := range lists {
		for entry, err := range tabular.ReadShopList(list) {
			if err != nil {
				return nil, apperr.Invalid.Errorf("the list cannot be read: %w", err)
			}

			if len(entries) == MaxListRows {
				return nil, apperr.Invalid.Errorf("the list has more than %d rows; split it", MaxListRows)
			}

			entries = append(entries, entry)
		}
	}

	return entries, nil
}

// AddEntries adds the valid rows of a list as one change, and returns one result for each of entries.
// The parameter collection, which may be empty, applies to the rows that name none.
func (s *Service) AddEntries(ctx context.Context, entries []tabular.Entry, collection string) ([]RowResult, error) {
	if _, err := config.NormalizeCollectionName(collection); collection != "" && err != nil {
		return nil, apperr.Invalid.Errorf("%w", err)
	}

	results := make([]RowResult, len(entries))

	var validRows []*RowResult

	for i, entry := range entries {
		results[i] = parseEntry(entry, collection)
		if results[i].Outcome == "" {
			validRows = append(validRows, &results[i])
		}
	}

	removedShops, err := s.ListRemoved(ctx)
	if err != nil {
		return nil, err
	}

	err = s.recordAddition(ctx, listRowParams(validRows), func(ctx context.Context) error { return s.addRows(ctx, validRows) })
	if err != nil {
		return nil, err
	}

	setOutcomes(validRows, removedShops)

	return results, nil
}

// setOutcomes does not rely on AddResult.IsRestored, because a failed attempt of addRows may have restored the shop.
func setOutcomes(rows []*RowResult, formerlyRemoved []RemovedShop) {
	wasRemoved := make(map[string]bool, len(formerlyRemoved))
	for _, shop := range formerlyRemoved {
		wasRemoved[shop.Name] = true
	}

	isSeen := map[string]bool{}

	for _, row := range rows {
		switch {
		case row.Err != nil:
			row.Outcome = RowInvalid
		case isSeen[row.Name]:
			row.Outcome = RowRepeated
		case row.IsNew:
			row.Outcome = RowAdded
		case wasRemoved[row.Name]:
			row.Outcome = RowRestored
		default:
			row.Outcome = RowKnown
		}

		isSeen[row.Name] = true
	}
}

// parseEntry leaves the outcome of a valid row empty.
func parseEntry(entry tabular.Entry, collection string) RowResult {
	if entry.IsTitle {
		return RowResult{Row: entry.Row, Outcome: RowSkipped}
	}

	if entry.Err != nil {
		return RowResult{Row: entry.Row, Outcome: RowInvalid, Err: errors.Unwrap(entry.Err)} // without the row's position
	}

	params, err := NewEntryParams(entry, Options{Collection: collection})
	if err != nil {
		return RowResult{Row: entry.Row, Outcome: RowInvalid, Err: err}
	}

	return RowResult{Row: entry.Row, params: params}
}

func listRowParams(rows []*RowResult) []Params {
	params := make([]Params, len(rows))
	for i, row := range rows {
		params[i] = row.params
	}

	return params
}

// addRows bisects rows after an error that one of them caused, such as a catalog host that another shop has.
func (s *Service) addRows(ctx context.Context, rows []*RowResult) error {
	results, err := s.addShops(ctx, listRowParams(rows))
	if err == nil {
		assignResults(rows, results)
		return nil
	}

	rowErr, isCausedByRow := errors.AsType[*apperr.Error](err)
	if !isCausedByRow || len(rows) == 0 {
		return err
	}

	if len(rows) == 1 {
		rows[0].Err = rowErr
		return nil
	}

	if err := s.addRows(ctx, rows[:len(rows)/2]); err != nil {
		return err
	}

	return s.addRows(ctx, rows[len(rows)/2:])
}

func assignResults(rows []*RowResult, results []AddResult) {
	resultsByName := make(map[string]AddResult, len(results))
	for _, result := range results {
		resultsByName[result.Name] = result
	}

	for _, row := range rows {
		row.AddResult = resultsByName[row.params.Name]
	}
}
