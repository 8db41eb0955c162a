package assess_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

// dumpRecords returns the records of the named domains as JSON.
func (f *fixture) dumpRecords(names ...string) string {
	var dump strings.Builder
	for _, name := range names {
		record, err := f.GetRecord(f.Context(), name)
		f.requireNoError(err)
		f.requireNoError(json.NewEncoder(&dump).Encode(record))
	}

	return dump.String()
}

func (f *fixture) listDomainsByContact(kind, value string) []string {
	records, err := f.ListRecordsByContact(f.Context(), assess.Contact{Kind: kind, Value: value})
	f.requireNoError(err)

	var names []string
	for _, record := range records {
		names = append(names, record.Name)
	}

	return names
}

func (f *fixture) eraseContact(kind, value string) []string {
	names, err := f.EraseContact(f.Context(), assess.Contact{Kind: kind, Value: value})
	f.requireNoError(err)

	return names
}

func TestErasureRemovesHistoryAndSuppressesSubject(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		firstSite := f.addShop("a.example", firstVATID)
		secondSite := f.addShop("b.example", firstVATID)
		for _, site := range []*fakeweb.Site{firstSite, secondSite} {
			site.Override("/impressum", newNoticeHandler("Acme GmbH", firstVATID, "Erika@acme.example</p><p>Telefon: 030 23125123"))
		}

		f.assessDomains("a.example", "b.example")
		secondSite.ClearFailures()
		f.assessDomains("b.example")
		f.assertEqual("domains before erasure", f.listDomainsByContact(assess.PhoneIndicator, "+493023125123"), "[a.example b.example]")
		f.assertEqual("domains with the email", f.eraseContact(assess.EmailIndicator, "erika@acme.example"), "[a.example b.example]")
		f.assertEqual("domains with the phone", f.eraseContact(assess.PhoneIndicator, "+493023125123"), "[a.example b.example]")

		for range 2 {
			recordsJSON := strings.ToLower(f.dumpRecords("a.example", "b.example"))
			if strings.Contains(recordsJSON, "erika") || strings.Contains(recordsJSON, "23125123") {
				t.Errorf("records contain an erased contact: %s", recordsJSON)
			}

			f.assessDomains("a.example")
		}

		f.requireNoError(f.EraseDomain(f.Context(), "a.example"))
		f.assertEqual("review list", f.listReviewDomains(assess.Filter{Kind: assess.AllKinds}), "b.example")
		f.assertEqual("domains with a shared identity", f.listReviewDomains(assess.Filter{SignalID: "identity_shared"}), "")
		f.assertEqual("evidence of a shared identity", findEvidence(f.getReport("b.example"), "identity_shared"), "")
		f.assertEqual("next assessment", f.getReport("a.example").Review.NextVisitAt, nil)
	})
}

func TestPruneDeletesExpiredChangesButKeepsShop(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		site := f.addShop("a.example", firstVATID)
		f.assessDomains("a.example")
		site.Override("/impressum", newNoticeHandler("A Handel GmbH", firstVATID, "new@a.example"))
		f.assertEqual("changes", len(f.assessDomains("a.example")[0].Changes), 1)
		time.Sleep(181 * day)
		f.assessDomains("a.example")
		f.requireNoError(f.PruneExpired(f.Context()))
		f.assertEqual("changes after pruning", len(f.getReport("a.example").Changes), 0)
		f.assertEqual("domains with the former email", f.listDomainsByContact(assess.EmailIndicator, "info@a.example"), "[]")
	})
}
