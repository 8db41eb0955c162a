package vat

import (
	"fmt"
	"strings"
)

// SchemeVAT is the checksum scheme of a register number that is also the VAT number without its prefix.
const SchemeVAT = "vat"

// VerifyRegisterNumber reports whether number, from a company register of country, has correct check digits.
// It returns nil if this number has none. It panics if the scheme is unknown.
func VerifyRegisterNumber(scheme, country, number string) *bool {
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}

		return r
	}, number)

	switch scheme {
	case SchemeVAT:
		return new(IsValid(country + digits))
	case "luhn":
		return new(isValidLuhn(digits))
	case "siren": // a SIRET starts with the SIREN
		return new(len(digits) >= 9 && isValidLuhn(digits[:9]))
	case "ico":
		return new(len(digits) == 8 && hasValidICOChecksum(digits))
	case "two-pass mod 11":
		return new(len(digits) > 1 && isValidTwoPassMod11(digits, 9))
	case "uid":
		return new(len(digits) == 9 && computeWeightedSum(digits, 5, 4, 3, 2, 7, 6, 5, 4, 1)%11 == 0)
	case "maticna": // its first 7 digits have the checksum of a VAT number
		return new(len(digits) >= 7 && isValidSlovenia("0"+digits[:7]))
	case "firmenbuch":
		return new(len(digits) <= 6 && strings.HasSuffix(number, computeFirmenbuchLetter(digits)))
	case "mersis":
		return verifyMERSIS(digits)
	default:
		panic(fmt.Sprintf("vat: unknown checksum scheme %q for country %s", scheme, country))
	}
}

// hasValidICOChecksum validates the 8 digits of a Czech or Slovak IČO.
func hasValidICOChecksum(number string) bool {
	return (11-computeWeightedSum(number, 8, 7, 6, 5, 4, 3, 2)%11)%10 == getLastDigit(number)
}

// computeFirmenbuchLetter returns the check letter for up to 6 digits of an Austrian register number.
func computeFirmenbuchLetter(digits string) string {
	const letters = "abdfghikmpstvwxyz"
	return string(letters[computeWeightedSum(padWithZeros(digits, 6), 6, 4, 14, 15, 10, 1)%len(letters)])
}

// verifyMERSIS validates the tax number that follows the leading zero of a Turkish company's MERSİS number.
// The numbers of sole traders and older ones have no leading zero and no known checksum.
func verifyMERSIS(digits string) *bool {
	if len(digits) != 16 || digits[0] != '0' {
		return nil
	}

	return new(IsValidTurkishTaxNumber(digits[1:11]))
}

// IsValidTurkishTaxNumber reports whether number is a VKN with a correct check digit. VIES does not know these numbers.
func IsValidTurkishTaxNumber(number string) bool {
	if len(number) != 10 || strings.Trim(number, "0123456789") != "" {
		return false
	}

	sum := 0
	for index := range 9 {
		exponent := 9 - index
		if shifted := (getDigit(number, index) + exponent) % 10; shifted != 0 {
			sum += (shifted<<exponent-1)%9 + 1
		}
	}

	return (sum+getLastDigit(number))%10 == 0
}
