//go:build long

package owners_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

const firstClickPath = "/first-click-was-handled"

// doubleClicker lets the application handle a first click, and withholds the response until a second click cancels it.
type doubleClicker struct {
	browserFixture
	isArmed       atomic.Bool
	firstHandled  chan struct{}
	firstCanceled chan struct{}
}

func newDoubleClicker(t *testing.T, shops ...string) *doubleClicker {
	server := httptest.NewUnstartedServer(nil)

	f := newFixture(t, 0, func(settings *config.Config) {
		settings.PublicURL = "http://" + server.Listener.Addr().String()
		settings.Mail = notifytest.StartServer(t).Config
	})

	f.seedShops(shops...)

	d := &doubleClicker{firstHandled: make(chan struct{}, 1), firstCanceled: make(chan struct{}, 1)}
	server.Config.Handler = d
	server.Start()
	t.Cleanup(server.Close)

	d.browserFixture = browserFixture{Browser: browsertest.Open(t, browsertest.Desktop), fixture: f, baseURL: server.URL}

	return d
}

func (d *doubleClicker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == firstClickPath:
		<-d.firstHandled
	case r.Method == http.MethodPost && d.isArmed.Swap(false):
		d.fixture.routes.Server.ServeHTTP(httptest.NewRecorder(), r)
		d.firstHandled <- struct{}{}

		<-r.Context().Done()
		d.firstCanceled <- struct{}{}
	default:
		d.fixture.routes.Server.ServeHTTP(w, r)
	}
}

// doubleClick clicks a button twice, and expects a page with text and without an error.
func (d *doubleClicker) doubleClick(selector, expectedText string) {
	d.fixture.Helper()
	d.isArmed.Store(true)

	const script = `document.body.dataset.old = "";
		setTimeout(button => { button.click(); fetch(%q).then(() => button.click()) }, 0, document.querySelector(%q))`

	browsertest.Evaluate[int](d.Browser, fmt.Sprintf(script, firstClickPath, selector))
	<-d.firstCanceled

	d.expectText("body:not([data-old]) footer", "")
	d.expectText("main", expectedText)
	d.expectCount("main .bad[role=alert]", 0)
}

func (d *doubleClicker) expectCount(selector string, expected int) {
	d.fixture.Helper()

	if count := browsertest.Evaluate[int](d.Browser, fmt.Sprintf("document.querySelectorAll(%q).length", selector)); count != expected {
		d.fixture.Errorf("%s at %s: got %d elements, expected %d", selector, d.CurrentURL(), count, expected)
	}
}

// proveByMetaTag first publishes the tag in the body, where it proves nothing.
func (d *doubleClicker) proveByMetaTag(purpose, shop, expectedText string) {
	d.fixture.Helper()

	d.Navigate(d.baseURL + "/" + purpose)
	d.SendKeys("[name=origin]", shop)
	d.doubleClick("main button", "The steps in Shopify")

	tag := d.ReadText("#meta-tag")
	site := d.fixture.web.Site(shop)

	site.SetHandler(fakeweb.HTML("<html><head></head><body>" + tag + "</body></html>"))
	d.ClickAndWaitForNavigation("[value=meta]")
	d.expectText("[role=alert]", "not in the page’s head")
	d.auditPage(purpose + "-by-meta-tag")

	site.SetHandler(fakeweb.HTML("<html><head>" + tag + "</head><body></body></html>"))
	d.doubleClick("[value=meta]", expectedText)
}

func TestClaimAndOptOutByMetaTagWithDoubleClicks(t *testing.T) {
	const shop = "tea.myshopify.com"

	d := newDoubleClicker(t, shop)

	d.proveByMetaTag("claim", shop, "You are a member of "+shop)
	d.fixture.expectResponse(newBearerCredential(d.ReadText("#token")), "GET /api/v1/shops/"+shop+"/members", "", http.StatusOK)

	d.proveByMetaTag("optout", shop, shop+" has opted out")
	d.fixture.expectResponse(anonymous, "GET /shop/"+shop, "", http.StatusNotFound)
}

