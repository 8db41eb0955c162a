//go:build long

package httpx_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestBrandedSitesInBrowser(t *testing.T) {
	server := httptest.NewServer(openBrandedSites(t).Handler)
	t.Cleanup(server.Close)

	buildURL := func(host, path string) string { return strings.Replace(server.URL, "127.0.0.1", host, 1) + path }
	narrowPhone := browsertest.Viewport{Name: "narrow-phone", Width: 360, Height: 740}
	browser := browsertest.Open(t, narrowPhone)

	for _, viewport := range []browsertest.Viewport{narrowPhone, browsertest.DarkPhone, browsertest.Desktop, browsertest.DarkDesktop} {
		browser.SetViewport(viewport)

		for _, host := range []string{"whey.example", "kaffee.example", "all.example"} {
			browser.Navigate(buildURL(host, "/"))
			browser.CheckAccessibility()
			browser.SaveScreenshot("brand-" + host)
		}
	}

	browser.SetViewport(narrowPhone)
	browser.Navigate(buildURL("whey.example", "/en/about"))
	browser.Click(".language-menu summary")
	browser.CheckAccessibility()
	browser.SaveScreenshot("brand-language-menu")
	browser.ClickAndWaitForNavigation(".language-menu [lang=de]")

	if actual := browser.CurrentURL(); actual != buildURL("whey.example", "/de/about") {
		t.Errorf("got %s after the language switch", actual)
	}

	browser.Navigate(browsertest.Evaluate[string](browser, `document.querySelector(".brand img").src`))

	if root := browsertest.Evaluate[string](browser, `document.documentElement.localName + document.documentElement.id`); root != "svg" {
		t.Errorf("got root %q, expected an SVG whose script did not run", root)
	}
}
