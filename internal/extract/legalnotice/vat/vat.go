// Package vat validates the format and check digits of the VAT IDs of the EU member states and Northern Ireland.
// A valid checksum shows that the number could have been issued, not that it was, nor to whom.
package vat

import (
	"regexp"
	"strings"
	"unicode"
)

// scheme validates one country's numbers, without the prefix.
type scheme struct {
	pattern          *regexp.Regexp
	hasValidChecksum func(number string) bool // called only for numbers that match pattern
}

func newScheme(expression string, hasValidChecksum func(string) bool) scheme {
	return scheme{
		pattern:          regexp.MustCompile(`^(?:` + expression + `)$`),
		hasValidChecksum: hasValidChecksum,
	}
}

var schemes = map[string]scheme{
	"AT": newScheme(`U\d{8}`, isValidAustria),
	"BE": newScheme(`[01]?\d{9}`, isValidBelgium),
	"BG": newScheme(`\d{9,10}`, isValidBulgaria),
	"CY": newScheme(`\d{8}[A-Z]`, isValidCyprus),
	"CZ": newScheme(`\d{8,10}`, isValidCzechia),
	"DE": newScheme(`[1-9]\d{8}`, isValidHybridMod11),
	"DK": newScheme(`[1-9]\d{7}`, isValidDenmark),
	"EE": newScheme(`\d{9}`, isValidEstonia),
	"EL": newScheme(`\d{8,9}`, isValidGreece),
	"ES": newScheme(`[\dA-Z]\d{7}[\dA-Z]`, isValidSpain),
	"FI": newScheme(`\d{8}`, isValidFinland),
	"FR": newScheme(`[\dA-HJ-NP-Z]{2}\d{9}`, isValidFrance),
	"HR": newScheme(`\d{11}`, isValidHybridMod11),
	"HU": newScheme(`\d{8}`, isValidHungary),
	"IE": newScheme(`\d{7}[A-W]{1,2}|\d[A-Z+*]\d{5}[A-W]`, isValidIreland),
	"IT": newScheme(`\d{11}`, isValidItaly),
	"LT": newScheme(`\d{7}1\d|\d{10}1\d`, isValidLithuania),
	"LU": newScheme(`\d{8}`, isValidLuxembourg),
	"LV": newScheme(`\d{11}`, isValidLatvia),
	"MT": newScheme(`[1-9]\d{7}`, isValidMalta),
	"NL": newScheme(`\d{7,9}B\d\d`, isValidNetherlands),
	"PL": newScheme(`\d{10}`, isValidPoland),
	"PT": newScheme(`[1-9]\d{8}`, isValidPortugal),
	"RO": newScheme(`[1-9]\d{1,9}|[1-9]\d{12}`, isValidRomania),
	"SE": newScheme(`\d{10}01`, isValidSweden),
	"SI": newScheme(`[1-9]\d{7}`, isValidSlovenia),
	"SK": newScheme(`\d{10}`, isValidSlovakia),
	"XI": newScheme(`\d{9}|\d{12}|GD[0-4]\d\d|HA[5-9]\d\d`, isValidNorthernIreland),
}

// Normalize returns id in upper case, without spaces and punctuation.
func Normalize(id string) string {
	id = strings.Replace(id, "(0)", "0", 1)

	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) || strings.ContainsRune(".:/()", r) {
			return -1
		}

		return unicode.ToUpper(r)
	}, id)
}

// IsWellFormed reports whether id has a known prefix and the number format of that country.
func IsWellFormed(id string) bool {
	countryScheme, number := lookupScheme(id)
	return countryScheme.pattern != nil && countryScheme.pattern.MatchString(number)
}

// IsValid reports whether id is well formed and has correct check digits.
func IsValid(id string) bool {
	countryScheme, number := lookupScheme(id)
	return IsWellFormed(id) && countryScheme.hasValidChecksum(number)
}

// ParseCountry returns the ISO 3166 code of the country that issues id. It differs from the prefix for EL and XI.
func ParseCountry(id string) string {
	id = Normalize(id)
	switch prefix := id[:min(2, len(id))]; prefix {
	case "EL":
		return "GR"
	case "XI":
		return "GB"
	default:
		return prefix
	}
}

// paddedLengthByPrefix is the full length of the numbers whose leading zeros are often omitted.
var paddedLengthByPrefix = map[string]int{"BE": 10, "EL": 9, "NL": 12}

// SplitForVIES returns the prefix and the number of a valid id in the format that the EU's VIES service requires:
// with EL instead of GR, and with leading zeros.
func SplitForVIES(id string) (prefix, number string) {
	id = Normalize(id)
	prefix = strings.Replace(id[:2], "GR", "EL", 1)
	number = id[2:]
	length := max(paddedLengthByPrefix[prefix], len(number))

	return prefix, padWithZeros(number, length)
}

func lookupScheme(id string) (scheme, string) {
	id = Normalize(id)
	if len(id) < 2 {
		return scheme{}, ""
	}

	if id[:2] == "GR" {
		return schemes["EL"], id[2:]
	}

	return schemes[id[:2]], id[2:]
}
