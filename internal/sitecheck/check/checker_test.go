package check_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestConcurrentCallersOnTwoCheckersShareOneSession(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		web := startLoopbackWeb(t)
		processes := []fixture{
			newFixture(t, web, database, fetchtest.DisableRateLimits),
			newFixture(t, web, database, fetchtest.DisableRateLimits),
		}

		site := processes[0].addHealthySite("a.test")
		ids := make([]string, 20)

		var callers sync.WaitGroup
		for i := range ids {
			callers.Go(func() {
				report, err := processes[i%2].checker.RunCheck(t.Context(), "a.test")
				if err != nil {
					t.Error(err)
					return
				}

				ids[i] = report.ID
			})
		}

		callers.Wait()

		latest, err := processes[0].checker.GetLatestReport(t.Context(), "a.test")
		processes[0].requireNoError(err)

		if strings.Join(ids, "") != strings.Repeat(latest.ID, len(ids)) {
			t.Errorf("got report IDs %v, expected only %s", ids, latest.ID)
		}

		if targets := site.Requests().Targets(); len(targets) != 7 {
			t.Errorf("got requests %v, expected 7", targets)
		}
	})
}

func TestCheckSurvivesCallerCancellationAndFailsOver(t *testing.T) {
	database := storetest.NewSQLite(t)
	web := startLoopbackWeb(t)
	first := newFixture(t, web, database, fetchtest.DisableRateLimits)
	second := newFixture(t, web, database, fetchtest.DisableRateLimits)
	site := first.addHealthySite("a.test")
	site.OverrideTimes("/map.xml", 1, fakeweb.Hang())

	requestCtx, cancel := context.WithCancel(t.Context())
	started, err := first.checker.StartCheck(requestCtx, "a.test")
	first.requireNoError(err)
	cancel()

	for deadline := time.Now().Add(time.Minute); site.Requests().CountPath("/map.xml") == 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}

	progress, err := second.checker.GetProgress(t.Context(), started.ID)
	if err != nil || progress.Step != "sitemap" || progress.CompletedStepCount != 3 {
		t.Errorf("got progress %+v, %v; expected step sitemap after 3 completed steps", progress, err)
	}

	first.checker.Close()
	report, err := second.checker.WaitForReport(t.Context(), started.ID)
	second.requireNoError(err)
	second.assertFindings(report, "sitemap pass")
}

func TestHourlySiteLimitCoversSubdomains(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		startCheck := func(i int) error {
			f.web.DNS.Set(fmt.Sprint(i, ".a.test"), "A", "127.9.9.9")
			_, err := f.checker.StartCheck(f.Context(), fmt.Sprint(i, ".a.test"))

			return err
		}

		for i := range 30 {
			f.requireNoError(startCheck(i))
			_, err := f.checker.RunCheck(f.Context(), fmt.Sprint(i, ".a.test"))
			f.requireNoError(err)
		}

		if err := startCheck(30); !errors.Is(err, apperr.RateLimited) {
			f.Errorf("31st check: got error %v, expected apperr.RateLimited", err)
		}

		f.requireNoError(startCheck(29))
		time.Sleep(time.Hour)
		f.requireNoError(startCheck(30))
	})
}

func TestOptOutRejectsChecksAndHidesReports(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		f.addHealthySite("a.test")
		report := f.runCheck("a.test")
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "a.test", false))

		_, checkErr := f.checker.RunCheck(f.Context(), "a.test")
		_, latestErr := f.checker.GetLatestReport(f.Context(), "a.test")
		_, idErr := f.checker.WaitForReport(f.Context(), report.ID)

		if !errors.Is(checkErr, apperr.Forbidden) || !errors.Is(latestErr, apperr.NotFound) || !errors.Is(idErr, apperr.NotFound) {
			f.Errorf("got errors %v; %v; %v; expected Forbidden, NotFound, NotFound", checkErr, latestErr, idErr)
		}

		f.requireNoError(f.store.Catalog.PurgeOptedOutShops(f.Context(), time.Now()))
		if _, err := f.store.SiteCheck.GetCheck(f.Context(), report.ID); !errors.Is(err, db.ErrNotFound) {
			f.Errorf("GetCheck after the purge: got error %v, expected db.ErrNotFound", err)
		}
	})
}

