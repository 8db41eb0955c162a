package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/sitecheck/dnscheck"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

// The IDs of the checks that fetch a page. They also identify that page.
const (
	robotsCheckID        = "robots"
	httpsCheckID         = "https"
	httpsRedirectCheckID = "https_redirect"
	sitemapCheckID       = "sitemap"
	securityTxtCheckID   = "security_txt"
	llmsTxtCheckID       = "llms_txt"
)

// The IDs of the checks that evaluate TLS handshakes.
const (
	certificateCheckID = "certificate"
	tlsVersionCheckID  = "tls_version"
)

// defaultPageOrder lists the most useful pages first. robots.txt precedes them all.
var defaultPageOrder = []string{httpsCheckID, httpsRedirectCheckID, sitemapCheckID, securityTxtCheckID, llmsTxtCheckID}

// sessionTimeout bounds a session on a site with a long Crawl-delay. The next session fetches the remaining pages first.
const sessionTimeout = 15 * time.Minute

const siteDownAdvice = "Unless this is planned maintenance, see the web server's log or ask your host why the site is not served."

// These messages appear in reports.
var (
	errSessionTimeout        = errors.New("the visit had its 15 minutes, so this is read first next time")
	errRequestBudgetReserved = errors.New("the visit's last requests were kept for the home page, so this is read first next time")
)

// checkSession collects the findings of one check.
type checkSession struct {
	*fetch.Session
	checker     *Checker
	lease       db.Lease
	storedCheck sitecheckstore.Check
	startURL    *url.URL // the requested home page
	baseURL     *url.URL // the home page after known redirects
	pageStates  map[string]pageState

	findings        map[string]rules.Finding
	skipReason      error // why the remaining checks are skipped
	tlsError        error // the first failed handshake with a host of the domain
	homePageFetched bool
	movedTo         string
}

func (c *Checker) openSession(
	lease db.Lease,
	check sitecheckstore.Check,
	priority policy.Priority,
	previousPageStates map[string]pageState,
) (*checkSession, error) {
	startURL, err := url.Parse(check.StartURL + "/")
	if err != nil {
		return nil, fmt.Errorf("parse start URL of %s: %w", check.Domain, err)
	}

	pageStates := map[string]pageState{}
	maps.Copy(pageStates, previousPageStates)

	// Bypass the robots.txt cache, because an owner who has just fixed the file expects the new one to be evaluated.
	options := fetch.SessionOptions{Priority: priority, Lease: lease, FreshRobots: true}

	return &checkSession{
		Session:     c.client.OpenSession(c.client.Policy().Check, check.Domain, options),
		checker:     c,
		lease:       lease,
		storedCheck: check,
		startURL:    startURL,
		baseURL:     startURL,
		pageStates:  pageStates,
		findings:    map[string]rules.Finding{},
	}, nil
}

func (s *checkSession) now() time.Time { return s.checker.clock.Now() }

func (s *checkSession) isSameDomain(target *url.URL) bool {
	return model.DeriveShopName(target.Hostname()) == s.storedCheck.Domain
}

func (s *checkSession) buildReport(ctx context.Context) (*Report, error) {
	var dnsFindings []rules.Finding
	var dnsLookups sync.WaitGroup
	dnsLookups.Go(func() { dnsFindings = dnscheck.CheckRecords(ctx, s.checker.client, s.startURL.Hostname()) })

	err := s.checkPages(ctx)
	dnsLookups.Wait()

	if err != nil {
		return nil, err
	}

	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	for _, finding := range dnsFindings {
		s.findings[finding.ID] = finding
	}

	certificateExpiresAt := s.evaluateHandshakes()
	report := &Report{
		ID:                   s.storedCheck.ID,
		Domain:               s.storedCheck.Domain,
		URL:                  s.startURL.String(),
		CheckedAt:            s.now().Truncate(time.Second),
		RequestCount:         s.RequestCount(),
		MovedTo:              model.NilIfZero(s.movedTo),
		CertificateExpiresAt: model.NilIfZero(certificateExpiresAt),
	}

	for _, group := range ListGroups() {
		for _, id := range group.IDs {
			finding, ok := s.findings[id]
			if !ok {
				finding = newNotCheckedFinding(s.skipReason)
			}

			finding.ID = id
			report.Checks = append(report.Checks, finding)
		}
	}

	return report, nil
}

