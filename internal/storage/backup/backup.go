// Package backup writes a whole database to one file, and restores such a file into SQLite or PostgreSQL.
package backup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// headerFormat is the first line of a backup, with the schema version. One Zstandard stream of tables follows: see rows.go.
const headerFormat = "Shopwren backup of data format %d\n"

const readBufferSize = 64 << 10

// Write writes a consistent backup of store to output. Other processes can use the database meanwhile.
func Write(ctx context.Context, store *storage.Repositories, output io.Writer) error {
	if _, err := fmt.Fprintf(output, headerFormat, db.SchemaVersion()); err != nil {
		return err
	}

	compressor, err := zstd.NewWriter(output, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}

	writer := &rowWriter{writer: compressor}

	err = store.DB.DumpTables(ctx, writer)
	if err == nil {
		err = writer.writeEndTag()
	}

	return errors.Join(err, compressor.Close())
}

// WriteFile writes a backup with owner-only permissions, because it holds the signing keys.
// An existing backup at path is replaced atomically. Any other non-empty file there is an error.
func WriteFile(ctx context.Context, store *storage.Repositories, path string) error {
	if err := checkOverwriteAllowed(path); err != nil {
		return err
	}

	if err := checkNoDataLoss(ctx, store.DB, path); err != nil {
		return err
	}

	removeStaleTempFiles(filepath.Dir(path))

	tempFile, unlock, err := createTempFile(path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer unlock()
	defer os.Remove(tempFile.Name())

	if err := writeAndClose(ctx, store, tempFile); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}

	return os.Rename(tempFile.Name(), path)
}

func writeAndClose(ctx context.Context, store *storage.Repositories, file *os.File) error {
	defer file.Close()

	if err := Write(ctx, store, file); err != nil {
		return err
	}

	if err := file.Sync(); err != nil {
		return err
	}

	return file.Close()
}

func checkOverwriteAllowed(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}

	if err != nil {
		return err
	}

	isRegular := info.Mode().IsRegular()
	if isRegular && info.Size() == 0 {
		return nil
	}

	errNotBackup := fmt.Errorf("%s exists and is not a backup, so it was not overwritten; choose another name", path)
	if !isRegular || filepath.Base(path) == db.SQLiteFileName {
		return errNotBackup
	}

	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	if _, err := readVersion(bufio.NewReader(file)); err != nil {
		return errNotBackup
	}

	return nil
}

// checkNoDataLoss refuses to replace a backup that holds data with one of an empty database.
func checkNoDataLoss(ctx context.Context, database *db.DB, path string) error {
	hasData, err := database.HasData(ctx)
	if err != nil || hasData || !backupHasData(path) {
		return err
	}

	return fmt.Errorf("the database at %s is empty, so %s was not overwritten; check --data, --db and --config", database.Location(), path)
}

// backupHasData is false for a missing or unreadable backup.
func backupHasData(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()

	hasData := false
	err = readDump(file, func(_ int, dump db.DumpReader) (err error) {
		hasData, err = db.DumpHasData(dump)
		return err
	})

	return err == nil && hasData
}

// readVersion reads the header line and returns its schema version.
func readVersion(reader *bufio.Reader) (int, error) {
	// After a read error the incomplete line fails to parse.
	line, _ := reader.ReadSlice('\n')

	var version int
	_, err := fmt.Sscanf(string(line), headerFormat, &version)
	if err != nil || version < 1 {
		return 0, errors.New("invalid header: the file was not written by 'shopwren backup'")
	}

	return version, nil
}

// Restore fills an empty database from the backup in input. After an error the database is still empty.
func Restore(ctx context.Context, input io.Reader, options db.Options) error {
	options.RewriteRows = catalogstore.CompressPlainDescriptions

	return readDump(input, func(version int, dump db.DumpReader) error {
		return db.Restore(ctx, options, version, dump)
	})
}

// readDump calls consume with the schema version and the tables of the backup in input.
func readDump(input io.Reader, consume func(version int, dump db.DumpReader) error) error {
	bufferedInput := bufio.NewReader(input)

	version, err := readVersion(bufferedInput)
	if err != nil {
		return err
	}

	decompressor, err := zstd.NewReader(bufferedInput)
	if err != nil {
		return err
	}
	defer decompressor.Close()

	reader := &rowReader{reader: bufio.NewReaderSize(decompressor, readBufferSize)}
	return consume(version, reader)
}
