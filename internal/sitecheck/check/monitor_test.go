package check_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/sitecheck/check/checktest"
)

func TestMonitorAlertsOncePerRegression(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		const day = 24 * time.Hour
		site := f.addHealthySite("a.test", fakeweb.WithCertificate(fakeweb.CertificateOptions{NotAfter: time.Now().Add(19*day + day/2)}))
		ownertest.ClaimDomain(f.T, f.store, "a.test")
		outbox := notify.New(f.store.Notify, f.store.Catalog, f.store.DB, new(config.Default()), nil)
		monitor := checktest.NewMonitor(f.store, f.checker, outbox, new(config.Default()))

		assertAlertAfter := func(wait time.Duration, expected string) {
			f.Helper()
			time.Sleep(wait)
			startedAt := time.Now().Truncate(time.Second).Add(-time.Minute)
			ids := []string{}

			if due, err := monitor.ListDueDomains(f.Context(), 9); err != nil || len(due) != 1 {
				f.Fatalf("got due domains %v, %v; expected 1", due, err)
			}

			f.requireNoError(monitor.RunScheduledCheck(f.Context(), "a.test"))
			alert, err := monitor.GetLastAlert(f.Context(), "a.test")
			f.requireNoError(err)

			if alert != nil && alert.CheckedAt.After(startedAt) {
				for _, finding := range alert.Findings {
					ids = append(ids, finding.ID)
				}
			}

			if due, _ := monitor.ListDueDomains(f.Context(), 9); strings.Join(ids, " ") != expected || len(due) > 0 {
				f.Errorf("got alert for %v and due domains %v, expected alert for %q and none due", ids, due, expected)
			}
		}

		assertAlertAfter(0, "")
		site.Override("/map.xml", fakeweb.Text("<urlset>"))
		waitForResultExpiry()
		f.runCheck("a.test") // a visitor's check must not consume the change
		assertAlertAfter(day, "sitemap")
		assertAlertAfter(day, "")
		f.web.DNS.InjectFailure("a.test")
		assertAlertAfter(day, "")
		f.web.DNS.ClearFailures("a.test")
		site.ClearFailures()
		assertAlertAfter(time.Hour, "")
		assertAlertAfter(3*day, "certificate")
		assertAlertAfter(day, "")
		assertAlertAfter(10*day, "certificate")
		assertAlertAfter(day, "")
		f.web.DNS.Remove("a.test")
		assertAlertAfter(day, "https")

		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "a.test", false))
		time.Sleep(day)
		requestCount := len(site.Requests())
		f.requireNoError(monitor.RunScheduledCheck(f.Context(), "a.test"))

		if len(site.Requests()) > requestCount {
			f.Error("an opted-out site received a request")
		}
	})
}
