//go:build long

package editor_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

type editorBrowser struct {
	*browsertest.Browser
	t *testing.T
}

func forEachViewport(t *testing.T, test func(editorBrowser)) {
	for _, viewport := range []browsertest.Viewport{{Name: "phone", Width: 360, Height: 780}, browsertest.DarkDesktop} {
		t.Run(viewport.Name, func(t *testing.T) {
			browser := newFixture(t).OpenOperatorBrowser(viewport, "/operator/products/a.test/1?variant=100g")
			test(editorBrowser{Browser: browser, t: t})
		})
	}
}

func (b editorBrowser) expectText(selector, expected string) {
	b.t.Helper()

	if actual := strings.ReplaceAll(b.ReadText(selector), "\u00a0", " "); !strings.Contains(actual, expected) {
		b.t.Errorf("%s: got %q, expected it to contain %q", selector, actual, expected)
	}
}

func (b editorBrowser) checkPage(name string) {
	b.t.Helper()
	b.CheckAccessibility()
	b.SaveScreenshot("editor-" + name)
}

func TestProductIsEditedOnItsPageInBrowser(t *testing.T) {
	forEachViewport(t, func(b editorBrowser) {
		b.checkPage("panel")

		b.ClickAndWaitForNavigation("#edit-servings")
		b.SendKeys("#fact-value", "many")
		b.Click("[name=scope][value=item]")
		b.ClickAndWaitForNavigation("#save-fact")
		b.expectText("#edit [role=alert]", "number of servings")
		b.checkPage("fact")

		browsertest.Evaluate[string](b.Browser, `document.querySelector("#fact-value").value = "40"`)
		b.ClickAndWaitForNavigation("#save-fact")
		b.expectText("#edit", "corrected")
		b.ClickAndWaitForNavigation(".recent-change button")

		b.ClickAndWaitForNavigation("#edit-join")
		b.SendKeys("#find", "evening harvest")
		b.ClickAndWaitForNavigation("#find-submit")
		b.checkPage("join")
		b.ClickAndWaitForNavigation("#edit [name=item]")
		b.expectText("#offers", "c.test")

		b.ClickAndWaitForNavigation("#edit-split")
		b.checkPage("split")
		b.ClickAndWaitForNavigation("#split-group")

		b.ClickAndWaitForNavigation("#hide-product")
		b.expectText("main > .notice", "is hidden")
		b.ClickAndWaitForNavigation(".editor-links a:last-child")
		b.checkPage("hidden")
		b.ClickAndWaitForNavigation(".editor-rows button")
		b.expectText("main", "No product is hidden")
	})
}

func TestRulesAndShopSettingsAreEditedInBrowser(t *testing.T) {
	forEachViewport(t, func(b editorBrowser) {
		productURL := b.CurrentURL()

		b.ClickAndWaitForNavigation("#edit-aliases")
		b.SendKeys("[name=aliases]", "Morningside")
		b.ClickAndWaitForNavigation("#brand button")
		b.expectText("#brands", "Morningside")
		b.checkPage("brands")

		b.ClickAndWaitForNavigation(".area-head a[href$=exclusions]")
		b.SendKeys("[name=words]", "sample")
		b.Click("#rule summary")
		b.ClickAndWaitForNavigation("#rule button")
		b.expectText("#preview", "Oolong Tea Sample")
		b.checkPage("preview")
		b.ClickAndWaitForNavigation("#preview button")
		b.expectText("#rules", "sample")

		b.Navigate(productURL)
		b.ClickAndWaitForNavigation("#edit-shop")
		b.SendKeys("[name=shipping]", "4.90")
		b.ClickAndWaitForNavigation("#market- button")
		b.SendKeys("[name=affiliate]", "ref=us")
		b.ClickAndWaitForNavigation("#affiliate button")

		b.SendKeys("[name=code]", "TEA10")
		b.SendKeys("[name=percent]", "10")
		browsertest.Evaluate[string](b.Browser, `document.querySelector("[name=ends]").value = "2026-07-01"`)
		b.ClickAndWaitForNavigation("#add-coupon button")
		b.checkPage("shop")

		b.Navigate(productURL)
		b.expectText("#offer", "4.90")
		b.expectText("#offer", "TEA10")
	})
}
