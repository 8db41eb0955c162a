package fakeweb

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
)

// A PolicyRule is a crawl policy rule whose violation can be detected in a request log.
type PolicyRule string

// The rules that are checked. The log does not reveal rate limit groups, opt-outs or session boundaries.
const (
	OnlyGET              PolicyRule = "GET only"
	NoCookies            PolicyRule = "no cookies"
	ValidUserAgent       PolicyRule = "User-Agent"
	UniqueSignature      PolicyRule = "fresh signature"
	RobotsFirst          PolicyRule = "robots.txt first"
	RobotsObeyed         PolicyRule = "robots.txt obeyed"
	NoConcurrentRequests PolicyRule = "one request at a time"
	RequestDelayObeyed   PolicyRule = "request delay"
	RetryAfterObeyed     PolicyRule = "Retry-After"
)

const (
	robotsTTL              = 24 * time.Hour
	maxCrawlDelay          = 300 * time.Second
	defaultRetryAfter      = time.Minute
	maxRetryAfter          = 24 * time.Hour
	statusShopifyRejection = 430
)

var userAgentPattern = regexp.MustCompile(
	`^Mozilla/5\.0 \(compatible; ([^\s/;]+)-(Catalog|Assess|Check|Profile|Proof)/[^\s;]+; \+(?:https?://\S+/bot|mailto:\S*)\)$`)

// A Violation is a request that violated a [PolicyRule].
type Violation struct {
	Rule    PolicyRule
	Request Request
	Detail  string
}

func (v Violation) String() string {
	startedAt := v.Request.StartedAt.UTC().Format(time.RFC3339Nano)
	return fmt.Sprintf("%s: %s at %s: %s", v.Rule, v.Request.URL(), startedAt, v.Detail)
}

// FindViolations checks the whole request log, with the policy's minimum request delay of one second.
func (w *Web) FindViolations() []Violation { return w.Requests().FindViolations(time.Second) }

// FindViolations checks a log that starts with the crawler's first request. minRequestDelay is the minimum delay
// between two requests to one registrable domain.
func (l Log) FindViolations(minRequestDelay time.Duration) []Violation {
	checker := policyChecker{
		minRequestDelay: minRequestDelay,
		seenSignatures:  map[string]bool{},
		sites:           map[string]*siteRecord{},
		robots:          map[string]robotsRecord{},
		robotsRedirects: map[string]string{},
	}

	for _, request := range l {
		checker.request = request
		agents, job := checker.checkIdentity()
		crawlDelay := checker.checkRobots(agents, job)
		checker.checkRequestDelay(crawlDelay)
	}

	return checker.violations
}

type policyChecker struct {
	minRequestDelay time.Duration
	request         Request
	violations      []Violation
	seenSignatures  map[string]bool
	sites           map[string]*siteRecord
	robots          map[string]robotsRecord
	// robotsRedirects maps the target (host and path) of a robots.txt redirect to the originally requested host.
	robotsRedirects map[string]string
}

type siteRecord struct{ lastRequestEndedAt, backoffUntil time.Time }

type robotsRecord struct {
	fetchedAt time.Time
	status    int
	groups    robotsGroups
}

func (c *policyChecker) reportViolation(rule PolicyRule, format string, values ...any) {
	violation := Violation{Rule: rule, Request: c.request, Detail: fmt.Sprintf(format, values...)}
	c.violations = append(c.violations, violation)
}

// checkSignature expects a fresh signature if the User-Agent has a public URL, and none otherwise.
func (c *policyChecker) checkSignature() {
	header := c.request.Header
	signature := header.Get("Signature")

	switch {
	case strings.Contains(header.Get("User-Agent"), "+mailto:"):
		if signature != "" {
			c.reportViolation(UniqueSignature, "signed without a public URL")
		}
	case signature == "" || !strings.Contains(header.Get("Signature-Input"), `tag="web-bot-auth"`):
		c.reportViolation(UniqueSignature, "missing Web Bot Auth signature")
	case c.seenSignatures[signature]:
		c.reportViolation(UniqueSignature, "signature was reused")
	}

	c.seenSignatures[signature] = true
}

// checkIdentity checks the method, cookies, signature and User-Agent of the request. It returns the robots.txt tokens
// that apply to the request, most specific first, and the job named in the User-Agent.
func (c *policyChecker) checkIdentity() (agents []string, job string) {
	header := c.request.Header
	if c.request.Method != http.MethodGet {
		c.reportViolation(OnlyGET, "method is %s", c.request.Method)
	}

	if cookie := header.Get("Cookie"); cookie != "" {
		c.reportViolation(NoCookies, "Cookie header is %q", cookie)
	}

	c.checkSignature()

	match := userAgentPattern.FindStringSubmatch(header.Get("User-Agent"))
	if match == nil {
		c.reportViolation(ValidUserAgent, "invalid User-Agent %q", header.Get("User-Agent"))
		return []string{"*"}, ""
	}

	botName := match[1]
	job = match[2]
	if job == "Profile" {
		return []string{botName + "-Profile", botName + "-Check", botName, "*"}, job
	}

	return []string{botName + "-" + job, botName, "*"}, job
}

