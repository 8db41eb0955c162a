package db_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestDeletedTextLeavesSQLiteFile(t *testing.T) {
	const email = "zsofia@mail.example"

	directory := t.TempDir()
	database, err := db.Open(t.Context(), db.Options{Directory: directory})
	storetest.RequireNoError(t, err)

	// The value is long enough to need overflow pages.
	_, err = database.WriteOne(t.Context(), `INSERT INTO settings (name, value) VALUES ('note', ?)`, strings.Repeat(email, 2000))
	storetest.RequireNoError(t, err)

	_, err = database.WriteOne(t.Context(), `DELETE FROM settings WHERE name = 'note'`)
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, database.Close())

	content, err := os.ReadFile(filepath.Join(directory, db.SQLiteFileName))
	storetest.RequireNoError(t, err)

	if count := bytes.Count(content, []byte(email)); count > 0 {
		t.Errorf("the file contains %q %d times after its deletion", email, count)
	}
}
