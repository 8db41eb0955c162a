//go:build long && linux

package e2e

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/hostile"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
)

// Unless it is escaped, textPayload injects a spreadsheet formula, an element, an attribute, an email header and
// terminal control sequences. The other payloads are the parts that are valid in their context.
const (
	markupPayload = `"'></title></script></textarea>]]><wren onwren=1>`
	textPayload   = "=1+1 Kenya 250 g " + markupPayload + "\r\nBcc: wren@other.test\n" + hostile.ControlCharacters
	queryPayload  = "?wren=\u009b31m\u202e"
	headerPayload = markupPayload + "\u009b31m\u202e"
)

// escapingConfigFormat takes the SMTP port and password.
const escapingConfigFormat = `rate_limit = 0
operator_password = "a long password"
mail = {host = "127.0.0.1", port = %d, user = "wren", password = %q, from = "alerts@prices.test"}
channel = [{name = "me", email = "operator@prices.test"}]`

var (
	formulaPattern      = regexp.MustCompile(`^\s*[-=+@]`)
	internalLinkPattern = regexp.MustCompile(`^/(en|operator)/`)

	// controlContextPattern matches a control character and the text before it.
	controlContextPattern = regexp.MustCompile(`.{0,80}` + controlCharacterPattern.String())
)

func newPayloadShop() *storefront.Shop {
	escapedPayload := html.EscapeString(textPayload)

	info := storefront.Info{
		Name:        textPayload,
		Description: textPayload,
		Footer: `<a href="/impressum` + queryPayload + `">Impressum</a> ` +
			`<a href="/agb` + queryPayload + `">AGB</a> PayPal ` + escapedPayload,
	}

	return storefront.New(info, storefront.Product{
		ID:          1,
		Title:       textPayload,
		Handle:      "payload",
		Description: escapedPayload + "<wren onwren=1>",
		Brand:       textPayload,
		Category:    textPayload,
		Tags:        []string{textPayload},
		Options:     []string{textPayload},
		Images:      []string{"/picture.png" + queryPayload, "javascript:wren()"},
		Variants: []storefront.Variant{
			{ID: 11, Values: []string{textPayload}, SKU: textPayload, Price: 2000},
			{ID: 12, Values: []string{"@" + textPayload}, Price: 3000},
		},
	})
}

// addPayloadSite serves a shop with a payload in every text, response header, well-known file and DNS record.
func (f *fixture) addPayloadSite(host string, platform platformFunc) (*storefront.Shop, *fakeweb.Site) {
	shop := newPayloadShop()
	handler := platform(shop)

	for _, header := range []string{
		"Server", "Content-Security-Policy", "Referrer-Policy", "X-Frame-Options", "Strict-Transport-Security", "Set-Cookie",
	} {
		handler = fakeweb.WithHeader(header, "wren="+headerPayload, handler)
	}

	escapedPayload := html.EscapeString(textPayload)
	legalNotice := "<h1>Impressum</h1><p>" + escapedPayload +
		"<p>Firma: =1+1 &lt;wren onwren=1&gt; GmbH<br>Am Darrboden 12<br>20457 Hamburg" +
		"<p>Amtsgericht " + escapedPayload + " HRB 990417"

	site := f.web.AddSite(host, handler)
	site.Override("/impressum", fakeweb.HTML(legalNotice))
	site.Override("/llms.txt", fakeweb.Text("# "+headerPayload))
	site.Override("/.well-known/security.txt", fakeweb.Text("Contact: "+headerPayload+"\nExpires: "+headerPayload))
	site.SetRobots("User-agent: *\nDisallow: /wren" + hostile.ControlCharacters + "\n" + textPayload +
		"\nSitemap: " + site.URL() + "/sitemap.xml" + queryPayload)

	f.web.DNS.Set(host, "TXT", "v=spf1 "+headerPayload)
	f.web.DNS.Set("_dmarc."+host, "TXT", "v=DMARC1; p="+headerPayload)

	return shop, site
}

// runAndCheckOutput runs a command, applies the checks of waitForCleanExit, and returns standard output.
func (f *fixture) runAndCheckOutput(args ...string) string {
	f.Helper()

	p := f.start(args...)

	return f.waitForCleanExit(p)
}

