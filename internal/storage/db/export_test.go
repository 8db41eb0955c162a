package db

import (
	"context"
	"errors"
)

// CreateAtVersion creates a database with an earlier schema version and leaves it unmigrated. The dump may be nil.
func CreateAtVersion(ctx context.Context, options Options, version int, dump DumpReader) error {
	database, err := connect(ctx, options)
	if err != nil {
		return err
	}

	err = database.Write(ctx, func(tx Tx) error {
		if err := tx.applyMigrations(ctx, version); err != nil || dump == nil {
			return err
		}

		return tx.loadTables(ctx, listTablesAtVersion(version), dump)
	})

	return errors.Join(err, database.Close())
}

// ListTablesAtVersion exposes listTablesAtVersion.
var ListTablesAtVersion = listTablesAtVersion

// RenewLeases renews leases with one statement, and returns how many it renewed.
func (db *DB) RenewLeases(ctx context.Context, leases []Lease) int {
	var tokens []string
	for _, lease := range leases {
		tokens = append(tokens, lease.token)
	}

	return len(db.renewTokens(ctx, tokens))
}
