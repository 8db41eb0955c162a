package api

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/catalog/coupon"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type couponHandler struct {
	coupons *coupon.Service
}

// RegisterCoupons registers the routes with which a shop's members manage its coupons.
func RegisterCoupons(a *API, authorizer MemberAuthorizer, coupons *coupon.Service) {
	h := couponHandler{coupons: coupons}

	RegisterMemberRoute(a, authorizer, httpx.ReadLimits,
		newOwnershipOperation("list-coupons", http.MethodGet, shopPath+"/coupons", "List the unexpired coupons that the members entered"),
		h.listCoupons)

	RegisterMemberRoute(a, authorizer, httpx.FormLimits,
		newOwnershipOperation("add-coupon", http.MethodPost, shopPath+"/coupons", "Add a coupon, or replace the one with the same code and market"),
		h.saveCoupon)

	RegisterMemberRoute(a, authorizer, httpx.FormLimits,
		newOwnershipOperation("remove-coupon", http.MethodDelete, shopPath+"/coupons/{id}", "Remove a coupon"),
		newDeleteHandler(coupons.DeleteMemberCoupon))
}

type memberCouponRecord struct {
	ID int64 `json:"id,string"`
	model.CouponRecord
}

func newMemberCouponRecord(stored model.Coupon) memberCouponRecord {
	return memberCouponRecord{ID: stored.ID, CouponRecord: model.NewCouponRecord(stored)}
}

type couponList struct {
	Coupons []memberCouponRecord `json:"coupons"`
}

func (h couponHandler) listCoupons(ctx context.Context, member ownership.Member, _ *ShopInput) (*Body[couponList], error) {
	coupons, err := h.coupons.ListCoupons(ctx, member.Domain)
	if err != nil {
		return nil, err
	}

	coupons = slices.DeleteFunc(coupons, func(stored model.Coupon) bool { return stored.Source != model.CouponFromShop })

	return &Body[couponList]{Body: couponList{Coupons: mapRecords(coupons, newMemberCouponRecord)}}, nil
}

type couponRequest struct {
	Code          string `json:"code"`
	Percent       *int   `json:"percent,omitempty" doc:"Give either percent or amount."`
	Amount        string `json:"amount,omitempty" doc:"A decimal such as 4.90."`
	Currency      string `json:"currency,omitempty" doc:"Required with amount or min_order."`
	MinOrderValue string `json:"min_order,omitempty" doc:"The minimum order value, as a decimal."`
	Market        string `json:"market,omitempty" doc:"A country code or EU. By default the coupon applies in all markets."`
	Condition     string `json:"condition,omitempty" doc:"Plain text. A coupon with a condition is shown without a reduced price."`
	EndDate       string `json:"ends" doc:"The last valid day in UTC, such as 2027-12-31."`
}

func (h couponHandler) saveCoupon(
	ctx context.Context, member ownership.Member, request *shopBodyInput[couponRequest],
) (*Body[memberCouponRecord], error) {
	body := request.Body
	input := config.CouponInput{
		Code:          config.Literal(body.Code),
		Amount:        config.Literal(body.Amount),
		Currency:      config.Literal(body.Currency),
		MinOrderValue: config.Literal(body.MinOrderValue),
		Market:        config.Literal(body.Market),
		Condition:     config.Literal(body.Condition),
		EndDate:       config.Literal(body.EndDate),
	}

	if body.Percent != nil {
		input.Percent = config.Literal(strconv.Itoa(*body.Percent))
	}

	saved, err := h.coupons.SaveMemberCoupon(ctx, member, input)
	if err != nil {
		return nil, err
	}

	return &Body[memberCouponRecord]{Body: newMemberCouponRecord(saved)}, nil
}
