package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func newOutletPages(company, vatID string) fakeweb.Pages {
	return fakeweb.Pages{
		"/": fakeweb.HTML(`<html lang="de"><title>Outlet</title><a href="/warenkorb">Warenkorb</a><p>19,90 €</p>
			<button>In den Warenkorb</button><p>Versandkosten</p><a href="/impressum">Impressum</a>`),
		"/impressum": fakeweb.HTML(`<h1>Impressum</h1><p>` + company + `<br>Weg 1<br>10115 Berlin</p><p>USt-IdNr. ` + vatID + `</p>`),
	}
}

// assessFormerOutlets leaves two domains that named one company: parked.test, and sold.test, which now names another.
func (f *fixture) assessFormerOutlets() {
	web := f.startFakeWeb()
	parked := web.AddSite("parked.test", newOutletPages("Lindwurm GmbH", "DE314159262"))
	sold := web.AddSite("sold.test", newOutletPages("Lindwurm GmbH", "DE314159262"))
	f.assertCommand("assess parked.test sold.test", 0)

	parked.SetHandler(fakeweb.HTML(`<title>For sale</title><p>This domain is for sale.</p>`))
	sold.SetHandler(newOutletPages("Nachfolger GmbH", "DE123456788"))
	f.assertCommand("assess parked.test sold.test", 0)
}

func TestClusterIsReportedAndReviewedAcrossBackup(t *testing.T) {
	f := newFixture(t)
	f.assessFormerOutlets()
	f.assertCommand("domains cluster sold.test --note reported --done", 0, "Applied to 2 domains", "parked.test sold.test")

	backupPath := filepath.Join(t.TempDir(), "shopwren.backup")
	f.assertCommand("backup "+backupPath, 0)

	restored := newFixture(t)
	restored.assertCommand("restore "+backupPath, 0)
	restored.assertCommand("domains review --words lindwurm", 0, "parked.test", "former:identity_shared", "reported")
	restored.assertCommand("domains review --open", 0, "No assessment matches")
	restored.assertCommand("domains report parked.test --cluster --language de", 0, "<!doctype html>", "Lindwurm GmbH", "Nachfolger GmbH", "Zitate")
	restored.assertCommand("changes undo 1", 0)
	restored.assertCommand("domains review --open", 0, "parked.test", "sold.test")
	restored.assertCommand("domains report never.test", 1, "not been assessed")
}

func TestCompanyAndVATIDAreShownAndErasedInHistory(t *testing.T) {
	for subject, fragment := range map[string]string{"Lindwurm-GmbH": "lindwurm", "DE314159262": "314159262"} {
		f := newFixture(t)
		f.assessFormerOutlets()
		f.assertCommand("domains cluster sold.test --note reported", 0)
		f.assertCommand("domains show "+subject, 0, "parked.test: This domain is parked", "sold.test: This is a shop")
		f.assertCommand("domains show parked.test", 0, "parked.test snapshot: ")
		f.assertCommand("domains erase "+subject, 0, "Erased all data about parked.test", "records of 2 domains")
		f.assertCommand("domains report sold.test --json", 0, "Nachfolger GmbH")
		f.assertCommand("changes list", 0, "Nothing was changed")

		scanner := &columnScanner{fragment: fragment, columns: map[string]bool{}}
		requireNoError(t, f.openStore().DB.DumpTables(t.Context(), scanner))

		if len(scanner.columns) > 0 {
			t.Errorf("%s remains in %v", subject, scanner.columns)
		}
	}
}

func TestAssessmentsOfFormat12AreIndexedAndReportedWithoutHashes(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixtureAt(t, database, time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC))
		f.assertCommand("restore "+filepath.Join("testdata/format-12", snapshotBackupFile), 0)
		f.assertCommand("domains review --has 127.0.0.1 --signal parked", 0, market.ParkedHost)
		f.assertCommand("domains clusters", 0, market.CloneHost+" "+market.LegitimateHost)
		f.assertCommand("domains report "+market.CloneHost, 0, "No hash was recorded")

		var report assess.EvidenceReport
		output := f.assertCommand("domains report --cluster --json "+market.CloneHost, 0)
		requireNoError(t, json.Unmarshal([]byte(output), &report))

		var hashedPages []string
		for _, source := range report.Domains[0].Observations[0].Sources {
			if source.SHA256 != nil {
				hashedPages = append(hashedPages, source.Page)
			}
		}

		if actual := strings.Join(hashedPages, " "); actual != "favicon" {
			t.Errorf("got hashes for %q, expected one for the favicon only", actual)
		}
	})
}
