package shopper_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const day = 24 * time.Hour

var fixedNow = webtest.Now

type fixture struct {
	*app.App
	t       testing.TB
	handler *httpx.Server
	clock   time.Time
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t testing.TB, configuration string, configureClient func(*fetch.Options)) *fixture {
	return openFixture(t, t.TempDir(), configuration, configureClient)
}

func openFixture(t testing.TB, dataDirectory, configuration string, configureClient func(*fetch.Options)) *fixture {
	settings := config.Default()
	settings.DataDirectory = dataDirectory
	settings.RateLimit = 0
	configPath := filepath.Join(settings.DataDirectory, "shopwren.toml")
	requireNoError(t, os.WriteFile(configPath, []byte(configuration), 0o600))
	requireNoError(t, settings.ReadFile(configPath))
	requireNoError(t, settings.Validate())

	f := &fixture{t: t, clock: fixedNow}

	var err error
	f.App, err = app.Open(t.Context(), &settings, app.Dependencies{
		Logger:          slog.New(slog.NewTextHandler(t.Output(), nil)),
		Clock:           func() time.Time { return f.clock },
		ConfigureClient: configureClient,
	})

	requireNoError(t, err)
	t.Cleanup(func() { f.Close() })

	f.handler = f.NewHandler()
	return f
}

func (f *fixture) deriveAndIndex() {
	requireNoError(f.t, f.UpdateDerivedData(f.t.Context()))
	requireNoError(f.t, f.Index.Sync(f.t.Context()))
}

func (f *fixture) sendGet(target string, cookies ...*http.Cookie) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, target, nil)
	response := httptest.NewRecorder()

	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}

	f.handler.ServeHTTP(response, request)
	return response
}

func (f *fixture) expectResponse(target string, status int, patterns ...string) {
	f.t.Helper()
	webtest.CheckResponse(f.t, target, f.sendGet(target), status, patterns...)
}
