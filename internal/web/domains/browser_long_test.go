//go:build long

package domains

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
	"github.com/shopwren/shopwren/internal/web/owners"
)

func TestAssessmentPagesInBrowser(t *testing.T) {
	f := newFixture(t)
	const changedNotice = `<h1>Impressum</h1><p>Kornblume Outlet GmbH<br>Weg 1<br>10115 Berlin</p><p>USt-IdNr. DE314159262</p>`
	f.web.Site(market.CloneHost).Override("/impressum", fakeweb.HTML(changedNotice))
	f.reassessDomain(market.CloneHost)
	server := httptest.NewServer(f)
	defer server.Close()

	browser := browsertest.Open(t, browsertest.Desktop)
	auditPage := func(name, expected string) {
		t.Helper()

		if text := browser.ReadText("main"); !strings.Contains(text, expected) {
			t.Errorf("page %s: expected %q in %s", name, expected, text)
		}

		for _, viewport := range []browsertest.Viewport{browsertest.DarkPhone, browsertest.Desktop} {
			browser.SetViewport(viewport)
			browser.CheckAccessibility()
			browser.SaveScreenshot("assess-" + name)
		}
	}

	browser.Navigate(server.URL + formPath)
	browser.SendKeys("[name=domain]", market.CloneHost)
	auditPage("form", "no verdict")
	browser.ClickAndWaitForNavigation(".domain-form button")
	auditPage("domain", "became “Kornblume Outlet GmbH”")

	browser.Navigate(server.URL + "/organisation")
	browser.SendKeys("[name=token]", ownertest.ClaimDomain(t, f.store, market.LegitimateHost).Token)
	browser.ClickAndWaitForNavigation("main form button")
	browser.Navigate(server.URL + owners.BuildMemberPath(market.LegitimateHost, ownerResponsePath))
	browser.SendKeys("[name=answer]", "We run no outlet. That site copied our details.")
	auditPage("owner-response", "another site")
	browser.ClickAndWaitForNavigation(".prose form button")

	browser.Navigate(server.URL + reviewPath)
	browser.SendKeys("[name=password]", operatorPassword)
	browser.ClickAndWaitForNavigation("main button")
	auditPage("review", "ns1.quickdomains.example")
	browser.ClickAndWaitForNavigation("[href$='/clusters']")
	auditPage("clusters", "2 sites")
	browser.ClickAndWaitForNavigation("[href$='" + market.LegitimateHost + "']")
	auditPage("domain-record", "We run no outlet.")
}
