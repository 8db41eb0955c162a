package assess_test

import (
	"encoding/json"
	"testing"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

const hostedNoticeHTML = copiedNoticeHTML + `<h2>Hosting</h2><p>Wolke Server AG<br>Ring 2<br>50667 Köln<br>USt-IdNr.: DE 123 456 788</p>`

// downgradeAssessment rewrites the stored assessment of name as if a release without response digests had extracted
// company and vatID.
func (f *fixture) downgradeAssessment(name, company, vatID string) {
	record, err := f.GetRecord(f.Context(), name)
	f.requireNoError(err)

	findings := record.Findings
	findings.HomeResponse = assess.ResponseDigest{}
	findings.NoticeResponse = assess.ResponseDigest{}
	findings.Notice.Details.Company = company
	findings.Notice.Details.VATID = vatID
	findings.Notice.Details.Email = ""

	findingsJSON, err := json.Marshal(findings)
	f.requireNoError(err)

	_, err = f.store.DB.WriteOne(f.Context(), `UPDATE assessments SET findings = ? WHERE domain = ?`, string(findingsJSON), name)
	f.requireNoError(err)

	_, err = f.store.DB.WriteOne(f.Context(),
		`UPDATE domain_indicators SET value = lower(?) WHERE domain = ? AND kind = 'vat_id'`, vatID, name)
	f.requireNoError(err)
}

func TestOtherDetailsFromSameNoticeAreNoChange(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.addShop("a.example", firstVATID).Override("/impressum", fakeweb.HTML(hostedNoticeHTML))
		f.addShop("host.example", secondVATID)
		f.assessDomains("a.example", "host.example")
		f.downgradeAssessment("a.example", "Wolke Server AG", secondVATID)

		report := f.assessDomains("a.example")[0]
		f.assertEqual("company", *report.Legal.Company, "Lindwurm Handel GmbH")
		f.assertEqual("identity_changed", findEvidence(report, "identity_changed"), "")
		f.assertEqual("number of changes", len(report.Changes), 0)

		evidence := f.getClusterEvidence("a.example")
		f.assertEqual("members", evidence.Cluster.Domains, "[a.example]")
		f.assertEqual("number of observations", len(evidence.Domains[0].Observations), 1)
	})
}

func TestNoticeReplacedSinceEarlierReleaseIsChange(t *testing.T) {
	for name, test := range map[string]struct{ company, vatID string }{
		"company": {"Greif Handel GmbH", firstVATID},
		"VAT ID":  {"Lindwurm Handel GmbH", secondVATID},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(f *fixture) {
				f.addCopy("a.example")
				f.assessDomains("a.example")
				f.downgradeAssessment("a.example", test.company, test.vatID)

				report := f.assessDomains("a.example")[0]
				f.assertEqual("has identity_changed", findEvidence(report, "identity_changed") != "", true)
			})
		})
	}
}

func TestShopParkedSinceEarlierReleaseKeepsEvidence(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addCopy("a.example")
		f.addCopy("b.example")
		f.assessDomains("a.example", "b.example")
		f.downgradeAssessment("a.example", "Lindwurm Handel GmbH", firstVATID)
		f.parkDomains("a.example")

		f.assertEqual("members", f.getCluster("b.example").Domains, "[a.example b.example]")
	})
}