// checkPages records failures of the site as findings. It returns an error only if the check can have no report.
func (s *checkSession) checkPages(ctx context.Context) error {
	fetchCtx, cancel := context.WithTimeoutCause(ctx, sessionTimeout, errSessionTimeout)
	defer cancel()

	checkByPageID := map[string]func(context.Context) error{
		robotsCheckID:        s.checkRobots,
		httpsCheckID:         s.checkHomePage,
		httpsRedirectCheckID: s.checkHTTPSRedirect,
		sitemapCheckID:       s.checkSitemap,
		securityTxtCheckID:   s.checkSecurityTxt,
		llmsTxtCheckID:       s.checkLLMsTxt,
	}

	for index, pageID := range s.computePageOrder() {
		// A domain that has moved must still redirect plain HTTP.
		appliesAfterMove := s.movedTo != "" && pageID == httpsRedirectCheckID
		if s.skipReason != nil && !appliesAfterMove {
			continue
		}

		s.storedCheck.CurrentStep = pageID
		s.storedCheck.CompletedStepCount = index

		if err := s.checker.store.UpdateCheck(ctx, s.lease, s.storedCheck); err != nil {
			return err
		}

		pageErr := checkByPageID[pageID](fetchCtx)
		if pageErr == nil {
			continue
		}

		if errors.Is(context.Cause(fetchCtx), errSessionTimeout) {
			pageErr = errSessionTimeout
		}

		if err := s.recordPageError(pageID, pageErr); err != nil {
			return err
		}
	}

	return nil
}

// computePageOrder returns robots.txt, then the pages that the previous session left pending, then the others.
func (s *checkSession) computePageOrder() []string {
	var pending, others []string
	for _, pageID := range defaultPageOrder {
		if s.pageStates[pageID].IsPending {
			pending = append(pending, pageID)
		} else {
			others = append(others, pageID)
		}
	}

	return slices.Concat([]string{robotsCheckID}, pending, others)
}

// isBudgetExhausted reports whether err means that the session has run out of requests or time.
func isBudgetExhausted(err error) bool {
	return fetch.GetRefusalReason(err) == fetch.QuotaExhausted ||
		errors.Is(err, errSessionTimeout) ||
		errors.Is(err, errRequestBudgetReserved)
}

// recordPageError converts the error of fetching a page to findings. It returns an error if the check must be aborted.
func (s *checkSession) recordPageError(pageID string, err error) error {
	refusalReason := fetch.GetRefusalReason(err)
	failureCause := fetch.GetFailureCause(err)

	isInternal := refusalReason == 0 && failureCause == 0 && !isBudgetExhausted(err)
	if isInternal {
		return err
	}

	isOptedOut := refusalReason == fetch.OptedOut && s.isSameDomainError(err)
	cannotConnect := isNoPublicIPError(err) || refusalReason == fetch.NoContact || failureCause == fetch.LookupFailed

	if isOptedOut || cannotConnect && s.RequestCount() == 0 {
		return apperr.FailedDependency.Errorf("%w", err)
	}

	isTLSFailure := failureCause == fetch.BadCertificate || failureCause == fetch.TLSHandshakeFailed
	if isTLSFailure && s.isSameDomainError(err) {
		s.tlsError = cmp.Or(s.tlsError, err)
	}

	state := s.pageStates[pageID]
	state.IsPending = isBudgetExhausted(err)
	s.pageStates[pageID] = state

	checkID := pageID
	switch pageID {
	case robotsCheckID:
		// Without robots.txt no page can be fetched, which is reported for the home page.
		checkID = httpsCheckID
		s.skipReason = err
	case httpsCheckID:
		s.setHomePageFindings(newNotCheckedFinding(err))
		if refusalReason == fetch.Disallowed {
			s.skipReason = err
		}
	}

	s.findings[checkID] = newErrorFinding(checkID, err)
	return nil
}

