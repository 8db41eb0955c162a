package check_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestServerErrorOnEveryPathIsReportedAsSiteDown(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		unavailable := fakeweb.Status(http.StatusServiceUnavailable)
		f.addSite("down.test", unavailable).Override("/robots.txt", unavailable)

		report := f.runCheck("down.test")
		f.assertFindings(report, "https fail is down", "robots not_checked is down", "sitemap not_checked is down")

		for _, finding := range report.Checks {
			if strings.Contains(finding.AdviceSnippet(), "User-agent") {
				f.Errorf("%s: got advice %q, expected none that replaces robots.txt", finding.ID, *finding.Advice)
			}
		}

		// A CDN may still serve robots.txt.
		f.web.AddSite("cached.test", unavailable, fakeweb.WithHTTP()).SetRobots("User-agent: *\nDisallow: /cart")
		f.assertFindings(f.runCheck("cached.test"), "https fail is down", "robots pass", "https_redirect not_checked 503")
	})
}

func TestHTMLAtRobotsPathGetsNoReplacementFile(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		f.addHealthySite("a.test").Override("/robots.txt", fakeweb.HTML("<!doctype html><h1>Back soon</h1>"))

		if snippet := f.runCheck("a.test").GetFinding("robots").AdviceSnippet(); snippet != "" {
			f.Errorf("got snippet %q, expected none, because the page may hide an existing file", snippet)
		}
	})
}
