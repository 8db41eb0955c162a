package profile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/thumbnail"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

const (
	maxSitemaps          = 3
	reservedLogoRequests = 2 // part of the request budget that pages and sitemaps may not use

	// saveResultTimeout bounds the final write, which also runs after cancellation.
	saveResultTimeout = 5 * time.Second
)

var (
	errPageNotFound = errors.New("does not exist")

	urlPattern = regexp.MustCompile(`https?://[^\s,;]+`)

	// excludedSitemapPattern matches the paths of sitemaps that list no pages about the business.
	excludedSitemapPattern = regexp.MustCompile(`(?i)product|collection|categor|author|user|tag|image|video|blog|news|post-|posts-post|taxonom`)
)

// discoverySession holds the state of one running discovery.
type discoverySession struct {
	*Service
	fetchSession *fetch.Session
	lease        db.Lease
	state        ownershipstore.ProfileCrawl
	extractor    *extract.SiteExtractor
}

// siteError wraps an error that the site caused. Any other error is internal and aborts the discovery.
type siteError struct{ error }

func (e siteError) Unwrap() error { return e.error }

func isSiteError(err error) bool {
	return errors.As(err, new(siteError))
}

func isDeclinedRedirect(err error) bool {
	return errors.As(err, new(*fetch.RedirectDeclinedError))
}

func (s *Service) runDiscovery(ctx context.Context, lease db.Lease, crawl ownershipstore.ProfileCrawl) error {
	fetchSession := s.client.OpenSession(s.JobPolicy(), crawl.Domain, fetch.SessionOptions{
		Lease:        lease,
		FreshRobots:  true,
		RedactURL:    extract.RedactURL,
		ShouldFollow: func(redirectURL *url.URL) bool { return model.IsURLOfShop(crawl.Domain, redirectURL) },
	})
	defer fetchSession.Close()

	session := &discoverySession{
		Service:      s,
		fetchSession: fetchSession,
		lease:        lease,
		state:        crawl,
		extractor:    extract.NewSiteExtractor(crawl.Domain, s.clock.Now().Year()),
	}

	entries, crawlErr := session.crawlSite(ctx)
	if crawlErr != nil {
		session.state.FailureReason = interruptedMessage
	}

	session.state.Ended = true
	session.state.RequestCount = fetchSession.RequestCount()

	saveCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveResultTimeout)
	defer cancel()

	saveErr := s.store.UpdateProfileCrawl(saveCtx, lease, session.state, entries)
	return errors.Join(crawlErr, saveErr)
}

// crawlSite returns the suggested entries, or nil on error.
func (d *discoverySession) crawlSite(ctx context.Context) ([]Entry, error) {
	startURL, err := d.resolveStartURL(ctx)
	if err != nil {
		return nil, err
	}

	homeURL, err := d.fetchHomePage(ctx, startURL)
	if err != nil {
		return nil, d.recordSiteError(err)
	}

	// One page of each kind has priority over the sitemaps.
	if err := d.fetchPages(ctx, true); err != nil {
		return nil, err
	}

	if err := d.fetchSitemaps(ctx, homeURL); err != nil {
		return nil, err
	}

	if err := d.fetchPages(ctx, false); err != nil {
		return nil, err
	}

	return d.buildEntries(ctx)
}

// resolveStartURL returns the shop's start URL, or the claimed origin if the domain is not in the catalog.
func (d *discoverySession) resolveStartURL(ctx context.Context) (*url.URL, error) {
	shop, err := d.catalog.GetShop(ctx, d.state.Domain)
	if err == nil {
		return url.Parse(shop.StartURL)
	}

	if !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}

	organization, err := d.store.GetOrganization(ctx, d.state.Domain)
	if err != nil {
		return nil, err
	}

	return url.Parse(organization.Origin + "/")
}

