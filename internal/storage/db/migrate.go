package db

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"sync"
)

// Names of rows in the settings table.
const (
	databaseIDSetting    = "database_id"
	schemaVersionSetting = "schema_version"
)

// The migrations convert no rows of these formats, which no release wrote.
const (
	firstUnreleasedVersion = 13
	lastUnreleasedVersion  = 19
)

// Each file is named NNN_subject.sql, and never changes once it is released.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// currentSchema creates the same tables as all migrations together.
//
//go:embed schema.sql
var currentSchema string

type migration struct {
	version int
	path    string
	script  string
}

// listMigrations returns the migrations in version order. Reading embedded files cannot fail.
var listMigrations = sync.OnceValue(func() []migration {
	const versionDigits = 3

	entries, _ := fs.ReadDir(migrationFiles, "migrations")
	migrations := make([]migration, len(entries))

	for i, entry := range entries {
		path := "migrations/" + entry.Name()
		version, _ := strconv.Atoi(entry.Name()[:versionDigits])
		script, _ := migrationFiles.ReadFile(path)
		migrations[i] = migration{version: version, path: path, script: string(script)}
	}

	return migrations
})

// SchemaVersion returns the version of the schema that this build reads and writes.
func SchemaVersion() int {
	migrations := listMigrations()
	return migrations[len(migrations)-1].version
}

var tableStatementPattern = regexp.MustCompile(`(?m)^(?:CREATE TABLE (\w+)|DROP TABLE (\w+)|ALTER TABLE (\w+) RENAME TO (\w+))`)

// listTablesAtVersion returns the tables of a schema version in creation order, so each follows those that it references.
func listTablesAtVersion(version int) []string {
	tables := []string{"settings"}

	for _, migration := range listMigrations() {
		if migration.version > version {
			break
		}

		for _, match := range tableStatementPattern.FindAllStringSubmatch(migration.script, -1) {
			created := match[1]
			dropped := match[2]
			oldName := match[3]
			newName := match[4]

			switch {
			case created != "":
				tables = append(tables, created)
			case dropped != "":
				tables = slices.DeleteFunc(tables, func(table string) bool { return table == dropped })
			default:
				tables[slices.Index(tables, oldName)] = newName
			}
		}
	}

	return tables
}

// migrateSchema migrates in one transaction, so that neither a crash nor a second process sees a partial change.
func (db *DB) migrateSchema(ctx context.Context) error {
	// The query fails on a new database, which has no settings table.
	version, err := readSchemaVersion(ctx, db.Session)
	isUpgrade := err == nil

	if err := checkSchemaVersionSupported(version); err != nil || version == SchemaVersion() {
		return err
	}

	err = db.Write(ctx, func(tx Tx) error {
		return tx.applyMigrations(ctx, SchemaVersion())
	})
	if err == nil && isUpgrade {
		db.compactAfterMigration(ctx)
	}

	return WrapError(err, "migrate database to format %d", SchemaVersion())
}

// compactAfterMigration frees the space within pages that moved or dropped columns leave, which SQLite never reuses.
// It ignores a failure, such as a full disk, because the data is complete without it.
func (db *DB) compactAfterMigration(ctx context.Context) {
	_ = db.engine.compact(ctx)
}

func (tx Tx) applyMigrations(ctx context.Context, targetVersion int) error {
	if err := tx.beginMigration(ctx); err != nil {
		return err
	}

	version, err := readSchemaVersion(ctx, tx.Session)
	if err != nil {
		return err
	}

	if version >= targetVersion {
		return checkSchemaVersionSupported(version)
	}

	for _, migration := range selectMigrations(version, targetVersion) {
		script := tx.dialect.macros.Replace(migration.script)
		if _, err := tx.runner.exec(ctx, script, nil); err != nil {
			return fmt.Errorf("execute %s: %w", migration.path, err)
		}
	}

	if isUpgrade := version > 0; isUpgrade && tx.DB.rewriteRows != nil {
		if err := tx.DB.rewriteRows(ctx, tx); err != nil {
			return err
		}
	}

	return tx.SaveSetting(ctx, schemaVersionSetting, strconv.Itoa(targetVersion))
}

// beginMigration blocks concurrent migrations, and initializes the settings table of a new database.
func (tx Tx) beginMigration(ctx context.Context) error {
	if tx.DB.IsPostgres() {
		if err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext(current_schema() || ' shopwren migration'))`); err != nil {
			return err
		}
	}

	if err := tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)`); err != nil {
		return err
	}

	return tx.Exec(ctx, `INSERT INTO settings (name, value) VALUES (?, '0'), (?, ?) ON CONFLICT DO NOTHING`,
		schemaVersionSetting, databaseIDSetting, rand.Text())
}

// selectMigrations returns the scripts that lead from version to targetVersion.
func selectMigrations(version, targetVersion int) []migration {
	if version == 0 && targetVersion == SchemaVersion() {
		return []migration{{version: targetVersion, path: "schema.sql", script: currentSchema}}
	}

	var selected []migration
	for _, migration := range listMigrations() {
		if migration.version > version && migration.version <= targetVersion {
			selected = append(selected, migration)
		}
	}

	return selected
}

func readSchemaVersion(ctx context.Context, session Session) (int, error) {
	version, err := session.GetSetting(ctx, schemaVersionSetting)
	if err != nil {
		return 0, err
	}

	return strconv.Atoi(version)
}

func checkSchemaVersionSupported(version int) error {
	if version >= firstUnreleasedVersion && version <= lastUnreleasedVersion {
		return fmt.Errorf("the data has format %d, which only a development build can read, and was left untouched: restore a backup of a release",
			version)
	}

	if version <= SchemaVersion() {
		return nil
	}

	return fmt.Errorf("the data was written by a newer Shopwren (format %d; this one reads up to %d) and was left untouched: upgrade this program",
		version, SchemaVersion())
}
