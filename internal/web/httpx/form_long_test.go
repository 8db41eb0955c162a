//go:build long

package httpx_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestSafeFormsInBrowser(t *testing.T) {
	for _, viewport := range []browsertest.Viewport{browsertest.Desktop, browsertest.Phone} {
		site := newNoteSite(t, storetest.NewSQLite(t))
		browser := browsertest.Open(t, viewport)

		expectText := func(selector, expected string) {
			t.Helper()

			if text := browser.ReadText(selector); !strings.Contains(text, expected) {
				t.Fatalf("%s: got %q, expected %q", selector, text, expected)
			}
		}

		signIn := func() {
			browser.SendKeys("[name=password]", "right")
			browser.ClickAndWaitForNavigation("#sign-in button")
		}

		browser.Navigate(site.URL + "/note")
		signIn()
		browser.Click("main summary")
		browsertest.Evaluate[string](browser, `document.querySelector("#note textarea").value = "\ntwo\nlines"`)

		site.setState("newer", "2")
		browser.ClickAndWaitForNavigation("#note button")
		expectText(".notice", "session has ended")
		signIn()
		expectText(".form-notice", "not saved yet")

		browser.ClickAndWaitForNavigation("#note button")
		expectText(".stored-value", "Saved now: newer")
		browser.SaveScreenshot("stale-form")

		browser.ClickAndWaitForNavigation("#note button")
		expectText("body", "secret-1")

		if text := site.getText(); text != "\r\ntwo\r\nlines" {
			t.Errorf("got the text %q, expected what was typed before the session ended", text)
		}
	}
}
