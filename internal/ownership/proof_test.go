package ownership_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestCodeIsBoundToShop(t *testing.T) {
	runForEachMethod(t, func(f *fixture, method ownership.Method) {
		for _, purpose := range []ownership.Purpose{ownership.PurposeOptOut, ownership.PurposeClaim} {
			challenge := f.startChallenge(purpose, "a.example")
			otherShopCode := f.startChallenge(purpose, "b.example").Code
			f.publishCode(method, challenge, otherShopCode)

			_, err := f.completeChallenge(method, challenge)
			f.requireErrorKind(err, apperr.FailedDependency, otherShopCode, "another shop")
		}
	})
}

func TestCodeIsBoundToPurpose(t *testing.T) {
	runForEachMethod(t, func(f *fixture, method ownership.Method) {
		optOut := f.startChallenge(ownership.PurposeOptOut, "a.example")
		claim := f.startChallenge(ownership.PurposeClaim, "a.example")
		for _, pair := range [][2]ownership.Challenge{{optOut, claim}, {claim, optOut}} {
			f.publishCode(method, pair[0], pair[1].Code)
			_, err := f.completeChallenge(method, pair[0])
			f.requireErrorKind(err, apperr.FailedDependency, "purpose")
		}
	})
}

func TestCodeExpiresAfterTTL(t *testing.T) {
	f := newSQLiteFixture(t)
	expired := f.startChallenge(ownership.PurposeOptOut, "a.example")
	f.publishCode(ownership.MethodFile, expired, expired.Code)
	f.advanceClock(ownership.CodeTTL)

	_, err := f.completeChallenge(ownership.MethodFile, expired)
	f.requireErrorKind(err, apperr.Conflict, "expired")

	_, err = f.completeChallenge(ownership.MethodFile, f.startChallenge(ownership.PurposeOptOut, "a.example"))
	f.requireErrorKind(err, apperr.FailedDependency, expired.Code+", which has expired")
}

func TestProofDoesNotCoverOtherTenants(t *testing.T) {
	runForEachMethod(t, func(f *fixture, method ownership.Method) {
		// The public suffix list separates the tenants of the first platform, but not those of the second.
		for _, platform := range []string{"myshopify.com", "platform.example"} {
			f.seedShops("mine."+platform, "theirs."+platform, platform)
			ownChallenge := f.startChallenge(ownership.PurposeClaim, "mine."+platform)

			for _, otherHost := range []string{"theirs." + platform, platform} {
				f.getOrCreateSite(otherHost)
				otherChallenge := f.startChallenge(ownership.PurposeClaim, otherHost)
				f.publishCode(method, ownChallenge, otherChallenge.Code)

				_, err := f.completeChallenge(method, otherChallenge)
				f.requireErrorKind(err, apperr.FailedDependency)
			}

			credentials := f.proveOwnership(ownership.PurposeClaim, method, ownChallenge.Shop)
			_, err := f.authorizeByToken("theirs."+platform, credentials.Token)
			f.requireErrorKind(err, apperr.Forbidden)

			f.proveOwnership(ownership.PurposeOptOut, method, ownChallenge.Shop)
		}

		f.assertOptedOut("mine.myshopify.com mine.platform.example")
	})
}

func TestNewChallengeDoesNotInvalidateEarlierCodes(t *testing.T) {
	runForEachMethod(t, func(f *fixture, method ownership.Method) {
		for _, purpose := range []ownership.Purpose{ownership.PurposeOptOut, ownership.PurposeClaim} {
			earliest := f.startChallenge(purpose, "a.example")
			for range 30 {
				f.startChallenge(purpose, "www.a.example")
			}

			f.publishCode(method, earliest, earliest.Code)
			_, err := f.completeChallenge(method, earliest)
			f.requireNoError(err)
		}
	})
}

func TestClaimRequiresMatchingSecret(t *testing.T) {
	runForEachMethod(t, func(f *fixture, method ownership.Method) {
		ownerChallenge := f.startChallenge(ownership.PurposeClaim, "a.example")
		otherChallenge := f.startChallenge(ownership.PurposeClaim, "a.example")
		f.publishCode(method, ownerChallenge, ownerChallenge.Code)

		_, err := f.completeChallenge(method, otherChallenge)
		f.requireErrorKind(err, apperr.FailedDependency)

		otherShopSecret := f.startChallenge(ownership.PurposeClaim, "b.example").Secret
		for _, wrongSecret := range []string{"", ownerChallenge.Code, otherShopSecret} {
			attempt := ownership.VerificationAttempt{Target: ownerChallenge.Target, Method: method, Secret: wrongSecret}
			_, err = f.CompleteClaim(f.Context(), attempt, "")
			f.requireErrorKind(err, apperr.Conflict)
		}

		_, err = f.completeChallenge(method, ownerChallenge)
		f.requireNoError(err)

		_, err = f.completeChallenge(method, ownerChallenge)
		f.requireErrorKind(err, apperr.Conflict, "finished already")
	})
}

