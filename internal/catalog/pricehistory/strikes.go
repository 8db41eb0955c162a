package pricehistory

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// strikeKind is the audit kind whose state is HistoryStrike.IsActive.
const strikeKind = "history_strike"

// StrikeStore stores strikes and applies them to the price history.
type StrikeStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	CreateStrike(ctx context.Context, shopID int64, strike model.HistoryStrike) (int64, error)
	DeleteUnusedStrike(ctx context.Context, strikeID int64) error
	GetStrike(ctx context.Context, strikeID int64) (model.HistoryStrike, error)
	ListActiveStrikes(ctx context.Context, shopName string) ([]model.HistoryStrike, error)
	ActivateStrike(ctx context.Context, lease db.Lease, shopID int64, strike model.HistoryStrike) (int, error)
	RevertStrike(ctx context.Context, lease db.Lease, shopID, strikeID int64) error
}

// Leases runs work under the lease of one shop and job.
type Leases interface {
	WithLease(ctx context.Context, shopName, job string, work func(context.Context, db.Lease) error) error
	AwaitLease(ctx context.Context, shopName, job string, onWait func(shopName string), work func(context.Context, db.Lease) error) error
}

// StrikeService strikes wrong periods out of the price history, reversibly.
//
// A method with the parameter onWait calls it once and waits if the shop is being crawled.
// If onWait is nil, it returns an apperr.Conflict instead.
type StrikeService struct {
	store             StrikeStore
	leases            Leases
	log               *audit.Log
	updateDerivedData func(context.Context) error
}

// NewStrikeService creates a StrikeService.
func NewStrikeService(store StrikeStore, leases Leases, log *audit.Log, updateDerivedData func(context.Context) error) *StrikeService {
	s := &StrikeService{store: store, leases: leases, log: log, updateDerivedData: updateDerivedData}
	audit.RegisterKind(log, strikeKind, s.loadState, s.saveState)

	return s
}

// Strike removes the Period of request from the offers that its Key and Market select, and returns the stored strike.
// If no history changes, the result has no ID and an OfferCount of 0.
func (s *StrikeService) Strike(ctx context.Context, request model.HistoryStrike, onWait func(string)) (model.HistoryStrike, error) {
	var strike model.HistoryStrike

	err := s.withShopLease(ctx, request.Key.Shop, onWait, func(ctx context.Context, lease db.Lease, shop *model.Shop) error {
		if request.Market != "" && shop.FindMarket(request.Market) == nil {
			return apperr.Invalid.Errorf("the shop has no prices for the market %s", request.Market)
		}

		strikeID, err := s.store.CreateStrike(ctx, shop.ID, request)
		if err != nil {
			return err
		}

		strike, err = s.store.GetStrike(ctx, strikeID)
		if err != nil {
			return err
		}

		err = s.log.Record(ctx, describeChange("history.strike", strike), func(ctx context.Context) (err error) {
			strike.OfferCount, err = s.activateStrike(ctx, lease, shop, strike)
			return err
		})

		return errors.Join(err, s.store.DeleteUnusedStrike(ctx, strikeID))
	})
	if err != nil || strike.OfferCount == 0 {
		return model.HistoryStrike{}, err
	}

	strike.IsActive = true

	return strike, s.updateDerivedData(ctx)
}

// Revert restores the history that an active strike removed, and returns that strike.
func (s *StrikeService) Revert(ctx context.Context, strikeID int64, onWait func(string)) (model.HistoryStrike, error) {
	strike, err := s.store.GetStrike(ctx, strikeID)
	if errors.Is(err, db.ErrNotFound) || err == nil && !strike.IsActive {
		return model.HistoryStrike{}, apperr.NotFound.Errorf("no struck-out period has the id %d", strikeID)
	}

	if err != nil {
		return model.HistoryStrike{}, err
	}

	err = s.withShopLease(ctx, strike.Key.Shop, onWait, func(ctx context.Context, lease db.Lease, shop *model.Shop) error {
		return s.log.Record(ctx, describeChange("history.revert", strike), func(ctx context.Context) error {
			return s.revertStrike(ctx, lease, shop, strike)
		})
	})
	if err != nil {
		return model.HistoryStrike{}, err
	}

	strike.IsActive = false

	return strike, s.updateDerivedData(ctx)
}

