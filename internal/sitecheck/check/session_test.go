package check_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

func TestFakeMarketSitesProduceExpectedFindings(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		f.requireNoError(market.New(time.Now()).Serve(f.web))
		report := f.runCheck(market.LegitimateHost)
		for _, finding := range report.Checks {
			if finding.Status != rules.Pass && finding.ID != "dns_aaaa" {
				f.Errorf("got %+v, expected pass", finding)
			}
		}

		f.assertFindings(f.runCheck(market.CloneHost), "hsts warn", "spf warn", "dns_ns warn only one", "security_txt warn 404")
	})
}

func TestResultIsCachedForFiveMinutesThenDiffed(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		site := f.addHealthySite("a.test")
		first := f.runCheck("a.test")

		expected := []string{"/robots.txt", "/", "/robots.txt", "/", "/map.xml", "/.well-known/security.txt", "/llms.txt"}
		if got := site.Requests().Targets(); !slices.Equal(got, expected) || first.RequestCount != len(expected) || first.Previous != nil {
			f.Errorf("got %d requests %v and previous %v, expected %v and none", first.RequestCount, got, first.Previous, expected)
		}

		time.Sleep(299 * time.Second)
		reused := f.runCheck("http://WWW.a.test:443/page")
		if reused.ID != first.ID || len(site.Requests()) != len(expected) {
			f.Error("a result less than five minutes old was not reused")
		}

		time.Sleep(2 * time.Second)
		site.OverrideTimes("/llms.txt", 1, fakeweb.Status(http.StatusServiceUnavailable))
		second := f.runCheck("a.test")
		f.assertFindings(second, "llms_txt not_checked 503")

		if second.Previous.ID != first.ID || len(second.Changes) > 0 {
			f.Errorf("got previous %s and changes %+v, expected %s and no change for a skipped check", second.Previous.ID, second.Changes, first.ID)
		}

		waitForResultExpiry()
		site.Override("/llms.txt", fakeweb.Status(http.StatusNotFound))

		third := f.runCheck("a.test")
		if !slices.Equal(third.Changes, []check.StatusChange{{ID: "llms_txt", From: rules.Pass, To: rules.Warn}}) {
			f.Errorf("got changes %+v, expected llms_txt from pass to warn", third.Changes)
		}

		if latest, err := f.checker.GetLatestReport(f.Context(), "a.test"); err != nil || latest.ID != third.ID {
			f.Errorf("got latest report %v, %v; expected %s", latest, err, third.ID)
		}
	})
}

func TestInvalidCertificateReportsCauseAndSendsNoRequest(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		for cause, certificate := range map[string]fakeweb.CertificateOptions{
			"expired":       {Expired: true},
			"somebody-else": {WrongName: true},
			"self-signed":   {SelfSigned: true},
		} {
			site := f.addHealthySite(cause+".test", fakeweb.WithCertificate(certificate))
			report := f.runCheck(site.Host)
			f.assertFindings(report, "https fail", "certificate fail", "hsts not_checked certificate", "spf warn")

			evidenceLines := report.GetFinding("certificate").EvidenceLines()
			if len(site.Requests()) > 0 || len(evidenceLines) != 2 || !strings.Contains(evidenceLines[1], cause) {
				f.Errorf("got evidence %v and requests %v, expected cause %q and no request", evidenceLines, site.Requests().Targets(), cause)
			}
		}
	})
}

