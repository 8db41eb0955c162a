package check_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/check/checktest"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

type fixture struct {
	*testing.T
	web     *fakeweb.Web
	store   *storage.Repositories
	checker *check.Checker
}

// runWithFakeClock runs test in a synctest bubble against an in-memory web, and fails on any violation of the crawl policy.
func runWithFakeClock(t *testing.T, test func(f fixture)) {
	database := storetest.NewSQLite(t)
	database.Clock = time.Now

	synctest.Test(t, func(t *testing.T) {
		web := fakeweb.NewInMemory()
		t.Cleanup(web.Close)

		test(newFixture(t, web, database))
		for _, violation := range web.FindViolations() {
			t.Error(violation)
		}
	})
}

func startLoopbackWeb(t *testing.T) *fakeweb.Web {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)

	return web
}

// newFixture simulates one process.
func newFixture(t *testing.T, web *fakeweb.Web, database storetest.Database, clientOptions ...func(*fetch.Options)) fixture {
	f := fixture{T: t, web: web, store: database.Open(t)}
	client := fetchtest.NewClient(t, f.store, web, clientOptions...)
	f.checker = checktest.NewChecker(t, f.store, client, new(config.Default()))

	return f
}

func newHealthyPages(host string) fakeweb.Pages {
	home := fakeweb.HTML(`<script type="application/ld+json">{"@type":"Organization","name":"A","url":"/","logo":"/l.png"}</script>`)
	home = fakeweb.WithHeader("X-Content-Type-Options", "nosniff", home)
	home = fakeweb.WithHeader("Strict-Transport-Security", "max-age=31536000", home)

	return fakeweb.Pages{
		"/":                         fakeweb.WithHeader("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'", home),
		"/robots.txt":               fakeweb.Text("User-agent: *\nDisallow: /cart\nSitemap: https://" + host + "/map.xml\n"),
		"/map.xml":                  fakeweb.Text("<urlset><url><loc>https://" + host + "/</loc></url></urlset>"),
		"/llms.txt":                 fakeweb.Text("# A\n"),
		"/.well-known/security.txt": fakeweb.Text("Contact: mailto:a@a.test\nExpires: 2098-01-01T00:00:00Z\n"),
	}
}

func (f fixture) addHealthySite(host string, options ...fakeweb.Option) *fakeweb.Site {
	return f.addSite(host, newHealthyPages(host), options...)
}

func (f fixture) addSite(host string, handler http.Handler, options ...fakeweb.Option) *fakeweb.Site {
	return f.web.AddSite(host, fakeweb.RedirectToHTTPS(handler), append([]fakeweb.Option{fakeweb.WithHTTP()}, options...)...)
}

func (f fixture) runCheck(target string) *check.Report {
	f.Helper()
	report, err := f.checker.RunCheck(f.Context(), target)
	if err != nil {
		f.Fatal(err)
	}

	for _, finding := range report.Checks {
		if strings.Contains(finding.Evidence, "<nil>") || finding.Status.IsWorseThan(rules.Pass) && finding.AdviceText() == "" {
			f.Errorf("finding has no cause or no advice: %+v", finding)
		}
	}

	return report
}

// assertFindings takes expectations of the form "ID STATUS [substring of the evidence]".
func (f fixture) assertFindings(report *check.Report, expectations ...string) {
	f.Helper()
	for _, expectation := range expectations {
		parts := strings.SplitN(expectation+" ", " ", 3)
		got := report.GetFinding(parts[0])

		if string(got.Status) != parts[1] || !strings.Contains(got.Evidence, strings.TrimSpace(parts[2])) {
			f.Errorf("%s: got %s %q, expected %q", report.Domain, got.Status, got.Evidence, expectation)
		}
	}
}

func (f fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// waitForResultExpiry advances the fake clock until a result is too old to be reused.
func waitForResultExpiry() { time.Sleep(5*time.Minute + time.Second) }
