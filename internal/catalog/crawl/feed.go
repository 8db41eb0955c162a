package crawl

import (
	"context"
	"errors"
	"net/url"
	"regexp"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/merchantfeed"
	"github.com/shopwren/shopwren/internal/model"
)

// readConfiguredFeed reads the shop's feed. A feed on another host is also subject to the shop's own robots.txt.
func (r *crawlRun) readConfiguredFeed(ctx context.Context, startURL *url.URL) error {
	feedURL, err := url.Parse(r.shop.FeedURL)
	if err != nil {
		return errors.New("the feed's URL is invalid; set it again") // err quotes the URL
	}

	isExternal := !r.isShopURL(feedURL)
	if isExternal {
		if err := r.checkOriginRobots(ctx, platform.BuildOriginURL(startURL)); err != nil {
			return err
		}
	}

	fetcher := sessionFetcher{
		session:        r.session,
		shouldFollow:   func(target *url.URL) bool { return isExternal || r.isShopURL(target) },
		isConfidential: true,
	}

	adapter := merchantfeed.Adapter{ShopName: r.shop.Name}
	if r.GetFeedMapping != nil {
		adapter.Mapping = r.GetFeedMapping(r.shop)
	}

	if err := r.runAdapter(ctx, adapter, fetcher, feedURL, nil); err != nil {
		return redactedError{err}
	}

	return nil
}

// urlPattern captures the scheme and the host of a URL with a path or a query.
var urlPattern = regexp.MustCompile(`(https?://)(?:[^\s/@]*@)?([^\s/?]+)[/?]\S*[^\s,;:]`)

// redactedError hides the path and query of each URL in a message, because those of a feed may contain an API key.
type redactedError struct{ cause error }

func (e redactedError) Error() string {
	return urlPattern.ReplaceAllString(e.cause.Error(), "${1}${2}"+model.RedactedPath)
}

func (e redactedError) Unwrap() error { return e.cause }
