package fakeweb

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A handlerOverride serves matching requests instead of the site's handler.
type handlerOverride struct {
	path           string
	query          url.Values
	remainingCount int
	handler        http.Handler
}

const unlimitedCount = -1

// Override routes every request that matches pattern to handler, until [Site.ClearFailures] is called. A pattern is a
// path that may end in "*", optionally followed by required query parameters, such as "/products.json?page=2".
// If several overrides match, the most recent one applies.
func (s *Site) Override(pattern string, handler http.Handler) {
	s.OverrideTimes(pattern, unlimitedCount, handler)
}

// OverrideNext routes the next count requests to handler, regardless of their path.
func (s *Site) OverrideNext(count int, handler http.Handler) { s.OverrideTimes("*", count, handler) }

// OverrideTimes is like [Site.Override], but applies only to the next count matching requests.
func (s *Site) OverrideTimes(pattern string, count int, handler http.Handler) {
	path, rawQuery, _ := strings.Cut(pattern, "?")
	query := must(url.ParseQuery(rawQuery))

	s.mu.Lock()
	defer s.mu.Unlock()

	s.overrides = append(s.overrides, &handlerOverride{path: path, query: query, remainingCount: count, handler: handler})
}

// SetRobots serves text as robots.txt instead of the handler's own.
func (s *Site) SetRobots(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.robotsHandler = Text(text)
}

// SetDown starts or ends an outage. During an outage, [Web.MapPort] returns a closed port, and requests on new or
// existing connections are dropped without a response.
func (s *Site) SetDown(down bool) { s.down.Store(down) }

// ClearFailures ends an outage and removes all overrides. It keeps the robots.txt set by [Site.SetRobots].
func (s *Site) ClearFailures() {
	s.SetDown(false)

	s.mu.Lock()
	defer s.mu.Unlock()

	s.overrides = nil
}

func (s *Site) selectHandler(request *http.Request) http.Handler {
	if s.down.Load() {
		return Disconnect()
	}

	s.mu.Lock()
	defer s.mu.Unlock()

	for _, override := range slices.Backward(s.overrides) {
		if override.remainingCount != 0 && override.matches(request.URL) {
			override.remainingCount = max(override.remainingCount-1, unlimitedCount)
			return override.handler
		}
	}

	if s.robotsHandler != nil && request.URL.Path == robotsPath {
		return s.robotsHandler
	}

	return s.handler
}

func (o *handlerOverride) matches(target *url.URL) bool {
	for name := range o.query {
		if target.Query().Get(name) != o.query.Get(name) {
			return false
		}
	}

	if prefix, hasWildcard := strings.CutSuffix(o.path, "*"); hasWildcard {
		return strings.HasPrefix(target.Path, prefix)
	}

	return target.Path == o.path
}
