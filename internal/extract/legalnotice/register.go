package legalnotice

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// registerFormat describes one type of register entry: its labels and the format of its number.
type registerFormat struct {
	labeledFormat
	country string

	Spellings   []string `toml:"spellings"`     // the canonical spellings of the labels; they replace "$label" in the template
	IsLowerCase bool     `toml:"is_lower_case"` // the number's letters are written in lower case
	Penalty     int      `toml:"penalty"`       // prefers the commercial register if a company lists several numbers
	Checksum    string   `toml:"checksum"`      // a scheme of vat.VerifyRegisterNumber, or ""
}

// genericRegisterFormat reads the number after a label that names no particular register.
var genericRegisterFormat = &registerFormat{
	Pattern: &pattern{compile: compileLazily(`^\D{0,50}?\b((?:SC|NI|OC) ?\d{6}|\d\d-\d\d-\d{6}|\d\d[2-9]\d{3}-\d{4}|\d{7}-\d|J\d\d?/\d+/\d{4}|J\d{13}|` +
		`\d{1,3} \d{3}(?: \d{3})?|\d{5,12}|(?:[13-9]\d|2[1-9])\d\d)(?:$|[,;.)](?:\D|$)| \D)`)},
	Penalty: 3,
}

var registerLabels = loadSharedPhrases(func(add addPhrasesFunc[*registerFormat]) {
	for _, country := range loadCountries() {
		for _, format := range country.Registers {
			add(format, format.Labels...)
		}
	}

	add(genericRegisterFormat, readSections("register label")...)
})

type registerEntry struct {
	fieldCandidate
	country string
	isValid *bool // nil if the register has no checksum
}

// maxRegisterEntryDistance is the maximum distance, in segments, at which a court is near the register entry.
const maxRegisterEntryDistance = 2

func (e registerEntry) computeDistance(segmentIndex int) int {
	return max(segmentIndex-e.segmentIndex, e.segmentIndex-segmentIndex)
}

func (e registerEntry) isNear(segmentIndex int) bool {
	return e.value != "" && e.computeDistance(segmentIndex) <= maxRegisterEntryDistance
}

func extractRegisterEntry(segments segmentList, hints countryHints) registerEntry {
	var best registerEntry
	for index, segment := range segments.filterOperatorSegments(roleAuthority) {
		if !segments.isNumberNear(index) {
			continue
		}

		for match := range registerLabels.FindAll(segment.text) {
			label := segment.text[match.Start:match.End]

			before := takeSuffix(segment.text[:match.Start], 20)

			if isOtherAbbreviation(before, label) {
				continue
			}

			after := segments.getTextAfterLabel(index, match.End)

			entry := parseRegisterEntry(*match.Label, label, before, after, hints)
			if entry.country == "" && isPartOfOtherLabel(before) {
				continue
			}

			entry.penalty += segment.penalty
			entry.segmentIndex = index

			if best.replaceIfBetter(entry.fieldCandidate) {
				best = entry
			}
		}
	}

	return best
}

// isOtherAbbreviation reports whether a short label means something else: "vr 9.00" is Dutch for Friday 9:00,
// and "D.P.R. 633" an Italian decree.
func isOtherAbbreviation(before, label string) bool {
	isShort := len(keepAlphanumeric(label)) <= 2
	return isShort && (!isCapitalized(label) || strings.HasSuffix(before, ".") && strings.Contains(label, "."))
}

// isPartOfOtherLabel reports whether the text before a generic label makes it that of another number, as in "WEEE Reg. No.".
func isPartOfOtherLabel(before string) bool {
	return hasTrailingPhrase(vatLabels, strings.TrimRight(before, "- "))
}

// parseRegisterEntry returns the best entry that one of formats reads next to label. The hints decide between
// the countries that share a label and a format; without a hint the entry has no country.
func parseRegisterEntry(formats []*registerFormat, label, before, after string, hints countryHints) registerEntry {
	var best registerEntry
	for _, format := range formats {
		number := format.parseNumber(label, before, after)
		entry := registerEntry{
			value:    number,
			evidence: label + " " + strings.TrimPrefix(number, label+" "),
			penalty:  format.Penalty,
			country:  format.country,
		}

		if number != "" && format.Checksum != "" {
			entry.isValid = vat.VerifyRegisterNumber(format.Checksum, format.country, number)
		}

		if number != "" && number == best.value && entry.penalty == best.penalty && entry.country != best.country {
			best.country = selectHintedCountry(hints, best.country, entry.country)
		} else if best.replaceIfBetter(entry.fieldCandidate) {
			best = entry
		}
	}

	return best
}

func selectHintedCountry(hints countryHints, codes ...string) string {
	for _, hint := range hints.listAll() {
		if slices.Contains(codes, hint) {
			return hint
		}
	}

	return ""
}

// parseNumber returns the formatted register number from the text before and after label, or "".
func (r *registerFormat) parseNumber(label, before, after string) string {
	if groups := r.PrecedingPattern.findGroups(before); groups != nil {
		return extractDigits(groups[1])
	}

	if !textnorm.HasDigit(after) {
		return ""
	}

	groups := r.Pattern.findGroups(after)
	if groups == nil || len(label) == 2 && len(groups[0]) < 4 {
		return ""
	}

	numberOffset := strings.LastIndex(groups[0], groups[1])
	if r.hasInterveningLabel(groups[0][:numberOffset]) {
		return ""
	}

	parts := groups[1:]
	for index, part := range parts {
		parts[index] = r.normalizePart(part)
	}

	number := r.expandTemplate(parts)
	for _, spelling := range r.Spellings {
		if strings.EqualFold(spelling, keepAlphanumeric(label)) {
			number = strings.Replace(number, "$label", spelling, 1)
		}
	}

	// A label with an accent is another word, and zeros are a placeholder.
	if strings.Contains(number, "$") || strings.Trim(extractDigits(number), "0") == "" {
		return ""
	}

	return number
}

func (r *registerFormat) normalizePart(part string) string {
	part = strings.ReplaceAll(part, " ", "")

	// After a slash, periods belong to a date.
	if !strings.Contains(part, "/") {
		part = strings.ReplaceAll(part, ".", "")
	}

	if r.IsLowerCase {
		return strings.ToLower(part)
	}

	return part
}

// hasInterveningLabel reports whether between, the text from the register's label to the number, contains another label.
// Where the register number is the VAT number, both labels may share one number.
func (r *registerFormat) hasInterveningLabel(between string) bool {
	isSharedNumber := r.Checksum == vat.SchemeVAT || isConjunctionPrefix(between)
	if match, ok := vatLabels.FindFirst(between); ok && isVATLabel(match) && !isSharedNumber {
		return true
	}

	// The other label's format reads the number.
	match, ok := registerLabels.findLast(between)
	if ok && !isSharedNumber && len(between)-match.End < 12 && match.End-match.Start > 2 && isRegisterOfCountry(*match.Label, r.country) {
		return true
	}

	return phoneLabels.HasMatch(between)
}

// isRegisterOfCountry reports whether formats is a single format, of country if that is not empty.
func isRegisterOfCountry(formats []*registerFormat, country string) bool {
	return len(formats) == 1 && formats[0].country != "" && (country == "" || formats[0].country == country)
}

func isConjunctionPrefix(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " ."), "/")
}
