package ownership_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

const proofPath = "/.well-known/shopwren-proof.txt"

// fixture holds a Service with an adjustable clock, and a fake web and DNS server on loopback.
type fixture struct {
	*testing.T
	*ownership.Service
	web         *fakeweb.Web
	store       *storage.Repositories
	clockOffset atomic.Int64
}

func newFixture(t *testing.T, database storetest.Database) *fixture {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)

	f := &fixture{T: t, web: web}
	database.Clock = func() time.Time { return time.Now().Add(time.Duration(f.clockOffset.Load())) }

	f.store = database.Open(t)
	client := fetchtest.NewClient(t, f.store, web, fetchtest.DisableRateLimits)
	f.Service = ownertest.NewService(f.store, client)
	f.DisableRateLimit = true

	return f
}

func newSQLiteFixture(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, storetest.NewSQLite(t))
}

func runOnEachEngine(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) { test(newFixture(t, database)) })
}

func (f *fixture) advanceClock(duration time.Duration) { f.clockOffset.Add(int64(duration)) }

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// requireErrorKind checks that err is of the given kind and contains each of the substrings.
func (f *fixture) requireErrorKind(err, kind error, substrings ...string) {
	f.Helper()

	if !errors.Is(err, kind) {
		f.Fatalf("got %v, expected an error of kind %q", err, kind)
	}

	for _, substring := range substrings {
		if !strings.Contains(err.Error(), substring) {
			f.Errorf("got error %q, expected it to contain %q", err, substring)
		}
	}
}

func (f *fixture) getOrCreateSite(host string) *fakeweb.Site {
	if site := f.web.Site(host); site != nil {
		return site
	}

	return f.web.AddSite(host, http.NotFoundHandler(), fakeweb.WithWWW())
}

func (f *fixture) startChallenge(purpose ownership.Purpose, origin string) ownership.Challenge {
	f.Helper()

	target, err := ownership.ParseTarget(origin)
	f.requireNoError(err)

	challenge, err := f.CreateChallenge(f.Context(), purpose, target)
	f.requireNoError(err)

	return challenge
}

// publishCode publishes code at the location of challenge.
func (f *fixture) publishCode(method ownership.Method, challenge ownership.Challenge, code string) {
	if method == ownership.MethodDNS {
		f.web.DNS.Set(challenge.DNSName, "TXT", "some-other-verification=1", code)
	} else {
		f.getOrCreateSite(challenge.Shop).Override(proofPath, fakeweb.Text(code+"\n"))
	}
}

// completeChallenge completes a claim if challenge has a secret, and otherwise an opt-out.
func (f *fixture) completeChallenge(method ownership.Method, challenge ownership.Challenge) (ownership.MemberCredentials, error) {
	attempt := ownership.VerificationAttempt{Target: challenge.Target, Method: method, Secret: challenge.Secret}
	if challenge.Secret != "" {
		return f.CompleteClaim(f.Context(), attempt, "")
	}

	_, err := f.CompleteOptOut(f.Context(), attempt)
	return ownership.MemberCredentials{}, err
}

func (f *fixture) proveOwnership(purpose ownership.Purpose, method ownership.Method, origin string) ownership.MemberCredentials {
	f.Helper()

	challenge := f.startChallenge(purpose, origin)
	f.publishCode(method, challenge, challenge.Code)

	credentials, err := f.completeChallenge(method, challenge)
	f.requireNoError(err)

	return credentials
}

func (f *fixture) seedShops(names ...string) {
	for _, name := range names {
		storetest.SeedCrawl(f, f.store, name, f.store.DB.Now().Truncate(time.Second), storetest.NewProduct("1", "Sencha", "3"))
	}
}

// assertOptedOut checks the space-separated names of the opted-out shops. For every shop, it also checks that
// IsOptedOut, which the crawler uses, agrees with Shop.OptedOut, which listings use.
func (f *fixture) assertOptedOut(expected string) {
	f.Helper()

	shops, err := f.store.Catalog.ListShops(f.Context())
	f.requireNoError(err)

	var got []string
	for _, shop := range shops {
		isOptedOut, err := f.store.Ownership.IsOptedOut(f.Context(), shop.Name)
		f.requireNoError(err)

		if isOptedOut != shop.OptedOut {
			f.Errorf("%s: IsOptedOut = %t, but Shop.OptedOut = %t", shop.Name, isOptedOut, shop.OptedOut)
		} else if isOptedOut {
			got = append(got, shop.Name)
		}
	}

	if strings.Join(got, " ") != expected {
		f.Errorf("opted-out shops: got %q, expected %q", got, expected)
	}
}

func (f *fixture) authorizeByToken(domain, token string) (ownership.Member, error) {
	request := &http.Request{Header: http.Header{"Authorization": {"Bearer " + token}}}
	return f.AuthorizeMember(f.Context(), request, domain)
}

func runForEachMethod(t *testing.T, test func(f *fixture, method ownership.Method)) {
	for _, method := range []ownership.Method{ownership.MethodFile, ownership.MethodDNS} {
		t.Run(string(method), func(t *testing.T) { test(newSQLiteFixture(t), method) })
	}
}
