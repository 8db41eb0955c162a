package ownership

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

const (
	// sessionCookiePrefix starts the name of each session cookie. Earlier releases used it as the whole name.
	sessionCookiePrefix = "shopwren_member"

	// SessionTTL is the lifetime of a session.
	SessionTTL = 30 * 24 * time.Hour

	// lastUsedUpdateInterval is the resolution of Token.UsedAt. It avoids a database write on most requests.
	lastUsedUpdateInterval = time.Hour

	// tokenPrefix lets people and secret scanners recognize a leaked token.
	tokenPrefix = "shopwren_"
)

// AuthorizeMember authenticates r by its bearer token or else its session cookies, and checks that the member
// belongs to the organization of domain. domain may be in any spelling; Member.Domain is the canonical one.
//
// It returns apperr.Unauthorized without a valid token or session. It returns apperr.Forbidden for a member of
// other organizations only, whether or not domain is claimed.
func (s *Service) AuthorizeMember(ctx context.Context, r *http.Request, domain string) (Member, error) {
	shopURL, _ := model.ParseShopURL(domain) // an invalid domain yields no name, which no organization has

	token, err := s.authenticateRequest(ctx, r, shopURL.Name)
	if err != nil {
		return Member{}, err
	}

	if shopURL.Name != token.Member.Domain {
		return Member{}, apperr.Forbidden.Errorf("you are a member of %s, and this belongs to another domain", token.Member.Domain)
	}

	if s.Clock.Now().Sub(token.UsedAt) >= lastUsedUpdateInterval {
		if err := s.Store.MarkTokenUsed(ctx, token.ID); err != nil {
			return Member{}, err
		}
	}

	return token.Member, nil
}

// authenticateRequest returns the bearer token, or else that of a session, preferably one for domain.
func (s *Service) authenticateRequest(ctx context.Context, r *http.Request, domain string) (ownershipstore.Token, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return s.findToken(ctx, secret)
	}

	if len(listSessionCookies(r)) == 0 {
		return ownershipstore.Token{}, apperr.Unauthorized.Errorf(`this is for members only: send your token as "Authorization: Bearer TOKEN"`)
	}

	sessions, err := s.ListSessions(ctx, r)
	if err != nil {
		return ownershipstore.Token{}, err
	}

	if len(sessions) == 0 {
		return ownershipstore.Token{}, apperr.Unauthorized.Errorf("the session has ended: sign in again")
	}

	index := slices.IndexFunc(sessions, func(session Session) bool { return session.Domain() == domain })

	return sessions[max(index, 0)].token, nil
}

// Session is a browser's sign-in to one organization.
type Session struct {
	Cookie *http.Cookie
	token  ownershipstore.Token
}

// Domain returns the domain of the session's organization.
func (s Session) Domain() string { return s.token.Member.Domain }

// BuildSessionCookieName returns a different name for each domain, so that one browser can manage several.
func BuildSessionCookieName(domain string) string {
	return sessionCookiePrefix + "_" + hashSecret(domain)[:12]
}

func listSessionCookies(r *http.Request) []*http.Cookie {
	return slices.DeleteFunc(r.Cookies(), func(cookie *http.Cookie) bool { return !strings.HasPrefix(cookie.Name, sessionCookiePrefix) })
}

// ListSessions returns the valid sessions among the cookies of r, sorted by domain.
func (s *Service) ListSessions(ctx context.Context, r *http.Request) ([]Session, error) {
	cookies := listSessionCookies(r)

	hashes := make([]string, len(cookies))
	for i, cookie := range cookies {
		hashes[i] = hashSecret(cookie.Value)
	}

	tokens, err := s.Store.GetTokensBySession(ctx, hashes)
	if err != nil {
		return nil, err
	}

	var sessions []Session

	for i, cookie := range cookies {
		if token, isValid := tokens[hashes[i]]; isValid {
			sessions = append(sessions, Session{Cookie: cookie, token: token})
		}
	}

	// A domain's own cookie is newer than one named sessionCookiePrefix, and so comes first.
	slices.SortStableFunc(sessions, func(a, b Session) int {
		return cmp.Or(cmp.Compare(a.Domain(), b.Domain()), cmp.Compare(b.Cookie.Name, a.Cookie.Name))
	})

	return sessions, nil
}

func (s *Service) findToken(ctx context.Context, secret string) (ownershipstore.Token, error) {
	token, err := s.Store.GetTokenByHash(ctx, hashSecret(secret))
	if err != nil {
		const message = "the token is unknown: it is mistyped, was revoked, or ended with a newer proof of the domain"
		return ownershipstore.Token{}, mapNotFound(err, apperr.Unauthorized.Errorf(message))
	}

	return token, nil
}

// SignIn creates a session for the token with the given secret. sessionID is the value for the session cookie.
func (s *Service) SignIn(ctx context.Context, secret string) (sessionID string, member Member, err error) {
	token, err := s.findToken(ctx, secret)
	if err != nil {
		return "", Member{}, err
	}

	sessionID = rand.Text()
	if err := s.Store.CreateMemberSession(ctx, token.ID, hashSecret(sessionID), SessionTTL); err != nil {
		return "", Member{}, err
	}

	return sessionID, token.Member, nil
}

// SignOut deletes a session.
func (s *Service) SignOut(ctx context.Context, sessionID string) error {
	return s.Store.DeleteMemberSession(ctx, hashSecret(sessionID))
}

func generateToken() string { return tokenPrefix + rand.Text() }

// hashSecret returns the hex SHA-256 of secret, ignoring the surrounding white space that pasting often adds.
// Every secret has 128 random bits, so it needs neither a salt nor a slow hash.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return hex.EncodeToString(sum[:])
}
