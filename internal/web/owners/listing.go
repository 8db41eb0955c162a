package owners

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const requestsPerPage = 100

func (a *MemberArea) registerListingRoutes() {
	a.AddTab(a.feature, "", "listing.title")
	a.HandlePage(a.feature, "GET ", httpx.ReadLimits, a.showListing)
	a.HandlePage(a.feature, "POST ", httpx.FormLimits, a.updateListing)

	a.AddTab(a.feature, "/requests", "requests.title")
	a.HandlePage(a.feature, "GET /requests", httpx.ReadLimits, a.showRequests)
}

// listingForm holds the stored values of the settings form.
type listingForm struct {
	Description  string
	RequestDelay string
	FeedURL      string
}

type listingView struct {
	MemberSession
	Settings ownership.Settings
	Form     listingForm
	Saved    bool

	CrawlReasonText string // translated

	MinDelaySeconds      int
	MaxDelaySeconds      int
	MaxDescriptionLength int
	MaxFeedURLLength     int
}

func (a *MemberArea) buildListingView(r *httpx.Request, session MemberSession) (listingView, error) {
	settings, err := a.service.GetSettings(r.Context(), session.Member)
	if err != nil {
		return listingView{}, err
	}

	form := listingForm{Description: settings.Description, FeedURL: settings.FeedURL()}
	if settings.RequestDelay > 0 {
		form.RequestDelay = strconv.Itoa(int(settings.RequestDelay.Seconds()))
	}

	minDelaySeconds, maxDelaySeconds := a.service.RequestDelayRange()

	return listingView{
		MemberSession:        session,
		Settings:             settings,
		Form:                 form,
		MinDelaySeconds:      minDelaySeconds,
		MaxDelaySeconds:      maxDelaySeconds,
		MaxDescriptionLength: ownership.MaxDescriptionLength,
		MaxFeedURLLength:     ownership.MaxFeedURLLength,
	}, nil
}

func (a *MemberArea) showListing(r *httpx.Request, session MemberSession) error {
	view, err := a.buildListingView(r, session)
	if err != nil {
		return err
	}

	if shop := view.Settings.Shop; shop != nil {
		view.CrawlReasonText = diagnostics.TranslateReasons(r.Locale, diagnostics.RemoveOperatorAdvice(shop.LastCrawl.Reason))
	}

	view.Saved = r.URL.Query().Has("saved")

	return r.Render("listing", view)
}

func (a *MemberArea) updateListing(r *httpx.Request, session MemberSession) error {
	stored, err := a.buildListingView(r, session)
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(stored.Form); err != nil {
		return err
	}

	delayText := cmp.Or(strings.TrimSpace(r.PostFormValue("pace")), "0")

	delaySeconds, err := strconv.Atoi(delayText)
	if err != nil {
		return apperr.Invalid.Errorf("the pause must be a whole number of seconds")
	}

	update := ownership.SettingsUpdate{RequestDelaySeconds: &delaySeconds}

	// The form has these two fields only if the domain is in the catalog.
	if r.PostForm.Has("description") {
		update.Description = new(r.PostFormValue("description"))
		update.FeedURL = new(r.PostFormValue("feed"))
	}

	if err := a.service.UpdateSettings(r.Context(), session.Member, update); err != nil {
		return err
	}

	return r.Redirect(session.BuildPath("?saved"))
}

// isValidationError reports whether the member can resolve err by correcting the submitted form.
func isValidationError(err error) bool {
	return errors.Is(err, apperr.Invalid) || errors.Is(err, apperr.Conflict)
}

type requestsView struct {
	MemberSession
	Requests      []crawlerstore.LoggedRequest
	NextCursor    time.Time
	RetentionDays int
}

func (a *MemberArea) showRequests(r *httpx.Request, session MemberSession) error {
	// A missing or invalid cursor yields the zero time, which selects the newest requests.
	before, _ := time.Parse(time.RFC3339, r.URL.Query().Get("before"))

	requests, nextCursor, err := a.service.ListRequests(r.Context(), session.Member, before, requestsPerPage)
	if err != nil {
		return err
	}

	return r.Render("requests", requestsView{
		MemberSession: session,
		Requests:      requests,
		NextCursor:    nextCursor,
		RetentionDays: countWholeDays(a.requestLogRetention),
	})
}
