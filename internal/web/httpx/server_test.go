package httpx_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

var greetingFiles = fstest.MapFS{
	"pages/greeting.html": {Data: []byte(`{{define "title"}}Hi{{end}}` +
		`{{define "main"}}{{rich "hello" "Name" .}} <a href="{{link "/next"}}">.</a>{{end}}`)},
	"messages/en.toml": {Data: []byte(`hello = "Hello, <b>{{.Name}}</b>"`)},
	"messages/de.toml": {Data: []byte(`hello = "Hallo, <b>{{.Name}}</b>"`)},
	"messages/tr.toml": {Data: []byte(`hello = "Merhaba, <b>{{.Name}}</b>"`)},
	"messages/fr.toml": {Data: []byte(`hello = "Bonjour, <b>{{.Name}}</b>"`)},
	"messages/es.toml": {Data: []byte(`hello = "Hola, <b>{{.Name}}</b>"`)},
	"messages/it.toml": {Data: []byte(`hello = "Ciao, <b>{{.Name}}</b>"`)},
	"messages/nl.toml": {Data: []byte(`hello = "Hoi, <b>{{.Name}}</b>"`)},
}

type fixture struct {
	*httpx.Server
	logBuffer bytes.Buffer
	now       time.Time
}

func newFixture(t *testing.T, rateLimit int) *fixture {
	settings := config.Default()
	settings.DataDirectory = t.TempDir()
	settings.PublicURL = "https://all.example"
	settings.RateLimit = rateLimit
	settings.Web.TrustedProxies = []string{"10.0.0.0/8"}

	settings.Collections = []config.Collection{
		{Name: "tea", Title: "Teepreise", Host: "tee.example", Languages: []string{"de"}, DisableReadRateLimit: true},
		{Name: "whey", Host: "whey.example"},
	}

	if err := settings.Validate(); err != nil {
		t.Fatal(err)
	}

	f := &fixture{now: time.Unix(1e9, 0)}
	log := slog.New(slog.NewTextHandler(&f.logBuffer, &slog.HandlerOptions{Level: slog.LevelDebug}))
	f.Server = httpx.New(httpx.Options{Config: &settings, Log: log, Now: func() time.Time { return f.now }})

	feature := f.NewFeature(greetingFiles, locale.NewMessages("greeting", greetingFiles))
	feature.HandlePage("GET /greet/{name}", httpx.ReadLimits, func(r *httpx.Request) error {
		return r.Render("greeting", r.PathValue("name"))
	})

	feature.HandlePage("POST /form", httpx.FormLimits, func(r *httpx.Request) error {
		return r.Redirect("/greet/" + r.PostFormValue("name"))
	})

	feature.HandlePage("GET /panic/{token}", httpx.ReadLimits, func(*httpx.Request) error { panic("inner detail") })
	f.Handle("GET /broken", httpx.ReadLimits, func(*httpx.Request) error { return errors.New("inner detail") })
	f.Handle("GET /wrong", httpx.ReadLimits, func(*httpx.Request) error { return apperr.Invalid.Errorf("give a name") })

	shortLimits := httpx.ReadLimits
	shortLimits.Timeout = time.Millisecond

	f.Handle("GET /slow", shortLimits, func(r *httpx.Request) error {
		<-r.Context().Done()
		return r.Context().Err()
	})

	return f
}

// sendRequest sends "METHOD URL [BODY]" with headers as name-value pairs. The From header sets the remote address.
func (f *fixture) sendRequest(line string, headers ...string) *httptest.ResponseRecorder {
	fields := append(strings.Fields(line), "")
	body := io.MultiReader(strings.NewReader(fields[2])) // hides the content length
	request := httptest.NewRequest(fields[0], fields[1], body)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}

	if from := request.Header.Get("From"); from != "" {
		request.RemoteAddr = from
	}

	response := httptest.NewRecorder()
	f.ServeHTTP(response, request)

	return response
}

func TestResponseStatusBodyAndSecurityHeaders(t *testing.T) {
	f := newFixture(t, 0)
	for _, testCase := range []struct {
		request  string
		headers  []string
		status   int
		expected string
	}{
		{"GET /greet/%3Ci%3E", nil, 200, `Hello, <b>&lt;i&gt;</b> <a href="/en/next">`},
		{"GET /greet/Ada", []string{"Accept-Language", "pl, tr-TR;q=0.8, en;q=0.5"}, 200, "Merhaba"},
		{"GET /de/greet/Ada", []string{"Accept-Language", "tr"}, 200, `<link rel="canonical" href="https://all.example/de/greet/Ada">`},
		{"GET http://forged.example/greet/Ada", nil, 200, `hreflang="tr" href="https://all.example/tr/greet/Ada"`},
		{"GET http://WWW.tee.example:8080/greet/Ada", []string{"Accept-Language", "en"}, 200, `Hallo, <b>Ada</b> <a href="/next">`},
		{"GET http://tee.example/greet/Ada", nil, 200, `href="https://tee.example/greet/Ada"`},
		{"GET http://tee.example/en/greet/Ada", nil, 404, "Hier ist nichts"},
		{"GET /tr/nowhere", nil, 404, "Burada bir şey yok"},
		{"GET /api/nowhere", nil, 404, `"status":404`},
		{"POST /wrong", nil, 405, "takes only GET"},
		{"GET /wrong", nil, 400, `"detail":"give a name"`},
		{"GET /slow", nil, 503, "too long"},
		{"GET /greet/" + strings.Repeat("a", 9000), nil, 414, "at most"},
		{"POST /form name=Ada", []string{"Sec-Fetch-Site", "same-origin"}, 303, ""},
		{"POST /form name=Ada", []string{"Sec-Fetch-Site", "cross-site"}, 403, "another site"},
		{"POST /form name=Ada", []string{"Origin", "https://other.example"}, 403, "another site"},
		{"POST /form name=" + strings.Repeat("a", 70_000), nil, 413, "at most 65536 bytes"},
	} {
		response := f.sendRequest(testCase.request, testCase.headers...)
		if response.Code != testCase.status || !strings.Contains(response.Body.String(), testCase.expected) {
			t.Errorf("%.60s: got status %d, expected %d with %s in\n%.2000s", testCase.request, response.Code, testCase.status, testCase.expected, response.Body)
		}

		if !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%.60s has no Content-Security-Policy", testCase.request)
		}
	}
}

