package assess

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// maxInteractiveDomains is the longest list that gets interactive priority. A longer one must not delay catalog crawls.
	maxInteractiveDomains = 10
	onDemandBatchSize     = 1000

	// Visitors reuse a result for resultTTL, or for unfetchedResultTTL if its session sent no request.
	resultTTL          = day
	unfetchedResultTTL = time.Minute
)

// AssessDomains assesses domains concurrently, and calls visit with their records in input order.
// The record of a domain that redirects to another domain is followed by the target's record.
// It is for the operator only, because it revokes the erasure of each domain in shopURLs.
func (a *Assessor) AssessDomains(ctx context.Context, shopURLs []model.ShopURL, visit func(*DomainRecord) error) error {
	priority := policy.PriorityInteractive
	if len(shopURLs) > maxInteractiveDomains {
		priority = policy.PriorityAssessment
	}

	seen := map[string]bool{}
	for batch := range slices.Chunk(shopURLs, onDemandBatchSize) {
		var requests []assessRequest
		for _, shopURL := range batch {
			if err := a.revokeErasure(ctx, shopURL.Name); err != nil {
				return err
			}

			if !seen[shopURL.Name] {
				requests = append(requests, assessRequest{domain: shopURL.Name, origin: shopURL.Origin(), priority: priority})
			}

			seen[shopURL.Name] = true
		}

		if err := a.assessBatch(ctx, requests, seen, visit); err != nil {
			return err
		}
	}

	return nil
}

// revokeErasure writes only if the domain is erased, because a list may have millions of names.
func (a *Assessor) revokeErasure(ctx context.Context, name string) error {
	isErased, err := a.optOuts.IsDomainErased(ctx, name)
	if err != nil || !isErased {
		return err
	}

	return a.optOuts.RevokeDomainErasure(ctx, name)
}

// assessBatch assesses requests and their redirect targets, which it adds to seen.
func (a *Assessor) assessBatch(ctx context.Context, requests []assessRequest, seen map[string]bool, visit func(*DomainRecord) error) error {
	redirectOrigins, err := a.assessConcurrently(ctx, requests)
	if err != nil {
		return err
	}

	var names []string
	var targetRequests []assessRequest

	for i, request := range requests {
		names = append(names, request.domain)

		target, err := model.ParseShopURL(redirectOrigins[i])
		if err != nil || seen[target.Name] {
			continue
		}

		seen[target.Name] = true
		names = append(names, target.Name)

		targetRequests = append(targetRequests, assessRequest{
			domain:           target.Name,
			origin:           buildSecureOrigin(target),
			priority:         request.priority,
			isRedirectTarget: true,
		})
	}

	if _, err := a.assessConcurrently(ctx, targetRequests); err != nil {
		return err
	}

	// Records are loaded after all sessions, so that they include the links within the batch.
	for _, name := range names {
		record, err := a.getRecordOrOptOutStub(ctx, name)
		if err != nil {
			return err
		}

		if err := visit(record); err != nil {
			return err
		}
	}

	return nil
}

// buildSecureOrigin returns the origin of shopURL with the scheme https, unless it has an explicit port.
func buildSecureOrigin(shopURL model.ShopURL) string {
	if shopURL.URL.Port() == "" {
		return "https://" + shopURL.URL.Host
	}

	return shopURL.Origin()
}

// assessConcurrently returns, for each request, the origin that its domain redirects to, or "".
func (a *Assessor) assessConcurrently(ctx context.Context, requests []assessRequest) ([]string, error) {
	redirectOrigins := make([]string, len(requests))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(MaxConcurrency)

	for i, request := range requests {
		group.Go(func() error {
			return a.leases.AwaitLease(ctx, request.domain, onDemandLeaseName, nil, func(ctx context.Context, _ db.Lease) error {
				var err error
				redirectOrigins[i], err = a.assessImmediately(ctx, request)

				return err
			})
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}

	return redirectOrigins, nil
}

// assessImmediately returns the origin that the domain redirects to, or "". The caller must hold the on-demand lease.
func (a *Assessor) assessImmediately(ctx context.Context, request assessRequest) (string, error) {
	domain := assessmentstore.Domain{Name: request.domain, Source: onDemandSource, SeenAt: a.clock.Now()}
	if _, err := a.store.CreateDomains(ctx, []assessmentstore.Domain{domain}); err != nil {
		return "", err
	}

	var redirectOrigin string
	err := a.withPreemptedLease(ctx, request.domain, func(ctx context.Context, lease db.Lease) error {
		var err error
		redirectOrigin, err = a.assessDomain(ctx, request, lease)

		return err
	})

	return redirectOrigin, err
}

// withPreemptedLease runs work under a domain's session lease. It revokes the lease of a scheduled session, because that
// session may be queued behind catalog crawls for a long time.
func (a *Assessor) withPreemptedLease(ctx context.Context, name string, work func(context.Context, db.Lease) error) error {
	for {
		err := a.leases.WithLease(ctx, name, sessionLeaseName, work)
		if !errors.Is(err, db.ErrLeaseHeld) {
			return err
		}

		if err := a.leases.RevokeLease(ctx, name, sessionLeaseName); err != nil {
			return err
		}
	}
}

// RequestAssessment assesses a domain for a visitor, unless a recent result exists, and returns its public record.
// It uses only the domain name in input, so that a visitor cannot choose the URL that is fetched.
func (a *Assessor) RequestAssessment(ctx context.Context, input string) (*DomainRecord, error) {
	shopURL, err := model.ParseShopURL(input)
	if err != nil {
		return nil, apperr.Invalid.Errorf("%w", err)
	}

	if !a.config.CanCrawl() {
		return nil, apperr.Unavailable.Errorf("no site is visited until the operator has given a contact for site owners")
	}

	if err := a.verifyNotErased(ctx, shopURL.Name); err != nil {
		return nil, err
	}

	err = a.leases.AwaitLease(ctx, shopURL.Name, onDemandLeaseName, nil, func(ctx context.Context, _ db.Lease) error {
		return a.assessIfStale(ctx, shopURL.Name)
	})
	if err != nil {
		return nil, err
	}

	return a.GetPublicRecord(ctx, shopURL.Name)
}

func (a *Assessor) assessIfStale(ctx context.Context, name string) error {
	_, findings, err := a.loadAssessment(ctx, name)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return err
	}

	if findings.isFreshAt(a.clock.Now()) {
		return nil
	}

	_, err = a.assessImmediately(ctx, assessRequest{domain: name, priority: policy.PriorityInteractive})
	return err
}

// isFreshAt reports whether visitors must reuse the findings, so that they cause no more requests than the schedule does.
// It is false for empty findings.
func (f *Findings) isFreshAt(now time.Time) bool {
	age := now.Sub(f.VisitedAt)
	if f.RequestCount == 0 {
		return age < unfetchedResultTTL
	}

	return age < resultTTL
}
