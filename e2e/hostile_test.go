//go:build long && linux

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/fakeweb/hostile"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

var controlCharacterPattern = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// waitForCleanExit requires exit status 0 or 1, and output without control characters. It returns standard output.
func (f *fixture) waitForCleanExit(p *process) string {
	f.Helper()

	err := p.Wait()
	commandLine := strings.Join(p.Args[len(f.wrapper)+1:], " ")

	status := p.ProcessState.ExitCode()
	if status != 0 && status != 1 {
		f.Fatalf("%.200s: got %v, expected exit status 0 or 1\n%.2000s", commandLine, err, &p.stderr)
	}

	for line := range strings.Lines(p.getCombinedOutput()) {
		if controlCharacterPattern.MatchString(line) {
			f.Errorf("%.200s printed a control character: %.600q", commandLine, line)
		}
	}

	if f.wrapper != nil {
		// A child inherits its parent's ru_maxrss, so this is an upper bound.
		peakMiB := p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		cpuTime := p.ProcessState.UserTime() + p.ProcessState.SystemTime()
		f.Logf("%s used at most %d MiB, and %s of CPU time", f.Name(), peakMiB, cpuTime)
	}

	return p.stdout.String()
}

// platformFunc returns the handler that serves a shop as one platform does.
type platformFunc func(*storefront.Shop) http.Handler

func newShopifyHandler(shop *storefront.Shop) http.Handler {
	return storefront.NewShopify(shop)
}

func newWooCommerceHandler(shop *storefront.Shop) http.Handler {
	return storefront.NewWooCommerce(shop)
}

func newMagentoHandler(*storefront.Shop) http.Handler {
	return fakeweb.Pages{"/": fakeweb.HTML(`<script type="text/x-magento-init">{}</script>`)}
}

// endpoint is the path of a shop whose response a test replaces.
type endpoint struct {
	path     string
	platform platformFunc
}

// addHostileSite serves a shop with one product as name.test, with handler at target.
func (f *fixture) addHostileSite(name string, target endpoint, handler http.Handler) *fakeweb.Site {
	product := storefront.NewSimpleProduct(1, "Poster", 500)
	product.Images = []string{"/poster.png"}

	info := storefront.Info{Name: "Odd Goods", Footer: `<a href="/impressum">Impressum</a>`}
	shop := storefront.New(info, product)

	site := f.web.AddSite(name+".test", target.platform(shop))
	site.Override(target.path, handler)

	return site
}

// addHostileSites adds a site for each combination of hostile handler and endpoint, such as "bomb-at-home.test".
// It returns their URLs.
func (f *fixture) addHostileSites(endpoints map[string]endpoint) []string {
	var siteURLs []string

	for handlerName, handler := range hostile.NewHandlers() {
		for endpointName, target := range endpoints {
			site := f.addHostileSite(handlerName+"-at-"+endpointName, target, handler)
			siteURLs = append(siteURLs, site.URL())
		}
	}

	return siteURLs
}

// runOnSites runs a command on siteURLs under the memory limit, and requires one result per site.
func runOnSites[Result any](f *fixture, siteURLs []string, args ...string) []Result {
	f.Helper()

	f.limitMemory()
	p := f.startOnSites(siteURLs, args...)

	return collectResults[Result](f, p, len(siteURLs))
}

func (f *fixture) startOnSites(siteURLs []string, args ...string) *process {
	listPath := f.writeFile("list.txt", strings.Join(siteURLs, "\n"))
	return f.start(append(args, "--json", "--from", listPath)...)
}

func collectResults[Result any](f *fixture, p *process, expectedCount int) []Result {
	f.Helper()

	output := f.waitForCleanExit(p)

	results := decodeJSONLines[Result](f, output)
	if len(results) != expectedCount {
		f.Errorf("got %d results, expected %d\n%s", len(results), expectedCount, &p.stderr)
	}

	return results
}

