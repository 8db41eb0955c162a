package model

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	// Four decimal places represent every ISO 4217 currency exactly.
	amountDecimals = 4
	unitsPerMajor  = 10_000

	// Ten billion is above a car's price in rupiah. Shops enter a row of nines to mean "price on request".
	maxMajorUnits = 9_999_999_999
)

// Amount is an exact sum of money, without its currency. The zero value is unknown, which differs from free.
type Amount struct {
	units int64
	known bool
}

// AmountFromUnits converts ten-thousandths to an Amount. A negative or implausibly large value is unknown.
func AmountFromUnits(units int64) Amount {
	if units < 0 || units >= maxMajorUnits*unitsPerMajor {
		return Amount{}
	}

	return Amount{units: units, known: true}
}

// ParseAmount parses a plain decimal such as "12.90". A value that cannot be represented exactly is unknown.
func ParseAmount(decimal string) Amount {
	integer, fraction, _ := strings.Cut(decimal, ".")
	if integer == "" && fraction == "" {
		return Amount{}
	}

	return parseAmountDigits(integer, fraction)
}

// ParseMinorUnits parses an integer such as "1290" that has the given number of implied decimal places.
func ParseMinorUnits(digits string, decimals int) Amount {
	const maxDecimals = 18

	if digits == "" || decimals < 0 || decimals > maxDecimals {
		return Amount{}
	}

	if len(digits) < decimals {
		digits = strings.Repeat("0", decimals-len(digits)) + digits
	}

	pointIndex := len(digits) - decimals
	return parseAmountDigits(digits[:pointIndex], digits[pointIndex:])
}

func parseAmountDigits(integer, fraction string) Amount {
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > amountDecimals {
		return Amount{}
	}

	padding := "0000"[len(fraction):]

	var units int64
	for _, digits := range [...]string{integer, fraction, padding} {
		for _, digit := range []byte(digits) {
			if digit < '0' || digit > '9' || units >= maxMajorUnits*unitsPerMajor {
				return Amount{}
			}

			units = units*10 + int64(digit-'0')
		}
	}

	return AmountFromUnits(units)
}

// IsKnown reports whether the amount has a value.
func (a Amount) IsKnown() bool { return a.known }

// IsPositive reports whether the amount is known and above zero. Only such prices can be deals.
func (a Amount) IsPositive() bool { return a.units > 0 }

// Units returns the amount in ten-thousandths, or 0 if it is unknown.
func (a Amount) Units() int64 { return a.units }

// Float returns the amount in major units. Use it for charts, never for arithmetic.
func (a Amount) Float() float64 { return float64(a.units) / unitsPerMajor }

// MinorUnits returns the amount in the currency's minor unit.
// The result is not exact if the amount is unknown or includes a fraction of a minor unit.
func (a Amount) MinorUnits(currency Currency) (minor int64, exact bool) {
	unitsPerMinor := int64(math.Pow10(amountDecimals - currency.Decimals()))
	return a.units / unitsPerMinor, a.known && a.units%unitsPerMinor == 0
}

// IsGreaterThan reports whether both amounts are known and a is greater than b.
func (a Amount) IsGreaterThan(b Amount) bool { return a.known && b.known && a.units > b.units }

// Equal reports whether both amounts have the same value or are both unknown.
func (a Amount) Equal(b Amount) bool { return a == b }

// Compare orders amounts ascending, with unknown amounts last.
func (a Amount) Compare(b Amount) int {
	switch {
	case a.known == b.known:
		return cmp.Compare(a.units, b.units)
	case a.known:
		return -1
	default:
		return 1
	}
}

// FormatDecimal formats the amount with the currency's decimal places, and more only if the value needs them.
// It returns the empty string for an unknown amount.
func (a Amount) FormatDecimal(currency Currency) string {
	if !a.known {
		return ""
	}

	return string(a.appendDecimal(nil, currency.Decimals()))
}

// FormatNullable is like [Amount.FormatDecimal], but returns nil for an unknown amount.
func (a Amount) FormatNullable(currency Currency) *string {
	if !a.known {
		return nil
	}

	return new(a.FormatDecimal(currency))
}

// String formats the amount with at least two decimal places, or returns "unknown".
func (a Amount) String() string {
	if !a.known {
		return "unknown"
	}

	return a.FormatDecimal("")
}

func (a Amount) appendDecimal(buffer []byte, minDecimals int) []byte {
	buffer = strconv.AppendInt(buffer, a.units/unitsPerMajor, 10)

	remainder := a.units % unitsPerMajor
	if remainder != 0 || minDecimals > 0 {
		buffer = append(buffer, '.')
	}

	for decimalCount := 0; remainder != 0 || decimalCount < minDecimals; decimalCount++ {
		remainder *= 10
		buffer = append(buffer, byte('0'+remainder/unitsPerMajor))
		remainder %= unitsPerMajor
	}

	return buffer
}

// MarshalJSON encodes the amount as a decimal string, or as null if it is unknown.
func (a Amount) MarshalJSON() ([]byte, error) {
	const typicalLength = 16

	if !a.known {
		return []byte("null"), nil
	}

	encoded := make([]byte, 0, typicalLength)
	encoded = append(encoded, '"')
	encoded = a.appendDecimal(encoded, defaultDecimals)

	return append(encoded, '"'), nil
}

// UnmarshalJSON decodes the output of [Amount.MarshalJSON].
func (a *Amount) UnmarshalJSON(encoded []byte) error {
	*a = ParseAmount(strings.Trim(string(encoded), `"`))
	if !a.known && string(encoded) != "null" {
		return fmt.Errorf("invalid amount %s: expected a decimal string or null", encoded)
	}

	return nil
}
