// Package cputime attributes CPU time to the request that caused it. Unlike elapsed time, it excludes waits for
// the network, the database and other goroutines, so a busy server does not overcharge a client.
package cputime

import (
	"context"
	"runtime"
	"time"
)

// A Recorder receives measured CPU time. It must be safe for concurrent use.
type Recorder func(time.Duration)

type recorderKey struct{}

// WithRecorder returns a context that carries recorder.
func WithRecorder(ctx context.Context, recorder Recorder) context.Context {
	return context.WithValue(ctx, recorderKey{}, recorder)
}

// GetRecorder returns the recorder of ctx, or nil.
func GetRecorder(ctx context.Context) Recorder {
	recorder, _ := ctx.Value(recorderKey{}).(Recorder)
	return recorder
}

// Measure runs work and records the CPU time of the calling goroutine, also if work panics.
// Goroutines that work starts must call Measure themselves. A nil Recorder only runs work.
func (r Recorder) Measure(work func()) {
	if r == nil {
		work()
		return
	}

	// The operating system counts CPU time per thread, so the goroutine needs a thread of its own.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	start := readThreadTime()
	defer func() { r(readThreadTime() - start) }()

	work()
}
