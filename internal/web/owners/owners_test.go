package owners_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

func TestTemplatesAndTranslations(t *testing.T) {
	if err := httpx.ValidateFiles(os.DirFS(".")); err != nil {
		t.Error(err)
	}
}

func TestOrganizationManagementViaAPI(t *testing.T) {
	const shopPath = "/api/v1/shops/a.example"

	f := newFixture(t, 0)
	f.seedShops("a.example")

	challenge := f.expectResponse(anonymous, "POST /catalog/claim", `{"origin":"https://a.example/about"}`, 200,
		`"file_url":"https://a.example`+proofPath, `"dns_name":"_shopwren.a.example"`, `"expires_at"`)
	claimBody := fmt.Sprintf(`{"origin":"a.example","method":"file","secret":%q}`, challenge["secret"])
	f.expectResponse(anonymous, "POST /catalog/claim/finish", claimBody, 422, "status 404", challenge["code"])

	f.web.Site("a.example").Override(proofPath, fakeweb.Text(challenge["code"]))
	managerToken := f.expectResponse(anonymous, "POST /catalog/claim/finish", claimBody, 200)["token"]
	manager := newBearerCredential(managerToken)

	f.expectResponse(manager, "PATCH "+shopPath+"/organisation", `{"description":"<b>Kettles</b>\u0000","pace_seconds":5}`, 200,
		`"pace_seconds":5`, `"feed":null`)
	f.expectResponse(anonymous, "GET /shop/a.example", "", 200, "&lt;b&gt;Kettles&lt;/b&gt;<", "no judgement of the shop")
	f.expectResponse(anonymous, "GET /api/v1/search?q=kettle", "", 200, `"claimed":true`)
	f.expectResponse(manager, "GET "+shopPath+"/requests?limit=1", "", 200, `"job":"Proof"`, `"path":"`+proofPath+`","status":200`)

	invitation := f.expectResponse(manager, "POST "+shopPath+"/invitations", `{"name":"Warehouse"}`, 200, "/invitation/")
	f.expectResponse(manager, "GET "+shopPath+"/invitations", "", 200, `"id":"1"`)

	acceptBody := fmt.Sprintf(`{"code":%q}`, invitation["code"])
	memberToken := f.expectResponse(anonymous, "POST /api/v1/invitations/accept", acceptBody, 200)["token"]
	member := newBearerCredential(memberToken)

	scriptToken := f.expectResponse(member, "POST "+shopPath+"/tokens", `{"label":"script"}`, 200)
	script := newBearerCredential(scriptToken["token"])
	f.expectResponse(script, "GET "+shopPath+"/members", "", 200, `"name":"Warehouse","manages":false,"you":true`)

	dump := strings.Join(f.dumpRows(), "\n")
	for _, secret := range []string{managerToken, memberToken, scriptToken["token"], invitation["code"], challenge["secret"]} {
		if strings.Contains(dump, strings.TrimPrefix(secret, "shopwren_")) {
			t.Errorf("the database contains the secret %q", secret)
		}
	}

	f.expectResponse(manager, "DELETE "+shopPath+"/tokens/"+scriptToken["id"], "", 204)
	f.expectResponse(script, "GET "+shopPath+"/tokens", "", 401)

	f.expectResponse(manager, "DELETE "+shopPath+"/members/2", "", 204)
	f.expectResponse(member, "GET "+shopPath+"/tokens", "", 401)
}

// findPublicReferences returns the pages, routes and exports that expose data of gone.example.
func (f *fixture) findPublicReferences() []string {
	var references []string
	for _, pattern := range f.routes.Server.Patterns() {
		for _, domain := range []string{"gone.example", "stays.example"} {
			request := expandPattern(pattern, domain, "1")
			if !strings.HasPrefix(request, "GET ") {
				continue
			}

			response := f.sendRequest(anonymous, request+"?q=kettle", "")
			body := response.Body.String()

			// A page about gone.example may repeat the name from its URL, so it counts only if it shows the product.
			isExposed := strings.Contains(body, "gone.example") && (domain == "stays.example" || strings.Contains(body, "Zephyr"))
			if response.Code == http.StatusOK && isExposed {
				references = append(references, request)
			}
		}
	}

	var offers, history strings.Builder
	f.requireNoError(f.Exporter.WriteOffers(f.Context(), &offers, export.JSONLines))
	f.requireNoError(f.Exporter.WriteHistory(f.Context(), &history, export.JSONLines))

	for name, text := range map[string]string{"export offers": offers.String(), "export history": history.String()} {
		if strings.Contains(text, "gone.example") {
			references = append(references, name)
		}
	}

	return references
}