func TestShopTextIsEscapedInAllOutputs(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	smtp := notifytest.StartServer(t)
	f.setConfig(fmt.Sprintf(escapingConfigFormat, smtp.Config.Port, smtp.Config.Password))

	shop, site := f.addPayloadSite("payload.test", newShopifyHandler)
	_, wooCommerceSite := f.addPayloadSite("second.test", newWooCommerceHandler)
	_, plainSite := f.addPayloadSite("third.test", storefront.NewPlain)

	f.runAndCheckOutput("crawl", "--details", site.URL(), wooCommerceSite.URL(), plainSite.URL())
	f.run(0, "alerts", "add", "cheap", "below", "kenya", "--below", "15", "--currency", "USD")
	shop.SetPrice(11, 1400, 2000)
	f.runAndCheckOutput("crawl", "--json", "--details", site.URL())

	redirectingSite := f.web.AddSite("moved.test", fakeweb.Redirect(site.URL()+"/\u202e?\u009b31m#\u202e"))

	for _, command := range []string{"crawl", "assess", "check"} {
		f.runAndCheckOutput(command, redirectingSite.URL())
		f.runAndCheckOutput(command, redirectingSite.URL(), "--json")
	}

	f.runAndCheckOutput("assess", site.URL(), wooCommerceSite.URL(), plainSite.URL())
	f.runAndCheckOutput("check", site.URL())
	f.assertCommandsEscape(site.URL())

	f.runAndCheckOutput("alerts", "send")

	emails := smtp.DrainInbox()
	if len(emails) != 1 {
		t.Fatalf("got emails %+q, expected 1", emails)
	}

	email := emails[0]
	if !strings.Contains(email.Subject, "=1+1 Kenya") || email.Header.Get("Bcc") != "" {
		t.Errorf("got email %+q, expected the title in the subject and no Bcc header", email)
	}

	isPlainText := strings.HasPrefix(email.Header.Get("Content-Type"), "text/plain")
	if !isPlainText || controlCharacterPattern.MatchString(email.Subject+email.Text) {
		t.Errorf("got email %+q, expected plain text without control characters", email)
	}

	memberToken := f.claimDomain("payload.test")
	server, baseURL := f.startServer()

	f.assertPagesEscape(baseURL, memberToken)
	f.assertToolsEscape(baseURL)
	f.stop(server)
}

func (f *fixture) assertCommandsEscape(siteURL string) {
	homePath := f.downloadFile(siteURL + "/")
	legalNoticePath := f.downloadFile(siteURL + "/impressum")
	productPath := f.downloadFile(siteURL + "/products/payload")
	robotsPath := f.downloadFile(siteURL + "/robots.txt")

	for _, commandLine := range []string{
		"shops",
		"search kenya",
		"history kenya",
		"export offers",
		"export history",
		"check " + siteURL,
		"domains review",
		"domains clusters",
		"domains show payload.test",
		"match show payload.test/1/11",
		"alerts list",
		"inspect home --url https://payload.test " + homePath,
		"inspect legal --url https://payload.test " + legalNoticePath,
		"inspect product --url https://payload.test " + productPath,
		"robots https://payload.test/wren" + url.PathEscape(hostile.ControlCharacters) + " --agent Shopwren --file " + robotsPath,
	} {
		f.runAndCheckOutput(strings.Fields(commandLine)...)
		f.runAndCheckOutput(strings.Fields(commandLine + " --json")...)
	}

	f.assertNoFormulas(f.runAndCheckOutput("export", "offers", "--format", "csv"))
	f.assertNoFormulas(f.runAndCheckOutput("domains", "review", "--export", "csv"))
	f.runAndCheckOutput("domains", "review", "--export", "jsonl")
}

// downloadFile saves a page of the fake web and returns the file's path.
// The crawl policy does not apply to this request, so the request log is verified before it and cleared after it.
func (f *fixture) downloadFile(pageURL string) string {
	f.assertNoPolicyViolations()

	response, err := f.web.Client().Get(pageURL)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	if err != nil {
		f.Fatal(err)
	}

	f.web.ClearLog()

	return f.writeFile(url.QueryEscape(pageURL), string(body))
}

func (f *fixture) assertNoFormulas(csvText string) {
	f.Helper()

	f.assertContains(csvText, "=1+1")

	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(csvText, "\uFEFF")))

	rows, err := reader.ReadAll()
	if err != nil {
		f.Errorf("parse CSV: %v\n%s", err, csvText)
	}

	for _, row := range rows {
		for _, cell := range row {
			if formulaPattern.MatchString(cell) {
				f.Errorf("the cell %q is a formula", cell)
			}
		}
	}
}

// signIn submits a sign-in form and returns the session cookie as "NAME=VALUE".
func (f *fixture) signIn(formURL, form string) string {
	f.Helper()

	response, body := f.sendRequest(http.MethodPost, formURL, form)

	cookies := response.Cookies()
	if len(cookies) == 0 {
		f.Fatalf("POST %s: got %s without a cookie\n%s", formURL, response.Status, body)
	}

	return cookies[0].Name + "=" + cookies[0].Value
}

// listStartPaths returns all GET routes, and the pages that show the payload only with a query or a report ID.
func (f *fixture) listStartPaths(baseURL string) []string {
	checkRequest := fmt.Sprintf(`{"domain": %q}`, f.web.Site("payload.test").URL())
	_, body := f.sendRequest(http.MethodPost, baseURL+"/api/v1/checks", checkRequest)
	report := decodeJSON[struct{ ID string }](f, []byte(body))

	paths := []string{
		"/search?q=kenya",
		"/search?q=" + url.QueryEscape(markupPayload),
		"/alerts/feed?kind=below&below=15&currency=USD&q=kenya",
		"/sitemap-shop.xml?shop=payload.test",
		"/checks/" + report.ID,
	}

	for _, route := range listRoutes(f.T, "payload.test") {
		if route.method == http.MethodGet {
			paths = append(paths, route.path)
		}
	}

	return paths
}

