package checks

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/check/checktest"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
	"github.com/shopwren/shopwren/internal/web/api"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/owners"
)

func TestTemplatesAndTranslations(t *testing.T) {
	if err := httpx.ValidateFiles(files); err != nil {
		t.Error(err)
	}
}

type fixture struct {
	*testing.T
	web              *fakeweb.Web
	site             *fakeweb.Site
	store            *storage.Repositories
	monitor          *check.Monitor
	outbox           *notify.Outbox
	smtpServer       *notifytest.Server
	baseURL          string
	token            string
	clockOffsetNanos atomic.Int64 // added to the database clock
}

func newFixture(t *testing.T, database storetest.Database) *fixture {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)

	httpServer := httptest.NewUnstartedServer(nil)
	f := &fixture{T: t, web: web, smtpServer: notifytest.StartServer(t), baseURL: "http://" + httpServer.Listener.Addr().String()}
	f.site = web.AddSite("a.test", fakeweb.Pages{
		"/":         fakeweb.WithHeader("X-Frame-Options", "<b>bold</b>", fakeweb.HTML("Tea")),
		"/llms.txt": fakeweb.Text("# Tea"),
	})

	database.Clock = func() time.Time { return time.Now().Add(time.Duration(f.clockOffsetNanos.Load())) }
	f.store = database.Open(t)

	settings := config.Default()
	settings.PublicURL = f.baseURL
	settings.Mail = f.smtpServer.Config

	client := fetchtest.NewClient(t, f.store, web, fetchtest.DisableRateLimits)
	checker := checktest.NewChecker(t, f.store, client, &settings)
	f.outbox = notify.New(f.store.Notify, f.store.Catalog, f.store.DB, &settings, nil)
	f.monitor = checktest.NewMonitor(f.store, checker, f.outbox, &settings)

	server := httpx.New(httpx.Options{Config: &settings, Now: f.store.DB.Now, Submissions: f.store.Form})
	Register(server, owners.Register(server, ownertest.NewService(f.store, client)), f.monitor)
	api.RegisterChecks(api.New(server, "1"), checker)

	httpServer.Config.Handler = server
	httpServer.Start()
	t.Cleanup(httpServer.Close)

	return f
}

type recordedResponse struct {
	body   string
	path   string
	header http.Header
}

// expectResponse sends a GET, or a POST if body is not empty, follows redirects, and expects a status and substrings of the body.
func (f *fixture) expectResponse(target, body string, status int, substrings ...string) recordedResponse {
	f.Helper()
	request, err := http.NewRequest(http.MethodGet, f.baseURL+strings.TrimPrefix(target, f.baseURL), strings.NewReader(body))
	f.requireNoError(err)

	if body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}

	if strings.HasPrefix(body, "{") {
		request.Header.Set("Content-Type", "application/json")
	}

	request.Header.Set("Authorization", "Bearer "+f.token)
	response, err := http.DefaultClient.Do(request)
	f.requireNoError(err)
	defer response.Body.Close()

	responseBody, err := io.ReadAll(response.Body)
	f.requireNoError(err)

	if response.StatusCode != status {
		f.Fatalf("%s: got status %d, expected %d: %s", target, response.StatusCode, status, responseBody)
	}

	for _, substring := range substrings {
		if !strings.Contains(string(responseBody), substring) {
			f.Fatalf("%s: expected %q in %s", target, substring, responseBody)
		}
	}

	return recordedResponse{body: string(responseBody), path: response.Request.URL.Path, header: response.Header}
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// blockHomeRequest blocks the next request for the home page until release is called.
func (f *fixture) blockHomeRequest(site *fakeweb.Site, home http.Handler) (release func()) {
	released := make(chan struct{})
	site.OverrideTimes("/", 1, http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		select {
		case <-released:
			home.ServeHTTP(response, request)
		case <-request.Context().Done():
		}
	}))

	return func() { close(released) }
}

