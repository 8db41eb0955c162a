//go:build long

package subscribers_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestRetryAndDigestPreviewInBrowser(t *testing.T) {
	for _, viewport := range []browsertest.Viewport{browsertest.Desktop, browsertest.Phone} {
		f := newFixture(t)

		browser := f.OpenOperatorBrowser(viewport, deliveriesPath)
		browser.CheckAccessibility()
		browser.SaveScreenshot("operator-deliveries")
		browser.ClickAndWaitForNavigation("main .change button")

		if emails := f.deliverEmails(); len(emails) != 1 {
			t.Errorf("got %d emails after the retry of one message, expected 1", len(emails))
		}

		f.storeDeal()

		browser = f.OpenOperatorBrowser(viewport, deliveriesPath)
		browser.ClickAndWaitForNavigation("main [href$=digest]")
		browser.CheckAccessibility()
		browser.SaveScreenshot("operator-digest")

		if text := browser.ReadText("article"); !strings.Contains(text, "Down 30% to €7.00: Green tea") {
			t.Errorf("got the preview %q, expected the deal", text)
		}
	}
}
