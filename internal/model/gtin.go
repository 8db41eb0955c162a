package model

import "strings"

// IsValidGTIN reports whether digits is a GTIN-8, -12, -13 or -14 with a correct check digit. All zeros is invalid.
func IsValidGTIN(digits string) bool {
	length := len(digits)
	if length != 8 && (length < 12 || length > 14) {
		return false
	}

	if strings.Trim(digits, "0123456789") != "" || strings.Trim(digits, "0") == "" {
		return false
	}

	sum := 0
	for i, digit := range []byte(digits) {
		// The weights alternate between 1 and 3, starting with 1 at the check digit.
		weight := 3 - 2*((length-i)%2)
		sum += int(digit-'0') * weight
	}

	return sum%10 == 0
}
