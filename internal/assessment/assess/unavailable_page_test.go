package assess_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

// newThreeCandidatePages returns a shop with more candidate pages than one session can fetch.
func newThreeCandidatePages(contact http.Handler) fakeweb.Pages {
	return fakeweb.Pages{
		"/":        newShopHomeHandler(noticeLinkHTML + `<a href="/kontakt">Kontakt</a><a href="/agb">AGB</a>`),
		"/agb":     fakeweb.HTML("<p>Es gilt deutsches Recht.</p>"),
		"/kontakt": contact,
	}
}

func TestCandidateBeyondRequestQuotaIsNotCheckedAndFetchedNext(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.web.AddSite("a.example", newThreeCandidatePages(newNoticeHandler("Acme GmbH", firstVATID, "a@a.example")))

		report := f.assessDomains("a.example")[0]
		f.assertEqual("warnings", joinSignalIDs(report, assess.DirectionWarning), "")
		f.assertEqual("notes", joinSignalIDs(report, assess.DirectionNote), "favicon_not_checked legal_notice_not_checked")

		for range 3 {
			time.Sleep(day)
			report = f.assessDomains("a.example")[0]
			f.assertEqual("good signals", joinSignalIDs(report, assess.DirectionGood), "contact_own_domain legal_notice_complete")
			f.assertEqual("reason for not checked", findEvidence(report, "legal_notice_not_checked"), "")
		}
	})
}

func TestNoticeIsNotFoundOnlyAfterAllCandidatesWereFetched(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		site := f.web.AddSite("a.example", newThreeCandidatePages(fakeweb.HTML("<p>Schreiben Sie uns.</p>")))
		f.assertEqual("warning count of the first session", f.assessDomains("a.example")[0].WarningCount, 0)

		for range 40 {
			time.Sleep(day)
			f.assertEqual("warnings", joinSignalIDs(f.assessDomains("a.example")[0], assess.DirectionWarning), "legal_notice_not_found")
		}

		f.assertEqual("last candidate is fetched again", site.Requests().CountPath("/kontakt") > 1, true)

		site.Override("/impressum", newNoticeHandler("Acme GmbH", firstVATID, "a@a.example"))
		time.Sleep(day)
		f.assertEqual("warning count with a notice", f.assessDomains("a.example")[0].WarningCount, 0)
	})
}

func TestMaintenancePageIsNotRecordedAsChange(t *testing.T) {
	navigationHTML := strings.Repeat("<p>Kaffee, Tee und Zubehör</p>", 100)

	for name, test := range map[string]struct {
		path string
		page http.Handler
	}{
		"German home page":   {"/", fakeweb.HTML("<title>Wartungsmodus</title><p>Wir sind gleich wieder da.</p>")},
		"English home page":  {"/", fakeweb.HTML("<p>Briefly unavailable for scheduled maintenance. Check back in a minute.</p>")},
		"themed home page":   {"/", fakeweb.HTML("<h1>Site en maintenance</h1>" + navigationHTML)},
		"password page":      {"/", fakeweb.HTML("<h1>Opening soon</h1><p>Enter using password</p>")},
		"status page":        {"/", http.RedirectHandler("https://status.example/", http.StatusFound)},
		"notice":             {"/impressum", fakeweb.HTML("<h1>Wartungsarbeiten</h1><p>E-Mail: hilfe@a.example</p>")},
		"notice as an image": {"/impressum", fakeweb.HTML(`<img src="pause.png">`)},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(f *fixture) {
				site := f.addShop("a.example", firstVATID)
				f.assessDomains("a.example")

				site.Override(test.path, test.page)
				time.Sleep(7 * day)

				report := f.assessDomains("a.example")[0]
				f.assertEqual("kind, has a notice, warning count", []any{*report.Kind, report.Legal != nil, report.WarningCount}, "[shop true 0]")
				f.assertEqual("has a note", len(report.FilterSignals(assess.DirectionNote)) > 0, true)

				site.ClearFailures()
				time.Sleep(day)
				f.assertEqual("change count", len(f.assessDomains("a.example")[0].Changes), 0)
			})
		})
	}
}

func TestLastingPlaceholderIsRecordedAsParked(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		site := f.addShop("a.example", firstVATID)
		f.assessDomains("a.example")

		site.Override("/", fakeweb.HTML("<h1>Opening soon</h1>"))
		time.Sleep(15 * day)
		f.assertEqual("kind", *f.assessDomains("a.example")[0].Kind, "parked")
	})
}

func TestMaintenanceAnnouncementDoesNotHideShop(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addShop("a.example", firstVATID).Override("/", newShopHomeHandler("Wartungsarbeiten am Sonntag "+noticeLinkHTML))
		f.assertEqual("state", *f.assessDomains("a.example")[0].State, assess.StateRead)
	})
}

func TestServerErrorIsReportedAsSiteDown(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addShop("a.example", firstVATID).Override("/robots.txt", fakeweb.Status(http.StatusServiceUnavailable))

		evidence := findEvidence(f.assessDomains("a.example")[0], "home_not_checked")
		if !strings.HasPrefix(evidence, "a.example is down") {
			f.Errorf("got evidence %q, expected it to say that a.example is down", evidence)
		}
	})
}
