package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

const (
	megabyte = 1_000_000
	gigabyte = 1000 * megabyte

	lowFreeBytes      = gigabyte
	criticalFreeBytes = 100 * megabyte
)

// NewDiskCheck checks the free space for directory, which does not have to exist yet.
func NewDiskCheck(directory string) Check {
	return Check{Name: "disk", Run: func(context.Context) (Finding, error) {
		path := directory
		freeBytes, err := getFreeBytes(path)

		for errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
			freeBytes, err = getFreeBytes(path)
		}

		if err != nil {
			return Finding{}, fmt.Errorf("get free space of %s: %w", path, err)
		}

		return evaluateFreeSpace(directory, freeBytes), nil
	}}
}

func evaluateFreeSpace(directory string, freeBytes uint64) Finding {
	const remedy = "free some space or move the directory; a shorter retention.requests slows its growth"

	if freeBytes >= lowFreeBytes {
		return newPass("%.1f GB are free for %s", float64(freeBytes)/gigabyte, directory)
	}

	message := fmt.Sprintf("only %d MB are free for %s", freeBytes/megabyte, directory)
	if freeBytes < criticalFreeBytes {
		return newFailure(message, remedy)
	}

	return newWarning(message, remedy)
}