// List returns the active strikes of the named shop, or of all shops if shopName is empty, newest first.
func (s *StrikeService) List(ctx context.Context, shopName string) ([]model.HistoryStrike, error) {
	return s.store.ListActiveStrikes(ctx, shopName)
}

func (s *StrikeService) activateStrike(ctx context.Context, lease db.Lease, shop *model.Shop, strike model.HistoryStrike) (int, error) {
	offerCount, err := s.store.ActivateStrike(ctx, lease, shop.ID, strike)
	if errors.Is(err, catalogstore.ErrUnknownOffer) {
		return 0, apperr.NotFound.Errorf("%w", err)
	}

	return offerCount, err
}

func (s *StrikeService) revertStrike(ctx context.Context, lease db.Lease, shop *model.Shop, strike model.HistoryStrike) error {
	err := s.store.RevertStrike(ctx, lease, shop.ID, strike.ID)
	if errors.Is(err, model.ErrContradiction) {
		return apperr.Conflict.Errorf("other prices were imported for this period; strike those out first")
	}

	return err
}

func (s *StrikeService) withShopLease(
	ctx context.Context, shopName string, onWait func(string), work func(context.Context, db.Lease, *model.Shop) error,
) error {
	job := policy.Default().Catalog.Name

	loadShopAndWork := func(ctx context.Context, lease db.Lease) error {
		shop, err := s.store.GetShop(ctx, shopName)
		if errors.Is(err, db.ErrNotFound) {
			return apperr.NotFound.Errorf("shop %q: %w", shopName, db.ErrNotFound)
		}

		if err != nil {
			return err
		}

		return work(ctx, lease, shop)
	}

	if onWait != nil {
		return s.leases.AwaitLease(ctx, shopName, job, onWait, loadShopAndWork)
	}

	err := s.leases.WithLease(ctx, shopName, job, loadShopAndWork)
	if errors.Is(err, db.ErrLeaseHeld) {
		return apperr.Conflict.Errorf("%s is being crawled; try again when the crawl has ended", shopName)
	}

	return err
}

func describeChange(action string, strike model.HistoryStrike) audit.Change {
	return audit.Change{
		Action:  action,
		Shop:    strike.Key.Shop,
		Subject: strings.TrimSpace(FormatScope(strike.Key) + " " + strike.Market),
		Detail:  strike.From.Format(time.DateTime) + " – " + strike.Until.Format(time.DateTime) + " UTC",
		Targets: []audit.Target{{Kind: strikeKind, ID: strconv.FormatInt(strike.ID, 10)}},
	}
}

// FormatScope returns SHOP, SHOP/PRODUCT_ID or SHOP/PRODUCT_ID/VARIANT_ID.
func FormatScope(key model.ProductKey) string { return strings.TrimSuffix(key.String(), "/") }

func (s *StrikeService) getStrikeByTargetID(ctx context.Context, targetID string) (model.HistoryStrike, error) {
	strikeID, err := strconv.ParseInt(targetID, 10, 64)
	if err != nil {
		return model.HistoryStrike{}, fmt.Errorf("parse strike id %q: %w", targetID, err)
	}

	strike, err := s.store.GetStrike(ctx, strikeID)
	if errors.Is(err, db.ErrNotFound) {
		return model.HistoryStrike{}, apperr.Conflict.Errorf("the shop is removed; restore it first")
	}

	return strike, err
}

func (s *StrikeService) loadState(ctx context.Context, targetID string) (bool, error) {
	strike, err := s.getStrikeByTargetID(ctx, targetID)
	return strike.IsActive, err
}

func (s *StrikeService) saveState(ctx context.Context, targetID string, isActive bool) error {
	strike, err := s.getStrikeByTargetID(ctx, targetID)
	if err != nil {
		return err
	}

	return s.withShopLease(ctx, strike.Key.Shop, nil, func(ctx context.Context, lease db.Lease, shop *model.Shop) error {
		if !isActive {
			return s.revertStrike(ctx, lease, shop, strike)
		}

		_, err := s.activateStrike(ctx, lease, shop, strike)

		return err
	})
}
