package fetch_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

var defaultPolicy = policy.Default()

// fixture holds an in-memory fake web, a database and a client, all on the fake clock of package synctest.
type fixture struct {
	*testing.T
	web    *fakeweb.Web
	store  *storage.Repositories
	client *fetch.Client
}

func newFixture(t *testing.T, database storetest.Database) *fixture {
	f := &fixture{T: t, web: fakeweb.NewInMemory(), store: database.Open(t)}
	t.Cleanup(f.web.Close)

	f.client = f.newClient()
	return f
}

// withFixture runs test, and then checks the fake web's request log against the crawl policy.
func withFixture(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, storetest.NewSQLite(t))
		test(f)
		f.assertNoViolations()
	})
}

func startLoopbackWeb(t testing.TB) *fakeweb.Web {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)

	return web
}

// newClient simulates another process: the client shares only the database with f.client.
func (f *fixture) newClient(overrides ...func(*fetch.Options)) *fetch.Client {
	return fetchtest.NewClient(f, f.store, f.web, overrides...)
}

// addShop adds a site that has an empty robots.txt and responds to every other request with its path.
func (f *fixture) addShop(host string, options ...fakeweb.Option) *fakeweb.Site {
	echoPath := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })

	site := f.web.AddSite(host, echoPath, options...)
	site.SetRobots("\n")

	return site
}

// addShops adds sites named s0.example, s1.example and so on.
func (f *fixture) addShops(count int, options ...fakeweb.Option) []*fakeweb.Site {
	sites := make([]*fakeweb.Site, count)
	for i := range sites {
		sites[i] = f.addShop(fmt.Sprintf("s%d.example", i), options...)
	}

	return sites
}

// fetchHomePages fetches the home pages of sites concurrently, distributed over clients.
func (f *fixture) fetchHomePages(sites []*fakeweb.Site, clients ...*fetch.Client) {
	runParallel(len(sites), func(i int) {
		session := f.openInteractiveSession(clients[i%len(clients)], defaultPolicy.Catalog, sites[i].Host)
		session.mustGet("https://" + sites[i].Host + "/")
	})
}

type testSession struct {
	*fetch.Session
	fixture *fixture
}

// openSession opens a session of f.client with catalog priority.
func (f *fixture) openSession(job policy.Job, shopName string) testSession {
	return f.openSessionWith(f.client, job, shopName, fetch.SessionOptions{Priority: policy.PriorityCatalog})
}

func (f *fixture) openInteractiveSession(client *fetch.Client, job policy.Job, shopName string) testSession {
	return f.openSessionWith(client, job, shopName, fetch.SessionOptions{Priority: policy.PriorityInteractive})
}

func (f *fixture) openSessionWith(client *fetch.Client, job policy.Job, shopName string, options fetch.SessionOptions) testSession {
	session := client.OpenSession(job, shopName, options)
	f.Cleanup(session.Close)

	return testSession{Session: session, fixture: f}
}

func mustParseURL(rawURL string) *url.URL {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		panic(err)
	}

	return parsed
}

func (s testSession) tryGet(rawURL string, resourceType policy.ResourceType) error {
	_, err := s.Get(s.fixture.Context(), mustParseURL(rawURL), resourceType)
	return err
}

func (s testSession) mustGet(rawURL string) *fetch.Response {
	s.fixture.Helper()

	response, err := s.Get(s.fixture.Context(), mustParseURL(rawURL), policy.HTML)
	if err != nil {
		s.fixture.Errorf("%s: %v", rawURL, err)
		return &fetch.Response{}
	}

	return response
}

func (s testSession) assertRefused(rawURL string, expected fetch.RefusalReason) {
	s.fixture.Helper()

	if err := s.tryGet(rawURL, policy.HTML); fetch.GetRefusalReason(err) != expected {
		s.fixture.Errorf("%s: got %v, expected refusal reason %d", rawURL, err, expected)
	}
}

func (s testSession) assertFails(rawURL string, expected fetch.FailureCause) {
	s.fixture.Helper()

	if err := s.tryGet(rawURL, policy.HTML); fetch.GetFailureCause(err) != expected {
		s.fixture.Errorf("%s: got %v, expected failure cause %d", rawURL, err, expected)
	}
}

func (s testSession) assertRequestCount(expected int) {
	s.fixture.Helper()

	if s.RequestCount() != expected {
		s.fixture.Errorf("got request count %d, expected %d", s.RequestCount(), expected)
	}
}

func (f *fixture) assertRequestTargets(site *fakeweb.Site, expected ...string) {
	f.Helper()

	got := site.Requests().Targets()
	if !slices.Equal(got, expected) {
		f.Errorf("%s: got requests %q, expected %q", site.Host, got, expected)
	}
}

func (f *fixture) assertRequestURLs(expected ...string) {
	f.Helper()

	var got []string
	for _, request := range f.web.Requests() {
		got = append(got, request.URL())
	}

	if !slices.Equal(got, expected) {
		f.Errorf("got requests %q, expected %q", got, expected)
	}
}

// assertLastDelay checks the time between the last two requests, which may slightly exceed expected.
func (f *fixture) assertLastDelay(requests fakeweb.Log, expected time.Duration) {
	f.Helper()

	const tolerance = 400 * time.Millisecond

	last := requests[len(requests)-1]
	previous := requests[len(requests)-2]

	got := last.StartedAt.Sub(previous.EndedAt)
	if got < expected || got > expected+tolerance {
		f.Errorf("delay before %s: got %v, expected %v", last.URL(), got, expected)
	}
}

func (f *fixture) assertNoViolations() {
	f.Helper()

	for _, violation := range f.web.FindViolations() {
		f.Error(violation)
	}
}

func (f *fixture) requireNoError(err error) {
	f.Helper()

	if err != nil {
		f.Fatal(err)
	}
}

func runParallel(count int, work func(i int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { work(i) })
	}

	group.Wait()
}
