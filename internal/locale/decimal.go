package locale

import (
	"regexp"
	"strings"
)

var (
	plainDecimalPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)
	// The patterns of numbers with thousands separators, for a decimal point and for a decimal comma.
	groupedWithPointPattern = regexp.MustCompile(`^[1-9]\d{0,2}([,\p{Zs}]\d{3})+(\.\d*)?$`)
	groupedWithCommaPattern = regexp.MustCompile(`^[1-9]\d{0,2}([.\p{Zs}]\d{3})+(,\d*)?$`)
)

func (l *Locale) usesDecimalComma() bool { return strings.Contains(l.FormatNumber(0.5), ",") }

// ParseDecimal converts a number that a user typed to a plain decimal such as "1234.50", or returns "" for invalid text.
// The language decides only where a separator is ambiguous: "1.000" is a thousand in German, but "24.50" and "24,50"
// are the same in every language.
func (l *Locale) ParseDecimal(text string) string {
	text = strings.TrimSpace(text)

	groupedPattern := groupedWithPointPattern
	groupSeparator := ","

	if l.usesDecimalComma() {
		groupedPattern = groupedWithCommaPattern
		groupSeparator = "."
	}

	if groupedPattern.MatchString(text) {
		text = strings.ReplaceAll(text, groupSeparator, "")
		text = strings.Join(strings.Fields(text), "")
	}

	text = strings.Replace(text, ",", ".", 1)
	if !plainDecimalPattern.MatchString(text) {
		return ""
	}

	return text
}

// FormatDecimalInput formats a plain decimal as the value of a form field. It is the inverse of ParseDecimal.
func (l *Locale) FormatDecimalInput(decimal string) string {
	if l.usesDecimalComma() {
		return strings.Replace(decimal, ".", ",", 1)
	}

	return decimal
}

// DisambiguateDecimal pads a plain decimal that has three decimal places, so that ParseDecimal returns the same value
// in every language. A link must use this form.
func DisambiguateDecimal(decimal string) string {
	if groupedWithCommaPattern.MatchString(decimal) {
		return decimal + "0"
	}

	return decimal
}
