package legalnotice

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// postalCodePattern captures a country prefix in group 1, and a code in the format of any country in group 2.
var postalCodePattern = sync.OnceValue(func() *regexp.Regexp {
	var prefixes, formats []string
	for _, country := range loadCountries() {
		prefixes = append(prefixes, country.PostalPrefixes...)
		if country.PostalCode != "" && !slices.Contains(formats, country.PostalCode) {
			formats = append(formats, country.PostalCode)
		}
	}

	expression := regexp.MustCompile(`\b(?:(` + strings.Join(prefixes, "|") + `)(?: ?[-–] ?| )|)(` + strings.Join(formats, "|") + `)\b`)
	expression.Longest()

	return expression
})

// postalCodeMatch is text at line[start:end] that has the format of a postal code.
type postalCodeMatch struct {
	start, end        int
	code              string   // normalized
	possibleCountries []string // the countries that use this format
	prefixCountry     string   // the country whose prefix precedes the code, or ""
}

// findPostalCodes yields the possible postal codes in line. They may overlap, as the house number and the code
// in "Polní 12 602 00" do.
func findPostalCodes(line string) iter.Seq[postalCodeMatch] {
	return func(yield func(postalCodeMatch) bool) {
		// A code and its prefix start at most this far before their first digit, and end this far after it.
		const maxBytesBeforeDigit, maxBytesAfterDigit = 9, 11

		for offset := 0; ; {
			digitIndex := strings.IndexAny(line[offset:], "0123456789")
			if digitIndex < 0 {
				return
			}

			digitIndex += offset
			windowStart := max(offset, digitIndex-maxBytesBeforeDigit)
			window := line[windowStart:min(len(line), digitIndex+maxBytesAfterDigit)]
			offset = len(line) - len(strings.TrimLeft(line[digitIndex:], "0123456789"))

			groups := postalCodePattern().FindStringSubmatchIndex(window)
			if groups == nil || windowStart+groups[4] > digitIndex || isInsideWord(line, windowStart+groups[0]) {
				continue
			}

			if !yield(parsePostalCode(line, windowStart, groups)) {
				return
			}
		}
	}
}

func isInsideWord(text string, offset int) bool {
	return offset > 0 && keepAlphanumeric(text[offset-1:offset]) != ""
}

// parsePostalCode returns the match of postalCodePattern whose groups are relative to line[offset:].
func parsePostalCode(line string, offset int, groups []int) postalCodeMatch {
	rawCode := line[offset+groups[4] : offset+groups[5]]
	match := postalCodeMatch{start: offset + groups[4], end: offset + groups[5], code: digitSeparatorRemover.Replace(rawCode)}

	var prefix string
	if groups[2] >= 0 {
		prefix = line[offset+groups[2] : offset+groups[3]]
	}

	for _, country := range loadCountries() {
		parts := country.postalCodePattern.FindStringSubmatch(rawCode)
		if parts == nil {
			continue
		}

		match.possibleCountries = append(match.possibleCountries, country.code)
		if len(parts) > 1 && rawCode != extractDigits(rawCode) {
			match.code = strings.Join(parts[1:], " ")
		}

		// Without a hyphen, another single letter is more often part of a house number.
		isPrefix := len(prefix) > 1 || prefix == "D" || strings.ContainsAny(line[offset+groups[0]:match.start], "-–")
		if !isPrefix || !slices.Contains(country.PostalPrefixes, prefix) {
			continue
		}

		match.prefixCountry = country.code
		if country.IsPrefixPartOfPostalCode {
			match.code = prefix + "-" + match.code
		}
	}

	if match.prefixCountry != "" {
		match.start = offset + groups[0]
	}

	return match
}

var digitSeparatorRemover = strings.NewReplacer(" ", "", ".", "")

// findOnlyCountry returns the data of the only country that uses the code's format, or empty data if there are several.
func (m postalCodeMatch) findOnlyCountry() *countryData {
	if len(m.possibleCountries) != 1 {
		return new(countryData)
	}

	return lookupCountry(m.possibleCountries[0])
}

// isUsedInAny reports whether one of countries uses the code's format.
func (m postalCodeMatch) isUsedInAny(countries []string) bool {
	return slices.ContainsFunc(countries, func(code string) bool { return slices.Contains(m.possibleCountries, code) })
}

// hasDigitCount reports whether the code consists of count digits, and possibly a space.
func (m postalCodeMatch) hasDigitCount(count int) bool {
	digits := extractDigits(m.code)
	return len(digits) == count && digits == strings.ReplaceAll(m.code, " ", "")
}

var (
	// nonPostalLabels label other numbers that resemble postal codes.
	nonPostalLabels            = loadPhrases("non-postal label", "field label", "number word", "phone label")
	nonPostalSymbolPattern     = compileLazily(`(?:[©§°º№+/€]|\d[.,/-]?)[ .:]{0,2}$`)
	numberContinuationPattern  = compileLazily(`^(?:[ ./,-]?\d| ?[€%/]| (?i:euros?|eur|zł|pln|kč|czk|ft|huf|lei|ron|kr|sek|dkk|tl|kn)\b| лв| ?- ?\d)`)
	trailingHouseNumberPattern = compileLazily(`\pL[.:]{0,2} ?\d{1,4}(?:[-/]\d{1,4})*\.?[ ,]$`)
	leadingSaintPattern        = compileLazily(`^ St\.? \p{Lu}`)
	leadingStreetPattern       = compileLazily(`^,? (?:\pL+ ){0,2}(?:Street|St|Road|Rd|Avenue|Ave|Drive|Blvd|Boulevard|Way|Lane)\b|^,? (?i:rue|route|chemin|avenue) `)
	trailingPOBoxPattern       = compileLazily(`(?i)\b(?:bp|cs|tsa|postfach|postbus|box|pl) [\d ]+ $`)
)

// isNonPostalNumber reports whether the text before and after code identifies it as another number, such as a house number.
func isNonPostalNumber(before, after, code string) bool {
	if numberContinuationPattern().MatchString(after) {
		return true
	}

	beforeEnd := takeSuffix(before, 40)
	followsHouseNumber := strings.HasSuffix(before, ", ") ||
		trailingHouseNumberPattern().MatchString(beforeEnd) && !hasLeadingPhrase(numberLabels, strings.TrimSpace(before))
	hasOtherLabel := nonPostalSymbolPattern().MatchString(beforeEnd) || hasTrailingNonPostalLabel(beforeEnd)

	if !followsHouseNumber && hasOtherLabel && !trailingPOBoxPattern().MatchString(beforeEnd) {
		return true
	}

	return len(code) <= 5 && leadingStreetPattern().MatchString(after) && !leadingSaintPattern().MatchString(after)
}

func hasTrailingNonPostalLabel(text string) bool {
	if hasTrailingPhrase(addressLabels, text) || strings.HasSuffix(strings.ToLower(text), "s/n ") {
		return false
	}

	return hasTrailingPhrase(nonPostalLabels, text) || hasTrailingPhrase(registerLabels, text)
}
