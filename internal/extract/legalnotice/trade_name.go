package legalnotice

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// canBeName reports whether text can be a name, as opposed to a label, a sentence or an address.
func canBeName(text string) bool {
	if text == "" || len(strings.Fields(text)) > 7 || strings.ContainsAny(text, ":@§?!$€£") {
		return false
	}

	if hasLeadingPhrase(fieldLabels, text) || isNumberLabel(text) || isOnlyPhrase(nameLabels, text) || isOnlyPhrase(addressLabels, text) {
		return false
	}

	if textnorm.HasDigit(text) && hasLeadingNumberLabel(text) {
		return false
	}

	if legalPageTitles.HasMatch(text) || noticeWords.HasMatch(text) || hasLeadingKeyword(text) {
		return false
	}

	return !textnorm.HasDigit(text) || findLastStreet(text) == ""
}

func isNumberLabel(text string) bool {
	return isOnlyPhrase(registerLabels, text) || isOnlyPhrase(vatLabels, text)
}

func hasLeadingKeyword(text string) bool {
	match, ok := roleKeywords.FindFirst(text)
	return ok && match.Label != keywordThirdPartyLabel && match.Start < 20
}

// tradeNameLeadIns follow a trade name, as in "X is a trading name of Y".
var tradeNameLeadIns = loadPhrases("trade name lead-in")

// findTradeNameBefore returns the name that text declares to be a trade name with the lead-in at leadInStart, or "".
func findTradeNameBefore(text string, leadInStart int) string {
	if leadInStart > 2*maxLabelBytes {
		return ""
	}

	match, ok := tradeNameLeadIns.FindFirst(takePrefix(text, leadInStart+maxLabelBytes))
	if !ok || match.End <= leadInStart {
		return ""
	}

	name := strings.TrimSpace(text[:match.Start])
	if name != extractCapitalizedPrefix(name) || !canBeName(name) || isPersonName(name) {
		return ""
	}

	return name
}

// hasSoleTraderName reports whether text contains a person's name with the legal form of a sole trader.
func hasSoleTraderName(text string) bool {
	isSoleTraderForm := func(form legalForm) bool { return form.has(formSoleTrader) }
	return slices.ContainsFunc(findLegalForms(text), isSoleTraderForm) || soleTraderPhrases.HasMatch(text)
}

// isProfession reports whether name, which follows a person's name, is a single word and so probably a profession.
func isProfession(name string) bool { return !strings.Contains(name, " ") && !hasBusinessSuffix(name) }

// hasDomainLabel reports whether word is the first label of a domain in the operator's email addresses or URLs.
func (l segmentList) hasDomainLabel(word string) bool {
	word = strings.ToLower(word) + "."
	for _, segment := range l.filterOperatorSegments() {
		lowerText := strings.ToLower(takePrefix(segment.text, 200))
		if strings.Contains(lowerText, "@"+word) || strings.Contains(lowerText, "www."+word) {
			return true
		}
	}

	return false
}

// isCompanyDescriptor reports whether entry states the owner, legal form or trade of the business whose name precedes it.
func isCompanyDescriptor(entry, name string) bool {
	isTrade := !isCapitalized(entry) && hasLeadingPhrase(businessWords, entry) && !hasPersonNameFormat(name)
	return isTrade || hasLeadingPhrase(personRoles, entry) || isPersonName(entry) || hasLegalFormPrefix(entry)
}

// ownerSeparators stand between a sole trader's trade name and own name, as "di" does in Italian.
var ownerSeparators = loadWords("owner separator")

// cutOwnerName returns the trade name that precedes the owner's name in name, or "".
func cutOwnerName(name string) string {
	words := strings.Fields(strings.Replace(name, "/", "/ ", 1))
	for index := 1; index < len(words)-1; index++ {
		tradeName := strings.Join(words[:index], " ")
		hasOwner := ownerSeparators.contains(words[index]) && isPersonName(strings.Join(words[index+1:], " "))

		if hasOwner && canBeName(tradeName) && !isPersonName(tradeName) && !isGivenName(words[0]) {
			return tradeName
		}
	}

	return ""
}

