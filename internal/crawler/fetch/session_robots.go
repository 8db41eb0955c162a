package fetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/crawler/robots"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// maxRobotsChecks limits how often a request is rechecked because robots.txt changed while it waited for a permit.
	maxRobotsChecks = 3
	// maxRobotsDepth limits the nesting of robots.txt fetches that redirect to pages on other hosts.
	maxRobotsDepth = 2

	// The estimated memory of a parsed robots.txt.
	robotsBytesPerContentByte = 3
	robotsBytesPerDirective   = 100
)

// robotsState is a session's cache entry for the robots.txt of one origin.
type robotsState struct {
	site       string
	file       *Robots // may have expired; its Crawl-delay still applies
	crawlDelay time.Duration
	isFetching bool  // its redirects are being followed
	wasFetched bool  // by this session, which therefore does not refetch an unavailable file
	fetchErr   error // why the fetch failed
}

func (s *Session) cacheRobots(state *robotsState, file *Robots) {
	state.file = file
	state.crawlDelay = s.client.findRobotsGroup(file, s.job).CrawlDelay

	if s.options.OnMemoryRetained != nil {
		directiveCount := bytes.Count(file.Content, []byte(":"))
		s.options.OnMemoryRetained(robotsBytesPerContentByte*len(file.Content) + robotsBytesPerDirective*directiveCount)
	}
}

// computeCrawlDelay returns the longest Crawl-delay among the hosts of site. It ignores one above MaxCrawlDelay, which
// only blocks its own host.
func (s *Session) computeCrawlDelay(site string) time.Duration {
	var crawlDelay time.Duration
	for _, state := range s.robotsByOrigin {
		if state.site == site && state.crawlDelay <= s.client.options.Policy.MaxCrawlDelay {
			crawlDelay = max(crawlDelay, state.crawlDelay)
		}
	}

	return crawlDelay
}

// loadRobotsState returns the cache entry for the origin of requestURL, initialized from the database if it is new.
func (s *Session) loadRobotsState(ctx context.Context, requestURL *url.URL) (*robotsState, error) {
	if state, ok := s.robotsByOrigin[getOrigin(requestURL)]; ok {
		return state, nil
	}

	for _, shopName := range s.listOptOutCandidates(requestURL) {
		if err := s.client.checkOptOut(ctx, shopName, requestURL); err != nil {
			return nil, err
		}
	}

	file, err := s.client.GetStoredRobots(ctx, requestURL)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}

	state := &robotsState{site: model.DeriveSite(requestURL.Hostname())}
	if file != nil {
		s.cacheRobots(state, file)
	}

	s.robotsByOrigin[getOrigin(requestURL)] = state
	return state, nil
}

// isRobotsFresh reports whether the session may use the cached file without refetching it.
func (s *Session) isRobotsFresh(state *robotsState) bool {
	file := state.file
	if file == nil || !s.client.clock.Now().Before(s.client.computeRobotsExpiry(file)) {
		return false
	}

	if state.wasFetched {
		return true
	}

	if s.options.FreshRobots && file.FetchedAt.Before(s.openedAt) {
		return false
	}

	// A status page must not stand in for the shop's rules after the outage has ended.
	if s.job.ForgetsTemporaryRedirects && file.HasTemporaryRedirect && file.isFromAnotherShop() {
		return false
	}

	return file.IsAvailable()
}

// GetRobots returns the robots.txt that governs inputURL, and fetches it unless a fresh one is stored. A 5xx status is
// not an error. Like Get, it falls back to plain HTTP; unlike Get, it leaves the last body valid.
func (s *Session) GetRobots(ctx context.Context, inputURL *url.URL) (*Robots, error) {
	requestURL, err := s.validateURL(inputURL)
	if err != nil {
		return nil, err
	}

	return s.withHTTPFallback(requestURL, func(requestURL *url.URL) (*Robots, error) {
		return s.ensureRobots(ctx, requestURL)
	})
}