func TestDoubleClickOnEachMemberForm(t *testing.T) {
	d := newDoubleClicker(t, "a.example")

	d.Navigate(d.baseURL + "/claim?origin=a.example")
	d.doubleClick("main button", "Your code")
	d.fixture.web.DNS.Set(d.ReadText("#record"), "TXT", d.ReadText("#code"))
	d.doubleClick("[value=dns]", "You are a member")

	token := d.ReadText("#token")
	areaURL := d.baseURL + "/organisation/a.example"

	d.Navigate(areaURL)
	d.SendKeys("textarea", "Kettles")
	d.doubleClick("form.card button", "Saved.")

	d.doubleClickCouponForms(areaURL)
	d.doubleClickProfileForm(areaURL)
	d.doubleClickCheckForms(areaURL)
	invitationURL := d.doubleClickMemberForms(areaURL)

	d.doubleClick(".area-head button", "For site owners")
	d.Navigate(invitationURL)
	d.doubleClick("main button", "You are a member")
	d.Navigate(areaURL + "/members")
	d.doubleClick(".area-head button", "For site owners")

	d.Navigate(areaURL + "/members")
	d.SendKeys("[name=token]", token)
	d.doubleClick("#sign-in button", "Tokens")
	d.expectCount("#members tbody tr", 2)
	d.doubleClick("#members button", "Tokens")
	d.expectCount("#members tbody tr", 1)

	d.doubleClick("#tokens button", "Revoke your last token?")
	d.auditPage("last-token")
	d.doubleClick("#last-token button", "For site owners")
}

func (d *doubleClicker) doubleClickCouponForms(areaURL string) {
	d.Navigate(areaURL + "/coupons")
	d.SendKeys("[name=code]", "KETTLE5")
	d.SendKeys("[name=percent]", "5")
	browsertest.Evaluate[string](d.Browser, `document.querySelector("[name=ends]").value = "`+formatFutureDate()+`"`)
	d.doubleClick("#add-coupon button", "KETTLE5")
	d.expectCount(".coupon-list li", 1)

	d.doubleClick(".coupon-list button", "Coupons")
	d.expectCount(".coupon-list li", 0)
}

func (d *doubleClicker) doubleClickProfileForm(areaURL string) {
	d.Navigate(areaURL + "/profile")
	d.SendKeys("#add textarea", "Kettle House")
	d.doubleClick("#add button", "typed by a member")
	d.expectCount("#published li", 1)

	d.SendKeys("#published li input", "The ")
	d.doubleClick("#published [name=accept]", "typed by a member")
	d.doubleClick("#published [name=reject]", "Nothing is published yet")
	d.doubleClick("#discover button", "")
}

func (d *doubleClicker) doubleClickCheckForms(areaURL string) {
	d.Navigate(areaURL + "/health")
	d.SendKeys("[name=address]", "owner@a.example")
	d.doubleClick("#subscribe button", "Open the link that we sent")

	secret, err := db.QueryValue[string](d.fixture.Context(), d.fixture.Store.DB.Session, `SELECT secret FROM check_subscriptions`)
	d.fixture.requireNoError(err)

	d.Navigate(d.baseURL + check.BuildSubscriptionPath(secret))
	d.doubleClick("main button", "go to owner@a.example")
	d.doubleClick("main button", "You get no more alerts")

	d.Navigate(d.baseURL + "/bot/robots?site=a.example")
	d.doubleClick("#refresh button", "We read https://a.example/robots.txt")
	d.Click("#paste summary")
	d.SendKeys("#paste textarea", "User-agent: *")
	d.doubleClick("#paste button", "that you pasted")
	d.auditPage("robots")

	d.Navigate(areaURL + "/health")
	d.doubleClick("main [name=domain]", "a.example")

	_, err = d.fixture.Assessor.RequestAssessment(d.fixture.Context(), "a.example")
	d.fixture.requireNoError(err)

	d.Navigate(areaURL + "/assessment")
	d.SendKeys("[name=answer]", "We are moving")
	d.doubleClick("form.card button", "We are moving")
}

// doubleClickMemberForms returns the URL of an open invitation.
func (d *doubleClicker) doubleClickMemberForms(areaURL string) string {
	d.Navigate(areaURL + "/members")
	d.SendKeys("#invite [name=name]", "Mistake")
	d.doubleClick("#invite button", "Send this link to Mistake")
	d.doubleClick("#members button", "Tokens")

	d.doubleClick("#add-token button", "Keep this token")
	d.expectCount("#tokens tbody tr", 2)
	d.doubleClick("#tokens tr + tr button", "Tokens")
	d.expectCount("#tokens tbody tr", 1)

	d.SendKeys("#invite [name=name]", "Warehouse")
	d.doubleClick("#invite button", "Send this link to Warehouse")
	invitationURL := d.ReadText("#invitation")

	browsertest.Evaluate[int](d.Browser, `document.body.dataset.old = ""; setTimeout(() => location.reload())`)
	d.expectText("body:not([data-old]) #invitation", invitationURL)

	if page := d.ReadText("#members"); strings.Count(page, "Invited") != 1 {
		d.fixture.Errorf("got %q after a reload, expected one invitation", page)
	}

	return invitationURL
}
