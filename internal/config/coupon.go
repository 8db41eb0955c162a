package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/shopwren/shopwren/internal/model"
)

// The limits of coupons. Lengths are in characters.
const (
	// MaxCouponsPerSource applies to each shop, and separately to the file, the operator's stored coupons and the shop's.
	MaxCouponsPerSource      = 10
	MaxCouponCodeLength      = 40
	MaxCouponConditionLength = 120
	MaxCouponPercent         = 99
)

// Literal is the text of a TOML string or number.
type Literal string

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Literal) UnmarshalText(text []byte) error {
	*l = Literal(text)
	return nil
}

func (l Literal) sanitize() string { return model.SanitizeLine(string(l)) }

// CouponInput is a coupon as it was typed in the file, a command, a form or an API request.
type CouponInput struct {
	Code          Literal `toml:"code"`
	Percent       Literal `toml:"percent"`
	Amount        Literal `toml:"amount"`
	Currency      Literal `toml:"currency"`
	MinOrderValue Literal `toml:"min_order"`
	Market        Literal `toml:"market"`
	Condition     Literal `toml:"condition"`
	EndDate       Literal `toml:"-"`
}

// ConfiguredCoupon is a coupon in the file, where the end date may be a TOML date or a string.
type ConfiguredCoupon struct {
	CouponInput
	EndDate toml.LocalDate `toml:"ends"`
}

// FieldError identifies the invalid field of an input, so that a page can translate the error.
type FieldError struct {
	Field  string
	Reason string
}

// NewFieldError returns a *FieldError with a formatted reason.
func NewFieldError(field, format string, args ...any) error {
	return &FieldError{Field: field, Reason: fmt.Sprintf(format, args...)}
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Reason }

// Parse returns the coupon without its ID, shop and source, or a *FieldError. It accepts an end date in the past.
func (c CouponInput) Parse() (model.Coupon, error) {
	var coupon model.Coupon

	for _, parse := range []func(*model.Coupon) error{c.parseTexts, c.parsePercent, c.parseAmounts, c.parseValidity} {
		if err := parse(&coupon); err != nil {
			return model.Coupon{}, err
		}
	}

	return coupon, nil
}

func (c CouponInput) parseTexts(coupon *model.Coupon) error {
	coupon.Code = c.Code.sanitize()
	if coupon.Code == "" || utf8.RuneCountInString(coupon.Code) > MaxCouponCodeLength || strings.Contains(coupon.Code, " ") {
		return NewFieldError("code", "expected 1 to %d characters without spaces", MaxCouponCodeLength)
	}

	coupon.Condition = c.Condition.sanitize()
	if length := utf8.RuneCountInString(coupon.Condition); length > MaxCouponConditionLength {
		return NewFieldError("condition", "got %d characters, expected at most %d", length, MaxCouponConditionLength)
	}

	return nil
}

func (c CouponInput) parsePercent(coupon *model.Coupon) error {
	text := c.Percent.sanitize()
	if (text == "") == (c.Amount.sanitize() == "") {
		return NewFieldError("discount", "expected either percent or amount")
	}

	if text == "" {
		return nil
	}

	percent, err := strconv.Atoi(strings.Trim(text, "% "))
	if err != nil || percent < 1 || percent > MaxCouponPercent {
		return NewFieldError("percent", "%q is not an integer from 1 to %d", text, MaxCouponPercent)
	}

	coupon.Percent = percent

	return nil
}

// parseAmounts ignores the currency of a coupon without amounts, because a form always submits one.
func (c CouponInput) parseAmounts(coupon *model.Coupon) (err error) {
	if c.Amount.sanitize() == "" && c.MinOrderValue.sanitize() == "" {
		return nil
	}

	coupon.Currency = model.ParseCurrency(c.Currency.sanitize())
	if coupon.Currency == "" {
		return NewFieldError("currency", "%q is not a currency code such as EUR, which amount and min_order require", c.Currency)
	}

	coupon.Amount, err = parseOptionalAmount("amount", c.Amount.sanitize(), coupon.Currency)
	if err != nil {
		return err
	}

	coupon.MinOrderValue, err = parseOptionalAmount("min_order", c.MinOrderValue.sanitize(), coupon.Currency)

	return err
}

func parseOptionalAmount(field, text string, currency model.Currency) (model.Amount, error) {
	amount := model.ParseAmount(text)
	_, isExact := amount.MinorUnits(currency)

	if text != "" && (!amount.IsPositive() || !isExact) {
		return model.Amount{}, NewFieldError(field, "%q is not an amount of %s above zero, such as 5 or 4.90", text, currency)
	}

	return amount, nil
}

func (c CouponInput) parseValidity(coupon *model.Coupon) (err error) {
	if code := c.Market.sanitize(); code != "" {
		coupon.Market, _, err = parseMarketCode(strings.ToUpper(code))
		if err != nil {
			return NewFieldError("market", "%q is not EU or a country code such as DE", code)
		}
	}

	coupon.EndDate, err = time.Parse(time.DateOnly, c.EndDate.sanitize())
	if err != nil {
		return NewFieldError("ends", "%q is not a date such as 2027-12-31; every coupon requires an end date", c.EndDate)
	}

	return nil
}

// parseCoupons sets the result of ListConfiguredCoupons. An expired coupon is valid, so that it cannot prevent a restart.
func (s *ShopSettings) parseCoupons(shopName string) error {
	if len(s.Coupons) > MaxCouponsPerSource {
		return fmt.Errorf("got %d coupons, expected at most %d", len(s.Coupons), MaxCouponsPerSource)
	}

	s.parsedCoupons = nil

	for _, configured := range s.Coupons {
		input := configured.CouponInput
		if configured.EndDate != (toml.LocalDate{}) {
			input.EndDate = Literal(configured.EndDate.String())
		}

		coupon, err := input.Parse()
		if err != nil {
			return fmt.Errorf("code %q: %w", input.Code, err)
		}

		if slices.ContainsFunc(s.parsedCoupons, coupon.HasSameKey) {
			return fmt.Errorf("code %q is configured twice for one market", coupon.Code)
		}

		coupon.Shop = shopName
		coupon.Source = model.CouponFromSite
		s.parsedCoupons = append(s.parsedCoupons, coupon)
	}

	return nil
}

// ListConfiguredCoupons returns the shop's coupons in the configuration file that are unexpired at now.
func (c *Config) ListConfiguredCoupons(shopName string, now time.Time) []model.Coupon {
	coupons := slices.Clone(c.Shops[shopName].parsedCoupons)
	return slices.DeleteFunc(coupons, func(coupon model.Coupon) bool { return coupon.IsExpired(now) })
}
