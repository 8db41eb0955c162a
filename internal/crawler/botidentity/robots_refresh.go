package botidentity

import (
	"context"
	"errors"
	"math"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// SiteStore holds what limits the requests that a visitor can cause.
type SiteStore interface {
	IsDomainErased(ctx context.Context, domain string) (bool, error)
	ConsumeSiteQuota(ctx context.Context, site, purpose string, limit int, window time.Duration) (retryAfter time.Duration, err error)
}

// RefreshRobots fetches and stores the robots.txt of site, as the Check job and at most once in its MinInterval.
func (s *Service) RefreshRobots(ctx context.Context, site model.ShopURL) error {
	job := s.Client.Policy().Check

	if err := s.consumeRefreshQuota(ctx, site, job.MinInterval); err != nil {
		return err
	}

	originURL, err := s.findRobotsOrigin(ctx, site)
	if err != nil {
		return err
	}

	session := s.Client.OpenSession(job, site.Name, fetch.SessionOptions{FreshRobots: true})
	defer session.Close()

	_, err = session.GetRobots(ctx, originURL)
	if fetch.GetRefusalReason(err) != 0 || fetch.GetFailureCause(err) != 0 {
		return apperr.FailedDependency.Errorf("%w", err)
	}

	return err
}

func (s *Service) consumeRefreshQuota(ctx context.Context, site model.ShopURL, interval time.Duration) error {
	isErased, err := s.Sites.IsDomainErased(ctx, site.Name)
	if err != nil {
		return err
	}

	if isErased {
		return apperr.Forbidden.Errorf("%s is not checked, because its data was erased", site.Name)
	}

	retryAfter, err := s.Sites.ConsumeSiteQuota(ctx, model.DeriveSite(site.Name), "robots.txt", 1, interval)
	if err != nil || retryAfter <= 0 {
		return err
	}

	const format = "%s was read a moment ago; ask again in %.0f seconds"

	return apperr.RateLimited.Errorf(format, site.Name, math.Ceil(retryAfter.Seconds())).WithRetryAfter(retryAfter)
}

// findRobotsOrigin returns the origin whose file EvaluatePermissions shows, so that the new file replaces that one.
func (s *Service) findRobotsOrigin(ctx context.Context, site model.ShopURL) (*url.URL, error) {
	file, err := s.findLatestRobots(ctx, site)
	if errors.Is(err, db.ErrNotFound) {
		return &url.URL{Scheme: site.URL.Scheme, Host: site.URL.Host}, nil
	}

	if err != nil {
		return nil, err
	}

	return url.Parse(file.Origin)
}
