//go:build long

package domains

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestReviewersDayInBrowser(t *testing.T) {
	for _, viewport := range []browsertest.Viewport{browsertest.DarkPhone, browsertest.Desktop} {
		t.Run(viewport.Name, func(t *testing.T) { runReviewersDay(t, viewport) })
	}
}

func runReviewersDay(t *testing.T, viewport browsertest.Viewport) {
	f := newFixture(t)
	f.addParkedCopy()

	server := httptest.NewServer(f)
	defer server.Close()

	browser := browsertest.Open(t, viewport)
	expectText := func(selector, expected string) {
		t.Helper()

		if text := browser.ReadText(selector); !strings.Contains(text, expected) {
			t.Errorf("%s: expected %q in %s", browser.CurrentURL(), expected, text)
		}
	}

	auditPage := func(name, expected string) {
		t.Helper()

		expectText("main", expected)
		browser.CheckAccessibility()
		browser.SaveScreenshot("reviewer-" + name)
	}

	browser.Navigate(server.URL + importPath)
	browser.SendKeys("[name=password]", operatorPassword)
	browser.ClickAndWaitForNavigation("main button")
	browser.SendKeys("[name=domains]", "new.example\nnew.example\nnonsense\n"+market.CloneHost)
	auditPage("import", "10,000")
	browser.ClickAndWaitForNavigation(".import-forms form:first-child button")
	auditPage("import-result", "lacks an ending")

	listPath := filepath.Join(t.TempDir(), "reported.csv")
	f.requireNoError(os.WriteFile(listPath, []byte("\ufeffDomain;Reporter\r\na.example;Ann\r\nb.example;Bob\r\n"), 0o600))
	browser.Navigate(server.URL + importPath)
	browser.SelectFile("[name=file]", listPath)
	browser.ClickAndWaitForNavigation(".import-forms form:last-child button")
	expectText("main", "Will be visited: 2")

	browser.Navigate(server.URL + reviewPath)
	browser.SendKeys("[name=has]", f.getCloneVATID())
	browser.Click("[name=open]")
	browser.ClickAndWaitForNavigation(".review-filter button")
	expectText(".review-counts", "Domains: 3 · Not yet done: 3")
	auditPage("list", lookAlikeDisplayName)

	browser.ClickAndWaitForNavigation(".review-table th a")
	browser.ClickAndWaitForNavigation("[rel=next]")
	auditPage("parked", "Earlier warnings")
	browser.ClickAndWaitForNavigation("[rel=prev]")
	expectText("h1", market.CloneHost)
	browser.ClickAndWaitForNavigation("[name=next]")
	expectText("h1", lookAlikeDisplayName)
	browser.ClickAndWaitForNavigation("[rel=up]")
	expectText(".review-counts", "Domains: 2 ")

	browser.ClickAndWaitForNavigation(".review-table th a")
	browser.ClickAndWaitForNavigation("[href*='/clusters/']")
	browser.SendKeys("[name=note]", "Reported to the registry")
	browser.ClickAndWaitForNavigation("[value=done]")
	auditPage("cluster", "Reported to the registry")
	browser.ClickAndWaitForNavigation(".recent-change button")

	if text := browser.ReadText("main"); strings.Contains(text, "Reported to the registry") {
		t.Errorf("the note remains after the undo: %s", text)
	}

	browser.Navigate(server.URL + cloneClusterPath)
	browser.ClickAndWaitForNavigation("[href$='/report']")
	auditPage("report", "Mahlwerk Outlet GmbH")
	browser.SavePrintout("reviewer-report")
}
