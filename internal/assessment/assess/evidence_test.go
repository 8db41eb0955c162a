package assess_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

const (
	copiedNoticeHTML = `<html lang="de"><h1>Impressum</h1><p>Lindwurm Handel GmbH<br>Hauptstraße 1<br>10115 Berlin</p>
		<p>E-Mail: kontakt@lindwurm.example</p><p>USt-IdNr.: ` + firstVATID + `</p>`
	prepaymentFooterHTML = "Zahlung per Vorkasse" + noticeLinkHTML
)

// addCopy serves a shop with the details of copiedNoticeHTML that takes only prepayment.
func (f *fixture) addCopy(name string, options ...fakeweb.Option) *fakeweb.Site {
	pages := fakeweb.Pages{"/": newShopHomeHandler(prepaymentFooterHTML), "/impressum": fakeweb.HTML(copiedNoticeHTML)}
	return f.web.AddSite(name, pages, options...)
}

func (f *fixture) parkDomains(names ...string) {
	for _, name := range names {
		f.web.Site(name).SetHandler(fakeweb.HTML(parkedHomeHTML))
	}

	f.assessDomains(names...)
}

func (f *fixture) getCluster(name string) assess.Cluster {
	f.Helper()
	cluster, err := f.GetCluster(f.Context(), name)
	f.requireNoError(err)

	return cluster
}

func (f *fixture) getClusterEvidence(name string) *assess.EvidenceReport {
	f.Helper()
	report, err := f.BuildClusterEvidence(f.Context(), name, english)
	f.requireNoError(err)

	return report
}

// generateText returns 300 words, which are the same only for the same seed.
func generateText(seed int) string {
	var text strings.Builder
	for i := range 300 {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %d", seed, i))
		for _, value := range sum[:6] {
			text.WriteByte('a' + value%26)
		}

		text.WriteByte(' ')
	}

	return text.String()
}

func TestParkedShopKeepsEvidenceClusterAndRank(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.addCopy("a.example")
		f.addCopy("b.example")
		f.addShop("honest.example", secondVATID)
		f.assessDomains("a.example", "b.example", "honest.example")
		f.parkDomains("a.example")

		for filter, expected := range map[assess.Filter]string{
			{MinWarningCount: 3}:                                "a.example",
			{Query: "LINDWURM"}:                                 "a.example b.example",
			{SignalID: "prepayment_only"}:                       "a.example b.example",
			{IndicatorValue: firstVATID}:                        "a.example b.example",
			{IndicatorValue: firstVATID, CurrentOnly: true}:     "b.example",
			{SignalID: "prepayment_only", CurrentOnly: true}:    "b.example",
			{Query: "lindwurm", Kind: "all", CurrentOnly: true}: "b.example",
			{Kind: "shop"}:                                      "b.example honest.example",
		} {
			f.assertEqual(fmt.Sprintf("%+v", filter), f.listReviewDomains(filter), expected)
		}

		report := f.getClusterEvidence("b.example")
		f.assertEqual("members", report.Cluster.Domains, "[a.example b.example]")
		f.assertEqual("first connection", *report.Connections[0].Value, "Lindwurm Handel GmbH, 10115")

		parked := report.Domains[0]
		f.assertEqual("observations", []any{len(parked.Observations), *parked.Observations[0].Kind}, "[2 parked]")
		f.assertEqual("former warnings", len(parked.FormerWarnings), 3)

		asShop := parked.Observations[1]
		f.assertEqual("warnings as a shop", joinSignalIDs(&assess.Report{Signals: asShop.Signals}, assess.DirectionWarning),
			"contact_other_domain identity_shared prepayment_only")
		f.assertEqual("source of the notice", []string{asShop.Sources[1].URL, *asShop.Sources[1].SHA256},
			fmt.Sprintf("[https://a.example/impressum %x]", sha256.Sum256([]byte(copiedNoticeHTML))))
		f.assertEqual("quotes the VAT ID", strings.Contains(f.encodeJSON(asShop.Quotations), firstVATID), true)
	})
}

func TestFiltersFindDomainsThatNeverWereShops(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.web.AddSite("xn--mhle-0ra.example", fakeweb.HTML(parkedHomeHTML), fakeweb.WithIP("127.7.7.7"))
		f.web.AddSite("broken.example", http.NotFoundHandler(), fakeweb.WithIP("127.7.7.8"))
		f.assessDomains("mühle.example", "broken.example", "dead.example")

		for filter, expected := range map[assess.Filter]string{
			{}:                            "",
			{IndicatorValue: "127.7.7.7"}: "xn--mhle-0ra.example",
			{IndicatorValue: "127.7.7.8"}: "broken.example",
			{SignalID: "parked"}:          "xn--mhle-0ra.example",
			{SignalID: "home_not_checked", Query: "dead"}: "dead.example",
			{Kind: "all", Query: "MU\u0308HLE"}:           "xn--mhle-0ra.example",
		} {
			f.assertEqual(fmt.Sprintf("%+v", filter), f.listReviewDomains(filter), expected)
		}
	})
}

