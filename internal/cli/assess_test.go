package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb/market"
)

func TestAssessShowsFactsAndEvidence(t *testing.T) {
	f := newFixture(t)
	web := f.startFakeWeb()
	requireNoError(t, market.New(time.Now()).Serve(web))

	hosts := []string{market.CloneHost, market.LegitimateHost, market.ParkedHost}
	f.assertCommand("assess "+strings.Join(hosts, " "), 0,
		"4 warnings", "also on "+market.LegitimateHost, "also on "+market.CloneHost, "HRB 990417, Hamburg", "is parked")
}

func TestDomainsAreIngestedReviewedAndErased(t *testing.T) {
	f := newFixture(t)
	listPath := writeTempFile(t, "new.csv", "Domain;Create date\r\nwww.a.test;2020-01-31\r\nb.test;01/02/2020\r\nc.example;\r\n")

	f.assertCommand("domains list "+listPath+" --ending test", 0, "2 sites, 2 of them new; 1 with other endings", "1 date ignored as ambiguous")
	f.assertCommand("domains list "+listPath+" --json", 0, `"new":1`)
	f.assertCommand("domains backlog", 0, "3 first visits and 0 revisits")

	f.assertCommand("assess a.test --json", 1,
		`"is_shop":null`, `"payment_methods":null`, `"legal":null`,
		`"id":"home_not_checked"`, `"requests":0`, `"registered_at":"2020-01-31T00:00:00Z"`)

	f.assertCommand("assess a.test --language de", 1, "Startseite: nicht geprüft")

	f.assertCommand("domains note a.test reported --done", 0)
	f.assertCommand("domains watch A.TEST", 0, "a.test")
	f.assertCommand("domains review --kind all --watched", 0, "a.test", "reported")
	f.assertCommand("domains review --kind unknown --export csv", 0, "a.test,unknown,unreachable,0,")
	f.assertCommand("domains show a.test", 0, "new.csv", "reported")

	f.assertCommand("domains erase a.test", 0, "records of 1 domain")
	f.assertCommand("domains review --kind all", 0, "No assessment matches")
}

func TestAssessmentUsageErrors(t *testing.T) {
	f := newFixture(t)
	f.openStore()

	for commandLine, expected := range map[string]string{
		"assess":                      "specify a domain",
		"assess a.test --language xx": "expected one of en, de, tr",
		"domains review --signal x":   "identity_shared",
		"domains review --export xls": "csv or jsonl",
		"domains erase 030/23125123":  "any country",
		"domains pull":                "assess.source",
	} {
		f.assertCommand(commandLine, 2, expected)
	}
}
