package botidentity_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// newProfileFixture returns a service whose Profile job has requested target from shop.example.
func newProfileFixture(t *testing.T, target string) *fixture {
	database := storetest.NewSQLite(t)
	f := newFixture(t, database)

	web := fakeweb.NewInMemory()
	defer web.Close()

	site := web.AddSite("shop.example", fakeweb.HTML("Tea"))
	client := fetchtest.NewClient(t, database.Open(t), web, fetchtest.DisableRateLimits)

	session := client.OpenSession(policy.Default().Profile, "shop.example", fetch.SessionOptions{RedactURL: extract.RedactURL})
	defer session.Close()

	pageURL, err := url.Parse("https://shop.example" + target)
	f.requireNoError(err)

	_, err = session.Get(t.Context(), pageURL, policy.HTML)
	f.requireNoError(err)

	f.request = site.Requests()[1] // follows robots.txt
	f.sentAt = f.Clock.Now()

	return f
}

func TestVerifyRequestMatchesRedactedProfilePath(t *testing.T) {
	const target = "/pages/%C3%BCber-erika-2?lang=de"

	f := newProfileFixture(t, target)
	f.clockOffset = day

	formatLine := func(target string) string {
		return strings.Replace(f.formatLogLine("192.0.2.7", 0), "/tea?page=2", target, 1)
	}

	f.assertVerdict(formatLine(target), "shop.example", "ours logged path_redacted")
	f.assertVerdict("GET "+target+" HTTP/1.1\n"+f.formatHeaders(), "shop.example", "ours signature_valid logged path_redacted compare_time")

	f.assertVerdict(formatLine("/admin/erika-2"), "shop.example", "not_ours not_logged")
	f.assertVerdict(formatLine("/pages/a/erika-2"), "shop.example", "not_ours not_logged")
	f.assertVerdict("GET /admin HTTP/1.1\n"+f.formatHeaders(), "shop.example", "cannot_tell signature_valid logged other_request")
}

func TestVerifyRequestDoesNotConfirmChangedUserAgent(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	userAgent := f.request.Header.Get("User-Agent")

	for _, changed := range []string{
		"curl/8",
		userAgent + " scanner",
		strings.Replace(userAgent, "-Catalog", "-Check", 1),
		strings.Replace(userAgent, "Shopwren", "Other", 1),
		strings.Replace(userAgent, "-Catalog/", "-Catalog/99", 1),
		strings.Replace(userAgent, "; +", "; +https://other.example/", 1),
	} {
		headers := strings.Replace(f.formatHeaders(), userAgent, changed, 1)
		f.assertVerdict(headers, "shop.example", "cannot_tell signature_valid logged changed_agent")
	}

	line := strings.Replace(f.formatLogLine("192.0.2.7", 0), userAgent, userAgent+" scanner", 1)
	f.assertVerdict(line, "shop.example", "cannot_tell logged changed_agent")

	withoutUserAgent := strings.Replace(f.formatHeaders(), "User-Agent", "Other", 1)
	f.assertVerdict(withoutUserAgent, "shop.example", "ours signature_valid logged compare_time")
}

func TestVerifyRequestConfirmsUserAgentOfEarlierVersion(t *testing.T) {
	database := storetest.NewSQLite(t)
	f := newFixture(t, database)

	web := fakeweb.NewInMemory()
	defer web.Close()

	f.Client = fetchtest.NewClient(t, database.Open(t), web, func(options *fetch.Options) { options.Version = "10.0.0" })
	f.assertVerdict(f.formatHeaders(), "shop.example", "ours signature_valid logged compare_time")
}
