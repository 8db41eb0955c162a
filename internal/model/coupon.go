package model

import (
	"math"
	"strings"
	"time"
)

// CouponSource identifies who entered a coupon. The values are stored and published.
type CouponSource string

// The sources of a coupon.
const (
	CouponFromShop CouponSource = "shop" // a member of the claimed shop
	CouponFromSite CouponSource = "site" // the operator
)

// Coupon is a discount code of one shop. It has either a Percent or an Amount, and never changes a stored price.
type Coupon struct {
	ID     int64 // 0 for a coupon of the configuration file
	Shop   string
	Source CouponSource

	Code          string
	Percent       int
	Amount        Amount
	MinOrderValue Amount
	Currency      Currency // of Amount and MinOrderValue; empty if both are unknown
	Market        string   // a country code or "EU"; empty for all markets
	Condition     string
	EndDate       time.Time // the start of the last valid day, in UTC
}

// TruncateToDate returns the start of the UTC day that contains at.
func TruncateToDate(at time.Time) time.Time {
	return at.UTC().Truncate(24 * time.Hour)
}

// IsExpired reports whether the coupon's end date has passed at now.
func (c Coupon) IsExpired(now time.Time) bool {
	return c.EndDate.Before(TruncateToDate(now))
}

// HasSameKey reports whether both coupons have the same market, and the same code in any letter case.
func (c Coupon) HasSameKey(other Coupon) bool {
	return c.Market == other.Market && strings.EqualFold(c.Code, other.Code)
}

// ApplyTo returns the price of one item after the discount. It is unknown unless the coupon certainly applies:
// a free-text condition, another currency or an unmet minimum order value can each prevent that.
func (c Coupon) ApplyTo(price Amount, currency Currency) Amount {
	hasOtherCurrency := c.Currency != "" && c.Currency != currency
	if c.Condition != "" || currency == "" || hasOtherCurrency || c.MinOrderValue.IsGreaterThan(price) {
		return Amount{}
	}

	discountUnits := c.Amount.Units()
	if c.Percent > 0 {
		// The discount is rounded down to a minor unit, so that the price is never understated.
		unitsPerMinor := int64(math.Pow10(amountDecimals - currency.Decimals()))
		discountUnits = price.Units() * int64(c.Percent) / 100
		discountUnits -= discountUnits % unitsPerMinor
	}

	if discountUnits >= price.Units() {
		return Amount{}
	}

	return AmountFromUnits(price.Units() - discountUnits)
}

// CouponRecord is the JSON form of a coupon's terms.
type CouponRecord struct {
	Code          string  `json:"code"`
	Percent       *int    `json:"percent" doc:"Null if the coupon has an amount."`
	Amount        *string `json:"amount" doc:"Null if the coupon has a percentage."`
	Currency      *string `json:"currency" doc:"The currency of amount and min_order."`
	MinOrderValue *string `json:"min_order"`
	Market        *string `json:"market" doc:"A country code or EU. Null for all markets."`
	Condition     *string `json:"condition" doc:"Plain text."`
	EndDate       string  `json:"ends" format:"date" doc:"The last valid day, in UTC."`
	Source        string  `json:"source" enum:"shop,site" doc:"Who entered the coupon."`
}

// NewCouponRecord converts coupon to its JSON form.
func NewCouponRecord(coupon Coupon) CouponRecord {
	return CouponRecord{
		Code:          coupon.Code,
		Percent:       NilIfZero(coupon.Percent),
		Amount:        coupon.Amount.FormatNullable(coupon.Currency),
		Currency:      NilIfZero(string(coupon.Currency)),
		MinOrderValue: coupon.MinOrderValue.FormatNullable(coupon.Currency),
		Market:        NilIfZero(coupon.Market),
		Condition:     NilIfZero(coupon.Condition),
		EndDate:       coupon.EndDate.Format(time.DateOnly),
		Source:        string(coupon.Source),
	}
}
