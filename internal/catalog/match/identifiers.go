package match

import (
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	minSKULength        = 3
	minNumericSKULength = 4
	maxSKULength        = 24

	gtinLength = 14
)

// normalizeSKU returns the letters and digits of text, or "" if they cannot be a manufacturer's number.
func normalizeSKU(text string) string {
	var buffer [16]token.Token
	sku := token.Append(buffer[:0], truncateName(text)).JoinAlphanumerics()

	isTooShort := len(sku) < minSKULength || len(sku) < minNumericSKULength && isAllDigits(sku)
	if isTooShort || len(sku) > maxSKULength || isRepeatedCharacter(sku) || isDescription(text) {
		return ""
	}

	return sku
}

// isDescription reports whether a SKU field holds words, such as the name of a series or a material.
func isDescription(text string) bool {
	const minWordLength = 5

	wordCount := 0
	for field := range strings.FieldsSeq(text) {
		if len(field) >= minWordLength && !strings.ContainsFunc(field, func(r rune) bool { return !unicode.IsLetter(r) }) {
			wordCount++
		}
	}

	return wordCount > 1
}

var gtinSeparatorRemover = strings.NewReplacer(" ", "", "-", "", ".", "")

// normalizeGTIN returns text as a 14-digit GTIN, or "" if it is not a globally unique product identifier.
func normalizeGTIN(text string) string {
	digits := gtinSeparatorRemover.Replace(text)
	if digits == "" || !model.IsValidGTIN(digits) {
		return ""
	}

	gtin := strings.Repeat("0", gtinLength-len(digits)) + digits
	if isPlaceholderGTIN(gtin) || isRestrictedGTIN(gtin) {
		return ""
	}

	return gtin
}

// isPlaceholderGTIN detects values typed to fill a required field: one repeated digit, or ascending digits.
func isPlaceholderGTIN(gtin string) bool {
	const minSignificantDigits = 4

	digits := strings.Trim(gtin[:gtinLength-1], "0")

	return len(digits) < minSignificantDigits ||
		isRepeatedCharacter(digits) ||
		strings.HasPrefix("1234567890123", digits) ||
		strings.Contains(digits, "123456789")
}

// isRestrictedGTIN detects the GS1 prefixes for use within one company: 02, 04 and 20 to 29, and 0 and 2 in a GTIN-8.
func isRestrictedGTIN(gtin string) bool {
	if gtin8, ok := strings.CutPrefix(gtin, "000000"); ok {
		return gtin8[0] == '0' || gtin8[0] == '2'
	}

	prefix := gtin[1:3]

	return prefix[0] == '2' || prefix == "02" || prefix == "04"
}

// isRepeatedCharacter reports whether all bytes of text, which must not be empty, are equal.
func isRepeatedCharacter(text string) bool {
	return strings.Count(text, text[:1]) == len(text)
}