func TestUsedOptOutCodeCannotBeReplayed(t *testing.T) {
	f := newSQLiteFixture(t)
	f.proveOwnership(ownership.PurposeOptOut, ownership.MethodDNS, "a.example")
	f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "a.example")

	_, err := f.completeChallenge(ownership.MethodDNS, f.startChallenge(ownership.PurposeOptOut, "a.example"))
	f.requireErrorKind(err, apperr.FailedDependency, "used up")
}

func TestReflectedURLFailsVerification(t *testing.T) {
	f := newSQLiteFixture(t)
	for name, reflectRequest := range map[string]func(*http.Request) string{
		"query": func(r *http.Request) string { return r.URL.RawQuery },
		"path":  func(r *http.Request) string { return r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:] },
		"all":   func(r *http.Request) string { return fmt.Sprint(r.URL, r.Header) },
	} {
		site := f.web.AddSite(name+".example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprint(w, reflectRequest(r))
		}))

		challenge := f.startChallenge(ownership.PurposeClaim, site.Host)

		target, err := ownership.ParseTarget("https://" + site.Host + "/" + challenge.Code + "?" + challenge.Code)
		f.requireNoError(err)

		challenge.Target = target
		_, err = f.completeChallenge(ownership.MethodFile, challenge)
		f.requireErrorKind(err, apperr.FailedDependency)

		requests := site.Requests()
		if len(requests) != 1 || strings.Contains(fmt.Sprint(requests), challenge.Code) {
			t.Errorf("got requests %v, expected one without the code", requests)
		}
	}
}

func TestRedirectToOtherHostOrPathFailsVerification(t *testing.T) {
	f := newSQLiteFixture(t)
	challenge := f.startChallenge(ownership.PurposeClaim, "a.example")

	for _, location := range []string{"b.example" + proofPath, "sub.a.example" + proofPath, "a.example/uploads/code.txt"} {
		host, path, _ := strings.Cut(location, "/")
		f.getOrCreateSite(host).Override("/"+path, fakeweb.Text(challenge.Code))
		f.getOrCreateSite("a.example").Override(proofPath, fakeweb.Redirect("https://"+location))
		f.web.ClearLog()

		_, err := f.completeChallenge(ownership.MethodFile, challenge)
		f.requireErrorKind(err, apperr.FailedDependency, "redirected to https://"+location)

		if len(f.web.Requests()) != 1 {
			t.Errorf("the redirect to %s was followed", location)
		}
	}
}

func TestVerificationFollowsWWWRedirectAndIgnoresRobots(t *testing.T) {
	f := newSQLiteFixture(t)
	challenge := f.startChallenge(ownership.PurposeOptOut, "A.example.")
	f.web.AddSite("a.example", fakeweb.RedirectToOrigin("https://www.a.example")).SetRobots("User-agent: *\nDisallow: /")
	f.web.AddSite("www.a.example", fakeweb.Pages{proofPath: fakeweb.Text(challenge.Code)})

	_, err := f.completeChallenge(ownership.MethodFile, challenge)
	f.requireNoError(err)

	requests := f.web.Requests()
	if len(requests) != 2 || !strings.Contains(requests[0].Header.Get("User-Agent"), "Shopwren-Proof/") {
		t.Errorf("got requests %v, expected two with the user agent of the proof job", requests)
	}
}

func TestProofFileAcceptsWhitespaceBOMAndUTF16(t *testing.T) {
	f := newSQLiteFixture(t)
	for _, encode := range []func(string) (string, error){
		func(code string) (string, error) { return " \t" + code + "\u00a0\r\n\r\n", nil },
		unicode.UTF8BOM.NewEncoder().String,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		challenge := f.startChallenge(ownership.PurposeClaim, "a.example")
		body, err := encode(challenge.Code + "\r\n")
		f.requireNoError(err)

		f.getOrCreateSite("a.example").Override(proofPath, fakeweb.Text(body))
		_, err = f.completeChallenge(ownership.MethodFile, challenge)
		f.requireNoError(err)
	}
}

func TestVerificationErrorReportsActualContent(t *testing.T) {
	f := newSQLiteFixture(t)
	challenge := f.startChallenge(ownership.PurposeClaim, "a.example")
	expectFailure := func(method ownership.Method, location, expectedMessage string) {
		t.Helper()

		_, err := f.completeChallenge(method, challenge)
		f.requireErrorKind(err, apperr.FailedDependency, "looked for the code "+challenge.Code+" at "+location, expectedMessage)
	}

	expectFailure(ownership.MethodFile, challenge.FileURL(), "no answer")

	for expectedMessage, handler := range map[string]http.Handler{
		"status 404":          http.NotFoundHandler(),
		"empty":               fakeweb.Text(" \n"),
		"“<p>Not found: shop": fakeweb.HTML("<p>Not found: " + challenge.Code),
		"xxx…”":               fakeweb.Text("\x00\xff" + strings.Repeat("x", 5000)),
		"status 500": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, challenge.Code, http.StatusInternalServerError)
		}),
	} {
		f.getOrCreateSite("a.example").Override(proofPath, handler)
		expectFailure(ownership.MethodFile, challenge.FileURL(), expectedMessage)
	}

	expectFailure(ownership.MethodDNS, "_shopwren.a.example", "no TXT record")

	f.web.DNS.Set(challenge.DNSName, "TXT", "hello")
	expectFailure(ownership.MethodDNS, challenge.DNSName, "“hello”")

	f.web.DNS.InjectFailure(challenge.DNSName)
	expectFailure(ownership.MethodDNS, challenge.DNSName, "SERVFAIL")
}

