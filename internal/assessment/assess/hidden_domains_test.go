package assess_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestOnlyOperatorAssessesErasedDomainAgain(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.addShop("a.example", firstVATID)
		f.web.AddSite("old.example", fakeweb.Pages{"/": http.RedirectHandler("https://a.example/", http.StatusMovedPermanently)})
		f.assessDomains("a.example")
		f.requireNoError(f.EraseDomain(f.Context(), "a.example"))

		if _, err := f.RequestAssessment(f.Context(), "www.a.example"); !errors.Is(err, apperr.NotFound) {
			t.Errorf("visitor's request: got error %v, expected apperr.NotFound", err)
		}

		f.assessDomains("old.example")
		f.assertEqual("assessed domains", f.listReviewDomains(assess.Filter{Kind: assess.AllKinds}), "old.example")

		f.assessDomains("a.example")
		_, err := f.RequestAssessment(f.Context(), "a.example")
		f.requireNoError(err)
	})
}

func TestOptedOutDomainIsInNoEvidenceOfOtherDomains(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.addShop("hidden.example", firstVATID)
		f.addShop("copy.example", firstVATID).Override("/impressum", newNoticeHandler("Copy GmbH", firstVATID, "info@hidden.example"))
		f.addShop("link.example", secondVATID).Override("/", newShopHomeHandler(`<a href="https://www.hidden.example/impressum">Impressum</a>`))
		f.web.AddSite("old.example", fakeweb.Pages{"/": http.RedirectHandler("https://hidden.example/", http.StatusMovedPermanently)})
		f.assessDomains("hidden.example", "copy.example", "link.example", "old.example")
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "hidden.example", false))

		for name, signalID := range map[string]string{"copy.example": "contact_other_domain", "link.example": "legal_notice_elsewhere", "old.example": "moved"} {
			record, err := f.GetPublicRecord(f.Context(), name)
			f.requireNoError(err)

			for _, report := range []*assess.Report{record.BuildReport(english), f.getReport(name)} {
				reportJSON := f.encodeJSON(report)
				if strings.Contains(reportJSON, "hidden.example") || !strings.Contains(findEvidence(report, signalID), "not listed here") {
					t.Errorf("report of %s: expected signal %s without the opted-out domain, got %s", name, signalID, reportJSON)
				}
			}
		}

		warnings, _, err := f.ListRecentWarnings(f.Context(), 100, english)
		f.requireNoError(err)

		for _, warning := range warnings {
			if warning.Domain != "hidden.example" && strings.Contains(warning.Evidence, "hidden.example") {
				t.Errorf("warning about %s names the opted-out domain: %s", warning.Domain, warning.Evidence)
			}
		}
	})
}
