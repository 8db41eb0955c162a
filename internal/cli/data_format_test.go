package cli_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/shopwren/shopwren/internal/cli"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// The files in each testdata/format-N directory.
const (
	snapshotBackupFile   = "shopwren.backup"
	snapshotDatabaseFile = "shopwren.db.gz"
	snapshotOutputFile   = "answers.json.gz"
)

var snapshotBackupFlag = flag.String("keep", "", "a `backup` of the demo, from which to create the current format's directory in testdata")

// storedFieldsByCommand lists the output fields that are stored. Derived fields may change when extraction improves.
var storedFieldsByCommand = map[string]string{
	"export history":                    "shop product_id variant_id price was currency stock from until",
	"export offers":                     "shop product_id variant_id title variant url price was currency stock backorder listed seen_at",
	"shops":                             "shop platform currency outcome products last_read",
	"keys list":                         "key_id state",
	"owner list":                        "domain state",
	"alerts list":                       "name kind",
	"coupons list":                      "shop code percent ends",
	"changes list":                      "id action subject can_undo",
	"quarantine list":                   "shop id status samples",
	"brands list":                       "name aliases",
	"exclusions list":                   "id rule",
	"delete list":                       "id shop from until offers",
	"clicks":                            "day shop clicks",
	"domains review":                    "domain is_shop platform legal",
	"search jasmine pearls --limit 100": "shop title price",
}

type jsonRecord = map[string]any

// outputSnapshot is the command output of the release that wrote a testdata directory.
type outputSnapshot struct {
	CapturedAt      time.Time               `json:"At"`
	OutputByCommand map[string][]jsonRecord `json:"Answers"`
}

// newFixtureAt returns a fixture that uses database and whose clock is stopped at now.
func newFixtureAt(t *testing.T, database storetest.Database, now time.Time) *fixture {
	f := newFixture(t)
	f.env["SHOPWREN_DATA"] = database.Directory
	f.env["SHOPWREN_DB"] = database.PostgresURL
	f.dependencies.Clock = func() time.Time { return now }

	return f
}

// collectStoredFields runs commandLine with --json, and returns the stored fields of each output record.
func (f *fixture) collectStoredFields(commandLine string) []jsonRecord {
	f.t.Helper()

	var stdout, stderr bytes.Buffer

	status := cli.Run(f.t.Context(), strings.Fields(commandLine+" --json"), f.newProcess(&stdout, &stderr))
	if status != 0 {
		f.t.Fatalf("%s: got status %d, expected 0\n%s", commandLine, status, &stderr)
	}

	var records []jsonRecord
	for line := range bytes.Lines(stdout.Bytes()) {
		var allFields jsonRecord
		requireNoError(f.t, json.Unmarshal(line, &allFields))

		storedFields := jsonRecord{}
		for field := range strings.FieldsSeq(storedFieldsByCommand[commandLine]) {
			value, ok := allFields[field]
			if !ok {
				f.t.Fatalf("%s: expected the field %s in %s", commandLine, field, line)
			}

			storedFields[field] = value
		}

		records = append(records, storedFields)
	}

	return records
}

func (f *fixture) assertMatchesSnapshot(snapshot outputSnapshot) {
	f.t.Helper()

	for commandLine, expected := range snapshot.OutputByCommand {
		if len(expected) == 0 {
			f.t.Errorf("%s: the snapshot has no records", commandLine)
		}

		// A field that a later format added is null.
		ignoreNull := cmpopts.IgnoreMapEntries(func(_ string, value any) bool { return value == nil })

		diff := cmp.Diff(expected, f.collectStoredFields(commandLine), ignoreNull)
		if diff != "" {
			f.t.Errorf("%s (-expected +got):\n%s", commandLine, diff)
		}
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()

	content, err := os.ReadFile(path)
	requireNoError(t, err)

	return content
}

func readGzipFile(t *testing.T, path string) []byte {
	t.Helper()

	reader, err := gzip.NewReader(bytes.NewReader(readFile(t, path)))
	requireNoError(t, err)

	content, err := io.ReadAll(reader)
	requireNoError(t, err)

	return content
}

func writeGzipFile(t *testing.T, path string, content []byte) {
	t.Helper()

	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)

	_, err := writer.Write(content)
	requireNoError(t, err)
	requireNoError(t, writer.Close())
	requireNoError(t, os.WriteFile(path, compressed.Bytes(), 0o644))
}

func currentFormatDirectory() string {
	return fmt.Sprintf("testdata/format-%d", db.SchemaVersion())
}

