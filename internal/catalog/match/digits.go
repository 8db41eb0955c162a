package match

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

func isDigitRune(r rune) bool {
	return '0' <= r && r <= '9'
}

// isAllDigits reports whether text contains only digits. It is true for "".
func isAllDigits(text string) bool {
	return strings.TrimLeftFunc(text, isDigitRune) == ""
}

// isInsideDigitRun reports whether the boundary between left and right lies between two digits.
func isInsideDigitRun(left, right string) bool {
	return left != "" && right != "" && textnorm.IsDigit(left[len(left)-1]) && textnorm.IsDigit(right[0])
}

func findLongestDigitRun(text string) string {
	var longest string
	for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isDigitRune(r) }) {
		if len(digits) > len(longest) {
			longest = digits
		}
	}

	return longest
}

// removeThousandsSeparator returns "1500" for "1.500". No label states a strength with three decimals, unless it is below 1.
func removeThousandsSeparator(number string) string {
	const groupLength = 3

	thousands, remainder, _ := strings.Cut(number, ".")
	if len(remainder) != groupLength || thousands == "0" || !isAllDigits(remainder) {
		return number
	}

	return thousands + remainder
}