const disallowedIP = "127.0.7.7"

// newDialGuardFixture allows one loopback network, and fails the test on a dial to any other address.
func newDialGuardFixture(t *testing.T) fixture {
	web := startLoopbackWeb(t)
	return newFixture(t, web, storetest.NewSQLite(t), fetchtest.DisableRateLimits, func(options *fetch.Options) {
		options.AllowedNetworks = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/24")}
		options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if !strings.HasPrefix(address, "127.0.0.1:") {
				t.Errorf("unexpected dial to %s", address)
				return nil, errors.ErrUnsupported
			}

			return web.Dial(ctx, network, address)
		}
	})
}

func TestPrivateHostIsRejectedLikeUnknownHost(t *testing.T) {
	f := newDialGuardFixture(t)
	f.web.DNS.Set("internal.test", "A", disallowedIP)
	_, internalErr := f.checker.StartCheck(t.Context(), "internal.test")
	_, unknownErr := f.checker.StartCheck(t.Context(), "unknown.test")
	_, literalErr := f.checker.StartCheck(t.Context(), "http://"+disallowedIP+":8080/")

	if !errors.Is(internalErr, apperr.Invalid) || !errors.Is(unknownErr, apperr.Invalid) || !errors.Is(literalErr, apperr.Invalid) {
		t.Fatalf("got errors %v; %v; %v; expected apperr.Invalid for each", internalErr, unknownErr, literalErr)
	}

	if strings.Replace(internalErr.Error(), "internal", "unknown", 1) != unknownErr.Error() {
		t.Errorf("errors distinguish an internal host from an unknown one: %v; %v", internalErr, unknownErr)
	}
}

func TestDNSRebindingAndRedirectsCannotReachDisallowedIP(t *testing.T) {
	f := newDialGuardFixture(t)
	f.web.DNS.Set("internal.test", "A", disallowedIP)

	for allowedResponseCount := 1; allowedResponseCount <= 3; allowedResponseCount++ {
		site := f.addHealthySite(fmt.Sprint("rebinding", allowedResponseCount, ".test"))
		dnsResponses := slices.Repeat([][]string{{"127.0.0.1"}}, allowedResponseCount)
		dnsResponses = append(dnsResponses, []string{disallowedIP})

		f.web.DNS.SetSequence(site.Host, "A", dnsResponses...)
		report, err := f.checker.RunCheck(t.Context(), site.Host)

		reportJSON, _ := json.Marshal(report)
		output := fmt.Sprint(string(reportJSON), err)
		if strings.Contains(output, disallowedIP) || !strings.Contains(output, "public address") {
			t.Errorf("after %d allowed DNS responses: got %s, expected a refusal without the IP address", allowedResponseCount, output)
		}
	}

	var outputs []string
	for _, name := range []string{"internal", "unknown"} {
		site := f.addHealthySite("to-" + name + ".test")
		site.Override("/", fakeweb.Redirect("https://"+name+".test/"))
		site.Override("/llms.txt", fakeweb.Redirect("http://"+name+".test/llms.txt"))
		report := f.runCheck(site.Host)
		f.assertFindings(report, "https fail no public address", "llms_txt fail no public address")
		reportJSON, _ := json.Marshal(report.Checks)
		outputs = append(outputs, strings.ReplaceAll(string(reportJSON), name, "NAME"))
	}

	if outputs[0] != outputs[1] {
		t.Errorf("reports distinguish an internal host from an unknown one:\n%s\n%s", outputs[0], outputs[1])
	}
}
