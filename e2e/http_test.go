//go:build long

package e2e

import (
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
)

var wildcardPattern = regexp.MustCompile(`\{.*?\}`)

// fetchPage follows redirects, requires status 200 and returns the body.
func (f *fixture) fetchPage(pageURL string) string {
	f.Helper()

	response, err := http.Get(pageURL)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		f.Fatalf("GET %s: got %s and error %v, expected 200\n%s", pageURL, response.Status, err, body)
	}

	return string(body)
}

// sendRequest returns the response and its body, without following redirects. headers alternates names and values.
func (f *fixture) sendRequest(method, requestURL, body string, headers ...string) (http.Response, string) {
	f.Helper()

	request, err := http.NewRequestWithContext(f.Context(), method, requestURL, strings.NewReader(body))
	if err != nil {
		f.Fatal(err)
	}

	if strings.HasPrefix(body, "{") {
		request.Header.Set("Content-Type", "application/json")
	} else if body != "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}

	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}

	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()

	responseBody, err := io.ReadAll(response.Body)
	if err != nil {
		f.Fatal(err)
	}

	return *response, string(responseBody)
}

// openApp opens dataDirectory in the test's own process.
func openApp(t *testing.T, dataDirectory string) *app.App {
	settings := config.Default()
	settings.DataDirectory = dataDirectory

	if err := settings.Validate(); err != nil {
		t.Fatal(err)
	}

	application, err := app.Open(t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = application.Close() })

	return application
}

type httpRoute struct {
	method string
	path   string
}

// listRoutes returns all registered routes, with wildcardValue in place of each wildcard.
func listRoutes(t *testing.T, wildcardValue string) []httpRoute {
	const minRouteCount = 100

	handler := openApp(t, t.TempDir()).NewHandler()

	var routes []httpRoute
	for _, pattern := range handler.Patterns() {
		method, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
		routes = append(routes, httpRoute{method: method, path: wildcardPattern.ReplaceAllString(path, wildcardValue)})
	}

	if len(routes) < minRouteCount {
		t.Fatalf("got %d routes, expected at least %d", len(routes), minRouteCount)
	}

	return routes
}
