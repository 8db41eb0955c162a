//go:build long

package profiles_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestClaimAndPublishProfileInBrowser(t *testing.T) {
	f := newFixture(t, fetchtest.DisableRateLimits)
	server := httptest.NewServer(f.handler)
	t.Cleanup(server.Close)

	b := browsertest.Open(t, browsertest.Desktop)
	expectText := func(selector string, substrings ...string) {
		t.Helper()
		f.expectSubstrings(selector, b.ReadText(selector), substrings...)
	}

	auditPage := func(name string) {
		for _, viewport := range []browsertest.Viewport{browsertest.DarkPhone, browsertest.Desktop} {
			b.SetViewport(viewport)
			b.CheckAccessibility()
			b.SaveScreenshot("profiles-" + name)
		}
	}

	b.Navigate(server.URL + "/claim")
	b.SendKeys("[name=origin]", shopHost)
	b.ClickAndWaitForNavigation("main button")
	f.web.DNS.Set(b.ReadText("#record"), "TXT", b.ReadText("#code"))
	b.ClickAndWaitForNavigation("[value=dns]")
	b.ClickAndWaitForNavigation("main a.button")
	b.ClickAndWaitForNavigation("main nav a[href$=profile]")
	auditPage("first")

	// The site blocks one response until the browser has shown the progress.
	progressShown := make(chan struct{})
	f.web.Site(shopHost).Override("/wp-sitemap.xml", newBlockingHandler(progressShown))
	b.ClickAndWaitForNavigation("#discover button")
	expectText("[role=status]", "read")
	close(progressShown)

	expectText("#suggestions", "Montag bis Freitag: 9:00–18:00 Uhr", "/impressum")
	auditPage("review")

	// The edits of other rows survive the Enter key, an error and a decision.
	b.SendKeys("[data-field=service] input", "Schnelle \r")
	b.SendKeys("[data-field=founding_year] input", "0")
	b.ClickAndWaitForNavigation("[data-field=founding_year] [name=accept]")
	expectText("[role=alert]", "four digits")

	// The button's URL has the fragment of the next row, which must not scroll the error out of view.
	const alertHasFocus = `new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(
		() => resolve(document.activeElement.role === "alert"))))`
	if !browsertest.Evaluate[bool](b, alertHasFocus) {
		t.Error("the error notice does not have the focus")
	}

	b.ClickAndWaitForNavigation("[data-field=phone] [name=reject]")
	expectText("[data-field=service]", "not saved yet")
	auditPage("unsaved")

	b.ClickAndWaitForNavigation("[data-field=service] [name=accept]")
	expectText("[data-field=founding_year]", "not saved yet")
	b.ClickAndWaitForNavigation("#public")
	expectText("main", "Schnelle", "!Darrboden", "There is none yet")

	b.Navigate(server.URL + "/organisation/" + shopHost + "/profile")
	browsertest.Evaluate[string](b, `document.querySelector("[data-field=description] textarea").value = "First.\n\nSecond."`)
	b.ClickAndWaitForNavigation("[name=accept_all]")
	expectText("#suggestions", "No suggestion")
	auditPage("published")

	_, err := f.Checker.RunCheck(t.Context(), shopHost)
	f.requireNoError(err)
	b.ClickAndWaitForNavigation("#public")
	expectText("main", "Kornblume Kaffeetechnik GmbH", "Am Darrboden 12", "Mon–Fri 09:00–18:00", "Barista-Kurse", "Read the report", "!66969120")
	expectText("main .lead", "First.\n\nSecond.")

	const logoIsSameOrigin = `(logo => logo.decode().then(() => logo.src.startsWith(location.origin)))(document.querySelector("img.logo"))`
	if !browsertest.Evaluate[bool](b, logoIsSameOrigin) {
		t.Error("the logo is from another host")
	}

	auditPage("public")
}

// newBlockingHandler returns a handler that responds with 404 once release is closed.
func newBlockingHandler(release <-chan struct{}) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}

		http.NotFound(w, r)
	})
}
