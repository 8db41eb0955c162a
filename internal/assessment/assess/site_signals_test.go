package assess_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const scriptShellHTML = `<title>Aurin</title><div id="app"></div><script src="/app.js"></script>`

func newCartAndAccountHandler(language, content string) http.Handler {
	return fakeweb.HTML(`<html lang="` + language + `"><h1>Aurin</h1><a href="/cart">0</a><a href="/login">Login</a><p>` + content)
}

func TestDutiesDependOnMarket(t *testing.T) {
	for name, test := range map[string]struct{ language, content, warnings, notes string }{
		"United States": {"en", "$5", "", "legal_notice_optional"},
		"Turkey":        {"tr", "50 TL", "legal_notice_not_found", ""},
		"EU":            {"en", "€5", "legal_notice_not_found", "withdrawal_function_not_found"},
		"returns only":  {"de", `<a href="/w">Widerrufsformular</a>`, "legal_notice_not_found", "withdrawal_function_not_found"},
		"function":      {"cs", `<a href="https://b.example/">Odstoupit od smlouvy zde</a>`, "legal_notice_not_found", ""},
		"ODR link":      {"en", `<a href="https://ec.europa.eu/consumers/odr">Disputes</a>`, "", "legal_notice_optional odr_link_outdated"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(f *fixture) {
				f.web.AddSite("a.example", fakeweb.Pages{"/": newCartAndAccountHandler(test.language, test.content)})

				report := f.assessDomains("a.example")[0]
				f.assertEqual("warnings", joinSignalIDs(report, assess.DirectionWarning), test.warnings)
				f.assertEqual("notes", joinSignalIDs(report, assess.DirectionNote), test.notes)
			})
		})
	}
}

func TestOutdatedNoticeIsQuoted(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		notice := newNoticeHandler("Angaben gemäß § 5 TMG<br>Acme GmbH", firstVATID+"<p>https://ec.europa.eu/odr", "a@a.example")
		f.addShop("a.example", firstVATID).Override("/impressum", notice)

		report := f.assessDomains("a.example")[0]
		f.assertEqual("TMG", findEvidence(report, "tmg_cited"), "It says “Angaben gemäß § 5 TMG”.")
		f.assertEqual("ODR", findEvidence(report, "odr_link_outdated"), "The page refers to https://ec.europa.eu/odr.")
		f.assertEqual("warning count", report.WarningCount, 0)
	})
}

func TestPageThatNeedsScriptsIsUnknownAndVisitedFor90Days(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.web.AddSite("a.example", fakeweb.Pages{"/": fakeweb.HTML(scriptShellHTML)})

		report := f.assessDomains("a.example")[0]
		f.assertEqual("is_shop is null", report.IsShop == nil, true)
		f.assertEqual("payment methods are null", report.PaymentMethods == nil, true)
		f.assertEqual("summary", report.Summary, "We could not tell whether this is a shop.")
		f.assertEqual("notes", joinSignalIDs(report, assess.DirectionNote), "kind_unknown")
		f.assertEqual("is due again", report.Review.NextVisitAt != nil, true)

		time.Sleep(100 * day)
		f.assertEqual("is due after 90 days", f.assessDomains("a.example")[0].Review.NextVisitAt != nil, false)
	})
}

func TestShopThatStartsToNeedScriptsNeverBecomesNoShop(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		site := f.addShop("a.example", firstVATID)
		f.assessDomains("a.example")
		site.Override("/", fakeweb.HTML(scriptShellHTML))

		time.Sleep(day)
		f.assertEqual("is_shop after a day", f.encodeJSON(f.assessDomains("a.example")[0].IsShop), "true")

		time.Sleep(20 * day)
		f.assertEqual("is_shop after three weeks", f.encodeJSON(f.assessDomains("a.example")[0].IsShop), "null")
	})
}

// addTenants assesses count unrelated shops that have the same favicon and the same script.
func (f *fixture) addTenants(count int, script string) {
	for index := range count {
		name := fmt.Sprintf("tenant%d.example", index)
		f.web.AddSite(name, fakeweb.Pages{"/": newShopHomeHandler(script), "/favicon.ico": newFaviconHandler("platform")})
		f.assessDomains(name)
	}
}

func (f *fixture) countClusters() int {
	clusters, _, err := f.ListClusters(f.Context(), 0, 10)
	f.requireNoError(err)

	return len(clusters)
}

func TestSharedAccountJoinsCluster(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addTenants(2, `<script>gtag('config', 'G-7QK2M9ZR4T')</script>`)

		evidence := findEvidence(f.getReport("tenant0.example"), "account_shared")
		f.assertEqual(evidence, strings.HasPrefix(evidence, "Analytics account G-7QK2M9ZR4T: also on tenant1.example"), true)
		f.assertEqual("cluster count", f.countClusters(), 1)
	})
}

