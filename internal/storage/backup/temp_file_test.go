package backup_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/storage/backup"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func assertFileNames(t *testing.T, directory string, expectedNames ...string) {
	t.Helper()

	entries, err := os.ReadDir(directory)
	storetest.RequireNoError(t, err)

	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}

	if !slices.Equal(names, expectedNames) {
		t.Errorf("got files %q, expected %q", names, expectedNames)
	}
}

func TestWriteFileRemovesTempFilesOfKilledBackups(t *testing.T) {
	store := newSeededStore(t)
	directory := t.TempDir()
	truncatedBackup := createBackup(t, store)[:100]

	for name, content := range map[string][]byte{
		"monday.backup.123.part":  truncatedBackup,
		"tuesday.backup.456.part": truncatedBackup,
		"download.backup.part":    truncatedBackup,
		"video.789.part":          []byte("not a backup"),
	} {
		storetest.RequireNoError(t, os.WriteFile(filepath.Join(directory, name), content, 0o600))
	}

	storetest.RequireNoError(t, backup.WriteFile(t.Context(), store, filepath.Join(directory, "tuesday.backup")))
	assertFileNames(t, directory, "download.backup.part", "tuesday.backup", "video.789.part")
}

func TestConcurrentBackupsKeepEachOthersTempFiles(t *testing.T) {
	store := newSeededStore(t)
	directory := t.TempDir()

	var group errgroup.Group
	group.SetLimit(4)

	for range 16 {
		group.Go(func() error { return backup.WriteFile(t.Context(), store, filepath.Join(directory, "daily.backup")) })
	}

	storetest.RequireNoError(t, group.Wait())
	assertFileNames(t, directory, "daily.backup")
}

func TestFailedBackupKeepsPreviousBackup(t *testing.T) {
	store := newSeededStore(t)
	directory := t.TempDir()
	path := filepath.Join(directory, "daily.backup")
	expected := createBackup(t, store)
	storetest.RequireNoError(t, os.WriteFile(path, expected, 0o600))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	if err := backup.WriteFile(ctx, store, path); err == nil {
		t.Error("a canceled backup succeeded")
	}

	actual, err := os.ReadFile(path)
	if err != nil || !bytes.Equal(actual, expected) {
		t.Errorf("got %d bytes and error %v, expected the previous backup", len(actual), err)
	}

	assertFileNames(t, directory, "daily.backup")
}