func TestVerificationAttemptsAreRateLimitedPerSite(t *testing.T) {
	runOnEachEngine(t, func(f *fixture) {
		f.DisableRateLimit = false

		// No opt-out is pending for this target, so the attempt consumes no quota.
		target := f.startChallenge(ownership.PurposeClaim, "a.example").Target
		_, err := f.completeChallenge(ownership.MethodFile, ownership.Challenge{Target: target})
		f.requireErrorKind(err, apperr.Conflict, "never begun")

		hosts := []string{"a.example", "sub.a.example"}
		for i := range 15 {
			site := f.getOrCreateSite(hosts[i%len(hosts)])
			_, err = f.completeChallenge(ownership.MethodFile, f.startChallenge(ownership.PurposeOptOut, site.Host))
		}

		f.requireErrorKind(err, apperr.RateLimited, "at most 10 times in 10 minutes")

		if requestCount := len(f.web.Requests()); requestCount != 11 {
			f.Errorf("got %d requests, expected 11: the quota and one fallback attempt", requestCount)
		}

		f.proveOwnership(ownership.PurposeClaim, ownership.MethodDNS, "a.example")
		f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "b.example")

		f.advanceClock(10 * time.Minute)
		f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "a.example")
	})
}

func TestExhaustedQuotaDoesNotLockOutOwner(t *testing.T) {
	for _, purpose := range []ownership.Purpose{ownership.PurposeClaim, ownership.PurposeOptOut} {
		runForEachMethod(t, func(f *fixture, method ownership.Method) {
			f.DisableRateLimit = false
			f.getOrCreateSite("a.example")

			// attemptAsThirdParty returns the error of the last attempt.
			attemptAsThirdParty := func(host string, attemptCount int) error {
				challenge := f.startChallenge(ownership.PurposeClaim, host)

				var err error
				for range attemptCount {
					_, err = f.completeChallenge(method, challenge)
				}

				return err
			}

			f.requireErrorKind(attemptAsThirdParty("sub.a.example", 61), apperr.RateLimited)
			f.requireErrorKind(attemptAsThirdParty("a.example", 2), apperr.RateLimited)

			ownerChallenge := f.startChallenge(purpose, "a.example")
			f.publishCode(method, ownerChallenge, ownerChallenge.Code)

			_, err := f.completeChallenge(method, ownerChallenge)
			if appErr, ok := errors.AsType[*apperr.Error](err); !ok || appErr.RetryAfter > time.Minute {
				f.Fatalf("got %v, expected an error with RetryAfter of at most one minute", err)
			}

			// The third party consumes the next fallback attempt too, which grants the owner an exemption.
			f.advanceClock(time.Minute)
			f.requireErrorKind(attemptAsThirdParty("a.example", 2), apperr.RateLimited)

			_, err = f.completeChallenge(method, ownerChallenge)
			f.requireNoError(err)
		})
	}
}

func TestVerificationErrorReportsOperatorsRequestDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := fakeweb.NewInMemory()
		defer web.Close()

		store := storetest.NewSQLite(t).Open(t)
		client := fetchtest.NewClient(t, store, web)
		f := &fixture{T: t, Service: ownertest.NewService(store, client), web: web, store: store}

		f.proveOwnership(ownership.PurposeClaim, ownership.MethodFile, "a.example")
		f.requireNoError(store.Crawler.SetRequestDelay(t.Context(), "a.example", crawlerstore.RequestDelayByOperator, 300*time.Second))

		_, err := f.completeChallenge(ownership.MethodFile, f.startChallenge(ownership.PurposeOptOut, "a.example"))
		f.requireErrorKind(err, apperr.FailedDependency, "pause", "use DNS")
	})
}

func FuzzParseTarget(f *testing.F) {
	for _, seed := range []string{"a.example", "http://WWW.bücher.example:80/x?y#z", "www.www.a.example", "https://u:p@[2001:db8::1]:8443", ""} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, origin string) {
		target, err := ownership.ParseTarget(origin)
		if err != nil {
			return
		}

		fileURL, err := model.ParseShopURL(target.FileURL())
		if err != nil || fileURL.Name != target.Shop || fileURL.URL.RequestURI() != proofPath || model.DeriveShopName(target.Shop) != target.Shop {
			t.Errorf("ParseTarget(%q): got inconsistent target %+v (error %v)", origin, target, err)
		}
	})
}