func TestDefaultFaviconJoinsNoCluster(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addTenants(3, "")
		f.assertEqual("cluster count", f.countClusters(), 0)
	})
}

func TestAccountOfManyUnrelatedShopsJoinsNoCluster(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addTenants(22, `<script>gtag('config', 'G-7QK2M9ZR4T')</script>`)
		f.assertEqual("cluster count", f.countClusters(), 0)
		f.assertEqual("evidence", findEvidence(f.getReport("tenant0.example"), "account_shared"), "")
	})
}

func TestNameImitatesWatchedBrandOrListedShop(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		shop := catalogstore.ShopParams{Name: "bergroester.example", StartURL: "https://bergroester.example/"}
		_, err := f.store.Catalog.AddShops(f.Context(), []catalogstore.ShopParams{shop})
		f.requireNoError(err)
		f.requireNoError(f.SetWatchWords(f.Context(), "Velorano"))
		f.web.AddSite("veloranno.example", fakeweb.Pages{"/": fakeweb.Redirect("https://velorano.example/")})

		for name, expected := range map[string]string{
			"vеlorano.example":           "vеlorano.example (xn--vlorano-7gg.example) reads like “velorano”, but is written with look-alike characters.",
			"bergroester-outlet.example": "bergroester-outlet.example adds sales words or a country to the name of “bergroester.example”.",
			"veloranno.example":          "",
			"velorano.example":           "",
			"bergroester.example":        "",
		} {
			f.assertEqual(name, findEvidence(f.assessDomains(name)[0], "name_imitation"), expected)
		}

		filter := assess.Filter{Kind: assess.AllKinds, SignalID: "name_imitation", Query: "outlet"}
		f.assertEqual("review list", f.listReviewDomains(filter), "bergroester-outlet.example")
	})
}

func TestPublicReportIsTranslatedAndHasNoOperatorAdvice(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.web.AddSite("forbidden.example", fakeweb.Pages{"/": fakeweb.Status(403)})
		f.web.AddSite("parked.example", fakeweb.Pages{"/": fakeweb.HTML(parkedHomeHTML)})
		f.web.AddSite("prepaid.example", fakeweb.Pages{"/": newShopHomeHandler("<p>Vorkasse</p>" + noticeLinkHTML)})

		operatorReport := f.assessDomains("missing.example")[0]
		f.assertEqual("operator gets advice", strings.Contains(findEvidence(operatorReport, "home_not_checked"), "--allow-net"), true)

		operatorRecord, err := f.GetRecord(f.Context(), "missing.example")
		f.requireNoError(err)

		frenchReason := findEvidence(operatorRecord.BuildReport(locale.Lookup("fr")), "home_not_checked")
		f.assertEqual("operator gets advice in French", strings.Contains(frenchReason, "réseau privé avec --allow-net"), true)

		for _, test := range []struct{ name, language, signalID, expected string }{
			{"missing.example", "en", "home_not_checked", "missing.example has no public address: check its spelling"},
			{"missing.example", "es", "home_not_checked", "missing.example no tiene dirección pública"},
			{"forbidden.example", "nl", "home_not_checked", "antwoordde met 403"},
			{"parked.example", "de", "parked", `auf der Seite steht "domain is for sale"`},
			{"prepaid.example", "it", "prepayment_only", `testo "Vorkasse"`},
			{"prepaid.example", "fr", "legal_notice_not_found", "/impressum a répondu 404)"},
		} {
			record, err := f.RequestAssessment(f.Context(), test.name)
			f.requireNoError(err)

			report := record.BuildReport(locale.Lookup(test.language))
			if got := findEvidence(report, test.signalID); !strings.Contains(got, test.expected) || strings.Contains(got, "--allow") {
				t.Errorf("%s in %s: got %q, expected %q and no flag", test.name, test.language, got, test.expected)
			}

			if evidence := strings.Join(report.KindEvidence, " "); strings.Contains(evidence, "has a") {
				t.Errorf("%s in %s: got English evidence %q", test.name, test.language, evidence)
			}
		}
	})
}

func TestSummaryOfOfflineShopIsInPastTense(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		site := f.addShop("a.example", firstVATID)
		f.assertEqual("online", strings.HasPrefix(f.assessDomains("a.example")[0].Summary, "This is a shop."), true)

		site.Override("/", http.NotFoundHandler())
		time.Sleep(day)

		firstSentence, _, _ := strings.Cut(f.assessDomains("a.example")[0].Summary, ".")
		f.assertEqual("offline", firstSentence, "This was a shop when we last reached it")
	})
}
