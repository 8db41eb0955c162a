package owners_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
	"github.com/shopwren/shopwren/internal/web/api"
)

const proofPath = "/.well-known/shopwren-proof.txt"

// fixture holds a complete application, and a fake web and DNS server on loopback.
type fixture struct {
	*testing.T
	*app.App
	routes *api.API
	web    *fakeweb.Web
}

func newFixture(t *testing.T, rateLimit int, overrides ...func(*config.Config)) *fixture {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)

	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	settings.RateLimit = rateLimit
	settings.ContactEmail = "operator@bot.example"

	for _, override := range overrides {
		override(&settings)
	}

	configureClient := func(options *fetch.Options) {
		*options = fetchtest.NewOptions(web)
		fetchtest.DisableRateLimits(options)
	}

	f := &fixture{T: t, web: web}
	f.App, err = app.Open(t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.DiscardHandler), ConfigureClient: configureClient})
	f.requireNoError(err)
	t.Cleanup(func() { f.requireNoError(f.Close()) })

	f.routes = f.NewAPI()
	return f
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// seedShops creates shops that all sell the same product, each with a history of two prices.
func (f *fixture) seedShops(names ...string) {
	now := time.Now().Truncate(time.Second)
	for _, name := range names {
		f.web.AddSite(name, http.NotFoundHandler())
		for i, price := range []string{"30", "28"} {
			product := storetest.NewProduct("1", "Zephyr Kettle KT200UK", price)
			product.URL = "https://" + name + "/kettle"
			storetest.SeedCrawl(f.T, f.Store, name, now.Add(time.Duration(i-2)*time.Hour), product)
		}
	}

	f.requireNoError(f.UpdateDerivedDataAndIndex(f.Context()))
}

// credential is an authentication header. The zero value is an anonymous client.
type credential struct{ headerName, headerValue string }

var anonymous credential

func newBearerCredential(token string) credential {
	return credential{headerName: "Authorization", headerValue: "Bearer " + token}
}

func newCookieCredential(cookie *http.Cookie) credential {
	return credential{headerName: "Cookie", headerValue: cookie.Name + "=" + cookie.Value}
}

// sendRequest serves a request such as "GET /path". body is either a JSON object or a URL-encoded form.
func (f *fixture) sendRequest(client credential, request, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequestWithContext(f.Context(), method, path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	if strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/json")
	}

	if client != anonymous {
		r.Header.Set(client.headerName, client.headerValue)
	}

	response := httptest.NewRecorder()
	f.routes.Server.ServeHTTP(response, r)

	return response
}

// expectResponse sends a request, and checks the response's status and that its body contains each of the substrings.
// If the body is a JSON object, it returns the object's fields as strings.
func (f *fixture) expectResponse(client credential, request, body string, expectedStatus int, substrings ...string) map[string]string {
	f.Helper()

	response := f.sendRequest(client, request, body)
	if response.Code != expectedStatus {
		f.Fatalf("%s: got status %d, expected %d: %s", request, response.Code, expectedStatus, response.Body)
	}

	for _, substring := range substrings {
		if !strings.Contains(response.Body.String(), substring) {
			f.Errorf("%s: response does not contain %q: %s", request, substring, response.Body)
		}
	}

	var object map[string]any
	if json.Unmarshal(response.Body.Bytes(), &object) != nil {
		return nil
	}

	fields := map[string]string{}
	for name, value := range object {
		fields[name] = fmt.Sprint(value)
	}

	return fields
}

// rowCollector collects a database dump as one string per row, prefixed with the table name.
type rowCollector struct {
	table string
	rows  []string
}

func (c *rowCollector) BeginTable(table db.Table) error {
	c.table = table.Name
	return nil
}

func (c *rowCollector) WriteRow(values []any) error {
	c.rows = append(c.rows, fmt.Sprintf("%s %s", c.table, values))
	return nil
}

func (f *fixture) dumpRows() []string {
	var collector rowCollector
	f.requireNoError(f.Store.DB.DumpTables(f.Context(), &collector))

	return collector.rows
}
