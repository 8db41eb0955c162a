package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// SQLiteFileName is the name of the database file in the data directory.
const SQLiteFileName = "shopwren.db"

const (
	busyTimeoutPragma = "busy_timeout(60000)"
	// A checkpoint blocks all writers while it waits for readers, so its timeout is far below the duration of a lease.
	checkpointTimeoutPragma = "busy_timeout(3000)"
)

// sqliteEngine has one write connection and a pool of read connections. In WAL mode they do not block each other.
type sqliteEngine struct {
	writer         *connectionStack
	readers        *connectionStack
	pool           *sql.DB
	dataSourceName string
}

func connectSQLite(ctx context.Context, options Options) (*DB, error) {
	if options.MustExist {
		if err := requireSQLiteFile(options.Directory); err != nil {
			return nil, err
		}
	}

	path, err := createPrivateFile(options.Directory)
	if err != nil {
		return nil, fmt.Errorf("cannot use the data directory %s: %w", options.Directory, err)
	}

	dataSourceName := buildSQLiteDSN(path)
	pool, err := sql.Open("sqlite", dataSourceName)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}

	engine, err := newSQLiteEngine(ctx, pool, dataSourceName)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), pool.Close())
	}

	return &DB{
		Session:  Session{runner: sqliteReaderPool{engine: engine}, dialect: sqliteDialect},
		pool:     pool,
		engine:   engine,
		location: path,
		clock:    options.Clock,
	}, nil
}

func newSQLiteEngine(ctx context.Context, pool *sql.DB, dataSourceName string) (*sqliteEngine, error) {
	writer, err := newSQLiteConnection(ctx, pool)
	if err != nil {
		return nil, err
	}

	if err := enableWriteAheadLog(ctx, writer); err != nil {
		return nil, err
	}

	engine := &sqliteEngine{
		writer:         newConnectionStack(pool, 1),
		readers:        newConnectionStack(pool, 2*runtime.GOMAXPROCS(0)+4),
		pool:           pool,
		dataSourceName: dataSourceName,
	}

	engine.writer.pushConnection(writer)

	return engine, nil
}

// createPrivateFile creates the database file with owner-only permissions if it is missing, and returns its absolute path.
// The file holds the signing key, and SQLite creates its auxiliary files with the same mode.
func createPrivateFile(directory string) (string, error) {
	path, err := filepath.Abs(filepath.Join(directory, SQLiteFileName))
	if err != nil {
		return "", err
	}

	if err := os.MkdirAll(directory, 0o700); err != nil {
		return "", err
	}

	// Closing a file that SQLite has open would release this process's locks on it, so an existing file is not opened.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return path, nil
	}

	if err != nil {
		return "", err
	}

	if err := file.Close(); err != nil {
		return "", err
	}

	return path, nil
}

func buildSQLiteDSN(path string) string {
	// In WAL mode, synchronous=NORMAL keeps every commit through a process crash, and the file consistent through a power loss.
	// secure_delete overwrites deleted content, so that erased personal data does not stay in free pages.
	parameters := url.Values{"_pragma": {
		busyTimeoutPragma, "synchronous(NORMAL)", "foreign_keys(ON)", "journal_size_limit(67108864)", "secure_delete(ON)",
	}}

	urlPath := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	fileURL := url.URL{Scheme: "file", Path: urlPath, RawQuery: parameters.Encode()}

	return fileURL.String()
}

// enableWriteAheadLog retries, because SQLite ignores the busy timeout when two processes change the journal mode at once.
func enableWriteAheadLog(ctx context.Context, writer *sqliteConnection) error {
	const (
		maxRetries = 500
		retryDelay = 10 * time.Millisecond
	)

	for retryCount := 0; ; retryCount++ {
		_, err := writer.conn.ExecContext(ctx, `PRAGMA page_size = 8192; PRAGMA journal_mode = WAL`)
		if !isSQLiteBusy(err) || retryCount == maxRetries {
			return err
		}

		time.Sleep(retryDelay)
	}
}

func isSQLiteBusy(err error) bool {
	const primaryCodeMask = 0xff

	sqliteErr, ok := errors.AsType[*sqlite.Error](err)
	return ok && sqliteErr.Code()&primaryCodeMask == sqlitelib.SQLITE_BUSY
}

func (e *sqliteEngine) write(ctx context.Context, fn func(runner) error) error {
	return e.writer.withConnection(ctx, func(writer *sqliteConnection) error {
		return writer.runTransaction(ctx, `BEGIN IMMEDIATE`, fn)
	})
}

// writeBatch keeps the statement journal in memory. It holds each page that the current statement changes, and would
// spill to a file from 64 KiB. Other transactions need that file, because one statement may change a whole table.
func (e *sqliteEngine) writeBatch(ctx context.Context, fn func(runner) error) error {
	return e.writer.withConnection(ctx, func(writer *sqliteConnection) error {
		ctx := context.WithoutCancel(ctx)
		if _, err := writer.conn.ExecContext(ctx, `PRAGMA temp_store = MEMORY`); err != nil {
			return err
		}

		writeErr := writer.runTransaction(ctx, `BEGIN IMMEDIATE`, fn)
		_, resetErr := writer.conn.ExecContext(ctx, `PRAGMA temp_store = DEFAULT`)

		return errors.Join(writeErr, resetErr)
	})
}

func (e *sqliteEngine) read(ctx context.Context, fn func(runner) error) error {
	return e.readers.withConnection(ctx, func(reader *sqliteConnection) error {
		return reader.runTransaction(ctx, `BEGIN`, fn)
	})
}

func (*sqliteEngine) queryTime(context.Context, runner) (time.Time, error) {
	return time.Now(), nil
}

// purgeDeletedContent copies the write-ahead log into the database file and truncates it. Until then both files hold
// the pages that secure_delete has overwritten.
func (e *sqliteEngine) purgeDeletedContent(ctx context.Context) error {
	return e.writer.withConnection(ctx, func(writer *sqliteConnection) error {
		ctx := context.WithoutCancel(ctx)
		_, checkpointErr := writer.conn.ExecContext(ctx, `PRAGMA `+checkpointTimeoutPragma+`; PRAGMA wal_checkpoint(TRUNCATE)`)
		_, resetErr := writer.conn.ExecContext(ctx, `PRAGMA `+busyTimeoutPragma)

		return errors.Join(checkpointErr, resetErr)
	})
}

func (e *sqliteEngine) compact(ctx context.Context) error {
	err := e.writer.withConnection(ctx, func(writer *sqliteConnection) error {
		_, err := writer.conn.ExecContext(ctx, `VACUUM`)
		return err
	})

	return errors.Join(err, e.purgeDeletedContent(ctx))
}

// close waits for each connection to become idle and closes it. A second call does nothing.
func (e *sqliteEngine) close() error {
	return errors.Join(e.readers.close(), e.writer.close())
}

// sqliteReaderPool runs each query on any idle read connection.
type sqliteReaderPool struct {
	engine *sqliteEngine
}

func (sqliteReaderPool) exec(context.Context, string, []any) (sql.Result, error) {
	return nil, errors.New("write statement outside a transaction")
}

func (p sqliteReaderPool) query(ctx context.Context, query string, args []any, readRows func(*sql.Rows) error) error {
	return p.engine.readers.withConnection(ctx, func(reader *sqliteConnection) error {
		return reader.query(ctx, query, args, readRows)
	})
}
