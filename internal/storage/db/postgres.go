package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// maxPostgresConnections lets six processes, each with three more for the job queue, fit into PostgreSQL's default of 100.
	maxPostgresConnections = 13
	defaultConnectTimeout  = 10 * time.Second
	maxConnectionIdleTime  = 5 * time.Minute
	// minIdleTimeBeforePing exceeds the driver's default of one second, which would ping before each poll of a busy process.
	minIdleTimeBeforePing = 1500 * time.Millisecond

	deadlockDetectedCode   = "40P01"
	maxTransactionAttempts = 5
)

type postgresEngine struct {
	pool   *sql.DB
	config *pgx.ConnConfig
}

// PostgresConfig returns a copy of the connection settings, for libraries that need their own pool. It returns nil on SQLite.
func (db *DB) PostgresConfig() *pgx.ConnConfig {
	engine, isPostgres := db.engine.(postgresEngine)
	if !isPostgres {
		return nil
	}

	return engine.config.Copy()
}

func connectPostgres(ctx context.Context, options Options) (*DB, error) {
	config, err := pgx.ParseConfig(options.PostgresURL)
	if err != nil {
		// The parser's error may contain the password.
		return nil, errors.New("the database URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE")
	}

	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = defaultConnectTimeout
	}

	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(configurePlanner), stdlib.OptionShouldPing(shouldPingConnection))
	pool.SetMaxOpenConns(maxPostgresConnections)
	pool.SetMaxIdleConns(maxPostgresConnections)
	pool.SetConnMaxIdleTime(maxConnectionIdleTime)

	if err := pool.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot reach PostgreSQL: %w", err), pool.Close())
	}

	return &DB{
		Session:  Session{runner: postgresRunner{querier: pool}, dialect: postgresDialect},
		pool:     pool,
		engine:   postgresEngine{pool: pool, config: config},
		location: formatPostgresLocation(config),
		clock:    options.Clock,
	}, nil
}

func shouldPingConnection(_ context.Context, params stdlib.ShouldPingParams) bool {
	return params.IdleDuration > minIdleTimeBeforePing
}

// configurePlanner disables sequential scans, because a prepared statement keeps the plan that was made while its table
// was small. The cost penalty on the remaining scans would trigger JIT compilation, so that is disabled too.
func configurePlanner(ctx context.Context, connection *pgx.Conn) error {
	_, err := connection.Exec(ctx, `SET enable_seqscan = off; SET jit = off`)
	return err
}

func (e postgresEngine) write(ctx context.Context, fn func(runner) error) error {
	for attempt := 1; ; attempt++ {
		err := e.runTransaction(ctx, nil, fn)
		if !isDeadlock(err) || attempt == maxTransactionAttempts {
			return err
		}
	}
}

func (e postgresEngine) writeBatch(ctx context.Context, fn func(runner) error) error {
	return e.write(ctx, fn)
}

func isDeadlock(err error) bool {
	postgresErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && postgresErr.Code == deadlockDetectedCode
}

func (e postgresEngine) read(ctx context.Context, fn func(runner) error) error {
	return e.runTransaction(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, fn)
}

func (e postgresEngine) runTransaction(ctx context.Context, options *sql.TxOptions, fn func(runner) error) error {
	tx, err := e.pool.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It is a no-op after a commit, and otherwise the error of fn takes precedence.

	if err := fn(postgresRunner{querier: tx}); err != nil {
		return err
	}

	return tx.Commit()
}

func (postgresEngine) queryTime(ctx context.Context, runner runner) (time.Time, error) {
	session := Session{runner: runner, dialect: postgresDialect}
	return QueryValue[time.Time](ctx, session, `SELECT clock_timestamp()`)
}

// purgeDeletedContent leaves old row versions to autovacuum.
func (postgresEngine) purgeDeletedContent(context.Context) error { return nil }

// compact leaves unused space to autovacuum, after which new rows fill it.
func (postgresEngine) compact(context.Context) error { return nil }

func (postgresEngine) close() error { return nil }

// postgresRunner runs statements on the pool or in a transaction. The driver caches prepared statements.
type postgresRunner struct {
	querier interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
}

func (r postgresRunner) exec(ctx context.Context, query string, args []any) (sql.Result, error) {
	return r.querier.ExecContext(ctx, query, args...)
}

func (r postgresRunner) query(ctx context.Context, query string, args []any, readRows func(*sql.Rows) error) error {
	rows, err := r.querier.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}

	return consumeRows(rows, readRows)
}
