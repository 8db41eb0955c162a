//go:build long

package shopper_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

// startGroupServer serves a product that two shops have sold for 40 days. Its links lead to a server that echoes the path.
func startGroupServer(t *testing.T) string {
	shopServer := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(writer, "shop page "+r.URL.Path)
	}))
	t.Cleanup(shopServer.Close)

	f := newFixture(t, groupConfigTOML, nil)

	for daysAgo := 40; daysAgo >= 0; daysAgo-- {
		for index, shopName := range []string{"a.test", "b.test", "c.test"} {
			price := 58 + (daysAgo/(7+3*index)+index)%4*2
			product := newStormWhey("1 kg / Vanilla = 28", fmt.Sprintf("2.5 kg / Vanilla = %d", price), "2.5 kg / Chocolate = 64")
			product.URL = shopServer.URL + "/" + shopName
			storetest.SeedCrawl(t, f.Store, shopName, fixedNow.AddDate(0, 0, -daysAgo), product)
		}
	}

	f.storeShopReports()

	return f.startServer()
}

func TestSearchToProductToShopInBrowser(t *testing.T) {
	siteURL := startGroupServer(t)

	for _, test := range []struct {
		viewport      browsertest.Viewport
		hasJavaScript bool
	}{{browsertest.Phone, true}, {browsertest.DarkDesktop, true}, {browsertest.Desktop, false}} {
		t.Run(test.viewport.Name, func(t *testing.T) {
			browser := browsertest.Open(t, test.viewport)
			browser.SetJavaScriptEnabled(test.hasJavaScript)

			expectText := func(selector, expected string) {
				t.Helper()

				if got := browser.ReadText(selector); !strings.Contains(got, expected) {
					t.Errorf("%s: %s contains %q, expected %q", browser.CurrentURL(), selector, got, expected)
				}
			}

			browser.Navigate(siteURL)
			browser.SendKeys(".search input", "storm whey")
			browser.ClickAndWaitForNavigation(".search button")
			browser.ClickAndWaitForNavigation("main li h3 a")
			expectText("h1", "Storm Whey")

			browser.ClickAndWaitForNavigation("#sizes li:nth-child(2) a")
			expectText("#options [aria-current]", "Vanilla")
			expectText(".shop-offers > li", "€58.00")

			browser.Click("#shop-lines summary")
			browser.Click(`#shop-lines [value="b.test"]`)
			browser.ClickAndWaitForNavigation("#shop-lines button")
			expectText(".chart figcaption", "b.test")
			browser.SaveScreenshot("product-group")

			if test.hasJavaScript {
				browser.CheckAccessibility()
			}

			browser.ClickAndWaitForNavigation(".shop-offers > li:nth-child(2) .button")
			expectText("body", "shop page /b.test")
		})
	}
}
