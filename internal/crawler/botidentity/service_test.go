package botidentity_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

const day = 24 * time.Hour

type fixture struct {
	*botidentity.Service
	t           *testing.T
	repository  *crawlerstore.Repository
	clockOffset time.Duration

	request fakeweb.Request // as the shop received it
	sentAt  time.Time
}

func (f *fixture) requireNoError(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// newFixture returns a service whose crawler has requested one page from www.shop.example.
func newFixture(t *testing.T, database storetest.Database) *fixture {
	web := fakeweb.NewInMemory()
	defer web.Close()

	f := &fixture{t: t}
	database.Clock = func() time.Time { return time.Now().Add(f.clockOffset) }
	repositories := database.Open(t)

	f.repository = repositories.Crawler
	f.Service = &botidentity.Service{
		Store:  repositories.Crawler,
		Clock:  repositories.DB,
		Client: fetchtest.NewClient(t, repositories, web, fetchtest.DisableRateLimits),
		Config: new(config.Default()),
	}

	site := web.AddSite("www.shop.example", fakeweb.HTML("Tea"))

	session := f.Client.OpenSession(policy.Default().Catalog, "shop.example", fetch.SessionOptions{})
	defer session.Close()

	pageURL := &url.URL{Scheme: "https", Host: "www.shop.example", Path: "/tea", RawQuery: "page=2"}
	_, err := session.Get(t.Context(), pageURL, policy.HTML)
	f.requireNoError(err)

	f.request = site.Requests()[1] // follows robots.txt
	f.sentAt = f.Clock.Now()

	return f
}

func (f *fixture) formatHeaders() string {
	var text strings.Builder
	f.requireNoError(f.request.Header.Write(&text))

	return text.String()
}

// formatLogLine returns the request as an access log line from ip, with its time shifted by offset.
func (f *fixture) formatLogLine(ip string, offset time.Duration) string {
	serverZone := time.FixedZone("", 3*3600)
	timestamp := f.sentAt.Add(offset).In(serverZone).Format("02/Jan/2006:15:04:05 -0700")

	return fmt.Sprintf(`%s - - [%s] "GET /tea?page=2 HTTP/1.1" 200 3 "-" %q`, ip, timestamp, f.request.Header.Get("User-Agent"))
}

// assertVerdict verifies input for site, which may be empty. The verdict and the reason IDs are separated by spaces in expected.
func (f *fixture) assertVerdict(input, site, expected string) {
	f.t.Helper()

	request, err := botidentity.ParseObservedRequest(input)
	f.requireNoError(err)

	if site != "" {
		request.Site, err = model.ParseShopURL(site)
		f.requireNoError(err)
	}

	result, err := f.VerifyRequest(f.t.Context(), request)
	f.requireNoError(err)

	got := string(result.Verdict)
	for _, reason := range result.Reasons {
		got += " " + reason.ID

		translation := reason.Localize(locale.Lookup("tr"))
		if strings.Contains(translation, "<no value>") || strings.HasPrefix(translation, "reason.") {
			f.t.Errorf("reason %s: got incomplete translation %q", reason.ID, translation)
		}
	}

	if got != expected {
		f.t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestVerifyRequestByHeaders(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	headers := f.formatHeaders()

	const verified = "ours signature_valid logged compare_time"

	f.assertVerdict(headers, "shop.example", verified)
	f.assertVerdict("GET /tea?page=2 HTTP/1.1\nHost: WWW.shop.example:443\n"+headers, "", verified)
	f.assertVerdict(":authority: www.shop.example\n"+strings.ReplaceAll(headers, ";keyid", "\n   ;keyid"), "", verified)
	f.assertVerdict("> "+strings.ReplaceAll(headers, "\r\n", "\n> "), "https://shop.example/x", verified)

	f.assertVerdict(headers, "", "cannot_tell site_missing no_evidence")
	f.assertVerdict(headers, "other.example", "not_ours signature_false")
	f.assertVerdict(strings.Replace(headers, "created=1", "created=2", 1), "shop.example", "not_ours signature_false")
	f.assertVerdict(strings.Replace(headers, `keyid="`, `keyid="x`, 1), "shop.example", "not_ours foreign_key")
	f.assertVerdict(strings.Replace(headers, "Signature-Agent", "Other", 1), "shop.example", "cannot_tell signature_damaged no_evidence")
	f.assertVerdict("GET /admin HTTP/1.1\n"+headers, "shop.example", "cannot_tell signature_valid logged other_request")
	f.assertVerdict("User-Agent: "+f.request.Header.Get("User-Agent"), "shop.example", "cannot_tell no_evidence")
	f.assertVerdict("User-Agent: curl/8", "", "not_ours other_agent")
}

func TestVerifyRequestByLogLine(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.clockOffset = day
	line := f.formatLogLine("192.0.2.7", 0)

	f.assertVerdict(line, "shop.example", "ours logged")
	f.assertVerdict("www.shop.example:443 "+f.formatLogLine("2001:db8::1", time.Minute), "", "ours logged")
	f.assertVerdict(strings.Replace(line, "?page=2", "", 1), "shop.example", "ours logged")
	f.assertVerdict(line, "", "cannot_tell site_missing_for_log no_addresses no_evidence")
	f.assertVerdict(line, "other.example", "not_ours not_logged")
	f.assertVerdict(strings.Replace(line, "page=2", "page=3", 1), "shop.example", "not_ours not_logged")
	f.assertVerdict(strings.Replace(line, "-Catalog", "-Check", 1), "shop.example", "not_ours not_logged")
	f.assertVerdict(strings.Replace(line, "GET", "POST", 1), "shop.example", "not_ours other_method")
	f.assertVerdict(f.formatLogLine("192.0.2.7", 10*time.Minute), "shop.example", "cannot_tell logged other_time")
	f.assertVerdict(f.formatLogLine("192.0.2.7", time.Hour), "shop.example", "not_ours not_logged")

	f.requireNoError(f.repository.PruneRequests(t.Context(), f.Clock.Now().Add(-30*day)))
	f.assertVerdict(f.formatLogLine("192.0.2.7", -40*day), "shop.example", "cannot_tell log_expired no_addresses no_evidence")
	f.assertVerdict(f.formatLogLine("192.0.2.7", 2*day), "shop.example", "cannot_tell in_future no_addresses no_evidence")

	var signatureFields string
	for _, name := range []string{"Signature", "Signature-Input", "Signature-Agent"} {
		signatureFields += ` "` + strings.ReplaceAll(f.request.Header.Get(name), `"`, `\x22`) + `"`
	}

	f.assertVerdict(line+signatureFields, "shop.example", "ours signature_valid logged")
	f.assertVerdict(f.formatLogLine("192.0.2.7", time.Hour)+signatureFields, "shop.example", "cannot_tell signature_valid logged other_time")

	caddyLine, err := json.Marshal(map[string]any{
		"ts": float64(f.sentAt.UnixMilli()) / 1000,
		"request": map[string]any{
			"remote_ip": "192.0.2.7",
			"method":    "GET",
			"host":      "www.shop.example",
			"uri":       "/tea?page=2",
			"headers":   f.request.Header,
		},
	})

	f.requireNoError(err)
	f.assertVerdict(string(caddyLine), "", "ours signature_valid logged")

	const cloudflareFormat = `{"ClientRequestHost":"shop.example","ClientRequestURI":"/tea?page=2","EdgeStartTimestamp":%d}`
	f.assertVerdict(fmt.Sprintf(cloudflareFormat, f.sentAt.UnixNano()), "", "ours logged")
}

func TestVerifyRequestByIP(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.assertVerdict("192.0.2.7", "", "cannot_tell no_addresses no_evidence")

	f.Config.Bot.IPRanges = []string{"192.0.2.0/28"}
	f.assertVerdict(" ::ffff:192.0.2.7\n", "", "ours address_listed")
	f.assertVerdict("198.51.100.1:4711", "", "not_ours address_unlisted")
	f.assertVerdict("10.0.0.1", "", "cannot_tell address_inner no_evidence")
	f.assertVerdict(f.formatLogLine("10.0.0.1", 0), "shop.example", "ours logged")
	f.assertVerdict(f.formatLogLine("198.51.100.1", 0), "shop.example", "cannot_tell logged address_unlisted")
	f.assertVerdict(f.formatLogLine("192.0.2.7", -time.Hour), "shop.example", "cannot_tell not_logged address_listed")
}

func (f *fixture) assertKeyStates(expectedStates string, expectedPublishedCount int) {
	f.t.Helper()

	keys, err := f.ListKeys(f.t.Context())
	f.requireNoError(err)

	clientKeys, err := f.Client.LoadKeys(f.t.Context())
	f.requireNoError(err)

	var states []botidentity.KeyState
	for _, key := range keys {
		states = append(states, key.State)

		isUsedByClient := key.ID() == clientKeys.Signing.ID()
		if isUsedByClient != (key.State == botidentity.KeySigning) {
			f.t.Errorf("key in state %s: used by the client: %t", key.State, isUsedByClient)
		}
	}

	if fmt.Sprint(states) != expectedStates || len(clientKeys.Published) != expectedPublishedCount {
		f.t.Errorf("got %v with %d published, expected %s with %d", states, len(clientKeys.Published), expectedStates, expectedPublishedCount)
	}
}

func TestKeyRotationUpdatesStatesAndKeepsOldRequestsVerifiable(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)

		f.requireNoError(f.RotateKey(t.Context()))
		f.assertKeyStates("[signing announced]", 2)

		f.clockOffset = day + time.Hour
		f.assertKeyStates("[leaving signing]", 2)

		f.clockOffset = 400 * day
		f.assertKeyStates("[retired signing]", 1)
		f.assertVerdict(f.formatHeaders(), "shop.example", "ours signature_valid logged compare_time")

		f.requireNoError(f.repository.PruneRequests(t.Context(), f.Clock.Now()))
		f.assertVerdict(f.formatHeaders(), "shop.example", "ours signature_valid compare_time")

		f.requireNoError(f.RotateKey(t.Context()))
		f.requireNoError(f.ReplaceKeys(t.Context()))
		f.assertKeyStates("[withdrawn withdrawn withdrawn signing]", 1)
		f.assertVerdict(f.formatHeaders(), "shop.example", "cannot_tell signature_valid key_withdrawn")
	})
}

func FuzzParseObservedRequest(f *testing.F) {
	f.Add("GET / HTTP/1.1\nHost: a.example\nSignature-Input: sig1=()\n ;tag=\"x\"")
	f.Add(`a.example:443 192.0.2.7 - - [01/Jun/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 3 "-" "x" "sig1=:AA==:"`)
	f.Add(`{"ts":1780000000.5,"request":{"uri":"/","headers":{"User-Agent":["x"]}}}`)

	f.Fuzz(func(t *testing.T, text string) {
		request, err := botidentity.ParseObservedRequest(text)
		if err == nil && request.Target != "" && request.Target[0] != '/' {
			t.Errorf("got target %q, expected a leading slash", request.Target)
		}
	})
}
