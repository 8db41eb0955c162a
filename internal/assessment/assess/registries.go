package assess

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

const (
	// maxConcurrentRegistryRequests limits scheduled assessments, because VIES rejects highly concurrent clients.
	maxConcurrentRegistryRequests = 4
	registryQueueTimeout          = 15 * time.Second
	registryRequestTimeout        = 15 * time.Second
	maxRegistryResponseBytes      = 1 << 20

	viesResultTTL     = 30 * day
	rdapRetryInterval = week

	viesSource = "VIES"
	rdapSource = "RDAP"
)

var (
	errQueueTimeout   = errors.New("request not sent: no free request slot within " + registryQueueTimeout.String())
	errLookupCanceled = errors.New("assessment canceled")
	errStatusNotFound = errors.New("unexpected status 404")
)

// VIESResult is the result of validating a VAT ID in the EU's VAT Information Exchange System.
type VIESResult struct {
	ID        string    `json:"id"`
	Valid     *bool     `json:"valid"` // nil if the lookup failed, in which case the next assessment repeats it
	CheckedAt time.Time `json:"at"`
}

// registryClient queries VIES and RDAP. It is safe for concurrent use.
type registryClient struct {
	httpClient *http.Client
	userAgent  string
	clock      Clock
	logger     *slog.Logger
	semaphore  chan struct{} // limits the concurrent requests of scheduled assessments
}

func newRegistryClient(transport http.RoundTripper, userAgent string, clock Clock, logger *slog.Logger) *registryClient {
	return &registryClient{
		httpClient: &http.Client{Transport: transport},
		userAgent:  userAgent,
		clock:      clock,
		logger:     logger,
		semaphore:  make(chan struct{}, maxConcurrentRegistryRequests),
	}
}

// updateFindings queries the registries that the operator configured. A failed lookup is logged and leaves its fact unknown.
func (c *registryClient) updateFindings(
	ctx context.Context,
	settings config.Assessment,
	session *assessmentSession,
	domain *assessmentstore.Domain,
) {
	if session.VIES.ID != session.noticeDetails().VATID {
		session.VIES = VIESResult{}
	}

	isRequestedNonShop := !session.isScheduled && session.Home.Kind != homepage.KindParked
	if session.State != StateRead || !session.IsShop() && !isRequestedNonShop {
		return
	}

	if settings.VIESURL != "" {
		c.updateVIESResult(ctx, settings.VIESURL, session)
	}

	if settings.RDAPURL != "" {
		c.updateRegistrationDate(ctx, settings.RDAPURL, session, domain)
	}
}

func (c *registryClient) updateVIESResult(ctx context.Context, baseURL string, session *assessmentSession) {
	vatID := session.noticeDetails().VATID
	hasResult := session.VIES.Valid != nil
	isFresh := hasResult && session.VisitedAt.Sub(session.VIES.CheckedAt) < viesResultTTL

	if isFresh || !vat.IsValid(vatID) {
		return
	}

	isValid, err := c.queryVIES(ctx, baseURL, vatID, session.isScheduled)
	if err == nil {
		session.VIES = VIESResult{ID: vatID, Valid: &isValid, CheckedAt: session.VisitedAt}
		return
	}

	c.logFailure(ctx, viesSource, session.domain, err)

	// An expired result is more useful than none.
	if !hasResult {
		session.VIES = VIESResult{ID: vatID, CheckedAt: session.VisitedAt}
	}
}

func (c *registryClient) updateRegistrationDate(
	ctx context.Context,
	baseURL string,
	session *assessmentSession,
	domain *assessmentstore.Domain,
) {
	wasQueriedRecently := session.VisitedAt.Sub(session.RDAPQueriedAt) < rdapRetryInterval
	if wasQueriedRecently || !domain.RegisteredAt.IsZero() || !isRegistrable(session.domain) {
		return
	}

	registeredAt, err := c.queryRDAP(ctx, baseURL, session.domain, session.isScheduled)
	if err != nil {
		c.logFailure(ctx, rdapSource, session.domain, err)
	}

	if isLookupDeferred(err) {
		return
	}

	session.RDAPQueriedAt = session.VisitedAt
	if !registeredAt.IsZero() {
		domain.RegisteredAt = registeredAt
		domain.RegistrationSource = rdapSource
	}
}

// isLookupDeferred reports whether err means that the registry did not process the query, so that it is still due.
func isLookupDeferred(err error) bool {
	return errors.Is(err, errQueueTimeout) ||
		errors.Is(err, errBackoffActive) ||
		errors.Is(err, errRateLimited) ||
		errors.Is(err, errLookupCanceled)
}

// logFailure logs a failed lookup. It omits the URL, which may contain credentials.
func (c *registryClient) logFailure(ctx context.Context, registry, domain string, err error) {
	level := slog.LevelWarn

	// A backoff is logged once, with the 429 response that starts it.
	if errors.Is(err, errBackoffActive) || errors.Is(err, errLookupCanceled) {
		level = slog.LevelDebug
	}

	c.logger.Log(ctx, level, "registry lookup failed", "registry", registry, "domain", domain, "error", err)
}

