package ownership

import (
	"context"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// The quota of verification attempts per site and method. All clients share it.
const (
	attemptWindow   = 10 * time.Minute
	maxHTTPAttempts = 10
	maxDNSAttempts  = 60
)

// Once the site's quota is exhausted, each proof location still allows one attempt per fallbackAttemptWindow.
// If a third party consumes that attempt too, it reads the owner's published code, which grants the owner an exemption.
const (
	fallbackAttemptWindow = time.Minute
	maxFallbackAttempts   = 1
)

// consumeAttemptQuota counts one verification attempt, or returns apperr.RateLimited.
func (s *Service) consumeAttemptQuota(ctx context.Context, attempt VerificationAttempt, pendingCode ownershipstore.ProofCode) error {
	if s.DisableRateLimit {
		return nil
	}

	maxAttempts := maxHTTPAttempts
	if attempt.Method == MethodDNS {
		maxAttempts = maxDNSAttempts
	}

	site := model.DeriveSite(attempt.Shop)

	retryAfter, err := s.Store.ConsumeSiteQuota(ctx, site, "proof by "+string(attempt.Method), maxAttempts, attemptWindow)
	if err != nil || retryAfter <= 0 {
		return err
	}

	retryAfter, err = s.consumeFallbackQuota(ctx, attempt, pendingCode, retryAfter)
	if err != nil || retryAfter <= 0 {
		return err
	}

	const format = "we look for a proof of %s by %s at most %d times in %.0f minutes, and seldom after that; wait, or use another method"
	return apperr.RateLimited.Errorf(format, site, attempt.Method, maxAttempts, attemptWindow.Minutes()).WithRetryAfter(retryAfter)
}

// consumeFallbackQuota returns 0 if the attempt may proceed although the site's quota is exhausted.
// Otherwise it returns the time until the next allowed attempt, which is at most siteRetryAfter.
func (s *Service) consumeFallbackQuota(
	ctx context.Context, attempt VerificationAttempt, pendingCode ownershipstore.ProofCode, siteRetryAfter time.Duration,
) (time.Duration, error) {
	isExempt, err := s.Store.ConsumeOneTimePermission(ctx, buildExemptionKey(pendingCode, attempt))
	if err != nil || isExempt {
		return 0, err
	}

	// The number of subdomains is unbounded, so only those that are known shops have a fallback quota.
	if model.DeriveSite(attempt.Shop) != attempt.Shop {
		if _, err := s.Catalog.GetShop(ctx, attempt.Shop); err != nil {
			return siteRetryAfter, mapNotFound(err, nil)
		}
	}

	retryAfter, err := s.Store.ConsumeSiteQuota(ctx, attempt.location(), "late proof", maxFallbackAttempts, fallbackAttemptWindow)
	if err != nil {
		return 0, err
	}

	return min(retryAfter, siteRetryAfter), nil
}

// buildExemptionKey identifies the rate limit exemption for completing code at the location of attempt.
func buildExemptionKey(code ownershipstore.ProofCode, attempt VerificationAttempt) string {
	return strings.Join([]string{attempt.location(), code.Purpose, code.SecretHash}, " ")
}
