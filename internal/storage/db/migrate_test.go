package db_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// releasedMigrationChecksums maps each released format to the SHA-256 of its concatenated migrations.
var releasedMigrationChecksums = map[int]string{
	12: "f73e34cc6f21ac74ff7f09ac2e88c8dba3298c422432cf541437612967564522",
	20: "539deea6a8b0ba66dfd1600fab014db408379d9b4d245e9419c4d22c51672d1b",
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	paths, err := filepath.Glob("migrations/*.sql")
	storetest.RequireNoError(t, err)

	for format, expected := range releasedMigrationChecksums {
		hash := sha256.New()

		for _, path := range paths[:min(len(paths), format)] {
			content, err := os.ReadFile(path)
			storetest.RequireNoError(t, err)

			hash.Write(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
		}

		actual := hex.EncodeToString(hash.Sum(nil))
		if actual != expected {
			t.Errorf("migrations up to %d: got checksum %s, expected %s; add a migration instead of changing a released one", format, actual, expected)
		}
	}
}

func TestConcurrentOpenCreatesOneDatabase(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		ids := make([]string, 4)

		var group sync.WaitGroup
		for i := range ids {
			group.Go(func() {
				handle, err := db.Open(t.Context(), database.Options)
				if err != nil {
					t.Error(err)
					return
				}
				defer handle.Close()

				ids[i] = handle.ID()
			})
		}

		group.Wait()

		for _, id := range ids {
			if id == "" || id != ids[0] {
				t.Fatalf("got database ids %q, expected the same non-empty id", ids)
			}
		}
	})
}
