package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

// permissionDeniedFS denies access to one file. Real permissions would have no effect on tests that run as root.
type permissionDeniedFS struct{ fs.FS }

func (f permissionDeniedFS) Open(name string) (fs.File, error) {
	if name == "2.segment" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}

	return f.FS.Open(name)
}

func TestUnreadableIndexFileIsReported(t *testing.T) {
	files := fstest.MapFS{"1.segment": {}, "2.segment": {}}
	assertFinding(t, NewIndexFilesCheck(files), StatusPass, "all its files")
	assertFinding(t, NewIndexFilesCheck(os.DirFS(filepath.Join(t.TempDir(), "not made yet"))), StatusPass, "all its files")
	assertFinding(t, NewIndexFilesCheck(permissionDeniedFS{files}), StatusFail, "2.segment: permission denied")
}
