package db

import (
	"context"
	"slices"
	"time"
)

// Tx is a Session in a read-write transaction. On PostgreSQL its isolation level is read committed,
// so lock with {for update} the rows that it reads and then changes.
type Tx struct {
	Session
	DB *DB

	hasNewWork *bool
}

// Now queries the database's clock. Call it after acquiring locks, because those may block.
func (tx Tx) Now(ctx context.Context) (time.Time, error) {
	return tx.DB.queryCurrentTime(ctx, tx.runner)
}

// Write calls fn in one transaction. After a deadlock fn is called again, so it must have no other side effect.
// It must not call Write itself, because SQLite has a single writer.
func (db *DB) Write(ctx context.Context, fn func(tx Tx) error) error {
	return db.runWriteTransaction(ctx, db.engine.write, fn)
}

func (db *DB) runWriteTransaction(ctx context.Context, write func(context.Context, func(runner) error) error, fn func(tx Tx) error) error {
	var hasNewWork bool

	err := write(ctx, func(runner runner) error {
		session := Session{runner: runner, dialect: db.dialect}
		return fn(Tx{Session: session, DB: db, hasNewWork: &hasNewWork})
	})
	if err == nil && hasNewWork {
		db.publishWorkSignal(ctx)
	}

	return err
}

// WriteWithLease is like Write, but first renews lease. It returns ErrLeaseLost without calling fn if that fails.
func (db *DB) WriteWithLease(ctx context.Context, lease Lease, fn func(tx Tx) error) error {
	return db.Write(ctx, prependLeaseRenewal(ctx, lease, fn))
}

// WriteBatchWithLease is like WriteWithLease, and faster for many scattered rows.
// Each statement must change a bounded number of rows, because SQLite keeps their former pages in memory.
func (db *DB) WriteBatchWithLease(ctx context.Context, lease Lease, fn func(tx Tx) error) error {
	return db.runWriteTransaction(ctx, db.engine.writeBatch, prependLeaseRenewal(ctx, lease, fn))
}

func prependLeaseRenewal(ctx context.Context, lease Lease, fn func(tx Tx) error) func(tx Tx) error {
	return func(tx Tx) error {
		if err := tx.RenewLease(ctx, lease); err != nil {
			return err
		}

		return fn(tx)
	}
}

// WriteOne executes one statement in its own transaction, and returns the number of affected rows.
func (db *DB) WriteOne(ctx context.Context, query string, args ...any) (int64, error) {
	var rowCount int64
	err := db.Write(ctx, func(tx Tx) (err error) {
		rowCount, err = tx.ExecCount(ctx, query, args...)
		return err
	})

	return rowCount, err
}

// WriteExisting executes one statement in its own transaction, and returns ErrNotFound if it affects no row.
func (db *DB) WriteExisting(ctx context.Context, query string, args ...any) error {
	return db.Write(ctx, func(tx Tx) error {
		return tx.ExecExisting(ctx, query, args...)
	})
}

// Read calls fn on a consistent snapshot of the database.
func (db *DB) Read(ctx context.Context, fn func(snapshot Session) error) error {
	return db.engine.read(ctx, func(runner runner) error {
		return fn(Session{runner: runner, dialect: db.dialect})
	})
}

// PruneUnindexed deletes the rows of table that match an unindexed condition. It scans for them outside a write
// transaction and deletes them in batches by the text column keyColumn, because the table may have millions of rows.
func (db *DB) PruneUnindexed(ctx context.Context, table, keyColumn, condition string, args ...any) error {
	const (
		batchSize     = 500
		maxRowsPerRun = 1_000_000
	)

	selectQuery := `SELECT ` + keyColumn + ` FROM ` + table + ` WHERE ` + condition + ` LIMIT ?`
	deleteQuery := `DELETE FROM ` + table + ` WHERE ` + condition + ` AND ` + keyColumn + ` {in texts}`
	args = slices.Clip(args)

	keys, err := Collect(ctx, db.Session, ScanOne[string], selectQuery, append(args, maxRowsPerRun)...)
	if err != nil {
		return WrapError(err, "scan table %s", table)
	}

	for batch := range slices.Chunk(keys, batchSize) {
		keyList := EncodeList(db.Session, batch)
		if _, err := db.WriteOne(ctx, deleteQuery, append(args, keyList)...); err != nil {
			return WrapError(err, "delete from table %s", table)
		}
	}

	return nil
}
