package owners

import (
	"context"
	"net/http"
	"strconv"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

func (a *MemberArea) registerMemberRoutes() {
	a.AddTab(a.feature, "/members", "members.title")
	a.HandlePage(a.feature, "GET /members", httpx.ReadLimits, a.showMembers)
	a.HandlePage(a.feature, "POST /members/{id}/remove", httpx.FormLimits, newDeleteHandler(a.service.RemoveMember))
	a.HandlePage(a.feature, "POST /members/invitations", httpx.FormLimits, a.createInvitation)
	a.HandlePage(a.feature, "POST /members/invitations/{id}/withdraw", httpx.FormLimits, newDeleteHandler(a.service.RevokeInvitation))
	a.HandlePage(a.feature, "POST /members/tokens", httpx.FormLimits, a.createToken)
	a.HandlePage(a.feature, "POST /members/tokens/{id}/revoke", httpx.FormLimits, a.revokeToken)

	a.feature.HandlePage("GET "+ownership.BuildInvitationPath("{code}"), httpx.FormLimits, a.showInvitation)
	a.feature.HandlePage("POST "+ownership.BuildInvitationPath("{code}"), httpx.FormLimits, a.acceptInvitation)
}

type membersView struct {
	MemberSession
	Members       []ownership.Member
	Invitations   []ownershipstore.Invitation
	Tokens        []ownershipstore.Token
	MaxNameLength int

	// The result of the submitted form, if any.
	CreatedInvitation ownershipstore.Invitation
	InvitationURL     string
	NewToken          string
}

func (a *MemberArea) showMembers(r *httpx.Request, session MemberSession) error {
	return a.renderMembers(r, membersView{MemberSession: session})
}

// renderMembers adds the organization's members, invitations and tokens to view, and renders it.
func (a *MemberArea) renderMembers(r *httpx.Request, view membersView) error {
	members, err := a.service.ListMembers(r.Context(), view.Member)
	if err != nil {
		return err
	}

	invitations, err := a.service.ListInvitations(r.Context(), view.Member)
	if err != nil {
		return err
	}

	tokens, err := a.service.ListTokens(r.Context(), view.Member)
	if err != nil {
		return err
	}

	view.Members = members
	view.Invitations = invitations
	view.Tokens = tokens
	view.MaxNameLength = ownership.MaxNameLength
	r.CanonicalPath = view.BuildPath("/members")

	return r.Render("members", view)
}

func (a *MemberArea) createInvitation(r *httpx.Request, session MemberSession) error {
	invitation, code, err := a.service.CreateInvitation(r.Context(), session.Member, r.PostFormValue("name"))
	if err != nil {
		return err
	}

	return a.renderMembers(r, membersView{
		MemberSession:     session,
		CreatedInvitation: invitation,
		InvitationURL:     r.BuildAbsoluteURL(ownership.BuildInvitationPath(code)),
	})
}

func (a *MemberArea) createToken(r *httpx.Request, session MemberSession) error {
	_, secret, err := a.service.CreateToken(r.Context(), session.Member, r.PostFormValue("label"))
	if err != nil {
		return err
	}

	return a.renderMembers(r, membersView{MemberSession: session, NewToken: secret})
}

// revokeToken asks for confirmation before it revokes the member's last token.
func (a *MemberArea) revokeToken(r *httpx.Request, session MemberSession) error {
	id, err := parsePathID(r)
	if err != nil {
		return err
	}

	isLast, err := a.service.IsLastToken(r.Context(), session.Member, id)
	if err != nil {
		return err
	}

	if isLast && !r.PostForm.Has("confirm") {
		r.Status = http.StatusConflict
		r.CanonicalPath = session.BuildPath("/members")

		return r.Render("last-token", session)
	}

	return newDeleteHandler(a.service.RevokeToken)(r, session)
}

func parsePathID(r *httpx.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, apperr.NotFound
	}

	return id, nil
}

func newDeleteHandler(deleteByID func(context.Context, ownership.Member, int64) error) func(*httpx.Request, MemberSession) error {
	return func(r *httpx.Request, session MemberSession) error {
		id, err := parsePathID(r)
		if err != nil {
			return err
		}

		if err := deleteByID(r.Context(), session.Member, id); err != nil {
			return err
		}

		return r.Redirect(session.BuildPath("/members"))
	}
}

// showInvitation does not consume the invitation, because mail and chat clients prefetch links.
func (a *MemberArea) showInvitation(r *httpx.Request) error {
	r.IsPrivate = true

	invitation, err := a.service.GetInvitation(r.Context(), r.PathValue("code"))
	if err != nil {
		return err
	}

	return r.Render("invitation", invitation)
}

func (a *MemberArea) acceptInvitation(r *httpx.Request) error {
	credentials, err := a.service.AcceptInvitation(r.Context(), r.PathValue("code"))
	if err != nil {
		return err
	}

	return a.signInNewMember(r, credentials)
}

type welcomeView struct {
	ownership.MemberCredentials
	MemberAreaPath string
}

// signInNewMember starts a session for a new member and renders the only page that shows their token.
func (a *MemberArea) signInNewMember(r *httpx.Request, credentials ownership.MemberCredentials) error {
	if _, err := a.startSession(r, credentials.Token); err != nil {
		return err
	}

	memberAreaPath := BuildMemberPath(credentials.Member.Domain, "")
	r.CanonicalPath = memberAreaPath

	return r.Render("welcome", welcomeView{MemberCredentials: credentials, MemberAreaPath: memberAreaPath})
}
