package backup_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/backup"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

var firstCrawlTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func newSeededStore(t *testing.T) *storage.Repositories {
	t.Helper()

	store := storetest.NewSQLite(t).Open(t)

	for day, price := range []string{"9.90", "", "8.50"} {
		crawledAt := firstCrawlTime.AddDate(0, 0, day)
		storetest.SeedCrawl(t, store, "a.test", crawledAt, storetest.NewProduct("1", "Café ☕", price), storetest.NewProduct("2", "Tea", "3"))
	}

	return store
}

func createBackup(t *testing.T, store *storage.Repositories) []byte {
	t.Helper()

	var output bytes.Buffer
	storetest.RequireNoError(t, backup.Write(t.Context(), store, &output))

	return output.Bytes()
}

// exportContent returns the offers, the price history and the signing key. A missing key is derived from the database id.
func exportContent(t *testing.T, store *storage.Repositories) string {
	t.Helper()

	keys, err := store.Crawler.GetOrCreateSigningKeys(t.Context(), func() []byte { return []byte(store.DB.ID() + "......") })
	storetest.RequireNoError(t, err)

	var output strings.Builder
	exporter := export.NewExporter(store.Catalog, store.DB)
	storetest.RequireNoError(t, exporter.WriteOffers(t.Context(), &output, export.CSV))
	storetest.RequireNoError(t, exporter.WriteHistory(t.Context(), &output, export.CSV))

	return output.String() + string(keys[0].Seed)
}

func TestBackupRoundTripsThroughBothEngines(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		original := newSeededStore(t)
		expected := exportContent(t, original)

		// A database with empty tables accepts a restore.
		database.Open(t)

		source := original
		for _, destination := range []storetest.Database{database, storetest.NewSQLite(t)} {
			content := createBackup(t, source)
			storetest.RequireNoError(t, backup.Restore(t.Context(), bytes.NewReader(content), destination.Options))

			restored := destination.Open(t)

			actual := exportContent(t, restored)
			if actual != expected {
				t.Errorf("got\n%s\nexpected\n%s", actual, expected)
			}

			if restored.DB.ID() == original.DB.ID() {
				t.Error("the restored database has the id of the original")
			}

			source = restored
		}

		numbers := storetest.SeedCrawl(t, database.Open(t), "b.test", firstCrawlTime, storetest.NewProduct("1", "New", "1"))
		if numbers[0] != 3 {
			t.Errorf("product added after the restore: got number %d, expected 3", numbers[0])
		}

		content := createBackup(t, original)
		if err := backup.Restore(t.Context(), bytes.NewReader(content), database.Options); !errors.Is(err, db.ErrDatabaseNotEmpty) {
			t.Errorf("second restore: got error %v, expected ErrDatabaseNotEmpty", err)
		}
	})
}

func TestInvalidBackupRestoresNothing(t *testing.T) {
	validContent := createBackup(t, newSeededStore(t))

	wrongChecksum := bytes.Clone(validContent)
	wrongChecksum[len(wrongChecksum)-1]++

	testCases := []struct{ content, expectedError string }{
		{string(validContent[:len(validContent)-30]), "truncated"},
		{string(wrongChecksum), "corrupt"},
		{"shop,price\n", "invalid header"},
		{"Shopwren backup of data format 9999\n", "newer Shopwren"},
	}

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		for _, testCase := range testCases {
			err := backup.Restore(t.Context(), strings.NewReader(testCase.content), database.Options)
			if err == nil || !strings.Contains(err.Error(), testCase.expectedError) {
				t.Errorf("got error %v, expected one containing %q", err, testCase.expectedError)
			}
		}

		shops, err := database.Open(t).Catalog.ListShops(t.Context())
		if err != nil || len(shops) > 0 {
			t.Errorf("got shops %v and error %v, expected none", shops, err)
		}
	})
}

func TestWriteFileOverwritesOnlyBackups(t *testing.T) {
	store := newSeededStore(t)
	directory := t.TempDir()
	backupPath := filepath.Join(directory, "a")
	notesPath := filepath.Join(directory, "notes.txt")

	storetest.RequireNoError(t, os.WriteFile(notesPath, []byte("mine"), 0o600))
	storetest.RequireNoError(t, backup.WriteFile(t.Context(), store, backupPath))
	storetest.RequireNoError(t, backup.WriteFile(t.Context(), store, backupPath))

	if err := backup.WriteFile(t.Context(), store, notesPath); err == nil {
		t.Error("WriteFile overwrote a file that is not a backup")
	}

	entries, err := os.ReadDir(directory)
	if err != nil || len(entries) != 2 {
		t.Errorf("got directory entries %v and error %v, expected only the backup and the notes", entries, err)
	}
}