func TestFormShowsProgressThenPermanentReport(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.expectResponse("/en/checks", "_key=1&_page=/checks&domain=unknown.test", http.StatusBadRequest, "no public address", `value="unknown.test"`)
	f.expectResponse("/checks/nothing", "", http.StatusNotFound)
	release := f.blockHomeRequest(f.site, fakeweb.WithHeader("X-Frame-Options", "<b>bold</b>", fakeweb.HTML("Tea")))
	progressResponse := f.expectResponse("/checks", "domain=a.test", http.StatusOK, "<progress")
	release()

	if progressResponse.header.Get("Refresh") == "" {
		t.Error("progress page has no Refresh header")
	}

	page := progressResponse.path
	f.expectResponse("/api/v1/checks", `{"domain":"www.a.test"}`, http.StatusOK, `"id":"`+page[strings.LastIndex(page, "/")+1:])

	f.clockOffsetNanos.Add(int64(time.Hour))
	f.site.Override("/llms.txt", fakeweb.Status(http.StatusNotFound))
	laterResponse := f.expectResponse("/api/v1/checks", `{"domain":"a.test"}`, http.StatusOK,
		`"changes":[{"id":"llms_txt","from":"pass","to":"warn"}]`, `"advice":null`)

	var secondReport check.Report
	f.requireNoError(json.Unmarshal([]byte(laterResponse.body), &secondReport))
	f.expectResponse(page, "", http.StatusOK, "&lt;b&gt;bold", "has the title “Tea”", "X-Frame-Options: SAMEORIGIN")

	for _, language := range []string{"/en", "/de", "/tr"} {
		f.expectResponse(language+check.BuildReportPath(secondReport.ID), "", http.StatusOK,
			`class="changes"`, check.BuildReportPath(secondReport.Previous.ID))
	}
}

func TestCheckSiteToolIsRateLimited(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: f.baseURL + "/mcp"}, nil)
	f.requireNoError(err)
	defer session.Close()

	call := &mcp.CallToolParams{Name: "check_site", Arguments: map[string]string{"domain": "a.test"}}
	result, err := session.CallTool(t.Context(), call)
	f.requireNoError(err)

	if result.IsError || len(result.StructuredContent.(map[string]any)["checks"].([]any)) != 23 {
		t.Fatalf("got %+v, expected a report with 23 checks", result.Content[0])
	}

	for callCount := 0; !result.IsError; callCount++ {
		result, err = session.CallTool(t.Context(), call)
		if err != nil || callCount > 100 {
			t.Fatalf("not rate limited after %d calls: %v", callCount, err)
		}
	}

	if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, "10 such requests a minute") {
		t.Errorf("got %q, expected the rate limit message", text)
	}
}

// runNextDailyCheck advances the clock, runs the due check, and returns the delivered emails.
func (f *fixture) runNextDailyCheck() []notifytest.Email {
	f.clockOffsetNanos.Add(int64(25 * time.Hour))
	due, err := f.monitor.ListDueDomains(f.Context(), 1)
	f.requireNoError(err)
	f.requireNoError(f.monitor.RunScheduledCheck(f.Context(), due[0]))
	f.requireNoError(f.outbox.DeliverPending(f.Context()))

	return f.smtpServer.DrainInbox()
}

func TestAlertsRequireConfirmedEmail(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		const page = "/organisation/a.test/health"
		f := newFixture(t, database)
		f.token = ownertest.ClaimDomain(t, f.store, "a.test").Token
		f.expectResponse("/en"+page, "_key=1&_page="+page+"&address=nobody", http.StatusBadRequest, `value="nobody"`)
		f.expectResponse(page, url.Values{"address": {"owner@a.test"}}.Encode(), http.StatusOK, "Open the link", "no check yet")
		link := regexp.MustCompile(`http://\S+`).FindString(f.runNextDailyCheck()[0].Text)

		f.expectResponse(link, "", http.StatusOK, "Shall alerts")
		f.site.Override("/llms.txt", fakeweb.Status(http.StatusNotFound))

		emails := f.runNextDailyCheck()
		if len(emails) > 0 {
			t.Errorf("got emails %v before confirmation, expected none", emails)
		}

		f.expectResponse(page, "", http.StatusOK, "The last alert", "There is no llms.txt")

		f.expectResponse(link, "yes", http.StatusOK, "go to owner@a.test")
		f.site.SetCertificate(fakeweb.CertificateOptions{NotAfter: f.store.DB.Now().AddDate(0, 0, 9)})

		emails = f.runNextDailyCheck()
		if len(emails) != 1 {
			t.Fatalf("got emails %+v, expected 1", emails)
		}

		email := emails[0]
		if email.To != "owner@a.test" || !strings.Contains(email.Subject, "about to expire") || !strings.Contains(email.Text, f.baseURL+"/checks/") {
			t.Fatalf("got %+v, expected an expiry notice to owner@a.test with a report link", email)
		}

		unsubscribeURL := strings.Trim(email.Header.Get("List-Unsubscribe"), "<>")
		f.expectResponse(unsubscribeURL, "List-Unsubscribe=One-Click", http.StatusOK, "erased")
		f.site.SetDown(true)

		emails = f.runNextDailyCheck()
		if len(emails) > 0 {
			t.Errorf("got emails %v after unsubscribing, expected none", emails)
		}
	})
}