// checkRobots checks the request against the host's robots.txt, and returns the Crawl-delay that applies to it.
func (c *policyChecker) checkRobots(agents []string, job string) time.Duration {
	isRobotsRequest := c.recordRobotsResponse()
	if isRobotsRequest || job == "Proof" {
		return 0
	}

	record, isFetched := c.robots[c.request.Host]
	delay := record.groups.findCrawlDelay(agents)
	age := c.request.StartedAt.Sub(record.fetchedAt)

	switch {
	case !isFetched:
		c.reportViolation(RobotsFirst, "robots.txt of the host was not fetched")
	case age > robotsTTL:
		c.reportViolation(RobotsFirst, "robots.txt of the host was fetched %s earlier", age)
	case record.status == 0 || record.status == http.StatusTooManyRequests || record.status >= http.StatusInternalServerError:
		c.reportViolation(RobotsObeyed, "last robots.txt response had status %d", record.status)
	case delay > maxCrawlDelay:
		c.reportViolation(RobotsObeyed, "Crawl-delay %s exceeds %s, so the site must not be crawled", delay, maxCrawlDelay)
	case !record.groups.isAllowed(agents, c.request.Target):
		c.reportViolation(RobotsObeyed, "URL is disallowed by robots.txt")
	}

	return delay
}

// recordRobotsResponse reports whether the request is for a robots.txt or its redirect target, and if so stores the response.
func (c *policyChecker) recordRobotsResponse() bool {
	request := c.request
	originalHost, isRedirectTarget := c.robotsRedirects[request.Host+request.Path]
	delete(c.robotsRedirects, request.Host+request.Path)

	if !isRedirectTarget && request.Path != robotsPath {
		return false
	}

	record := robotsRecord{fetchedAt: request.EndedAt, status: request.Status}
	if request.Status == http.StatusOK {
		record.groups = parseRobots(string(request.robotsBody))
	}

	if request.Path == robotsPath {
		c.robots[request.Host] = record
	}

	if isRedirectTarget {
		c.robots[originalHost] = record
	} else {
		originalHost = request.Host
	}

	requestURL := &url.URL{Host: request.Host, Path: request.Path}
	if next, err := requestURL.Parse(request.Location); err == nil && request.Location != "" {
		c.robotsRedirects[normalizeHost(next.Host)+next.Path] = originalHost
	}

	return true
}

func (c *policyChecker) checkRequestDelay(crawlDelay time.Duration) {
	request := c.request
	domain, err := publicsuffix.EffectiveTLDPlusOne(request.Host)
	if err != nil {
		domain = request.Host
	}

	site := c.sites[domain]
	if site == nil {
		site = &siteRecord{}
		c.sites[domain] = site
	}

	delay := request.StartedAt.Sub(site.lastRequestEndedAt)
	minDelay := max(c.minRequestDelay, crawlDelay)

	switch {
	case delay < 0:
		c.reportViolation(NoConcurrentRequests, "overlaps another request to %s by %s", domain, -delay)
	case delay < minDelay:
		c.reportViolation(RequestDelayObeyed, "sent %s after the previous request to %s, expected at least %s", delay, domain, minDelay)
	}

	if remainingBackoff := site.backoffUntil.Sub(request.StartedAt); remainingBackoff > 0 {
		c.reportViolation(RetryAfterObeyed, "sent %s before the end of the backoff", remainingBackoff)
	}

	if request.EndedAt.After(site.lastRequestEndedAt) {
		site.lastRequestEndedAt = request.EndedAt
	}

	if isThrottled(request) {
		site.backoffUntil = request.EndedAt.Add(min(parseRetryAfter(request), maxRetryAfter))
	}
}

func isThrottled(request Request) bool {
	return request.Status == http.StatusTooManyRequests || request.Status == statusShopifyRejection ||
		request.Status == http.StatusBadRequest && request.RetryAfter != ""
}

func parseRetryAfter(request Request) time.Duration {
	if wait, ok := parseSeconds(request.RetryAfter); ok {
		return wait
	}

	if date, err := http.ParseTime(request.RetryAfter); err == nil {
		return date.Sub(request.EndedAt)
	}

	return defaultRetryAfter
}

func parseSeconds(text string) (time.Duration, bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	isValid := err == nil && seconds >= 0
	if !isValid {
		return 0, false
	}

	seconds = min(seconds, maxRetryAfter.Seconds())
	return time.Duration(seconds * float64(time.Second)), true
}
