package db

import (
	"context"
	"database/sql"
	"fmt"
)

// Table describes a table in a dump. The values of its rows are nil, int64, float64, string or []byte.
type Table struct {
	Name    string
	Columns []string
}

// DumpWriter receives a whole database, table by table.
type DumpWriter interface {
	BeginTable(table Table) error
	WriteRow(values []any) error
}

// DumpTables writes a consistent snapshot of the tables to writer, without blocking other transactions.
func (db *DB) DumpTables(ctx context.Context, writer DumpWriter) error {
	return db.Read(ctx, func(snapshot Session) error {
		for _, tableName := range listTablesAtVersion(SchemaVersion()) {
			// Leases belong to running processes.
			if tableName == "leases" {
				continue
			}

			err := snapshot.runner.query(ctx, `SELECT * FROM `+tableName, nil, func(rows *sql.Rows) error {
				return dumpRows(ctx, tableName, rows, writer)
			})
			if err != nil {
				return fmt.Errorf("dump table %s: %w", tableName, err)
			}
		}

		return nil
	})
}

func dumpRows(ctx context.Context, tableName string, rows *sql.Rows, writer DumpWriter) error {
	columns, err := rows.Columns()
	if err != nil {
		return err
	}

	if err := writer.BeginTable(Table{Name: tableName, Columns: columns}); err != nil {
		return err
	}

	values := make([]any, len(columns))
	targets := make([]any, len(columns))

	for i := range values {
		targets[i] = &values[i]
	}

	for rows.Next() {
		if err := ctx.Err(); err != nil {
			return err
		}

		if err := rows.Scan(targets...); err != nil {
			return err
		}

		if err := writer.WriteRow(values); err != nil {
			return err
		}
	}

	return nil
}