// ensureRobots returns a fresh robots.txt. It caches a failure or refusal, so that the session does not retry it.
func (s *Session) ensureRobots(ctx context.Context, requestURL *url.URL) (*Robots, error) {
	state, err := s.loadRobotsState(ctx, requestURL)
	if err != nil {
		return nil, err
	}

	if state.fetchErr == nil && !s.isRobotsFresh(state) {
		if err := s.fetchRobots(ctx, requestURL, state); err != nil {
			if GetFailureCause(err) != 0 || GetRefusalReason(err) != 0 {
				state.fetchErr = err
			}

			return nil, err
		}
	}

	return state.file, state.fetchErr
}

// applyRobotsRedirect returns requestURL with the origin to which its robots.txt redirected, if that belongs to the
// same shop. A redirect to another shop says nothing about the pages, since the target may be just a file host.
func (s *Session) applyRobotsRedirect(ctx context.Context, requestURL *url.URL) (*url.URL, error) {
	if s.job.IgnoresRobots {
		return requestURL, nil
	}

	file, err := s.ensureRobots(ctx, requestURL)
	if err != nil {
		return nil, err
	}

	if s.job.ForgetsTemporaryRedirects && file.HasTemporaryRedirect {
		return requestURL, nil
	}

	redirectedURL := *requestURL

	finalURL, err := url.Parse(file.FinalURL)
	if err == nil && finalURL.Path == robots.Path && getShopName(finalURL) == getShopName(requestURL) {
		redirectedURL.Scheme = finalURL.Scheme
		redirectedURL.Host = finalURL.Host
	}

	return &redirectedURL, nil
}

// sendIfAllowed sends request if robots.txt allows it at the time of sending, however long the wait for a permit takes.
func (s *Session) sendIfAllowed(ctx context.Context, request hopRequest) (hopResult, error) {
	if err := rejectPersonalPage(request.url); err != nil {
		return hopResult{}, err
	}

	if s.job.IgnoresRobots {
		// The stored Crawl-delay still applies, up to the job's MaxObeyedCrawlDelay.
		if _, err := s.loadRobotsState(ctx, request.url); err != nil {
			return hopResult{}, err
		}

		return s.sendRequest(ctx, request)
	}

	for checkCount := 1; ; checkCount++ {
		if err := s.checkShopRobots(ctx, request); err != nil {
			return hopResult{}, err
		}

		file, err := s.ensureRobots(ctx, request.url)
		if err != nil {
			return hopResult{}, err
		}

		if err := s.client.CheckRobots(file, s.job, request.url); err != nil {
			return hopResult{}, err
		}

		request.allowedBy = file

		result, err := s.sendRequest(ctx, request)
		if !errors.Is(err, crawlerstore.ErrRobotsOutdated) {
			return result, err
		}

		delete(s.robotsByOrigin, getOrigin(request.url))

		if checkCount == maxRobotsChecks {
			return result, err
		}
	}
}

// fetchRobots fetches the robots.txt of the origin of requestURL and follows its redirects. It stores the final
// response for every origin whose robots.txt is part of the redirect chain (RFC 9309, section 2.3.1.2).
func (s *Session) fetchRobots(ctx context.Context, requestURL *url.URL, state *robotsState) error {
	hopURL := &url.URL{Scheme: requestURL.Scheme, Host: requestURL.Host, Path: robots.Path}

	statesByOrigin := map[string]*robotsState{getOrigin(hopURL): state}
	defer func() {
		for _, state := range statesByOrigin {
			state.isFetching = false
		}
	}()

	var hops []Hop
	for {
		if hopURL.RequestURI() == robots.Path {
			if len(hops) > 0 && s.isRobotsFresh(state) {
				return s.saveRobots(ctx, statesByOrigin, state.file.RobotsFile, hops)
			}

			statesByOrigin[getOrigin(hopURL)] = state
			state.isFetching = true
		}

		// A throttling status is stored like any other, and its error is returned afterward.
		result, sendErr := s.sendRobotsHop(ctx, hopURL, state)
		if sendErr != nil && !s.client.throttleSignals.matchStatus(result.Status) {
			return s.convertRobotsHopError(sendErr, hops, hopURL)
		}

		if !result.isRedirect() {
			if err := s.saveRobotsResponse(ctx, statesByOrigin, result, hops); err != nil {
				return err
			}

			return sendErr
		}

		hops = append(hops, result.Hop)

		var err error
		hopURL, err = s.resolveRedirectTarget(hops)
		if err != nil {
			return err
		}

		state, err = s.loadRobotsState(ctx, hopURL)
		if err != nil {
			return err
		}
	}
}

