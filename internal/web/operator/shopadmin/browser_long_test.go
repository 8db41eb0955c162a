//go:build long

package shopadmin_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

// forEachViewport runs test with a function that checks the current page for a text, its accessibility and its width.
func forEachViewport(t *testing.T, path string, test func(f *fixture, browser *browsertest.Browser, checkPage func(name, expected string))) {
	for _, viewport := range []browsertest.Viewport{browsertest.Desktop, browsertest.DarkPhone} {
		f := newCrawledFixture(t)
		browser := f.OpenOperatorBrowser(viewport, path)

		test(f, browser, func(name, expected string) {
			t.Helper()

			if text := browser.ReadText("main"); !strings.Contains(text, expected) {
				t.Errorf("%s: got %q, expected %q in it", name, text, expected)
			}

			if browsertest.Evaluate[bool](browser, "document.documentElement.scrollWidth > innerWidth") {
				t.Errorf("%s: the page is wider than the viewport", name)
			}

			browser.CheckAccessibility()
			browser.SaveScreenshot("operator-" + name)
		})
	}
}

func TestShopsInBrowser(t *testing.T) {
	forEachViewport(t, shopsPath, func(f *fixture, browser *browsertest.Browser, checkPage func(name, expected string)) {
		browser.Click(".add-shops summary")
		browser.SendKeys("[name=shops]", "tidewater-coffee-roasters.example\nnot a shop\nironbark.example\na.test")
		browser.ClickAndWaitForNavigation(".add-shops button")
		checkPage("added", "Added: 2")

		f.site.Override("/products.json*", fakeweb.Status(http.StatusBadGateway))
		f.crawlShop()
		f.site.ClearFailures()

		browser.ClickAndWaitForNavigation("main .toolbar a")
		browser.ClickAndWaitForNavigation("[action*='ironbark.example/pause'] button")
		checkPage("shops", "Paused")

		browser.ClickAndWaitForNavigation("main [href$='/a.test']")
		shopURL := browser.CurrentURL()
		browser.ClickAndWaitForNavigation("[action$='/crawl'] button")

		if text := browser.ReadText("[role=status].crawl-progress"); !strings.Contains(text, "Waiting to start") {
			t.Errorf("got the progress %q, expected a waiting crawl", text)
		}

		browser.SaveScreenshot("operator-shop-progress")
		f.runRequestedCrawl()
		browser.Navigate(shopURL)
		checkPage("shop", "Up to date")

		browser.ClickAndWaitForNavigation("main [href$='/remove']")
		checkPage("remove", "30 days")
		browser.ClickAndWaitForNavigation("main button.danger")
		browser.ClickAndWaitForNavigation("[href$='/operator/removed']")
		checkPage("removed", "a.test")
		browser.ClickAndWaitForNavigation("[action$='/restore'] button")
		checkPage("restored", "6 products")
	})
}

func TestQuarantineInBrowser(t *testing.T) {
	forEachViewport(t, quarantinePath, func(f *fixture, browser *browsertest.Browser, checkPage func(name, expected string)) {
		f.quarantinePrices(100)
		browser.Navigate(browser.CurrentURL())
		checkPage("quarantine", "€600.00")

		f.quarantinePrices(200)
		browser.ClickAndWaitForNavigation("[value=accept]")
		checkPage("quarantine-outdated", "another result")

		browser.ClickAndWaitForNavigation("[value=reject]")
		checkPage("quarantine-rejected", "You rejected")

		browser.ClickAndWaitForNavigation("[value=accept]")
		checkPage("quarantine-empty", "No result is waiting")
	})
}

func TestStrikingHistoryInBrowser(t *testing.T) {
	forEachViewport(t, shopPath+"/history", func(f *fixture, browser *browsertest.Browser, checkPage func(name, expected string)) {
		f.crawlWrongPrice()
		browser.SendKeys("input[name=product]", "2")
		browser.ClickAndWaitForNavigation(".history-forms section button")
		browser.ClickAndWaitForNavigation(".intervals button")
		checkPage("history-struck", "1 offer")

		browser.ClickAndWaitForNavigation(".strikes button")
		checkPage("history", "€0.77")

		browsertest.Evaluate[any](browser, `document.querySelectorAll("[type=date]").forEach(input => input.value = "2026-06-01") ?? true`)
		browser.ClickAndWaitForNavigation(".strike-period button")
		checkPage("history-period", "6 offers")
	})
}
