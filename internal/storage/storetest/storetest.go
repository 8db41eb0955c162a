// Package storetest provides real, empty databases for tests.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// PostgresEnvVar holds the URL of a server on which tests may create and drop schemas.
const PostgresEnvVar = "SHOPWREN_TEST_POSTGRES"

// Database is one empty database. Open it twice to simulate two processes.
type Database struct {
	db.Options
}

// NewSQLite returns a database in a temporary directory.
func NewSQLite(t testing.TB) Database {
	return Database{Options: db.Options{Directory: t.TempDir()}}
}

// NewPostgres returns a database in a temporary schema, or skips the test if no server is configured.
func NewPostgres(t testing.TB) Database {
	t.Helper()

	serverURL := os.Getenv(PostgresEnvVar)
	if serverURL == "" {
		t.Skipf("no PostgreSQL server: set %s to its URL", PostgresEnvVar)
	}

	databaseURL, err := url.Parse(serverURL)
	RequireNoError(t, err)

	schema := "test_" + strings.ToLower(rand.Text())
	execStatement(t, serverURL, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { execStatement(t, serverURL, "DROP SCHEMA "+schema+" CASCADE") })

	query := databaseURL.Query()
	query.Set("search_path", schema)
	databaseURL.RawQuery = query.Encode()

	return Database{Options: db.Options{Directory: t.TempDir(), PostgresURL: databaseURL.String()}}
}

func execStatement(t testing.TB, serverURL, statement string) {
	t.Helper()

	// The test's context is already canceled during cleanup.
	ctx := context.Background()

	connection, err := pgx.Connect(ctx, serverURL)
	RequireNoError(t, err)
	defer connection.Close(ctx)

	_, err = connection.Exec(ctx, statement)
	RequireNoError(t, err)
}

// ForEachDatabase runs test as a subtest on SQLite and on PostgreSQL.
func ForEachDatabase(t *testing.T, test func(t *testing.T, database Database)) {
	t.Helper()

	t.Run("sqlite", func(t *testing.T) { test(t, NewSQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, NewPostgres(t)) })
}

// Open returns repositories whose database is closed when the test ends.
func (d Database) Open(t testing.TB) *storage.Repositories {
	t.Helper()

	store, err := storage.Open(t.Context(), d.Options)
	RequireNoError(t, err)

	t.Cleanup(func() {
		if err := store.DB.Close(); err != nil {
			t.Error(err)
		}
	})

	return store
}

// RequireNoError stops the test if err is not nil.
func RequireNoError(t testing.TB, err error) {
	t.Helper()

	if err != nil {
		t.Fatal(err)
	}
}