// convertRobotsHopError returns the error of a robots.txt fetch whose request for hopURL, after hops, failed with err.
// If the robots.txt of a status page disallows that page, the shop itself has not refused the crawler.
func (s *Session) convertRobotsHopError(err error, hops []Hop, hopURL *url.URL) error {
	reason := GetRefusalReason(err)
	isRefusedByTarget := reason == Disallowed || reason == SearchRefused

	if !isRefusedByTarget || !s.job.ForgetsTemporaryRedirects || FindTemporaryRedirect(hops) == nil {
		return err
	}

	return newRequestError(BadRedirect, hops[0].URL, nil,
		"%s redirects temporarily to %s, which does not allow this crawler; try again later", truncateURL(hops[0].URL), truncateURL(hopURL))
}

// sendRobotsHop sends one request of a robots.txt redirect chain. A hop to a page on another host is governed by the
// robots.txt of that host, like any other request.
func (s *Session) sendRobotsHop(ctx context.Context, hopURL *url.URL, state *robotsState) (hopResult, error) {
	request := hopRequest{url: hopURL, resourceType: policy.Robots}

	if state.isFetching {
		if err := rejectPersonalPage(hopURL); err != nil {
			return hopResult{}, err
		}

		return s.sendRequest(ctx, request)
	}

	if s.robotsDepth == maxRobotsDepth {
		return hopResult{}, newRequestError(BadRedirect, hopURL, nil,
			"robots.txt redirects from host to host, last to %s; its owner must fix that", truncateURL(hopURL))
	}

	s.robotsDepth++
	defer func() { s.robotsDepth-- }()

	return s.sendIfAllowed(ctx, request)
}

func (s *Session) saveRobotsResponse(ctx context.Context, statesByOrigin map[string]*robotsState, result hopResult, hops []Hop) error {
	content, err := readAndDiscard(result.body)
	if err != nil {
		return err
	}

	record := crawlerstore.RobotsFile{
		FetchedAt: result.sentAt,
		Status:    result.Status,
		FinalURL:  result.URL.String(),
		Content:   content,
	}

	return s.saveRobots(ctx, statesByOrigin, record, hops)
}

// readAndDiscard returns the content of body, which may be nil.
func readAndDiscard(body *spool) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	defer body.discard()

	return io.ReadAll(body.newReader())
}

// saveRobots caches and stores record, to which hops redirected, for every origin in statesByOrigin.
func (s *Session) saveRobots(
	ctx context.Context, statesByOrigin map[string]*robotsState, record crawlerstore.RobotsFile, hops []Hop,
) error {
	parsed := robots.Parse(record.Content)
	hasTemporaryRedirect := record.HasTemporaryRedirect || FindTemporaryRedirect(hops) != nil

	var records []crawlerstore.RobotsFile
	for origin, state := range statesByOrigin {
		record.Origin = origin
		record.HasTemporaryRedirect = hasTemporaryRedirect && record.FinalURL != origin+robots.Path
		records = append(records, record)

		state.wasFetched = true
		s.cacheRobots(state, s.client.newRobots(record, parsed))
	}

	return s.client.store.SaveRobotsFiles(ctx, records)
}
