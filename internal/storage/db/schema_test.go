package db_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const (
	sqliteSchemaQuery   = `SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL`
	postgresSchemaQuery = `
		SELECT concat_ws(' ', table_name, row_number() OVER (PARTITION BY table_name ORDER BY ordinal_position),
				column_name, data_type, is_nullable, is_identity, column_default)
			FROM information_schema.columns WHERE table_schema = current_schema()
		UNION ALL SELECT replace(pg_get_indexdef(oid), current_schema() || '.', '')
			FROM pg_class WHERE relkind = 'i' AND relnamespace = current_schema()::regnamespace
		UNION ALL SELECT conrelid::regclass || ' ' || pg_get_constraintdef(oid)
			FROM pg_constraint WHERE connamespace = current_schema()::regnamespace`

	sqliteTablesQuery   = `SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'sqlite_sequence'`
	postgresTablesQuery = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
)

var (
	sqlCommentPattern = regexp.MustCompile(`--.*`)
	sqlTokenPattern   = regexp.MustCompile(`\w+|[^\s"]`)
)

// querySorted runs the query for the engine of database, and returns its single column without comments and formatting.
func querySorted(t *testing.T, database *db.DB, sqliteQuery, postgresQuery string) []string {
	t.Helper()

	query := sqliteQuery
	if database.IsPostgres() {
		query = postgresQuery
	}

	values, err := db.Collect(t.Context(), database.Session, db.ScanOne[string], query)
	storetest.RequireNoError(t, err)

	for i, value := range values {
		value = sqlCommentPattern.ReplaceAllString(value, "")
		values[i] = strings.Join(sqlTokenPattern.FindAllString(value, -1), " ")
	}

	slices.Sort(values)
	return values
}

func TestSchemaFileEqualsResultOfMigrations(t *testing.T) {
	for engine, newDatabase := range map[string]func(testing.TB) storetest.Database{
		"sqlite":   storetest.NewSQLite,
		"postgres": storetest.NewPostgres,
	} {
		t.Run(engine, func(t *testing.T) {
			migrated := newDatabase(t)
			storetest.RequireNoError(t, db.CreateAtVersion(t.Context(), migrated.Options, 1, nil))

			expected := querySorted(t, migrated.Open(t).DB, sqliteSchemaQuery, postgresSchemaQuery)
			actual := querySorted(t, newDatabase(t).Open(t).DB, sqliteSchemaQuery, postgresSchemaQuery)

			if diff := cmp.Diff(expected, actual); diff != "" {
				t.Errorf("schema.sql differs from the migrations (-migrations +schema.sql):\n%s", diff)
			}
		})
	}
}

func TestListTablesAtVersionMatchesDatabase(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		expected := querySorted(t, database.Open(t).DB, sqliteTablesQuery, postgresTablesQuery)
		actual := slices.Sorted(slices.Values(db.ListTablesAtVersion(db.SchemaVersion())))

		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("tables differ (-database +listed):\n%s", diff)
		}
	})
}
