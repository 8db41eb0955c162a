// Package owners serves the pages for domain owners: opt-out, claim, sign-in and the member area.
//
// Another feature adds a page to the member area as follows:
//
//	area.AddTab(feature, "/profile", "profile.link")
//	area.HandlePage(feature, "GET /profile", httpx.ReadLimits, func(r *httpx.Request, session owners.MemberSession) error {
//		return r.Render("profile", session) // the "main" template starts with {{.HeaderHTML}}, followed by an <h2>
//	})
//
// The page is served at /organisation/{shop}/profile, and only to members of that domain's organization.
package owners

import (
	"embed"
	"errors"
	"html/template"
	"net/url"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

//go:embed pages parts messages
var files embed.FS

var messageCatalog = locale.Register("owners", files)

const (
	signInPath       = "/organisation"
	memberPathPrefix = "/organisation/{shop}"
)

// MemberArea serves the pages that require membership in an organization.
type MemberArea struct {
	service             *ownership.Service
	feature             *httpx.Feature
	tabs                []navigationTab
	contactEmail        string
	requestLogRetention time.Duration
}

type navigationTab struct {
	feature   *httpx.Feature
	path      string
	messageID string
}

// MemberSession is the authenticated member of a request to the member area.
type MemberSession struct {
	ownership.Member
	HeaderHTML template.HTML // the <h1> and the navigation
}

// BuildPath calls BuildMemberPath with the member's domain.
func (s MemberSession) BuildPath(pagePath string) string { return BuildMemberPath(s.Domain, pagePath) }

// BuildMemberPath returns the path of a page in domain's member area, without a language prefix.
// pagePath is relative to the area, such as "/members", or "" for its start page.
func BuildMemberPath(domain, pagePath string) string {
	return signInPath + "/" + url.PathEscape(domain) + pagePath
}

// Register registers the pages for domain owners and returns the member area.
func Register(server *httpx.Server, service *ownership.Service) *MemberArea {
	area := &MemberArea{
		service:             service,
		feature:             server.NewFeature(files, messageCatalog),
		contactEmail:        server.Config.ContactEmail,
		requestLogRetention: server.Config.Retention.Requests.Duration,
	}

	area.feature.AddMenuLink(httpx.FooterMenu, signInPath, "sign_in.link")
	area.feature.HandlePage("GET "+signInPath, httpx.ReadLimits, area.showSignIn)
	area.feature.HandlePage("POST "+signInPath, httpx.FormLimits, area.signIn)
	area.feature.HandlePage("POST /organisation/sign-out", httpx.FormLimits, area.signOut)

	proofHandler{MemberArea: area, purpose: ownership.PurposeOptOut}.registerRoutes()
	proofHandler{MemberArea: area, purpose: ownership.PurposeClaim}.registerRoutes()
	area.registerListingRoutes()
	area.registerMemberRoutes()

	return area
}

// AddTab adds a page to the area's navigation. messageID identifies its label among the messages of feature.
func (a *MemberArea) AddTab(feature *httpx.Feature, pagePath, messageID string) {
	a.tabs = append(a.tabs, navigationTab{feature: feature, path: pagePath, messageID: messageID})
}

// HandlePage registers a page of feature under /organisation/{shop}. A client that is not
// signed in to that organization gets the sign-in page.
func (a *MemberArea) HandlePage(
	feature *httpx.Feature, pattern string, limits httpx.Limits, handle func(*httpx.Request, MemberSession) error,
) {
	prefixedPattern := strings.Replace(pattern, " ", " "+memberPathPrefix, 1)

	feature.HandlePage(prefixedPattern, limits, func(r *httpx.Request) error {
		r.IsPrivate = true

		member, err := a.service.AuthorizeMember(r.Context(), r.Request, r.PathValue("shop"))
		if errors.Is(err, apperr.Unauthorized) {
			return r.RedirectToSignIn(signInPath)
		}

		if errors.Is(err, apperr.Forbidden) {
			return r.SendSignInPage(signInPath)
		}

		if err != nil {
			return err
		}

		headerHTML, err := a.renderHeader(r, member)
		if err != nil {
			return err
		}

		return handle(r, MemberSession{Member: member, HeaderHTML: headerHTML})
	})
}

type headerView struct {
	ownership.Member
	Tabs []tabView
}

type tabView struct {
	httpx.Link
	Current bool
}

func (a *MemberArea) renderHeader(r *httpx.Request, member ownership.Member) (template.HTML, error) {
	tabs := make([]tabView, len(a.tabs))
	for i, tab := range a.tabs {
		tabPath := BuildMemberPath(member.Domain, tab.path)
		isSubpage := tab.path != "" && strings.HasPrefix(r.PagePath(), tabPath+"/")

		tabs[i] = tabView{
			Link:    httpx.Link{Page: tabPath, Text: tab.feature.T(r, tab.messageID)},
			Current: r.PagePath() == tabPath || isSubpage,
		}
	}

	return a.feature.RenderPartial(r, "listing", "area-head", headerView{Member: member, Tabs: tabs})
}
