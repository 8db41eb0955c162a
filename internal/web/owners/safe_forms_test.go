package owners_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
)

var reservedInputPattern = regexp.MustCompile(`<input type="hidden" name="(_\w+)" value="([^"]*)"`)

// fillForm returns query with the hidden fields that the shared form handling has added to page.
func fillForm(page, query string) string {
	values, _ := url.ParseQuery(query)
	for _, match := range reservedInputPattern.FindAllStringSubmatch(page, -1) {
		values.Set(match[1], html.UnescapeString(match[2]))
	}

	return values.Encode()
}

func (f *fixture) getPage(client credential, path string) string {
	return f.sendRequest(client, "GET "+path, "").Body.String()
}

func newBrowserCredential(cookies ...*http.Cookie) credential {
	var pairs []string
	for _, cookie := range cookies {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}

	return credential{headerName: "Cookie", headerValue: strings.Join(pairs, "; ")}
}

func TestListingFormKeepsInputAndNewerChanges(t *testing.T) {
	const pagePath = "/en/organisation/a.example"

	f := newFixture(t, 0)
	f.seedShops("a.example")
	owner := ownertest.ClaimDomain(t, f.Store, "a.example")
	member := newCookieCredential(owner.Cookie)

	turkishForm := fillForm(f.getPage(member, "/tr/organisation/a.example"), "description=Long+story&pace=999")
	f.expectResponse(member, "POST /tr/organisation/a.example", turkishForm, 400, ">Long story</textarea>", "ile 300 saniye")

	page := f.getPage(member, pagePath)
	f.expectResponse(member, "POST "+pagePath, fillForm(page, "description=One%0D%0A%0D%0A%0D%0ATwo"), 303)
	f.expectResponse(anonymous, "GET /shop/a.example", "", 200, "One\n\nTwo</p>")
	f.expectResponse(member, "POST "+pagePath, fillForm(page, "description=Stale"), 409, ">Stale</textarea>", "Saved now: One")

	f.expectResponse(member, "POST /organisation/sign-out", "", 303)
	f.expectResponse(member, "GET /api/v1/shops/a.example/members", "", 401)

	signInPage := f.sendRequest(member, "POST "+pagePath, fillForm(page, "description=Typed+late")).Body.String()
	f.expectResponse(member, "POST /organisation", fillForm(signInPage, "token="+owner.Token), 200, ">Typed late</textarea>", "not saved yet")
}

func TestOneBrowserManagesSeveralShops(t *testing.T) {
	const membersPath = "/organisation/b.example/members"

	f := newFixture(t, 0)

	// Earlier releases had one cookie for all domains.
	firstCookie := ownertest.ClaimDomain(t, f.Store, "a.example").Cookie
	firstCookie.Name = "shopwren_member"

	signInPage := f.getPage(newBrowserCredential(firstCookie), membersPath)
	token := ownertest.ClaimDomain(t, f.Store, "b.example").Token

	response := f.sendRequest(newBrowserCredential(firstCookie), "POST /organisation", fillForm(signInPage, "token="+token))
	if location := response.Header().Get("Location"); location != membersPath {
		t.Fatalf("got a redirect to %q after the sign-in, expected the page that was requested", location)
	}

	browser := newBrowserCredential(append(response.Result().Cookies(), firstCookie)...)
	f.expectResponse(browser, "GET /organisation", "", 200, ">a.example</a>", ">b.example</a>")
	f.expectResponse(browser, "GET /organisation/a.example", "", 200)
	f.expectResponse(browser, "GET "+membersPath, "", 200)

	f.expectResponse(browser, "POST /organisation/sign-out", "shop=a.example", 303)
	f.expectResponse(browser, "GET /organisation/a.example", "", 403)
	f.expectResponse(browser, "GET "+membersPath, "", 200)

	f.expectResponse(browser, "POST /organisation/sign-out", "", 303)
	f.expectResponse(browser, "GET "+membersPath, "", 303)
}

func TestRevokingLastTokenAsksFirst(t *testing.T) {
	const tokensPath = "/organisation/a.example/members/tokens"

	f := newFixture(t, 0)
	member := newCookieCredential(ownertest.ClaimDomain(t, f.Store, "a.example").Cookie)

	f.expectResponse(member, "POST "+tokensPath, "label=second", 200)
	f.expectResponse(member, "POST "+tokensPath+"/2/revoke", "", 303)
	f.expectResponse(member, "POST "+tokensPath+"/1/revoke", "", 409, "Revoke your last token?")
	f.expectResponse(member, "GET /api/v1/shops/a.example/tokens", "", 200)

	f.expectResponse(member, "POST "+tokensPath+"/1/revoke", "confirm=yes", 303)
	f.expectResponse(member, "GET /api/v1/shops/a.example/tokens", "", 401)
}

func (f *fixture) openProofPage(origin string) string {
	response := f.sendRequest(anonymous, "POST /optout", "origin="+origin)
	return f.getPage(newBrowserCredential(response.Result().Cookies()...), response.Header().Get("Location"))
}

var methodButtonPattern = regexp.MustCompile(`name="method" value="(\w+)"`)