// fetchHomePage fetches startURL and returns the final URL. If the host does not resolve or its certificate is
// invalid, it tries the "www." host. If that also fails, it returns the first error.
func (d *discoverySession) fetchHomePage(ctx context.Context, startURL *url.URL) (*url.URL, error) {
	homeURL, err := d.fetchPage(ctx, extract.CandidatePage{URL: startURL})

	cause := fetch.GetFailureCause(err)
	isHostError := cause == fetch.NoSuchHost || cause == fetch.BadCertificate

	if !isHostError || strings.HasPrefix(startURL.Host, "www.") {
		return homeURL, err
	}

	wwwURL := &url.URL{Scheme: startURL.Scheme, Host: "www." + startURL.Host, Path: "/"}

	homeURL, wwwErr := d.fetchPage(ctx, extract.CandidatePage{URL: wwwURL})
	if wwwErr != nil {
		return nil, err
	}

	return homeURL, nil
}

// recordSiteError stores the first siteError as the failure reason and returns nil. It returns other errors unchanged.
func (d *discoverySession) recordSiteError(err error) error {
	if !isSiteError(err) {
		return err
	}

	if d.state.FailureReason == "" {
		d.state.FailureReason = urlPattern.ReplaceAllStringFunc(err.Error(), redactRawURL)
	}

	return nil
}

func redactRawURL(rawURL string) string {
	parsedURL, err := url.Parse(rawURL)
	if err != nil {
		return "*"
	}

	return extract.RedactURL(parsedURL)
}

// fetchResource stores the progress and sends request. The text of a siteError is shown to members.
func (d *discoverySession) fetchResource(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	d.state.RequestCount = d.fetchSession.RequestCount()
	if err := d.store.UpdateProfileCrawl(ctx, d.lease, d.state, nil); err != nil {
		return nil, err
	}

	response, err := d.fetchSession.Do(ctx, request)

	switch {
	case fetch.GetRefusalReason(err) != 0 || fetch.GetFailureCause(err) != 0 || isDeclinedRedirect(err):
		return nil, siteError{err}
	case err != nil:
		return nil, err
	case htmldoc.IsChallenge(response.Status, response.Header, response.Body):
		return nil, siteError{fmt.Errorf("%s answers with a bot check", request.URL)}
	case response.Status == http.StatusNotFound || response.Status == http.StatusGone:
		return nil, siteError{fmt.Errorf("%s %w", request.URL, errPageNotFound)}
	case response.Status != http.StatusOK:
		return nil, siteError{fmt.Errorf("%s answers with status %d", request.URL, response.Status)}
	}

	return response, nil
}

// fetchPage passes a page to the extractor and returns its URL after redirects.
func (d *discoverySession) fetchPage(ctx context.Context, candidate extract.CandidatePage) (*url.URL, error) {
	response, err := d.fetchResource(ctx, fetch.Request{URL: candidate.URL, Kind: policy.HTML})
	if err != nil {
		return nil, err
	}

	document, err := htmldoc.Parse(response.Body, response.Header.Get("Content-Type"), response.URL)
	if err != nil {
		return nil, siteError{fmt.Errorf("%s cannot be read: %w", candidate.URL, err)}
	}

	d.extractor.AddPage(document, candidate.Kind)
	d.state.PageCount++

	return response.URL, nil
}

func (d *discoverySession) hasRequestBudget() bool {
	requestLimit := d.JobPolicy().MaxRequests - reservedLogoRequests
	return !d.fetchSession.WasThrottled() && d.fetchSession.RequestCount() < requestLimit
}

// fetchPages fetches candidate pages until none is left or the request budget is exhausted.
func (d *discoverySession) fetchPages(ctx context.Context, firstOfKindOnly bool) error {
	for d.hasRequestBudget() {
		candidate, ok := d.extractor.SelectNextPage(firstOfKindOnly)
		if !ok {
			break
		}

		_, err := d.fetchPage(ctx, candidate)

		refusalReason := fetch.GetRefusalReason(err)
		if refusalReason == fetch.QuotaExhausted {
			break
		}

		// A broken link or a disallowed page does not make the discovery incomplete.
		if refusalReason != 0 || errors.Is(err, errPageNotFound) || isDeclinedRedirect(err) {
			continue
		}

		if err := d.recordSiteError(err); err != nil {
			return err
		}
	}

	return nil
}

