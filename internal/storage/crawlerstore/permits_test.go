package crawlerstore_test

import (
	"crypto/rand"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// permitFixture is a database with a fake clock that tests advance explicitly.
type permitFixture struct {
	*testing.T
	*storage.Repositories
	now time.Time
}

func withPermitFixture(t *testing.T, test func(*permitFixture)) {
	t.Parallel()
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := &permitFixture{T: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
		database.Clock = func() time.Time { return f.now }
		f.Repositories = database.Open(t)

		test(f)
	})
}

func (f *permitFixture) requireNoError(err error) {
	f.Helper()

	if err != nil {
		f.Fatal(err)
	}
}

func (f *permitFixture) advanceClock(duration time.Duration) { f.now = f.now.Add(duration) }

func newPermitRequest(site string) crawlerstore.PermitRequest {
	return crawlerstore.PermitRequest{
		Request:        crawlerstore.LoggedRequest{Shop: site, Nonce: rand.Text(), Job: "Catalog", Kind: "page", URL: "https://" + site + "/"},
		Site:           site,
		RateLimitGroup: "shared",
		Rules:          policy.PermitRules{RequestDelay: time.Second},
		OptOutShops:    []string{site},
	}
}

func (f *permitFixture) mustDecide(request crawlerstore.PermitRequest) crawlerstore.PermitDecision {
	f.Helper()

	decision, err := f.Crawler.AcquirePermit(f.Context(), request)
	f.requireNoError(err)

	return decision
}

func (f *permitFixture) mustAcquirePermit(request crawlerstore.PermitRequest) crawlerstore.RequestPermit {
	f.Helper()

	decision := f.mustDecide(request)
	if !decision.Granted || decision.Wait != 0 {
		f.Fatalf("%s: got %+v, expected a permit", request.Site, decision.PermitDecision)
	}

	return decision.Permit
}

func (f *permitFixture) assertWait(site string, expected time.Duration) {
	f.Helper()

	decision := f.mustDecide(newPermitRequest(site))
	if decision.Granted || decision.Wait != expected {
		f.Fatalf("%s: got %+v, expected a wait of %v", site, decision.PermitDecision, expected)
	}
}

func (f *permitFixture) mustReleasePermit(permit crawlerstore.RequestPermit, outcome policy.RequestOutcome) {
	f.Helper()

	_, err := f.Crawler.ReleasePermit(f.Context(), permit, outcome, policy.Default())
	f.requireNoError(err)
}

// recordRequest acquires a permit and releases it with outcome.
func (f *permitFixture) recordRequest(request crawlerstore.PermitRequest, outcome policy.RequestOutcome) {
	f.Helper()

	permit := f.mustAcquirePermit(request)
	f.mustReleasePermit(permit, outcome)
}

func TestConcurrentCallersGetOnePermitAndOneSigningKey(t *testing.T) {
	withPermitFixture(t, func(f *permitFixture) {
		newSeed := func() []byte { return []byte(rand.Text()) }
		keysByCaller := make([][]crawlerstore.SigningKey, 8)

		var grantCount atomic.Int64
		var callers sync.WaitGroup

		for i := range keysByCaller {
			callers.Go(func() {
				decision, err := f.Crawler.AcquirePermit(f.Context(), newPermitRequest("a.example"))
				if err == nil && decision.Granted {
					grantCount.Add(1)
				}

				keysByCaller[i], _ = f.Crawler.GetOrCreateSigningKeys(f.Context(), newSeed)
			})
		}

		callers.Wait()

		if grantCount.Load() != 1 {
			f.Fatalf("got %d permits, expected 1", grantCount.Load())
		}

		for _, keys := range keysByCaller {
			if len(keys) != 1 || !reflect.DeepEqual(keys, keysByCaller[0]) {
				f.Fatalf("got keys %v, expected the same single key for each caller", keysByCaller)
			}
		}

		retireAt := f.now.Add(time.Hour)
		f.requireNoError(f.Crawler.RotateSigningKey(f.Context(), []byte("next"), f.now, retireAt))

		keys, err := f.Crawler.GetOrCreateSigningKeys(f.Context(), nil)
		f.requireNoError(err)

		if len(keys) != 2 || keys[0].IsPublishedAt(retireAt) {
			f.Errorf("after rotation: got %v, expected 2 keys with the first retired at %v", keys, retireAt)
		}
	})
}

func TestRequestDelayAppliesAfterPermitExpires(t *testing.T) {
	withPermitFixture(t, func(f *permitFixture) {
		expiredPermit := f.mustAcquirePermit(newPermitRequest("a.example"))

		f.advanceClock(10 * time.Second)
		expiresAt, err := f.Crawler.RenewPermit(f.Context(), expiredPermit)
		f.requireNoError(err)

		f.now = expiresAt.Add(250 * time.Millisecond)
		f.assertWait("a.example", 750*time.Millisecond)

		f.now = expiresAt.Add(time.Second)
		f.mustAcquirePermit(newPermitRequest("a.example"))

		if _, err := f.Crawler.RenewPermit(f.Context(), expiredPermit); !errors.Is(err, crawlerstore.ErrPermitLost) {
			f.Errorf("renew expired permit: got %v, expected %v", err, crawlerstore.ErrPermitLost)
		}

		// Releasing the expired permit must not release its successor.
		f.mustReleasePermit(expiredPermit, policy.RequestOutcome{Sent: true})
		f.advanceClock(5 * time.Second)
		f.assertWait("a.example", time.Second)
	})
}

