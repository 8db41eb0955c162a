package crawl

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// homeProbe is the result of fetching a shop's home page.
type homeProbe struct {
	origin   *url.URL
	response *platform.Response // nil if the page is unusable
	status   int                // 0 without a response
	err      error              // reported if no source has products

	adapter      platform.Adapter // nil if no adapter recognized the page
	root         *url.URL
	platformName string // can be set without an adapter
}

// probeHomePage fetches pageURL and detects its platform. It returns an error only if further requests are pointless.
func (r *crawlRun) probeHomePage(ctx context.Context, pageURL *url.URL) (*homeProbe, error) {
	response, err := r.newShopFetcher().Get(ctx, pageURL, policy.HTML)

	isOnlyPageAffected := errors.Is(err, platform.ErrDisallowed) ||
		fetch.GetRefusalReason(err) == fetch.PersonalPage ||
		fetch.GetFailureCause(err) == fetch.BodyTooLarge
	if isOnlyPageAffected {
		return &homeProbe{origin: platform.BuildOriginURL(pageURL), err: err}, nil
	}

	if err != nil {
		return nil, convertDeclinedRedirect(err)
	}

	if response.IsChallenge() {
		return nil, platform.ClassifyFailure(response, "home page", 1, nil)
	}

	r.homeRedirectURL = response.TemporaryRedirectURL

	probe := &homeProbe{origin: platform.BuildOriginURL(response.URL), status: response.Status}
	probe.detectPlatform(response)

	if response.Status != http.StatusOK {
		probe.err = newHomePageError(response)
		return probe, nil
	}

	response.Retain()
	r.memory.reservation.Reserve(len(response.Body))

	probe.response = response
	r.state.HomepageFetchedAt = r.startedAt

	return probe, nil
}

// convertDeclinedRedirect returns a movedError if err is a home page's redirect to another host, and otherwise err.
func convertDeclinedRedirect(err error) error {
	redirectErr, ok := errors.AsType[*fetch.RedirectDeclinedError](err)
	if !ok {
		return err
	}

	return movedError{targetURL: redirectErr.TargetURL, isTemporary: fetch.FindTemporaryRedirect(redirectErr.Hops) != nil}
}

func newHomePageError(response *platform.Response) error {
	return platform.Errorf(platform.CauseBadResponse,
		"the home page %s answered %d; check the address, or wait until the site is back", response.URL, response.Status)
}

func (p *homeProbe) detectPlatform(response *platform.Response) {
	for _, adapter := range adapters {
		root := adapter.DetectRoot(response)
		if root != nil {
			p.adapter = adapter
			p.root = root
			p.platformName = adapter.Name()

			return
		}
	}

	detected := response.DetectPlatform()
	if detected.IsEcommerce {
		p.platformName = detected.Name
	}
}
