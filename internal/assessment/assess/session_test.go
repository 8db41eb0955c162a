package assess_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/demo/scenario"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const day = 24 * time.Hour

func TestDemoScenarioProducesExpectedSignals(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		time.Sleep(26 * 365 * day)
		f.requireNoError(market.New(time.Now()).Serve(f.web))
		f.requireNoError(scenario.RunAssessments(f.Context(), f.Assessor, time.Now(), func(*assess.DomainRecord) error { return nil }))

		legitimate := f.getReport(market.LegitimateHost)
		clone := f.getReport(market.CloneHost)
		parked := f.getReport(market.ParkedHost)

		f.assertEqual("clone warnings", joinSignalIDs(clone, assess.DirectionWarning), "contact_free_mail heavily_reduced identity_shared prepayment_only")
		f.assertEqual("clone notes", joinSignalIDs(clone, assess.DirectionNote), "domain_young favicon_shared withdrawal_function_not_found")
		f.assertEqual("legitimate shop warnings", joinSignalIDs(legitimate, assess.DirectionWarning), "identity_shared")
		f.assertEqual("legitimate shop good signals", joinSignalIDs(legitimate, assess.DirectionGood),
			"contact_own_domain domain_established legal_notice_complete policies_linked protected_payment")
		f.assertEqual("parked domain notes", joinSignalIDs(parked, assess.DirectionNote), "domain_young parked")
		f.assertEqual("review list", f.listReviewDomains(assess.Filter{}), market.CloneHost+" "+market.LegitimateHost)
		f.assertEqual("name servers", clone.Review.NameServers, "[ns1.quickdomains.example]")
	})
}

func TestEverySignalIsTranslatedInEveryLocale(t *testing.T) {
	for _, language := range locale.All() {
		for _, direction := range []assess.Direction{assess.DirectionWarning, assess.DirectionGood, assess.DirectionNote} {
			for _, id := range assess.ListSignalIDs(direction) {
				for _, part := range []string{"title", "evidence", "explanation"} {
					if key := "signal." + id + "." + part; !assess.GetTranslator(language).HasMessage(key) {
						t.Errorf("locale %s has no message %s", language.Code, key)
					}
				}
			}
		}
	}
}

