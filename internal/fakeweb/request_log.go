package fakeweb

import (
	"cmp"
	"net/http"
	"strings"
	"sync"
	"time"
)

// A Request is an entry of the request log, as observed by the server.
type Request struct {
	Scheme string
	// Host is lowercase and has no port; Authority is the unmodified Host header.
	Host, Authority string
	Method          string
	Path            string
	// Target is the unmodified request target: the path and the query.
	Target string
	Header http.Header
	// ConnectionID identifies the connection within the Web, starting at 1.
	ConnectionID int64
	// StartedAt is when the server received the request headers. EndedAt is recorded just before the last write, so the
	// client cannot have received the last byte earlier.
	StartedAt, EndedAt time.Time
	// Status is 0 until the response starts, and remains 0 if the connection is closed without a response.
	Status int
	// RetryAfter is the Retry-After (or WooCommerce's RateLimit-Retry-After) response header; Location is the redirect target.
	RetryAfter, Location string

	// robotsBody is the response body if it may be a robots.txt, which includes the target of a redirect.
	robotsBody []byte
}

// URL returns the requested URL.
func (r Request) URL() string { return r.Scheme + "://" + r.Authority + r.Target }

// A Log is a list of requests, ordered by start time.
type Log []Request

// Targets returns the path and query of each request.
func (l Log) Targets() []string {
	targets := make([]string, len(l))
	for i := range l {
		targets[i] = l[i].Target
	}

	return targets
}

// CountPath returns the number of requests for path, with any query.
func (l Log) CountPath(path string) int {
	count := 0
	for i := range l {
		if l[i].Path == path {
			count++
		}
	}

	return count
}

// CountStatus returns the number of responses with status.
func (l Log) CountStatus(status int) int {
	count := 0
	for i := range l {
		if l[i].Status == status {
			count++
		}
	}

	return count
}

// Requests returns a copy of the request log, including in-flight requests.
func (w *Web) Requests() Log { return w.log.filterRequests(func(*Request) bool { return true }) }

// ClearLog deletes all logged requests, including the robots.txt responses that [Web.FindViolations] depends on.
func (w *Web) ClearLog() {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()

	w.log.requests = nil
}

type connectionIDKey struct{}

type requestLog struct {
	mu       sync.Mutex
	requests []*Request
}

func (l *requestLog) filterRequests(matches func(*Request) bool) Log {
	l.mu.Lock()
	defer l.mu.Unlock()

	var requests Log
	for _, request := range l.requests {
		if matches(request) {
			requests = append(requests, *request)
		}
	}

	return requests
}

func (l *requestLog) startRecording(response http.ResponseWriter, request *http.Request) *responseRecorder {
	entry := &Request{
		Scheme:    "https",
		Host:      normalizeHost(request.Host),
		Authority: request.Host,
		Method:    request.Method,
		Path:      request.URL.Path,
		Target:    request.RequestURI,
		Header:    request.Header,
	}

	if request.TLS == nil {
		entry.Scheme = "http"
	}

	entry.ConnectionID, _ = request.Context().Value(connectionIDKey{}).(int64)

	l.mu.Lock()
	defer l.mu.Unlock()

	entry.StartedAt = time.Now()
	entry.EndedAt = entry.StartedAt
	l.requests = append(l.requests, entry)

	return &responseRecorder{ResponseWriter: response, log: l, entry: entry, request: request}
}

// A responseRecorder updates a log entry before each write to the client.
type responseRecorder struct {
	http.ResponseWriter
	log     *requestLog
	entry   *Request
	request *http.Request
}

func (r *responseRecorder) WriteHeader(status int) {
	r.updateEntry(status, nil)
	r.ResponseWriter.WriteHeader(status)
}

func (r *responseRecorder) Write(content []byte) (int, error) {
	r.updateEntry(http.StatusOK, content)
	return r.ResponseWriter.Write(content)
}

func (r *responseRecorder) Flush() {
	r.updateEntry(http.StatusOK, nil)
	_ = http.NewResponseController(r.ResponseWriter).Flush()
}

func (r *responseRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// finishRecording must be deferred. It logs status 200 for a handler that returned without writing, and status 0 for
// one that panicked before writing.
func (r *responseRecorder) finishRecording() {
	if panicValue := recover(); panicValue != nil {
		if r.entry.Status == 0 {
			r.updateEntry(0, nil)
		}

		panic(panicValue)
	}

	if r.entry.Status == 0 {
		r.updateEntry(http.StatusOK, nil)
	}
}

func (r *responseRecorder) updateEntry(status int, content []byte) {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()

	if r.request.Context().Err() != nil {
		return // The client has disconnected and receives nothing more.
	}

	entry := r.entry
	header := r.Header()
	entry.EndedAt = time.Now()

	if entry.Status < http.StatusOK {
		entry.Status = status
		entry.Location = header.Get("Location")
		entry.RetryAfter = cmp.Or(header.Get("Retry-After"), header.Get("RateLimit-Retry-After"))
	}

	mayBeRobots := entry.Path == robotsPath || strings.HasPrefix(header.Get("Content-Type"), "text/plain")
	if mayBeRobots && entry.Status == http.StatusOK && header.Get("Content-Encoding") == "" {
		byteCount := min(len(content), maxRobotsBytes-len(entry.robotsBody))
		entry.robotsBody = append(entry.robotsBody, content[:byteCount]...)
	}
}
