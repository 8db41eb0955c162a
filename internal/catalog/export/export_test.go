package export_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func newExporter(store *storage.Repositories) *export.Exporter {
	return export.NewExporter(store.Catalog, store.DB)
}

func recordDailyCrawls(t *testing.T, store *storage.Repositories, firstDay int, prices ...string) {
	for i, price := range prices {
		crawledAt := time.Date(2027, 1, firstDay+i, 0, 0, 0, 0, time.UTC)
		storetest.SeedCrawl(t, store, "a.test", crawledAt, storetest.NewProduct("7", "=1+1", price))
	}
}

func exportHistory(t *testing.T, store *storage.Repositories, format export.Format) string {
	var output strings.Builder
	if err := newExporter(store).WriteHistory(t.Context(), &output, format); err != nil {
		t.Fatal(err)
	}

	return output.String()
}

func importText(t *testing.T, store *storage.Repositories, text string) (export.ImportCounts, error) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}

	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()

	var rowErrors error
	importer := export.Importer{
		Catalog:       store.Catalog,
		Leases:        store.DB,
		OnRowRejected: func(err error) { rowErrors = errors.Join(rowErrors, err) },
	}

	err = importer.Import(t.Context(), file)

	return importer.ImportCounts, errors.Join(err, rowErrors)
}

const threeIntervalsCSV = `shop,product_id,variant_id,price,was,currency,stock,from,until,market
a.test,7,7,1234.50,,EUR,in,2027-01-01T00:00:00Z,2027-01-02T00:00:00Z,
a.test,7,7,,,EUR,in,2027-01-03T00:00:00Z,2027-01-03T00:00:00Z,
a.test,7,7,8.00,,EUR,in,2027-01-04T00:00:00Z,2027-01-05T00:00:00Z,
`

func TestHistoryImportRoundTripsAllFormatsIdempotently(t *testing.T) {
	original := storetest.NewSQLite(t).Open(t)
	recordDailyCrawls(t, original, 1, "1234.5", "1234.5", "", "8", "8")

	for name, file := range map[string]string{
		"jsonl":   exportHistory(t, original, export.JSONLines),
		"csv":     exportHistory(t, original, export.CSV),
		"parquet": exportHistory(t, original, export.Parquet),
		"saved by a spreadsheet": "\uFEFFPrices;;\r\n\r\nUntil;From;SHOP;Product ID;Variant ID;Price;Was;Currency;Stock\r\n" +
			"05.01.2027 00:00;2027-01-04;WWW.A.TEST;7;7;8;;eur;In\r\n" +
			"2027-01-02 00:00:00;2027-01-01T01:00:00+01:00;a.test;7;7;1.234,5;;EUR;in\r\n" +
			"3.1.2027;3.1.2027;a.test;7;7;;;EUR;in",
	} {
		t.Run(name, func(t *testing.T) {
			storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
				store := database.Open(t)
				recordDailyCrawls(t, store, 5, "8")

				for _, expected := range []export.ImportCounts{{AddedCount: 3}, {DuplicateCount: 3}} {
					got, err := importText(t, store, file)
					if err != nil || got != expected {
						t.Errorf("got %+v, %v; expected %+v", got, err, expected)
					}

					if diff := cmp.Diff(threeIntervalsCSV, exportHistory(t, store, export.CSV)); diff != "" {
						t.Error(diff)
					}
				}
			})
		})
	}
}

func TestInvalidRowIsRejectedWithLineNumber(t *testing.T) {
	store := storetest.NewSQLite(t).Open(t)
	recordDailyCrawls(t, store, 1, "1234.5", "1234.5", "", "8", "8")
	header, _, _ := strings.Cut(threeIntervalsCSV, "\n")

	for row, expected := range map[string]string{
		"a.test,7,7,9,,EUR,in,2027-01-01,2027-01-03":        "contradicts what was seen from 2027-01-01",
		"a.test,7,7,9,,EUR,in,2027-02-01,2027-02-02":        "after the offer was last seen",
		"a.test,7,8,9,,EUR,in,2026-01-01,2026-01-02":        "no such offer",
		"b.test,7,7,9,,EUR,in,2026-01-01,2026-01-02":        "is not tracked",
		"a.test,7,7,9,,EUR,in,1/2/2026,1/3/2026":            "ambiguous",
		`a.test,7,7,"1,234",,EUR,in,2026-01-01,2026-01-02`:  "ambiguous",
		"a.test,9.7E+12,7,9,,EUR,in,2026-01-01,2026-01-02":  "spreadsheet has rounded",
		"a.test,7,7,9,,EUR,in,2026-01-02,2026-01-01":        "is before from",
		"a.test,7,7,9,,EURO,in,2026-01-01,2026-01-02":       "invalid currency",
		"a.test,7,7,9,,EUR,sometimes,2026-01-01,2026-01-02": "invalid stock",
		"a.test,7.0,7.0,9,,EUR,in,2026-01-01,2026-01-02":    "save the IDs as text",
		"a.test,7,7": "the row has 3 cells",
	} {
		_, err := importText(t, store, header+"\n\n"+row)
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %s", row, err, expected)
		}
	}

	if diff := cmp.Diff(threeIntervalsCSV, exportHistory(t, store, export.CSV)); diff != "" {
		t.Error(diff)
	}
}