func TestPermitsEnforceRateLimitsBackoffAndPreconditions(t *testing.T) {
	withPermitFixture(t, func(f *permitFixture) {
		throttled := policy.RequestOutcome{Sent: true, Status: 429, Throttled: true, RetryAfter: time.Second}

		for _, site := range []string{"a.example", "b.example", "c.example"} {
			request := newPermitRequest(site)
			request.Rules.GroupInterval = time.Second

			f.recordRequest(request, throttled)
			f.advanceClock(time.Second)
		}

		decision := f.mustDecide(newPermitRequest("d.example"))

		backoffUntil := f.now.Add(59 * time.Second)
		if decision.Granted || decision.Wait != 0 || !decision.LimitedByGroup || !decision.BackoffUntil.Equal(backoffUntil) {
			f.Errorf("got %+v, expected a group backoff until %v", decision.PermitDecision, backoffUntil)
		}

		f.requireNoError(f.Crawler.SetRequestDelay(f.Context(), "c.example", crawlerstore.RequestDelayByOwner, 90*time.Second))
		f.advanceClock(59 * time.Second)
		f.assertWait("c.example", 30*time.Second)

		// The second opt-out must not narrow the first.
		f.requireNoError(f.Ownership.SaveOptOut(f.Context(), "e.example", true))
		f.requireNoError(f.Ownership.SaveOptOut(f.Context(), "e.example", false))

		newerRobots := crawlerstore.RobotsFile{Origin: "https://a.example", FetchedAt: f.now, Status: 404}
		f.requireNoError(f.Crawler.SaveRobotsFiles(f.Context(), []crawlerstore.RobotsFile{newerRobots}))

		outdatedRequest := newPermitRequest("a.example")
		outdatedRequest.RobotsOrigin = "https://a.example"
		outdatedRequest.RobotsExpiresAt = f.now.Add(time.Hour)

		overLimitRequest := newPermitRequest("a.example")
		overLimitRequest.MaxPerDay = 1

		for expected, request := range map[error]crawlerstore.PermitRequest{
			crawlerstore.ErrOptedOut:          newPermitRequest("blog.e.example"),
			crawlerstore.ErrRobotsOutdated:    outdatedRequest,
			crawlerstore.ErrDailyLimitReached: overLimitRequest,
		} {
			if _, err := f.Crawler.AcquirePermit(f.Context(), request); !errors.Is(err, expected) {
				f.Errorf("got %v, expected %v", err, expected)
			}
		}

		optOuts, err := f.Ownership.ListOptOuts(f.Context())
		f.requireNoError(err)

		expectedOptOuts := []ownershipstore.OptOut{{Shop: "e.example", CoversSubdomains: true, OptedOutAt: f.now}}
		if !reflect.DeepEqual(optOuts, expectedOptOuts) {
			f.Errorf("got %v, expected %v", optOuts, expectedOptOuts)
		}
	})
}

func TestRequestLogKeepsSentRequestsUntilPruned(t *testing.T) {
	withPermitFixture(t, func(f *permitFixture) {
		f.recordRequest(newPermitRequest("old.example"), policy.RequestOutcome{Sent: true, Status: 200})

		oldRobots := crawlerstore.RobotsFile{Origin: "https://old.example", FetchedAt: f.now}
		f.requireNoError(f.Crawler.SaveRobotsFiles(f.Context(), []crawlerstore.RobotsFile{oldRobots}))

		f.advanceClock(72 * time.Hour)
		f.recordRequest(newPermitRequest("new.example"), policy.RequestOutcome{Sent: false})
		f.recordRequest(newPermitRequest("new.example"), policy.RequestOutcome{Sent: true, Status: 404})
		f.advanceClock(time.Hour)

		requests, err := f.Crawler.ListLoggedRequests(f.Context(), crawlerstore.RequestFilter{Shop: "old.example"})
		if err != nil || len(requests) != 1 {
			f.Errorf("before pruning: got %+v, %v, expected 1 request", requests, err)
		}

		f.requireNoError(f.Crawler.PruneRequests(f.Context(), f.now))

		requests, err = f.Crawler.ListLoggedRequests(f.Context(), crawlerstore.RequestFilter{})
		if err != nil || len(requests) != 1 || requests[0].Status != 404 {
			f.Errorf("after pruning: got %+v, %v, expected 1 request with status 404", requests, err)
		}

		if _, err := f.Crawler.GetRobotsFile(f.Context(), oldRobots.Origin); !errors.Is(err, db.ErrNotFound) {
			f.Errorf("old robots.txt: got %v, expected %v", err, db.ErrNotFound)
		}
	})
}
