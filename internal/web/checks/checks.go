// Package checks serves the site check pages: the public form and reports, and an organization's monitoring page.
package checks

import (
	"embed"
	"errors"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/owners"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("checks", files)

const formPath = "/checks"

type handler struct {
	checker *check.Checker
	monitor *check.Monitor
}

// Register adds the pages for visitors and for members.
func Register(server *httpx.Server, memberArea *owners.MemberArea, monitor *check.Monitor) {
	h := handler{checker: monitor.Checker, monitor: monitor}
	feature := server.NewFeature(files, messageCatalog)
	h.registerMonitoringRoutes(feature, memberArea)

	feature.AddOptionalMenuLink(httpx.FooterMenu, formPath, "form.title", config.ChecksLink)
	feature.HandlePage("GET "+formPath, httpx.ReadLimits, showForm)
	feature.HandlePage("GET "+formPath+"/{id}", httpx.ReadLimits, h.showCheck)

	// A second click joins the running check. A stored response would pass off an old report as a new one.
	startLimits := httpx.ExpensiveLimits
	startLimits.IsStateless = true
	feature.HandlePage("POST "+formPath, startLimits, h.startCheck)
}

type checkForm struct {
	Domain       string
	ErrorMessage string
	Groups       []check.Group
}

func showForm(r *httpx.Request) error {
	return r.Render("form", checkForm{Domain: r.URL.Query().Get("domain"), Groups: check.ListGroups()})
}

func (h handler) startCheck(r *httpx.Request) error {
	started, err := h.checker.StartCheck(r.Context(), r.PostFormValue("domain"))
	if err != nil {
		return err
	}

	if started.IsReused {
		return r.Redirect(check.BuildReportPath(started.ID) + "?reused")
	}

	return r.Redirect(check.BuildReportPath(started.ID))
}

// renderFormError renders the form with the reason why the check of domain has no report. It returns any other err unchanged.
func renderFormError(r *httpx.Request, domain string, err error) error {
	if _, isPublic := errors.AsType[*apperr.Error](err); !isPublic || errors.Is(err, apperr.NotFound) {
		return err
	}

	r.Status = httpx.MapErrorToStatus(err)
	r.IsPrivate = true

	return r.Render("form", checkForm{Domain: domain, ErrorMessage: r.LocalizeError(err), Groups: check.ListGroups()})
}

func (h handler) showCheck(r *httpx.Request) error {
	progress, err := h.checker.GetProgress(r.Context(), r.PathValue("id"))
	if err != nil {
		return renderFormError(r, progress.Domain, err)
	}

	r.NoIndex = true
	if progress.Report != nil {
		view := newReportView(progress.Report)
		view.IsReused = r.URL.Query().Has("reused")

		return r.Render("report", view)
	}

	r.IsPrivate = true
	r.Writer.Header().Set("Refresh", "1")

	return r.Render("progress", progress)
}

type reportView struct {
	*check.Report
	IsReused       bool // the visitor asked for a new check
	StatusCounts   []statusCount
	FailedFindings []rules.Finding
	Groups         []groupView
}

type statusCount struct {
	Status rules.Status
	Count  int
}

type groupView struct {
	Name     string
	Findings []rules.Finding
}

func newReportView(report *check.Report) reportView {
	view := reportView{Report: report}
	for _, status := range []rules.Status{rules.Pass, rules.Warn, rules.Fail, rules.NotChecked} {
		view.StatusCounts = append(view.StatusCounts, statusCount{Status: status, Count: report.CountByStatus(status)})
	}

	for _, group := range check.ListGroups() {
		var findings []rules.Finding
		for _, id := range group.IDs {
			finding := report.GetFinding(id)
			findings = append(findings, finding)

			if finding.Status == rules.Fail {
				view.FailedFindings = append(view.FailedFindings, finding)
			}
		}

		view.Groups = append(view.Groups, groupView{Name: group.Name, Findings: findings})
	}

	return view
}
