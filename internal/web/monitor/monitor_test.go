package monitor_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/monitor"
)

func assertResponse(t *testing.T, handler http.Handler, path, token string, expectedStatus int, expectedText string) {
	t.Helper()

	request := httptest.NewRequest(http.MethodGet, path, nil)
	response := httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:50000" // as behind a proxy
	request.Header.Set("Authorization", "Bearer "+token)
	handler.ServeHTTP(response, request)

	if response.Code != expectedStatus || !strings.Contains(response.Body.String(), expectedText) {
		t.Errorf("%s with %q: got %d %.300s, expected %d %s", path, token, response.Code, response.Body, expectedStatus, expectedText)
	}
}

func TestHealthReadinessAndMetricsEndpoints(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		settings := config.Default()

		if _, err := store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "a.example"}}); err != nil {
			t.Fatal(err)
		}

		schedule := &recrawl.Schedule{
			Config:     &settings,
			Catalog:    store.Catalog,
			SiteStates: store.Crawler,
			Leases:     store.Scheduler,
			ChangeLog:  store.DB,
			Now:        store.DB.Now,
		}

		dependencies := monitor.Dependencies{
			Config:        &settings,
			Database:      store.DB,
			RequestLog:    store.Crawler,
			CrawlSchedule: schedule,
			Scheduler:     scheduler.New(store.Scheduler, store.DB, slog.New(slog.DiscardHandler), scheduler.Options{}),
		}

		probes := monitor.New(dependencies, "1.2")
		public := probes.WrapHandler(http.NotFoundHandler())
		private := probes.NewStandaloneHandler()
		assertResponse(t, public, "/readyz", "", http.StatusOK, "ready")
		assertResponse(t, public, "/metrics", "", http.StatusForbidden, "not public")
		assertResponse(t, private, "/metrics", "", http.StatusOK, `shopwren_shops{state="new"} 1`)

		settings.MetricsToken = "a long enough token"
		assertResponse(t, public, "/metrics", "a long enough", http.StatusUnauthorized, "Bearer")
		assertResponse(t, private, "/metrics", "", http.StatusUnauthorized, "Bearer")
		assertResponse(t, public, "/metrics", settings.MetricsToken, http.StatusOK, "shopwren_database_up 1")

		if err := store.DB.Close(); err != nil {
			t.Fatal(err)
		}

		assertResponse(t, public, "/healthz", "", http.StatusOK, "ok")
		assertResponse(t, public, "/readyz", "", http.StatusServiceUnavailable, "database")
		assertResponse(t, public, "/metrics", settings.MetricsToken, http.StatusOK, "shopwren_database_up 0")
	})
}