func (s *checkSession) isSameDomainError(err error) bool {
	if requestErr, ok := errors.AsType[*fetch.RequestError](err); ok {
		return s.isSameDomain(requestErr.URL)
	}

	refusal, ok := errors.AsType[*fetch.RefusalError](err)
	return ok && s.isSameDomain(refusal.URL)
}

func newNotCheckedFinding(reason error) rules.Finding {
	return rules.NewFinding(rules.NotChecked, "Not checked: %v.", reason)
}

// newErrorFinding returns a failure if the site caused err, and "not checked" if the crawl policy did.
func newErrorFinding(checkID string, err error) rules.Finding {
	cause := fetch.GetFailureCause(err)
	isUnreachable := cause == fetch.ConnectionFailed || cause == fetch.NoResponse || cause == fetch.TruncatedBody || cause == fetch.TimedOut

	refusal, isRefusal := errors.AsType[*fetch.RefusalError](err)

	switch {
	case checkID == httpsCheckID && isRefusal && refusal.IsSiteDown:
		return rules.NewFinding(rules.Fail, "%v.", err).
			WithAdvice(siteDownAdvice + " If the pages do load, only /robots.txt fails, which keeps crawlers off the whole site: " +
				"get the file served again, with the rules that it has.")
	case isNoPublicIPError(err), cause == fetch.BadRedirect:
		return rules.NewFinding(rules.Fail, "It leads nowhere: %v.", err).
			WithAdvice("Correct the redirect or address, so that it leads straight to a public page.")
	case cause == fetch.BadCertificate:
		return rules.NewFinding(rules.Fail, "It cannot be read safely: %v.", err).
			WithAdvice("Replace the certificate of that host.")
	case cause == fetch.TLSHandshakeFailed:
		return rules.AddTLSAdvice(rules.NewFinding(rules.Fail, "It cannot be read safely: %v.", err))
	case checkID == httpsCheckID && isUnreachable:
		return rules.NewFinding(rules.Fail, "The site cannot be read: %v.", err).
			WithAdvice("See that the web server runs, and that the domain's DNS records point at it.")
	case checkID == sitemapCheckID && cause == fetch.BodyTooLarge:
		return rules.NewFinding(rules.Fail, "It is too large: %v.", err).
			WithAdvice("Split it, and list the parts in a sitemap index.")
	}

	return newNotCheckedFinding(err)
}

// evaluateHandshakes records the certificate and TLS version findings. It evaluates a rejected certificate if there is one,
// and otherwise the domain's certificate that expires first. It returns that certificate's expiry, or the zero time.
func (s *checkSession) evaluateHandshakes() time.Time {
	var expiresAt time.Time
	stateByHost := s.TLSStates()

	for _, host := range slices.Sorted(maps.Keys(stateByHost)) {
		if model.DeriveShopName(host) != s.storedCheck.Domain {
			continue
		}

		leaf := stateByHost[host].PeerCertificates[0]
		if expiresAt.IsZero() || leaf.NotAfter.Before(expiresAt) {
			expiresAt = leaf.NotAfter.UTC()
			s.findings[certificateCheckID] = rules.EvaluateCertificate(host, leaf, s.now())
			s.findings[tlsVersionCheckID] = rules.EvaluateTLSVersion(host, stateByHost[host])
		}
	}

	if requestErr, ok := errors.AsType[*fetch.RequestError](s.tlsError); ok {
		if chain := requestErr.CertificateChain; len(chain) > 0 {
			s.findings[certificateCheckID] = rules.EvaluateRejectedCertificate(requestErr.URL.Hostname(), chain, requestErr.Err, s.now())
			return chain[0].NotAfter.UTC()
		}

		s.findings[tlsVersionCheckID] = newErrorFinding(httpsCheckID, requestErr)
	}

	reason := s.skipReason
	if reason == nil {
		reason = fmt.Errorf("no https connection to %s was made", s.storedCheck.Domain)
	}

	for _, id := range []string{certificateCheckID, tlsVersionCheckID} {
		if _, ok := s.findings[id]; !ok {
			s.findings[id] = newNotCheckedFinding(reason)
		}
	}

	return expiresAt
}
