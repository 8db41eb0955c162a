package webtest_test

import (
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

var (
	pathParameterPattern = regexp.MustCompile(`{[^}]*}`)
	fieldNamePattern     = regexp.MustCompile(`<(?:input|textarea|select)[^>]* name="([^"]+)"`)
	codePattern          = regexp.MustCompile(`(?s)<(pre|code|script)\b.*?</(pre|code|script)>`)
	visibleTextPattern   = regexp.MustCompile(`>[^<]+|(?:aria-label|alt|title|placeholder)="[^"]+`)
	// englishWordPattern has frequent English words that are not French.
	englishWordPattern = regexp.MustCompile(`(?i)(?:^|[\s">])(the|is|are|and|not|must|may|has|have|of|to|this|that|with|your|no|such)[\s,.;]`)
)

type frenchVisitor struct {
	*webtest.Installation
	t      *testing.T
	cookie *http.Cookie
}

// newOfflineInstallation returns an installation whose resolver is a closed loopback port.
func newOfflineInstallation(t *testing.T) *webtest.Installation {
	socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, socket.Close())

	return webtest.Open(t, webtest.Files{webtest.ConfigFileName: fmt.Sprintf("resolver = %q", socket.LocalAddr())})
}

// newFrenchVisitor returns a member of a.example.
func newFrenchVisitor(t *testing.T) frenchVisitor {
	installation := newOfflineInstallation(t)
	return frenchVisitor{Installation: installation, t: t, cookie: ownertest.ClaimDomain(t, installation.Store, "a.example").Cookie}
}

// submit sends values as a query or a form, checks that the page has no English text, and returns it.
func (v frenchVisitor) submit(method, path string, values url.Values) string {
	v.t.Helper()

	request := httptest.NewRequestWithContext(v.t.Context(), method, "/fr"+path, strings.NewReader(values.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.AddCookie(v.cookie)

	if method == http.MethodGet {
		request.URL.RawQuery = values.Encode()
	}

	response := v.SendRequest(request)
	if !strings.HasPrefix(response.Header().Get("Content-Type"), "text/html") || response.Header().Get("Location") != "" {
		return ""
	}

	page := response.Body.String()
	for _, text := range visibleTextPattern.FindAllString(codePattern.ReplaceAllString(page, ""), -1) {
		if englishWordPattern.MatchString(text) {
			v.t.Errorf("%s %s: got English text %.200q", method, path, text)
		}
	}

	return page
}

func TestNoFormShowsEnglishForInvalidInput(t *testing.T) {
	visitor := newFrenchVisitor(t)
	replacer := strings.NewReplacer("{shop}", "a.example", "{domain}", "a.example", "{$}", "")
	values := url.Values{"address": nil, "description": nil, "feed": nil, "min_price": nil, "size": nil, "sort": nil}

	var routes [][2]string

	for _, pattern := range visitor.Handler.Patterns() {
		method, path, _ := strings.Cut(pattern, " ")
		path = pathParameterPattern.ReplaceAllString(replacer.Replace(path), "999")

		if strings.HasPrefix(path, "/api/") || strings.HasSuffix(path, "/sign-out") || !strings.HasPrefix(path, "/") {
			continue
		}

		routes = append(routes, [2]string{method, path})

		if method == http.MethodGet {
			for _, match := range fieldNamePattern.FindAllStringSubmatch(visitor.submit(method, path, nil), -1) {
				values.Set(match[1], "")
			}
		}
	}

	if len(values) < 18 {
		t.Fatalf("got the form fields %v, expected at least 18", values)
	}

	for _, invalidValue := range []string{"", "x y@", strings.Repeat("x", 270)} {
		for name := range values {
			values.Set(name, invalidValue)
		}

		for _, route := range routes {
			visitor.submit(route[0], route[1], values)
		}
	}
}

func TestErrorsNameTheirCauseInThePageLanguage(t *testing.T) {
	const memberPath = "POST /organisation/a.example"

	visitor := newFrenchVisitor(t)

	for _, test := range []struct{ route, query, expected string }{
		{"GET /search", "q=" + strings.Repeat("a+", 90), "recherche invalide : le texte compte"},
		{"GET /search", "min_price=x", "n’est pas reconnu"},
		{"GET /alerts", "q=tea&size=x", "n’est pas une plage"},
		{"POST /checks", "domain=a@b.example", "ressemble à une adresse e-mail"},
		{"POST /checks", "domain=shop", "une extension comme .com"},
		{memberPath, "pace=x", "un nombre entier de secondes"},
		{memberPath + "/members/invitations", "name=", "indiquez le nom de la personne"},
		{memberPath + "/members/tokens", "label=" + strings.Repeat("x", 999), "le libellé compte 999 caractères"},
		{memberPath + "/profile/entries", "field=founding_year&value=3000", "quatre chiffres"},
		{memberPath + "/profile/entries", "_key=1&_page=/fr/organisation/a.example/profile&field=x&value=x", "la demande n’a pas abouti"},
	} {
		method, path, _ := strings.Cut(test.route, " ")
		values, err := url.ParseQuery(test.query)
		storetest.RequireNoError(t, err)

		page := html.UnescapeString(visitor.submit(method, path, values))
		if !strings.Contains(strings.ReplaceAll(page, "\u00a0", " "), test.expected) {
			t.Errorf("%s with %.40s: the page lacks %q", test.route, test.query, test.expected)
		}
	}
}
