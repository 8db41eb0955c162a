package fakeweb_test

import (
	"crypto/rand"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

// A requestStep is a request that complies with the crawl policy, except as its fields specify.
type requestStep struct {
	delay         time.Duration
	url           string
	modifyRequest func(*http.Request)
}

func (s requestStep) sendRequest(t *testing.T, web *fakeweb.Web) {
	time.Sleep(s.delay)
	request, _ := http.NewRequest(http.MethodGet, "https://"+s.url, nil)
	request.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Shopwren-Catalog/1.0; +https://bot.example/bot)")
	request.Header.Set("Signature", "sig1=:"+rand.Text()+":")
	request.Header.Set("Signature-Input", `sig1=("@authority");tag="web-bot-auth"`)

	if s.modifyRequest != nil {
		s.modifyRequest(request)
	}

	response, err := web.Client().Transport.RoundTrip(request)
	if err != nil {
		t.Error(err)
		return
	}

	_ = response.Body.Close()
}

func withRequestHeader(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

func TestPolicyCheckerReportsExactViolations(t *testing.T) {
	const second = time.Second
	rules := fakeweb.Text("User-agent: *\nDisallow: /\n\nUser-agent: shopwren\nDisallow: /cart\nAllow: /cart/*.png$\n")
	asProofJob := withRequestHeader("User-Agent", "Mozilla/5.0 (compatible; Shopwren-Proof/1.0; +https://b.example/bot)")
	withFixedSignature := withRequestHeader("Signature", "x")

	for name, test := range map[string]struct {
		robots       http.Handler
		steps        []requestStep
		expectedRule fakeweb.PolicyRule
	}{
		"compliant": {
			robots: rules,
			steps:  []requestStep{{second, "a.example/", nil}, {second, "a.example/cart/a.png", nil}},
		},
		"POST method": {
			robots:       rules,
			steps:        []requestStep{{second, "a.example/", func(r *http.Request) { r.Method = http.MethodPost }}},
			expectedRule: fakeweb.OnlyGET,
		},
		"cookie": {
			robots:       rules,
			steps:        []requestStep{{second, "a.example/", withRequestHeader("Cookie", "a=b")}},
			expectedRule: fakeweb.NoCookies,
		},
		"browser User-Agent": {
			robots:       fakeweb.Text(""),
			steps:        []requestStep{{second, "a.example/", withRequestHeader("User-Agent", "Mozilla/5.0")}},
			expectedRule: fakeweb.ValidUserAgent,
		},
		"missing signature": {
			robots:       rules,
			steps:        []requestStep{{second, "a.example/", withRequestHeader("Signature", "")}},
			expectedRule: fakeweb.UniqueSignature,
		},
		"reused signature": {
			robots:       rules,
			steps:        []requestStep{{second, "a.example/", withFixedSignature}, {second, "a.example/", withFixedSignature}},
			expectedRule: fakeweb.UniqueSignature,
		},
		"other host": {
			robots:       rules,
			steps:        []requestStep{{second, "www.a.example/", nil}},
			expectedRule: fakeweb.RobotsFirst,
		},
		"proof job": {
			robots: rules,
			steps:  []requestStep{{second, "www.a.example/.well-known/x", asProofJob}},
		},
		"expired robots.txt": {
			robots:       rules,
			steps:        []requestStep{{25 * time.Hour, "a.example/", nil}},
			expectedRule: fakeweb.RobotsFirst,
		},
		"disallowed path": {
			robots:       rules,
			steps:        []requestStep{{second, "a.example/cart", nil}},
			expectedRule: fakeweb.RobotsObeyed,
		},
		"robots.txt server error": {
			robots:       fakeweb.Status(503),
			steps:        []requestStep{{second, "a.example/", nil}},
			expectedRule: fakeweb.RobotsObeyed,
		},
		"robots.txt redirect": {
			robots:       fakeweb.Redirect("/rules"),
			steps:        []requestStep{{second, "a.example/rules", nil}, {second, "a.example/cart", nil}},
			expectedRule: fakeweb.RobotsObeyed,
		},
		"short delay on www alias": {
			robots:       rules,
			steps:        []requestStep{{second - 1, "www.a.example/robots.txt", nil}},
			expectedRule: fakeweb.RequestDelayObeyed,
		},
		"Crawl-delay ignored": {
			robots:       fakeweb.Text("User-agent: *\nCrawl-delay: 2.5"),
			steps:        []requestStep{{2 * second, "a.example/", nil}},
			expectedRule: fakeweb.RequestDelayObeyed,
		},
		"Retry-After obeyed": {
			robots: rules,
			steps:  []requestStep{{second, "a.example/busy", nil}, {9 * second, "a.example/", nil}},
		},
		"Retry-After ignored": {
			robots:       rules,
			steps:        []requestStep{{second, "a.example/busy", nil}, {8 * second, "a.example/", nil}},
			expectedRule: fakeweb.RetryAfterObeyed,
		},
		"default backoff ignored": {
			robots:       rules,
			steps:        []requestStep{{second, "a.example/rejected", nil}, {59 * second, "a.example/", nil}},
			expectedRule: fakeweb.RetryAfterObeyed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			runInMemory(t, func(t *testing.T, web *fakeweb.Web) {
				web.AddSite("a.example", fakeweb.Pages{
					"/robots.txt": test.robots,
					"/rules":      rules,
					"/busy":       fakeweb.Throttle("9.0"),
					"/rejected":   fakeweb.Status(430),
				}, fakeweb.WithWWW())

				for _, step := range append([]requestStep{{url: "a.example/robots.txt"}}, test.steps...) {
					step.sendRequest(t, web)
				}

				violations := web.FindViolations()

				var actualRules fakeweb.PolicyRule
				for _, violation := range violations {
					actualRules += violation.Rule
				}

				if actualRules != test.expectedRule {
					t.Errorf("got violations %v, expected rule %q", violations, test.expectedRule)
				}
			})
		})
	}
}

func TestPolicyCheckerDetectsConcurrentRequests(t *testing.T) {
	runInMemory(t, func(t *testing.T, web *fakeweb.Web) {
		web.AddSite("a.example", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Minute) }))

		go requestStep{url: "a.example/robots.txt"}.sendRequest(t, web)
		requestStep{delay: 5 * time.Second, url: "a.example/robots.txt"}.sendRequest(t, web)

		violations := web.FindViolations()
		isOverlap := func(violation fakeweb.Violation) bool { return violation.Rule == fakeweb.NoConcurrentRequests }

		if !slices.ContainsFunc(violations, isOverlap) {
			t.Errorf("got violations %v, expected rule %q", violations, fakeweb.NoConcurrentRequests)
		}
	})
}
