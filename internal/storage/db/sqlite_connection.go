package db

import (
	"context"
	"database/sql"
	"errors"
)

// sqliteConnection caches its prepared statements. They run without a cancelable context, for which the driver
// would start a goroutine per statement; the context is checked when the connection is acquired.
type sqliteConnection struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func newSQLiteConnection(ctx context.Context, pool *sql.DB) (*sqliteConnection, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}

	return &sqliteConnection{conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

func (c *sqliteConnection) runTransaction(ctx context.Context, beginStatement string, fn func(runner) error) error {
	if _, err := c.exec(ctx, beginStatement, nil); err != nil {
		return err
	}

	isCommitted := false
	defer func() {
		if !isCommitted {
			// After a disk-full error SQLite has already rolled back, and this fails harmlessly.
			_, _ = c.exec(ctx, `ROLLBACK`, nil)
		}
	}()

	if err := fn(c); err != nil {
		return err
	}

	_, err := c.exec(ctx, `COMMIT`, nil)
	isCommitted = err == nil

	return err
}

func (c *sqliteConnection) prepareStatement(query string) (*sql.Stmt, error) {
	if statement, ok := c.statements[query]; ok {
		return statement, nil
	}

	statement, err := c.conn.PrepareContext(context.Background(), query)
	if err != nil {
		return nil, err
	}

	c.statements[query] = statement
	return statement, nil
}

func (c *sqliteConnection) exec(_ context.Context, query string, args []any) (sql.Result, error) {
	statement, err := c.prepareStatement(query)
	if err != nil {
		return nil, err
	}

	return statement.Exec(args...)
}

func (c *sqliteConnection) query(_ context.Context, query string, args []any, readRows func(*sql.Rows) error) error {
	statement, err := c.prepareStatement(query)
	if err != nil {
		return err
	}

	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}

	return consumeRows(rows, readRows)
}

func (c *sqliteConnection) close() error {
	var errs []error
	for _, statement := range c.statements {
		errs = append(errs, statement.Close())
	}

	errs = append(errs, c.conn.Close())
	return errors.Join(errs...)
}
