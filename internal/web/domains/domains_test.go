package domains

import (
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/assessment/assess/assesstest"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/demo/scenario"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
	"github.com/shopwren/shopwren/internal/web/api"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
	"github.com/shopwren/shopwren/internal/web/owners"
)

const operatorPassword = "correct horse battery"

func TestTemplatesAndTranslations(t *testing.T) {
	if err := httpx.ValidateFiles(files); err != nil {
		t.Error(err)
	}
}

type fixture struct {
	*testing.T
	http.Handler
	store         *storage.Repositories
	assessor      *assess.Assessor
	web           *fakeweb.Web
	admin         *operator.AdminHandler
	requestHeader http.Header // sent with subsequent requests
}

// newFixture returns a server on which the three domains of the demo scenario have been assessed.
func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, store: storetest.NewSQLite(t).Open(t), web: fakeweb.NewInMemory(), requestHeader: http.Header{}}
	t.Cleanup(f.web.Close)

	settings := config.Default()
	settings.OperatorPassword = operatorPassword
	settings.ContactEmail = "operator@bot.example"
	settings.RateLimit = 0

	client := fetchtest.NewClient(t, f.store, f.web, fetchtest.DisableRateLimits)
	assessor, auditLog := assesstest.NewAssessorWithLog(f.store, client, &settings)
	f.assessor = assessor
	server := httpx.New(httpx.Options{Config: &settings, Now: f.store.DB.Now, Submissions: f.store.Form})

	f.Handler = server
	f.admin = operator.Register(server, operator.Dependencies{
		Audit:        auditLog,
		Sessions:     f.store.Ownership,
		Installation: f.store.DB,
	})

	ownershipService := ownertest.NewService(f.store, nil)
	memberArea := owners.Register(server, ownershipService)
	Register(server, f.assessor, memberArea, f.admin)
	api.RegisterAssessments(api.New(server, "1"), ownershipService, f.assessor)

	f.requireNoError(market.New(time.Now()).Serve(f.web))
	f.requireNoError(scenario.RunAssessments(t.Context(), f.assessor, time.Now(), func(*assess.DomainRecord) error { return nil }))

	return f
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// expectResponse expects a status, and substrings of the headers or the body. A substring with the prefix "!" must be absent.
func (f *fixture) expectResponse(methodAndPath, body string, status int, substrings ...string) *httptest.ResponseRecorder {
	f.Helper()
	method, path, _ := strings.Cut(methodAndPath, " ")
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	request.Header = f.requestHeader.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	if strings.HasPrefix(body, "{") {
		request.Header.Set("Content-Type", "application/json")
	}

	recorder := httptest.NewRecorder()
	f.ServeHTTP(recorder, request)

	var got strings.Builder
	f.requireNoError(recorder.Header().Write(&got))
	got.Write(recorder.Body.Bytes())

	if recorder.Code != status {
		f.Fatalf("%s: got status %d, expected %d: %s", methodAndPath, recorder.Code, status, &got)
	}

	for _, substring := range substrings {
		text, isAbsent := strings.CutPrefix(substring, "!")
		if strings.Contains(got.String(), text) == isAbsent {
			f.Errorf("%s: expected %q in %s", methodAndPath, substring, &got)
		}
	}

	return recorder
}

func TestPublicAssessmentPageIsLocalized(t *testing.T) {
	f := newFixture(t)
	f.expectResponse("GET /domains/www."+market.CloneHost, "", 200, "X-Robots-Tag: noindex", `content="noindex"`,
		"either site may be the victim", market.LegitimateHost, "!registrations.csv", "!quickdomains")
	f.expectResponse("GET /de/domains/"+market.CloneHost, "", 200, "nur Vorkasse", "4 Warnzeichen")
	f.expectResponse("GET /tr/domains/"+market.ParkedHost, "", 200, "park edilmiş")

	f.web.AddSite("new.example", fakeweb.Pages{"/": fakeweb.HTML(`<p>&lt;b>Bold&lt;/b> GmbH<br>Weg 1<br>10115 Berlin<br>HRB 12345</p>`)})
	f.expectResponse("GET /domains/new.example", "", 404, "not been assessed", `value="new.example"`)
	f.expectResponse("POST /assess", "domain=https://NEW.example/x", 303, "/domains/new.example")
	f.expectResponse("GET /domains/new.example", "", 200, "We saw no shop", "Bold", "!<b>Bold")
	f.expectResponse("POST /assess", "domain=nonsense", 400, "no web address")

	f.requireNoError(f.store.Ownership.SaveOptOut(t.Context(), market.CloneHost, false))
	f.expectResponse("GET /domains/"+market.CloneHost, "", 404, "opted out", "!Vorkasse")
	f.expectResponse("GET /api/v1/assessments/"+market.CloneHost, "", 404, "opted out")
	f.expectResponse("GET /domains/"+market.LegitimateHost, "", 200, "a site that is not listed here", "!"+market.CloneHost)
}

