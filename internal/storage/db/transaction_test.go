package db_test

import (
	"context"
	"errors"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// A later VACUUM would otherwise copy the whole database into memory.
func TestWriteBatchRestoresTemporaryFiles(t *testing.T) {
	const defaultTempStore = 0

	database := storetest.NewSQLite(t).Open(t).DB
	errRolledBack := errors.New("rolled back")

	err := database.WithGlobalLease(t.Context(), "match", func(ctx context.Context, lease db.Lease) error {
		return database.WriteBatchWithLease(ctx, lease, func(db.Tx) error { return errRolledBack })
	})
	if !errors.Is(err, errRolledBack) {
		t.Fatalf("got error %v, expected %v", err, errRolledBack)
	}

	storetest.RequireNoError(t, database.Write(t.Context(), func(tx db.Tx) error {
		tempStore, err := db.QueryValue[int](t.Context(), tx.Session, `PRAGMA temp_store`)
		if tempStore != defaultTempStore {
			t.Errorf("temp_store: got %d, expected %d", tempStore, defaultTempStore)
		}

		return err
	}))
}
