package check_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/extract/redact"
)

func TestVisitorCannotCheckErasedDomain(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		f.addHealthySite("a.test")
		f.requireNoError(f.store.Assessment.SuppressIndicatorHash(f.Context(), redact.ComputeHash(redact.KindDomain, "a.test")))

		if _, err := f.checker.StartCheck(f.Context(), "www.a.test"); !errors.Is(err, apperr.Forbidden) {
			f.Errorf("got error %v, expected apperr.Forbidden", err)
		}
	})
}

func TestReportOmitsOptedOutRedirectTarget(t *testing.T) {
	runWithFakeClock(t, func(f fixture) {
		f.addHealthySite("hidden.test")
		f.addSite("old.test", http.RedirectHandler("https://hidden.test/", http.StatusMovedPermanently))
		f.runCheck("old.test")
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "hidden.test", false))

		report, err := f.checker.GetLatestReport(f.Context(), "old.test")
		f.requireNoError(err)

		reportJSON, err := json.Marshal(report)
		f.requireNoError(err)

		if strings.Contains(string(reportJSON), "hidden.test") || report.MovedTo != nil {
			f.Errorf("got %s, expected no mention of the opted-out domain", reportJSON)
		}
	})
}
