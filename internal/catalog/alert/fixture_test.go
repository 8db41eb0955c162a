package alert_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const (
	day      = 24 * time.Hour
	shopName = "shop.test"
)

type fixture struct {
	*app.App
	*testing.T
	alerts     *alert.Service
	smtpServer *notifytest.Server
	now        time.Time
}

func newFixture(t *testing.T, database storetest.Database, configuration string) *fixture {
	f := &fixture{
		T:          t,
		smtpServer: notifytest.StartServer(t),
		now:        time.Date(2026, time.June, 2, 12, 0, 0, 0, time.UTC), // a Tuesday
	}

	settings := config.Default()
	settings.DataDirectory = database.Directory
	settings.DatabaseURL = database.PostgresURL
	settings.PublicURL = "https://prices.test"
	settings.Mail = f.smtpServer.Config

	configPath := filepath.Join(settings.DataDirectory, "shopwren.toml")
	f.requireNoError(os.WriteFile(configPath, []byte(configuration), 0o600))
	f.requireNoError(settings.ReadFile(configPath))
	f.requireNoError(settings.Validate())

	f.App = f.openApp(&settings)
	f.alerts = f.NewAlertService()

	return f
}

// openApp opens another application on the same database, as a second process would.
func (f *fixture) openApp(settings *config.Config) *app.App {
	application, err := app.Open(f.Context(), settings, app.Dependencies{
		Logger: slog.New(slog.NewTextHandler(f.Output(), nil)),
		Clock:  func() time.Time { return f.now },
	})

	f.requireNoError(err)
	f.Cleanup(func() { application.Close() })

	return application
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// newProduct returns a product with one variant whose state is, for example, "9.90", "9.90 out" or "9.90 USD".
func newProduct(id, title, state string) model.Product {
	words := strings.Fields(state)
	product := storetest.NewProduct(id, title, words[0])
	for _, word := range words[1:] {
		switch word {
		case "out":
			product.Variants[0].Stock = model.OutOfStock
		case "unknown":
			product.Variants[0].Stock = model.StockUnknown
		default:
			product.Variants[0].Currency = model.Currency(word)
		}
	}

	product.Description = strings.Repeat("A fine thing. ", 40) + "Hidden ending."
	return product
}

func newTeaProduct(state string) model.Product { return newProduct("1", "Green tea", state) }

func (f *fixture) storeCrawl(elapsed time.Duration, products ...model.Product) {
	f.now = f.now.Add(elapsed)
	storetest.SeedCrawl(f.T, f.Store, shopName, f.now, products...)
}

func (f *fixture) storeCrawlAndProcess(products ...model.Product) {
	f.Helper()
	f.storeCrawl(6*time.Hour, products...)
	f.requireNoError(f.alerts.ProcessChanges(f.Context()))
}

// seedPriceHistory stores enough history for a later price decrease to count as a real discount.
func (f *fixture) seedPriceHistory(products ...model.Product) {
	for range 16 {
		f.storeCrawl(35*time.Hour, products...)
	}

	f.requireNoError(f.alerts.ProcessChanges(f.Context()))
}

// finishCrawl commits a crawl that changes no offer, with the state that edit sets.
func (f *fixture) finishCrawl(edit func(*model.CrawlState)) {
	shop, err := f.Store.Catalog.GetShop(f.Context(), shopName)
	f.requireNoError(err)
	edit(&shop.CrawlState)

	commit := catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState}
	f.requireNoError(f.Store.Catalog.CommitCrawl(f.Context(), db.Lease{}, commit))
}

func (f *fixture) deliverEmails() []notifytest.Email {
	f.Helper()
	_, err := f.AlertSender.SendDue(f.Context())
	f.requireNoError(err)

	return f.smtpServer.DrainInbox()
}

func (f *fixture) expectSubjects(expected ...string) []notifytest.Email {
	f.Helper()
	emails := f.deliverEmails()

	var got []string
	for _, email := range emails {
		got = append(got, email.Subject)
	}

	slices.Sort(got)
	if !slices.Equal(got, expected) {
		f.Fatalf("got subjects %q, expected %q", got, expected)
	}

	return emails
}

var confirmLinkPattern = regexp.MustCompile(alert.ConfirmPathPrefix + `(\w+)`)

// requestSubscription returns the ID from the confirmation email, or "" if none was sent.
func (f *fixture) requestSubscription(recipient, language string, watch config.Watch) string {
	f.Helper()
	f.requireNoError(f.alerts.RequestSubscription(f.Context(), f.Config.MainSite(), language, watch, recipient))

	id := ""
	for _, email := range f.deliverEmails() {
		id = confirmLinkPattern.FindStringSubmatch(email.Text)[1]
	}

	return id
}

// subscribe is startSubscription for tests of events: it discards the offers that already meet watch.
func (f *fixture) subscribe(recipient string, watch config.Watch) (token string) {
	f.Helper()
	token = f.startSubscription(recipient, watch)
	f.requireNoError(f.Store.Alert.FlushWatchHits(f.Context(), db.Lease{}, recipient, nil))

	return token
}

func (f *fixture) startSubscription(recipient string, watch config.Watch) (token string) {
	f.Helper()
	id := f.requestSubscription(recipient, "en", watch)
	token, err := f.alerts.ConfirmSubscription(f.Context(), id)
	f.requireNoError(err)

	return token
}

func (f *fixture) listFeedEntries(watch config.Watch) []alert.FeedEntry {
	f.Helper()
	f.requireNoError(f.UpdateDerivedDataAndIndex(f.Context()))
	entries, err := f.alerts.ListFeedEntries(f.Context(), f.Config.MainSite(), "en", watch)
	f.requireNoError(err)

	return entries
}

// listFeedTitles omits the entries of offers that meet watch without an event.
func (f *fixture) listFeedTitles(watch config.Watch) []string {
	f.Helper()

	var titles []string
	for _, entry := range f.listFeedEntries(watch) {
		if !strings.HasPrefix(entry.Key, "current-") {
			titles = append(titles, entry.Title)
		}
	}

	return titles
}

func newProductWatch(id, kind string) config.Watch {
	return config.Watch{Kind: kind, Shops: []string{shopName}, ProductID: id}
}

func withTargetPrice(watch config.Watch, target string) config.Watch {
	watch.Kind = config.AlertBelow
	watch.TargetPrice.Amount = model.ParseAmount(target)
	watch.Currency = "EUR"

	return watch
}

// emailCollector collects each value of a database dump that contains an email address.
type emailCollector []string

func (*emailCollector) BeginTable(db.Table) error { return nil }

func (c *emailCollector) WriteRow(values []any) error {
	for _, value := range values {
		if text, _ := value.(string); strings.Contains(text, "@example.org") {
			*c = append(*c, text)
		}
	}

	return nil
}

func (f *fixture) dumpStoredEmails() string {
	var emails emailCollector
	f.expectSubjects()
	f.requireNoError(f.Store.DB.DumpTables(f.Context(), &emails))

	return strings.Join(emails, " ")
}
