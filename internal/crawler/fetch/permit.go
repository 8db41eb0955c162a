package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

const (
	permitRenewalInterval = crawlerstore.PermitTTL / 3
	permitReleaseTimeout  = 2 * crawlerstore.PermitTTL
	// permitExpiryMargin is how long before the expiry of its permit a request is aborted.
	permitExpiryMargin = time.Second
)

var errPermitNotRenewed = fmt.Errorf("permit renewal timed out: %w", crawlerstore.ErrPermitLost)

func (s *Session) buildPermitRequest(request hopRequest, target netip.AddrPort) crawlerstore.PermitRequest {
	site := model.DeriveSite(request.url.Hostname())
	requestDelay := s.client.options.Policy.MinRequestDelay
	group := s.client.getRateLimitGroup(target)

	permitRequest := crawlerstore.PermitRequest{
		Request: crawlerstore.LoggedRequest{
			Shop:  getShopName(request.url),
			Nonce: botauth.NewNonce(),
			Job:   s.job.Name,
			Kind:  request.resourceType.Name,
			URL:   request.url.String(),
		},
		Site:           site,
		RateLimitGroup: group.name,
		PairedHost:     s.findPairedHost(request.url),
		Lease:          s.options.Lease,
		OptOutShops:    s.listOptOutCandidates(request.url),
		Rules: policy.PermitRules{
			Priority:      s.options.Priority,
			RequestDelay:  requestDelay,
			CrawlDelay:    s.computePairedCrawlDelay(request.url),
			DelayMargin:   policy.ComputeSafetyMargin(requestDelay),
			GroupInterval: group.interval,
			RampUp:        group.rampUp,

			MaxObeyedCrawlDelay: s.job.MaxObeyedCrawlDelay,
		},
	}

	if s.options.RedactURL != nil {
		permitRequest.Request.URL = s.options.RedactURL(request.url)
	}

	if request.isConfidential {
		permitRequest.Request.URL = model.RedactURL(request.url).String()
	}

	if request.resourceType.Name == policy.ProductPage.Name {
		permitRequest.MaxPerDay = s.job.MaxDailyProductPages
	}

	if request.allowedBy != nil {
		permitRequest.RobotsOrigin = request.allowedBy.Origin
		permitRequest.RobotsFetchedAt = request.allowedBy.FetchedAt
		permitRequest.RobotsExpiresAt = s.client.computeRobotsExpiry(request.allowedBy)
	}

	return permitRequest
}

// acquirePermit waits until both the site and its rate limit group allow a request. It holds no permit meanwhile.
func (s *Session) acquirePermit(
	ctx context.Context, request hopRequest, permitRequest crawlerstore.PermitRequest,
) (crawlerstore.RequestPermit, error) {
	// An attempt before the end of the request delay would waste a transaction.
	if permitRequest.Site == s.lastSite {
		readyAt := s.lastRequestEndedAt.Add(permitRequest.Rules.MinDelay())
		if err := sleep(ctx, readyAt.Sub(s.client.clock.Now())); err != nil {
			return crawlerstore.RequestPermit{}, err
		}
	}

	decision, err := s.client.queueForPermit(ctx, permitRequest)
	if err != nil {
		return crawlerstore.RequestPermit{}, wrapPermitError(request.url, permitRequest, err)
	}

	if !decision.Granted {
		throttledBy := request.url.Hostname()
		if decision.LimitedByGroup {
			throttledBy = "several sites hosted together with " + throttledBy
		} else if decision.LimitedByPairedHost {
			throttledBy = permitRequest.PairedHost
		}

		return crawlerstore.RequestPermit{}, newThrottledError(request.url, decision.BackoffUntil, throttledBy)
	}

	return decision.Permit, nil
}

// wrapPermitError converts a precondition that the crawl policy imposes to a *RefusalError.
func wrapPermitError(requestURL *url.URL, permitRequest crawlerstore.PermitRequest, err error) error {
	switch {
	case errors.Is(err, crawlerstore.ErrOptedOut):
		return newOptedOutError(requestURL)
	case errors.Is(err, crawlerstore.ErrDailyLimitReached):
		return newRefusalError(QuotaExhausted, requestURL,
			"%s had its %d product pages for a day; the rest is read later", requestURL.Hostname(), permitRequest.MaxPerDay)
	}

	return err
}

// queueForPermit retries request in priority order until the decision is a grant or a backoff.
func (c *Client) queueForPermit(ctx context.Context, request crawlerstore.PermitRequest) (crawlerstore.PermitDecision, error) {
	waiter := c.queues.newWaiter(request.Rules.Priority)

	siteQueue := queueKey{site: request.Site}
	defer c.queues.dequeue(siteQueue, waiter)

	groupQueue := queueKey{rateLimitGroup: request.RateLimitGroup}
	defer c.queues.dequeue(groupQueue, waiter)

	if err := c.queues.waitUntilFirst(ctx, siteQueue, waiter); err != nil {
		return crawlerstore.PermitDecision{}, err
	}

	for {
		if c.queues.hasWaiters(groupQueue) {
			if err := c.queues.waitUntilFirst(ctx, groupQueue, waiter); err != nil {
				return crawlerstore.PermitDecision{}, err
			}
		}

		decision, err := c.store.AcquirePermit(ctx, request)
		if err != nil || decision.Wait == 0 {
			return decision, err
		}

		if decision.LimitedByGroup {
			c.queues.enqueue(groupQueue, waiter)
		} else {
			c.queues.dequeue(groupQueue, waiter) // other sites proceed meanwhile; the waiter keeps its sequence number
		}

		if err := sleep(ctx, decision.Wait); err != nil {
			return crawlerstore.PermitDecision{}, err
		}
	}
}

// withPermitRenewal calls work and renews permit until work returns or panics. The context of work is canceled before
// the permit expires, even if the database is unresponsive, so that no request outlives its permit.
func (c *Client) withPermitRenewal(ctx context.Context, permit crawlerstore.RequestPermit, work func(context.Context) error) error {
	permitCtx, cancel := context.WithCancelCause(ctx)
	abort := func() { cancel(errPermitNotRenewed) }

	remaining := c.computePermitTimeout(permit.GrantedAt.Add(crawlerstore.PermitTTL))
	if remaining <= 0 {
		abort()
	}

	expiryTimer := time.AfterFunc(remaining, abort)

	var renewer sync.WaitGroup
	renewer.Go(func() {
		for sleep(permitCtx, permitRenewalInterval) == nil {
			expiresAt, err := c.store.RenewPermit(permitCtx, permit)
			if err == nil {
				expiryTimer.Reset(c.computePermitTimeout(expiresAt))
			}
		}
	})

	defer func() {
		cancel(nil)
		renewer.Wait()
		expiryTimer.Stop()
	}()

	return work(permitCtx)
}

// computePermitTimeout returns how long a request may continue under a permit that expires at expiresAt.
func (c *Client) computePermitTimeout(expiresAt time.Time) time.Duration {
	return expiresAt.Sub(c.clock.Now()) - permitExpiryMargin
}

// releasePermit releases permit even if ctx is canceled. If it fails, the permit expires after its TTL.
func (c *Client) releasePermit(
	ctx context.Context, permit crawlerstore.RequestPermit, outcome policy.RequestOutcome,
) (backoffUntil time.Time, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), permitReleaseTimeout)
	defer cancel()

	return c.store.ReleasePermit(ctx, permit, outcome, c.options.Policy)
}