func TestAlertIsSentToOperatorWebhook(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	bodies := make(chan []byte, 9)
	webhookServer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	defer webhookServer.Close()

	channel := config.Channel{Name: "hook", WebhookURL: webhookServer.URL, Secret: "whsec_" + strings.Repeat("A", 32)}
	f.requireNoError(f.outbox.SaveChannel(t.Context(), channel))
	ownertest.ClaimDomain(t, f.store, "a.test")
	f.runNextDailyCheck()
	f.site.SetDown(true)
	f.runNextDailyCheck()

	if len(bodies) != 1 {
		t.Fatalf("got %d webhook requests, expected 1", len(bodies))
	}

	body := string(<-bodies)
	if !strings.Contains(body, `"check.worse"`) || !strings.Contains(body, `{"id":"https","from":"pass","to":"fail"}`) {
		t.Errorf("got %s, expected a check.worse event for https", body)
	}
}

func TestAlertAndReportUseSubscriberLanguage(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.token = ownertest.ClaimDomain(t, f.store, "a.test").Token
	f.expectResponse("/nl/organisation/a.test/health", url.Values{"address": {"owner@a.test"}}.Encode(), http.StatusOK, "Open de link")

	link := regexp.MustCompile(`http://\S+`).FindString(f.runNextDailyCheck()[0].Text)
	f.expectResponse(link, "yes", http.StatusOK, "gaan naar owner@a.test")
	f.site.Override("/llms.txt", fakeweb.Status(http.StatusNotFound))

	email := f.runNextDailyCheck()[0]
	if !strings.Contains(email.Subject, "is achteruitgegaan") || !strings.Contains(email.Text, "Er is geen llms.txt") {
		t.Errorf("got %+v, expected a Dutch alert about llms.txt", email)
	}

	reportPath := regexp.MustCompile(`/checks/\S+`).FindString(email.Text)
	f.expectResponse("/nl"+reportPath, "", http.StatusOK, "Er is geen llms.txt", "Wil je AI-assistenten", "Het certificaat past bij")
}

func TestCheckAgainSaysWhenItReusesResult(t *testing.T) {
	const notice = "No new check was made"

	f := newFixture(t, storetest.NewSQLite(t))

	report, err := f.monitor.Checker.RunCheck(t.Context(), "a.test")
	f.requireNoError(err)

	if page := f.expectResponse("/checks/"+report.ID, "", http.StatusOK); strings.Contains(page.body, notice) {
		t.Error("a report that was only opened says that it was reused")
	}

	f.expectResponse("/checks", "_key=1&domain=a.test", http.StatusOK, notice, report.ID)
	f.clockOffsetNanos.Add(int64(6 * time.Minute))

	if page := f.expectResponse("/checks", "_key=1&domain=a.test", http.StatusOK); strings.Contains(page.body, notice) {
		t.Error("a new check says that it was reused")
	}
}

func TestHealthPageSaysWhenChecksRun(t *testing.T) {
	const pagePath = "/organisation/a.test/health"

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)
		f.token = ownertest.ClaimDomain(t, f.store, "a.test").Token
		f.expectResponse(pagePath, "", http.StatusOK, "is due now")

		f.requireNoError(f.monitor.RunScheduledCheck(t.Context(), "a.test"))
		f.expectResponse(pagePath, "", http.StatusOK, "is due on")

		f.clockOffsetNanos.Add(int64(25 * time.Hour))
		f.expectResponse(pagePath, "", http.StatusOK, "Daily checks are not running")
	})
}

func TestAlertLinksToSiteOfSubscription(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.monitor.Config.Collections = []config.Collection{{Name: "tea", Host: "tea.test", Languages: []string{"en"}}, {Name: "coffee"}}
	f.token = ownertest.ClaimDomain(t, f.store, "a.test").Token

	form := strings.NewReader(url.Values{"address": {"owner@a.test"}}.Encode())
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, f.baseURL+"/organisation/a.test/health", form)
	f.requireNoError(err)

	request.Host = "tea.test"
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+f.token)

	response, err := http.DefaultTransport.RoundTrip(request)
	f.requireNoError(err)
	f.requireNoError(response.Body.Close())

	confirmationPath := regexp.MustCompile(`/check-alerts/\S+`).FindString(f.runNextDailyCheck()[0].Text)
	f.expectResponse(confirmationPath, "yes", http.StatusOK)
	f.site.Override("/llms.txt", fakeweb.Status(http.StatusNotFound))

	text := f.runNextDailyCheck()[0].Text
	if strings.Count(text, "http://tea.test:") != 2 || strings.Contains(text, f.baseURL) {
		t.Errorf("got %s, expected both links to lead to tea.test", text)
	}
}
