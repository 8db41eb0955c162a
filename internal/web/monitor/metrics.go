package monitor

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/scheduler"
)

// requestMetricWindow is part of the name of the crawler_requests_5m metric.
const requestMetricWindow = 5 * time.Minute

// serveMetrics queries the database on each scrape. If that fails, it still serves the metrics of the process.
func (m *Monitor) serveMetrics(w http.ResponseWriter, r *http.Request) {
	registry := prometheus.NewRegistry()
	databaseUp := registerGauge(registry, "database_up", "1 if all database queries of this scrape succeeded.")
	databaseUp.Set(1)

	for _, collect := range []func(context.Context, *prometheus.Registry) error{
		m.collectJobMetrics,
		m.collectShopMetrics,
		m.collectRequestMetrics,
	} {
		if err := collect(r.Context(), registry); err != nil {
			databaseUp.Set(0)
		}
	}

	w.Header().Set("Cache-Control", "no-store")
	promhttp.HandlerFor(prometheus.Gatherers{m.processRegistry, registry}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func registerGaugeVec(registry *prometheus.Registry, name, help string, labels ...string) *prometheus.GaugeVec {
	gauges := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "shopwren", Name: name, Help: help}, labels)
	registry.MustRegister(gauges)

	return gauges
}

func registerGauge(registry *prometheus.Registry, name, help string) prometheus.Gauge {
	return registerGaugeVec(registry, name, help).WithLabelValues()
}

func (m *Monitor) collectJobMetrics(ctx context.Context, registry *prometheus.Registry) error {
	lastDispatchAt := m.Scheduler.LastDispatchAt()
	if !lastDispatchAt.IsZero() {
		gauge := registerGauge(registry, "last_pass_timestamp_seconds", "Time of this process's last dispatch without an error.")
		gauge.Set(float64(lastDispatchAt.Unix()))
	}

	runningJobs := registerGaugeVec(registry, "visits_running", "Jobs that are running in this process.", "kind")
	for jobType, count := range m.Scheduler.CountRunningJobs() {
		runningJobs.WithLabelValues(jobType).Set(float64(count))
	}

	backlogs, err := scheduler.CountBacklogs(ctx, m.Scheduler.JobTypes())
	if err != nil {
		return err
	}

	dueJobs := registerGaugeVec(registry, "visits_due", "Jobs that are due or running, in all processes.", "kind")
	for _, backlog := range backlogs {
		dueJobs.WithLabelValues(backlog.JobType).Set(float64(backlog.Count))
	}

	return nil
}

func (m *Monitor) collectShopMetrics(ctx context.Context, registry *prometheus.Registry) error {
	statuses, err := m.CrawlSchedule.ListShopStatuses(ctx)
	if err != nil {
		return err
	}

	shops := registerGaugeVec(registry, "shops", "Shops by state.", "state")
	for _, state := range recrawl.ListShopStates() {
		shops.WithLabelValues(string(state)).Set(0)
	}

	slowShops := registerGauge(registry, "shops_slow", "Healthy shops whose achieved interval is over 10% longer than the configured one.")

	for _, status := range statuses {
		shops.WithLabelValues(string(status.State)).Inc()

		if status.IsSlow() {
			slowShops.Inc()
		}
	}

	return nil
}

func (m *Monitor) collectRequestMetrics(ctx context.Context, registry *prometheus.Registry) error {
	const help = "Requests that all processes sent in the last five minutes. Status 0 means no response."

	counts, err := m.RequestLog.CountRequests(ctx, m.Database.Now().Add(-requestMetricWindow))
	if err != nil {
		return err
	}

	requests := registerGaugeVec(registry, "crawler_requests_5m", help, "job", "status")
	for _, count := range counts {
		requests.WithLabelValues(count.Job, strconv.Itoa(count.Status)).Set(float64(count.Count))
	}

	return nil
}
