package shareddata_test

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// outcomeRecorder records how a test would have ended.
type outcomeRecorder struct {
	testing.TB
	outcome string
}

func (r *outcomeRecorder) Skipf(string, ...any) {
	r.outcome = "skipped"
	runtime.Goexit()
}

func (r *outcomeRecorder) Fatalf(string, ...any) {
	r.outcome = "failed"
	runtime.Goexit()
}

func TestMissingDataSkipsOnlyWithoutSharedDirectory(t *testing.T) {
	expectedByExistingFile := map[string]string{
		"unrelated":                "skipped",
		"shared/README.md":         "failed",
		"shared/data/other.jsonl":  "failed",
		"shared/data/labels.jsonl": "passed",
	}

	for existingFile, expected := range expectedByExistingFile {
		t.Run(existingFile, func(t *testing.T) {
			directory := t.TempDir()
			files := fstest.MapFS{"project/go.mod": {}, "project/internal/file.go": {}, existingFile: {}}
			if err := os.CopyFS(directory, files); err != nil {
				t.Fatal(err)
			}

			t.Chdir(filepath.Join(directory, "project", "internal"))
			recorder := &outcomeRecorder{TB: t, outcome: "passed"}

			var group sync.WaitGroup
			group.Go(func() { shareddata.ResolvePath(recorder, "labels.jsonl") })
			group.Wait()

			if recorder.outcome != expected {
				t.Errorf("got outcome %q, expected %q", recorder.outcome, expected)
			}
		})
	}
}