func TestOfferExportIsConsistentAcrossFormats(t *testing.T) {
	database := storetest.NewSQLite(t)
	database.Clock = func() time.Time { return time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC) }
	store := database.Open(t)
	recordDailyCrawls(t, store, 1, "9", "9", "8")
	outputs := map[export.Format]*bytes.Buffer{export.JSONLines: {}, export.CSV: {}, export.Parquet: {}}

	for format, output := range outputs {
		if err := newExporter(store).WriteOffers(t.Context(), output, format); err != nil {
			t.Fatal(err)
		}
	}

	for _, expected := range []string{
		`"title":"=1+1"`, `"variant":null`, `"price":"8.00","was":null`,
		`"seen_at":"2027-01-03T00:00:00Z"`, `"low_30d":"8.00"`, `"quantity":null`,
	} {
		if !strings.Contains(outputs[export.JSONLines].String(), expected) {
			t.Errorf("JSON lacks %s: %s", expected, outputs[export.JSONLines])
		}
	}

	table, err := csv.NewReader(outputs[export.CSV]).ReadAll()
	if err != nil || len(table) != 2 || table[1][3] != "'=1+1" || table[1][6] != "8.00" {
		t.Errorf("CSV: got %q, %v, expected one row with an escaped title and the price 8.00", table, err)
	}

	file := outputs[export.Parquet].Bytes()
	rows, err := parquet.Read[export.Offer](bytes.NewReader(file), int64(len(file)))
	if err != nil || len(rows) != 1 {
		t.Fatalf("Parquet: got %+v, %v, expected one row", rows, err)
	}

	row := rows[0]
	if !cmp.Equal(row.Price, new("8.00")) || row.CompareAtPrice != nil || row.Quantity != nil || row.SeenAt.Day() != 3 {
		t.Errorf("Parquet: got %+v, expected the values of the JSON row", row)
	}
}

// The columns are derived from struct fields, so this test pins their documented names and order.
func TestOfferCSVHasDocumentedColumns(t *testing.T) {
	const expected = "shop,product_id,variant_id,title,variant,url,price,was,currency,stock,backorder,listed,seen_at," +
		"brand,sku,gtin,is_goods,quantity_amount,quantity_unit,unit_price,rating_value,rating_count," +
		"nutrition_serving_g,nutrition_protein_g,nutrition_fat_g,nutrition_carbohydrate_g,nutrition_energy_kcal," +
		"serving_price,protein_price,low_30d,prior_low,lowest_ever,days_observed,match," +
		"window_days,prior_days_observed,discount_verdict,claimed_discount,real_discount," +
		"categories,servings,attributes_flavor,attributes_origin,attributes_roast,attributes_process,attributes_grind,attributes_isolate,creatine_price,ranked,exclusion_reason,market,product_group,subscription_price,min_quantity,shared_facts\n"

	store := storetest.NewSQLite(t).Open(t)

	var output strings.Builder
	if err := newExporter(store).WriteOffers(t.Context(), &output, export.CSV); err != nil {
		t.Fatal(err)
	}

	if diff := cmp.Diff(expected, output.String()); diff != "" {
		t.Error(diff)
	}
}

func TestPriorLowUsesCollectionWindowAndLow30dUsesThirtyDays(t *testing.T) {
	database := storetest.NewSQLite(t)
	database.Clock = func() time.Time { return time.Date(2027, 1, 7, 0, 0, 0, 0, time.UTC) }
	store := database.Open(t)
	recordDailyCrawls(t, store, 1, "5", "10", "10", "10", "10", "8")
	shortWindow := config.Collection{Name: config.DefaultCollection, DiscountWindow: config.Duration{Duration: 48 * time.Hour}}

	settings := &config.Config{Collections: []config.Collection{shortWindow}}

	enricher := enrich.New(enrich.Stores{Catalog: store.Catalog, DB: store.DB, Changes: store.Scheduler}, settings)
	if err := enricher.UpdateFacts(t.Context()); err != nil {
		t.Fatal(err)
	}

	var output strings.Builder
	if err := newExporter(store).WriteOffers(t.Context(), &output, export.JSONLines); err != nil {
		t.Fatal(err)
	}

	for _, expected := range []string{
		`"low_30d":"5.00","prior_low":"10.00"`,
		`"window_days":2`,
		`"discount_verdict":"reduced","claimed_discount":null,"real_discount":20`,
	} {
		if !strings.Contains(output.String(), expected) {
			t.Errorf("expected %s in %s", expected, &output)
		}
	}
}
