package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

var postgresFlag = flag.String("postgres", "",
	"features, workers: `URL` of a PostgreSQL server that permits creating databases (default $SHOPWREN_TEST_POSTGRES)")

const backendPollInterval = 20 * time.Millisecond

// getPostgresURL returns "" if no server is configured.
func getPostgresURL() string {
	return cmp.Or(*postgresFlag, os.Getenv("SHOPWREN_TEST_POSTGRES"))
}

// postgresDatabase is a dedicated database, so that its statistics include only the benchmark's load.
type postgresDatabase struct {
	name      string
	url       string
	adminConn *pgx.Conn // connected to another database
}

// createPostgresDatabase creates an empty database. The caller must drop it.
func createPostgresDatabase(ctx context.Context) (*postgresDatabase, error) {
	databaseURL, err := url.Parse(getPostgresURL())
	if err != nil {
		return nil, err
	}

	adminConn, err := pgx.Connect(ctx, databaseURL.String())
	if err != nil {
		return nil, err
	}

	name := "bench_" + strings.ToLower(rand.Text())
	if _, err := adminConn.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		_ = adminConn.Close(ctx)
		return nil, fmt.Errorf("create database %s: %w", name, err)
	}

	databaseURL.Path = "/" + name

	return &postgresDatabase{name: name, url: databaseURL.String(), adminConn: adminConn}, nil
}

func (p *postgresDatabase) drop() {
	ctx := context.Background()
	defer p.adminConn.Close(ctx)

	if _, err := p.adminConn.Exec(ctx, "DROP DATABASE "+p.name+" WITH (FORCE)"); err != nil {
		logf("drop database %s: %v", p.name, err)
	}
}

// databaseStats are counters from pg_stat_database.
type databaseStats struct {
	transactions   float64
	rowsRead       float64
	rowsWritten    float64
	blocksAccessed float64
}

func (s databaseStats) subtract(other databaseStats) databaseStats {
	return databaseStats{
		transactions:   s.transactions - other.transactions,
		rowsRead:       s.rowsRead - other.rowsRead,
		rowsWritten:    s.rowsWritten - other.rowsWritten,
		blocksAccessed: s.blocksAccessed - other.blocksAccessed,
	}
}

func (p *postgresDatabase) listBackendPIDs(ctx context.Context) ([]int, error) {
	const query = `SELECT pid FROM pg_stat_activity WHERE datname = $1 AND backend_type = 'client backend'`

	rows, err := p.adminConn.Query(ctx, query, p.name)
	if err != nil {
		return nil, fmt.Errorf("list backends of database %s: %w", p.name, err)
	}

	return pgx.CollectRows(rows, pgx.RowTo[int])
}

// readStats first waits until all connections have closed, because a backend flushes all its counters only on exit.
func (p *postgresDatabase) readStats(ctx context.Context) (databaseStats, error) {
	for {
		pids, err := p.listBackendPIDs(ctx)
		if err != nil {
			return databaseStats{}, err
		}

		if len(pids) == 0 {
			break
		}

		time.Sleep(backendPollInterval)
	}

	row := p.adminConn.QueryRow(ctx, `
		SELECT xact_commit + xact_rollback, tup_returned, tup_inserted + tup_updated + tup_deleted, blks_hit + blks_read
		FROM pg_stat_database WHERE datname = $1`, p.name)

	var stats databaseStats
	if err := row.Scan(&stats.transactions, &stats.rowsRead, &stats.rowsWritten, &stats.blocksAccessed); err != nil {
		return databaseStats{}, fmt.Errorf("read statistics of database %s: %w", p.name, err)
	}

	return stats, nil
}

// readCPUTime returns the total CPU time of the open connections' backends, or 0 if the server is on another machine.
func (p *postgresDatabase) readCPUTime(ctx context.Context) (time.Duration, error) {
	pids, err := p.listBackendPIDs(ctx)
	if err != nil {
		return 0, err
	}

	var total time.Duration
	for _, pid := range pids {
		processName, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
		if string(processName) == "postgres\n" {
			total += readProcessCPUTime(pid)
		}
	}

	return total, nil
}
