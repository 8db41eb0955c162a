package queue_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/review"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const (
	operatorPassword = "a long enough password"
	queuePath        = "/operator/queue"
)

// fixture is an installation with a signed-in operator.
type fixture struct {
	testing.TB
	*app.App
	database       storetest.Database
	handler        http.Handler
	cookies        []*http.Cookie
	crawledAt      time.Time
	productsByShop map[string][]model.Product
}

func newFixture(t testing.TB, database storetest.Database) *fixture {
	f := &fixture{TB: t, crawledAt: time.Now().Add(-time.Hour).Truncate(time.Second), productsByShop: map[string][]model.Product{}}
	f.openApp(database)
	t.Cleanup(func() { storetest.RequireNoError(t, f.Close()) })

	return f
}

func newSettings(database storetest.Database) *config.Config {
	settings := config.Default()
	settings.DataDirectory = database.Directory
	settings.DatabaseURL = database.PostgresURL
	settings.OperatorPassword = operatorPassword
	settings.RateLimit = 0
	settings.Collections = []config.Collection{{Name: config.DefaultCollection, CategorySets: []string{"supplements", "coffee-and-tea"}}}

	return &settings
}

func (f *fixture) openApp(database storetest.Database) {
	settings := newSettings(database)
	storetest.RequireNoError(f, settings.Validate())

	application, err := app.Open(f.Context(), settings, app.Dependencies{Logger: slog.New(slog.NewTextHandler(f.Output(), nil))})
	storetest.RequireNoError(f, err)

	f.App = application
	f.database = database
	f.handler = application.NewHandler()
	f.cookies = f.sendRequest(http.MethodPost, "/operator/sign-in", url.Values{"password": {operatorPassword}}).Result().Cookies()
}

func (f *fixture) restartApp() {
	storetest.RequireNoError(f, f.Close())
	f.openApp(f.database)
}

// restoreBackup continues with a new database that is restored from a backup.
func (f *fixture) restoreBackup() {
	var backup bytes.Buffer
	storetest.RequireNoError(f, f.WriteBackup(f.Context(), &backup))

	f.database = storetest.NewSQLite(f)
	storetest.RequireNoError(f, app.RestoreBackup(f.Context(), newSettings(f.database), &backup))
	f.restartApp()
}

// newProduct returns a product of the brand Apex with a variant for each name, or with one that has no name.
func newProduct(id, title, price, description string, variantNames ...string) model.Product {
	product := storetest.NewProduct(id, title, price)
	product.Brand = "Apex"
	product.Description = description

	template := product.Variants[0]
	if len(variantNames) > 0 {
		product.Variants = nil
	}

	for _, name := range variantNames {
		product.Variants = append(product.Variants, model.Variant{ID: name, Name: name, PriceState: template.PriceState})
	}

	return product
}

func newWhey(id, title, price string, proteinGrams int) model.Product {
	return newProduct(id, title, price, fmt.Sprintf("<p>Mixes well.</p><p>Per 100 g: protein %d g, fat 5 g</p>", proteinGrams))
}

func (f *fixture) recordCrawl(shopName string, products ...model.Product) []uint32 {
	f.crawledAt = f.crawledAt.Add(time.Minute)
	f.productsByShop[shopName] = products

	numbers := storetest.SeedCrawl(f, f.Store, shopName, f.crawledAt, products...)
	storetest.RequireNoError(f, f.UpdateDerivedData(f.Context()))

	return numbers
}

