package fetch

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/crawler/robots"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

// Robots is the stored robots.txt response of one origin, with its parsed content.
type Robots struct {
	crawlerstore.RobotsFile
	File *robots.File // empty unless the status is 2xx

	isThrottled bool
}

func (c *Client) newRobots(record crawlerstore.RobotsFile, parsed *robots.File) *Robots {
	return &Robots{RobotsFile: record, File: parsed, isThrottled: c.throttleSignals.matchStatus(record.Status)}
}

// IsAvailable reports whether the response contained a file or showed that none exists. Otherwise nothing may be
// fetched from the origin (P5).
func (r *Robots) IsAvailable() bool {
	statusClass := r.Status / 100
	return statusClass == 2 || statusClass == 4 && !r.isThrottled
}

// isFromAnotherShop reports whether redirects led from the shop of Origin to another one.
func (r *Robots) isFromAnotherShop() bool {
	originURL, originErr := url.Parse(r.Origin)
	finalURL, finalErr := url.Parse(r.FinalURL)

	return originErr == nil && finalErr == nil && getShopName(originURL) != getShopName(finalURL)
}

// GetStoredRobots returns the last fetched robots.txt of the origin of requestURL, regardless of its age, or
// db.ErrNotFound. It sends no request.
func (c *Client) GetStoredRobots(ctx context.Context, requestURL *url.URL) (*Robots, error) {
	record, err := c.store.GetRobotsFile(ctx, getOrigin(requestURL))
	if err != nil {
		return nil, err
	}

	return c.newRobots(record, robots.Parse(record.Content)), nil
}

// computeRobotsExpiry returns a time shortly before the end of the TTL, so that a request that file allows is sent
// within the TTL.
func (c *Client) computeRobotsExpiry(file *Robots) time.Time {
	ttl := c.options.Policy.RobotsTTL
	return file.FetchedAt.Add(ttl - policy.ComputeSafetyMargin(ttl))
}

// findRobotsGroup returns the group of file that applies to job.
func (c *Client) findRobotsGroup(file *Robots, job policy.Job) robots.Group {
	return file.File.FindGroup(job.Tokens(c.options.BotName)...)
}

// CheckRobots returns a *RefusalError if file forbids job to fetch requestURL.
func (c *Client) CheckRobots(file *Robots, job policy.Job, requestURL *url.URL) error {
	if job.IgnoresRobots {
		return nil
	}

	host := requestURL.Hostname()
	group := c.findRobotsGroup(file, job)
	decision := group.Evaluate(requestURL)
	maxCrawlDelay := c.options.Policy.MaxCrawlDelay

	switch {
	case file.Status >= http.StatusInternalServerError:
		// robots.txt is merely the first request, so its status is that of the site.
		refusal := newRefusalError(RobotsUnavailable, requestURL,
			"%s is down: it answered %d to the first request, so nothing else is fetched; try again later", host, file.Status)

		refusal.IsSiteDown = true

		return refusal
	case !file.IsAvailable():
		return newRefusalError(RobotsUnavailable, requestURL,
			"%s answered %d to the first request, so nothing else is fetched; try again later", host, file.Status)
	case !decision.Allowed:
		refusal := newRefusalError(Disallowed, requestURL,
			"robots.txt of %s disallows %s (line %d, %q); only its owner can allow it for %s",
			host, truncateURL(requestURL), decision.Rule.Number, decision.Rule.Text, job.Token(c.options.BotName))

		refusal.Line = decision.Rule

		return refusal
	case job.ObeysSearchSignal && group.RefusesSearch:
		return newRefusalError(SearchRefused, requestURL,
			"robots.txt of %s says Content-Signal: search=no; only its owner can change that", host)
	case group.CrawlDelay > maxCrawlDelay:
		return newRefusalError(CrawlDelayTooLong, requestURL,
			"robots.txt of %s sets a Crawl-delay of %g s, and a site that asks for more than %g s is not read",
			host, group.CrawlDelay.Seconds(), maxCrawlDelay.Seconds())
	}

	return nil
}
