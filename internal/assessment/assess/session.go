package assess

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxLinkBytes       = 2000
	maxTitleLength     = 200
	maxNameServerCount = 8
	robotsPath         = "/robots.txt"
)

// assessmentSession fetches a site and updates its Findings. Its methods record failures of the site in the findings,
// and return only internal errors.
type assessmentSession struct {
	Findings
	assessRequest
	client       *fetch.Client
	fetchSession *fetch.Session
	clock        Clock

	startURL       *url.URL
	backoffUntil   time.Time           // the end of the backoff that stopped this session, if any
	homePageNotice *legalnotice.Notice // business details on the home page itself
	noticeByLink   map[string]Notice   // the result of each notice link that this session fetched
	digestByURL    map[string]ResponseDigest
	earlier        *earlierExtraction // nil unless an earlier release extracted the stored notice
}

// resolveStartURL sets startURL to the first candidate that resolves, and returns its rate limit group.
// If none resolves, startURL stays nil. It sends no HTTP request.
func (s *assessmentSession) resolveStartURL(ctx context.Context) (string, error) {
	var firstErr error
	for _, candidate := range s.listStartURLs() {
		destination, err := s.fetchSession.ResolveDestination(ctx, candidate)
		if err == nil {
			s.startURL = candidate
			s.IPs = nil

			for _, ip := range destination.IPs {
				s.IPs = append(s.IPs, ip.String())
			}

			return destination.RateLimitGroup, nil
		}

		if pageErr := toPageError(err); pageErr == nil || pageErr.state != StateUnresolved {
			return "", s.recordHomePageError(err)
		}

		firstErr = cmp.Or(firstErr, err)
	}

	return "", s.recordHomePageError(firstErr)
}

func (s *assessmentSession) listStartURLs() []*url.URL {
	candidates := []string{s.HomeURL, cmp.Or(s.Origin, buildDefaultOrigin(s.domain))}
	if s.Origin == "" && model.DeriveSite(s.domain) == s.domain {
		candidates = append(candidates, "www."+s.domain)
	}

	var startURLs []*url.URL
	for _, candidate := range candidates {
		if shopURL, err := model.ParseShopURL(candidate); err == nil {
			startURLs = append(startURLs, shopURL.URL)
		}
	}

	return startURLs
}

func buildDefaultOrigin(name string) string {
	if isIPv6 := strings.Contains(name, ":"); isIPv6 {
		return "https://[" + name + "]"
	}

	return "https://" + name
}

// recordHomePageError records why the home page is unavailable. It returns err if the site did not cause it.
func (s *assessmentSession) recordHomePageError(err error) error {
	pageErr := toPageError(err)
	if pageErr == nil {
		return err
	}

	s.State = pageErr.state
	s.Reason = pageErr.reason
	s.backoffUntil = pageErr.backoffUntil

	nextURL := pageErr.nextURL
	switch {
	case pageErr.isTemporaryRedirect && s.wasShopReadRecently():
		s.State = StateUnreachable
	case pageErr.state == StateMoved:
		s.clearSiteFindings()
		s.MovedTo = nextURL.Scheme + "://" + nextURL.Host
	case nextURL != nil && s.isSameDomain(nextURL) && nextURL.Path != robotsPath:
		s.cacheHomeURL(nextURL)
	case pageErr.state == StateUnreachable || pageErr.state == StateUnresolved:
		s.HomeURL = ""
	}

	return nil
}

func (s *assessmentSession) clearSiteFindings() {
	s.Home = homepage.Facts{}
	s.HomeResponse = ResponseDigest{}
	s.Title = ""
	s.HomeURL = ""
	s.Notice = Notice{}
	s.EmptyNoticeLinks = nil
	s.Favicon = Favicon{}
	s.VIES = VIESResult{}
	s.NameServers = nil
}

func (s *assessmentSession) isSameDomain(target *url.URL) bool {
	host := strings.ToLower(target.Hostname())
	return model.DeriveShopName(host) == s.domain
}

// cacheHomeURL stores the start URL of the next session, which must still try https first.
func (s *assessmentSession) cacheHomeURL(homeURL *url.URL) {
	cached := *homeURL
	if cached.Port() == "" && s.startURL.Scheme == "https" {
		cached.Scheme = "https"
	}

	s.HomeURL = cached.String()
}

func (s *assessmentSession) countRemainingRequests() int {
	return s.client.Policy().Assess.MaxRequests - s.fetchSession.RequestCount()
}

// needsNotice reports whether the business details of a site of kind are collected.
// Those of a non-shop are only after an on-demand request for it.
func (s *assessmentSession) needsNotice(kind homepage.Kind) bool {
	wasRequested := !s.isScheduled || s.Notice.State != ""
	return kind == homepage.KindShop || kind != homepage.KindParked && wasRequested
}

