package legalnotice

import (
	"cmp"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// maxSegmentsAboveStreet is the maximum number of name lines that precede the street in an address block.
const maxSegmentsAboveStreet = 3

// addressCandidate is a possible postal address of the operator. Its segmentIndex is that of the postal code.
type addressCandidate struct {
	fieldCandidate
	postalCode, street string
	possibleCountries  []string // the countries that use this postal code format
	statedCountry      string   // the country that the address states explicitly
	streetSegmentIndex int
}

// computeDistancePenalty penalizes a segment far above the address, which is probably a header without header markup.
func (a addressCandidate) computeDistancePenalty(segmentIndex int) int {
	if segmentIndex < a.streetSegmentIndex-4 {
		return 2
	}

	return 0
}

func (a addressCandidate) isNear(segmentIndex int) bool {
	return a.value != "" && segmentIndex >= a.streetSegmentIndex-maxSectionSegments && segmentIndex <= a.segmentIndex+maxSectionSegments
}

// isInMainContent reports whether an address was found outside the page's boilerplate.
func (a addressCandidate) isInMainContent() bool {
	return a.value != "" && a.penalty < penaltyBoilerplate
}

var (
	addressLabels    = loadPhrases("address label")
	postalCodeLabels = loadPhrases("postal code label")

	entrySeparatorPattern    = compileLazily(`[:;|•·]| [-–—/] |, `)
	yearPattern              = compileLazily(`^(?:19[5-9]|20[0-3])\d$`)
	trailingStateCodePattern = compileLazily(`(?:, [A-Z]{2}|\pL [A-Z]{2}) $`)
	careOfPattern            = compileLazily(`(?i)\bc/o\b.*|\bz\. ?Hd.*`)
)

// maxPostalCodeMatches bounds the work on a page that is a table of numbers.
const maxPostalCodeMatches = 500

func extractPostalAddress(segments segmentList, hints countryHints) addressCandidate {
	var best addressCandidate
	matchCount := 0
	for index, segment := range segments.filterOperatorSegments() {
		if best.value != "" && best.penalty <= segment.penalty {
			continue
		}

		for match := range findPostalCodes(segment.text) {
			matchCount++
			if matchCount > maxPostalCodeMatches {
				return best
			}

			candidate := buildAddressCandidate(segments, index, match, hints)
			if best.replaceIfBetter(candidate.fieldCandidate) {
				best = candidate
			}
		}
	}

	return best
}

// postalCodeContext is a possible postal code and the text around it.
type postalCodeContext struct {
	postalCodeMatch
	line               string
	before, after      string
	town               string // the town after the code, or ""
	isLabeled          bool   // a label such as "PLZ" precedes the code
	isAnglophoneFormat bool   // the town precedes the code, as in GB, IE, CA and US
	isExpectedFormat   bool   // the address or the page points to a country that uses this format
}

// buildAddressCandidate returns the address around match in the segment at index.
// The result is empty unless a label, town or street confirms that the match is a postal code.
func buildAddressCandidate(segments segmentList, index int, match postalCodeMatch, hints countryHints) addressCandidate {
	const maxContextBytes = 240

	line := segments[index].text
	code := postalCodeContext{
		postalCodeMatch: match,
		line:            line,
		before:          takeSuffix(line[:match.start], maxContextBytes),
		after:           takePrefix(line[match.end:], maxContextBytes),
	}

	code.isLabeled = hasTrailingPhrase(postalCodeLabels, takeSuffix(code.before, 50)) ||
		postalCodeLabels.HasMatch(takeSuffix(code.before, 18)) ||
		code.before == "" && isOnlyPhrase(postalCodeLabels, segments.getNeighborText(index, -1))
	if !code.isLabeled && isNonPostalNumber(code.before, code.after, match.code) {
		return addressCandidate{}
	}

	nextLine := segments.getNeighborText(index, 1)
	code.town = findTownAfterCode(code, nextLine)

	address := addressCandidate{
		penalty:           segments[index].penalty,
		segmentIndex:      index,
		postalCode:        match.code,
		possibleCountries: match.possibleCountries,
		statedCountry:     cmp.Or(findStatedCountry(takePrefix(code.after, len(code.town)+30), nextLine), match.prefixCountry),
	}

	code.isExpectedFormat = match.isUsedInAny(append(hints.listAll(), address.statedCountry))
	if match.findOnlyCountry().IsPostalCodeAmbiguous && !code.isExpectedFormat {
		return addressCandidate{}
	}

	address.street, address.streetSegmentIndex = findStreet(segments, index, code.before, code.after)
	isAmerican := match.hasDigitCount(5) && trailingStateCodePattern().MatchString(code.before) && code.town == "" ||
		match.hasDigitCount(5) && address.statedCountry == "US"
	code.isAnglophoneFormat = match.findOnlyCountry().IsTownBeforePostalCode || isAmerican

	switch {
	case code.isLikelyYearOrModelNumber(address):
		return addressCandidate{}
	case code.isAnglophoneAddress(address):
		code.town = ""
		if isAmerican && !match.isUsedInAny(hints.fromNumbers) {
			address.possibleCountries = []string{"US"}
		}
	case code.hasStrongEvidence(address) || code.isEntryOfAddress(address):
	// No penalty.
	case code.hasWeakEvidence(address):
		address.penalty += 2
	default:
		return addressCandidate{}
	}

	if strings.Contains(address.street, "Postfach") {
		address.penalty++
	}

	// The number is more likely a house number than the code of a country that nothing else points to.
	if len(hints.fromNumbers) > 0 && !code.isExpectedFormat {
		address.penalty += 3
	}

	address.value = strings.Trim(address.street+", "+address.postalCode+" "+code.town, ", ")
	address.evidence = address.value

	return address
}

func findTownAfterCode(code postalCodeContext, nextLine string) string {
	text := strings.TrimLeft(code.after, " ,-–(")
	if code.before == "" && code.after == "" {
		text = nextLine
	}

	town := parseTown(text)
	if len(town) < 3 || hasLeadingPhrase(countryNames, text) && !strings.HasPrefix(code.after, " ") {
		return ""
	}

	return town
}

// isLikelyYearOrModelNumber reports whether the code has such a format, and neither a label nor a street type confirms it.
func (c postalCodeContext) isLikelyYearOrModelNumber(address addressCandidate) bool {
	isYear := yearPattern().MatchString(c.code) && address.statedCountry == "" && c.before != ""
	isModelNumber := c.isAnglophoneFormat && !strings.Contains(c.line, c.code)

	return (isYear || isModelNumber) && !c.isLabeled && !hasStreetType(address.street)
}

func (c postalCodeContext) isAnglophoneAddress(address addressCandidate) bool {
	isEntry := !c.hasDigitCount(5) && (c.before == "" || strings.Contains(takeSuffix(c.before, 30), ","))
	return c.isAnglophoneFormat && (address.street != "" || isEntry)
}

// hasStrongEvidence reports whether a postal code label or a street confirms the code.
func (c postalCodeContext) hasStrongEvidence(address addressCandidate) bool {
	if c.isLabeled || c.town != "" && address.street != "" {
		return true
	}

	streetDistance := address.segmentIndex - address.streetSegmentIndex
	if !c.hasDigitCount(4) && streetDistance == 0 && hasStreetWord(address.street) {
		return true
	}

	// The town is in lower case or truncated.
	return c.hasDigitCount(5) && streetDistance <= 1 &&
		hasStreetType(address.street) && textnorm.HasDigit(address.street) && strings.HasPrefix(c.after, " ")
}

// isEntryOfAddress reports whether the code ends an entry of an address, as in "Narva mnt 5, Tallinn 10117".
func (c postalCodeContext) isEntryOfAddress(address addressCandidate) bool {
	previousWord := findLastWord(c.before)
	followsTown := isTownWord(strings.TrimLeft(previousWord, "(")) && !hasStreetType(previousWord)
	startsEntry := c.before == "" || strings.HasSuffix(previousWord, ",") || followsTown
	endsEntry := c.after == "" || strings.ContainsAny(takePrefix(c.after, 1), ",.;)") || hasLeadingPhrase(countryNames, c.after[1:])

	if !c.isExpectedFormat || !startsEntry || !endsEntry {
		return false
	}

	hasNumberedStreet := textnorm.HasDigit(address.street) && address.segmentIndex-address.streetSegmentIndex <= 2
	return hasNumberedStreet || !yearPattern().MatchString(c.code) && (addressLabels.HasMatch(c.before) || townLabels.HasMatch(c.before))
}

// hasWeakEvidence reports whether an address label or a town confirms the code.
func (c postalCodeContext) hasWeakEvidence(address addressCandidate) bool {
	hasAddressLabel := len(c.before) < 60 && strings.Contains(c.before, ":") && hasLeadingPhrase(addressLabels, c.before)
	if c.hasDigitCount(5) && hasAddressLabel || c.prefixCountry != "" && c.isExpectedFormat && strings.Contains(c.code, "-") {
		return true
	}

	if c.town == "" {
		return false
	}

	if c.hasDigitCount(4) {
		return address.statedCountry != "" || c.isExpectedFormat && addressLabels.HasMatch(takeSuffix(c.before, 80))
	}

	return address.statedCountry != "" || c.before == "" || addressLabels.HasMatch(c.before)
}
