package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
)

// ErrNoDatabase is returned by Open if Options.MustExist is set and the database was never created.
var ErrNoDatabase = errors.New("there is no database")

// Location returns the absolute path of the SQLite file, or the PostgreSQL URL without credentials.
func (db *DB) Location() string { return db.location }

func formatPostgresLocation(config *pgx.ConnConfig) string {
	location := url.URL{
		Scheme: "postgres",
		Host:   net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))),
		Path:   config.Database,
	}

	if searchPath := config.RuntimeParams["search_path"]; searchPath != "" {
		location.RawQuery = url.Values{"search_path": {searchPath}}.Encode()
	}

	return location.String()
}

// requireSQLiteFile returns ErrNoDatabase for a missing or empty file, which connecting would initialize.
func requireSQLiteFile(directory string) error {
	path, err := filepath.Abs(filepath.Join(directory, SQLiteFileName))
	if err != nil {
		return fmt.Errorf("cannot use the data directory %s: %w", directory, err)
	}

	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return fmt.Errorf("%w at %s", ErrNoDatabase, path)
	}

	return WrapError(err, "cannot use the data directory %s", directory)
}

// requireSchema returns ErrNoDatabase if the tables were never created.
func (db *DB) requireSchema(ctx context.Context) error {
	query := `SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'settings')`
	if db.IsPostgres() {
		query = `SELECT to_regclass('settings') IS NOT NULL`
	}

	hasSchema, err := QueryValue[bool](ctx, db.Session, query)
	if err != nil {
		return fmt.Errorf("query the tables of %s: %w", db.location, err)
	}

	if !hasSchema {
		return fmt.Errorf("%w at %s", ErrNoDatabase, db.location)
	}

	return nil
}

// HasData reports whether the database holds anything but the rows that every process writes.
func (s Session) HasData(ctx context.Context) (bool, error) {
	for _, tableName := range listTablesAtVersion(SchemaVersion()) {
		if slices.Contains(housekeepingTables, tableName) {
			continue
		}

		hasRows, err := QueryValue[bool](ctx, s, `SELECT EXISTS (SELECT 1 FROM `+tableName+`)`)
		if err != nil || hasRows {
			return hasRows, WrapError(err, "query table %s", tableName)
		}
	}

	return false, nil
}

// DumpHasData is HasData for a dump.
func DumpHasData(dump DumpReader) (bool, error) {
	for {
		table, err := dump.NextTable()
		if err != nil || table == nil {
			return false, err
		}

		isHousekeeping := slices.Contains(housekeepingTables, table.Name)

		for hasRow := true; hasRow; {
			_, hasRow, err = dump.AppendRow(nil)
			if err != nil {
				return false, err
			}

			if hasRow && !isHousekeeping {
				return true, nil
			}
		}
	}
}
