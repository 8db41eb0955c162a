//go:build long

package queue_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

// openQueue signs in, and returns the browser on the unfiltered queue with that page's URL.
func (f *fixture) openQueue(viewport browsertest.Viewport) (*browsertest.Browser, string) {
	f.seedEachKind()
	f.listEntries()

	site := httptest.NewServer(f.handler)
	f.Cleanup(site.Close)

	browser := browsertest.Open(f, viewport)
	browser.Navigate(site.URL + queuePath)
	browser.SendKeys("[name=password]", operatorPassword)
	browser.ClickAndWaitForNavigation("main button")

	return browser, site.URL + queuePath
}

func TestQueueInBrowser(t *testing.T) {
	for _, viewport := range []browsertest.Viewport{browsertest.Desktop, browsertest.DarkPhone} {
		t.Run(viewport.Name, func(t *testing.T) {
			f := newFixture(t, storetest.NewSQLite(t))
			browser, queueURL := f.openQueue(viewport)
			browser.CheckAccessibility()
			browser.SaveScreenshot("queue")
			browser.SetJavaScriptEnabled(false)

			filteredURL := queueURL + "?kind=missing_quantity&shop=a.test"
			browser.Navigate(filteredURL)
			browser.SendKeys("article [name=value]", "plenty")
			browser.ClickAndWaitForNavigation("article [value=set]")

			if notice := browser.ReadText("article .notice"); !strings.Contains(notice, "Give one quantity") {
				t.Errorf("got notice %q, expected it to reject the quantity", notice)
			}

			browser.Navigate(filteredURL)
			browser.SendKeys("article [name=value]", "250 g")
			browser.ClickAndWaitForNavigation("article [value=set]")
			f.assertEqual("URL after a decision", browser.CurrentURL(), filteredURL)
			f.assertEqual("quantity in the other shop", f.getOffer("b.test", "beans").Facts.Quantity, "&{250 g}")

			browser.Navigate(queueURL)

			for _, selector := range []string{"[value=join]", "[value='protein=80 fat=5']", "[value='250 g']", "[value=pre-workout]"} {
				browser.ClickAndWaitForNavigation("article " + selector)
			}

			f.assertEqual("queue", f.describeQueue(), "[price_outlier c.test/whey missing_nutrition c.test/casein]")

			browser.Click("article:nth-of-type(1) [type=checkbox]")
			browser.Click("article:nth-of-type(2) [type=checkbox]")
			browser.ClickAndWaitForNavigation("#selection [value=dismiss]")
			f.assertEqual("heading", browser.ReadText(".empty h2"), "Nothing to review")

			browser.ClickAndWaitForNavigation(".recent-change button")
			f.assertEqual("entries after the undo", len(f.listEntries()), 2)
		})
	}
}

func TestKeyboardShortcuts(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	browser, queueURL := f.openQueue(browsertest.Desktop)

	browser.Navigate(queueURL + "?kind=price_outlier")
	browser.SendKeys("article", "e")
	browser.SendKeys("article :focus", "ad")
	f.assertEqual("letters are typed", browsertest.Evaluate[bool](browser, "document.activeElement.value.endsWith('ad')"), true)

	browser.SendKeys("article", "a")
	browser.ReadText(".empty h2")
	f.assertEqual("is ranked", describeOutlier(f), true)

	browser.SendKeys(".empty a", "u")
	browser.ReadText("article.current")
	f.assertEqual("is ranked after the undo", describeOutlier(f), false)

	browser.Navigate(queueURL)
	browser.SendKeys("article", "jjkx")
	browser.ReadText("article:nth-of-type(2).current:has(:checked)")

	browser.Click("#select-all")
	f.assertEqual("unselected entries", browsertest.Evaluate[int](browser, "document.querySelectorAll('article [type=checkbox]:not(:checked)').length"), 0)
}

func TestDoubleClickDecidesOneEntry(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	browser, _ := f.openQueue(browsertest.DarkPhone)

	const dismissButton = "article:nth-of-type(3) [value=dismiss]"

	// The listener counts the submissions, and keeps the page.
	countSubmissions := func(nowMilliseconds int) int {
		browsertest.Evaluate[bool](browser, fmt.Sprintf(`Date.now = () => %d; window.submissionCount = 0;
			document.onsubmit = () => { submissionCount++; return false; }; true`, nowMilliseconds))
		browser.Click(dismissButton)

		return browsertest.Evaluate[int](browser, "submissionCount")
	}

	browsertest.Evaluate[bool](browser, "Date.now = () => 1000; true")
	browser.ClickAndWaitForNavigation(dismissButton)

	isUndoVisible := browsertest.Evaluate[bool](browser, "scrollY > 0 && document.querySelector('.recent-change').getBoundingClientRect().top >= 0")
	f.assertEqual("undo button is in the viewport", isUndoVisible, true)

	f.assertEqual("submissions after 300 ms", countSubmissions(1300), 0)
	f.assertEqual("submissions after 1 s", countSubmissions(2000), 1)
}
