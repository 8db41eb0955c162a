package main

import (
	"context"
	"os"
	"os/exec"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// deployment is a data directory and, optionally, a PostgreSQL database.
type deployment struct {
	*harness
	dataDirectory string
	postgres      *postgresDatabase // nil for SQLite
}

// newDeployment creates an empty deployment. The caller must remove it.
func (h *harness) newDeployment(ctx context.Context, usePostgres bool) (*deployment, error) {
	dataDirectory, err := os.MkdirTemp(h.tempDirectory, "data-")
	if err != nil {
		return nil, err
	}

	d := &deployment{harness: h, dataDirectory: dataDirectory}
	if usePostgres {
		d.postgres, err = createPostgresDatabase(ctx)
		if err != nil {
			return nil, err
		}
	}

	return d, nil
}

func (d *deployment) remove() {
	_ = os.RemoveAll(d.dataDirectory)

	if d.postgres != nil {
		d.postgres.drop()
	}
}

func (d *deployment) getDatabaseOptions() db.Options {
	options := db.Options{Directory: d.dataDirectory}
	if d.postgres != nil {
		options.PostgresURL = d.postgres.url
	}

	return options
}

func (d *deployment) newCommand(ctx context.Context, args ...string) *exec.Cmd {
	command := d.newShopwrenCommand(ctx, d.dataDirectory, args...)
	if d.postgres != nil {
		command.Env = append(command.Env, "SHOPWREN_DB="+d.postgres.url)
	}

	return command
}

// readDatabaseStats returns zero values on SQLite.
func (d *deployment) readDatabaseStats(ctx context.Context) (databaseStats, error) {
	if d.postgres == nil {
		return databaseStats{}, nil
	}

	return d.postgres.readStats(ctx)
}