// assertPagesEscape requests every route as both operator and member, and follows the links in the responses.
func (f *fixture) assertPagesEscape(baseURL, memberToken string) {
	const (
		maxRequestsPerPath  = 5 // filter links combine without bound
		minPagesWithPayload = 20
	)

	operatorCookie := f.signIn(baseURL+"/operator/sign-in", "password=a+long+password")
	memberCookie := f.signIn(baseURL+"/organisation", "token="+memberToken)

	queue := f.listStartPaths(baseURL)
	requestCounts := map[string]int{} // by path
	payloadCounts := map[string]int{} // by media type

	for len(queue) > 0 {
		target := queue[0]
		queue = queue[1:]

		path, _, _ := strings.Cut(target, "?")

		requestCounts[path]++
		if requestCounts[path] > maxRequestsPerPath {
			continue
		}

		response, body := f.sendRequest(http.MethodGet, baseURL+target, "", "Cookie", operatorCookie+"; "+memberCookie)
		if response.StatusCode >= http.StatusInternalServerError {
			f.Errorf("GET %s: got %s, expected no server error", target, response.Status)
		}

		mediaType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
		if !strings.HasPrefix(mediaType, "image/") && controlCharacterPattern.MatchString(body) {
			f.Errorf("GET %s: the body has a control character: %q", target, controlContextPattern.FindString(body))
		}

		if strings.Contains(body, "onwren") {
			payloadCounts[mediaType]++
		}

		switch {
		case mediaType == "text/html":
			queue = append(queue, f.checkHTMLAndListLinks(target, body)...)
		case strings.HasSuffix(mediaType, "xml"):
			f.assertXMLEscapes(target, body)
		case mediaType == "text/csv":
			f.assertNoFormulas(body)
		}
	}

	f.Logf("requested %d paths; responses with the payload: %v", len(requestCounts), payloadCounts)

	if payloadCounts["text/html"] < minPagesWithPayload || payloadCounts["application/atom+xml"] == 0 {
		f.Errorf("got the payload in %v, expected at least %d pages and one feed", payloadCounts, minPagesWithPayload)
	}
}

// checkHTMLAndListLinks fails the test if body has an injected attribute or URL, and returns its internal links.
func (f *fixture) checkHTMLAndListLinks(target, body string) []string {
	root, err := html.Parse(strings.NewReader(body))
	if err != nil {
		f.Fatal(err)
	}

	var links []string

	for node := range root.Descendants() {
		for _, attribute := range node.Attr {
			if attribute.Key == "onwren" || strings.HasPrefix(attribute.Val, "javascript:") {
				f.Errorf("GET %s: injected attribute in <%s %s=%q>", target, node.Data, attribute.Key, attribute.Val)
			}

			link, _, _ := strings.Cut(strings.TrimPrefix(attribute.Val, "https://bot.example"), "#")
			if attribute.Key == "href" && internalLinkPattern.MatchString(link) {
				links = append(links, link)
			}
		}
	}

	return links
}

func (f *fixture) assertXMLEscapes(target, body string) {
	if strings.Contains(body, `type="html"`) {
		f.Errorf("GET %s: text is declared as HTML in %s", target, body)
	}

	decoder := xml.NewDecoder(strings.NewReader(body))

	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		}

		if err != nil {
			f.Errorf("GET %s: parse XML: %v\n%s", target, err, body)
			return
		}

		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "wren" {
			f.Errorf("GET %s: injected element in %s", target, body)
			return
		}
	}
}

// assertToolsEscape requires that MCP tools return the payload's markup as data, without its control characters.
func (f *fixture) assertToolsEscape(baseURL string) {
	const callFormat = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`

	type toolResponse struct {
		Result struct{ StructuredContent any }
	}

	argumentsByTool := map[string]string{
		"search_catalog":    `{"catalog": {"query": "kenya"}}`,
		"get_price_history": `{"id": "payload.test/1"}`,
		"get_product_group": `{"id": "payload.test/1"}`,
		"get_product":       `{"catalog": {"id": "payload.test/1"}}`,
		"lookup_catalog":    `{"catalog": {"ids": ["payload.test/1"]}}`,
		"assess_domain":     `{"domain": "payload.test"}`,
		"check_site":        fmt.Sprintf(`{"domain": %q}`, f.web.Site("payload.test").URL()),
	}

	for tool, arguments := range argumentsByTool {
		call := fmt.Sprintf(callFormat, tool, arguments)
		_, body := f.sendRequest(http.MethodPost, baseURL+"/mcp", call, "Accept", "application/json, text/event-stream")

		response := decodeJSON[toolResponse](f, []byte(body))
		content := fmt.Sprint(response.Result.StructuredContent)

		if !strings.Contains(strings.ToLower(content), "<wren") {
			f.Errorf("%s: got %+q, expected the payload", tool, body)
		}

		if controlCharacterPattern.MatchString(content) || strings.Contains(content, "\nBcc") {
			f.Errorf("%s: got %+q, expected no control characters or injected lines", tool, body)
		}
	}
}
