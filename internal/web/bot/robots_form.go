package bot

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// placeholderSite stands for the site of a pasted file, of which only the paths matter.
const placeholderSite = "shop.example"

// robotsForm is the data of pages/robots.html.
type robotsForm struct {
	Site          string
	IsSiteInvalid bool
	IsNotCached   bool
	PastedText    string
	RobotsFile    *fetch.Robots
	Jobs          []jobView
}

type jobView struct {
	botidentity.JobPermissions
	Token     string
	DelayText string
	Paths     []pathView
}

type pathView struct {
	botidentity.PathPermission
	DenialReason string // set for a refusal that no Disallow line explains
}

func (h handler) showRobotsPermissions(r *httpx.Request) error {
	form := robotsForm{Site: strings.TrimSpace(r.URL.Query().Get("site"))}
	if form.Site == "" {
		return r.Render("robots", form)
	}

	r.NoIndex = true

	site, err := model.ParseShopURL(form.Site)
	if err != nil {
		form.IsSiteInvalid = true
		r.Status = http.StatusBadRequest

		return r.Render("robots", form)
	}

	permissions, err := h.identity.EvaluatePermissions(r.Context(), site)
	if errors.Is(err, db.ErrNotFound) {
		form.IsNotCached = true
		return r.Render("robots", form)
	}

	if err != nil {
		return err
	}

	return h.renderPermissions(r, form, permissions)
}

// newPastedRobotsLimits allows the longest robots.txt that the crawler parses, with every byte percent-encoded.
func newPastedRobotsLimits() httpx.Limits {
	limits := httpx.FormLimits
	limits.MaxBodyBytes = 4 * policy.Robots.MaxBytes
	limits.IsStateless = true

	return limits
}

func (h handler) evaluatePastedRobots(r *httpx.Request) error {
	form := robotsForm{Site: strings.TrimSpace(r.PostFormValue("site")), PastedText: r.PostFormValue("text")}
	r.IsPrivate = true

	site, err := model.ParseShopURL(cmp.Or(form.Site, placeholderSite))
	if err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	return h.renderPermissions(r, form, h.identity.EvaluateText(form.PastedText, site))
}

func (h handler) refreshRobots(r *httpx.Request) error {
	input := r.PostFormValue("site")

	site, err := model.ParseShopURL(input)
	if err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	if err := h.identity.RefreshRobots(r.Context(), site); err != nil {
		return err
	}

	return r.Redirect("/bot/robots?site=" + url.QueryEscape(input))
}

func (h handler) renderPermissions(r *httpx.Request, form robotsForm, permissions *botidentity.Permissions) error {
	form.RobotsFile = permissions.Robots
	for _, job := range permissions.Jobs {
		form.Jobs = append(form.Jobs, h.buildJobView(r, job))
	}

	return r.Render("robots", form)
}

func (h handler) buildJobView(r *httpx.Request, job botidentity.JobPermissions) jobView {
	view := jobView{
		JobPermissions: job,
		Token:          job.Token(h.identity.Client.BotName()),
		DelayText:      formatDuration(r, job.RequestDelay),
	}

	for _, path := range job.Paths {
		view.Paths = append(view.Paths, pathView{PathPermission: path, DenialReason: h.describeRefusal(r, path.Refusal)})
	}

	return view
}

// describeRefusal returns "" if refusal is nil or caused by a Disallow line.
func (h handler) describeRefusal(r *httpx.Request, refusal *fetch.RefusalError) string {
	if refusal == nil {
		return ""
	}

	switch refusal.Reason {
	case fetch.RobotsUnavailable:
		if refusal.IsSiteDown {
			return r.T("robots.cause_down")
		}

		return r.T("robots.cause_unavailable")
	case fetch.SearchRefused:
		return "Content-Signal: search=no"
	case fetch.CrawlDelayTooLong:
		maxCrawlDelay := h.identity.Client.Policy().MaxCrawlDelay
		return r.T("robots.cause_delay", "Duration", formatDuration(r, maxCrawlDelay))
	default:
		return ""
	}
}
