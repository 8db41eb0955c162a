package detailcrawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

const (
	maxConsecutiveFailures = 5
	leasePollInterval      = time.Second
)

// sourceKey identifies the pages or the images of one host.
type sourceKey struct{ host, resourceType string }

// fetchResource returns a response with status 200, or with 304 if request has a validator.
// It disables a source that fails repeatedly for the rest of the crawl.
func (r *crawlRun) fetchResource(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	source := sourceKey{host: request.URL.Host, resourceType: request.Kind.Name}
	if err := r.disabledSources[source]; err != nil {
		return nil, deferredError{error: err}
	}

	if err := r.waitForCatalogCrawl(ctx); err != nil {
		return nil, err
	}

	response, err := r.session.Do(ctx, request)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	if err != nil {
		err = classifyFetchError(err)
	} else {
		err = classifyResponse(response)
	}

	r.updateSourceHealth(source, err)

	return response, err
}

func (r *crawlRun) updateSourceHealth(source sourceKey, err error) {
	if deferredErr, ok := errors.AsType[deferredError](err); ok {
		r.disabledSources[source] = deferredErr.error
	}

	if !isTransient(err) {
		r.consecutiveFailures[source] = 0
		return
	}

	r.consecutiveFailures[source]++
	if r.consecutiveFailures[source] == maxConsecutiveFailures {
		r.disabledSources[source] = err
	}
}

// waitForCatalogCrawl blocks while the shop's catalog crawl runs.
// With only a lower priority, the detail crawl would still take some of the site's request permits.
func (r *crawlRun) waitForCatalogCrawl(ctx context.Context) error {
	r.session.ReleaseBody()

	for {
		isRunning, err := r.Leases.IsLeased(ctx, r.shop.Name, r.Client.Policy().Catalog.Name)
		if err != nil || !isRunning {
			return err
		}

		if err := sleep(ctx, leasePollInterval); err != nil {
			return err
		}
	}
}

// classifyFetchError wraps err according to its scope. An error that is not from the shop is returned unchanged.
func classifyFetchError(err error) error {
	_, isRedirectDeclined := errors.AsType[*fetch.RedirectDeclinedError](err)
	refusalReason := fetch.GetRefusalReason(err)
	cause := fetch.GetFailureCause(err)

	switch {
	case cause == fetch.Throttled, refusalReason == fetch.NoContact:
		return abortError{error: err}
	case refusalReason == fetch.QuotaExhausted, refusalReason == fetch.RobotsUnavailable:
		return deferredError{error: err}
	case refusalReason != 0, isRedirectDeclined, cause == fetch.BodyTooLarge, cause == fetch.BadRedirect:
		return resourceError{error: err}
	case cause != 0:
		return resourceError{error: err, isTransient: true}
	default:
		return err
	}
}

func classifyResponse(response *fetch.Response) error {
	if htmldoc.IsChallenge(response.Status, response.Header, response.Body) {
		err := fmt.Errorf("%s answered with a bot check; ask the shop's owner to let this crawler through", response.URL.Host)
		return deferredError{error: err}
	}

	if response.Status != http.StatusOK && !response.IsNotModified {
		isGone := response.Status == http.StatusNotFound || response.Status == http.StatusGone

		return resourceError{
			error:       fmt.Errorf("%s answered %d", response.URL, response.Status),
			isTransient: !isGone,
			isGone:      isGone,
		}
	}

	return nil
}

func parseResourceURL(rawURL string) (*url.URL, error) {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return nil, resourceError{error: err}
	}

	return parsed, nil
}
