//go:build long

package watchlist_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func (f *fixture) saveThumbnail(shopName, productID string, fill color.Color) {
	thumbnail := image.NewRGBA(image.Rect(0, 0, 96, 128))
	draw.Draw(thumbnail, thumbnail.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)

	var encoded bytes.Buffer
	storetest.RequireNoError(f.t, jpeg.Encode(&encoded, thumbnail, nil))

	listing, err := f.Store.Catalog.GetListing(f.t.Context(), shopName, productID)
	storetest.RequireNoError(f.t, err)

	_, err = f.Store.Catalog.SaveThumbnail(f.t.Context(), db.Lease{}, listing, encoded.Bytes(), 1<<20)
	storetest.RequireNoError(f.t, err)
}

func TestWatchlistToCheapestOrderInBrowser(t *testing.T) {
	for _, hasJavaScript := range []bool{true, false} {
		t.Run(fmt.Sprintf("javascript=%t", hasJavaScript), func(t *testing.T) { runWatchlistScenario(t, hasJavaScript) })
	}
}

func runWatchlistScenario(t *testing.T, hasJavaScript bool) {
	tea := newProduct("tea", "Organic Jasmine Dragon Pearls, Hand-Rolled Green Tea from Fujian", "", "", "12.50")
	tea.Variants[0].Name = "100 g / Tin"

	f := newFixture(t, "[[collection]]\nname = 'default'\nmarkets = ['DE', 'AT']\n"+shopsTOML)
	f.crawlShop("a.test", newWhey("31"), newOats("14"), newShaker("5"), tea)
	f.crawlShop("b.test", newWhey("30"), newOats("8"))
	f.saveThumbnail("a.test", "whey", color.RGBA{R: 200, G: 150, B: 90, A: 255})

	browser := browsertest.Open(t, browsertest.Phone)
	browser.SetJavaScriptEnabled(hasJavaScript)

	expectText := func(selector, expected string) {
		t.Helper()

		if actual := browser.ReadText(selector); !strings.Contains(actual, expected) {
			t.Errorf("%s: %s contains %q, expected %q", browser.CurrentURL(), selector, actual, expected)
		}
	}

	checkPage := func(name string) {
		t.Helper()

		if !hasJavaScript {
			return
		}

		narrowPhone := browsertest.Viewport{Name: "narrow", Width: 360, Height: 740}
		for _, viewport := range []browsertest.Viewport{browsertest.Desktop, browsertest.DarkDesktop, browsertest.DarkPhone, narrowPhone} {
			browser.SetViewport(viewport)
			browser.CheckAccessibility()
			browser.SaveScreenshot(name)
		}
	}

	browser.Navigate(f.server.URL + "/watchlist")
	checkPage("watchlist-empty")

	for _, productID := range []string{"a%2Fb%20c%3F", "tea", "oats", "whey"} {
		browser.Navigate(f.server.URL + "/product/a.test/" + productID)
		browser.ClickAndWaitForNavigation("#watch")
	}

	expectText("[role=status]", "Vanilla Whey")

	f.AdvanceClock(time.Hour)
	f.crawlShop("a.test", newWhey("25"), newOats("14"), tea)
	f.crawlShop("b.test", newWhey("30"), newOats("9"))

	browser.Navigate(f.server.URL + "/watchlist")
	expectText(".watch-changes", "Down €5.00")
	checkPage("watchlist")

	// The Enter key saves the quantity, and must not remove the first item.
	const firstQuantity = ".watch-rows > li:first-child input"
	browser.SendKeys(firstQuantity, kb.End+kb.Backspace+"2"+kb.Enter)
	expectText(firstQuantity+"[value='2']", "")

	browser.ClickAndWaitForNavigation("button[name=order]")
	expectText(".order-total", "€74.50")
	expectText(".order-summary", "You save €2.00")
	expectText(".order-missing", "Shaker")
	checkPage("watchlist-order")

	browser.ClickAndWaitForNavigation(".watch-head a")
	browser.ClickAndWaitForNavigation(".watch-rows > li:last-child button[name=remove]")
	browser.ClickAndWaitForNavigation("#share-url + p a")
	expectText("h1", "Shared watchlist")
	expectText(".watch-rows > li:last-child", "Jasmine")
	checkPage("watchlist-shared")

	browser.ClickAndWaitForNavigation(".watch-side a.button")
	expectText(".order-total", "€74.50")
}
