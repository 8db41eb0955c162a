// Package db provides the connections, transactions, migrations, leases and change log that all repositories share.
// It runs on SQLite and on PostgreSQL with each query written once; dialect.go defines the syntax that differs.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// Options select the database.
type Options struct {
	Directory   string // holds the SQLite file; created on first use
	PostgresURL string // selects PostgreSQL instead of SQLite
	MustExist   bool   // makes Open fail with ErrNoDatabase instead of creating the database
	// Clock replaces the database's clock, for simulations and the demo.
	Clock func() time.Time
	// RewriteRows does the part of an upgrade that SQL cannot. It runs after the last migration, in the same transaction.
	RewriteRows func(context.Context, Tx) error
}

// DB is a handle on one database. It is safe for concurrent use, and many processes may open the same database.
type DB struct {
	Session // for reads outside a transaction

	pool        *sql.DB
	rewriteRows func(context.Context, Tx) error
	engine      engine
	id          string
	location    string
	leaseBatch  *leaseBatch
	workSignal  workSignal

	positionFile *positionFile

	clock       func() time.Time
	clockOffset atomic.Int64 // database time minus local time, in nanoseconds
}

// engine abstracts the differences between SQLite and PostgreSQL other than SQL syntax.
type engine interface {
	// write calls fn in a read-write transaction, and commits unless fn fails.
	write(ctx context.Context, fn func(runner) error) error
	// writeBatch is like write, for many statements of which each changes few rows.
	writeBatch(ctx context.Context, fn func(runner) error) error
	// read calls fn on a consistent snapshot, without blocking writers.
	read(ctx context.Context, fn func(runner) error) error
	queryTime(ctx context.Context, runner runner) (time.Time, error)
	purgeDeletedContent(ctx context.Context) error
	// compact returns unused space to the file system.
	compact(ctx context.Context) error
	close() error
}

// PurgeDeletedContent removes the old versions of rows from SQLite's files, unless a long read still needs them.
// It must not be called in a transaction.
func (db *DB) PurgeDeletedContent(ctx context.Context) error {
	return WrapError(db.engine.purgeDeletedContent(ctx), "purge deleted content")
}

// Open connects to the database, and creates or migrates its tables.
func Open(ctx context.Context, options Options) (*DB, error) {
	db, err := connect(ctx, options)
	if err != nil {
		return nil, err
	}

	db.leaseBatch = newLeaseBatch()
	db.rewriteRows = options.RewriteRows

	if err := db.initialize(ctx, options.MustExist); err != nil {
		return nil, errors.Join(err, db.Close())
	}

	if !db.IsPostgres() {
		db.positionFile = openPositionFile(db.location)
	}

	return db, nil
}

func connect(ctx context.Context, options Options) (*DB, error) {
	if options.PostgresURL != "" {
		return connectPostgres(ctx, options)
	}

	return connectSQLite(ctx, options)
}

func (db *DB) initialize(ctx context.Context, mustExist bool) error {
	if mustExist {
		if err := db.requireSchema(ctx); err != nil {
			return err
		}
	}

	if err := db.migrateSchema(ctx); err != nil {
		return err
	}

	// This measures the clock offset.
	if _, err := db.queryCurrentTime(ctx, db.runner); err != nil {
		return err
	}

	var err error
	db.id, err = db.GetSetting(ctx, databaseIDSetting)

	return err
}

// Close closes all connections.
func (db *DB) Close() error {
	engineErr := db.engine.close()
	poolErr := db.pool.Close()
	db.positionFile.close()

	return errors.Join(engineErr, poolErr)
}

// ID returns the random identifier of this database, by which derived files are tied to it.
func (db *DB) ID() string { return db.id }

// IsPostgres reports whether the engine is PostgreSQL.
func (db *DB) IsPostgres() bool { return db.dialect == postgresDialect }

// HasInjectedClock reports whether Options.Clock replaces the database's clock.
func (db *DB) HasInjectedClock() bool { return db.clock != nil }

// SQLiteDSN returns the data source name of the SQLite file. On PostgreSQL, isSQLite is false.
func (db *DB) SQLiteDSN() (dsn string, isSQLite bool) {
	engine, isSQLite := db.engine.(*sqliteEngine)
	if !isSQLite {
		return "", false
	}

	return engine.dataSourceName, true
}

// Now returns the database's time to within one round trip. Leases and request permits use the exact Tx.Now.
func (db *DB) Now() time.Time {
	if db.clock != nil {
		return db.clock().UTC()
	}

	return time.Now().Add(db.ClockOffset()).UTC()
}

// ClockOffset returns how far the database's clock is ahead of the local clock.
func (db *DB) ClockOffset() time.Duration {
	return time.Duration(db.clockOffset.Load())
}

func (db *DB) queryCurrentTime(ctx context.Context, runner runner) (time.Time, error) {
	if db.clock != nil {
		return db.Now(), nil
	}

	now, err := db.engine.queryTime(ctx, runner)
	if err != nil {
		return time.Time{}, fmt.Errorf("query database time: %w", err)
	}

	if db.IsPostgres() {
		db.clockOffset.Store(int64(time.Until(now)))
	}

	return now.UTC(), nil
}
