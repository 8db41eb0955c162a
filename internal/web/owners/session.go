package owners

import (
	"errors"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type signInView struct {
	Sites          []httpx.Link // those to which the browser is signed in
	IsTokenInvalid bool
	OtherDomain    string // that of a valid token which cannot open the pending form
	HasPendingForm bool
	ReturnFields   template.HTML
}

func (a *MemberArea) showSignIn(r *httpx.Request) error { return a.renderSignIn(r, signInView{}) }

func (a *MemberArea) renderSignIn(r *httpx.Request, view signInView) error {
	sessions, err := a.service.ListSessions(r.Context(), r.Request)
	if err != nil {
		return err
	}

	for _, session := range sessions {
		view.Sites = append(view.Sites, httpx.Link{Page: BuildMemberPath(session.Domain(), ""), Text: session.Domain()})
	}

	view.Sites = slices.Compact(view.Sites)
	view.HasPendingForm = r.GetPendingActionPath() != ""
	view.ReturnFields = r.RenderReturnFields()
	r.IsPrivate = true

	return r.Render("sign-in", view)
}

func (a *MemberArea) signIn(r *httpx.Request) error {
	member, err := a.startSession(r, r.PostFormValue("token"))
	if errors.Is(err, apperr.Unauthorized) {
		// Only this request has the return fields, so a page that the shared handling fetched would lose them.
		r.Status = http.StatusForbidden
		return a.renderSignIn(r, signInView{IsTokenInvalid: true})
	}

	if err != nil {
		return err
	}

	// An owner of several sites can pick the wrong token, and must not lose the form by that.
	actionPath := r.GetPendingActionPath()
	if actionPath != "" && !strings.Contains(actionPath+"/", BuildMemberPath(member.Domain, "/")) {
		r.Status = http.StatusForbidden
		return a.renderSignIn(r, signInView{OtherDomain: member.Domain})
	}

	return r.ReturnAfterSignIn(BuildMemberPath(member.Domain, ""))
}

func (a *MemberArea) startSession(r *httpx.Request, token string) (ownership.Member, error) {
	r.IsPrivate = true

	sessionID, member, err := a.service.SignIn(r.Context(), token)
	if err != nil {
		return ownership.Member{}, err
	}

	r.SetCookie(ownership.BuildSessionCookieName(member.Domain), sessionID, ownership.SessionTTL)
	return member, nil
}

// signOut ends the browser's session for the form's shop, or all its sessions if the form names none.
func (a *MemberArea) signOut(r *httpx.Request) error {
	sessions, err := a.service.ListSessions(r.Context(), r.Request)
	if err != nil {
		return err
	}

	shopName := r.PostFormValue("shop")

	for _, session := range sessions {
		if shopName != "" && shopName != session.Domain() {
			continue
		}

		if err := a.service.SignOut(r.Context(), session.Cookie.Value); err != nil {
			return err
		}

		r.SetCookie(session.Cookie.Name, "", 0)
	}

	r.ForgetSubmissions()

	return r.Redirect(signInPath)
}
