package assess_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestReviewListFiltersPaginatesAndReopens(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.addShop("alpha.example", firstVATID)
		f.addShop("beta.example", secondVATID).Override("/", newShopHomeHandler("Zahlung per Vorkasse"+noticeLinkHTML))
		f.addShop("gamma.example", firstVATID)
		f.web.AddSite("xn--mhle-0ra.example", fakeweb.HTML(parkedHomeHTML))
		f.web.DNS.Set("beta.example", "NS", "NS1.host.example.")
		f.assessDomains("alpha.example", "beta.example", "mühle.example")
		f.requireNoError(f.SetReview(f.Context(), "alpha.example", "fine", true))
		f.requireNoError(f.SetWatchWords(f.Context(), "Mühle, BETA handel,%"))

		for filter, expected := range map[assess.Filter]string{
			{}:                                         "beta.example alpha.example",
			{UnreviewedOnly: true}:                     "beta.example",
			{MinWarningCount: 1, MaxAgeDays: 1}:        "beta.example",
			{IndicatorValue: "ns1.host.example"}:       "beta.example",
			{IndicatorValue: "DE 314 159 262"}:         "alpha.example",
			{Query: "_"}:                               "",
			{SignalID: "prepayment_only"}:              "beta.example",
			{Kind: assess.AllKinds, WatchedOnly: true}: "beta.example xn--mhle-0ra.example",
		} {
			f.assertEqual(fmt.Sprintf("%+v", filter), f.listReviewDomains(filter), expected)
		}

		f.assessDomains("gamma.example")
		review := f.getReport("alpha.example").Review
		f.assertEqual("review after a new warning", []any{review.Reviewed, *review.Note}, "[false fine]")

		next, err := f.ForEachReviewRecord(f.Context(), assess.Filter{}, 1, func(*assess.DomainRecord) error { return nil })
		f.requireNoError(err)
		f.assertEqual("both pages", next.Domain+" "+f.listReviewDomains(assess.Filter{After: next}), f.listReviewDomains(assess.Filter{}))

		warnings, _, err := f.ListRecentWarnings(f.Context(), 10, english)
		f.requireNoError(err)
		f.assertEqual("warning feed", []any{len(warnings), warnings[2].Domain}, "[3 beta.example]")

		f.requireNoError(f.store.Assessment.PruneAssessments(f.Context(), time.Now().Add(time.Hour)))
		f.assertEqual("review list after pruning", f.listReviewDomains(assess.Filter{Kind: assess.AllKinds}), "")
	})
}