func TestProofPageOffersFirstWhatWorksOnPlatform(t *testing.T) {
	f := newFixture(t, 0)
	f.seedShops("wix.example", "woocommerce.example")

	_, err := f.Store.DB.WriteOne(t.Context(), `UPDATE shops SET platform = replace(name, '.example', '')`)
	f.requireNoError(err)

	for origin, expected := range map[string]struct{ methods, steps string }{
		"tea.myshopify.com":   {"meta", "<h3>The steps in Shopify"},
		"wix.example":         {"meta dns file", "<h3>The steps in Wix"},
		"woocommerce.example": {"file meta dns", "<h3>The steps in WooCommerce"},
		"unknown.example":     {"meta file dns", "<summary>The steps in Squarespace"},
	} {
		page := f.openProofPage(origin)

		var methods []string
		for _, match := range methodButtonPattern.FindAllStringSubmatch(page, -1) {
			methods = append(methods, match[1])
		}

		if strings.Join(methods, " ") != expected.methods || !strings.Contains(page, expected.steps) || !strings.Contains(page, "mailto:operator@") {
			t.Errorf("%s: got methods %v, expected %+v and the contact in %s", origin, methods, expected, page)
		}
	}
}

func TestShopKnownAtWWWIsProvedThereByMetaTag(t *testing.T) {
	f := newFixture(t, 0)
	f.seedShops("a.example") // its bare host responds with 404

	_, err := f.Store.DB.WriteOne(t.Context(), `UPDATE shops SET start_url = 'https://www.a.example/'`)
	f.requireNoError(err)

	challenge := f.expectResponse(anonymous, "POST /catalog/optout", `{"origin":"a.example"}`, 200, `"file_url":"https://www.a.example/`)
	f.web.AddSite("www.a.example", fakeweb.HTML("<head>"+challenge["meta_tag"]+"</head>"))

	f.expectResponse(anonymous, "POST /catalog/optout/finish", `{"origin":"a.example","method":"meta"}`, 200, `"subdomains":false`)
}

func TestProofPageUsesAssessmentOfDomainOutsideCatalog(t *testing.T) {
	f := newFixture(t, 0)
	f.web.AddSite("www.a.example", fakeweb.Pages{
		"/": fakeweb.HTML(`<head><meta name="generator" content="Wix.com Website Builder"></head><h1>Garden design</h1>`),
	})

	shopURL, err := model.ParseShopURL("www.a.example")
	f.requireNoError(err)
	f.requireNoError(f.Assessor.AssessDomains(t.Context(), []model.ShopURL{shopURL}, func(*assess.DomainRecord) error { return nil }))

	page := f.openProofPage("a.example")
	for _, expected := range []string{"<h3>The steps in Wix", "https://www.a.example" + proofPath} {
		if !strings.Contains(page, expected) {
			t.Errorf("the page does not contain %q: %s", expected, page)
		}
	}
}

func TestListingShowsTranslatedReasonWithoutOperatorAdvice(t *testing.T) {
	f := newFixture(t, 0)
	f.seedShops("a.example")
	member := newCookieCredential(ownertest.ClaimDomain(t, f.Store, "a.example").Cookie)

	const headlessAdvice = "; if it is a headless Shopify shop, name its myshopify.com host with --catalog-host"

	for _, test := range []struct{ language, reason, expected string }{
		{
			language: "de",
			reason:   "no public Shopify product feed: a.example/products.json answered 404; check the address" + headlessAdvice,
			expected: "antwortete mit 404; prüfen Sie die Adresse</div>",
		},
		{
			language: "en",
			reason:   "check that this is the shop's own address, or name its Google Merchant feed with --feed" + headlessAdvice,
			expected: "or name its Google Merchant feed</div>",
		},
		{
			language: "de",
			reason:   "check that this is the shop's own address, or name its Google Merchant feed with --feed",
			expected: "in den Einstellungen ein</div>",
		},
	} {
		_, err := f.Store.DB.WriteOne(t.Context(), `UPDATE shops SET last_crawl_reason = ?`, test.reason)
		f.requireNoError(err)

		f.expectResponse(member, "GET /"+test.language+"/organisation/a.example", "", 200, test.expected)
	}
}

func TestTypedTextSurvivesSignInWithTokenOfOtherShop(t *testing.T) {
	const pagePath = "/en/organisation/a.example"

	f := newFixture(t, 0)
	f.seedShops("a.example")
	owner := ownertest.ClaimDomain(t, f.Store, "a.example")
	otherOwner := ownertest.ClaimDomain(t, f.Store, "a.example.org")

	form := fillForm(f.getPage(newCookieCredential(owner.Cookie), pagePath), "description=Typed+late")
	signInPage := f.sendRequest(anonymous, "POST "+pagePath, form).Body.String()

	if !strings.Contains(signInPage, "autofocus") {
		t.Error("the sign-in form has no autofocus, so a phone shows only the offer to claim the site")
	}

	signInPage = f.sendRequest(anonymous, "POST /organisation", fillForm(signInPage, "token="+otherOwner.Token)).Body.String()
	if !strings.Contains(signInPage, "This token is for a.example.org") {
		t.Errorf("the page does not name the token's site: %s", signInPage)
	}

	f.expectResponse(anonymous, "POST /organisation", fillForm(signInPage, "token="+owner.Token), 200, ">Typed late</textarea>")
}
