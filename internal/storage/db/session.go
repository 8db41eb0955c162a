package db

import (
	"context"
	"database/sql"
	"strings"
)

// runner sends statements to a database, inside or outside a transaction.
type runner interface {
	exec(ctx context.Context, query string, args []any) (sql.Result, error)
	query(ctx context.Context, query string, args []any, readRows func(*sql.Rows) error) error
}

// consumeRows calls readRows and closes rows.
func consumeRows(rows *sql.Rows, readRows func(*sql.Rows) error) error {
	defer rows.Close()

	if err := readRows(rows); err != nil {
		return err
	}

	if err := rows.Err(); err != nil {
		return err
	}

	return rows.Close()
}

// Session runs queries that are written once for both engines.
// Query text is cached without eviction, so pass values as arguments and never in the text.
type Session struct {
	runner  runner
	dialect *dialect
}

// Exec executes a statement that returns no rows.
func (s Session) Exec(ctx context.Context, query string, args ...any) error {
	_, err := s.runner.exec(ctx, s.dialect.translateQuery(query), args)
	return err
}

// ExecCount executes a statement and returns the number of affected rows.
func (s Session) ExecCount(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := s.runner.exec(ctx, s.dialect.translateQuery(query), args)
	if err != nil {
		return 0, err
	}

	return result.RowsAffected()
}

// ExecExisting executes a statement and returns ErrNotFound if it affects no row.
func (s Session) ExecExisting(ctx context.Context, query string, args ...any) error {
	rowCount, err := s.ExecCount(ctx, query, args...)
	if err == nil && rowCount == 0 {
		return ErrNotFound
	}

	return err
}

// ExecEach executes the statements in order with the same arguments, and stops at the first error.
func (s Session) ExecEach(ctx context.Context, statements []string, args ...any) error {
	for _, statement := range statements {
		if err := s.Exec(ctx, statement, args...); err != nil {
			return err
		}
	}

	return nil
}

// Scanner reads the columns of one row.
type Scanner interface {
	Scan(targets ...any) error
}

// ScanFunc adapts a function to Scanner.
type ScanFunc func(targets ...any) error

// Scan implements Scanner.
func (f ScanFunc) Scan(targets ...any) error { return f(targets...) }

// Each calls visit for every row of a query. The connection is in use meanwhile, so visit must not run a query.
func (s Session) Each(ctx context.Context, visit func(row Scanner) error, query string, args ...any) error {
	return s.runner.query(ctx, s.dialect.translateQuery(query), args, func(rows *sql.Rows) error {
		for rows.Next() {
			if err := visit(rows); err != nil {
				return err
			}
		}

		return nil
	})
}

// Collect converts every row of a query with scan, and returns the values.
func Collect[Value any](
	ctx context.Context, session Session, scan func(Scanner) (Value, error), query string, args ...any,
) ([]Value, error) {
	var values []Value
	err := session.Each(ctx, func(row Scanner) error {
		value, err := scan(row)
		values = append(values, value)

		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}

	return values, nil
}

// ScanOne scans a row of one column.
func ScanOne[Value any](row Scanner) (Value, error) {
	var value Value
	err := row.Scan(&value)

	return value, err
}

// QueryValue returns the single column of the first row of a query, or ErrNotFound.
func QueryValue[Value any](ctx context.Context, session Session, query string, args ...any) (Value, error) {
	row := session.QueryRow(ctx, query, args...)
	return ScanOne[Value](row)
}

// QueryRow returns a Scanner that runs the query when it is scanned. Scan returns ErrNotFound if there is no row.
func (s Session) QueryRow(ctx context.Context, query string, args ...any) Scanner {
	return ScanFunc(func(targets ...any) error {
		return s.runner.query(ctx, s.dialect.translateQuery(query), args, func(rows *sql.Rows) error {
			if rows.Next() {
				return rows.Scan(targets...)
			}

			if err := rows.Err(); err != nil {
				return err
			}

			return ErrNotFound
		})
	})
}

// insertBatchSizes are the row counts of multi-row inserts. Few sizes keep the number of prepared statements small.
// Large ones are faster on SQLite, which journals the changed pages once per statement.
var insertBatchSizes = [...]int{125, 25, 5, 1}

// InsertRows inserts rows with few statements. The values are in row-major order, and {rows} marks their position
// in the query: INSERT INTO t (a, b) VALUES {rows} ON CONFLICT DO NOTHING.
func (s Session) InsertRows(ctx context.Context, query string, columnCount int, values []any) error {
	_, err := s.InsertRowsCount(ctx, query, columnCount, values)
	return err
}

// InsertRowsCount is like InsertRows, and returns the number of affected rows.
func (s Session) InsertRowsCount(ctx context.Context, query string, columnCount int, values []any) (int64, error) {
	var totalCount int64

	rowPlaceholders := ",(?" + strings.Repeat(",?", columnCount-1) + ")"

	for _, rowCount := range insertBatchSizes {
		valueCount := rowCount * columnCount
		if len(values) < valueCount {
			continue
		}

		placeholders := strings.TrimPrefix(strings.Repeat(rowPlaceholders, rowCount), ",")
		statement := strings.Replace(query, "{rows}", placeholders, 1)

		for ; len(values) >= valueCount; values = values[valueCount:] {
			affectedCount, err := s.ExecCount(ctx, statement, values[:valueCount]...)
			if err != nil {
				return 0, err
			}

			totalCount += affectedCount
		}
	}

	return totalCount, nil
}
