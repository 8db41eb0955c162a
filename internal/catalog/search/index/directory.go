package index

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// directory is the path of the index's files. No file is ever modified or replaced by a rename, which Windows would
// refuse while the file is open. No file is synced either: one that a power failure corrupts fails its checksum and
// is rebuilt.
type directory string

const (
	manifestSuffix   = ".manifest"
	segmentSuffix    = ".segment"
	dictionarySuffix = ".dictionary"
	tempSuffix       = ".draft"
	lockFileName     = "lock"

	lockRetryInterval = 10 * time.Millisecond
)

func (d directory) joinPath(name string) string { return filepath.Join(string(d), name) }

// acquireLock excludes other writers. It returns a nil unlock function if it did not acquire the lock.
func (d directory) acquireLock(ctx context.Context, wait bool) (unlock func(), err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}

	lock := flock.New(d.joinPath(lockFileName))

	acquired, err := lock.TryLock()
	if err == nil && !acquired && wait {
		acquired, err = lock.TryLockContext(ctx, lockRetryInterval)
	}

	if !acquired {
		return nil, err
	}

	return func() { _ = lock.Close() }, nil
}

func (d directory) isLocked() bool {
	unlock, err := d.acquireLock(context.Background(), false)
	if unlock != nil {
		unlock()
		return false
	}

	return err == nil
}

// deleteNewFilesOnError calls write, and deletes the files that it created if it fails. Otherwise each retry on a full
// disk would take the space that the database needs. The caller must hold the lock.
func (d directory) deleteNewFilesOnError(write func() error) error {
	earlierEntries, err := os.ReadDir(string(d))
	if err != nil {
		return err
	}

	writeErr := write()
	if writeErr == nil {
		return nil
	}

	earlierNames := map[string]bool{}
	for _, entry := range earlierEntries {
		earlierNames[entry.Name()] = true
	}

	return errors.Join(writeErr, d.deleteFilesExcept(earlierNames))
}

// deleteFilesExcept deletes the index files that are not in keptNames.
func (d directory) deleteFilesExcept(keptNames map[string]bool) error {
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return err
	}

	for _, entry := range entries {
		name := entry.Name()
		isIndexFile := slices.Contains([]string{manifestSuffix, segmentSuffix, dictionarySuffix, tempSuffix}, filepath.Ext(name))

		if isIndexFile && !keptNames[name] {
			// Windows cannot delete a file that a process has mapped. A later commit retries.
			_ = os.Remove(d.joinPath(name))
		}
	}

	return nil
}

type fileOutput struct{ *os.File }

// createOutput creates a file with a random name that ends with suffix.
func (d directory) createOutput(suffix string) (indexOutput, error) {
	name := strings.ToLower(rand.Text()) + suffix

	file, err := os.OpenFile(d.joinPath(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}

	return fileOutput{File: file}, nil
}

func (o fileOutput) commit() (fileName string, content []byte, err error) {
	return filepath.Base(o.Name()), nil, o.Close()
}

func (o fileOutput) abort() {
	_ = o.Close()
	_ = os.Remove(o.Name())
}
