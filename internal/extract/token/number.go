package token

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	// maxNumberBytes keeps the digits of a number within the precision of a float64.
	maxNumberBytes = 15
	// integerLimit is the exclusive upper bound of ParseInteger.
	integerLimit = 1e6
	// groupDigitCount is the number of digits after a thousands separator.
	groupDigitCount = 3
)

// thousandsSeparators can only group thousands. An ordinary space is not one: "Omega 3 250 g" contains two numbers.
var thousandsSeparators = [...]string{"\u00A0", "\u202F", "\u2009", "'", "’"}

// scanNumber returns the size in bytes of the number at the start of text.
func scanNumber(text string) int {
	offset := 0
	for offset < len(text) {
		if isDigitAt(text, offset) || (text[offset] == '.' || text[offset] == ',') && isDigitAt(text, offset+1) {
			offset++
			continue
		}

		separatorSize := scanThousandsSeparator(text[offset:])
		if separatorSize == 0 || offset > 2 {
			break
		}

		offset += separatorSize
	}

	return offset
}

// scanThousandsSeparator returns the size of the separator at the start of text if exactly three digits follow it,
// and 0 otherwise. An ordinary space counts only before "000".
func scanThousandsSeparator(text string) int {
	if text[0] == ' ' && strings.HasPrefix(text, " 000") && !isDigitAt(text, 4) {
		return 1
	}

	if text[0] != '\'' && text[0] < utf8.RuneSelf {
		return 0
	}

	for _, separator := range thousandsSeparators {
		rest, hasSeparator := strings.CutPrefix(text, separator)
		if hasSeparator && isDigitAt(rest, 0) && isDigitAt(rest, 1) && isDigitAt(rest, 2) && !isDigitAt(rest, 3) {
			return len(separator)
		}
	}

	return 0
}

// ParseDecimal parses a number in which a single point or comma is the decimal separator: 1.000 is one.
// It returns NaN if t is not a valid number.
func (t Token) ParseDecimal() float64 {
	return t.parseNumber(false)
}

// ParseGrouped parses a number in which a point or comma before the last three digits groups thousands:
// 1.000 is a thousand, but 1.5 and 0.250 have decimals. It returns NaN if t is not a valid number.
func (t Token) ParseGrouped() float64 {
	return t.parseNumber(true)
}

// ParseInteger parses a number that has no decimals and no leading zero. It returns 0 for any other token.
func (t Token) ParseInteger() int {
	value := t.ParseGrouped()
	if value == math.Trunc(value) && value < integerLimit && t.Text[0] != '0' && !t.hasDecimals() {
		return int(value)
	}

	return 0
}

func (t Token) hasDecimals() bool {
	separatorOffset := strings.LastIndexAny(t.Text, ".,")
	return separatorOffset >= 0 && len(t.Text)-separatorOffset-1 != groupDigitCount
}

func (t Token) parseNumber(preferGrouping bool) float64 {
	if t.Kind != Number || len(t.Text) > maxNumberBytes {
		return math.NaN()
	}

	var mantissa float64
	var separatorCount, trailingDigitCount int
	var firstSeparator, lastSeparator byte

	for _, c := range []byte(t.Text) {
		switch {
		case textnorm.IsDigit(c):
			mantissa = mantissa*10 + float64(c-'0')
			trailingDigitCount++
		case c == '.' || c == ',':
			if separatorCount > 0 && trailingDigitCount != groupDigitCount {
				return math.NaN()
			}

			if separatorCount == 0 {
				firstSeparator = c
			}

			separatorCount++
			lastSeparator = c
			trailingDigitCount = 0
		}
	}

	isGrouped := trailingDigitCount == groupDigitCount && firstSeparator == lastSeparator &&
		(separatorCount > 1 || preferGrouping && t.Text[0] > '0')
	if separatorCount == 0 || isGrouped {
		return mantissa
	}

	return mantissa / math.Pow10(trailingDigitCount)
}
