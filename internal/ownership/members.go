package ownership

import (
	"context"
	"crypto/rand"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

const (
	// MaxNameLength is the maximum length of a member's name or a token's label, in characters.
	MaxNameLength = 100
	// InvitationTTL is the lifetime of an invitation.
	InvitationTTL = 7 * 24 * time.Hour

	maxMembers         = 100 // per organization, including open invitations
	maxTokensPerMember = 25
)

// Member is one person in the organization of Member.Domain.
type Member = ownershipstore.Member

// MemberCredentials is a new member with their first token. Only a hash of the token is stored.
type MemberCredentials struct {
	Member Member
	Token  string
}

// normalizeTextField sanitizes user input to a single line of at most maxLength characters.
func normalizeTextField(fieldName, text string, maxLength int) (string, error) {
	return checkTextLength(fieldName, model.SanitizeLine(text), maxLength)
}

// checkTextLength returns text if it has at most maxLength characters.
func checkTextLength(fieldName, text string, maxLength int) (string, error) {
	length := utf8.RuneCountInString(text)
	if length > maxLength {
		return "", apperr.Invalid.Errorf("the %s has %d characters, and may have %d", fieldName, length, maxLength)
	}

	return text, nil
}

func requireManager(member Member, action string) error {
	if !member.IsManager {
		return apperr.Forbidden.Errorf("only the member who proved control of %s can %s", member.Domain, action)
	}

	return nil
}

// ListMembers returns the members of member's organization.
func (s *Service) ListMembers(ctx context.Context, member Member) ([]Member, error) {
	return s.Store.ListMembers(ctx, member.Domain)
}

// RemoveMember deletes the member with the given id, including their tokens and sessions.
// The manager can remove any other member. Other members can remove only themselves.
func (s *Service) RemoveMember(ctx context.Context, member Member, id int64) error {
	isSelf := id == member.ID
	if isSelf && member.IsManager {
		return apperr.Conflict.Errorf("the first member cannot leave; a new proof of %s replaces them", member.Domain)
	}

	if !isSelf {
		if err := requireManager(member, "remove others"); err != nil {
			return err
		}
	}

	err := s.Store.DeleteMember(ctx, member.Domain, id)
	return mapNotFound(err, apperr.NotFound.Errorf("%s has no such member", member.Domain))
}

// ListInvitations returns the open invitations of member's organization.
func (s *Service) ListInvitations(ctx context.Context, member Member) ([]ownershipstore.Invitation, error) {
	return s.Store.ListInvitations(ctx, member.Domain)
}

// CreateInvitation creates a single-use invitation and returns it with its code. Only a hash of the code is stored.
func (s *Service) CreateInvitation(ctx context.Context, member Member, name string) (ownershipstore.Invitation, string, error) {
	if err := requireManager(member, "invite others"); err != nil {
		return ownershipstore.Invitation{}, "", err
	}

	name, err := normalizeTextField("name", name, MaxNameLength)
	if err != nil {
		return ownershipstore.Invitation{}, "", err
	}

	if name == "" {
		return ownershipstore.Invitation{}, "", apperr.Invalid.Errorf("give the name of the person whom you invite")
	}

	if err := s.checkMemberLimit(ctx, member); err != nil {
		return ownershipstore.Invitation{}, "", err
	}

	code := rand.Text()

	invitation, err := s.Store.CreateInvitation(ctx, member, name, hashSecret(code), InvitationTTL)
	if err != nil {
		return ownershipstore.Invitation{}, "", err
	}

	return invitation, code, nil
}

func (s *Service) checkMemberLimit(ctx context.Context, member Member) error {
	members, err := s.ListMembers(ctx, member)
	if err != nil {
		return err
	}

	invitations, err := s.ListInvitations(ctx, member)
	if err != nil {
		return err
	}

	if len(members)+len(invitations) >= maxMembers {
		return apperr.Conflict.Errorf("an organisation may have %d members and invitations; remove one first", maxMembers)
	}

	return nil
}

// BuildInvitationPath returns the path of the page that accepts an invitation code, without a language prefix.
func BuildInvitationPath(code string) string { return "/invitation/" + code }

// RevokeInvitation deletes an open invitation.
func (s *Service) RevokeInvitation(ctx context.Context, member Member, id int64) error {
	if err := requireManager(member, "withdraw invitations"); err != nil {
		return err
	}

	err := s.Store.DeleteInvitation(ctx, member.Domain, id)
	return mapNotFound(err, apperr.NotFound.Errorf("%s has no such invitation", member.Domain))
}

func newInvitationNotFoundError() error {
	return apperr.NotFound.Errorf("this invitation was used, was withdrawn or has expired; ask for a new one")
}

// GetInvitation returns the open invitation with the given code.
func (s *Service) GetInvitation(ctx context.Context, code string) (ownershipstore.Invitation, error) {
	invitation, err := s.Store.GetInvitation(ctx, hashSecret(code))
	if err != nil {
		return ownershipstore.Invitation{}, mapNotFound(err, newInvitationNotFoundError())
	}

	return invitation, nil
}

// AcceptInvitation consumes an invitation and creates its member.
func (s *Service) AcceptInvitation(ctx context.Context, code string) (MemberCredentials, error) {
	invitation, err := s.GetInvitation(ctx, code)
	if err != nil {
		return MemberCredentials{}, err
	}

	token := generateToken()

	member, err := s.Store.AcceptInvitation(ctx, invitation, hashSecret(token))
	if err != nil {
		return MemberCredentials{}, mapNotFound(err, newInvitationNotFoundError())
	}

	return MemberCredentials{Member: member, Token: token}, nil
}

// ListTokens returns the tokens that member may revoke: all of the organization for the manager, and otherwise their own.
func (s *Service) ListTokens(ctx context.Context, member Member) ([]ownershipstore.Token, error) {
	if member.IsManager {
		return s.Store.ListTokens(ctx, member.Domain)
	}

	return s.listOwnTokens(ctx, member)
}

func (s *Service) listOwnTokens(ctx context.Context, member Member) ([]ownershipstore.Token, error) {
	tokens, err := s.Store.ListTokens(ctx, member.Domain)
	if err != nil {
		return nil, err
	}

	return slices.DeleteFunc(tokens, func(token ownershipstore.Token) bool { return token.Member.ID != member.ID }), nil
}

// IsLastToken reports whether id is the only token of member, who cannot sign in without it.
func (s *Service) IsLastToken(ctx context.Context, member Member, id int64) (bool, error) {
	ownTokens, err := s.listOwnTokens(ctx, member)
	return len(ownTokens) == 1 && ownTokens[0].ID == id, err
}

// CreateToken creates a token for member and returns it with its secret. Only a hash of the secret is stored.
func (s *Service) CreateToken(ctx context.Context, member Member, label string) (ownershipstore.Token, string, error) {
	label, err := normalizeTextField("label", label, MaxNameLength)
	if err != nil {
		return ownershipstore.Token{}, "", err
	}

	ownTokens, err := s.listOwnTokens(ctx, member)
	if err != nil {
		return ownershipstore.Token{}, "", err
	}

	if len(ownTokens) >= maxTokensPerMember {
		return ownershipstore.Token{}, "", apperr.Conflict.Errorf("a member may have %d tokens; revoke one first", maxTokensPerMember)
	}

	secret := generateToken()

	token, err := s.Store.CreateToken(ctx, member, label, hashSecret(secret))
	if err != nil {
		return ownershipstore.Token{}, "", err
	}

	return token, secret, nil
}

// RevokeToken deletes a token and the sessions that were created with it.
func (s *Service) RevokeToken(ctx context.Context, member Member, id int64) error {
	tokens, err := s.ListTokens(ctx, member)
	if err != nil {
		return err
	}

	if !slices.ContainsFunc(tokens, func(token ownershipstore.Token) bool { return token.ID == id }) {
		return apperr.NotFound.Errorf("there is no such token among those that you may revoke")
	}

	return s.Store.RevokeToken(ctx, id)
}
