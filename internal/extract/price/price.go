// Package price finds and parses human-formatted prices in text, with their currency symbols.
package price

import (
	"cmp"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/model"
)

// Mention is a number in a text that may be a price.
type Mention struct {
	Amount     model.Amount
	Symbol     Symbol // empty for a bare number
	Start, End int    // byte offsets of the number together with its symbol
}

var freePattern = regexp.MustCompile(`(?i)^\s*(free|gratis|gratuit|kostenlos|ücretsiz|бесплатно)[\s.!*]*$`)

// Parse parses text that is known to contain a price.
// It returns the first number with a currency symbol, or else the first number.
func Parse(text string, hints CurrencyHints) Mention {
	normalized := NormalizeDigits(model.SanitizeLine(text))

	var firstMention Mention
	for mention := range Scan(normalized, hints) {
		if mention.Symbol != "" {
			return mention
		}

		firstMention = cmp.Or(firstMention, mention)
	}

	if freePattern.MatchString(text) {
		firstMention.Amount = model.AmountFromUnits(0)
	}

	return firstMention
}

// NormalizeDigits converts the digits and number separators of other scripts to ASCII.
func NormalizeDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '٠' {
			return r
		}

		for _, zero := range [...]rune{'٠', '۰', '०', '০', '０'} {
			if r >= zero && r <= zero+9 {
				return '0' + r - zero
			}
		}

		switch r {
		case '٫', '．':
			return '.'
		case '٬', '，':
			return ','
		case '’':
			return '\''
		case '：':
			return ':'
		}

		return r
	}, text)
}

// Scan yields the numbers in text, except dates and percentages. text must be normalized with NormalizeDigits.
// No mention spans a tab or a line break.
func Scan(text string, hints CurrencyHints) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		previousEnd := 0 // a symbol before this offset belongs to an earlier number
		for offset := 0; offset < len(text); offset++ {
			if !isDigit(text, offset) {
				continue
			}

			mention := parseMentionAt(text, previousEnd, offset, hints)
			isPercentage := strings.HasPrefix(skipSpace(text[mention.End:]), "%")

			if mention.Amount.IsKnown() && !isPercentage && !yield(mention) {
				return
			}

			previousEnd = mention.End
			offset = mention.End - 1
		}
	}
}

// parseMentionAt parses the number at text[start:] and its symbol, which begins no earlier than previousEnd.
func parseMentionAt(text string, previousEnd, start int, hints CurrencyHints) Mention {
	number := scanNumber(text[start:])
	mention := Mention{Start: start, End: start + len(number.text)}

	if number.separatorCount == 0 && len(number.text) <= 2 && endsWithLeadingDecimalSeparator(text[previousEnd:start], number) {
		number = scanNumber("0." + number.text)
		mention.Start--
	}

	mention.End += measureCentsDash(text[mention.End:])

	leadingSymbol, leadingLength := matchSymbolSuffix(text[previousEnd:mention.Start], hints)
	mention.Symbol = leadingSymbol
	mention.Start -= leadingLength

	trailingSymbol, trailingLength := matchSymbolPrefix(text[mention.End:], hints)
	rest := text[mention.End+trailingLength:]
	cents := ""

	switch {
	case trailingSymbol == "" && leadingSymbol == "":
		mention.Symbol = findRangeSymbol(number, rest, hints)
	case trailingSymbol == "":
	case leadingSymbol != "":
		if trailingSymbol.isMoreSpecificThan(leadingSymbol) && !isDigit(skipSpace(rest), 0) {
			mention.Symbol = trailingSymbol
			mention.End += trailingLength
		}
	case text[mention.End] == ' ' && !number.hasDecimals("") && isSymbolOfNextPrice(rest, hints):
	default:
		mention.Symbol = trailingSymbol
		mention.End += trailingLength

		if trailingSymbol == "€" && !number.hasDecimals("") {
			var centsLength int
			cents, centsLength = parseCentsAfterSymbol(rest, hints)
			mention.End += centsLength
		}
	}

	currencyCode := mention.Symbol.ResolveCurrency(hints)
	mention.Amount = number.toAmount(currencyCode, cents)

	if number.separatorCount == 1 && number.lastSeparator == '.' && hints.usesDecimalPoint(currencyCode) {
		mention.Amount = ParseDecimal(strings.ReplaceAll(number.text, " ", ""))
	}

	return mention
}

// endsWithLeadingDecimalSeparator distinguishes "$.75" and ",75 €" from "Rs.75" and "more...75" by the text before number.
func endsWithLeadingDecimalSeparator(precedingText string, number numberToken) bool {
	precedingText, found := strings.CutSuffix(precedingText, ".")
	if !found && len(number.text) == 2 {
		precedingText, found = strings.CutSuffix(precedingText, ",")
	}

	last, _ := utf8.DecodeLastRuneInString(precedingText)

	return found && (precedingText == "" || unicode.IsSpace(last) || unicode.Is(unicode.Sc, last))
}

// measureCentsDash returns the length in bytes of a leading dash that denotes zero cents, as in "20,-", or 0.
func measureCentsDash(text string) int {
	if text == "" || strings.IndexByte(".,:", text[0]) < 0 {
		return 0
	}

	dashes := skipSpace(text[1:])
	if rest := strings.TrimLeft(dashes, "-–—="); rest != dashes {
		return len(text) - len(rest)
	}

	return 0
}

// isSymbolOfNextPrice reports whether a symbol between two numbers belongs to the second, as in "size 42 € 19,99".
func isSymbolOfNextPrice(rest string, hints CurrencyHints) bool {
	next := skipSpace(rest)
	if !isDigit(next, 0) {
		return false
	}

	number := scanNumber(next)
	trailingSymbol, _ := matchSymbolPrefix(next[len(number.text):], hints)

	return trailingSymbol == "" && (next == rest && len(number.text) != 2 || number.hasDecimals(""))
}

// findRangeSymbol returns the symbol at the end of a range such as "35 – 40 €", or "" if lowerBound starts no range.
func findRangeSymbol(lowerBound numberToken, rest string, hints CurrencyHints) Symbol {
	const maxRangeRatio = 20

	rest = skipSpace(rest)

	afterDash := skipSpace(strings.TrimLeft(rest, "-–—~〜"))
	if afterDash == rest || !isDigit(afterDash, 0) {
		return ""
	}

	upperBound := scanNumber(afterDash)
	if lowerBound.hasDecimals("") != upperBound.hasDecimals("") {
		return ""
	}

	minAmount := lowerBound.toAmount("", "")
	maxAmount := upperBound.toAmount("", "")

	if !maxAmount.IsGreaterThan(minAmount) || maxAmount.Units() > minAmount.Units()*maxRangeRatio {
		return ""
	}

	symbol, _ := matchSymbolPrefix(afterDash[len(upperBound.text):], hints)

	return symbol
}

// parseCentsAfterSymbol returns the cents of the French notation "19€99", and the number of bytes consumed from rest.
func parseCentsAfterSymbol(rest string, hints CurrencyHints) (cents string, length int) {
	next := skipSpace(rest)
	if !isDigit(next, 0) || len(scanNumber(next).text) != 2 {
		return "", 0
	}

	symbol, _ := matchSymbolPrefix(next[2:], hints)
	if symbol != "" || strings.HasPrefix(skipSpace(next[2:]), "%") {
		return "", 0
	}

	return next[:2], len(rest) - len(next) + 2
}

func skipSpace(text string) string { return strings.TrimPrefix(text, " ") }

func isDigit(text string, offset int) bool {
	return offset < len(text) && textnorm.IsDigit(text[offset])
}