func TestTextOfParkedShopLinksLaterCopy(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.web.AddSite("first.example", fakeweb.Pages{"/": newShopHomeHandler(generateText(1))})
		f.assessDomains("first.example")
		f.parkDomains("first.example")

		f.web.AddSite("second.example", fakeweb.Pages{"/": newShopHomeHandler(generateText(1))})
		f.web.AddSite("stranger.example", fakeweb.Pages{"/": newShopHomeHandler(generateText(2))})
		report := f.assessDomains("second.example", "stranger.example")[0]
		f.assertEqual("related", report.Related, "[{first.example [text] true}]")

		clusters, _, err := f.ListClusters(f.Context(), 0, 0)
		f.requireNoError(err)
		f.assertEqual("clusters", f.encodeJSON(clusters), `[{"domains":["first.example","second.example"],"shares":["text"],"withheld":0,"cut":false}]`)
	})
}

func TestOptOutAndErasureReachHistory(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		names := []string{"a.example", "b.example", "erased.example", "lindwurm.example"}
		for _, name := range names {
			f.addCopy(name)
		}

		f.assessDomains(names...)
		f.parkDomains(names...)
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "lindwurm.example", false))
		f.requireNoError(f.EraseDomain(f.Context(), "erased.example"))

		report := f.getClusterEvidence("a.example")
		f.assertEqual("members and withheld count", []any{report.Cluster.Domains, report.Cluster.WithheldCount}, "[[a.example b.example] 1]")

		if reportJSON := f.encodeJSON(report); strings.Contains(reportJSON, "lindwurm.example") || strings.Contains(reportJSON, "erased.example") {
			t.Errorf("report names a hidden domain: %s", reportJSON)
		}

		for _, name := range names[2:] {
			if _, err := f.BuildDomainEvidence(f.Context(), name, english); !errors.Is(err, apperr.NotFound) {
				t.Errorf("report of %s: got error %v, expected apperr.NotFound", name, err)
			}
		}

		f.eraseContact(assess.EmailIndicator, "kontakt@lindwurm.example")
		snapshots, err := f.store.Assessment.ListSnapshots(f.Context(), "a.example")
		f.requireNoError(err)
		f.assertEqual("snapshot has the erased address", strings.Contains(snapshots[0].Findings, "kontakt@"), false)
	})
}

func TestHistoryExpiresWithRetention(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addCopy("a.example")
		f.addCopy("b.example")
		f.assessDomains("a.example", "b.example")
		f.parkDomains("a.example")

		for _, expected := range []string{"[2 2 a.example b.example]", "[1 1 b.example]"} {
			time.Sleep(91 * day)
			f.assessDomains("a.example", "b.example")
			f.requireNoError(f.PruneExpired(f.Context()))

			report := f.getClusterEvidence("a.example")
			counts := []any{len(report.Domains), len(report.Domains[0].Observations), f.listReviewDomains(assess.Filter{})}
			f.assertEqual("members, observations and review list", counts, expected)
		}

		f.assertEqual("domains with the former signal", f.listReviewDomains(assess.Filter{SignalID: "prepayment_only"}), "b.example")
	})
}

func TestCutListsSaySo(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		var names []string
		for i := range 52 {
			names = append(names, fmt.Sprintf("copy%d.example", i))
			f.addCopy(names[i])
		}

		report := f.assessDomains(names...)[0]
		f.assertEqual("related list is cut", report.IsRelatedCut, true)
		f.assertEqual("cluster size", len(f.getCluster(names[0]).Domains), 52)

		_, isCut, err := f.ListRecentWarnings(f.Context(), 3, english)
		f.requireNoError(err)
		f.assertEqual("feed is cut", isCut, true)

		for offset, expected := range map[int]string{0: "[1 true]", 30: "[0 false]"} {
			clusters, hasMore, err := f.ListClusters(f.Context(), offset, 30)
			f.requireNoError(err)
			f.assertEqual(fmt.Sprint("clusters at offset ", offset), []any{len(clusters), hasMore}, expected)
		}
	})
}

func TestEarlierObservationsHaveNoOperatorData(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.web.AddSite("a.example", fakeweb.Pages{"/": newShopHomeHandler(`<link rel="icon" href="https://missing.example/a.ico">`)})
		f.assessDomains("a.example")
		f.parkDomains("a.example")

		signals := f.encodeJSON(f.getClusterEvidence("a.example").Domains[0].Observations[1].Signals)
		f.assertEqual("has the reason", strings.Contains(signals, "missing.example has no public address"), true)
		f.assertEqual("has the operator's advice", strings.Contains(signals, "--allow-net"), false)
	})
}

func TestSignalsCiteURLThatWasFetched(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addCopy("a.example", fakeweb.WithHTTPOnly())

		for _, signal := range f.assessDomains("a.example")[0].Signals {
			f.assertEqual(signal.ID+" cites "+signal.Source, strings.HasPrefix(signal.Source, "http://a.example/"), true)
		}
	})
}

func TestWatchWordFindsLookAlikeName(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.requireNoError(f.SetWatchWords(f.Context(), "velorano"))
		f.addShop("vel0rano.example", firstVATID)
		f.addShop("other.example", secondVATID)
		f.assessDomains("vel0rano.example", "other.example")

		f.assertEqual("watched", f.listReviewDomains(assess.Filter{WatchedOnly: true}), "vel0rano.example")
	})
}

func TestClusterReportRepeatsReportOfEachDomain(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		for _, name := range []string{"a.example", "b.example", "c.example"} {
			f.addCopy(name)
			f.assessDomains(name)
		}

		f.parkDomains("b.example")

		for _, member := range f.getClusterEvidence("a.example").Domains {
			report, err := f.BuildDomainEvidence(f.Context(), member.Domain, english)
			f.requireNoError(err)
			f.assertEqual(member.Domain, f.encodeJSON(member), f.encodeJSON(report.Domains[0]))
		}
	})
}
