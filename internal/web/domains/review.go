package domains

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
)

const (
	reviewPath       = "/operator/review"
	clustersPath     = reviewPath + "/clusters"
	importPath       = reviewPath + "/import"
	recordPathPrefix = "/operator/domains/"
	feedPath         = "/operator/warnings"

	rowsPerPage    = 50
	maxFeedEntries = 200
	maxBacklogRows = 3
	exportTimeout  = 10 * time.Minute
)

var contentTypeByExportFormat = map[string]string{
	"csv":   "text/csv; charset=utf-8",
	"jsonl": "application/jsonl",
	"json":  "application/json",
	"html":  "text/html; charset=utf-8",
}

func (h *handler) registerReviewRoutes(feature *httpx.Feature) {
	h.admin.AddSection(operator.Section{
		Path:         reviewPath,
		Order:        60,
		Title:        func(r *httpx.Request) string { return feature.T(r, "review.menu") },
		CountPending: h.countPendingDomains,
		PendingPath:  reviewPath + "?open=on&warnings=1",
	})

	exportLimits := httpx.ReadLimits
	exportLimits.Timeout = exportTimeout
	requireSession := h.admin.RequireSession
	serveClusterReport := newEvidenceHandler(h.assessor.BuildClusterEvidence)
	serveDomainReport := newEvidenceHandler(h.assessor.BuildDomainEvidence)

	feature.HandlePage("GET "+reviewPath, httpx.ReadLimits, requireSession(h.showReview))
	feature.HandlePage("POST "+reviewPath+"/watch", httpx.OperatorLimits, requireSession(h.saveWatchWords))
	feature.HandlePage("GET "+reviewPath+"/export", exportLimits, requireSession(h.exportAssessments))
	feature.HandlePage("GET "+importPath, httpx.ReadLimits, requireSession(showImportForm))
	feature.HandlePage("POST "+importPath, httpx.UploadLimits, requireSession(h.importDomains))

	feature.HandlePage("GET "+clustersPath, httpx.ReadLimits, requireSession(h.showClusters))
	feature.HandlePage("GET "+clustersPath+"/{domain}", httpx.ReadLimits, requireSession(h.showCluster))
	feature.HandlePage("POST "+clustersPath+"/{domain}", httpx.OperatorLimits, requireSession(h.reviewCluster))
	feature.HandlePage("GET "+clustersPath+"/{domain}/report", exportLimits, requireSession(serveClusterReport))

	feature.HandlePage("GET "+recordPathPrefix+"{domain}", httpx.ReadLimits, requireSession(h.showDomainRecord))
	feature.HandlePage("GET "+recordPathPrefix+"{domain}/report", httpx.ReadLimits, requireSession(serveDomainReport))
	feature.HandlePage("POST "+recordPathPrefix+"{domain}/note", httpx.OperatorLimits, requireSession(h.saveReviewNote))
	feature.HandlePage("POST "+recordPathPrefix+"{domain}/join", httpx.OperatorLimits, requireSession(h.addToCollection))
	feature.HandlePage("GET "+feedPath, httpx.ReadLimits, h.admin.RequireFeedKey(h.serveWarningFeed))
}

func (h *handler) countPendingDomains(ctx context.Context) (int, error) {
	counts, err := h.assessor.CountReviewList(ctx, assess.Filter{UnreviewedOnly: true, MinWarningCount: 1})
	return counts.MatchCount, err
}

// rowTableView is the data of the template "review-rows".
type rowTableView struct {
	formatter
	Rows        []assess.ReviewRow
	FilterQuery string
}

func newRowTableView(r *httpx.Request, rows []assess.ReviewRow) rowTableView {
	return rowTableView{language: r.Locale, Rows: rows, FilterQuery: encodeFilterQuery(r)}
}

type reviewListView struct {
	rowTableView
	Filter            assess.Filter
	Counts            assess.ReviewCounts
	KindOptions       []selectOption
	SignalOptions     []selectOption
	Backlog           assess.Backlog
	OmittedQueueCount int
	WatchWords        string

	PreviousPath, NextPath string // empty on the first and the last page
	ExportPath             string
	FeedURL                string
}

