package editor_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const configuration = `
[[collection]]
name = "default"
category_sets = ["coffee-and-tea"]

[[collection.bounds]]
unit = "kg"
max_quantity = 20

[[brand]]
name = "Quillfeather"
aliases = ["QF Tea"]

[shop."d.test"]
shipping = 7
affiliate = { ref = "file" }
feed_currency = "EUR"

[[shop."d.test".coupon]]
code = "FILE5"
percent = 5
ends = 2026-12-31
`

type fixture struct {
	*webtest.Installation
	t *testing.T
}

// newFixture returns a catalog in which a.test and b.test share two items, and c.test and d.test sell other products.
func newFixture(t *testing.T) fixture {
	f := fixture{Installation: webtest.Open(t, webtest.Files{webtest.ConfigFileName: configuration}), t: t}
	f.recordCrawls("")

	return f
}

func newProduct(id, brand, title string, variants ...string) model.Product {
	product := storetest.NewProduct(id, title, "9.00")
	product.Brand = brand

	if variants != nil {
		product.Variants = nil
	}

	for _, name := range variants {
		variant := storetest.NewProduct(strings.ReplaceAll(name, " ", ""), "", "9.00").Variants[0]
		variant.Name = name
		product.Variants = append(product.Variants, variant)
	}

	return product
}

// recordCrawls crawls all shops. A new sku makes the matcher resolve every product again.
func (f fixture) recordCrawls(sku string) {
	crawledAt := f.AdvanceClock(time.Minute)

	for i, products := range [][]model.Product{
		{newProduct("1", "Brightleaf", "Brightleaf Sencha Green Tea", "100 g", "250 g"), newProduct("2", "Brightleaf", "Oolong Tea Sample 10 g")},
		{newProduct("1", "Brightleaf", "Brightleaf Sencha Green Tea", "100 g", "250 g")},
		{newProduct("x/1", "Morningside", "Japanese Evening Harvest <b> 100 g")},
		{newProduct("1", "QF Tea", "Smoked Black Tea 100 g")},
	} {
		shopName := string(rune('a'+i)) + ".test"
		if sku != "" {
			products[0].Variants[0].SKU = sku + shopName
		}

		storetest.SeedCrawl(f.t, f.Store, shopName, crawledAt, products...)
	}

	storetest.RequireNoError(f.t, f.UpdateDerivedDataAndIndex(f.t.Context()))
}

var hiddenInputPattern = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)">`)

// loadedForm is a form of a page, with its hidden inputs.
type loadedForm struct {
	fixture
	action string
	hidden url.Values
}

// loadForm returns the first POST form at path whose markup contains marker.
func (f fixture) loadForm(path, marker string) loadedForm {
	f.t.Helper()

	for _, markup := range regexp.MustCompile(`(?s)<form[^>]*method="post".*?</form>`).FindAllString(f.SendGet(path).Body.String(), -1) {
		if !strings.Contains(markup, marker) {
			continue
		}

		action := regexp.MustCompile(`action="([^"]+)"`).FindStringSubmatch(markup)[1]
		form := loadedForm{fixture: f, action: html.UnescapeString(action), hidden: url.Values{}}

		for _, input := range hiddenInputPattern.FindAllStringSubmatch(markup, -1) {
			form.hidden.Set(input[1], html.UnescapeString(input[2]))
		}

		return form
	}

	f.t.Fatalf("%s has no form with %s", path, marker)

	return loadedForm{}
}

// send adds the fields of query to the hidden inputs.
func (f loadedForm) send(query string) *httptest.ResponseRecorder {
	f.t.Helper()

	values, err := url.ParseQuery(query)
	storetest.RequireNoError(f.t, err)

	for name := range f.hidden {
		values.Set(name, f.hidden.Get(name))
	}

	return f.SendForm(f.action, values)
}

// submit returns the target of the redirect that must follow.
func (f loadedForm) submit(query string) string {
	f.t.Helper()

	response := f.send(query)
	if response.Code != http.StatusSeeOther {
		f.t.Fatalf("POST %s with %s: got status %d, expected 303: %s", f.action, query, response.Code,
			regexp.MustCompile(`role="alert".*`).FindString(response.Body.String()))
	}

	return response.Header().Get("Location")
}
