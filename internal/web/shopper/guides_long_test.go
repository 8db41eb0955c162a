//go:build long

package shopper_test

import (
	"net/http/httptest"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestGuidesInBrowser(t *testing.T) {
	server := httptest.NewServer(openGuideSite(t).Handler)
	t.Cleanup(server.Close)

	browser := browsertest.Open(t, browsertest.Desktop)

	for _, viewport := range []browsertest.Viewport{browsertest.Desktop, browsertest.DarkPhone} {
		browser.SetViewport(viewport)
		browser.Navigate(server.URL + "/en/guides")
		browser.CheckAccessibility()
		browser.SaveScreenshot("guides")

		browser.ClickAndWaitForNavigation(".guide-list a")
		browser.CheckAccessibility()
		browser.SaveScreenshot("guide")
	}
}