func TestInternalErrorsAreHiddenAndLoggedWithoutURL(t *testing.T) {
	f := newFixture(t, 0)
	for _, request := range []string{"GET /panic/s3cret?key=s3cret", "GET /broken?key=s3cret"} {
		f.logBuffer.Reset()
		response := f.sendRequest(request)
		if response.Code != http.StatusInternalServerError || strings.Contains(response.Body.String(), "inner detail") {
			t.Errorf("%s: got %d %s, expected 500 without the cause", request, response.Code, response.Body)
		}

		if log := f.logBuffer.String(); !strings.Contains(log, "inner detail") || strings.Contains(log, "s3cret") {
			t.Errorf("%s: got log %q, expected the cause and no URL", request, log)
		}
	}
}

func TestRateLimitsApplyPerClientAndClass(t *testing.T) {
	f := newFixture(t, 60)
	countAllowed := func(request string, headers ...string) int {
		count := 0
		for count < 100 && f.sendRequest(request, headers...).Code != http.StatusTooManyRequests {
			count++
		}

		return count
	}

	for _, testCase := range []struct {
		name          string
		got, expected int
	}{
		{"read class", countAllowed("GET /wrong"), 60},
		{"forms have their own bucket", countAllowed("POST /form"), 6},
		{"X-Forwarded-For from a client is ignored", countAllowed("GET /wrong", "X-Forwarded-For", "198.51.100.1"), 0},
		{"same client behind a proxy", countAllowed("GET /wrong", "From", "10.0.0.1:9", "X-Forwarded-For", "198.51.100.1, 192.0.2.1, 10.0.0.2"), 0},
		{"another client behind the proxy", countAllowed("GET /wrong", "From", "10.0.0.1:9", "X-Forwarded-For", "198.51.100.1"), 60},
		{"IPv6", countAllowed("GET /wrong", "From", "[2001:db8::1]:9"), 60},
		{"same IPv6 /64", countAllowed("GET /wrong", "From", "[2001:db8::2]:9"), 0},
		{"site without a read limit", countAllowed("GET http://tee.example/wrong"), 100},
		{"form on a site without a read limit", countAllowed("POST http://tee.example/form"), 0},
	} {
		if testCase.got != testCase.expected {
			t.Errorf("%s: got %d allowed requests, expected %d", testCase.name, testCase.got, testCase.expected)
		}
	}

	response := f.sendRequest("POST /form")
	if got := response.Header().Get("Retry-After"); got != "10" {
		t.Errorf("got Retry-After %q, expected 10", got)
	}

	f.now = f.now.Add(5 * time.Second)
	if got := countAllowed("GET /wrong"); got != 5 {
		t.Errorf("got %d allowed requests after five seconds, expected 5", got)
	}
}

func TestStylesheetIsCompressedAndCachedByContentHash(t *testing.T) {
	f := newFixture(t, 0)
	page := f.sendRequest("GET /greet/Ada").Body.String()
	assetPath := regexp.MustCompile(`/assets/[0-9a-f]{12}-site\.css`).FindString(page)

	header := f.sendRequest("GET "+assetPath, "Accept-Encoding", "gzip").Header()
	if header.Get("Content-Encoding") != "gzip" ||
		!strings.Contains(header.Get("Cache-Control"), "immutable") ||
		!strings.HasPrefix(header.Get("Content-Type"), "text/css") {
		t.Errorf("%s: got headers %v, expected gzip, immutable and text/css", assetPath, header)
	}
}

func TestValidateFilesDetectsMissingMessage(t *testing.T) {
	for _, files := range []fs.FS{greetingFiles, os.DirFS(".")} {
		if err := httpx.ValidateFiles(files); err != nil {
			t.Error(err)
		}
	}

	invalidFiles := maps.Clone(greetingFiles)
	invalidFiles["parts/part.html"] = &fstest.MapFile{Data: []byte(`{{t "undefined"}}`)}

	if err := httpx.ValidateFiles(invalidFiles); err == nil || !strings.Contains(err.Error(), `"undefined"`) {
		t.Errorf("got %v, expected an error that names the message ID", err)
	}
}
