// Package overview serves the operator's first page: what needs attention, recent activity, and the coverage of facts.
package overview

import (
	"cmp"
	"context"
	"embed"
	"time"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/scheduler"
	"github.com/shopwren/shopwren/internal/statistics"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
)

//go:embed pages messages assets
var files embed.FS

var messageCatalog = locale.Register("overview", files)

// HeartbeatStore reports when a process last ran scheduled crawls.
type HeartbeatStore interface {
	GetSchedulerHeartbeat(ctx context.Context) (time.Time, error)
}

// Dependencies are the sources of the overview, beside the sections of the operator's menu.
type Dependencies struct {
	Statistics *statistics.Service
	Scheduler  HeartbeatStore
	JobTypes   []scheduler.JobType
}

type handler struct {
	Dependencies
	admin *operator.AdminHandler
}

// Register adds the overview to server.
func Register(server *httpx.Server, admin *operator.AdminHandler, dependencies Dependencies) {
	h := handler{Dependencies: dependencies, admin: admin}
	feature := server.NewFeature(files, messageCatalog)

	admin.AddSection(operator.Section{Path: operator.OverviewPath, Title: func(r *httpx.Request) string { return feature.T(r, "title") }})
	feature.HandlePage("GET "+operator.OverviewPath, httpx.OperatorLimits, admin.RequireSession(h.showOverview))
}

type overviewView struct {
	IsSchedulerStopped bool
	Backlogs           []scheduler.Backlog
	Pending            []pendingCount

	Charts            []chart
	ActivityCountedAt time.Time

	Coverage          []coverageRow
	CoverageCountedAt time.Time
}

type pendingCount struct {
	httpx.Link
	Count int
}

func (h handler) showOverview(r *httpx.Request) error {
	var view overviewView

	for _, load := range []func(*httpx.Request, *overviewView) error{h.loadSchedulerStatus, h.loadPendingCounts, h.loadCharts, h.loadCoverage} {
		if err := load(r, &view); err != nil {
			return err
		}
	}

	return r.Render("overview", view)
}

func (h handler) loadSchedulerStatus(r *httpx.Request, view *overviewView) error {
	heartbeatAt, err := h.Scheduler.GetSchedulerHeartbeat(r.Context())
	if err != nil {
		return err
	}

	view.IsSchedulerStopped = r.Now().Sub(heartbeatAt) > scheduler.HeartbeatTimeout
	view.Backlogs, err = scheduler.CountBacklogs(r.Context(), h.JobTypes)

	return err
}

func (h handler) loadPendingCounts(r *httpx.Request, view *overviewView) error {
	for _, section := range h.admin.ListSections() {
		if section.CountPending == nil {
			continue
		}

		count, err := section.CountPending(r.Context())
		if err != nil {
			return err
		}

		link := httpx.Link{Page: section.Path, Text: section.Title(r)}
		if count > 0 {
			link.Page = cmp.Or(section.PendingPath, section.Path)
		}

		view.Pending = append(view.Pending, pendingCount{Link: link, Count: count})
	}

	return nil
}

type coverageRow struct {
	Collection string
	OfferCount int
	Shares     []coverageShare
}

type coverageShare struct {
	Fact    string
	Percent int
}

func (h handler) loadCoverage(r *httpx.Request, view *overviewView) error {
	snapshot, err := h.Statistics.GetCoverage(r.Context())
	view.CoverageCountedAt = snapshot.CountedAt

	for _, coverage := range snapshot.Value {
		// Rounding down keeps 100% for complete coverage.
		newShare := func(fact string, count int) coverageShare {
			return coverageShare{Fact: r.T("coverage." + fact), Percent: 100 * count / max(coverage.OfferCount, 1)}
		}

		view.Coverage = append(view.Coverage, coverageRow{
			Collection: cmp.Or(coverage.Collection, r.T("coverage.all")),
			OfferCount: coverage.OfferCount,
			Shares: []coverageShare{
				newShare("quantity", coverage.WithQuantity),
				newShare("category", coverage.WithCategory),
				newShare("nutrition", coverage.WithNutrition),
				newShare("match", coverage.WithMatch),
			},
		})
	}

	return err
}
