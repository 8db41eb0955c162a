package ownership

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// The maximum lengths of settings, in characters.
const (
	MaxDescriptionLength = 1000
	MaxFeedURLLength     = 2000
)

// Settings holds an organization's settings and the shop to which they apply.
type Settings struct {
	ownershipstore.Organization
	Shop         *model.Shop   // nil if the domain is not in the catalog
	RequestDelay time.Duration // set by the members; 0 means the default of the crawl policy
}

// GetSettings returns the settings of member's organization.
func (s *Service) GetSettings(ctx context.Context, member Member) (Settings, error) {
	organization, err := s.Store.GetOrganization(ctx, member.Domain)
	if err != nil {
		return Settings{}, err
	}

	delays, err := s.Crawler.GetRequestDelays(ctx, member.Domain)
	if err != nil {
		return Settings{}, err
	}

	shop, err := s.Catalog.GetShop(ctx, member.Domain)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return Settings{}, err
	}

	return Settings{Organization: organization, Shop: shop, RequestDelay: delays[crawlerstore.RequestDelayByOwner]}, nil
}

// FeedURL returns the URL of the shop's feed, or "" if none is set.
// A URL that the operator set is redacted, because it may contain the operator's key for an affiliate network.
func (s Settings) FeedURL() string {
	if s.Shop == nil {
		return ""
	}

	if s.Shop.FeedURL == "" || s.Shop.FeedURL == s.Organization.FeedURL {
		return s.Shop.FeedURL
	}

	feedURL, err := url.Parse(s.Shop.FeedURL)
	if err != nil {
		return ""
	}

	return model.RedactURL(feedURL).String()
}

// SettingsUpdate is a partial update. A nil field leaves its setting unchanged, and a zero value clears it.
type SettingsUpdate struct {
	Description         *string
	RequestDelaySeconds *int
	FeedURL             *string
}

// UpdateSettings applies update. If any value is invalid, it changes nothing.
func (s *Service) UpdateSettings(ctx context.Context, member Member, update SettingsUpdate) error {
	settings, err := s.GetSettings(ctx, member)
	if err != nil {
		return err
	}

	update, err = s.normalizeUpdate(settings, update)
	if err != nil {
		return err
	}

	if update.Description != nil {
		if err := s.Store.SetOrganizationDescription(ctx, member.Domain, *update.Description); err != nil {
			return err
		}
	}

	if update.RequestDelaySeconds != nil {
		delay := time.Duration(*update.RequestDelaySeconds) * time.Second
		if err := s.Crawler.SetRequestDelay(ctx, member.Domain, crawlerstore.RequestDelayByOwner, delay); err != nil {
			return err
		}
	}

	// A form resubmits a feed URL that the operator set. Storing it would attribute it to the members.
	if update.FeedURL == nil || *update.FeedURL == settings.FeedURL() {
		return nil
	}

	return s.Store.SetOrganizationFeedURL(ctx, member.Domain, *update.FeedURL)
}

// normalizeUpdate validates update and returns a copy with its values in their stored form.
func (s *Service) normalizeUpdate(settings Settings, update SettingsUpdate) (SettingsUpdate, error) {
	if update.Description != nil {
		description, err := checkTextLength("description", model.SanitizeParagraphs(*update.Description), MaxDescriptionLength)
		if err != nil {
			return SettingsUpdate{}, err
		}

		update.Description = &description
	}

	if update.RequestDelaySeconds != nil {
		if err := s.validateRequestDelay(*update.RequestDelaySeconds); err != nil {
			return SettingsUpdate{}, err
		}
	}

	if update.FeedURL != nil {
		feedURL, err := settings.normalizeFeedURL(*update.FeedURL)
		if err != nil {
			return SettingsUpdate{}, err
		}

		update.FeedURL = &feedURL
	}

	return update, nil
}

// RequestDelayRange returns the minimum and maximum request delay that members can set.
func (s *Service) RequestDelayRange() (minSeconds, maxSeconds int) {
	crawlPolicy := s.Client.Policy()
	return int(crawlPolicy.MinRequestDelay.Seconds()), int(crawlPolicy.MaxCrawlDelay.Seconds())
}

func (s *Service) validateRequestDelay(seconds int) error {
	minSeconds, maxSeconds := s.RequestDelayRange()
	if seconds != 0 && (seconds < minSeconds || seconds > maxSeconds) {
		return apperr.Invalid.Errorf("the pause must lie between %d and %d seconds", minSeconds, maxSeconds)
	}

	return nil
}

func (s Settings) normalizeFeedURL(rawURL string) (string, error) {
	rawURL, err := normalizeTextField("feed's address", rawURL, MaxFeedURLLength)
	if err != nil || rawURL == "" {
		return "", err
	}

	if s.Shop == nil {
		return "", apperr.Conflict.Errorf("%s is not followed as a shop here, so no feed would be read; ask the operator to add it", s.Domain)
	}

	feedURL, err := model.ParseShopURL(rawURL)
	if err != nil {
		return "", apperr.Invalid.Errorf("the feed: %w", err)
	}

	return feedURL.URL.String(), nil
}

// ListRequests returns up to limit logged requests to member's site and its catalog host, newest first. A non-zero before
// restricts them to older requests. nextCursor is the value of before for the next page, and zero on the last page.
func (s *Service) ListRequests(
	ctx context.Context, member Member, before time.Time, limit int,
) (requests []crawlerstore.LoggedRequest, nextCursor time.Time, err error) {
	filter := crawlerstore.RequestFilter{Shop: member.Domain, Until: before, Limit: limit + 1}

	requests, err = s.Crawler.ListLoggedRequests(ctx, filter)
	if err != nil {
		return nil, time.Time{}, err
	}

	requests, err = s.mergeCatalogHostRequests(ctx, requests, filter)
	if err != nil {
		return nil, time.Time{}, err
	}

	if len(requests) <= limit {
		return requests, time.Time{}, nil
	}

	return requests[:limit], requests[limit-1].SentAt, nil
}