func TestMisconfiguredSitesProduceExpectedFindings(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		expiringCertificate := fakeweb.WithCertificate(fakeweb.CertificateOptions{NotAfter: time.Now().Add(50 * time.Hour)})
		f.addHealthySite("soon.test", expiringCertificate, fakeweb.WithMaxTLSVersion(tls.VersionTLS12))
		f.assertFindings(f.runCheck("soon.test"), "certificate warn within 3 days", "tls_version warn TLS 1.2")

		f.addHealthySite("old.test", fakeweb.WithMaxTLSVersion(tls.VersionTLS11))
		f.assertFindings(f.runCheck("old.test"), "https fail", "tls_version fail", "certificate not_checked")

		f.web.AddSite("plain.test", newHealthyPages("plain.test"), fakeweb.WithHTTPOnly())
		f.assertFindings(f.runCheck("plain.test"),
			"https fail plain http", "https_redirect fail", "certificate not_checked", "csp pass", "hsts warn", "llms_txt pass")

		f.web.AddSite("both.test", newHealthyPages("both.test"), fakeweb.WithHTTP())
		f.assertFindings(f.runCheck("both.test"), "https pass", "https_redirect fail answers 200")

		f.web.AddSite("secure.test", newHealthyPages("secure.test"))
		f.assertFindings(f.runCheck("secure.test"), "https_redirect pass port 80")

		f.addHealthySite("down.test").SetDown(true)
		f.assertFindings(f.runCheck("down.test"), "https fail nothing answers", "csp not_checked", "https_redirect not_checked")

		f.addHealthySite("error.test").Override("/", fakeweb.Status(http.StatusInternalServerError))
		f.assertFindings(f.runCheck("error.test"), "https fail 500", "hsts not_checked", "sitemap pass")

		f.addHealthySite("challenge.test").Override("/", fakeweb.HTML("<title>Just a moment...</title>"))
		f.assertFindings(f.runCheck("challenge.test"), "csp not_checked bot check", "structured_data not_checked")

		f.addSite("catch-all.test", fakeweb.HTML("<!doctype html>\n# Welcome\nContact: us"))
		f.assertFindings(f.runCheck("catch-all.test"),
			"robots warn HTML page", "sitemap warn HTML page", "llms_txt warn HTML page", "security_txt warn HTML page")

		f.addHealthySite("throttled.test").Override("/map.xml", fakeweb.Throttle("120"))
		f.assertFindings(f.runCheck("throttled.test"), "hsts pass", "sitemap not_checked", "llms_txt not_checked")

		f.addHealthySite("www.only.test")
		f.assertFindings(f.runCheck("only.test"), "https pass www.only.test")
	})
}

func TestRobotsRulesLimitCheckedPages(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		disallowed := f.addHealthySite("disallowed.test")
		disallowed.SetRobots("User-agent: Shopwren-Check\nDisallow: /$\n")
		f.assertFindings(f.runCheck("disallowed.test"),
			"https not_checked line 2", "hsts not_checked disallows", "llms_txt not_checked", "robots pass", "certificate pass")

		broken := f.addHealthySite("broken.test")
		broken.Override("/robots.txt", fakeweb.Status(http.StatusBadGateway))
		f.assertFindings(f.runCheck("broken.test"), "https fail 502", "robots not_checked 502", "csp not_checked")

		if len(disallowed.Requests()) != 1 || len(broken.Requests()) != 1 {
			f.Errorf("got requests %v and %v, expected only robots.txt", disallowed.Requests().Targets(), broken.Requests().Targets())
		}

		f.addHealthySite("partly.test").SetRobots("User-agent: *\nDisallow: /llms.txt\n")
		f.assertFindings(f.runCheck("partly.test"), "llms_txt not_checked disallows", "security_txt pass", "sitemap warn /sitemap.xml")
	})
}

func TestCrossDomainRedirectTargetIsNotEvaluated(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		targetSite := f.addHealthySite("new.test")
		f.addSite("old.test", fakeweb.RedirectToOrigin("https://new.test"))
		report := f.runCheck("old.test")
		f.assertFindings(report, "https pass new.test", "https_redirect pass", "certificate pass old.test",
			"hsts not_checked moved", "robots not_checked", "sitemap not_checked")

		if *report.MovedTo != "new.test" || targetSite.Requests().CountPath("/") > 0 {
			f.Errorf("got target %s with requests %v, expected new.test and no home page request", *report.MovedTo, targetSite.Requests().Targets())
		}
	})
}

