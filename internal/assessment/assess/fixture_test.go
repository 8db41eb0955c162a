package assess_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/assessment/assess/assesstest"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestMain(m *testing.M) {
	fakeweb.InitResolver()
	os.Exit(m.Run())
}

var english = locale.Lookup("en")

type fixture struct {
	testing.TB
	*assess.Assessor
	web      *fakeweb.Web
	store    *storage.Repositories
	client   *fetch.Client
	settings *config.Config
	auditLog *audit.Log
}

func newFixture(t testing.TB, repositories *storage.Repositories, clientOptions ...func(*fetch.Options)) *fixture {
	f := &fixture{TB: t, web: fakeweb.NewInMemory(), store: repositories, settings: new(config.Default())}
	t.Cleanup(f.web.Close)

	f.settings.ContactEmail = "operator@bot.example"
	f.client = fetchtest.NewClient(t, repositories, f.web, clientOptions...)
	f.Assessor, f.auditLog = assesstest.NewAssessorWithLog(repositories, f.client, f.settings)

	return f
}

// runWithFakeClock runs test in a synctest bubble, and fails on any violation of the crawl policy.
func runWithFakeClock(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, storetest.NewSQLite(t).Open(t))
		test(f)

		for _, violation := range f.web.FindViolations() {
			t.Error(violation)
		}
	})
}

// runOnEachDatabase runs test on the real clock, without request delays.
func runOnEachDatabase(t *testing.T, test func(f *fixture)) {
	storetest.ForEachDatabase(t, func(t *testing.T, repositories storetest.Database) {
		test(newFixture(t, repositories.Open(t), fetchtest.DisableRateLimits))
	})
}

// Write fails the test for each line that the scheduler logs.
func (f *fixture) Write(line []byte) (int, error) {
	f.Errorf("%s", line)
	return len(line), nil
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) assessDomains(names ...string) (reports []*assess.Report) {
	f.Helper()
	shopURLs := make([]model.ShopURL, len(names))
	for i, name := range names {
		shopURL, err := model.ParseShopURL(name)
		f.requireNoError(err)
		shopURLs[i] = shopURL
	}

	f.requireNoError(f.AssessDomains(f.Context(), shopURLs, func(record *assess.DomainRecord) error {
		reports = append(reports, record.BuildReport(english))
		return nil
	}))

	return reports
}

func (f *fixture) getReport(name string) *assess.Report {
	f.Helper()
	record, err := f.GetRecord(f.Context(), name)
	f.requireNoError(err)

	return record.BuildReport(english)
}

func (f *fixture) listReviewDomains(filter assess.Filter) string {
	f.Helper()
	var names []string
	_, err := f.ForEachReviewRecord(f.Context(), filter, 0, func(record *assess.DomainRecord) error {
		names = append(names, record.Name)
		return nil
	})

	f.requireNoError(err)
	return strings.Join(names, " ")
}

func (f *fixture) assertEqual(label string, got, expected any) {
	f.Helper()
	if fmt.Sprint(got) != fmt.Sprint(expected) {
		f.Errorf("%s: got %v, expected %v", label, got, expected)
	}
}

func joinSignalIDs(report *assess.Report, direction assess.Direction) string {
	var ids []string
	for _, signal := range report.FilterSignals(direction) {
		ids = append(ids, signal.ID)
	}

	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func findEvidence(report *assess.Report, id string) string {
	for _, signal := range report.Signals {
		if signal.ID == id {
			return signal.Evidence
		}
	}

	return ""
}

const (
	noticeLinkHTML  = `<a href="/impressum">Impressum</a>`
	parkedHomeHTML  = `<title>For sale</title><p>This domain is for sale.</p><p>Domainbörse GmbH, Ring 1, 50667 Köln, USt-IdNr. DE314159262</p>` + noticeLinkHTML
	nonShopHomeHTML = `<title>Chor</title><p>Wir proben dienstags.</p>` + noticeLinkHTML
)

func newShopHomeHandler(footer string) http.Handler {
	return fakeweb.HTML(`<html lang="de"><title>Kaffee kaufen</title><a href="/warenkorb">Warenkorb</a>
		<p>Mühle</p><p>19,90 €</p><button>In den Warenkorb</button><p>Versandkosten</p><button>Vertrag widerrufen</button>
		<footer>` + footer + `</footer>`)
}

func newNoticeHandler(company, vatID, email string) http.Handler {
	return fakeweb.HTML(`<html lang="de"><title>Impressum</title><h1>Impressum</h1><p>` + company + `<br>Hauptstraße 1<br>10115 Berlin</p>
		<p>Geschäftsführerin: Erika Mustermann</p><p>E-Mail: ` + email + `</p><p>USt-IdNr.: ` + vatID + `</p>`)
}

func newFaviconHandler(content string) http.Handler { return fakeweb.Content("image/x-icon", content) }

// addShop serves a shop that raises no warning, unless another shop has the same VAT ID.
func (f *fixture) addShop(name, vatID string, options ...fakeweb.Option) *fakeweb.Site {
	return f.web.AddSite(name, newShopPages(name, vatID), options...)
}

func newShopPages(name, vatID string) fakeweb.Pages {
	company := strings.ToUpper(name[:1]) + strings.TrimSuffix(name[1:], ".example") + " Handel GmbH"
	return fakeweb.Pages{
		"/":            newShopHomeHandler(noticeLinkHTML),
		"/impressum":   newNoticeHandler(company, vatID, "info@"+name),
		"/favicon.ico": newFaviconHandler(name),
	}
}

// Fake VAT IDs with valid check digits.
const (
	firstVATID  = "DE314159262"
	secondVATID = "DE123456788"
)

func (f *fixture) encodeJSON(value any) string {
	f.Helper()
	encoded, err := json.Marshal(value)
	f.requireNoError(err)

	return string(encoded)
}