// fetchSitemaps passes the URLs of up to maxSitemaps sitemaps to the extractor.
func (d *discoverySession) fetchSitemaps(ctx context.Context, homeURL *url.URL) error {
	queue := []string{"/sitemap.xml"}

	robots, err := d.fetchSession.GetRobots(ctx, homeURL)
	if err == nil && len(robots.File.Sitemaps) > 0 {
		queue = slices.Clone(robots.File.Sitemaps)
	}

	sitemapCount := 0
	for len(queue) > 0 && sitemapCount < maxSitemaps && d.hasRequestBudget() {
		reference := queue[0]
		queue = queue[1:]

		sitemapURL, err := homeURL.Parse(reference)
		if err != nil || !model.IsURLOfShop(d.state.Domain, sitemapURL) || excludedSitemapPattern.MatchString(sitemapURL.Path) {
			continue
		}

		sitemapCount++

		response, err := d.fetchResource(ctx, fetch.Request{URL: sitemapURL, Kind: policy.Sitemap})
		if isSiteError(err) {
			continue
		}

		if err != nil {
			return err
		}

		for entry, err := range htmldoc.ParseSitemap(response.Body) {
			if err != nil {
				break // the entries before a parse error are still usable
			}

			if entry.IsSitemap {
				queue = append(queue, entry.URL)
			} else {
				d.extractor.AddSitemapURL(entry.URL)
			}
		}
	}

	return nil
}

// buildEntries converts the extractor's suggestions to entries. It omits erased values, and keeps one logo:
// the first that has a thumbnail, or else the first candidate.
func (d *discoverySession) buildEntries(ctx context.Context) ([]Entry, error) {
	redactor, err := d.suppressions.LoadRedactor(ctx)
	if err != nil {
		return nil, err
	}

	var entries, logos []Entry
	for _, suggestion := range d.extractor.BuildSuggestions() {
		if redactor.IsErased(string(suggestion.Field), suggestion.Value) || redactor.RedactText(suggestion.Value) != suggestion.Value {
			continue
		}

		entry := Entry{
			Field:       string(suggestion.Field),
			Fingerprint: computeFingerprint(suggestion.Field, suggestion.Value),
			Value:       suggestion.Value,
			SourceURL:   suggestion.SourceURL.String(),
			Quotation:   redactor.RedactText(suggestion.Quotation),
		}

		if suggestion.Field == extract.FieldLogo {
			logos = append(logos, entry)
		} else {
			entries = append(entries, entry)
		}
	}

	for _, logo := range logos {
		image, err := d.fetchThumbnail(ctx, logo.Value)
		if err != nil {
			return nil, err
		}

		if image != nil {
			logo.Image = image
			return append(entries, logo), nil
		}
	}

	if len(logos) > 0 {
		entries = append(entries, logos[0])
	}

	return entries, nil
}

// fetchThumbnail returns nil without an error if the image is on another site or its format is unsupported.
func (d *discoverySession) fetchThumbnail(ctx context.Context, rawURL string) ([]byte, error) {
	imageURL, err := url.Parse(rawURL)
	if err != nil || strings.HasSuffix(imageURL.Path, ".svg") {
		return nil, ctx.Err()
	}

	request := fetch.Request{URL: imageURL, Kind: policy.Image, ShouldFollow: func(*url.URL) bool { return true }}

	response, err := d.fetchResource(ctx, request)
	if isSiteError(err) {
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	image, err := thumbnail.Generate(ctx, response.Body)
	if err != nil {
		return nil, ctx.Err()
	}

	return image, nil
}