func TestSingleSiteSignals(t *testing.T) {
	validNotice := newNoticeHandler("Acme GmbH", firstVATID, "a@a.example")
	privateNotice := fakeweb.HTML(`<h1>Impressum</h1><p>Erika Mustermann<br>Weg 1<br>10115 Berlin</p><p>E-Mail: e@gmx.de</p>`)

	newPages := func(homeHTML string, notice http.Handler) fakeweb.Pages {
		return fakeweb.Pages{"/": fakeweb.HTML(homeHTML), "/impressum": notice}
	}

	withNotice := func(page http.Handler) fakeweb.Pages {
		return fakeweb.Pages{"/": newShopHomeHandler(noticeLinkHTML), "/impressum": page}
	}

	withFooter := func(footer string) fakeweb.Pages {
		return fakeweb.Pages{"/": newShopHomeHandler(footer + noticeLinkHTML), "/impressum": validNotice}
	}

	for name, test := range map[string]struct {
		site            http.Handler
		robots          string
		warnings, notes string
		hasLegal        bool
	}{
		"legitimate": {site: withFooter("Zahlung per Vorkasse oder PayPal"), hasLegal: true},
		"prepayment": {site: withFooter("Zahlung per Vorkasse"), warnings: "prepayment_only", hasLegal: true},
		"wrong checksum": {
			site:     withNotice(newNoticeHandler("Acme GmbH", "DE314159263", "a@a.example")),
			warnings: "vat_invalid",
			hasLegal: true,
		},
		"foreign VAT ID": {
			site:     withNotice(newNoticeHandler("Acme GmbH", "ATU13585627", "a@a.example")),
			warnings: "vat_country_differs",
			hasLegal: true,
		},
		"free email provider": {
			site:     withNotice(newNoticeHandler("Acme GmbH", firstVATID, "acme@gmx.de")),
			warnings: "contact_free_mail",
			hasLegal: true,
		},
		"email at another domain": {
			site:     withNotice(newNoticeHandler("Acme GmbH", firstVATID, "a@b.example")),
			warnings: "contact_other_domain",
			hasLegal: true,
		},
		"no link": {site: fakeweb.Pages{"/": newShopHomeHandler("")}, warnings: "legal_notice_not_found"},
		"dead link": {
			site:     fakeweb.Pages{"/": newShopHomeHandler(noticeLinkHTML)},
			warnings: "legal_notice_not_found",
		},
		"notice in the footer": {
			site:     fakeweb.Pages{"/": newShopHomeHandler("Acme GmbH, Hauptstraße 1, 10115 Berlin, USt-IdNr. " + firstVATID)},
			hasLegal: true,
		},
		"named in the terms": {
			site:     fakeweb.Pages{"/": newShopHomeHandler(`<a href="/agb">AGB</a>`), "/agb": validNotice},
			hasLegal: true,
		},
		"notice as an image": {site: withNotice(fakeweb.HTML(`<img src="notice.png">`)), notes: "legal_notice_unreadable"},
		"notice disallowed": {
			site:   withFooter(""),
			robots: "User-agent: *\nDisallow: /impressum",
			notes:  "legal_notice_not_checked",
		},
		"notice fails": {site: withNotice(fakeweb.Status(500)), notes: "legal_notice_not_checked"},
		"notice throttled": {
			site:  withNotice(fakeweb.Throttle("60")),
			notes: "favicon_not_checked legal_notice_not_checked",
		},
		"notice redirects off-site": {
			site:  withNotice(fakeweb.Redirect("https://b.example/impressum")),
			notes: "legal_notice_elsewhere",
		},
		"notice linked off-site": {
			site:  fakeweb.Pages{"/": newShopHomeHandler(`<a href="https://b.example/impressum">Impressum</a>`)},
			notes: "legal_notice_elsewhere",
		},
		"all disallowed": {site: withFooter(""), robots: "User-agent: *\nDisallow: /", notes: "home_not_checked"},
		"forbidden":      {site: fakeweb.Pages{"/": fakeweb.Status(403)}, notes: "home_not_checked"},
		"bot check": {
			site:  fakeweb.Pages{"/": fakeweb.HTML("<title>Just a moment...</title>")},
			notes: "home_not_checked",
		},
		"parked": {
			site:  newPages(parkedHomeHTML, newNoticeHandler("Börse GmbH", firstVATID, "a@a.example")),
			notes: "parked",
		},
		"private site":           {site: newPages(nonShopHomeHTML, privateNotice)},
		"company without a shop": {site: newPages(nonShopHomeHTML, validNotice), hasLegal: true},
		"no shop, no notice":     {site: fakeweb.Pages{"/": fakeweb.HTML(nonShopHomeHTML)}},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(f *fixture) {
				f.web.AddSite("a.example", test.site).SetRobots(test.robots)
				otherSite := f.addShop("b.example", secondVATID)
				report := f.assessDomains("a.example")[0]
				f.assertEqual("warnings", joinSignalIDs(report, assess.DirectionWarning), test.warnings)
				f.assertEqual("notes", joinSignalIDs(report, assess.DirectionNote), test.notes)
				f.assertEqual("has a legal notice", report.Legal != nil, test.hasLegal)
				f.assertEqual("requests", report.RequestCount, len(f.web.Requests()))
				f.assertEqual("requests to another site", len(otherSite.Requests()), 0)

				reportJSON := f.encodeJSON(report)
				if strings.Contains(reportJSON, "Mustermann") || strings.Contains(reportJSON, "no value") {
					t.Errorf("report contains a person's name or a missing template value: %s", reportJSON)
				}
			})
		})
	}
}

func TestUnresolvedDomainSendsNoRequestAndIsUnknown(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		report := f.assessDomains("dead.example")[0]
		f.assertEqual("state", *report.State, assess.StateUnresolved)
		f.assertEqual("requests", len(f.web.Requests()), 0)
		f.assertEqual("is_shop", report.IsShop, nil)
		f.addShop("www.dead.example", firstVATID)
		f.assertEqual("is_shop if only www resolves", *f.assessDomains("dead.example")[0].IsShop, true)
	})
}

func TestRedirectsAreCachedAndPendingPagesAreFetchedFirst(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.web.AddSite("a.example", fakeweb.RedirectToOrigin("https://www.a.example"))
		f.web.AddSite("www.a.example", fakeweb.Pages{
			"/":             fakeweb.Redirect("/de/"),
			"/de/":          newShopHomeHandler(noticeLinkHTML),
			"/impressum":    fakeweb.Redirect("/de/impressum"),
			"/de/impressum": newNoticeHandler("Acme GmbH", firstVATID, "a@a.example"),
			"/favicon.ico":  newFaviconHandler("a"),
		})

		for _, expected := range []string{
			"[/robots.txt /robots.txt / /de/]", "[/robots.txt /impressum /de/impressum /de/]",
			"[/robots.txt /de/ /de/impressum /favicon.ico]", "[/robots.txt /de/ /de/impressum]",
		} {
			f.web.ClearLog()
			f.assertEqual("warnings", f.assessDomains("a.example")[0].WarningCount, 0)
			f.assertEqual("requests", f.web.Requests().Targets(), expected)
			time.Sleep(day)
		}
	})
}

