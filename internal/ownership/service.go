// Package ownership lets the owner of a domain prove control of it, and then either opt out of crawling
// or claim the domain and manage its organization: members, invitations, tokens and settings.
//
// Errors of package apperr carry text that is shown to site owners.
package ownership

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ErasureDelay is the time after an opt-out during which the owner can revoke it without losing the history.
const ErasureDelay = policy.OptOutRetention

// Service verifies ownership proofs, authenticates members and performs their operations.
type Service struct {
	Store   Store
	Catalog CatalogStore
	Crawler CrawlerStore
	Clock   Clock
	Client  *fetch.Client

	// Assessor, if set, completes what the catalog knows about the target of a proof.
	Assessor Assessor
	// DisableRateLimit disables the per-site limit on verification attempts. The request delay of Client still applies.
	DisableRateLimit bool
	// OnOptOut, if set, is called after an opt-out is stored and before it is confirmed to the owner.
	OnOptOut func(context.Context)
}

// PruneExpired erases the data of shops that opted out at least ErasureDelay ago, and deletes expired records.
// A failure of one step does not prevent the other.
func (s *Service) PruneExpired(ctx context.Context) error {
	now := s.Clock.Now()
	purgeErr := s.Catalog.PurgeOptedOutShops(ctx, now.Add(-ErasureDelay))

	// An expired code is retained for another CodeTTL, so that a verification attempt can report it as expired.
	pruneErr := s.Store.PruneExpiredOwnershipRecords(ctx, now.Add(-CodeTTL))

	return errors.Join(purgeErr, pruneErr)
}

// mapNotFound returns replacement if err is db.ErrNotFound, and err otherwise.
func mapNotFound(err, replacement error) error {
	if errors.Is(err, db.ErrNotFound) {
		return replacement
	}

	return err
}
