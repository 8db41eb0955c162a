package homepage

import (
	"runtime"
	"strings"
	"sync"
	"testing"
)

// fatalRecorder is a testing.TB that records a fatal failure. Like testing.T, it exits the goroutine on a failure or skip.
type fatalRecorder struct {
	testing.TB
	hasFailed bool
}

func (r *fatalRecorder) Fatalf(string, ...any) {
	r.hasFailed = true
	runtime.Goexit()
}

func (r *fatalRecorder) Skip(...any) { runtime.Goexit() }

func TestParseDocumentFailsOnParseError(t *testing.T) {
	tooDeepHTML := strings.Repeat("<div>", 1000)
	recorder := &fatalRecorder{TB: t}

	var group sync.WaitGroup
	group.Go(func() { parseDocument(recorder, tooDeepHTML) })
	group.Wait()

	if !recorder.hasFailed {
		t.Error("parseDocument did not fail the test for HTML that exceeds the depth limit")
	}
}