func (s *assessmentSession) fetchSite(ctx context.Context) error {
	if err := s.fetchPendingNoticePage(ctx); err != nil {
		return err
	}

	if err := s.fetchHomePage(ctx); err != nil {
		return s.recordHomePageError(err)
	}

	if s.needsNotice(s.Home.Kind) {
		if err := s.updateNotice(ctx); err != nil {
			return err
		}
	}

	if !s.IsShop() {
		return nil
	}

	s.lookUpNameServers(ctx)
	return s.fetchFavicon(ctx)
}

// fetchDocument fetches and parses an HTML page. It follows redirects only within the assessed domain and the domain
// of pageURL, so that a site cannot acquire another site's identity by redirecting to it.
func (s *assessmentSession) fetchDocument(ctx context.Context, pageURL *url.URL) (*htmldoc.Document, http.Header, error) {
	shouldFollow := func(target *url.URL) bool {
		return s.isSameDomain(target) || model.DeriveShopName(target.Hostname()) == model.DeriveShopName(pageURL.Hostname())
	}

	response, err := s.fetchSession.Do(ctx, fetch.Request{URL: pageURL, Kind: policy.HTML, ShouldFollow: shouldFollow})
	if err != nil {
		return nil, nil, err
	}

	if htmldoc.IsChallenge(response.Status, response.Header, response.Body) {
		reason := fmt.Sprintf("%s shows a bot check, which is never bypassed", response.URL)
		return nil, nil, &pageError{state: StateBlocked, reason: reason}
	}

	if !isSuccessful(response) {
		return nil, nil, newStatusError(response)
	}

	document, err := htmldoc.Parse(response.Body, response.Header.Get("Content-Type"), response.URL)
	if err != nil {
		return nil, nil, &pageError{state: StateUnreachable, reason: fmt.Sprintf("%s: %v", response.URL, err)}
	}

	s.recordResponse(response)

	if s.earlier != nil {
		s.earlier.inspectDocument(document)
	}

	return document, response.Header, nil
}

func (s *assessmentSession) fetchHomePage(ctx context.Context) error {
	document, header, err := s.fetchDocument(ctx, s.startURL)

	// Fall back to the root if the cached home URL no longer exists.
	rootURL := buildRootURL(s.startURL)
	if pageErr := toPageError(err); pageErr != nil && pageErr.isNotFound() && s.startURL.RequestURI() != rootURL.RequestURI() {
		document, header, err = s.fetchDocument(ctx, rootURL)
	}

	if err != nil {
		return err
	}

	facts := removeOverlongLinks(homepage.Extract(document, header))
	if err := s.detectHomePageOutage(document, facts); err != nil {
		return err
	}

	if facts.Kind == homepage.KindParked {
		// The links and legal notice of a parked page belong to a registrar or a domain marketplace.
		s.clearSiteFindings()
		facts = homepage.Facts{Kind: facts.Kind, Evidence: facts.Evidence, Platform: facts.Platform, Language: facts.Language}
	} else if facts.HasInlineLegalNotice && s.needsNotice(facts.Kind) {
		s.homePageNotice = new(legalnotice.Extract(document))
	}

	if facts.IsShop() {
		s.cacheHomeURL(document.URL)
	} else {
		// A placeholder page may remain at its URL after the shop has opened.
		s.cacheHomeURL(buildRootURL(document.URL))
		s.Favicon = Favicon{}
	}

	title := []rune(model.SanitizeLine(document.Title()))
	s.Title = string(title[:min(len(title), maxTitleLength)])
	s.State = StateRead
	s.Home = facts
	s.HomeResponse = s.digestByURL[document.URL.String()]
	s.ReadAt = s.VisitedAt
	s.MovedTo = ""

	return nil
}

func buildRootURL(pageURL *url.URL) *url.URL {
	return &url.URL{Scheme: pageURL.Scheme, Host: pageURL.Host, Path: "/"}
}

func removeOverlongLinks(facts homepage.Facts) homepage.Facts {
	isOverlong := func(link string) bool { return len(link) > maxLinkBytes }
	facts.LegalURLs = slices.DeleteFunc(facts.LegalURLs, isOverlong)

	for _, link := range []*string{&facts.ContactURL, &facts.TermsURL, &facts.ReturnsURL, &facts.PrivacyURL, &facts.FaviconURL} {
		if isOverlong(*link) {
			*link = ""
		}
	}

	return facts
}

// lookUpNameServers updates NameServers. It keeps the previous value if the DNS query fails.
func (s *assessmentSession) lookUpNameServers(ctx context.Context) {
	response, err := s.client.Resolver().Query(ctx, model.DeriveSite(s.domain), dns.TypeNS)
	if err != nil {
		return
	}

	var hosts []string
	for _, record := range response.Records {
		host := strings.TrimSuffix(dns.Field(record, 1), ".")
		hosts = append(hosts, strings.ToLower(host))
	}

	slices.Sort(hosts)
	s.NameServers = hosts[:min(len(hosts), maxNameServerCount)]
}
