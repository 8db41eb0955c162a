package model

import (
	"strings"

	"github.com/bojanz/currency"
)

// defaultDecimals applies to an unknown currency.
const defaultDecimals = 2

// Currency is an ISO 4217 code, or empty if it is unknown.
type Currency string

// ParseCurrency parses a code in any letter case. It returns the empty Currency for an invalid code.
func ParseCurrency(code string) Currency {
	code = strings.ToUpper(strings.TrimSpace(code))
	if code == "" || !currency.IsValid(code) {
		return ""
	}

	return Currency(code)
}

// Decimals returns the number of decimal places of the currency's minor unit.
func (c Currency) Decimals() int {
	digits, ok := currency.GetDigits(string(c))
	if !ok || c == "" {
		return defaultDecimals
	}

	return int(digits)
}
