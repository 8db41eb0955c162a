package profiles_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/privacy"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

const (
	shopHost       = market.LegitimateHost
	profileAPIPath = "/api/v1/shops/" + shopHost + "/profile"
)

// fixture holds a complete application, and a fake web that serves the demo sites.
type fixture struct {
	*testing.T
	*app.App
	web     *fakeweb.Web
	handler http.Handler
}

func newFixture(t *testing.T, clientOptions ...func(*fetch.Options)) *fixture {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)

	f := &fixture{T: t, web: web}
	f.requireNoError(market.New(time.Now()).Serve(web))

	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	settings.ContactEmail = "operator@bot.example"
	settings.PublicURL = "http://index.example"

	configureClient := func(options *fetch.Options) {
		*options = fetchtest.NewOptions(web)
		for _, applyOption := range clientOptions {
			applyOption(options)
		}
	}

	f.App, err = app.Open(t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.DiscardHandler), ConfigureClient: configureClient})
	f.requireNoError(err)
	t.Cleanup(func() { f.requireNoError(f.Close()) })

	f.handler = f.NewHandler()
	return f
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// expectResponse sends a request such as "GET /path", checks the response's status and substrings (see expectSubstrings),
// and returns its body.
func (f *fixture) expectResponse(token, request, body string, expectedStatus int, substrings ...string) string {
	f.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequestWithContext(f.Context(), method, path, strings.NewReader(body))

	if strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/json")
	} else if body != "" {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}

	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}

	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, r)

	if response.Code != expectedStatus {
		f.Fatalf("%s: got status %d, expected %d: %s", request, response.Code, expectedStatus, response.Body)
	}

	f.expectSubstrings(request, response.Body.String(), substrings...)
	return response.Body.String()
}

// expectSubstrings checks that text contains each of the substrings. A substring with the prefix "!" must be absent.
func (f *fixture) expectSubstrings(label, text string, substrings ...string) {
	f.Helper()

	for _, expectation := range substrings {
		substring, isNegated := strings.CutPrefix(expectation, "!")
		if strings.Contains(text, substring) == isNegated {
			f.Errorf("%s: expected %q in %s", label, expectation, text)
		}
	}
}

func (f *fixture) eraseContact(contact string) {
	f.Helper()

	subject, err := privacy.ParseSubject(contact)
	f.requireNoError(err)

	_, err = f.NewPrivacyService().Erase(f.Context(), subject)
	f.requireNoError(err)
}

var jsonLDPattern = regexp.MustCompile(`ld\+json">(.*?)</script>`)

func TestDiscoverReviewAndPublishProfile(t *testing.T) {
	f := newFixture(t, fetchtest.DisableRateLimits)
	f.expectResponse("", "GET "+profileAPIPath, "", 404)

	member := ownertest.ClaimDomain(t, f.Store, shopHost)
	f.expectResponse(member.Token, "GET "+profileAPIPath+"/suggestions", "", 200, `"state":"done"`, `"suggestions":[]`)
	f.expectResponse(member.Token, "POST "+profileAPIPath+"/discover", "", 200, `"state":`)

	_, err := f.ProfileService.WaitForDiscovery(t.Context(), member.Member)
	f.requireNoError(err)
	f.expectResponse(member.Token, "POST "+profileAPIPath+"/discover", "", 429, "ask again in")

	reviewJSON := f.expectResponse(member.Token, "GET "+profileAPIPath+"/suggestions", "", 200, `"problem":null`,
		`"Kornblume Kaffeetechnik GmbH"`, `"2011"`, `"Am Darrboden 12, 20457 Hamburg"`, `"+494066969120"`,
		`"Mo-Fr 09:00-18:00; Sa 10:00-14:00"`, `"Reparatur von Espressomaschinen"`, `"Wartung für Cafés und Büros"`,
		`"Barista-Kurse"`, `"product"`, `"source_url":"https://`+shopHost+`/kontakt"`)

	var review struct{ Suggestions []struct{ ID, Field string } }
	f.requireNoError(json.Unmarshal([]byte(reviewJSON), &review))

	requestByField := map[string]string{}
	for _, suggestion := range review.Suggestions {
		requestByField[suggestion.Field] = "POST " + profileAPIPath + "/suggestions/" + suggestion.ID
	}

	f.expectResponse("", "GET /profile/"+shopHost+"/logo", "", 404)
	f.expectResponse(member.Token, requestByField["logo"]+"/accept", "", 200)
	f.expectResponse(member.Token, requestByField["email"]+"/accept", "{}", 200)
	f.expectResponse(member.Token, requestByField["phone"]+"/reject", "", 200)
	f.expectResponse(member.Token, requestByField["founding_year"]+"/accept", `{"value":"soon"}`, 400, "four digits")
	f.expectResponse(member.Token, requestByField["name"]+"/accept", `{"value":"</script><b>Kornblume"}`, 200)

	const reviewPath = "/en/organisation/" + shopHost + "/profile"

	f.expectResponse(member.Token, "POST "+reviewPath+"/entries", "_key=1&_page="+reviewPath+"&field=phone&value=12+34", 400, ">12 34</textarea>", "prefix")
	f.expectResponse(member.Token, "POST "+reviewPath+"/entries", "_key=2&_page="+reviewPath+"&_version=old&field=name&value=Late", 409, ">Late</textarea>")
	f.expectResponse(member.Token, "POST "+reviewPath+"/discover", "_key=3&_page="+reviewPath+"&value-999=Orphan", 429, "ask again in", "Orphan</pre>")

	f.expectResponse("", "GET "+profileAPIPath, "", 200,
		`"phone":null`, `"address":null`, `"services":[]`, `"logo":"http://index.example/profile/`, "info@")
	f.expectResponse("", "GET /profile/"+shopHost+"/logo", "", 200, "\xff\xd8")

	page := f.expectResponse("", "GET /tr/profile/www."+shopHost, "", 200, "!<b>", "!Darrboden", "!2011")
	jsonLD := jsonLDPattern.FindStringSubmatch(page)[1]

	var organization map[string]any
	f.requireNoError(json.Unmarshal([]byte(jsonLD), &organization))

	if organization["name"] != "</script><b>Kornblume" || organization["@type"] != "Organization" || organization["telephone"] != nil {
		t.Errorf("got JSON-LD %v, expected an Organization with the accepted name and no telephone", organization)
	}

	f.eraseContact("info@" + shopHost)
	f.expectResponse("", "GET "+profileAPIPath, "", 200, `"email":null`)
}

func TestErasedValuesAreNotSuggested(t *testing.T) {
	f := newFixture(t, fetchtest.DisableRateLimits)
	f.eraseContact("+49 40 66969120")

	member := ownertest.ClaimDomain(t, f.Store, shopHost)
	f.requireNoError(f.ProfileService.StartDiscovery(t.Context(), member.Member))

	_, err := f.ProfileService.WaitForDiscovery(t.Context(), member.Member)
	f.requireNoError(err)

	f.expectResponse(member.Token, "GET "+profileAPIPath+"/suggestions", "", 200, "info@", "!66969120")
}