// cutFinalPersonName returns name without the given name and surname that end it, as in Polish trade names, or "".
func cutFinalPersonName(name string) string {
	words := strings.Fields(name)
	if len(words) < 3 || !isGivenName(words[len(words)-2]) || slices.ContainsFunc(words[:len(words)-2], isGivenName) {
		return ""
	}

	return strings.Join(words[:len(words)-2], " ")
}

// findTradeName returns the name without a legal form at the top of the address block, unless it may be a person's name.
func findTradeName(segments segmentList, address addressCandidate) string {
	if address.street == "" {
		return ""
	}

	entries := collectEntriesBeforeStreet(segments, address)
	for index, entry := range entries {
		name := strings.TrimPrefix(truncateAtNameEnd(entry), "Fa. ")

		if tradeName := cutOwnerName(name); tradeName != "" {
			return tradeName
		}

		if hasLeadingPhrase(personRoles, name) {
			break
		}

		if index > 0 && isProfession(name) && !segments.hasDomainLabel(name) {
			continue
		}

		if !canBeName(name) || isPlaceholder(name) || hasLegalFormPrefix(entry) || strings.HasSuffix(name, ".") || isPersonName(name) ||
			hasSoleTraderName(name) {
			continue
		}

		hasDescriptor := index+1 < len(entries) && isCompanyDescriptor(strings.TrimSpace(entries[index+1]), name)
		if hasDescriptor && isCapitalized(name) || isTradeName(segments, address, name) {
			return name
		}
	}

	return ""
}

// isTradeName reports whether name, which stands above the street, is a business's. A line that does not look like
// a proper name, or that is in the boilerplate, may be a link or a phrase, so an email address or URL must confirm it.
func isTradeName(segments segmentList, address addressCandidate, name string) bool {
	if segments.canBePersonName(name) || startsWithGivenName(name) || nameLabels.HasMatch(name) && !businessWords.HasMatch(name) {
		return false
	}

	isProperName := name == extractCapitalizedPrefix(name) || isCapitalized(name) && (businessWords.HasMatch(name) || hasBusinessSuffix(name))

	// A single word may be a heading or a district.
	isSingleWord := !strings.Contains(name, " ") && !hasBusinessSuffix(name)

	return isProperName && !isSingleWord && address.isInMainContent() || segments.hasDomainLabel(FoldAlphanumeric(name)) ||
		segments.hasDomainLabel(strings.ReplaceAll(name, " ", "-"))
}

func startsWithGivenName(name string) bool {
	firstWord, rest, _ := strings.Cut(name, " ")
	return isGivenName(firstWord) && isCapitalized(rest) && !businessWords.HasMatch(name) && !hasBusinessSuffix(name)
}

// brandWordPattern matches an acronym, or a first word with an inner capital. A surname in capitals has a vowel.
var brandWordPattern = compileLazily(`(?:^| )(?:[B-DF-HJ-NP-TV-XZ]{3,4}|IT|AI)(?: |$)|^\p{Lu}\p{Ll}{3,}\p{Lu}`)

// canBePersonName reports whether name has the format of a person's name, and the page does not show that it is none.
// It does if it uses the last word as a common noun, as a tailor's page uses "tailor".
func (l segmentList) canBePersonName(name string) bool {
	const minNounRunes = 5
	const maxSearchedSegments = 300

	if !hasPersonNameFormat(name) {
		return false
	}

	if isPersonName(name) {
		return true
	}

	if brandWordPattern().MatchString(name) && name != strings.ToUpper(name) {
		return false
	}

	lastWord := findLastWord(name)
	noun := " " + strings.ToLower(lastWord) + " "

	hasNoun := func(segment textSegment) bool { return strings.Contains(segment.text, noun) }

	return countRunes(lastWord) < minNounRunes || !slices.ContainsFunc(l[:min(len(l), maxSearchedSegments)], hasNoun)
}