func TestCrawlCompletesGoodShopsAmongHostileOnes(t *testing.T) {
	t.Parallel()

	const (
		goodShopCount   = 100
		productsPerShop = 300
	)

	f := newFixture(t)
	siteURLs := f.addHostileSites(map[string]endpoint{
		"robots":      {"/robots.txt", newShopifyHandler},
		"home":        {"/", newShopifyHandler},
		"shopify":     {"/products.json", newShopifyHandler},
		"woocommerce": {"/wp-json/wc/*", newWooCommerceHandler},
		"magento":     {"/graphql", newMagentoHandler},
		"sitemap":     {"/sitemap.xml", storefront.NewPlain},
		"page":        {"/shop/*", storefront.NewPlain},
	})

	for name, handler := range hostile.NewHandlers() {
		site := f.addHostileSite(name+"-at-feed", endpoint{path: "/feed.xml", platform: storefront.NewPlain}, handler)
		f.run(0, "add", site.URL())
		f.run(0, "set", site.Host, "--feed", site.URL()+"/feed.xml")
		siteURLs = append(siteURLs, site.URL())
	}

	for name, handler := range hostile.NewShops() {
		site := f.web.AddSite(name+".test", handler)
		siteURLs = append(siteURLs, site.URL())
	}

	if len(siteURLs) < goodShopCount {
		t.Fatalf("got %d hostile sites, expected at least %d", len(siteURLs), goodShopCount)
	}

	for i := range goodShopCount {
		newShop := bulk.NewShopify
		if i%2 == 1 {
			newShop = bulk.NewWooCommerce
		}

		site := f.web.AddSite(fmt.Sprintf("good%d.test", i), newShop(uint64(i), productsPerShop))
		siteURLs = append(siteURLs, site.URL())
	}

	for _, result := range runOnSites[crawlResult](f, siteURLs, "crawl") {
		isGoodShop := strings.HasPrefix(result.Shop, "good")
		isComplete := result.Outcome == "complete"

		if isGoodShop && (!isComplete || result.ProductCount != productsPerShop) {
			t.Errorf("got %+v, expected a complete crawl of %d products", result, productsPerShop)
		}

		if !isGoodShop && result.Reason == "" && (!isComplete || result.ProductCount != 1) {
			t.Errorf("got %+v, expected a reason or a complete crawl of 1 product", result)
		}
	}
}

func TestDetailCrawlToleratesHostilePagesAndImages(t *testing.T) {
	t.Parallel()

	type detailCrawlResult struct {
		crawlResult
		Details struct {
			ImageCount int `json:"pictures"`
			Reason     string
		}
	}

	f := newFixture(t)
	siteURLs := f.addHostileSites(map[string]endpoint{
		"page":  {"/products/*", newShopifyHandler},
		"image": {"/poster.png", newShopifyHandler},
	})

	for _, result := range runOnSites[detailCrawlResult](f, siteURLs, "crawl", "--details") {
		expectedReason := "/products/"
		if strings.HasPrefix(result.Shop, "challenge") {
			expectedReason = "bot check"
		} else if strings.Contains(result.Shop, "-at-image") {
			expectedReason = "/poster.png"
		}

		if result.Outcome != "complete" || result.Details.ImageCount != 0 || !strings.Contains(result.Details.Reason, expectedReason) {
			t.Errorf("got %+v, expected a complete crawl without images and a reason with %q", result, expectedReason)
		}
	}
}

func TestAssessToleratesHostileSites(t *testing.T) {
	t.Parallel()

	type assessment struct {
		Domain  string
		State   string
		IsShop  bool `json:"is_shop"`
		Signals []struct{ Evidence string }
	}

	f := newFixture(t)
	siteURLs := f.addHostileSites(map[string]endpoint{
		"robots": {"/robots.txt", newShopifyHandler},
		"home":   {"/", newShopifyHandler},
		"notice": {"/impressum", newShopifyHandler},
		"icon":   {"/favicon.ico", newShopifyHandler},
	})

	for _, result := range runOnSites[assessment](f, siteURLs, "assess") {
		hasValidHomePage := strings.Contains(result.Domain, "-at-notice") || strings.Contains(result.Domain, "-at-icon")
		if hasValidHomePage && !result.IsShop {
			t.Errorf("got %+v, expected a shop", result)
		}

		hasEvidence := len(result.Signals) > 0 && result.Signals[0].Evidence != ""
		if result.State != "read" && !hasEvidence {
			t.Errorf("got %+v, expected evidence for the state", result)
		}
	}
}

