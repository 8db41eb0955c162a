package db

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ErrDatabaseNotEmpty means that a restore was refused because it would overwrite data.
var ErrDatabaseNotEmpty = errors.New("the database already holds data")

// DumpReader reads what a DumpWriter received.
type DumpReader interface {
	// NextTable advances to the next table. It returns nil after the last.
	NextTable() (*Table, error)
	// AppendRow appends the values of the table's next row to values. It reports false after the last row.
	AppendRow(values []any) ([]any, bool, error)
}

var identifierPattern = regexp.MustCompile(`^\w+$`)

// housekeepingTables are filled by any running process, so a restore may overwrite them.
var housekeepingTables = []string{
	"settings", "counters", "consumer_cursors", "changes", "leases",
	"operator_sessions", "form_submissions", "signing_keys", "proof_codes", "site_quotas",
}

// Restore atomically fills an empty database from a dump. It loads the rows into the schema of the dump's version
// and then migrates, so an old dump needs no knowledge of later changes.
func Restore(ctx context.Context, options Options, version int, dump DumpReader) error {
	if err := checkSchemaVersionSupported(version); err != nil {
		return err
	}

	db, err := Open(ctx, options)
	if err != nil {
		return err
	}

	err = db.Write(ctx, func(tx Tx) error {
		return tx.restoreDump(ctx, version, dump)
	})
	if err == nil && version < SchemaVersion() {
		db.compactAfterMigration(ctx)
	}

	return errors.Join(err, db.Close())
}

func (tx Tx) restoreDump(ctx context.Context, version int, dump DumpReader) error {
	if err := tx.dropTablesIfEmpty(ctx); err != nil {
		return err
	}

	if err := tx.applyMigrations(ctx, version); err != nil {
		return err
	}

	if err := tx.loadTables(ctx, listTablesAtVersion(version), dump); err != nil {
		return err
	}

	// The copy diverges from the original, so it must not accept the original's derived files.
	if err := tx.SaveSetting(ctx, databaseIDSetting, rand.Text()); err != nil {
		return err
	}

	if err := tx.applyMigrations(ctx, SchemaVersion()); err != nil {
		return err
	}

	// The requests since the dump are unknown.
	return tx.RecordRequestLogGap(ctx, EncodeTime(tx.DB.Now()))
}

func (tx Tx) dropTablesIfEmpty(ctx context.Context) error {
	hasData, err := tx.HasData(ctx)
	if err != nil {
		return err
	}

	if hasData {
		return ErrDatabaseNotEmpty
	}

	for _, tableName := range slices.Backward(listTablesAtVersion(SchemaVersion())) {
		if err := tx.Exec(ctx, `DROP TABLE `+tableName); err != nil {
			return fmt.Errorf("drop table %s: %w", tableName, err)
		}
	}

	return nil
}

func (tx Tx) loadTables(ctx context.Context, knownTables []string, dump DumpReader) error {
	for {
		table, err := dump.NextTable()
		if err != nil {
			return err
		}

		if table == nil {
			return tx.resetIdentitySequences(ctx)
		}

		if !isValidTable(*table, knownTables) {
			return fmt.Errorf("load table %q: unknown table or invalid column names", table.Name)
		}

		if err := tx.loadRows(ctx, *table, dump); err != nil {
			return fmt.Errorf("load table %s: %w", table.Name, err)
		}
	}
}

// isValidTable reports whether the names in table are safe to use in a statement.
func isValidTable(table Table, knownTables []string) bool {
	for _, column := range table.Columns {
		if !identifierPattern.MatchString(column) {
			return false
		}
	}

	return len(table.Columns) > 0 && slices.Contains(knownTables, table.Name)
}

func (tx Tx) loadRows(ctx context.Context, table Table, dump DumpReader) error {
	const batchRowCount = 100

	// A migration may have inserted rows.
	if err := tx.Exec(ctx, `DELETE FROM `+table.Name); err != nil {
		return err
	}

	insertQuery := `INSERT INTO ` + table.Name + ` ("` + strings.Join(table.Columns, `", "`) + `") VALUES {rows}`
	columnCount := len(table.Columns)

	var values []any
	for hasRow := true; hasRow; {
		var err error
		values, hasRow, err = dump.AppendRow(values)
		if err != nil {
			return err
		}

		if hasRow && len(values) < batchRowCount*columnCount {
			continue
		}

		if err := ctx.Err(); err != nil {
			return err
		}

		if err := tx.InsertRows(ctx, insertQuery, columnCount, values); err != nil {
			return err
		}

		values = values[:0]
	}

	return nil
}

// resetIdentitySequences advances PostgreSQL's sequences past the inserted ids. SQLite does so on insert.
func (tx Tx) resetIdentitySequences(ctx context.Context) error {
	if !tx.DB.IsPostgres() {
		return nil
	}

	statements, err := Collect(ctx, tx.Session, ScanOne[string], `
		SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), max(%I)) FROM %I', table_name, column_name, column_name, table_name)
		FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'`)
	if err != nil {
		return fmt.Errorf("list identity columns: %w", err)
	}

	err = tx.ExecEach(ctx, statements)
	return WrapError(err, "reset identity sequences")
}
