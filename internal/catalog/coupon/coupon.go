// Package coupon lets the operator and the members of a claimed shop manage coupons.
// Package listing decides which of them the public sees.
package coupon

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// MaxValidityYears bounds the end date of a stored coupon, so that a forgotten one expires.
const MaxValidityYears = 2

// ErrTooManyCoupons means that the shop already has config.MaxCouponsPerSource coupons from the same source.
var ErrTooManyCoupons = catalogstore.ErrTooManyCoupons

// ErrConfigured means that the configuration file has a coupon with the same code and market.
var ErrConfigured = errors.New("set in the configuration")

// Store reads shops and stores coupons.
type Store interface {
	ListShops(ctx context.Context) ([]*model.Shop, error)
	ListCoupons(ctx context.Context, shopNames []string) ([]model.Coupon, error)
	GetCoupon(ctx context.Context, couponID int64) (model.Coupon, error)
	SaveCoupon(ctx context.Context, coupon model.Coupon, memberID int64, maxCount int) (int64, error)
	DeleteCoupon(ctx context.Context, couponID int64) error
	DeleteMemberCoupon(ctx context.Context, shopName string, couponID int64) error
	PruneCoupons(ctx context.Context, date time.Time) error
}

// Service manages coupons. An error for an invalid field wraps a *config.FieldError.
type Service struct {
	store  Store
	config *config.Config
	log    *audit.Log
	now    func() time.Time
}

// NewService creates a Service that logs the operator's changes.
func NewService(store Store, cfg *config.Config, log *audit.Log, now func() time.Time) *Service {
	service := &Service{store: store, config: cfg, log: log, now: now}
	audit.RegisterKind(log, auditKind, service.loadState, service.saveState)

	return service
}

// ListCoupons returns the unexpired coupons from all sources, sorted by shop. Without shopNames it returns those of all shops.
func (s *Service) ListCoupons(ctx context.Context, shopNames ...string) ([]model.Coupon, error) {
	if len(shopNames) == 0 {
		shops, err := s.store.ListShops(ctx)
		if err != nil {
			return nil, err
		}

		for _, shop := range shops {
			shopNames = append(shopNames, shop.Name)
		}
	}

	stored, err := s.store.ListCoupons(ctx, shopNames)
	if err != nil {
		return nil, err
	}

	var coupons []model.Coupon
	for _, shopName := range shopNames {
		coupons = append(coupons, s.config.ListConfiguredCoupons(shopName, s.now())...)
	}

	coupons = append(coupons, stored...)
	slices.SortStableFunc(coupons, func(a, b model.Coupon) int { return strings.Compare(a.Shop, b.Shop) })

	return coupons, nil
}

// SaveOperatorCoupon adds a coupon of the site, or replaces its stored one with the same code and market.
func (s *Service) SaveOperatorCoupon(ctx context.Context, shopName string, input config.CouponInput) (model.Coupon, error) {
	coupon, err := s.parseCoupon(input, shopName, model.CouponFromSite)
	if err != nil {
		return model.Coupon{}, err
	}

	if slices.ContainsFunc(s.config.ListConfiguredCoupons(shopName, s.now()), coupon.HasSameKey) {
		return model.Coupon{}, apperr.Conflict.Errorf("the coupon %q of %s is %w: change it there", coupon.Code, shopName, ErrConfigured)
	}

	err = s.log.Record(ctx, describeChange("coupon.save", coupon), func(ctx context.Context) error {
		coupon, err = s.saveCoupon(ctx, coupon, 0)
		return err
	})

	return coupon, err
}

// SaveMemberCoupon adds a coupon of member's shop, or replaces the shop's own with the same code and market.
func (s *Service) SaveMemberCoupon(ctx context.Context, member ownershipstore.Member, input config.CouponInput) (model.Coupon, error) {
	coupon, err := s.parseCoupon(input, member.Domain, model.CouponFromShop)
	if err != nil {
		return model.Coupon{}, err
	}

	return s.saveCoupon(ctx, coupon, member.ID)
}

// ComputeEndDateRange returns the first and the last end date that a coupon can be saved with.
func (s *Service) ComputeEndDateRange() (first, last time.Time) {
	today := model.TruncateToDate(s.now())
	return today, today.AddDate(MaxValidityYears, 0, 0)
}

func (s *Service) parseCoupon(input config.CouponInput, shopName string, source model.CouponSource) (model.Coupon, error) {
	coupon, err := input.Parse()
	if err != nil {
		return model.Coupon{}, apperr.Invalid.Errorf("%w", err)
	}

	first, last := s.ComputeEndDateRange()
	if coupon.EndDate.Before(first) || coupon.EndDate.After(last) {
		err := config.NewFieldError("ends", "%s is not between %s and %s", input.EndDate, first.Format(time.DateOnly), last.Format(time.DateOnly))
		return model.Coupon{}, apperr.Invalid.Errorf("%w", err)
	}

	coupon.Shop = shopName
	coupon.Source = source

	return coupon, nil
}

func (s *Service) saveCoupon(ctx context.Context, coupon model.Coupon, memberID int64) (model.Coupon, error) {
	couponID, err := s.store.SaveCoupon(ctx, coupon, memberID, config.MaxCouponsPerSource)

	switch {
	case errors.Is(err, db.ErrNotFound):
		return model.Coupon{}, apperr.NotFound.Errorf("%s is not a shop in the catalog, or has opted out", coupon.Shop)
	case errors.Is(err, ErrTooManyCoupons):
		return model.Coupon{}, apperr.Conflict.Errorf("%w: %s has %d from the %s, so remove one first",
			ErrTooManyCoupons, coupon.Shop, config.MaxCouponsPerSource, coupon.Source)
	case err != nil:
		return model.Coupon{}, err
	}

	coupon.ID = couponID

	return coupon, nil
}

// DeleteCoupon deletes a stored coupon for the operator, who may also delete those of a shop's members.
func (s *Service) DeleteCoupon(ctx context.Context, couponID int64) error {
	coupon, err := s.store.GetCoupon(ctx, couponID)
	if err != nil {
		return mapDeleteError(err, couponID)
	}

	return s.log.Record(ctx, describeChange("coupon.remove", coupon), func(ctx context.Context) error {
		return mapDeleteError(s.store.DeleteCoupon(ctx, couponID), couponID)
	})
}

// DeleteMemberCoupon deletes a coupon that a member of the same shop entered.
func (s *Service) DeleteMemberCoupon(ctx context.Context, member ownershipstore.Member, couponID int64) error {
	return mapDeleteError(s.store.DeleteMemberCoupon(ctx, member.Domain, couponID), couponID)
}

func mapDeleteError(err error, couponID int64) error {
	if errors.Is(err, db.ErrNotFound) {
		return apperr.NotFound.Errorf("there is no coupon with id %d", couponID)
	}

	return err
}

// PruneExpired deletes the coupons whose end date has passed.
func (s *Service) PruneExpired(ctx context.Context) error {
	return s.store.PruneCoupons(ctx, model.TruncateToDate(s.now()))
}
