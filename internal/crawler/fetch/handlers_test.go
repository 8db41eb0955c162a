package fetch_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

func generateRandomBytes(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)

	return content
}

func compressGzip(content []byte) []byte {
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	_, _ = writer.Write(content)
	_ = writer.Close()

	return compressed.Bytes()
}

// newStreamingHandler sends parts with the given Content-Encoding and without setting Content-Length.
func newStreamingHandler(encoding string, parts ...[]byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", encoding)

		for _, part := range parts {
			if _, err := w.Write(part); err != nil {
				return
			}
		}
	})
}

// newEndlessHandler repeats part until the client disconnects.
func newEndlessHandler(encoding string, part []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", encoding)

		for {
			if _, err := w.Write(part); err != nil {
				return
			}
		}
	})
}

// newSlowHandler sends 200 bytes per second for the given number of seconds.
func newSlowHandler(seconds int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for range seconds {
			fmt.Fprint(w, strings.Repeat(".", 200))
			_ = http.NewResponseController(w).Flush()

			select {
			case <-time.After(time.Second):
			case <-r.Context().Done():
				return
			}
		}

		fmt.Fprint(w, "end")
	})
}

// newStallingHandler sends prefix and then blocks until the client disconnects.
func newStallingHandler(prefix []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(w, bytes.NewReader(prefix))
		<-r.Context().Done()
	})
}

// newErrorHandler responds with status and body.
func newErrorHandler(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) })
}

func switchProtocols(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Connection", "Upgrade")
	w.Header().Set("Upgrade", "websocket")
	w.WriteHeader(http.StatusSwitchingProtocols)
	_ = http.NewResponseController(w).Flush()

	<-r.Context().Done()
}
