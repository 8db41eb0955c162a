package model_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestCouponPriceIsKnownOnlyIfCertain(t *testing.T) {
	five := model.ParseAmount("5")
	forty := model.ParseAmount("40")

	tests := []struct {
		name     string
		coupon   model.Coupon
		price    string
		currency model.Currency
		expected string
	}{
		{"percent rounds the discount down", model.Coupon{Percent: 10}, "35.49", "EUR", "31.95"},
		{"currency without decimals", model.Coupon{Percent: 15}, "999", "JPY", "850"},
		{"amount", model.Coupon{Amount: five, Currency: "EUR"}, "35.49", "EUR", "30.49"},
		{"minimum order met exactly", model.Coupon{Percent: 10, MinOrderValue: forty, Currency: "EUR"}, "40", "EUR", "36"},
		{"minimum order unmet", model.Coupon{Percent: 10, MinOrderValue: forty, Currency: "EUR"}, "39.99", "EUR", ""},
		{"minimum order in another currency", model.Coupon{Percent: 10, MinOrderValue: forty, Currency: "EUR"}, "90", "USD", ""},
		{"amount in another currency", model.Coupon{Amount: five, Currency: "EUR"}, "35", "USD", ""},
		{"amount covers the price", model.Coupon{Amount: five, Currency: "EUR"}, "5", "EUR", ""},
		{"condition", model.Coupon{Percent: 10, Condition: "First order"}, "35", "EUR", ""},
		{"unknown price", model.Coupon{Percent: 10}, "", "EUR", ""},
		{"unknown currency", model.Coupon{Percent: 10}, "35", "", ""},
	}

	for _, test := range tests {
		if got := test.coupon.ApplyTo(model.ParseAmount(test.price), test.currency); got != model.ParseAmount(test.expected) {
			t.Errorf("%s: got %s, expected %q", test.name, got, test.expected)
		}
	}
}
