// Package webtest serves all routes of an installation whose files a test provides.
package webtest

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// ConfigFileName is the key of the configuration in Files.
const ConfigFileName = "shopwren.toml"

// Now is the time at which every installation's clock starts.
var Now = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

// Files are contents by their path, relative to the configuration file.
type Files map[string]string

// Installation is an open App with its handler.
type Installation struct {
	*app.App
	Handler *httpx.Server
	t       testing.TB
	clock   *time.Time
	cookies []*http.Cookie // of the operator
}

// Open writes files to a temporary directory, and opens an installation on an empty database.
func Open(t testing.TB, files Files) *Installation {
	t.Helper()
	return OpenWithClient(t, files, nil)
}

// OpenWithClient is like Open, and passes the options of the fetch client to configureClient.
func OpenWithClient(t testing.TB, files Files, configureClient func(*fetch.Options)) *Installation {
	t.Helper()

	directory := t.TempDir()
	for name, content := range files {
		path := filepath.Join(directory, name)
		storetest.RequireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		storetest.RequireNoError(t, os.WriteFile(path, []byte(content), 0o600))
	}

	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	settings.RateLimit = 0
	storetest.RequireNoError(t, settings.ReadFile(filepath.Join(directory, ConfigFileName)))
	storetest.RequireNoError(t, settings.Validate())

	clock := Now
	dependencies := app.Dependencies{Logger: slog.New(slog.NewTextHandler(t.Output(), nil)), Clock: func() time.Time { return clock }}
	dependencies.ConfigureClient = configureClient

	application, err := app.Open(t.Context(), &settings, dependencies)
	storetest.RequireNoError(t, err)
	t.Cleanup(func() { storetest.RequireNoError(t, application.Close()) })

	return &Installation{App: application, Handler: application.NewHandler(), t: t, clock: &clock}
}

// AdvanceClock moves the clock, and returns the new time. No request may be in progress.
func (i *Installation) AdvanceClock(duration time.Duration) time.Time {
	*i.clock = i.clock.Add(duration)
	return *i.clock
}

// SendRequest returns the response to request.
func (i *Installation) SendRequest(request *http.Request) *httptest.ResponseRecorder {
	for _, cookie := range i.cookies {
		request.AddCookie(cookie)
	}

	response := httptest.NewRecorder()
	i.Handler.ServeHTTP(response, request)

	return response
}

// SendGet returns the response for target, a path or an absolute URL.
func (i *Installation) SendGet(target string) *httptest.ResponseRecorder {
	return i.SendRequest(httptest.NewRequestWithContext(i.t.Context(), http.MethodGet, target, nil))
}

// ExpectResponse requests target and passes the response to CheckResponse.
func (i *Installation) ExpectResponse(target string, status int, patterns ...string) {
	i.t.Helper()
	CheckResponse(i.t, target, i.SendGet(target), status, patterns...)
}

// CheckResponse checks the status, and that the body matches each pattern. A pattern that starts with ! must not match.
func CheckResponse(t testing.TB, target string, response *httptest.ResponseRecorder, status int, patterns ...string) {
	t.Helper()

	if response.Code != status {
		t.Errorf("%s: got status %d, expected %d", target, response.Code, status)
	}

	body := strings.ReplaceAll(response.Body.String(), "\u00a0", " ")
	for _, pattern := range patterns {
		expression, isNegated := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?s)"+expression).MatchString(body) == isNegated {
			t.Errorf("%s: the body does not satisfy %s", target, pattern)
		}
	}
}

// ExpectRedirect checks the status and the Location header.
func (i *Installation) ExpectRedirect(target string, status int, location string) {
	i.t.Helper()

	response := i.SendGet(target)
	if actual := response.Header().Get("Location"); response.Code != status || actual != location {
		i.t.Errorf("%s: got %d to %q, expected %d to %q", target, response.Code, actual, status, location)
	}
}

// ExpectLoadError checks that the sites of files fail to load, with an error that matches pattern.
func ExpectLoadError(t testing.TB, files Files, pattern string) {
	t.Helper()

	err := Open(t, files).Handler.LoadSites()
	if err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("got error %v, expected it to match %s", err, pattern)
	}
}