// addRedirectChain moves the page at path behind redirectCount permanent redirects.
func addRedirectChain(pages fakeweb.Pages, path string, redirectCount int) {
	page := pages[path]
	from := path
	for i := range redirectCount {
		to := fmt.Sprintf("/hop%d%s", i, path)
		pages[from] = http.RedirectHandler(to, http.StatusMovedPermanently)
		from = to
	}

	pages[from] = page
}

func TestLongRedirectChainsProduceReportAndAreCached(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		pages := newHealthyPages("a.test")
		addRedirectChain(pages, "/", 4)
		addRedirectChain(pages, "/map.xml", 3)
		site := f.addSite("a.test", pages)
		first := f.runCheck("a.test")
		f.assertFindings(first, "hsts pass", "https_redirect pass",
			"sitemap not_checked 10 requests", "llms_txt not_checked", "security_txt not_checked")

		time.Sleep(24 * time.Hour)
		f.assertFindings(f.runCheck("a.test"), "hsts pass", "https_redirect pass", "sitemap pass", "llms_txt pass", "security_txt pass")

		expected := []string{"/robots.txt", "/hop1/map.xml", "/hop2/map.xml", "/.well-known/security.txt", "/llms.txt", "/hop3/", "/robots.txt", "/"}
		if got := site.Requests().Targets()[10:]; first.RequestCount != 10 || !slices.Equal(got, expected) {
			f.Errorf("got %d requests and then %v, expected 10 and then %v", first.RequestCount, got, expected)
		}

		time.Sleep(24 * time.Hour)
		third := f.runCheck("a.test")
		if third.RequestCount != 7 {
			f.Errorf("got %d requests with all redirects cached, expected 7", third.RequestCount)
		}

		waitForResultExpiry()
		site.SetHandler(fakeweb.RedirectToHTTPS(newHealthyPages("a.test")))
		f.assertFindings(f.runCheck("a.test"), "https pass https://a.test/ answers", "sitemap pass")
	})
}

func TestPendingRedirectLoopsDoNotStarveHomePage(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		site := f.addHealthySite("a.test")
		for _, path := range []string{"/map.xml", "/llms.txt", "/.well-known/security.txt"} {
			site.Override(path, fakeweb.Redirect(path))
		}

		for range 4 {
			f.assertFindings(f.runCheck("a.test"), "hsts pass")
			waitForResultExpiry()
		}
	})
}

func TestRobotsRedirectOriginIsUsedInSameSession(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		certificate := fakeweb.WithCertificate(fakeweb.CertificateOptions{NotAfter: time.Now().Add(100 * time.Hour)})
		apexSite := f.addSite("a.test", fakeweb.RedirectToOrigin("https://www.a.test"), certificate)
		f.addHealthySite("www.a.test")
		f.assertFindings(f.runCheck("a.test"), "https pass www.a.test", "llms_txt pass", "certificate warn fits a.test")

		expected := []string{"/robots.txt", "/robots.txt", "/"}
		if got := apexSite.Requests().Targets(); !slices.Equal(got, expected) {
			f.Errorf("requests to the apex domain: got %v, expected %v", got, expected)
		}
	})
}

func TestSessionTimeoutDefersRemainingPages(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		f.addHealthySite("a.test").SetRobots("User-agent: *\nCrawl-delay: 200\n")
		f.assertFindings(f.runCheck("a.test"), "hsts pass", "security_txt not_checked 15 minutes", "llms_txt not_checked 15 minutes")
		waitForResultExpiry()
		f.assertFindings(f.runCheck("a.test"), "hsts pass", "security_txt pass", "llms_txt pass")
	})
}

func TestPlainHTTPRedirectHopIsReportedOnEveryCheck(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		pages := newHealthyPages("a.test")
		pages["/start"] = pages["/"]
		pages["/"] = fakeweb.Redirect("http://a.test/start")
		f.addSite("a.test", pages)

		for range 2 {
			f.assertFindings(f.runCheck("a.test"), "https fail http://a.test/start", "hsts pass")
			waitForResultExpiry()
		}
	})
}
