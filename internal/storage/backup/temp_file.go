package backup

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/gofrs/flock"
)

// tempFileNamePattern matches the names that createTempFile generates.
var tempFileNamePattern = regexp.MustCompile(`.\.\d+\.part$`)

// createTempFile creates and locks a temporary file beside path. The lock ends with the process,
// so it distinguishes a running backup from a killed one.
func createTempFile(path string) (file *os.File, unlock func(), err error) {
	file, err = os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return nil, nil, err
	}

	// If the file system has no locks, removeStaleTempFiles cannot lock the file either, and keeps it.
	unlock, _ = tryLockFile(file.Name())

	return file, unlock, nil
}

// tryLockFile takes an exclusive lock without waiting. The caller may call unlock even if isLocked is false.
func tryLockFile(path string) (unlock func(), isLocked bool) {
	// On Windows a lock would block the writer, and an open file cannot be removed anyway.
	if runtime.GOOS == "windows" {
		return func() {}, true
	}

	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	isLocked, _ = lock.TryLock()

	return func() { _ = lock.Close() }, isLocked
}

// removeStaleTempFiles removes the temporary files that killed backups left in directory, under any backup name.
// It ignores errors, which must not prevent a new backup.
func removeStaleTempFiles(directory string) {
	entries, _ := os.ReadDir(directory)

	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())

		// A backup writes its header after it has taken the lock.
		if !entry.Type().IsRegular() || !tempFileNamePattern.MatchString(entry.Name()) || !hasBackupHeader(path) {
			continue
		}

		unlock, isLocked := tryLockFile(path)
		if isLocked {
			_ = os.Remove(path)
		}

		unlock()
	}
}

func hasBackupHeader(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()

	_, err = readVersion(bufio.NewReader(file))
	return err == nil
}
