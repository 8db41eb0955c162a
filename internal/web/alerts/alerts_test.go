package alerts_test

import (
	"encoding/xml"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const productFormPath = "/en/alerts?shop=shop.test&product=1"

type fixture struct {
	*app.App
	t          *testing.T
	smtpServer *notifytest.Server
	crawledAt  time.Time
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T, withSMTP bool) *fixture {
	f := &fixture{t: t, smtpServer: notifytest.StartServer(t), crawledAt: time.Now().Add(-time.Hour).Truncate(time.Second)}
	site := httptest.NewUnstartedServer(nil)

	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	settings.RateLimit = 0
	settings.PublicURL = "http://" + site.Listener.Addr().String()

	if withSMTP {
		settings.Mail = f.smtpServer.Config
	}

	requireNoError(t, settings.Validate())
	var err error
	f.App, err = app.Open(t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	requireNoError(t, err)
	t.Cleanup(func() { f.Close() })

	site.Config.Handler = f.NewHandler()
	site.Start()
	t.Cleanup(site.Close)

	return f
}

func (f *fixture) storeProduct(title, price string) {
	f.crawledAt = f.crawledAt.Add(time.Minute)
	storetest.SeedCrawl(f.t, f.Store, "shop.test", f.crawledAt, storetest.NewProduct("1", title, price))
	requireNoError(f.t, f.UpdateDerivedDataAndIndex(f.t.Context()))
	requireNoError(f.t, f.NewAlertService().ProcessChanges(f.t.Context()))
}

func (f *fixture) expectEmails(expectedCount int) []notifytest.Email {
	f.t.Helper()
	_, err := f.AlertSender.SendDue(f.t.Context())
	requireNoError(f.t, err)

	emails := f.smtpServer.DrainInbox()
	if len(emails) != expectedCount {
		f.t.Fatalf("got %+v, expected %d emails", emails, expectedCount)
	}

	return emails
}

var linkPattern = regexp.MustCompile(`http://\S+`)

// expectResponse sends a GET, or a POST if form is not empty, and checks the status and the body. It follows no redirect.
func (f *fixture) expectResponse(target, form string, status int, substring string) string {
	f.t.Helper()

	method := http.MethodGet
	if form != "" {
		method = http.MethodPost
	}

	requestURL := f.Config.PublicURL + strings.TrimPrefix(target, f.Config.PublicURL)
	request, err := http.NewRequest(method, requestURL, strings.NewReader(form))
	requireNoError(f.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultTransport.RoundTrip(request)
	requireNoError(f.t, err)
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	requireNoError(f.t, err)

	if response.StatusCode != status || !strings.Contains(string(body), substring) {
		f.t.Fatalf("%s %s: got status %d, expected %d with %q:\n%s", method, target, response.StatusCode, status, substring, body)
	}

	return string(body)
}

func TestTemplatesAndTranslations(t *testing.T) {
	requireNoError(t, httpx.ValidateFiles(os.DirFS(".")))
}

func TestEmailLinksAreSafeOnGETAndSupportOneClickUnsubscribe(t *testing.T) {
	f := newFixture(t, true)
	f.storeProduct("Green tea", "12")
	f.expectResponse(productFormPath, "by=mail&kind=below&below=10&currency=EUR&email=ann@example.org", 200, "Look in your inbox")
	confirmURL := linkPattern.FindString(f.expectEmails(1)[0].Text)
	f.expectResponse(confirmURL, "", 200, "Price below €10")
	f.storeProduct("Green tea", "9")
	f.expectEmails(0)
	f.expectResponse(confirmURL, "go", 303, "")
	f.storeProduct("Green tea", "8")
	unsubscribeURL := strings.Trim(f.expectEmails(1)[0].Header.Get("List-Unsubscribe"), "<>")
	f.expectResponse(unsubscribeURL, "", 200, "Green tea")
	f.expectResponse(unsubscribeURL, "alert=another", 303, "")
	f.expectResponse(unsubscribeURL, "", 200, "Green tea")

	for range 2 {
		f.expectResponse(unsubscribeURL, "List-Unsubscribe=One-Click", 200, "You are unsubscribed")
	}

	f.expectResponse(unsubscribeURL, "", 404, "This link has ended")
	f.expectResponse(confirmURL, "go", 404, "This link has ended")
}

func TestSubscriptionRequestSupportsOneClickDecline(t *testing.T) {
	f := newFixture(t, true)
	requestSubscription := func() {
		f.expectResponse("/en/alerts?q=tea", "by=mail&kind=new&email=ann@example.org", 200, "Look in your inbox")
	}

	requestSubscription()
	declineURL := strings.Trim(f.expectEmails(1)[0].Header.Get("List-Unsubscribe"), "<>")
	f.expectResponse(declineURL, "", 200, "No more requests?")
	f.expectResponse(declineURL, "List-Unsubscribe=One-Click", 200, "We will not ask again")
	requestSubscription()
	f.expectEmails(0)
}

func TestFormReportsErrorsAndPreservesInput(t *testing.T) {
	f := newFixture(t, true)
	f.storeProduct("Green tea", "12")

	browserFields := "_key=1&_page=" + url.QueryEscape(productFormPath)

	f.expectResponse(productFormPath, browserFields+"&by=mail&kind=below&below=0&currency=EUR&email=ann@example.org", 400, `value="ann@example.org"`)
	f.expectResponse(productFormPath, "by=mail&kind=drop&email=a@example.org%0D%0ABcc:b@example.org", 400, "Give one e-mail address")
	f.expectResponse(productFormPath, "by=mail&kind=below&below=9&currency=USD&email=ann@example.org", 400, "not priced in USD")
	f.expectResponse(productFormPath, "by=feed&kind=new", 400, "is not one of below, drop, stock")
	f.expectResponse(productFormPath+"&variant=7", "", 404, "")
	f.expectResponse("/en/alerts?product=1", "", 400, "exactly one shop")
	f.expectResponse("/en/alerts/feed?kind=new&market=Atlantis", "", 400, "not a country")
	f.expectResponse("/en/alerts/mine/%00", "", 404, "")
	f.expectEmails(0)
}

func TestFeedsWorkWithoutSMTPAndEscapeText(t *testing.T) {
	const title = `Tea <script>&amp;]]> "x"`
	f := newFixture(t, false)
	f.storeProduct(title, "12")

	page := f.expectResponse(productFormPath, "", 200, "By feed")
	if strings.Contains(page, "mail") || strings.Contains(page, "<script>") {
		t.Errorf("the form offers email or contains the unescaped title: %s", page)
	}

	f.expectResponse(productFormPath, "by=mail&kind=drop&email=ann@example.org", 503, "")
	page = f.expectResponse("/de/alerts?q=tea", "by=feed&kind=below&below=10&currency=EUR", 200, "Ihr Feed")
	f.storeProduct(title, "9")

	type text struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	}

	var feed struct {
		XMLName xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
		Entries []struct {
			Title   text `xml:"title"`
			Content text `xml:"content"`
		} `xml:"entry"`
	}

	feedURL := html.UnescapeString(regexp.MustCompile(`class="copy">([^<]+)`).FindStringSubmatch(page)[1])
	body := f.expectResponse(feedURL, "", 200, `xml:lang="de"`)
	requireNoError(t, xml.Unmarshal([]byte(body), &feed))

	if len(feed.Entries) != 1 {
		t.Fatalf("got %d entries, expected 1: %s", len(feed.Entries), body)
	}

	entry := feed.Entries[0]
	if entry.Title != (text{Text: "Jetzt 9,00\u00a0€, unter 10\u00a0€: " + title}) ||
		!strings.Contains(entry.Content.Text, "(nicht beansprucht)") ||
		!strings.Contains(entry.Content.Text, "https://shop.test/products/1") {
		t.Errorf("got entry %+v, expected a plain-text title, the unclaimed label and the product URL", entry)
	}
}

func TestSearchFiltersPropagateToAlert(t *testing.T) {
	f := newFixture(t, false)
	f.storeProduct("Green tea 250 g", "12")
	page := f.expectResponse("/en/search?q=tea&min_price=20&max_price=9,5&size=250-500g", "", 200, "Green tea")
	formPath := html.UnescapeString(regexp.MustCompile(`id="alert"[^>]* href="([^"]+)`).FindStringSubmatch(page)[1])

	for _, label := range []string{"Lowest price", "€9.50", "Highest price", "Size below"} {
		f.expectResponse(formPath, "", 200, label)
	}

	f.expectResponse(formPath, "by=feed&kind=new", 200, "currency=EUR&amp;kind=new&amp;max_price=20.00&amp;min_price=9.50&amp;q=tea&amp;size=250-500g")
	for filter, cause := range map[string]string{
		"size=big":                     "250-500g",
		"max_price=cheap":              "12.50",
		"max_price=5":                  "currency",
		"discount=101":                 "0 to 100",
		strings.Repeat("brand=a&", 21): "at most 20",
	} {
		f.expectResponse("/en/alerts/feed?kind=new&"+filter, "", 400, cause)
	}
}

func FuzzWatchQueryRoundTrip(f *testing.F) {
	f.Add("kind=below&below=9.90&currency=eur&shop=www.Shop.test&product=a/b&variant=7")
	f.Add("kind=new&q=%22green+tea%22%00&brand=A&brand=&category=B&market=EU")
	f.Add("kind=drop&min_price=1&max_price=2.5&currency=EUR&size=250-500g&discount=10")

	f.Fuzz(func(t *testing.T, query string) {
		values, _ := url.ParseQuery(query)
		watch, err := alert.ParseWatch(values)
		if err != nil || watch.Validate() != nil {
			return
		}

		decoded, _ := alert.ParseWatch(alert.EncodeWatch(watch))
		if err := decoded.Validate(); err != nil || !reflect.DeepEqual(decoded, watch) {
			t.Errorf("round trip of %+v returned %+v, %v", watch, decoded, err)
		}
	})
}
