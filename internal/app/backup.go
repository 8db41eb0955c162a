package app

import (
	"context"
	"io"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/backup"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ErrDatabaseNotEmpty is returned by RestoreBackup if the target database contains data.
var ErrDatabaseNotEmpty = db.ErrDatabaseNotEmpty

// DataFormat returns the version of the stored format that this build writes.
func DataFormat() int {
	return db.SchemaVersion()
}

// WriteBackup writes a backup of the database to w.
func (a *App) WriteBackup(ctx context.Context, w io.Writer) error {
	return backup.Write(ctx, a.Store, w)
}

// WriteBackupFile writes a backup of the database to the file at path.
func (a *App) WriteBackupFile(ctx context.Context, path string) error {
	return backup.WriteFile(ctx, a.Store, path)
}

// RestoreBackup restores the backup read from r into the empty database that cfg specifies.
func RestoreBackup(ctx context.Context, cfg *config.Config, r io.Reader) error {
	return backup.Restore(ctx, r, db.Options{Directory: cfg.DataDirectory, PostgresURL: cfg.DatabaseURL})
}
