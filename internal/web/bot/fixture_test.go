package bot_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

const day = 24 * time.Hour

// fixture holds an application at bot.example, and a shop that it can crawl.
type fixture struct {
	*app.App
	t                *testing.T
	web              *fakeweb.Web
	shopSite         *fakeweb.Site
	handler          http.Handler
	clockOffsetNanos atomic.Int64
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadConfig(t *testing.T, configTOML string) *config.Config {
	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	settings.RateLimit = 0
	settings.PublicURL = "https://bot.example"
	settings.ContactEmail = "crawler@bot.example"

	configFile := filepath.Join(settings.DataDirectory, "shopwren.toml")
	requireNoError(t, os.WriteFile(configFile, []byte(configTOML), 0o600))
	requireNoError(t, settings.ReadFile(configFile))
	requireNoError(t, settings.Validate())

	return &settings
}

func newFixture(t *testing.T, configTOML string, override func(*fetch.Options)) *fixture {
	f := &fixture{t: t, web: fakeweb.NewInMemory()}
	t.Cleanup(f.web.Close)

	f.shopSite = f.web.AddSite("shop.example", fakeweb.HTML("Tea"))

	var err error
	f.App, err = app.Open(t.Context(), loadConfig(t, configTOML), app.Dependencies{
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Clock:  func() time.Time { return time.Now().Add(time.Duration(f.clockOffsetNanos.Load())) },
		ConfigureClient: func(options *fetch.Options) {
			fakeWebOptions := fetchtest.NewOptions(f.web)
			options.AllowedNetworks = fakeWebOptions.AllowedNetworks
			options.ResolverAddress = fakeWebOptions.ResolverAddress
			options.RootCAs = fakeWebOptions.RootCAs
			options.MapPort = fakeWebOptions.MapPort
			options.Dial = fakeWebOptions.Dial
			override(options)
		},
	})

	requireNoError(t, err)
	t.Cleanup(func() { f.Close() })

	f.handler = f.NewHandler()
	return f
}

func (f *fixture) advanceClock(duration time.Duration) { f.clockOffsetNanos.Add(int64(duration)) }

// crawlPath fetches path from the shop, and returns the request as the shop received it.
func (f *fixture) crawlPath(path string) fakeweb.Request {
	f.t.Helper()
	session := f.FetchClient.OpenSession(f.FetchClient.Policy().Catalog, "shop.example", fetch.SessionOptions{})
	defer session.Close()

	pageURL := &url.URL{Scheme: "https", Host: "shop.example", Path: path}
	_, err := session.Get(f.t.Context(), pageURL, policy.HTML)
	requireNoError(f.t, err)

	requests := f.shopSite.Requests()
	return requests[len(requests)-1]
}

func formatRawRequest(request fakeweb.Request) string {
	var text strings.Builder
	fmt.Fprintf(&text, "GET %s HTTP/1.1\r\nHost: %s\r\n", request.Target, request.Authority)
	_ = request.Header.Write(&text)

	return text.String()
}

// sendGet requests target, a URL or a path on bot.example. An optional header is given as a name and a value.
func (f *fixture) sendGet(target string, header ...string) *httptest.ResponseRecorder {
	if strings.HasPrefix(target, "/") {
		target = "https://bot.example" + target
	}

	request := httptest.NewRequest(http.MethodGet, target, nil)
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}

	return f.sendRequest(request)
}

func (f *fixture) submitVerifyForm(requestText, site string) *httptest.ResponseRecorder {
	return f.sendForm("/en/bot/verify", url.Values{"request": {requestText}, "site": {site}, "_key": {"1"}, "_page": {"/bot/verify"}})
}

func (f *fixture) sendForm(path string, form url.Values) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "https://bot.example"+path, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	return f.sendRequest(request)
}

func (f *fixture) sendRequest(request *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, request)

	return response
}

// assertResponse checks the status, and that the body contains each of substrings. A leading "!" negates the check.
func (f *fixture) assertResponse(response *httptest.ResponseRecorder, expectedStatus int, substrings ...string) {
	f.t.Helper()

	if response.Code != expectedStatus {
		f.t.Errorf("got status %d, expected %d", response.Code, expectedStatus)
	}

	for _, substring := range substrings {
		substring, isNegated := strings.CutPrefix(substring, "!")

		found := strings.Contains(response.Body.String(), substring)
		if found == isNegated {
			f.t.Errorf("body contains %q: got %t, expected %t", substring, found, !isNegated)
		}
	}
}