var clauseEndPattern = compileLazily(`[,(|·•]| [-–—] `)

// findNameInDetailsLine returns a name without a legal form that precedes the operator's address or number,
// in its line or the line above, and that the domain confirms, or an empty candidate.
func findNameInDetailsLine(page pageFacts) fieldCandidate {
	for _, offset := range []int{0, -1} {
		for _, field := range page.listDetails() {
			if field.value == "" {
				continue
			}

			// The line above may be a heading or a sentence, so the domain must spell the whole name.
			name := findNameInClauses(page, page.segments.getNeighborText(field.segmentIndex, offset))
			if name != "" && (offset == 0 || page.isSpelledByDomain(name)) {
				return newCompanyCandidate(name, "", page.segments[field.segmentIndex].penalty+4)
			}
		}
	}

	return fieldCandidate{}
}

// findNameInClauses returns the business name that ends one of the first clauses of line and that the domain confirms, or "".
func findNameInClauses(page pageFacts, line string) string {
	const maxClauses = 3

	if line == "" {
		return ""
	}

	clauses := clauseEndPattern().Split(takePrefix(line, maxNameSearchBytes), maxClauses+1)
	for _, clause := range clauses[:len(clauses)-1] {
		name := extractTrailingName(strings.TrimSpace(clause))
		isProperName := name == extractCapitalizedPrefix(name) && canBeName(name) && !strings.Contains(name, ".")

		if isProperName && page.isNamedAfterDomain(name) && !page.segments.canBePersonName(name) && !startsWithGivenName(name) {
			return name
		}
	}

	return ""
}

// findNameBesideOwner returns a name that the domain spells, in a line above the operator's details that also names
// the owner, as in "Ing. Jan Novák – Nářadí", or an empty candidate.
func findNameBesideOwner(page pageFacts) fieldCandidate {
	for _, field := range page.listDetails() {
		for distance := 0; distance <= maxSegmentsAboveStreet && field.value != ""; distance++ {
			line := takePrefix(page.segments.getNeighborText(field.segmentIndex, -distance), maxLabelBytes*2)
			clauses := clauseEndPattern().Split(line, -1)

			isOwner := func(clause string) bool { return isPersonName(strings.TrimSpace(clause)) }
			if !slices.ContainsFunc(clauses, isOwner) {
				continue
			}

			for _, clause := range clauses {
				name := strings.Trim(clause, " )")
				if isCapitalized(name) && canBeName(name) && !isOwner(name) && page.isSpelledByDomain(name) && strings.Count(line, name) == 1 {
					return newCompanyCandidate(name, "", page.segments[field.segmentIndex].penalty+4)
				}
			}
		}
	}

	return fieldCandidate{}
}

// collectEntriesBeforeStreet returns the entries of the address block that precede the street, in its segment or in those above.
func collectEntriesBeforeStreet(segments segmentList, address addressCandidate) []string {
	streetIndex := address.streetSegmentIndex
	firstStreetWord := strings.Fields(address.street)[0]
	beforeStreet, _, _ := strings.Cut(segments[streetIndex].text, firstStreetWord)

	entries := entrySeparatorPattern().Split(strings.TrimRight(beforeStreet, " ,-–|·•"), -1)
	if len(entries) <= 3 && strings.TrimSpace(beforeStreet) != "" && !addressLabels.HasMatch(beforeStreet) {
		return entries
	}

	entries = nil
	for distance := maxSegmentsAboveStreet; distance >= 1; distance-- {
		line := segments.getNeighborText(streetIndex, -distance)
		isOutsideBlock := line == "" ||
			!canBeName(truncateAtNameEnd(line)) && !personRoles.HasMatch(line) ||
			segments[streetIndex-distance].headingLevel > 0 && !businessWords.HasMatch(line)
		if isOutsideBlock {
			entries = nil
			continue
		}

		entries = append(entries, entrySeparatorPattern().Split(line, 3)...)
	}

	return entries
}
