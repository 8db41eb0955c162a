package ownershipstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const deleteSuppressedHash = `DELETE FROM suppressed_indicators WHERE hash = ?`

// IsDomainErased reports whether the operator erased a domain, and nothing has revoked that since.
func (r *Repository) IsDomainErased(ctx context.Context, domain string) (bool, error) {
	return assessmentstore.New(r.db).IsIndicatorHashSuppressed(ctx, redact.ComputeHash(redact.KindDomain, domain))
}

// RevokeDomainErasure lets data about an erased domain be stored again. ClaimDomain does the same.
func (r *Repository) RevokeDomainErasure(ctx context.Context, domain string) error {
	_, err := r.db.WriteOne(ctx, deleteSuppressedHash, redact.ComputeHash(redact.KindDomain, domain))
	return db.WrapError(err, "revoke erasure of domain %q", domain)
}

// IsDomainHidden reports whether a domain is opted out or erased.
func (r *Repository) IsDomainHidden(ctx context.Context, domain string) (bool, error) {
	isOptedOut, err := r.IsOptedOut(ctx, domain)
	if err != nil || isOptedOut {
		return isOptedOut, err
	}

	return r.IsDomainErased(ctx, domain)
}
