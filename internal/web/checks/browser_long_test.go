//go:build long

package checks

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestSiteCheckInBrowser(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.requireNoError(market.New(time.Now()).Serve(f.web))
	member := ownertest.ClaimDomain(t, f.store, market.LegitimateHost)
	site := f.web.Site(market.LegitimateHost)
	f.runNextDailyCheck()
	f.clockOffsetNanos.Add(int64(time.Hour))
	site.Override("/.well-known/security.txt", fakeweb.Text("Contact: mailto:a@a.test\nExpires: 2020-01-01T00:00:00Z"))
	site.Override("/llms.txt", fakeweb.Status(http.StatusNotFound))
	release := f.blockHomeRequest(site, fakeweb.WithHeader("Set-Cookie", "session=1", fakeweb.HTML("<title>Kornblume</title>")))

	browser := browsertest.Open(t, browsertest.Desktop)
	auditPage := func(name string) {
		for _, viewport := range []browsertest.Viewport{browsertest.DarkPhone, browsertest.Desktop} {
			browser.SetViewport(viewport)
			browser.CheckAccessibility()
			browser.SaveScreenshot(name)
		}
	}

	browser.Navigate(f.baseURL + "/checks")
	auditPage("check-form")
	browser.SendKeys("#domain", "https://www."+market.LegitimateHost+"/shop")
	browser.ClickAndWaitForNavigation("main button")
	started, err := f.monitor.Checker.StartCheck(t.Context(), market.LegitimateHost) // joins the running check
	f.requireNoError(err)
	page := f.baseURL + "/en" + check.BuildReportPath(started.ID)

	// A page that reloads cannot be audited, so a proxy serves it without the Refresh header.
	browser.Navigate(f.startNoRefreshProxy() + strings.TrimPrefix(page, f.baseURL))
	auditPage("check-progress")
	browser.Navigate(page)
	release()

	if changes := browser.ReadText(".changes"); !strings.Contains(changes, "security.txt") || browser.CurrentURL() != page {
		t.Errorf("got changes %q at %s, expected security.txt at %s", changes, browser.CurrentURL(), page)
	}

	auditPage("check-report")

	f.runNextDailyCheck()
	browser.Navigate(f.baseURL + "/de/organisation")
	browser.SendKeys("[name=token]", member.Token)
	browser.ClickAndWaitForNavigation("form:has([name=token]) button")
	browser.ClickAndWaitForNavigation("a[href$='/health']")
	browser.SendKeys("[name=address]", "owner@a.test")
	browser.ClickAndWaitForNavigation("#subscribe button")

	if alert := browser.ReadText(".findings"); !strings.Contains(alert, "Gültigkeit endete") {
		t.Errorf("got alert %q, expected the expiry in German", alert)
	}

	auditPage("check-health")
}

func (f *fixture) startNoRefreshProxy() string {
	target, err := url.Parse(f.baseURL)
	f.requireNoError(err)
	proxy := httputil.NewSingleHostReverseProxy(target)

	proxy.ModifyResponse = func(response *http.Response) error {
		response.Header.Del("Refresh")
		return nil
	}

	server := httptest.NewServer(proxy)
	f.Cleanup(server.Close)

	return server.URL
}