func TestOwnerStatementRequiresMembership(t *testing.T) {
	f := newFixture(t)
	page := owners.BuildMemberPath(market.LegitimateHost, ownerResponsePath)
	route := "PUT /api/v1/shops/" + market.LegitimateHost + "/assessment/answer"
	f.expectResponse("POST "+page, "answer=x", 303, "/organisation\r\n")
	f.expectResponse(route, `{"text":"x"}`, 401)
	f.requestHeader.Set("Authorization", "Bearer "+ownertest.ClaimDomain(t, f.store, market.CloneHost).Token)
	f.expectResponse(route, `{"text":"x"}`, 403)

	member := ownertest.ClaimDomain(t, f.store, market.LegitimateHost)
	f.requestHeader = http.Header{"Cookie": {member.Cookie.String()}}
	browserForm := "_key=1&_page=" + page + "&answer="

	f.expectResponse("POST /en"+page, browserForm+strings.Repeat("y", 2001), 400, "may have 2000", "yyyy</textarea>")
	f.expectResponse("POST /en"+page, browserForm+"Late&_version=old", 409, "Late</textarea>")
	f.expectResponse("POST "+page, "answer="+url.QueryEscape("The outlet is <not> ours."), 303)
	f.expectResponse("GET "+page, "", 200, "The outlet is &lt;not&gt; ours.")
	f.expectResponse("GET /domains/"+market.LegitimateHost, "", 200, "The outlet is &lt;not&gt; ours.")
	f.requestHeader = http.Header{"Authorization": {"Bearer " + member.Token}}
	f.expectResponse(route, `{"text":""}`, 200, `"answer":null`)
}

func TestReviewPagesRequireOperatorSession(t *testing.T) {
	f := newFixture(t)
	clonePath := recordPathPrefix + market.CloneHost
	for _, route := range []string{
		"GET " + reviewPath, "GET " + reviewPath + "/clusters", "GET " + reviewPath + "/export", "POST " + reviewPath + "/watch",
		"GET " + clonePath, "POST " + clonePath + "/note", "POST " + clonePath + "/join", "GET " + clonePath + "/report",
		"GET " + importPath, "POST " + importPath,
		"GET " + cloneClusterPath, "POST " + cloneClusterPath, "GET " + cloneClusterPath + "/report",
	} {
		f.expectResponse(route, "", 303, "/operator/sign-in")
	}

	f.expectResponse("GET "+feedPath+"?key=", "", 404)
	var feed struct {
		Entry []struct{ Title string } `xml:"entry"`
	}

	feedResponse := f.expectResponse("GET "+feedPath+"?key="+f.admin.FeedKey(), "", 200, "only payment in advance")
	f.requireNoError(xml.Unmarshal(feedResponse.Body.Bytes(), &feed))

	if len(feed.Entry) != 5 {
		t.Errorf("got %d feed entries, expected 5", len(feed.Entry))
	}

	f.signIn()
	f.expectResponse("POST "+clonePath+"/note", "note=%3Dcmd&done=on", 303)
	f.expectResponse("POST "+reviewPath+"/watch", "words=Outlet,%20bohnen", 303)
	f.expectResponse("GET "+reviewPath, "", 200, market.CloneHost, market.LegitimateHost, "=cmd", "!"+market.ParkedHost)
	f.expectResponse("GET "+reviewPath+"?watched&open&kind=all", "", 200,
		market.ParkedHost, "!"+market.LegitimateHost, "!"+market.CloneHost)
	f.expectResponse("GET "+reviewPath+"?has=NS1.quickdomains.example.", "", 200, market.CloneHost, "!"+market.LegitimateHost)
	f.expectResponse("GET "+reviewPath+"/clusters", "", 200, "2 sites", "VAT ID")
	f.expectResponse("GET "+reviewPath+"/export?warnings=2", "", 200,
		"text/csv", market.CloneHost+",shop,read,4,", "'=cmd", "!\n"+market.LegitimateHost)
	f.expectResponse("GET "+reviewPath+"/export?signal=nope", "", 400, "unknown signal", "!attachment")
	f.expectResponse("POST "+recordPathPrefix+market.LegitimateHost+"/join", "collection=coffee", 303)
	f.expectResponse("GET "+recordPathPrefix+market.LegitimateHost, "", 200, "Its catalogue is read.", "coffee", "registrations.csv")
}

func TestAPIAndMCPReturnAssessment(t *testing.T) {
	f := newFixture(t)
	f.expectResponse("POST /api/v1/assessments", `{"domain":"`+market.CloneHost+`","language":"de"}`, 200,
		`"id":"prepayment_only"`, "Vorkasse", `"vat_valid":true`, `!"review"`)
	f.expectResponse("POST /api/v1/assessments", `{"domain":"dead.example"}`, 200, `"is_shop":null`, `"legal":null`, `"requests":0`)
	f.expectResponse("GET /api/v1/assessments/never.example", "", 404)

	server := httptest.NewServer(f)
	defer server.Close()

	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp"}, nil)
	f.requireNoError(err)
	defer session.Close()

	for domain, expected := range map[string]string{
		market.CloneHost: `"id":"identity_shared"`,
		"dead.example":   `"state":"unresolved"`,
		"nonsense":       "lacks an ending",
	} {
		call := &mcp.CallToolParams{Name: "assess_domain", Arguments: map[string]string{"domain": domain}}
		result, err := session.CallTool(t.Context(), call)
		f.requireNoError(err)

		resultJSON, err := json.Marshal(result)
		f.requireNoError(err)

		if !strings.Contains(string(resultJSON), expected) {
			t.Errorf("%s: expected %s in %s", domain, expected, resultJSON)
		}
	}
}
