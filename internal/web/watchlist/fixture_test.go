package watchlist_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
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

const shopsTOML = `
[shop."a.test"]
shipping = 4.90
free_shipping_from = 50
affiliate = { ref = "wren" }
[shop."b.test"]
shipping = 3
`

type fixture struct {
	*webtest.Installation
	t      testing.TB
	server *httptest.Server
}

func newFixture(t testing.TB, configuration string) *fixture {
	f := &fixture{Installation: webtest.Open(t, webtest.Files{webtest.ConfigFileName: configuration}), t: t}
	f.server = httptest.NewServer(f.Handler)
	t.Cleanup(f.server.Close)

	return f
}

func newProduct(id, title, brand, gtin, price string) model.Product {
	product := storetest.NewProduct(id, title, price)
	product.Brand = brand
	product.Variants[0].GTIN = gtin

	return product
}

func newWhey(price string) model.Product {
	return newProduct("whey", "Vanilla Whey Protein 1 kg", "Ironbark", "4006381333931", price)
}

func newOats(price string) model.Product {
	return newProduct("oats", "Rolled Oats 2 kg", "Millstone", "5901234123457", price)
}

func newShaker(price string) model.Product {
	return newProduct("a/b c?", `Shaker "<script>x</script>"`, "", "", price)
}

func markSoldOut(product model.Product) model.Product {
	product.Variants[0].Stock = model.OutOfStock
	return product
}

// crawlShop stores a crawl one second after the clock's time, and updates the matches.
func (f *fixture) crawlShop(shopName string, products ...model.Product) {
	f.t.Helper()

	storetest.SeedCrawl(f.t, f.Store, shopName, f.AdvanceClock(time.Second), products...)
	storetest.RequireNoError(f.t, f.UpdateDerivedData(f.t.Context()))
}

// visitor is a client with its own cookies. It follows redirects.
type visitor struct {
	*fixture
	client *http.Client
}

func (f *fixture) newVisitor() *visitor {
	jar, err := cookiejar.New(nil)
	storetest.RequireNoError(f.t, err)

	return &visitor{fixture: f, client: &http.Client{Jar: jar}}
}

func (v *visitor) getPage(path string) *page {
	v.t.Helper()
	return v.readPage(v.client.Get(v.server.URL + path))
}

// postForm takes alternating names and values.
func (v *visitor) postForm(path string, fields ...string) *page {
	v.t.Helper()

	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}

	return v.readPage(v.client.PostForm(v.server.URL+path, form))
}

func (v *visitor) addItem(offerKey string) *page {
	v.t.Helper()
	return v.postForm("/watchlist/add", "item", offerKey)
}

type page struct {
	*http.Response
	t            testing.TB
	markup, text string
}

var (
	tagPattern   = regexp.MustCompile(`<[^>]*>`)
	spacePattern = regexp.MustCompile(`[\s\x{a0}]+`)
)

func (v *visitor) readPage(response *http.Response, err error) *page {
	v.t.Helper()
	storetest.RequireNoError(v.t, err)

	body, err := io.ReadAll(response.Body)
	storetest.RequireNoError(v.t, err)
	storetest.RequireNoError(v.t, response.Body.Close())

	_, content, _ := strings.Cut(string(body), "<main")
	content, _, _ = strings.Cut(content, "</main>")
	text := html.UnescapeString(tagPattern.ReplaceAllString("<main"+content, " "))

	return &page{Response: response, t: v.t, markup: string(body), text: spacePattern.ReplaceAllString(text, " ")}
}

// expectText checks the status, and the text of the main element. A pattern that starts with ! must not match.
func (p *page) expectText(status int, patterns ...string) *page {
	p.t.Helper()

	if p.StatusCode != status {
		p.t.Errorf("%s: got status %d, expected %d", p.Request.URL.Path, p.StatusCode, status)
	}

	for _, pattern := range patterns {
		expression, isNegated := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(expression).MatchString(p.text) == isNegated {
			p.t.Errorf("%s: pattern %s failed on %.1500s", p.Request.URL.Path, pattern, p.text)
		}
	}

	return p
}

// findInMarkup returns the first group of each match of pattern. There must be one.
func (p *page) findInMarkup(pattern string) []string {
	p.t.Helper()

	var groups []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.markup, -1) {
		groups = append(groups, html.UnescapeString(match[1]))
	}

	if len(groups) == 0 {
		p.t.Fatalf("%s: the markup does not match %s", p.Request.URL.Path, pattern)
	}

	return groups
}

func (p *page) listEntryIDs() []string { return p.findInMarkup(`<li id="(item-[^"]+)"`) }

func (p *page) getSharedList() string { return p.findInMarkup(`/watchlist/shared\?list=([\w-]+)`)[0] }
