package api

import (
	"context"
	"net/http"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

func (h ownershipHandler) registerMemberRoutes(a *API) {
	RegisterMemberRoute(a, h.service, httpx.ReadLimits,
		newOwnershipOperation("list-members", http.MethodGet, shopPath+"/members", "List the members"),
		h.listMembers)

	RegisterMemberRoute(a, h.service, httpx.FormLimits,
		newOwnershipOperation("remove-member", http.MethodDelete, shopPath+"/members/{id}", "Remove a member, or leave the organisation"),
		newDeleteHandler(h.service.RemoveMember))

	RegisterMemberRoute(a, h.service, httpx.ReadLimits,
		newOwnershipOperation("list-invitations", http.MethodGet, shopPath+"/invitations", "List the open invitations"),
		h.listInvitations)

	RegisterMemberRoute(a, h.service, httpx.FormLimits,
		newOwnershipOperation("invite", http.MethodPost, shopPath+"/invitations", "Create an invitation for one person"),
		h.createInvitation)

	RegisterMemberRoute(a, h.service, httpx.FormLimits,
		newOwnershipOperation("withdraw-invitation", http.MethodDelete, shopPath+"/invitations/{id}", "Revoke an invitation"),
		newDeleteHandler(h.service.RevokeInvitation))

	RegisterRoute(a, httpx.FormLimits,
		newOwnershipOperation("accept-invitation", http.MethodPost, "/api/v1/invitations/accept", "Accept an invitation"),
		h.acceptInvitation)

	RegisterMemberRoute(a, h.service, httpx.ReadLimits,
		newOwnershipOperation("list-tokens", http.MethodGet, shopPath+"/tokens", "List the tokens that you may revoke"),
		h.listTokens)

	RegisterMemberRoute(a, h.service, httpx.FormLimits,
		newOwnershipOperation("add-token", http.MethodPost, shopPath+"/tokens", "Create a token"),
		h.createToken)

	RegisterMemberRoute(a, h.service, httpx.FormLimits,
		newOwnershipOperation("revoke-token", http.MethodDelete, shopPath+"/tokens/{id}", "Revoke a token"),
		newDeleteHandler(h.service.RevokeToken))
}

func newDeleteHandler(
	deleteByID func(context.Context, ownership.Member, int64) error,
) func(context.Context, ownership.Member, *shopResourceInput) (*struct{}, error) {
	return func(ctx context.Context, member ownership.Member, input *shopResourceInput) (*struct{}, error) {
		return nil, deleteByID(ctx, member, input.ID)
	}
}

type memberRecord struct {
	ID              int64     `json:"id,string"`
	Name            *string   `json:"name"`
	IsManager       bool      `json:"manages" doc:"Whether this member proved ownership, and may invite and remove others."`
	IsCurrentMember bool      `json:"you"`
	JoinedAt        time.Time `json:"joined_at"`
}

type memberList struct {
	Members []memberRecord `json:"members"`
}

func (h ownershipHandler) listMembers(ctx context.Context, currentMember ownership.Member, _ *ShopInput) (*Body[memberList], error) {
	members, err := h.service.ListMembers(ctx, currentMember)
	if err != nil {
		return nil, err
	}

	records := mapRecords(members, func(member ownership.Member) memberRecord {
		return memberRecord{
			ID:              member.ID,
			Name:            model.NilIfZero(member.Name),
			IsManager:       member.IsManager,
			IsCurrentMember: member.ID == currentMember.ID,
			JoinedAt:        member.JoinedAt,
		}
	})

	return &Body[memberList]{Body: memberList{Members: records}}, nil
}

type invitationRecord struct {
	ID        int64     `json:"id,string"`
	Name      string    `json:"name"`
	ExpiresAt time.Time `json:"expires_at"`
	Code      string    `json:"code,omitempty" doc:"Returned only on creation."`
	URL       string    `json:"url,omitempty" doc:"URL of the page that accepts the invitation. Returned only on creation."`
}

func newInvitationRecord(invitation ownershipstore.Invitation) invitationRecord {
	return invitationRecord{ID: invitation.ID, Name: invitation.Name, ExpiresAt: invitation.ExpiresAt}
}

type invitationList struct {
	Invitations []invitationRecord `json:"invitations"`
}

func (h ownershipHandler) listInvitations(ctx context.Context, member ownership.Member, _ *ShopInput) (*Body[invitationList], error) {
	invitations, err := h.service.ListInvitations(ctx, member)
	if err != nil {
		return nil, err
	}

	records := mapRecords(invitations, newInvitationRecord)
	return &Body[invitationList]{Body: invitationList{Invitations: records}}, nil
}

type createInvitationRequest struct {
	Name string `json:"name"`
}

func (h ownershipHandler) createInvitation(
	ctx context.Context, member ownership.Member, input *shopBodyInput[createInvitationRequest],
) (*Body[invitationRecord], error) {
	invitation, code, err := h.service.CreateInvitation(ctx, member, input.Body.Name)
	if err != nil {
		return nil, err
	}

	record := newInvitationRecord(invitation)
	record.Code = code
	record.URL = httpx.RequestFromContext(ctx).BuildAbsoluteURL(ownership.BuildInvitationPath(code))

	return &Body[invitationRecord]{Body: record}, nil
}

type invitationCode struct {
	Code string `json:"code"`
}

func (h ownershipHandler) acceptInvitation(ctx context.Context, input *Body[invitationCode]) (*Body[memberCredentials], error) {
	credentials, err := h.service.AcceptInvitation(ctx, input.Body.Code)
	if err != nil {
		return nil, err
	}

	return newCredentialsResponse(credentials), nil
}

type tokenRecord struct {
	ID        int64      `json:"id,string"`
	MemberID  int64      `json:"member_id,string"`
	Label     *string    `json:"label"`
	CreatedAt time.Time  `json:"created_at"`
	UsedAt    *time.Time `json:"used_at" doc:"Time of last use, accurate to one hour."`
	Token     string     `json:"token,omitempty" doc:"Returned only on creation."`
}

func newTokenRecord(token ownershipstore.Token) tokenRecord {
	return tokenRecord{
		ID:        token.ID,
		MemberID:  token.Member.ID,
		Label:     model.NilIfZero(token.Label),
		CreatedAt: token.CreatedAt,
		UsedAt:    model.NilIfZero(token.UsedAt),
	}
}

type tokenList struct {
	Tokens []tokenRecord `json:"tokens"`
}

func (h ownershipHandler) listTokens(ctx context.Context, member ownership.Member, _ *ShopInput) (*Body[tokenList], error) {
	tokens, err := h.service.ListTokens(ctx, member)
	if err != nil {
		return nil, err
	}

	records := mapRecords(tokens, newTokenRecord)
	return &Body[tokenList]{Body: tokenList{Tokens: records}}, nil
}

type createTokenRequest struct {
	Label string `json:"label,omitempty" doc:"The purpose of the token."`
}

func (h ownershipHandler) createToken(
	ctx context.Context, member ownership.Member, input *shopBodyInput[createTokenRequest],
) (*Body[tokenRecord], error) {
	token, secret, err := h.service.CreateToken(ctx, member, input.Body.Label)
	if err != nil {
		return nil, err
	}

	record := newTokenRecord(token)
	record.Token = secret

	return &Body[tokenRecord]{Body: record}, nil
}
