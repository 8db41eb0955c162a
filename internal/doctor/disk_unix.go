//go:build unix

package doctor

import "golang.org/x/sys/unix"

func getFreeBytes(directory string) (uint64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(directory, &stat); err != nil {
		return 0, err
	}

	return uint64(stat.Bavail) * uint64(stat.Bsize), nil //nolint:unconvert // The types differ between systems.
}
