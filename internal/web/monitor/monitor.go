// Package monitor serves the health probes and the Prometheus metrics.
package monitor

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const readinessTimeout = 3 * time.Second

// Database reports its availability and its time.
type Database interface {
	Ping(ctx context.Context) error
	Now() time.Time
}

// RequestLog counts the requests that the crawler sent.
type RequestLog interface {
	CountRequests(ctx context.Context, since time.Time) ([]crawlerstore.RequestCount, error)
}

// Dependencies are the sources of a Monitor's data.
type Dependencies struct {
	Config        *config.Config
	Database      Database
	RequestLog    RequestLog
	CrawlSchedule *recrawl.Schedule
	Scheduler     *scheduler.Scheduler
}

// Monitor serves the probes and metrics of one process.
type Monitor struct {
	Dependencies
	processRegistry  *prometheus.Registry
	requestDurations *prometheus.HistogramVec
}

// New returns a Monitor that reports version in its metrics. It starts no goroutine.
func New(dependencies Dependencies, version string) *Monitor {
	requestDurations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "shopwren_http_request_duration_seconds",
		Help:    "Duration of served HTTP requests, by route and status.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
	}, []string{"route", "status"})

	registry := prometheus.NewRegistry()
	registry.MustRegister(
		requestDurations,
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)

	buildInfo := registerGaugeVec(registry, "build_info", "Always 1, with the version as a label.", "version")
	buildInfo.WithLabelValues(version).Set(1)

	return &Monitor{Dependencies: dependencies, processRegistry: registry, requestDurations: requestDurations}
}

// ObserveRequest records the duration of a served request.
func (m *Monitor) ObserveRequest(stats httpx.RequestStats) {
	m.requestDurations.WithLabelValues(stats.Route, strconv.Itoa(stats.Status)).Observe(stats.Duration.Seconds())
}

// WrapHandler serves the probes in front of the public pages, outside their rate limits.
// There, /metrics requires the token even from loopback, because proxied requests come from there too.
func (m *Monitor) WrapHandler(pages http.Handler) http.Handler {
	probes := m.newProbeHandler(false)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/healthz", "/readyz", "/metrics":
			probes.ServeHTTP(w, r)
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

// NewStandaloneHandler serves the probes on their own listener, where /metrics requires the token only if one is set.
func (m *Monitor) NewStandaloneHandler() http.Handler { return m.newProbeHandler(true) }

func (m *Monitor) newProbeHandler(isPrivate bool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeTextResponse(w, http.StatusOK, "ok")
	})

	mux.HandleFunc("GET /readyz", m.serveReadiness)

	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		token := m.Config.MetricsToken

		switch {
		case token == "" && !isPrivate:
			writeTextResponse(w, http.StatusForbidden, "metrics are not public: set metrics_token or metrics_listen")
		case token != "" && !hasBearerToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeTextResponse(w, http.StatusUnauthorized, "send the metrics token as 'Authorization: Bearer TOKEN'")
		default:
			m.serveMetrics(w, r)
		}
	})

	return mux
}

// serveReadiness omits the error from the response, because it may contain internal host names.
func (m *Monitor) serveReadiness(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readinessTimeout)
	defer cancel()

	if err := m.Database.Ping(ctx); err != nil {
		writeTextResponse(w, http.StatusServiceUnavailable, "the database is unavailable")
		return
	}

	writeTextResponse(w, http.StatusOK, "ready")
}

func hasBearerToken(r *http.Request, token string) bool {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	actualHash := sha256.Sum256([]byte(strings.TrimSpace(credentials)))
	expectedHash := sha256.Sum256([]byte(token))

	return subtle.ConstantTimeCompare(actualHash[:], expectedHash[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func writeTextResponse(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, text) // A failed write means that the client has disconnected.
}