// writeFormatSnapshot creates the current format's testdata directory from the backup at sourcePath.
func writeFormatSnapshot(t *testing.T, sourcePath string) {
	directory := currentFormatDirectory()
	requireNoError(t, os.MkdirAll(directory, 0o755))

	snapshot := outputSnapshot{CapturedAt: time.Now(), OutputByCommand: map[string][]jsonRecord{}}
	backupPath := filepath.Join(directory, snapshotBackupFile)

	stagingDatabase := storetest.NewSQLite(t)
	staging := newFixtureAt(t, stagingDatabase, snapshot.CapturedAt)
	staging.assertCommand("restore "+sourcePath, 0)
	requireNoError(t, stagingDatabase.Open(t).Catalog.PruneThumbnails(t.Context()))
	staging.assertCommand("backup "+backupPath, 0)

	// Restoring a second time yields a database file without the free pages of the pruned thumbnails.
	dataDirectory := t.TempDir()
	f := newFixtureAt(t, storetest.Database{Directory: dataDirectory}, snapshot.CapturedAt)
	f.assertCommand("restore "+backupPath, 0)

	for commandLine := range storedFieldsByCommand {
		snapshot.OutputByCommand[commandLine] = f.collectStoredFields(commandLine)
	}

	encodedSnapshot, err := json.Marshal(snapshot)
	requireNoError(t, err)

	databaseContent := readFile(t, filepath.Join(dataDirectory, db.SQLiteFileName))
	writeGzipFile(t, filepath.Join(directory, snapshotDatabaseFile), databaseContent)
	writeGzipFile(t, filepath.Join(directory, snapshotOutputFile), encodedSnapshot)
}

func TestEveryFormatOpensWithoutLoss(t *testing.T) {
	if *snapshotBackupFlag != "" {
		writeFormatSnapshot(t, *snapshotBackupFlag)
	}

	if _, err := os.Stat(currentFormatDirectory()); err != nil {
		t.Errorf("testdata has no snapshot of the current format; see CONTRIBUTING.md: %v", err)
	}

	directories, err := filepath.Glob("testdata/format-*")
	requireNoError(t, err)

	for _, directory := range directories {
		t.Run(filepath.Base(directory), func(t *testing.T) { assertFormatOpens(t, directory) })
	}
}

// assertFormatOpens checks the directory's SQLite file, and its backup on each database engine.
func assertFormatOpens(t *testing.T, directory string) {
	var snapshot outputSnapshot
	encodedSnapshot := readGzipFile(t, filepath.Join(directory, snapshotOutputFile))
	requireNoError(t, json.Unmarshal(encodedSnapshot, &snapshot))

	dataDirectory := t.TempDir()
	databaseContent := readGzipFile(t, filepath.Join(directory, snapshotDatabaseFile))
	requireNoError(t, os.WriteFile(filepath.Join(dataDirectory, db.SQLiteFileName), databaseContent, 0o600))

	f := newFixtureAt(t, storetest.Database{Directory: dataDirectory}, snapshot.CapturedAt)
	f.assertMatchesSnapshot(snapshot)

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixtureAt(t, database, snapshot.CapturedAt)
		f.assertCommand("restore "+filepath.Join(directory, snapshotBackupFile), 0)
		f.assertMatchesSnapshot(snapshot)
	})
}

func TestUnsupportedSchemaVersionIsRejectedWithoutModification(t *testing.T) {
	assertSchemaVersionRejected(t, "9999", "newer Shopwren (format 9999")
	assertSchemaVersionRejected(t, "19", "format 19, which only a development build")
}

func assertSchemaVersionRejected(t *testing.T, version, expectedMessage string) {
	t.Helper()

	f := newFixture(t)
	f.assertCommand("add a.test", 0)

	databasePath := filepath.Join(f.env["SHOPWREN_DATA"], db.SQLiteFileName)
	database, err := sql.Open("sqlite", databasePath)
	requireNoError(t, err)

	_, err = database.Exec(`UPDATE settings SET value = ? WHERE name = 'schema_version'`, version)
	requireNoError(t, err)
	requireNoError(t, database.Close())

	originalContent := readFile(t, databasePath)
	backupPath := filepath.Join("testdata/format-12", snapshotBackupFile)

	for _, commandLine := range []string{"add b.test", "shops", "work", "doctor", "restore " + backupPath} {
		f.assertCommand(commandLine, 1, expectedMessage)
	}

	if !bytes.Equal(originalContent, readFile(t, databasePath)) {
		t.Error("the database file was modified")
	}
}