// seedEachKind makes one entry of each kind that has its own actions, and two about a missing quantity of one item.
func (f *fixture) seedEachKind() {
	beans := newProduct("beans", "Harbor Coffee Beans", "12", "<p>Roasted weekly. A bag holds enough for a month.</p>")

	f.recordCrawl("a.test", newWhey("whey", "Glacier Whey 1 kg", "30", 80), newProduct("zinc", "Zinc 25 mg 90 Tablets", "8", ""),
		newProduct("zinc50", "Zinc 50 mg 60 Tablets", "9", ""), beans)
	f.recordCrawl("b.test", newWhey("whey", "Glacier Whey 1 kg", "32", 24), newProduct("zinc", "Zinc 90 Tablets", "7", ""), beans)

	numbers := f.recordCrawl("c.test", newProduct("tea", "Sencha Green Tea 500 g", "14", ""),
		newProduct("whey", "Glacier Whey 1 kg", "3", ""), newProduct("casein", "Night Casein 900 g", "28", "", "Vanilla", "Banana"),
		newProduct("blend", "Velocity <b>X</b> Powder 300 g", "20", "<p>Tastes like summer all year round.</p>", "Mango"),
		newProduct("shirt", "Logo T-Shirt", "15", "", "S", "M"))

	shop, err := f.Store.Catalog.GetShop(f.Context(), "c.test")
	storetest.RequireNoError(f, err)

	storetest.RequireNoError(f, f.Store.Catalog.UpdatePageFacts(f.Context(), db.Lease{}, shop.ID, numbers[0], func(page *model.PageFacts) {
		page.SetTerms("", map[string]model.PageTerms{"tea": {Quantity: model.StatedQuantity{Unit: model.UnitGram, Min: 250, Max: 250}}})
	}))
}

func (f *fixture) listEntries() []review.Entry {
	var entries []review.Entry

	err := f.Review.ForEachEntry(f.Context(), review.Filter{}, func(entry review.Entry) { entries = append(entries, entry) })
	storetest.RequireNoError(f, err)

	return entries
}

// describeQueue returns "KIND SHOP/PRODUCT" for each open entry, in order.
func (f *fixture) describeQueue() []string {
	var lines []string
	for _, entry := range f.listEntries() {
		lines = append(lines, fmt.Sprintf("%s %s/%s", entry.Kind, entry.Key.Shop, entry.Key.Product))
	}

	return lines
}

// findEntryID returns the id of the first entry whose line in describeQueue starts with prefix.
func (f *fixture) findEntryID(prefix string) string {
	f.Helper()

	lines := f.describeQueue()

	index := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, prefix) })
	if index < 0 {
		f.Fatalf("got entries %q, expected %q among them", lines, prefix)
	}

	return fmt.Sprint(f.listEntries()[index].ID)
}

func (f *fixture) getOffer(shopName, productID string) review.Offer {
	listing, err := f.Store.Catalog.GetListing(f.Context(), shopName, productID)
	storetest.RequireNoError(f, err)

	return review.Offer{Listing: listing, Offer: &listing.Offers[len(listing.Offers)-1]}
}

func (f *fixture) sendRequest(method, target string, form url.Values) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(f.Context(), method, target, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	for _, cookie := range f.cookies {
		request.AddCookie(cookie)
	}

	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, request)

	return response
}

func (f *fixture) expectPage(target string, patterns ...string) {
	f.Helper()
	webtest.CheckResponse(f, target, f.sendRequest(http.MethodGet, target, nil), http.StatusOK, patterns...)
}

// submitForm posts an encoded form to the queue.
func (f *fixture) submitForm(encodedForm string, expectedStatus int, patterns ...string) {
	f.Helper()

	form, err := url.ParseQuery(encodedForm)
	storetest.RequireNoError(f, err)

	webtest.CheckResponse(f, encodedForm, f.sendRequest(http.MethodPost, queuePath, form), expectedStatus, patterns...)
}

func (f *fixture) undoLastChange() {
	changes, err := f.Audit.List(f.Context(), 0, 1)
	storetest.RequireNoError(f, err)

	_, err = f.Audit.Undo(f.Context(), changes[0].ID)
	storetest.RequireNoError(f, err)
}

func (f *fixture) assertEqual(description string, actual, expected any) {
	f.Helper()

	if fmt.Sprint(actual) != fmt.Sprint(expected) {
		f.Errorf("%s: got %v, expected %v", description, actual, expected)
	}
}
