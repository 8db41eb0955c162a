package price

import (
	"math"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// numberToken is a sequence of digit groups and the separators between them.
type numberToken struct {
	text                             string
	separatorCount                   int
	firstGroup, lastGroup            string
	lastSeparator, previousSeparator byte
	hasIrregularGroups               bool // an inner group is not a valid thousands group, as in a date
}

func scanDigits(text string, start int) string {
	end := start
	for isDigit(text, end) {
		end++
	}

	return text[min(start, len(text)):min(end, len(text))]
}

// scanNumber returns the number at the start of text.
func scanNumber(text string) numberToken {
	firstGroup := scanDigits(text, 0)
	number := numberToken{text: firstGroup, firstGroup: firstGroup, lastGroup: firstGroup}
	for {
		group, length := number.scanNextGroup(text[len(number.text):])
		if group == "" {
			return number
		}

		separator := text[len(number.text)]
		if text[len(number.text)+1] == ',' {
			separator = ','
		}

		isLakh := len(number.lastGroup) == 2 && number.lastSeparator == ',' && separator == ',' // 1,23,456

		if number.separatorCount > 0 && len(number.lastGroup) != 3 && !isLakh {
			number.hasIrregularGroups = true
		}

		number.text = text[:len(number.text)+length]
		number.lastGroup = group
		number.separatorCount++
		number.previousSeparator = number.lastSeparator
		number.lastSeparator = separator
	}
}

// scanNextGroup returns the digit group at the start of rest that continues n, or "",
// and its length in bytes including the separator.
func (n numberToken) scanNextGroup(rest string) (group string, length int) {
	group = scanDigits(rest, 1)
	switch {
	case rest == "":
	case strings.HasPrefix(rest, " ,") && len(scanDigits(rest, 2)) == 2 && !n.hasDecimals(""): // "119 ,95"
		return rest[2:4], 4
	case rest[0] == ' ':
		canBeSpaceGrouped := len(n.firstGroup) <= 3 && n.firstGroup[0] != '0' && (n.separatorCount == 0 || n.lastSeparator == ' ')
		if len(group) == 3 && canBeSpaceGrouped {
			return group, 4
		}
	case rest[0] == '\'':
		if len(group) == 2 || len(group) == 3 {
			return group, 1 + len(group)
		}
	case rest[0] != '.' && rest[0] != ',':
	case group != "":
		return group, 1 + len(group)
	case strings.HasPrefix(rest[1:], " ") && !n.hasDecimals(""): // "119. 95": the cents are in a separate element
		group = scanDigits(rest, 2)
		if len(group) == 2 && !isDigit(rest, 5) {
			return group, 4
		}
	}

	return "", 0
}

// hasDecimals reports whether the last separator is a decimal separator. Before three digits it is a thousands
// separator, as in "1.226 €", unless the number's form or currencyCode implies otherwise.
func (n numberToken) hasDecimals(currencyCode model.Currency) bool {
	switch {
	case n.separatorCount == 0, n.lastSeparator == ' ':
		return false
	case len(n.lastGroup) != 3:
		return true
	case n.separatorCount > 1:
		return n.lastSeparator != n.previousSeparator
	default:
		isThreeDecimalAmount := currencyCode.Decimals() == 3 && (n.lastSeparator == '.' || currencyCode == "TND")
		return n.firstGroup[0] == '0' || len(n.firstGroup) > 3 || isThreeDecimalAmount
	}
}

// toAmount converts n to an amount. cents is used only if n has no decimals.
func (n numberToken) toAmount(currencyCode model.Currency, cents string) model.Amount {
	const maxNumberBytes = 40
	if n.hasIrregularGroups || len(n.text) > maxNumberBytes {
		return model.Amount{}
	}

	integerPart := n.text
	if n.hasDecimals(currencyCode) {
		integerPart = integerPart[:len(integerPart)-len(n.lastGroup)]
		cents = n.lastGroup
	}

	return ParseDecimal(separatorRemover.Replace(integerPart) + "." + cents)
}

var separatorRemover = strings.NewReplacer(".", "", ",", "", " ", "", "'", "")

// ParseDecimal parses a machine-formatted decimal. It rounds to four decimals, since more are floating-point error.
func ParseDecimal(decimal string) model.Amount {
	if exact := model.ParseAmount(decimal); exact.IsKnown() {
		return exact
	}

	value, err := strconv.ParseFloat(decimal, 64)
	if err != nil || math.IsNaN(value) {
		return model.Amount{}
	}

	return model.ParseAmount(strconv.FormatFloat(value, 'f', 4, 64))
}
