//go:build long

package shopper_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestBrowserSubmitsDecimalComma(t *testing.T) {
	f := newFixture(t, "", nil)
	f.storeAndIndex(newSizedWhey("1kg", "30", "5kg", "100"))

	browser := browsertest.Open(t, browsertest.Desktop)
	browser.Navigate(f.startServer() + "/de/product/a.test/whey?variant=250g")
	browser.SaveScreenshot("removed-variant")
	browser.CheckAccessibility()

	browser.SendKeys("#amount", "24,50")
	browser.ClickAndWaitForNavigation(".calculator button")
	browser.SaveScreenshot("decimal-comma")

	// 24.5 g a day for 30 days at 20 euros per kg.
	if got := browser.ReadText(".rows .price"); !strings.Contains(got, "14,70") {
		t.Errorf("got monthly cost %q, expected 14,70", got)
	}
}
