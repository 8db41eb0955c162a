package ownership

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

const (
	// proofFetchTimeout bounds the wait for a proof. The operator's request delay can exceed the timeout of the client's request.
	proofFetchTimeout = 90 * time.Second

	// maxMetaTags bounds the lookups of codes that one page causes.
	maxMetaTags = 20
)

// hostFailureCauses mean that a host serves no site, so no request reached it.
var hostFailureCauses = []fetch.FailureCause{fetch.NoSuchHost, fetch.ConnectionFailed, fetch.BadCertificate, fetch.TLSHandshakeFailed}

// readPublishedTexts returns the texts that may be a code, and the attempt with the host at which they were read.
// That is the shop's other host name if the first one serves no site.
func (s *Service) readPublishedTexts(ctx context.Context, attempt VerificationAttempt) ([]string, VerificationAttempt, error) {
	if attempt.Method == MethodDNS {
		texts, err := s.lookupTXTRecords(ctx, attempt.Target)
		return texts, attempt, err
	}

	fetchTexts := s.fetchProofFile
	if attempt.Method == MethodMeta {
		fetchTexts = s.fetchMetaTags
	}

	texts, err := fetchTexts(ctx, attempt.Target)

	isIPAddress := attempt.DNSName == ""
	if isIPAddress || !isHostFailure(err) {
		return texts, attempt, err
	}

	otherAttempt := attempt
	otherAttempt.Target = attempt.toggleWWW()

	texts, otherErr := fetchTexts(ctx, otherAttempt.Target)
	if isHostFailure(otherErr) {
		return nil, attempt, err
	}

	return texts, otherAttempt, otherErr
}

func isHostFailure(err error) bool {
	return slices.Contains(hostFailureCauses, fetch.GetFailureCause(err))
}

// openProofSession returns a session that follows no redirect to another shop.
func (s *Service) openProofSession(target Target) *fetch.Session {
	return s.Client.OpenSession(s.Client.Policy().Proof, target.Shop, fetch.SessionOptions{Priority: policy.PriorityProof})
}

// fetchProofResource returns a response with status 200. It reports a declined redirect with redirectReason.
func fetchProofResource(ctx context.Context, session *fetch.Session, request fetch.Request, redirectReason FailureReason) (*fetch.Response, error) {
	fetchCtx, cancel := context.WithTimeout(ctx, proofFetchTimeout)
	defer cancel()

	response, err := session.Do(fetchCtx, request)
	if redirectErr, ok := errors.AsType[*fetch.RedirectDeclinedError](err); ok {
		return nil, &VerificationError{Reason: redirectReason, Found: buildExcerpt(redirectErr.TargetURL.String())}
	}

	timedOut := fetchCtx.Err() != nil && ctx.Err() == nil
	if err != nil && timedOut {
		const cause = "the pause that we keep before each request to this site is not over; try again in a few minutes, or use DNS"
		return nil, &VerificationError{Reason: ReasonUnreachable, Found: cause}
	}

	if err != nil {
		return nil, err
	}

	if response.Status != http.StatusOK {
		return nil, &VerificationError{Reason: ReasonUnexpectedStatus, Found: strconv.Itoa(response.Status)}
	}

	return response, nil
}

// fetchProofFile returns the text of the proof file as the only element.
func (s *Service) fetchProofFile(ctx context.Context, target Target) ([]string, error) {
	session := s.openProofSession(target)
	defer session.Close()

	request := fetch.Request{
		URL:  target.originURL.ResolveReference(&url.URL{Path: proofPath}),
		Kind: policy.SmallFile,
		// Other paths on this shop may serve user-generated content.
		ShouldFollow: func(redirectURL *url.URL) bool { return strings.HasPrefix(redirectURL.Path, "/.well-known/") },
	}

	response, err := fetchProofResource(ctx, session, request, ReasonRedirected)
	if err != nil {
		return nil, err
	}

	// Windows editors write a byte order mark, and PowerShell writes UTF-16.
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())

	text, _, err := transform.String(decoder, string(response.Body))
	if err != nil {
		return nil, fmt.Errorf("decode proof file %s: %w", target.FileURL(), err)
	}

	if strings.TrimSpace(text) == "" {
		return nil, &VerificationError{Reason: ReasonEmptyFile}
	}

	return []string{text}, nil
}

// fetchMetaTags returns the contents of the proof tags in the head of the home page. That is the page to which "/"
// leads within the shop, such as "/de/".
func (s *Service) fetchMetaTags(ctx context.Context, target Target) ([]string, error) {
	session := s.openProofSession(target)
	defer session.Close()

	request := fetch.Request{URL: target.originURL.ResolveReference(&url.URL{Path: "/"}), Kind: policy.HTML}

	response, err := fetchProofResource(ctx, session, request, ReasonOtherShop)
	if err != nil {
		return nil, err
	}

	// A document of another type has no head, whatever its text is.
	contentType := response.Header.Get("Content-Type")
	if contentType != "" && !strings.Contains(strings.ToLower(contentType), "html") {
		return nil, &VerificationError{Reason: ReasonNoTag}
	}

	texts, err := htmldoc.ListHeadMetaValues(response.Body, contentType, proofMetaName)

	switch {
	case err != nil:
		return nil, fmt.Errorf("read the head of %s: %w", target.HomeURL(), err)
	case len(texts) > 0:
		return texts[:min(len(texts), maxMetaTags)], nil
	case bytes.Contains(response.Body, []byte(proofMetaName)):
		return nil, &VerificationError{Reason: ReasonMisplacedTag}
	default:
		return nil, &VerificationError{Reason: ReasonNoTag}
	}
}

func (s *Service) lookupTXTRecords(ctx context.Context, target Target) ([]string, error) {
	response, err := s.Client.Resolver().Query(ctx, target.DNSName, dns.TypeTXT)
	if err != nil {
		return nil, err
	}

	texts := response.TXTValues()
	if len(texts) == 0 {
		return nil, &VerificationError{Reason: ReasonNoRecord}
	}

	return texts, nil
}
