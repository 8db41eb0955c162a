// Package ownertest creates ownership services and claimed organizations for tests.
package ownertest

import (
	"net/http"
	"testing"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage"
)

// Member is the manager of an organization, with both kinds of credentials.
type Member struct {
	ownership.Member
	Token  string       // for "Authorization: Bearer" or the sign-in form
	Cookie *http.Cookie // the session cookie
}

// NewService returns an ownership service that uses store. client may be nil if the test neither verifies proofs nor uses settings.
func NewService(store *storage.Repositories, client *fetch.Client) *ownership.Service {
	return &ownership.Service{
		Store:   store.Ownership,
		Catalog: store.Catalog,
		Crawler: store.Crawler,
		Clock:   store.DB,
		Client:  client,
	}
}

// ClaimDomain claims domain without a proof and signs its manager in. The domain need not be in the catalog.
func ClaimDomain(t testing.TB, store *storage.Repositories, domain string) Member {
	t.Helper()

	credentials, err := ownership.NewOperatorService(store.Ownership).Claim(t.Context(), domain, "")
	if err != nil {
		t.Fatalf("claim %s: %v", domain, err)
	}

	sessionID, _, err := NewService(store, nil).SignIn(t.Context(), credentials.Token)
	if err != nil {
		t.Fatalf("sign in to %s: %v", domain, err)
	}

	return Member{
		Member: credentials.Member,
		Token:  credentials.Token,
		Cookie: &http.Cookie{Name: ownership.BuildSessionCookieName(credentials.Member.Domain), Value: sessionID},
	}
}
