// Package couponform is the form with which the operator and a shop's members enter a coupon.
// The template "coupon-fields" renders a [View].
package couponform

import (
	"cmp"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/coupon"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// View holds the values and the limits of the form's inputs.
type View struct {
	Form         config.CouponInput
	InvalidField string

	FirstEndDate, LastEndDate         string
	MaxCodeLength, MaxConditionLength int
}

// NewView returns an empty form in the currency of shop, which may be nil.
func NewView(coupons *coupon.Service, shop *model.Shop) View {
	firstEndDate, lastEndDate := coupons.ComputeEndDateRange()

	view := View{
		FirstEndDate:       firstEndDate.Format(time.DateOnly),
		LastEndDate:        lastEndDate.Format(time.DateOnly),
		MaxCodeLength:      config.MaxCouponCodeLength,
		MaxConditionLength: config.MaxCouponConditionLength,
	}

	if shop != nil {
		view.Form.Currency = config.Literal(shop.Currency)
	}

	return view
}

// Parse returns the submitted form as it was typed, and with its amounts as plain decimals.
func Parse(r *httpx.Request) (typed, input config.CouponInput) {
	getValue := func(name string) config.Literal { return config.Literal(r.PostFormValue(name)) }
	typed = config.CouponInput{
		Code:          getValue("code"),
		Percent:       getValue("percent"),
		Amount:        getValue("amount"),
		Currency:      getValue("currency"),
		MinOrderValue: getValue("min_order"),
		Market:        getValue("market"),
		Condition:     getValue("condition"),
		EndDate:       getValue("ends"),
	}

	input = typed
	input.Amount = parseDecimalField(r, typed.Amount)
	input.MinOrderValue = parseDecimalField(r, typed.MinOrderValue)

	return typed, input
}

// parseDecimalField returns a malformed value unchanged, so that validation rejects it and does not take it as omitted.
func parseDecimalField(r *httpx.Request, value config.Literal) config.Literal {
	return cmp.Or(config.Literal(r.Locale.ParseDecimal(string(value))), value)
}

// LocalizeError takes a *config.FieldError or coupon.ErrTooManyCoupons. The field is empty for the latter.
func LocalizeError(r *httpx.Request, err error) (field string, localized error) {
	fieldErr, ok := errors.AsType[*config.FieldError](err)
	if !ok {
		return "", r.NewError(apperr.Conflict, "coupons.invalid.count", "MaxCount", config.MaxCouponsPerSource)
	}

	return fieldErr.Field, r.NewError(apperr.Invalid, "coupons.invalid."+fieldErr.Field, "MaxCodeLength", config.MaxCouponCodeLength,
		"MaxConditionLength", config.MaxCouponConditionLength, "MaxPercent", config.MaxCouponPercent, "MaxYears", coupon.MaxValidityYears)
}
