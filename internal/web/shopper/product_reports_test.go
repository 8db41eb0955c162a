package shopper_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

func (f *fixture) storeAssessment(shopName, kind string, isWarningBySignal map[string]bool) {
	domain := assessmentstore.Domain{Name: shopName, SeenAt: fixedNow}
	_, err := f.Store.Assessment.CreateDomains(f.t.Context(), []assessmentstore.Domain{domain})
	requireNoError(f.t, err)

	assessment := assessmentstore.Assessment{Domain: domain, Kind: kind, VisitedAt: fixedNow, Findings: "{}"}
	requireNoError(f.t, f.Store.Assessment.SaveAssessment(f.t.Context(), db.Lease{}, assessment, assessmentstore.IndicatorUpdate{}, nil, nil))
	requireNoError(f.t, f.Store.Assessment.SaveDomainSignals(f.t.Context(), shopName, isWarningBySignal))
}

func (f *fixture) storeCheck(id, shopName string, endedAt time.Time, statuses ...rules.Status) {
	report := check.Report{ID: id, Domain: shopName, CheckedAt: endedAt}
	for _, status := range statuses {
		report.Checks = append(report.Checks, rules.Finding{Status: status})
	}

	encoded, err := json.Marshal(report)
	requireNoError(f.t, err)

	stored := sitecheckstore.Check{ID: id, Domain: shopName, Site: shopName, EndedAt: endedAt, Report: string(encoded)}
	_, err = f.Store.SiteCheck.GetOrCreateCheck(f.t.Context(), stored, 0, 0)
	requireNoError(f.t, err)
	requireNoError(f.t, f.Store.SiteCheck.UpdateCheck(f.t.Context(), db.Lease{}, stored))
}

func (f *fixture) storeShopReports() {
	f.storeAssessment("a.test", "shop", map[string]bool{"domain_young": true, "no_notice": true, "vat_confirmed": false})
	f.storeAssessment("b.test", "shop", nil)
	f.storeAssessment("c.test", "unknown", nil)
	f.storeCheck("older", "a.test", fixedNow.Add(-2*day), rules.Fail)
	f.storeCheck("newer", "a.test", fixedNow.Add(-day), rules.Pass, rules.Pass, rules.Warn, rules.NotChecked)
}

func TestOffersSummarizeShopReports(t *testing.T) {
	f := newGroupFixture(t)
	f.expectResponse(groupPath, http.StatusOK, `unclaimed`, `!/domains/|/checks/`)

	f.storeShopReports()
	f.expectResponse(groupPath, http.StatusOK,
		`/domains/a.test"[^>]*>Assessment: 2 warnings`, `/domains/b.test"[^>]*>Assessment: no warnings`,
		`/domains/c.test"[^>]*>Assessment of 1 Jun 2026`, `/checks/newer"[^>]*>Site check: 2 of 3 passed`, `!/checks/older|/domains/gone`)
}
