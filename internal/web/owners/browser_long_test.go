//go:build long

package owners_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

// browserFixture drives a browser against the pages of a fixture.
type browserFixture struct {
	*browsertest.Browser
	fixture *fixture
	baseURL string
}

func newBrowserFixture(t *testing.T, shops ...string) browserFixture {
	f := newFixture(t, 0)
	f.seedShops(shops...)

	server := httptest.NewServer(f.routes.Server)
	t.Cleanup(server.Close)

	return browserFixture{Browser: browsertest.Open(t, browsertest.Desktop), fixture: f, baseURL: server.URL}
}

func (b browserFixture) expectText(selector, expected string) {
	b.fixture.Helper()
	if got := b.ReadText(selector); !strings.Contains(got, expected) {
		b.fixture.Errorf("%s at %s: got %q, expected %q", selector, b.CurrentURL(), got, expected)
	}
}

func (b browserFixture) auditPage(name string) {
	b.fixture.Helper()

	if scriptCount := browsertest.Evaluate[int](b.Browser, "document.scripts.length"); scriptCount > 0 {
		b.fixture.Errorf("%s: got %d scripts, expected none", name, scriptCount)
	}

	for _, viewport := range []browsertest.Viewport{browsertest.DarkPhone, browsertest.Desktop} {
		b.SetViewport(viewport)
		b.CheckAccessibility()
		b.SaveScreenshot("owners-" + name)
	}
}

// completeProof makes one failing attempt, calls afterFailure, then publishes the code as instructed and submits again.
func (b browserFixture) completeProof(purpose, method, shop string, afterFailure func()) {
	b.fixture.Helper()
	b.Navigate(b.baseURL + "/" + purpose)
	b.SendKeys("[name=origin]", shop)
	b.ClickAndWaitForNavigation("main button")
	b.ClickAndWaitForNavigation("[value=" + method + "]")
	b.expectText("[role=alert]", b.ReadText("#code"))
	afterFailure()

	code := b.ReadText("#code")
	if method == "dns" {
		b.fixture.web.DNS.Set(b.ReadText("#record"), "TXT", code)
	} else {
		filePath := strings.TrimPrefix(b.ReadText("#file"), "https://"+shop)
		b.fixture.web.Site(shop).Override(filePath, fakeweb.Text(code))
	}

	b.ClickAndWaitForNavigation("[value=" + method + "]")
}

func TestClaimAndOptOutInBrowser(t *testing.T) {
	b := newBrowserFixture(t, "file.example", "dns.example")
	for _, method := range []string{"file", "dns"} {
		shop := method + ".example"
		b.completeProof("claim", method, shop, func() {
			b.expectText("[role=alert]", map[string]string{"file": "status 404", "dns": "No TXT record"}[method])
		})

		b.ClickAndWaitForNavigation("main a.button")
		b.expectText("h1", shop)
		b.ClickAndWaitForNavigation("main a[href$='/shop/" + shop + "']")
		b.expectText("main", "no judgement of the shop")

		b.completeProof("optout", method, shop, func() { b.expectText("[role=alert]", "Another code, shopwren-claim-") })
		b.expectText("h1", shop+" has opted out")
		b.fixture.expectResponse(anonymous, "GET /shop/"+shop, "", 404)
	}

	b.auditPage("opted-out")
	b.Navigate(b.baseURL + "/de/optout")
	b.auditPage("start")
}

func TestOrganizationManagementInBrowser(t *testing.T) {
	b := newBrowserFixture(t, "tea.example")
	b.completeProof("claim", "file", "tea.example", func() { b.auditPage("proof") })
	token := b.ReadText("#token")
	b.auditPage("welcome")

	b.ClickAndWaitForNavigation("main a.button")
	b.SendKeys("textarea", "Kettles since 1990")
	b.SendKeys("[name=pace]", "10")
	b.ClickAndWaitForNavigation("form.card button")
	b.expectText("[role=status]", "Saved")
	b.auditPage("listing")
	b.fixture.expectResponse(anonymous, "GET /shop/tea.example", "", 200, "Kettles since 1990")

	b.ClickAndWaitForNavigation("main nav a[href$=requests]")
	b.expectText("tbody", proofPath)
	b.auditPage("requests")

	b.ClickAndWaitForNavigation("main nav a[href$=members]")
	b.SendKeys("#invite [name=name]", "Warehouse")
	b.ClickAndWaitForNavigation("#invite button")
	invitationURL := b.ReadText("#invitation")
	b.auditPage("members")

	b.ClickAndWaitForNavigation(".area-head button")
	b.auditPage("sign-in")

	b.Navigate(invitationURL)
	b.ClickAndWaitForNavigation("main button")
	b.expectText("h1", "You are a member of tea.example")
	b.ClickAndWaitForNavigation("main a.button")
	b.ClickAndWaitForNavigation(".area-head button")

	b.SendKeys("[name=token]", token)
	b.ClickAndWaitForNavigation("main form button")
	b.ClickAndWaitForNavigation("main nav a[href$=members]")
	b.expectText("#members", "Warehouse")
	b.ClickAndWaitForNavigation("#members button")

	if strings.Contains(b.ReadText("main"), "Warehouse") {
		t.Error("the member was not removed")
	}

	b.ClickAndWaitForNavigation("#switch-site")
	b.auditPage("sites")
	b.ClickAndWaitForNavigation("#sites a")
	b.ClickAndWaitForNavigation("main nav a[href$=members]")

	b.ClickAndWaitForNavigation("#tokens button")
	b.ClickAndWaitForNavigation("#last-token button")
	b.expectText("h1", "For site owners")
}
