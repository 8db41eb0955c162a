package schedulerstore

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// maxPostgresConnections limits River's pool. River keeps one further connection for LISTEN.
const maxPostgresConnections = 2

// minIdleTimeBeforePing exceeds the intervals of River's polls, because each ping is a transaction too.
const minIdleTimeBeforePing = 10 * time.Second

// RiverClient is the part of river.Client that does not depend on the driver's transaction type.
type RiverClient interface {
	Start(ctx context.Context) error
	Stopped() <-chan struct{}
	InsertMany(ctx context.Context, params []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	JobList(ctx context.Context, params *river.JobListParams) (*river.JobListResult, error)
}

// JobQueue is a River client with its own connection pool. River's tables are named river_* and are not backed up.
type JobQueue struct {
	RiverClient
	closePool func()
}

// OpenJobQueue creates or migrates River's tables, and returns a client that has not been started.
// It returns db.ErrLeaseHeld while another process migrates the tables.
func (r *Repository) OpenJobQueue(ctx context.Context, config river.Config) (*JobQueue, error) {
	if r.db.HasInjectedClock() {
		config.Test.Time = injectedClock{database: r.db}
	}

	openQueue := r.openSQLiteQueue
	if r.db.IsPostgres() {
		openQueue = r.openPostgresQueue
	}

	queue, err := openQueue(ctx, &config)
	if err != nil {
		return nil, fmt.Errorf("open job queue: %w", err)
	}

	return queue, nil
}

// Close closes the queue's connections. The client must have stopped.
func (q *JobQueue) Close() { q.closePool() }

func (r *Repository) openSQLiteQueue(ctx context.Context, config *river.Config) (*JobQueue, error) {
	dataSourceName, _ := r.db.SQLiteDSN()

	// A deferred transaction would fail with SQLITE_BUSY when it meets the main writer, instead of waiting for it.
	pool, err := sql.Open("sqlite", dataSourceName+"&_txlock=immediate")
	if err != nil {
		return nil, err
	}

	pool.SetMaxOpenConns(1) // as riversqlite recommends
	closePool := func() {
		_ = pool.Close() // Every write is already committed.
	}

	return newJobQueue(ctx, r.db, riversqlite.New(pool), config, closePool)
}

func (r *Repository) openPostgresQueue(ctx context.Context, config *river.Config) (*JobQueue, error) {
	// Only ParseConfig can create a valid pool configuration.
	poolConfig, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}

	poolConfig.ConnConfig = r.db.PostgresConfig()
	poolConfig.MaxConns = maxPostgresConnections
	poolConfig.ShouldPing = func(_ context.Context, params pgxpool.ShouldPingParams) bool {
		return params.IdleDuration > minIdleTimeBeforePing
	}

	pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return nil, err
	}

	driver := workListenerDriver{Driver: riverpgxv5.New(pool), database: r.db}

	return newJobQueue(ctx, r.db, driver, config, pool.Close)
}

// newJobQueue calls closePool if it fails.
func newJobQueue[Tx any](
	ctx context.Context, database *db.DB, driver riverdriver.Driver[Tx], config *river.Config, closePool func(),
) (*JobQueue, error) {
	if err := migrateRiverTables(ctx, database, driver, config); err != nil {
		closePool()
		return nil, fmt.Errorf("migrate tables: %w", err)
	}

	client, err := river.NewClient(driver, config)
	if err != nil {
		closePool()
		return nil, err
	}

	return &JobQueue{RiverClient: client, closePool: closePool}, nil
}

func migrateRiverTables[Tx any](ctx context.Context, database *db.DB, driver riverdriver.Driver[Tx], config *river.Config) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: config.Logger})
	if err != nil {
		return err
	}

	validation, err := migrator.Validate(ctx, nil)
	if err != nil || validation.OK {
		return err
	}

	return database.WithLease(ctx, "", "job queue migration", func(ctx context.Context, _ db.Lease) error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// injectedClock makes River follow db.Options.Clock. It implements rivertype.TimeGenerator.
type injectedClock struct{ database *db.DB }

func (c injectedClock) Now() time.Time       { return c.database.Now() }
func (c injectedClock) NowOrNil() *time.Time { return new(c.database.Now()) }
