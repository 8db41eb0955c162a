package assess

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	// faviconTTL saves a request in most reassessments.
	faviconTTL = 30 * day
	// crossHostRequestCount is the cost of a favicon on another host: its robots.txt and the icon.
	crossHostRequestCount = 2
)

func (s *assessmentSession) fetchFavicon(ctx context.Context) error {
	faviconURL := parseAbsoluteURL(s.Home.FaviconURL)
	if faviconURL == nil || s.Home.HasDefaultFavicon() {
		s.Favicon = Favicon{}
		return nil
	}

	if s.Favicon.URL == s.Home.FaviconURL && s.VisitedAt.Sub(s.Favicon.ReadAt) < faviconTTL {
		return nil
	}

	if !s.isSameDomain(faviconURL) && s.countRemainingRequests() < crossHostRequestCount && !s.hasCachedRobots(ctx, faviconURL) {
		s.Favicon.Reason = fmt.Sprintf("%s and its host's robots.txt would take more requests than this visit had left", faviconURL)
		return nil
	}

	response, err := s.fetchSession.Get(ctx, faviconURL, policy.Image)
	if err == nil && !isSuccessful(response) {
		err = newStatusError(response)
	}

	pageErr := toPageError(err)
	switch {
	case err == nil || pageErr != nil && pageErr.isNotFound():
		s.Favicon = Favicon{URL: s.Home.FaviconURL, ReadAt: s.VisitedAt, Hash: hashFavicon(response)}
	case pageErr == nil:
		return err
	default:
		s.Favicon.Reason = pageErr.reason
	}

	return nil
}

// parseAbsoluteURL returns nil if rawURL is invalid or has no host.
func parseAbsoluteURL(rawURL string) *url.URL {
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Host == "" {
		return nil
	}

	return parsed
}

// hasCachedRobots is usually true for a platform's image host, whose robots.txt other sessions have fetched.
func (s *assessmentSession) hasCachedRobots(ctx context.Context, target *url.URL) bool {
	robotsFile, err := s.client.GetStoredRobots(ctx, target)
	return err == nil && s.VisitedAt.Sub(robotsFile.FetchedAt) < s.client.Policy().RobotsTTL
}

// hashFavicon returns the SHA-256 of an image response, or "" for an error page, even one with status 200.
func hashFavicon(response *fetch.Response) string {
	isImage := strings.HasPrefix(response.Header.Get("Content-Type"), "image/") ||
		strings.HasPrefix(http.DetectContentType(response.Body), "image/")
	if !isSuccessful(response) || !isImage || len(response.Body) == 0 {
		return ""
	}

	return hashBody(response.Body)
}
