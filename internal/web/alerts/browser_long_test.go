//go:build long

package alerts_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestSubscribeAndUnsubscribeInBrowser(t *testing.T) {
	const title = "Sencha Fukamushi, first flush, 100 g"
	browser := browsertest.Open(t, browsertest.Phone)
	checkPage := func(name, substring string) {
		t.Helper()

		if text := browser.ReadText("main"); !strings.Contains(text, substring) {
			t.Fatalf("page %s does not contain %q: %s", name, substring, text)
		}

		browser.CheckAccessibility()
		browser.SaveScreenshot("alerts-" + name)
	}

	for _, viewport := range []browsertest.Viewport{browsertest.Phone, browsertest.Desktop} {
		f := newFixture(t, true)
		f.storeProduct(title, "12.90")
		browser.SetViewport(viewport)
		browser.Navigate(f.Config.PublicURL + "/en/product/shop.test/1")
		browser.SaveScreenshot("alerts-product")
		browser.ClickAndWaitForNavigation("#alert")
		checkPage("subscribe", title)
		browser.SendKeys("[name=email]", "ann@example.org")
		browser.ClickAndWaitForNavigation("[value=mail]")
		checkPage("invalid", "Give a target price")
		browser.SendKeys("[name=below]", "10")
		browser.ClickAndWaitForNavigation("[value=mail]")
		checkPage("requested", "Look in your inbox")

		browser.Navigate(linkPattern.FindString(f.expectEmails(1)[0].Text))
		checkPage("confirm", "Price below €10")
		browser.ClickAndWaitForNavigation("main button")
		checkPage("manage", "Your alert is running")

		f.storeProduct(title, "9.50")
		email := f.expectEmails(1)[0]
		if email.Subject != "Now €9.50, below €10: "+title+" at shop.test" {
			t.Errorf("got subject %q, expected the new price, the title and the shop", email.Subject)
		}

		links := linkPattern.FindAllString(email.Text, -1)
		browser.Navigate(links[len(links)-1])
		browser.ClickAndWaitForNavigation("button.danger")
		checkPage("unsubscribed", "You are unsubscribed")

		browser.Navigate(f.Config.PublicURL + "/de/search?q=sencha&shop=shop.test")
		browser.SaveScreenshot("alerts-results")
		browser.ClickAndWaitForNavigation("#alert")
		checkPage("search", "Suche nach „sencha“")
		browser.ClickAndWaitForNavigation("[value=feed]")
		checkPage("feed", "/de/alerts/feed?kind=new&q=sencha&shop=shop.test")

		browser.Navigate(f.Config.PublicURL + "/en/alerts?q=sencha+flush+xylophone")
		checkPage("no-matches", "No product matches")

		browser.Navigate(f.Config.PublicURL + "/tr/")
		browser.ClickAndWaitForNavigation("#alert")
		browser.SetViewport(browsertest.DarkPhone)
		checkPage("digest", "Tüm ürünler")

		if !browsertest.Evaluate[bool](browser, `document.querySelector("[value=digest]").checked`) {
			t.Error("the home page's link does not preselect the digest")
		}
	}
}
