package legalnotice

import (
	"cmp"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// vatLabelUse is one meaning of a label next to a number.
type vatLabelUse struct {
	kind    vatLabelKind
	country *countryData // the only country in which the label has this meaning, or nil
}

type vatLabelKind uint8

const (
	labelOfVATID     vatLabelKind = iota
	labelOfTaxNumber              // the number is a VAT ID only with its prefix
	labelOfOtherNumber
)

var vatLabels = loadSharedPhrases(func(add addPhrasesFunc[vatLabelUse]) {
	add(vatLabelUse{kind: labelOfVATID}, readSections("vat label")...)

	for _, country := range loadCountries() {
		add(vatLabelUse{kind: labelOfVATID, country: country}, country.VATLabels...)
		add(vatLabelUse{kind: labelOfTaxNumber, country: country}, country.TaxNumberLabels...)
	}

	add(vatLabelUse{kind: labelOfOtherNumber}, readSections("non-vat label", "business id label", "phone label", "fax label")...)
})

func isVATLabel(match phrase.Match[*[]vatLabelUse]) bool {
	return (*match.Label)[0].kind != labelOfOtherNumber
}

var (
	prefixedVATIDPattern = compileLazily(`\b(?i:AT ?-?U|BE|BG|CY|CZ|DE|DK|EE|EL|FI|GB|GR|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO|SE|SI|SK|XI|FR(?: ?[A-Z]{1,2})?|ES(?:[ -]?[A-Z])?|CHE)` +
		`[ :.–-]{0,3}\d(?:[ ./-]?\d){5,13}(?:[ .-]?[Bb][ .]?\d\d|-?[A-Z]{1,2})?\b`)
	unprefixedVATIDPattern = compileLazily(`\b(?:[A-Z](?:- |[ -])?(?:\d\d/)?)?\d(?:[ .-]?\d){5,11}(?:[ .]?B\d\d|-?[A-Z])?\b`)
)

// swissVATLabels must accompany a Swiss number, because every Swiss company has one, even if it is not registered for VAT.
var swissVATLabels = loadPhrases("swiss vat label")

// maxVATLabels bounds the work on a page that is a list of labels.
const maxVATLabels = 500

func extractVATID(segments segmentList, country string) fieldCandidate {
	var best fieldCandidate
	labelCount := 0
	for index, segment := range segments.filterOperatorSegments(roleAuthority) {
		if best.value != "" && best.penalty <= segment.penalty || !segments.isNumberNear(index) {
			continue
		}

		for match := range vatLabels.FindAll(segment.text) {
			if !isVATLabel(match) || isCommonWordInProse(segment.text, match) {
				continue
			}

			labelCount++
			if labelCount > maxVATLabels {
				return best
			}

			best.replaceIfBetter(buildVATIDCandidate(segments, index, match, country))
		}

		if canContainPhone(segment.text) && (best.value == "" || best.penalty > segment.penalty+1) {
			id, rawID := findUnlabeledVATID(removeSuffixedBusinessIDs(segment.text))
			if !segments.isLabeledAsBusinessID(index, id, rawID) {
				best.replaceIfBetter(fieldCandidate{value: id, evidence: rawID, penalty: segment.penalty + 1, segmentIndex: index})
			}
		}
	}

	return best
}

// buildVATIDCandidate returns the VAT ID after the label match in the segment at index. Its value may be empty.
func buildVATIDCandidate(segments segmentList, index int, match phrase.Match[*[]vatLabelUse], country string) fieldCandidate {
	segment := segments[index]
	after := removeSuffixedBusinessIDs(segments.getTextAfterLabel(index, match.End))

	id, rawID := parseVATIDAfterLabel(truncateAtNonVATLabel(after), *match.Label, country)
	if strings.HasPrefix(id, "CHE") && !swissVATLabels.HasMatch(segment.text+" "+after) {
		return fieldCandidate{}
	}

	label := segment.text[match.Start:match.End]

	return fieldCandidate{value: id, evidence: label + " " + rawID, penalty: segment.penalty, segmentIndex: index}
}

// isCommonWordInProse reports whether match, a short national label, is a word of another language, as "nie" and "v.d." are.
func isCommonWordInProse(text string, match phrase.Match[*[]vatLabelUse]) bool {
	label := text[match.Start:match.End]
	isShortNationalLabel := (*match.Label)[0].country != nil && len(label) <= 3

	return isShortNationalLabel && label == strings.ToLower(label) && !strings.Contains(takePrefix(text[match.End:], 2), ":")
}

// isLabelConjunction reports whether text holds only the end of a label and a conjunction, as "-ID bzw. " does.
func isLabelConjunction(text string) bool {
	text = strings.TrimRight(text, " .")

	lastWord := findLastWord(text)
	if conjunctions.contains(lastWord) {
		return isOnlyNumberLabel(strings.TrimSuffix(text, lastWord))
	}

	labelEnd, hasSlash := strings.CutSuffix(text, "/")

	return hasSlash && isOnlyNumberLabel(labelEnd)
}

// truncateAtNonVATLabel cuts text at the label of another number, unless both labels share one number, as in "P.IVA/REA".
func truncateAtNonVATLabel(text string) string {
	for match := range vatLabels.FindAll(text) {
		if !isVATLabel(match) && !isLabelConjunction(text[:match.Start]) {
			return text[:match.Start]
		}
	}

	return text
}

// parseVATIDAfterLabel returns the normalized and the original form of the VAT ID in text, which follows a label with the
// given uses. pageCountry decides between the countries that share the label, and supplies the prefix if the label names none.
func parseVATIDAfterLabel(text string, uses []vatLabelUse, pageCountry string) (id, rawID string) {
	if !textnorm.HasDigit(text) {
		return "", ""
	}

	for _, use := range uses {
		if use.country != nil && use.country.code == pageCountry {
			return use.parseVATID(text, pageCountry)
		}
	}

	// Abroad, a label may be a translation, so only a checksum shows that it names the issuer.
	for _, use := range uses {
		id, rawID = use.parseVATID(text, pageCountry)
		isIssuerCertain := use.country == nil || len(uses) == 1 && pageCountry == "" || strings.HasPrefix(rawID, takePrefix(id, 2))

		if isValid := verifyVATChecksum(id); id != "" && (isIssuerCertain || isValid != nil && *isValid) {
			return id, rawID
		}
	}

	return "", ""
}

func (u vatLabelUse) parseVATID(text, pageCountry string) (id, rawID string) {
	issuer := cmp.Or(u.country, lookupCountry(pageCountry))

	switch {
	case issuer == nil || u.kind != labelOfVATID:
		return parseLabeledVATID(text, "", false)
	case issuer.DomesticVATPattern == nil:
		return parseLabeledVATID(text, issuer.code, u.country != nil)
	}

	groups := issuer.DomesticVATPattern.findGroups(text)
	if groups == nil {
		return parseLabeledVATID(text, "", false)
	}

	return issuer.code + extractDigits(groups[1]), groups[0][strings.Index(groups[0], groups[1]):]
}

// parseLabeledVATID returns the normalized and the original form of the VAT ID in text. It accepts an invalid ID,
// which is evidence too. An ID without a prefix must have the format of issuer.
func parseLabeledVATID(text, issuer string, labelNamesIssuer bool) (id, rawID string) {
	prefixedSpan := prefixedVATIDPattern().FindStringIndex(text)
	unprefixedSpan := unprefixedVATIDPattern().FindStringIndex(text)
	if prefixedSpan != nil && (unprefixedSpan == nil || prefixedSpan[0] <= unprefixedSpan[0]) {
		rawID = text[prefixedSpan[0]:prefixedSpan[1]]

		// In "capital de 100 000" the prefix is a word.
		id = findWellFormedPrefix(rawID)
		if id != "" || rawID == strings.ToUpper(rawID) {
			return cmp.Or(id, vat.Normalize(rawID)), rawID
		}
	}

	if unprefixedSpan == nil || unprefixedSpan[0] > 100 || issuer == "" {
		return "", ""
	}

	// "Not subject to VAT. CVR 12345678" states no VAT ID.
	isJointLabel := hasLeadingPhrase(registerLabels, strings.TrimLeft(text, " -/"))
	if !labelNamesIssuer && !isJointLabel && registerLabels.HasMatch(text[:unprefixedSpan[0]]) {
		return "", ""
	}

	rawID = text[unprefixedSpan[0]:unprefixedSpan[1]]
	id = findWellFormedPrefix(strings.Replace(issuer, "GR", "EL", 1) + rawID)

	isValid := verifyVATChecksum(id)
	if isValid != nil && (*isValid || labelNamesIssuer || unprefixedSpan[0] < 25) {
		return id, rawID
	}

	return "", ""
}

// taxNumberLabels are often used for a VAT ID by mistake.
var taxNumberLabels = loadPhrases("misused tax number label")

func findUnlabeledVATID(text string) (id, rawID string) {
	for _, span := range prefixedVATIDPattern().FindAllStringIndex(text, -1) {
		rawID = text[span[0]:span[1]]

		// A Romanian postal code has the format of a short ID.
		if !vat.IsValid(rawID) || rawID != strings.ToUpper(rawID) || len(extractDigits(rawID)) < minPhoneDigits {
			continue
		}

		before := takeSuffix(text[:span[0]], 30)
		match, hasLabel := vatLabels.FindFirst(before)
		if !hasLabel || isVATLabel(match) || taxNumberLabels.HasMatch(before) {
			return vat.Normalize(rawID), rawID
		}
	}

	return "", ""
}

// findWellFormedPrefix returns the normalized ID at the start of rawID, without trailing digit groups, or "".
func findWellFormedPrefix(rawID string) string {
	for end := len(rawID); end > 0; end = strings.LastIndexAny(rawID[:end], " /") {
		id := vat.Normalize(rawID[:end])
		if vat.IsWellFormed(replaceGBPrefixWithXI(id)) && (end == len(rawID) || vat.IsValid(id)) {
			return id
		}
	}

	return ""
}

// verifyVATChecksum reports whether id is valid. It returns nil for an empty or Swiss ID.
func verifyVATChecksum(id string) *bool {
	if id == "" || strings.HasPrefix(id, "CHE") {
		return nil
	}

	if number, ok := strings.CutPrefix(id, "TR"); ok {
		return new(vat.IsValidTurkishTaxNumber(number))
	}

	return new(vat.IsValid(replaceGBPrefixWithXI(id)))
}

// replaceGBPrefixWithXI maps a British ID to the Northern Irish scheme, which differs only in its prefix.
func replaceGBPrefixWithXI(id string) string {
	if number, ok := strings.CutPrefix(id, "GB"); ok {
		return "XI" + number
	}

	return id
}
