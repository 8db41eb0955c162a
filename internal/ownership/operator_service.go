package ownership

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// OperatorStore stores opt-outs and claims.
type OperatorStore interface {
	domainClaimer
	SaveOptOut(ctx context.Context, shopName string, coversSubdomains bool) error
	RevokeOptOut(ctx context.Context, shopName string) (revoked bool, err error)
	ListOptOuts(ctx context.Context) ([]ownershipstore.OptOut, error)
	ListOrganizations(ctx context.Context) ([]ownershipstore.Organization, error)
}

// OperatorService records opt-outs and claims without a proof, for owners whom the operator has verified.
type OperatorService struct {
	store OperatorStore
}

// NewOperatorService creates an OperatorService.
func NewOperatorService(store OperatorStore) *OperatorService {
	return &OperatorService{store: store}
}

// OptOut opts all targets out. If coversSubdomains is set and a target is not a registrable domain,
// it returns an apperr.Invalid error and changes nothing. It calls onSaved after storing each opt-out.
func (s *OperatorService) OptOut(ctx context.Context, targets []Target, coversSubdomains bool, onSaved func(Target) error) error {
	for _, target := range targets {
		if coversSubdomains && !target.IsRegistrable {
			return apperr.Invalid.Errorf("an opt-out of subdomains requires a registrable domain, got %s", target.Shop)
		}
	}

	for _, target := range targets {
		if err := s.store.SaveOptOut(ctx, target.Shop, coversSubdomains); err != nil {
			return err
		}

		if err := onSaved(target); err != nil {
			return err
		}
	}

	return nil
}

// RevokeOptOut revokes the opt-out of target, and reports whether one existed.
func (s *OperatorService) RevokeOptOut(ctx context.Context, target Target) (bool, error) {
	return s.store.RevokeOptOut(ctx, target.Shop)
}

// Claim claims the domain of origin, with the same effect as a proof by file.
func (s *OperatorService) Claim(ctx context.Context, origin, memberName string) (MemberCredentials, error) {
	memberName, err := normalizeTextField("name", memberName, MaxNameLength)
	if err != nil {
		return MemberCredentials{}, err
	}

	target, err := ParseTarget(origin)
	if err != nil {
		return MemberCredentials{}, err
	}

	proof := ownershipstore.Proof{Shop: target.Shop, Origin: target.siteOrigin()}

	return claimDomain(ctx, s.store, proof, memberName)
}

// DomainStatus describes a domain that is either opted out or claimed.
type DomainStatus struct {
	Domain           string
	OptedOut         bool // false for a claimed domain
	CoversSubdomains bool
	Since            time.Time
}

// ListDomains returns the opted-out domains, followed by the claimed ones.
func (s *OperatorService) ListDomains(ctx context.Context) ([]DomainStatus, error) {
	optOuts, err := s.store.ListOptOuts(ctx)
	if err != nil {
		return nil, err
	}

	organizations, err := s.store.ListOrganizations(ctx)
	if err != nil {
		return nil, err
	}

	var statuses []DomainStatus
	for _, optOut := range optOuts {
		statuses = append(statuses, DomainStatus{
			Domain:           optOut.Shop,
			OptedOut:         true,
			CoversSubdomains: optOut.CoversSubdomains,
			Since:            optOut.OptedOutAt,
		})
	}

	for _, organization := range organizations {
		statuses = append(statuses, DomainStatus{Domain: organization.Domain, Since: organization.ClaimedAt})
	}

	return statuses, nil
}