func TestCrossDomainRedirectDoesNotInheritIdentity(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.web.AddSite("old.example", fakeweb.RedirectToOrigin("https://new.example"))
		f.addShop("new.example", firstVATID)
		reports := f.assessDomains("old.example")
		f.assertEqual("redirecting domain", []any{*reports[0].Kind, *reports[0].MovedTo, reports[0].Legal}, "[moved new.example <nil>]")

		target := reports[1]
		f.assertEqual("redirect target", []any{target.Domain, *target.Legal.VATID, target.WarningCount}, "[new.example "+firstVATID+" 0]")

		f.web.AddSite("redirector.example", fakeweb.Redirect("http://new.example:8080/")).SetRobots("")
		target = f.assessDomains("redirector.example")[1]
		f.assertEqual("state of a known domain after a redirect to another port", *target.State, assess.StateRead)
	})
}

func TestIdentityChangeIsDetectedAcrossGapButNotDuringOutage(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		site := f.addShop("a.example", firstVATID)
		assessWithNotice := func(page http.Handler) *assess.Report {
			time.Sleep(day)
			site.SetHandler(fakeweb.Pages{"/": newShopHomeHandler(noticeLinkHTML), "/impressum": page})

			return f.assessDomains("a.example")[0]
		}

		assessWithNotice(newNoticeHandler("Acme GmbH", firstVATID, "a@a.example"))
		report := assessWithNotice(fakeweb.Status(503))
		f.assertEqual("during an outage", []any{report.WarningCount, len(report.Changes), *report.Legal.Company}, "[0 0 Acme GmbH]")

		report = assessWithNotice(fakeweb.Status(404))
		f.assertEqual("without a notice", joinSignalIDs(report, assess.DirectionWarning), "legal_notice_not_found")

		report = assessWithNotice(newNoticeHandler("ACME GmbH", secondVATID, "a@a.example"))
		f.assertEqual("evidence", findEvidence(report, "identity_changed"),
			"VAT ID: “"+firstVATID+"” became “"+secondVATID+"”, seen on "+english.FormatDate(time.Now())+".")
	})
}

func TestSharedIdentityIsReportedOnBothDomainsUntilOptOut(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addShop("a.example", firstVATID)
		secondSite := f.addShop("b.example", firstVATID)
		firstDate := english.FormatDate(time.Now())
		f.assessDomains("a.example")
		time.Sleep(3 * day)

		report := f.assessDomains("b.example")[0]
		today := english.FormatDate(time.Now())
		f.assertEqual("evidence", findEvidence(report, "identity_shared"),
			"VAT ID "+firstVATID+": also on a.example (we first saw it there on "+firstDate+", and here on "+today+").")
		f.assertEqual("domains with the warning", f.listReviewDomains(assess.Filter{SignalID: "identity_shared"}), "b.example a.example")

		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "b.example", false))
		time.Sleep(2 * day)
		requestCount := len(secondSite.Requests())
		f.requireNoError(f.RunScheduledAssessment(f.Context(), "b.example"))
		f.assertEqual("state", *f.assessDomains("b.example")[0].State, assess.StateOptedOut)

		_, err := f.RequestAssessment(f.Context(), "www.b.example")
		f.assertEqual("public record is not found", errors.Is(err, apperr.NotFound), true)
		f.assertEqual("requests", len(secondSite.Requests()), requestCount)
		f.assertEqual("review list", f.listReviewDomains(assess.Filter{Query: "B.Ex"}), "b.example")

		publicRecord, err := f.GetPublicRecord(f.Context(), "a.example")
		f.requireNoError(err)

		reportJSON := f.encodeJSON(publicRecord.BuildReport(english))
		if strings.Contains(reportJSON, "b.example") || strings.Contains(reportJSON, `"review"`) {
			t.Errorf("public report contains an opted-out domain or the operator's review: %s", reportJSON)
		}
	})
}

func TestNearDuplicateTextIsClustered(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		for name, step := range map[string]int{"x.example": 1, "y.example": 1, "z.example": 7} {
			var text strings.Builder
			for i := range 300 {
				text.WriteString("wort" + string(rune('a'+i*step%26)) + string(rune('a'+i*step/26%26)) + " ")
			}

			f.web.AddSite(name, fakeweb.Pages{"/": newShopHomeHandler(text.String())})
		}

		f.assessDomains("x.example", "y.example", "z.example")
		clusters, _, err := f.ListClusters(f.Context(), 0, 0)
		f.requireNoError(err)
		f.assertEqual("clusters", f.encodeJSON(clusters), `[{"domains":["x.example","y.example"],"shares":["text"],"withheld":0,"cut":false}]`)
	})
}

func TestOnDemandRequestsShareResultAndPreemptScheduledSession(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		site := f.addShop("a.example", firstVATID)
		startedAt := time.Now()
		_, err := f.store.DB.AcquireLease(f.Context(), "a.example", "assess")
		f.requireNoError(err)

		for _, input := range []string{"https://a.example:8443/anywhere", "WWW.A.example"} {
			_, err := f.RequestAssessment(f.Context(), input)
			f.requireNoError(err)
		}

		f.assertEqual("waited for the lease", time.Since(startedAt) >= db.LeaseTTL, false)
		f.assertEqual("requests", site.Requests().Targets(), "[/robots.txt / /impressum /favicon.ico]")
	})
}
