package cli_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// commandsThatRequireDatabase only read or change existing data.
var commandsThatRequireDatabase = []string{
	"backup -", "export offers", "export history", "import history -", "search tea", "history tea", "mcp",
	"delete history a.test --from 2026-01-01 --until 2026-01-31",
	"crawl", "crawl --collection tea", "remove a.test", "pause a.test", "resume a.test", "set a.test --pace 5s",
	"match show a.test/1", "correct list", "alerts list", "alerts send", "alerts forget ann@a.test", "channels list",
	"domains show a.test", "domains erase a.test", "domains review", "domains clusters", "domains backlog", "domains watch",
	"domains cluster a.test", "domains report a.test",
	"owner list", "keys list", "keys sign abc", "was-this-you --site a.test",
}

func assertDirectoryEmpty(t *testing.T, directory string) {
	t.Helper()

	entries, err := os.ReadDir(directory)
	if err != nil || len(entries) > 0 {
		t.Errorf("got entries %v and error %v, expected %s to be empty", entries, err, directory)
	}
}

func TestCommandsDoNotCreateSQLiteDatabase(t *testing.T) {
	f := newFixture(t)
	parentDirectory := t.TempDir()
	f.env["SHOPWREN_DATA"] = filepath.Join(parentDirectory, "mistyped")
	databasePath := filepath.Join(parentDirectory, "mistyped", db.SQLiteFileName)

	for _, commandLine := range commandsThatRequireDatabase {
		f.assertCommand(commandLine, 2, "there is no database at "+databasePath)
	}

	f.assertCommand("shops", 0, "there is no database at "+databasePath)
	f.assertCommand("doctor --contact operator@bot.example", 0, "warn  database", databasePath, "reverse DNS")
	f.assertCommand("__complete remove a", 0)
	assertDirectoryEmpty(t, parentDirectory)
}

func TestEmptyFileIsNoDatabase(t *testing.T) {
	f := newFixture(t)
	databasePath := writeTempFile(t, db.SQLiteFileName, "")
	f.env["SHOPWREN_DATA"] = filepath.Dir(databasePath)

	f.assertCommand("backup -", 2, "there is no database at "+databasePath)

	info, err := os.Stat(databasePath)
	requireNoError(t, err)

	if info.Size() != 0 {
		t.Errorf("got a file of %d bytes, expected 0", info.Size())
	}
}

func TestCommandsDoNotCreatePostgresTables(t *testing.T) {
	database := storetest.NewPostgres(t)

	f := newFixture(t)
	f.env["SHOPWREN_DATA"] = database.Directory
	f.env["SHOPWREN_DB"] = database.PostgresURL

	pool, err := sql.Open("pgx", database.PostgresURL)
	requireNoError(t, err)
	defer pool.Close()

	var schema string
	requireNoError(t, pool.QueryRowContext(t.Context(), `SELECT current_schema()`).Scan(&schema))

	for _, commandLine := range commandsThatRequireDatabase {
		f.assertCommand(commandLine, 2, "there is no database at postgres://", schema)
	}

	f.assertCommand("doctor --contact operator@bot.example", 0, "warn  database", schema)
	assertDirectoryEmpty(t, database.Directory)

	var tableCount int
	err = pool.QueryRowContext(t.Context(), `SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()`).Scan(&tableCount)
	if err != nil || tableCount != 0 {
		t.Errorf("got %d tables and error %v, expected none", tableCount, err)
	}
}

func TestFirstWriteCreatesDatabase(t *testing.T) {
	listPath := writeTempFile(t, "domains.txt", "a.example\n")

	for _, commandLine := range []string{
		"add a.test", "owner optout a.test", "domains watch tea", "domains list " + listPath, "channels add hook --webhook http://127.0.0.1:1/",
	} {
		f := newFixture(t)
		f.env["SHOPWREN_DATA"] = filepath.Join(t.TempDir(), "new")

		f.assertCommand(commandLine, 0)
		f.assertCommand("shops", 0)
	}
}

func TestBackupWithWrongDataDirectoryKeepsBackup(t *testing.T) {
	f := newFixture(t)
	backupPath := filepath.Join(t.TempDir(), "daily.backup")

	f.assertCommand("add a.test", 0)
	f.assertCommand("backup "+backupPath, 0)
	f.assertCommand("backup "+backupPath+" --data "+t.TempDir(), 2, "there is no database")

	// An earlier mistake can have left an empty database.
	emptyFixture := newFixture(t)
	emptyFixture.openStore()
	emptyFixture.assertCommand("keys list", 0)
	emptyFixture.assertCommand("backup "+backupPath, 1, "is empty", emptyFixture.env["SHOPWREN_DATA"])

	emptyBackupCommand := "backup " + filepath.Join(t.TempDir(), "empty.backup")
	emptyFixture.assertCommand(emptyBackupCommand, 0)
	emptyFixture.assertCommand(emptyBackupCommand, 0)

	emptyFixture = newFixture(t)
	emptyFixture.assertCommand("restore "+backupPath, 0)
	emptyFixture.assertCommand("shops", 0, "a.test")
}