func TestOptOutHidesShopImmediatelyAndErasesData(t *testing.T) {
	f := newFixture(t, 0)
	f.seedShops("gone.example", "stays.example")
	ownertest.ClaimDomain(t, f.Store, "gone.example")

	references := f.findPublicReferences()
	for _, expected := range []string{
		"GET /search",
		"GET /api/v1/search",
		"GET /shop/gone.example",
		"GET /api/v1/shops/stays.example/products/1/elsewhere",
		"export offers",
		"export history",
	} {
		if !slices.Contains(references, expected) {
			t.Errorf("before the opt-out: got references %q, expected them to include %q", references, expected)
		}
	}

	challenge := f.expectResponse(anonymous, "POST /catalog/optout", `{"origin":"gone.example"}`, 200)
	f.web.DNS.Set(challenge["dns_name"], "TXT", challenge["code"])
	f.expectResponse(anonymous, "POST /catalog/optout/finish", `{"origin":"www.gone.example","method":"dns"}`, 200, `"subdomains":true`)

	references = f.findPublicReferences()
	if len(references) > 0 {
		t.Errorf("after the opt-out: got references %q, expected none", references)
	}

	f.expectResponse(anonymous, "GET /api/v1/search?q=kettle", "", 200, `"total":1`)

	f.requireNoError(f.Store.Catalog.DeleteShop(t.Context(), "stays.example"))
	f.requireNoError(f.Store.Catalog.PurgeOptedOutShops(t.Context(), time.Now().Add(time.Hour)))
	f.requireNoError(f.UpdateDerivedData(t.Context()))

	retainedTables := []string{
		"settings", "counters", "consumer_cursors", "changes", "opt_outs", "shops",
		"fact_rule_fingerprints", "match_shop_fingerprints", "signing_keys",
	}

	for _, row := range f.dumpRows() {
		table, _, _ := strings.Cut(row, " ")
		if !slices.Contains(retainedTables, table) {
			t.Errorf("not erased: %s", row)
		}
	}
}

func TestProofAndSignInRoutesAreRateLimited(t *testing.T) {
	const maxAttempts = 200

	f := newFixture(t, 300)

	for _, request := range []string{
		"POST /catalog/optout", "POST /catalog/claim", "POST /catalog/optout/finish", "POST /catalog/claim/finish",
		"POST /optout", "POST /claim", "POST /optout/proof", "POST /claim/proof", "POST /organisation",
	} {
		f.routes = f.NewAPI() // resets the rate limits

		attemptCount := 1
		for attemptCount < maxAttempts && f.sendRequest(anonymous, request, "").Code != http.StatusTooManyRequests {
			attemptCount++
		}

		if attemptCount == maxAttempts {
			t.Errorf("%s was not rate limited after %d attempts", request, maxAttempts)
		}
	}
}

func TestProofPageRequiresChallengeCookie(t *testing.T) {
	f := newFixture(t, 0)
	f.expectResponse(anonymous, "POST /de/claim", fillForm(f.getPage(anonymous, "/de/claim"), "origin=<shop>"), 400, "Hostname", `value="&lt;shop&gt;"`)

	response := f.sendRequest(anonymous, "POST /claim", "origin=a.example")
	cookie, err := http.ParseSetCookie(response.Header().Get("Set-Cookie"))
	f.requireNoError(err)

	owner := newCookieCredential(cookie)
	pagePath := response.Header().Get("Location")
	code, _, _ := strings.Cut(cookie.Value, ".")

	f.expectResponse(owner, "GET "+pagePath, "", 200, code)
	f.expectResponse(anonymous, "GET "+pagePath, "", 409, "no open code")

	response = f.sendRequest(owner, "POST /claim", "origin=www.a.example")
	if !strings.Contains(response.Header().Get("Set-Cookie"), cookie.Value) {
		t.Error("a client with a pending challenge received a new code")
	}

	f.web.DNS.Set("_shopwren.a.example", "TXT", code)

	clientWithoutSecret := newCookieCredential(&http.Cookie{Name: cookie.Name, Value: code + "."})
	f.expectResponse(clientWithoutSecret, "POST "+pagePath, "method=dns", 409)
	f.expectResponse(owner, "POST "+pagePath, "method=dns", 200, "You are a member of a.example")
}

func TestReopenedProofPageShowsResult(t *testing.T) {
	f := newFixture(t, 0)

	completeProof := func(purpose, domain string) (pagePath string, cookies []*http.Cookie) {
		response := f.sendRequest(anonymous, "POST /"+purpose, "origin="+domain)
		challengeCookie := response.Result().Cookies()[0]
		pagePath = response.Header().Get("Location")

		code, _, _ := strings.Cut(challengeCookie.Value, ".")
		f.web.DNS.Set("_shopwren."+domain, "TXT", code)

		return pagePath, f.sendRequest(newCookieCredential(challengeCookie), "POST "+pagePath, "method=dns").Result().Cookies()
	}

	pagePath, _ := completeProof("optout", "a.example")
	f.expectResponse(anonymous, "GET "+pagePath, "", 200, "We no longer visit or list this site")

	pagePath, cookies := completeProof("claim", "b.example")
	member := newCookieCredential(cookies[len(cookies)-1])

	if location := f.sendRequest(member, "GET "+pagePath, "").Header().Get("Location"); !strings.HasSuffix(location, "/b.example") {
		t.Errorf("got the redirect %q, expected one to the member area of b.example", location)
	}

	f.expectResponse(anonymous, "GET "+pagePath, "", 409, "no open code")
	f.expectResponse(member, "GET /claim/proof?origin=c.example", "", 409, "no open code")
}
