package quarantine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// rejectionKind is the audit kind whose state is Quarantine.RejectedAt, or nil without a quarantine. Its ids are SHOP/MARKET.
const rejectionKind = "quarantine_rejection"

// Reference names the result that the operator saw. A decision on it fails with an apperr.Conflict if a later crawl
// has found other prices, or if it was rejected since. Otherwise it stops a running crawl of the shop, which could
// confirm or replace the result.
type Reference struct {
	Shop       string
	Market     string // empty for the unnamed market
	ResultID   string
	IsRejected bool
}

// GetReference returns the reference to the entry's result.
func (e Entry) GetReference() Reference {
	return Reference{Shop: e.Shop.Name, Market: e.Shop.Market, ResultID: e.ResultID, IsRejected: e.IsRejected()}
}

// decisionTarget is a quarantined crawl, loaded under the lease of its shop.
type decisionTarget struct {
	*catalogstore.QuarantinedCrawl
	market *model.Shop
	lease  db.Lease
}

// Accept applies the stored result now, also a rejected one. It cannot be undone.
func (s *Service) Accept(ctx context.Context, reference Reference) error {
	err := s.recordDecision(ctx, reference, "quarantine.accept", nil, func(ctx context.Context, target decisionTarget) error {
		return s.applier.ApplyQuarantinedCrawl(ctx, target.lease, target.market, target.QuarantinedCrawl)
	})
	if errors.Is(err, crawl.ErrResultOutdated) {
		return apperr.Conflict.Errorf("a later crawl changed products of this result; crawl %s again", reference.Shop)
	}

	if err != nil {
		return err
	}

	return s.updateDerivedData(ctx)
}

// Reject keeps the result out for as long as the shop shows it.
func (s *Service) Reject(ctx context.Context, reference Reference) error {
	targets := []audit.Target{{Kind: rejectionKind, ID: reference.Shop + "/" + reference.Market}}

	return s.recordDecision(ctx, reference, "quarantine.reject", targets, func(ctx context.Context, target decisionTarget) error {
		if target.IsRejected() {
			return nil
		}

		return s.store.SetQuarantineRejectedAt(ctx, target.lease, target.MarketID, s.leases.Now())
	})
}

// Reopen lifts the rejection of a result.
func (s *Service) Reopen(ctx context.Context, reference Reference) error {
	return s.recordDecision(ctx, reference, "quarantine.reopen", nil, s.liftRejection)
}

// liftRejection deletes a superseded result, which cannot be decided again. The next crawl then applies the withheld prices.
func (s *Service) liftRejection(ctx context.Context, target decisionTarget) error {
	if (Entry{Quarantine: target.Quarantine, Shop: target.market}).IsSuperseded() {
		return s.store.DeleteQuarantine(ctx, target.lease, target.MarketID)
	}

	return s.store.SetQuarantineRejectedAt(ctx, target.lease, target.MarketID, time.Time{})
}

func (s *Service) recordDecision(
	ctx context.Context, reference Reference, action string, targets []audit.Target, decide func(context.Context, decisionTarget) error,
) error {
	change := audit.Change{
		Action:  action,
		Shop:    reference.Shop,
		Subject: strings.TrimSpace(reference.Shop + " " + reference.Market),
		Targets: targets,
	}

	return s.log.Record(ctx, change, func(ctx context.Context) error { return s.withTarget(ctx, reference, decide) })
}

// withTarget also checks reference before it takes the lease, so that a stale decision stops no crawl.
func (s *Service) withTarget(ctx context.Context, reference Reference, work func(context.Context, decisionTarget) error) error {
	if _, err := s.loadReferencedTarget(ctx, reference); err != nil {
		return err
	}

	return s.leases.PreemptLease(ctx, reference.Shop, policy.Default().Catalog.Name, func(ctx context.Context, lease db.Lease) error {
		target, err := s.loadReferencedTarget(ctx, reference)
		if err != nil {
			return err
		}

		target.lease = lease

		return work(ctx, target)
	})
}

func (s *Service) loadReferencedTarget(ctx context.Context, reference Reference) (decisionTarget, error) {
	target, err := s.loadTarget(ctx, reference.Shop, reference.Market)

	switch {
	case errors.Is(err, db.ErrNotFound):
		return decisionTarget{}, apperr.Conflict.Errorf("%s no longer has this quarantined result", reference.Shop)
	case err != nil:
		return decisionTarget{}, err
	case target.ResultID != reference.ResultID:
		return decisionTarget{}, apperr.Conflict.Errorf("a later crawl of %s found another result; check that one first", reference.Shop)
	case target.IsRejected() && !reference.IsRejected:
		return decisionTarget{}, apperr.Conflict.Errorf("this result of %s was rejected in the meantime; check it again", reference.Shop)
	}

	return target, nil
}

// loadTarget returns db.ErrNotFound unless the market is crawled and has a quarantine.
func (s *Service) loadTarget(ctx context.Context, shopName, country string) (decisionTarget, error) {
	shop, err := s.store.GetShop(ctx, shopName)
	if err != nil {
		return decisionTarget{}, err
	}

	market := shop.FindMarket(country)
	if market == nil || market.IsDropped || market.OptedOut {
		return decisionTarget{}, db.ErrNotFound
	}

	quarantined, err := s.store.GetQuarantinedCrawl(ctx, market.MarketID)

	return decisionTarget{QuarantinedCrawl: quarantined, market: market}, err
}

func (s *Service) loadRejectedAt(ctx context.Context, targetID string) (*time.Time, error) {
	shopName, country, _ := strings.Cut(targetID, "/")

	target, err := s.loadTarget(ctx, shopName, country)
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	return &target.RejectedAt, nil
}

// saveRejectedAt undoes Reject, which is the only change of this kind, so the state to restore is always zero.
func (s *Service) saveRejectedAt(ctx context.Context, targetID string, _ *time.Time) error {
	shopName, country, _ := strings.Cut(targetID, "/")

	target, err := s.loadTarget(ctx, shopName, country)
	if err != nil {
		return err
	}

	entry := Entry{Quarantine: target.Quarantine, Shop: target.market}

	return s.withTarget(ctx, entry.GetReference(), s.liftRejection)
}
