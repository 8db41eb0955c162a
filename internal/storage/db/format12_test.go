package db_test

import (
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/storage/backup"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const format12Directory = "../../cli/testdata/format-12"

// currentTableNames maps the tables of format 12 that were renamed since to their current names.
var currentTableNames = map[string]string{
	"alert_hits":      "watch_hits",
	"alert_marks":     "alert_checkpoints",
	"cursors":         "consumer_cursors",
	"detail_reads":    "detail_crawl_states",
	"domain_answers":  "owner_responses",
	"domain_marks":    "domain_indicators",
	"due_rounds":      "scheduled_crawls",
	"erased_details":  "suppressed_indicators",
	"fact_rules":      "fact_rule_fingerprints",
	"mail_requests":   "confirmation_requests",
	"match_members":   "former_matches",
	"match_rulings":   "match_overrides",
	"match_shops":     "match_shop_fingerprints",
	"organisations":   "organizations",
	"profile_visits":  "profile_crawls",
	"rounds":          "crawls",
	"shared_budgets":  "rate_limit_groups",
	"sightings":       "observations",
	"site_allowances": "site_quotas",
	"site_turns":      "site_states",
	"slower_paces":    "request_delays",
	"stretches":       "price_intervals",
}

type dumpedTable struct {
	db.Table
	rows [][]any
}

// memoryDump implements db.DumpWriter and db.DumpReader.
type memoryDump struct {
	tables     []dumpedTable
	unreadRows [][]any
}

func (d *memoryDump) BeginTable(table db.Table) error {
	d.tables = append(d.tables, dumpedTable{Table: table})
	return nil
}

func (d *memoryDump) WriteRow(values []any) error {
	table := &d.tables[len(d.tables)-1]
	table.rows = append(table.rows, slices.Clone(values))

	return nil
}

func (d *memoryDump) NextTable() (*db.Table, error) {
	if len(d.tables) == 0 {
		return nil, nil
	}

	table := d.tables[0]
	d.tables = d.tables[1:]
	d.unreadRows = table.rows

	return &table.Table, nil
}

func (d *memoryDump) AppendRow(values []any) ([]any, bool, error) {
	if len(d.unreadRows) == 0 {
		return values, false, nil
	}

	values = append(values, d.unreadRows[0]...)
	d.unreadRows = d.unreadRows[1:]

	return values, true, nil
}

// extractFormat12Database decompresses the sample SQLite file into directory and returns its path.
func extractFormat12Database(t *testing.T, directory string) string {
	t.Helper()

	file, err := os.Open(filepath.Join(format12Directory, "shopwren.db.gz"))
	storetest.RequireNoError(t, err)
	defer file.Close()

	decompressor, err := gzip.NewReader(file)
	storetest.RequireNoError(t, err)

	content, err := io.ReadAll(decompressor)
	storetest.RequireNoError(t, err)

	path := filepath.Join(directory, db.SQLiteFileName)
	storetest.RequireNoError(t, os.WriteFile(path, content, 0o600))

	return path
}

// readFormat12Tables reads the sample without migrating it. Like a backup, it omits the state of running processes.
func readFormat12Tables(t *testing.T) []dumpedTable {
	t.Helper()

	sample, err := sql.Open("sqlite", extractFormat12Database(t, t.TempDir()))
	storetest.RequireNoError(t, err)
	defer sample.Close()

	var tables []dumpedTable
	for _, name := range db.ListTablesAtVersion(12) {
		if name != "leases" && name != "handouts" {
			tables = append(tables, readTable(t, sample, name))
		}
	}

	return tables
}

func readTable(t *testing.T, database *sql.DB, name string) dumpedTable {
	t.Helper()

	rows, err := database.QueryContext(t.Context(), `SELECT * FROM `+name)
	storetest.RequireNoError(t, err)
	defer rows.Close()

	columns, err := rows.Columns()
	storetest.RequireNoError(t, err)

	table := dumpedTable{Name: name, Columns: columns}
	for rows.Next() {
		values := make([]any, len(columns))
		targets := make([]any, len(columns))

		for i := range values {
			targets[i] = &values[i]
		}

		storetest.RequireNoError(t, rows.Scan(targets...))
		table.rows = append(table.rows, values)
	}

	storetest.RequireNoError(t, rows.Err())
	return table
}

// formatRows returns the sorted rows by current table name, without the three that a migration or a restore sets.
func formatRows(tables []dumpedTable) map[string][]string {
	changingKeys := []any{"schema_version", "database_id", "log_whole_since"}
	rowsByTable := map[string][]string{}

	for _, table := range tables {
		var rows []string
		for _, values := range table.rows {
			if slices.Contains(changingKeys, values[0]) {
				continue
			}

			var row strings.Builder
			for _, value := range values {
				fmt.Fprintf(&row, "%T(%v) ", value, value)
			}

			rows = append(rows, row.String())
		}

		name := table.Name
		if currentName, ok := currentTableNames[name]; ok {
			name = currentName
		}

		if len(rows) > 0 {
			rowsByTable[name] = slices.Sorted(slices.Values(rows))
		}
	}

	return rowsByTable
}

// dropAddedColumns truncates the rows of tables to the columns of format12Tables. A migration adds columns at the end.
func dropAddedColumns(tables, format12Tables []dumpedTable) {
	columnCounts := map[string]int{}
	for _, table := range format12Tables {
		columnCounts[table.Name] = len(table.Columns)
		columnCounts[currentTableNames[table.Name]] = len(table.Columns)
	}

	for _, table := range tables {
		columnCount, existed := columnCounts[table.Name]
		if !existed {
			continue
		}

		for i, values := range table.rows {
			table.rows[i] = values[:columnCount]
		}
	}
}

// dropMatchingState returns tables without the matcher's derived data, of which a migration keeps only the match ids.
func dropMatchingState(tables []dumpedTable) []dumpedTable {
	var kept []dumpedTable
	for _, table := range tables {
		if table.Name == "match_members" {
			members := table.rows
			table = dumpedTable{Name: table.Name, Columns: []string{"product", "offer", "match_id"}}

			for _, values := range members {
				if values[3] != "" {
					table.rows = append(table.rows, []any{values[0], values[1], values[3]})
				}
			}
		}

		if table.Name != "match_blocks" && table.Name != "match_filings" {
			kept = append(kept, table)
		}
	}

	return kept
}

// moveDescriptions returns tables with each description in a plain-text block, and with details and facts as bytes.
func moveDescriptions(tables []dumpedTable) []dumpedTable {
	blocks := dumpedTable{Name: "description_blocks", Columns: []string{"first_product", "shop_id", "content"}}
	tables = slices.Clone(tables)

	for i, table := range tables {
		if table.Name != "products" && table.Name != "facts" {
			continue
		}

		tables[i].rows = nil

		for _, values := range table.rows {
			values = slices.Clone(values)

			if table.Name == "products" {
				last := len(values) - 1
				blocks.rows = append(blocks.rows, []any{values[0], values[1], []byte(values[last].(string))})
				values = values[:last]
			}

			values[len(values)-1] = []byte(values[len(values)-1].(string))
			tables[i].Columns = table.Columns[:len(values)]
			tables[i].rows = append(tables[i].rows, values)
		}
	}

	return append(tables, blocks)
}

// splitDescriptionBlocks replaces each block of tables with one plain-text row per product. It expects several products per block.
func splitDescriptionBlocks(t *testing.T, tables []dumpedTable) {
	t.Helper()

	table := &tables[slices.IndexFunc(tables, func(table dumpedTable) bool { return table.Name == "description_blocks" })]
	blocks := table.rows
	table.rows = nil

	for _, block := range blocks {
		descriptions, err := catalogstore.DecodeDescriptionBlock(block[2].([]byte))
		storetest.RequireNoError(t, err)

		for i, description := range descriptions {
			table.rows = append(table.rows, []any{block[0].(int64) + int64(i), block[1], []byte(description)})
		}
	}

	if len(blocks) == len(table.rows) {
		t.Errorf("got one block for each of %d descriptions, expected fewer", len(blocks))
	}
}

func assertTablesPreserved(t *testing.T, database *db.DB, expected []dumpedTable) {
	t.Helper()

	var actual memoryDump
	storetest.RequireNoError(t, database.DumpTables(t.Context(), &actual))

	splitDescriptionBlocks(t, actual.tables)

	expected = moveDescriptions(dropMatchingState(expected))
	dropAddedColumns(actual.tables, expected)

	expectedRows := formatRows(expected)
	actualRows := formatRows(actual.tables)

	// A migration adds index entries for the domains that are not shops.
	for _, name := range []string{"domain_indicators", "domain_signals"} {
		actualRows[name] = slices.DeleteFunc(actualRows[name], func(row string) bool { return !slices.Contains(expectedRows[name], row) })
	}

	if diff := cmp.Diff(expectedRows, actualRows); diff != "" {
		t.Errorf("rows differ (-format 12 +migrated):\n%s", diff)
	}
}

func assertNoFreePages(t *testing.T, database *db.DB) {
	t.Helper()

	if database.IsPostgres() {
		return
	}

	pageCount, err := db.QueryValue[int](t.Context(), database.Session, `PRAGMA freelist_count`)
	if err != nil || pageCount > 0 {
		t.Errorf("got %d free pages and error %v, expected none", pageCount, err)
	}
}

// assertGeneratedIDsContinue inserts a row into each table with a generated id, and expects an id above all earlier ones.
func assertGeneratedIDsContinue(t *testing.T, database *db.DB) {
	t.Helper()

	_, err := database.WriteOne(t.Context(), `INSERT INTO organizations (domain, origin, claimed_at) VALUES ('new.test', '', 1)`)
	storetest.RequireNoError(t, err)

	for _, insert := range []struct{ table, values string }{
		{"shops", `(name, start_url, added_at) VALUES ('new.test', '', 1)`},
		{"members", `(domain, name, is_manager, joined_at) VALUES ('new.test', '', 1, 1)`},
		{"member_tokens", `(member_id, hash, label, created_at) SELECT max(id), 'new', '', 1 FROM members`},
		{"invitations", `(invited_by, hash, name, expires_at) SELECT max(id), 'new', '', 1 FROM members`},
		{"alert_events", `(product, variant, kinds, price, currency, seen_at, created_at) SELECT max(number), '', 1, 1, '', 1, 1 FROM products`},
		{"profile_entries", `(domain, field, fingerprint, status, value, source_url, quotation, edited) VALUES ('new.test', '', '', '', '', '', '', 0)`},
	} {
		var maxID, newID int64
		err := database.QueryRow(t.Context(), `SELECT coalesce(max(id), 0) FROM `+insert.table).Scan(&maxID)
		storetest.RequireNoError(t, err)

		err = database.Write(t.Context(), func(tx db.Tx) error {
			return tx.QueryRow(t.Context(), `INSERT INTO `+insert.table+` `+insert.values+` RETURNING id`).Scan(&newID)
		})
		if err != nil || newID <= maxID {
			t.Errorf("insert into %s: got id %d and error %v, expected an id above %d", insert.table, newID, err, maxID)
		}
	}
}

func TestFormat12DatabaseMigratesWithoutLoss(t *testing.T) {
	tables := readFormat12Tables(t)

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		if database.PostgresURL == "" {
			extractFormat12Database(t, database.Directory)
		} else {
			storetest.RequireNoError(t, db.CreateAtVersion(t.Context(), database.Options, 12, &memoryDump{tables: tables}))
		}

		migrated := database.Open(t).DB
		assertNoFreePages(t, migrated)
		assertTablesPreserved(t, migrated, tables)
		assertGeneratedIDsContinue(t, migrated)
	})
}

// The sample database was restored from the sample backup, so it holds the expected rows.
func TestFormat12BackupRestoresWithoutLoss(t *testing.T) {
	tables := readFormat12Tables(t)

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		file, err := os.Open(filepath.Join(format12Directory, "shopwren.backup"))
		storetest.RequireNoError(t, err)
		defer file.Close()

		storetest.RequireNoError(t, backup.Restore(t.Context(), file, database.Options))

		restored := database.Open(t).DB
		assertNoFreePages(t, restored)
		assertTablesPreserved(t, restored, tables)
		assertGeneratedIDsContinue(t, restored)
	})
}
