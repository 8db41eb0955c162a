package httpx

import (
	"cmp"
	"maps"
	"net/http"
)

// bufferedResponse is an http.ResponseWriter that keeps a response in memory. Its JSON form is stored for an hour.
type bufferedResponse struct {
	Status  int
	Headers http.Header
	Body    []byte
}

func newBufferedResponse() *bufferedResponse { return &bufferedResponse{Headers: http.Header{}} }

func (b *bufferedResponse) Header() http.Header { return b.Headers }

func (b *bufferedResponse) WriteHeader(status int) { b.Status = cmp.Or(b.Status, status) }

func (b *bufferedResponse) Write(body []byte) (int, error) {
	b.WriteHeader(http.StatusOK)
	b.Body = append(b.Body, body...)

	return len(body), nil
}

func (b *bufferedResponse) sendTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), b.Headers)
	w.WriteHeader(cmp.Or(b.Status, http.StatusOK))

	_, _ = w.Write(b.Body) // fails only if the client has disconnected
}
