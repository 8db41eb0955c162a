package coupon

import (
	"context"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
)

// auditKind has one state for each shop, source, market and code: a model.Coupon without its ID, or nil.
const auditKind = "coupon"

func formatTargetID(coupon model.Coupon) string {
	return strings.Join([]string{coupon.Shop, string(coupon.Source), coupon.Market, strings.ToLower(coupon.Code)}, "/")
}

func describeChange(action string, coupon model.Coupon) audit.Change {
	target := audit.Target{Kind: auditKind, ID: formatTargetID(coupon)}
	return audit.Change{Action: action, Shop: coupon.Shop, Subject: coupon.Shop, Detail: coupon.Code, Targets: []audit.Target{target}}
}

// findCoupon returns nil if no unexpired coupon has the target ID.
func (s *Service) findCoupon(ctx context.Context, id string) (*model.Coupon, error) {
	shopName, _, _ := strings.Cut(id, "/")
	coupons, err := s.store.ListCoupons(ctx, []string{shopName})

	index := slices.IndexFunc(coupons, func(coupon model.Coupon) bool { return formatTargetID(coupon) == id })
	if index < 0 {
		return nil, err
	}

	return &coupons[index], err
}

// loadState omits the ID, because a restored coupon gets a new one.
func (s *Service) loadState(ctx context.Context, id string) (*model.Coupon, error) {
	coupon, err := s.findCoupon(ctx, id)
	if coupon != nil {
		coupon.ID = 0
	}

	return coupon, err
}

func (s *Service) saveState(ctx context.Context, id string, state *model.Coupon) error {
	if state != nil {
		_, err := s.saveCoupon(ctx, *state, 0)
		return err
	}

	coupon, err := s.findCoupon(ctx, id)
	if err != nil || coupon == nil {
		return err
	}

	return s.store.DeleteCoupon(ctx, coupon.ID)
}
