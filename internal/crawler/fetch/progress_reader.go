package fetch

import (
	"errors"
	"io"
	"time"
)

// Once a body has started, each minProgressBytes must arrive within a timeout. A server may take long before the first
// byte, and between the parts of a feed that it generates on the fly, but no legitimate one sends a few bytes at a time.
const (
	minProgressBytes       = 1 << 10
	initialProgressTimeout = 10 * time.Second
	progressTimeout        = 30 * time.Second
)

var errBodyStalled = errors.New("response body stalled")

// progressReader records whether a body was read to EOF, and cancels the request if the body stalls.
type progressReader struct {
	io.ReadCloser
	cancel     func(cause error)
	reachedEOF bool

	timer            *time.Timer   // nil until the first byte arrives
	remainingTimeout time.Duration // only time spent in Read counts
	remainingBytes   int           // until the timeout is reset
}

func (r *progressReader) Read(buffer []byte) (int, error) {
	byteCount, err := r.readWithTimeout(buffer)
	if errors.Is(err, io.EOF) {
		r.reachedEOF = true
	}

	if r.timer == nil && byteCount > 0 {
		r.timer = time.AfterFunc(initialProgressTimeout, func() { r.cancel(errBodyStalled) })
		r.timer.Stop()
		r.remainingTimeout = initialProgressTimeout
		r.remainingBytes = minProgressBytes
	}

	r.remainingBytes -= byteCount
	if r.remainingBytes <= 0 {
		r.remainingTimeout = progressTimeout
		r.remainingBytes = minProgressBytes
	}

	return byteCount, err
}

func (r *progressReader) readWithTimeout(buffer []byte) (int, error) {
	if r.timer == nil {
		return r.ReadCloser.Read(buffer)
	}

	startedAt := time.Now()
	r.timer.Reset(r.remainingTimeout)

	defer func() {
		r.timer.Stop()
		r.remainingTimeout -= time.Since(startedAt)
	}()

	return r.ReadCloser.Read(buffer)
}
