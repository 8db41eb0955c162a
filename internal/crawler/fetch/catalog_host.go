package fetch

import (
	"context"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

// findPairedHost returns the shop's name for a URL on its catalog host, and the reverse. Otherwise it returns "".
// The request delays and the backoff of the paired host also apply to the URL.
func (s *Session) findPairedHost(requestURL *url.URL) string {
	switch getShopName(requestURL) {
	case s.shopName:
		return s.options.catalogHost
	case s.options.catalogHost:
		return s.shopName
	default:
		return ""
	}
}

// computePairedCrawlDelay returns the longer of the Crawl-delays of the site of requestURL and of its paired host.
func (s *Session) computePairedCrawlDelay(requestURL *url.URL) time.Duration {
	crawlDelay := s.computeCrawlDelay(model.DeriveSite(requestURL.Hostname()))

	if pairedHost := s.findPairedHost(requestURL); pairedHost != "" {
		return max(crawlDelay, s.computeCrawlDelay(model.DeriveSite(pairedHost)))
	}

	return crawlDelay
}

// checkShopRobots returns an error if request is for the catalog host, and the shop's own robots.txt forbids its path.
func (s *Session) checkShopRobots(ctx context.Context, request hopRequest) error {
	if getShopName(request.url) != s.options.catalogHost || request.resourceType.Name == policy.Robots.Name {
		return nil
	}

	shopURL, err := url.Parse(s.options.shopURL)
	if err != nil {
		return err
	}

	mirroredURL := *request.url
	mirroredURL.Scheme = shopURL.Scheme
	mirroredURL.Host = shopURL.Host

	file, err := s.GetRobots(ctx, &mirroredURL)
	if err != nil {
		return err
	}

	return s.client.CheckRobots(file, s.job, &mirroredURL)
}

// SetCatalogHost binds the session to both the shop's own host and its catalog host, if it has one.
func (o *SessionOptions) SetCatalogHost(shop *model.Shop) {
	o.catalogHost = shop.CatalogHost.Name
	o.shopURL = shop.StartURL
}