func (h *handler) showReview(r *httpx.Request) error {
	backlog, err := h.assessor.GetBacklog(r.Context())
	if err != nil {
		return err
	}

	omittedQueueCount := max(len(backlog.WaitQueues)-maxBacklogRows, 0)
	backlog.WaitQueues = backlog.WaitQueues[:len(backlog.WaitQueues)-omittedQueueCount]

	watchWords, err := h.assessor.ListWatchWords(r.Context())
	if err != nil {
		return err
	}

	filter := parseReviewFilter(r.URL.Query())

	page, err := h.assessor.GetReviewPage(r.Context(), filter, rowsPerPage)
	if err != nil {
		return err
	}

	return r.Render("review", reviewListView{
		rowTableView:      newRowTableView(r, page.Rows),
		Filter:            filter,
		Counts:            page.ReviewCounts,
		KindOptions:       buildKindOptions(r, filter),
		SignalOptions:     buildSignalOptions(r),
		Backlog:           backlog,
		OmittedQueueCount: omittedQueueCount,
		WatchWords:        strings.Join(watchWords, ", "),
		PreviousPath:      buildPagePath(r, "before", page.Previous),
		NextPath:          buildPagePath(r, "after", page.Next),
		ExportPath:        reviewPath + "/export?" + selectParameters(r.URL.Query()).Encode(),
		FeedURL:           r.BuildAbsoluteURL(r.LocalizePath(feedPath)) + "?key=" + h.admin.FeedKey(),
	})
}

func (h *handler) saveWatchWords(r *httpx.Request) error {
	storedWords, err := h.assessor.ListWatchWords(r.Context())
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(strings.Join(storedWords, ", ")); err != nil {
		return err
	}

	if err := h.assessor.SetWatchWords(r.Context(), r.PostFormValue("words")); err != nil {
		return err
	}

	return r.RedirectToFormPage(reviewPath)
}

func (h *handler) exportAssessments(r *httpx.Request) error {
	query := r.URL.Query()
	format := cmp.Or(query.Get("format"), "csv")

	header := r.Writer.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Type", contentTypeByExportFormat[format])
	header.Set("Content-Disposition", "attachment; filename=assessments."+url.PathEscape(format))

	err := h.assessor.ExportReviewList(r.Context(), r.Writer, format, parseReviewFilter(selectParameters(query)), r.Locale)
	if errors.Is(err, apperr.Invalid) {
		header.Del("Content-Disposition")
	}

	return err
}

func (h *handler) serveWarningFeed(r *httpx.Request) error {
	warnings, isCut, err := h.assessor.ListRecentWarnings(r.Context(), maxFeedEntries, r.Locale)
	if err != nil {
		return err
	}

	feed := httpx.Feed{
		ID:    r.BuildAbsoluteURL(feedPath),
		Title: r.T("review.feed"),
		Links: []httpx.FeedLink{buildFeedLink(r, reviewPath)},
	}

	if isCut {
		feed.Title = r.T("reviewer.feed_cut", "Title", feed.Title, "Number", maxFeedEntries)
	}

	for _, warning := range warnings {
		recordPath := buildRecordPath(warning.Domain)
		feed.Entries = append(feed.Entries, httpx.FeedEntry{
			ID:        fmt.Sprintf("%s#%s-%d", r.BuildAbsoluteURL(recordPath), warning.ID, warning.RaisedAt.Unix()),
			Title:     model.FormatDomainName(warning.Domain) + ": " + warning.Title,
			UpdatedAt: warning.RaisedAt,
			Link:      buildFeedLink(r, recordPath),
			Content:   warning.Evidence + "\n" + warning.Explanation,
		})
	}

	return r.SendFeed(feed)
}

func buildFeedLink(r *httpx.Request, path string) httpx.FeedLink {
	return httpx.FeedLink{Relation: "alternate", URL: r.BuildAbsoluteURL(r.LocalizePath(path))}
}