// isRegistrable reports whether name is directly below an ICANN suffix. It is false for a subdomain and for a
// hosting platform's tenant, whose age is not that of the parent domain.
func isRegistrable(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return false
	}

	suffix, isICANN := publicsuffix.PublicSuffix(name)
	_, parent, _ := strings.Cut(name, ".")

	return parent == suffix && (isICANN || !strings.Contains(suffix, "."))
}

// queryVIES reports whether vatID is valid. It discards the rest of the response, whose name may be a person's.
func (c *registryClient) queryVIES(ctx context.Context, baseURL, vatID string, isScheduled bool) (bool, error) {
	countryCode, number := vat.SplitForVIES(vatID)
	body, err := json.Marshal(map[string]string{"countryCode": countryCode, "vatNumber": number})
	if err != nil {
		return false, fmt.Errorf("encode request: %w", err)
	}

	var response struct {
		Valid         *bool  `json:"valid"`
		UserError     string `json:"userError"`
		ErrorWrappers []any  `json:"errorWrappers"`
	}

	request := registryRequest{baseURL: baseURL, path: "check-vat-number", body: body, isScheduled: isScheduled}
	if err := c.sendRequest(ctx, request, &response); err != nil {
		return false, err
	}

	// If a member state's register is down or busy, VIES may respond with status 200 and "valid": false.
	switch {
	case len(response.ErrorWrappers) > 0:
		return false, fmt.Errorf("response has errorWrappers %.200s", fmt.Sprint(response.ErrorWrappers))
	case response.UserError != "" && response.UserError != "VALID" && response.UserError != "INVALID":
		return false, fmt.Errorf("response has userError %.200q", response.UserError)
	case response.Valid == nil:
		return false, errors.New(`response has no field "valid"`)
	}

	return *response.Valid, nil
}

// queryRDAP returns the date of the registration event (RFC 9083, section 4.5), or the zero time if there is none.
// It ignores "reregistration" events, which some registrars use for renewals.
func (c *registryClient) queryRDAP(ctx context.Context, baseURL, name string, isScheduled bool) (time.Time, error) {
	var response struct {
		Events []struct {
			Action string `json:"eventAction"`
			Date   string `json:"eventDate"`
		} `json:"events"`
	}

	request := registryRequest{baseURL: baseURL, path: "domain/" + name, isScheduled: isScheduled}
	err := c.sendRequest(ctx, request, &response)
	if errors.Is(err, errStatusNotFound) {
		return time.Time{}, nil // a negative response (RFC 7480, section 5.3)
	}

	if err != nil {
		return time.Time{}, err
	}

	latestPlausibleDate := c.clock.Now().Add(day)
	for _, event := range response.Events {
		date := parseEventTime(event.Date)
		if event.Action == "registration" && date.Unix() > 0 && date.Before(latestPlausibleDate) {
			return date.UTC(), nil
		}
	}

	return time.Time{}, nil
}

// parseEventTime parses RFC 3339, and also dates without a time zone or time of day, which some registries send.
// It returns the zero time for anything else.
func parseEventTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if parsed, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return parsed
		}
	}

	return time.Time{}
}

type registryRequest struct {
	baseURL     string
	path        string
	body        []byte // JSON to POST; nil for a GET request
	isScheduled bool   // interactive requests bypass the semaphore
}

// sendRequest sends request and decodes the JSON response into result. Its errors never contain the URL.
func (c *registryClient) sendRequest(ctx context.Context, request registryRequest, result any) error {
	if request.isScheduled {
		select {
		case c.semaphore <- struct{}{}:
			defer func() { <-c.semaphore }()
		case <-time.After(registryQueueTimeout):
			return errQueueTimeout
		case <-ctx.Done():
			return errLookupCanceled
		}
	}

	// The timeout starts after the queue, so that a long wait cannot make the request itself time out.
	requestCtx, cancel := context.WithTimeout(ctx, registryRequestTimeout)
	defer cancel()

	err := c.fetchJSON(requestCtx, request, result)
	if err != nil && ctx.Err() != nil {
		return errLookupCanceled
	}

	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}

	return err
}

func (c *registryClient) fetchJSON(ctx context.Context, request registryRequest, result any) error {
	requestURL, err := url.JoinPath(request.baseURL, request.path)
	if err != nil {
		return err
	}

	method := http.MethodGet
	header := http.Header{"Accept": {"application/rdap+json, application/json"}}

	if request.body != nil {
		method = http.MethodPost
		header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}}
	}

	httpRequest, err := http.NewRequestWithContext(ctx, method, requestURL, bytes.NewReader(request.body))
	if err != nil {
		return err
	}

	httpRequest.Header = header
	httpRequest.Header.Set("User-Agent", c.userAgent)

	response, err := c.httpClient.Do(httpRequest)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if response.StatusCode == http.StatusNotFound {
		return errStatusNotFound
	}

	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("unexpected status %d", response.StatusCode)
	}

	decoder := json.NewDecoder(io.LimitReader(response.Body, maxRegistryResponseBytes))
	if err := decoder.Decode(result); err != nil {
		return fmt.Errorf("decode response: %w", err)
	}

	return nil
}