func TestCheckToleratesHostileSites(t *testing.T) {
	t.Parallel()

	type report struct {
		Domain string
		Checks []struct{ ID, Status, Evidence string }
	}

	f := newFixture(t)
	siteURLs := f.addHostileSites(map[string]endpoint{
		"robots":   {"/robots.txt", newShopifyHandler},
		"home":     {"/", newShopifyHandler},
		"sitemap":  {"/sitemap.xml", newShopifyHandler},
		"llms":     {"/llms.txt", newShopifyHandler},
		"security": {"/.well-known/security.txt", newShopifyHandler},
	})

	checkIDByEndpoint := map[string]string{
		"robots":   "robots",
		"home":     "structured_data",
		"sitemap":  "sitemap",
		"llms":     "llms_txt",
		"security": "security_txt",
	}

	for _, result := range runOnSites[report](f, siteURLs, "check") {
		_, endpointName, _ := strings.Cut(strings.TrimSuffix(result.Domain, ".test"), "-at-")

		// The check does not follow a sitemap index, so it does not detect a loop.
		mayPass := result.Domain == "sitemap-loop-at-sitemap.test"

		for _, finding := range result.Checks {
			if finding.ID != checkIDByEndpoint[endpointName] {
				continue
			}

			if finding.Evidence == "" || (finding.Status == "pass" && !mayPass) {
				t.Errorf("%s: got %+v, expected evidence and a status other than pass", result.Domain, finding)
			}
		}
	}
}

func TestOwnershipVerificationToleratesHostileSites(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.limitMemory()

	server, baseURL := f.startServer("--rate-limit", "0")
	origins := f.addHostileSites(map[string]endpoint{"proof": {"/.well-known/*", newShopifyHandler}})

	for _, origin := range origins {
		f.sendRequest(http.MethodPost, baseURL+"/catalog/optout", fmt.Sprintf(`{"origin": %q}`, origin))

		finishRequest := fmt.Sprintf(`{"origin": %q, "method": "file"}`, origin)
		response, body := f.sendRequest(http.MethodPost, baseURL+"/catalog/optout/finish", finishRequest)

		if response.StatusCode/100 != 4 || !strings.Contains(body, "looked for") || controlCharacterPattern.MatchString(body) {
			t.Errorf("%s: got %s and %q, expected a 4xx status and a printable explanation", origin, response.Status, body)
		}
	}

	f.sendSIGTERM(server)
	f.waitForCleanExit(server)
}

func TestProfileDiscoveryToleratesHostileSites(t *testing.T) {
	t.Parallel()

	type discoveryStatus struct{ State, Problem string }

	f := newFixture(t)
	pathByEndpoint := map[string]string{"home": "/", "page": "/impressum", "sitemap": "/sitemap.xml"}
	tokenByHost := map[string]string{}

	for handlerName, handler := range hostile.NewHandlers() {
		for endpointName, path := range pathByEndpoint {
			site := f.addHostileSite(handlerName+"-at-"+endpointName, endpoint{path: path, platform: newShopifyHandler}, handler)
			f.run(0, "add", site.URL())
			tokenByHost[site.Host] = f.claimDomain(site.Host)
		}
	}

	f.limitMemory()
	server, baseURL := f.startServer("--rate-limit", "0", "--no-crawl")

	for host, token := range tokenByHost {
		f.sendRequest(http.MethodPost, baseURL+"/api/v1/shops/"+host+"/profile/discover", "", "Authorization", "Bearer "+token)
	}

	unreadableHostPattern := regexp.MustCompile(`^(bomb|endless|trickle|deep-html|redirect-loop|challenge)-at-(home|page)`)

	for host, token := range tokenByHost {
		var status discoveryStatus

		f.waitUntil("the profile discovery of "+host+" is done", func() bool {
			statusURL := baseURL + "/api/v1/shops/" + host + "/profile/suggestions"
			_, body := f.sendRequest(http.MethodGet, statusURL, "", "Authorization", "Bearer "+token)
			status = decodeJSON[discoveryStatus](t, []byte(body))

			return status.State == "done"
		})

		if unreadableHostPattern.MatchString(host) && !strings.Contains(status.Problem, host) {
			t.Errorf("%s: got %+v, expected a problem that names the host", host, status)
		}

		if len(f.web.Site(host).Requests()) == 0 {
			t.Errorf("%s received no request: %+v", host, status)
		}
	}

	f.sendSIGTERM(server)
	f.waitForCleanExit(server)
}
