// Package profiles serves an organization's public profile page, and the page on which its members review it.
package profiles

import (
	"cmp"
	"embed"
	"errors"
	"regexp"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/thumbnail"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/ownership/profile"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/owners"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("profiles", files)

type handler struct {
	service *profile.Service
	checker *check.Checker
}

// Register registers the public profile page and the review page.
func Register(server *httpx.Server, memberArea *owners.MemberArea, service *profile.Service, checker *check.Checker) {
	h := handler{service: service, checker: checker}
	feature := server.NewFeature(files, messageCatalog)

	h.registerReviewRoutes(feature, memberArea)
	feature.HandlePage("GET /profile/{domain}", httpx.ReadLimits, h.showPublicProfile)
	server.Handle("GET /profile/{domain}/logo", httpx.StaticLimits, h.serveLogo)
}

func (h handler) serveLogo(r *httpx.Request) error {
	image, err := h.service.GetLogo(r.Context(), r.PathValue("domain"))
	if err != nil {
		return err
	}

	return sendImage(r, image, "public, max-age=3600")
}

func sendImage(r *httpx.Request, image []byte, cacheControl string) error {
	r.Writer.Header().Set("Cache-Control", cacheControl)
	return r.SendBody(thumbnail.ContentType, image)
}

type publicProfileView struct {
	profile.Profile
	Title            string
	JSONLD           map[string]any
	FormattedPhone   string
	OpeningHoursRows []openingHoursRow
	SocialAccounts   []socialAccount
	Check            *check.Report // nil if the site has no check
}

type (
	openingHoursRow struct{ Days, Times string }
	socialAccount   struct{ Network, URL string }
)

func (h handler) showPublicProfile(r *httpx.Request) error {
	publicProfile, err := h.service.GetPublicProfile(r.Context(), r.PathValue("domain"))
	if err != nil {
		return err
	}

	report, err := h.checker.GetLatestReport(r.Context(), publicProfile.Domain)
	if err != nil && !errors.Is(err, apperr.NotFound) {
		return err
	}

	view := publicProfileView{
		Profile:          publicProfile,
		Title:            cmp.Or(publicProfile.Value(extract.FieldName), publicProfile.Value(extract.FieldLegalName), publicProfile.Domain),
		JSONLD:           publicProfile.BuildJSONLD(r.BuildAbsoluteURL("")),
		FormattedPhone:   formatPhone(publicProfile.Value(extract.FieldPhone)),
		OpeningHoursRows: formatOpeningHours(r, publicProfile.OpeningHours()),
		Check:            report,
	}

	for _, accountURL := range publicProfile.Values(extract.FieldSocialProfile) {
		view.SocialAccounts = append(view.SocialAccounts, socialAccount{Network: extract.LookupNetworkName(accountURL), URL: accountURL})
	}

	r.NoIndex = publicProfile.IsEmpty()
	r.CanonicalPath = profile.BuildPagePath(publicProfile.Domain)

	return r.Render("public", view)
}

func formatPhone(e164 string) string {
	number, err := phonenumbers.Parse(e164, "")
	if err != nil {
		return e164
	}

	return phonenumbers.Format(number, phonenumbers.INTERNATIONAL)
}

var dayCodePattern = regexp.MustCompile(`[A-Z][a-z]`)

// formatOpeningHours localizes opening hours in schema.org format. It merges consecutive entries with the same days into one row.
func formatOpeningHours(r *httpx.Request, hours []string) []openingHoursRow {
	translateDay := func(dayCode string) string { return r.T("day." + strings.ToLower(dayCode)) }

	var rows []openingHoursRow
	for _, entry := range hours {
		entry = strings.ReplaceAll(entry, "-", "–")
		days, times, _ := strings.Cut(entry, " ")
		days = strings.ReplaceAll(days, ",", ", ")
		days = dayCodePattern.ReplaceAllStringFunc(days, translateDay)

		lastIndex := len(rows) - 1
		if lastIndex >= 0 && rows[lastIndex].Days == days {
			rows[lastIndex].Times += ", " + times
		} else {
			rows = append(rows, openingHoursRow{Days: days, Times: times})
		}
	}

	return rows
}
