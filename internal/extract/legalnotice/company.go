package legalnotice

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

type nameLabelKind uint8

const (
	companyNameLabel nameLabelKind = iota // precedes a company name
	tradeNameLabel                        // precedes a name that is not the owner's own
	genericNameLabel                      // precedes the name of a company or a person
	companyNameLeadIn
	genericNameLeadIn
)

var nameLabels = loadLabeledPhrases(map[nameLabelKind][]string{
	companyNameLabel:  {"company name label"},
	tradeNameLabel:    {"trade name label"},
	genericNameLabel:  {"operator label", "name label"},
	companyNameLeadIn: {"company name lead-in"},
	genericNameLeadIn: {"operator lead-in"},
})

// maxNameSearchBytes is the size of the prefix of a line that is searched for a name without a label.
const maxNameSearchBytes = 1500

// companySelector keeps the best name of each kind.
type companySelector struct {
	best           fieldCandidate
	isBestInformal bool           // neither a legal form nor a label shows that the best name is the registered one
	confirmed      fieldCandidate // the best name with a legal form that the domain or a number confirms
}

func (s *companySelector) addCandidate(candidate fieldCandidate, isInformal bool) {
	if s.best.replaceIfBetter(candidate) {
		s.isBestInformal = isInformal
	}
}

// extractCompany returns the best candidate for the operator's company name.
// A name without a label or lead-in is accepted only if isNotice is set.
func extractCompany(page pageFacts, isNotice bool) fieldCandidate {
	var selector companySelector
	for index, segment := range page.segments.filterOperatorSegments() {
		if selector.best.value != "" && selector.best.penalty <= segment.penalty && !selector.isBestInformal {
			continue
		}

		hasLeadIn := selector.addLabeledNames(page, index, isNotice)
		if !isNotice && !hasLeadIn {
			continue
		}

		name, penalty := extractUnlabeledName(page, index, hasLeadIn)
		candidate := newCompanyCandidate(name, "", segment.penalty+penalty)
		selector.addCandidate(candidate, false)

		if name != "" && page.confirmsName(index, name) {
			selector.confirmed.replaceIfBetter(candidate)
		}
	}

	if name := findTradeName(page.segments, page.address); name != "" {
		selector.addCandidate(newCompanyCandidate(name, "", page.address.penalty+3), true)
	}

	selector.addCandidate(findNameInDetailsLine(page), true)
	selector.addCandidate(findNameBesideOwner(page), true)

	if selector.isBestInformal && selector.confirmed.value != "" {
		return selector.confirmed
	}

	if selector.best.value == "" && isNotice {
		return findNameInTitle(page)
	}

	return selector.best
}

// addLabeledNames adds the names that a label or lead-in introduces in the segment at index,
// and reports whether the segment has a lead-in of the operator.
func (s *companySelector) addLabeledNames(page pageFacts, index int, isNotice bool) (hasLeadIn bool) {
	segment := page.segments[index]
	isNearDetails := page.isNearDetails(index, maxSectionSegments)

	for match := range nameLabels.FindAll(segment.text) {
		hasLeadIn = hasLeadIn || match.Label == genericNameLeadIn

		// In the boilerplate or far from the details, "Company" on its own line is a menu heading.
		isHeading := isOnlyPhrase(nameLabels, segment.text) && !strings.HasSuffix(segment.text, ":")
		if isHeading && (!isNearDetails || segment.penalty >= penaltyBoilerplate) {
			continue
		}

		name, penalty := extractLabeledName(page.segments, index, match)
		if name == "" && match.Label == genericNameLeadIn {
			name = findTradeNameBefore(segment.text, match.Start)
			penalty = 3
		}

		// Far from the details, "Name:" belongs to a form, and "provided by" to a cookie.
		isInformal := penalty > 0 && match.Label != companyNameLabel
		isConfirmed := isNearDetails || match.Label == tradeNameLabel || page.isNamedAfterDomain(name)

		if name == "" || penalty > 0 && !isNotice || isInformal && !isConfirmed {
			continue
		}

		if match.Label == companyNameLabel && penalty > 0 && page.canBeOwnerName(index, name) {
			continue
		}

		label := segment.text[match.Start:match.End]
		s.addCandidate(newCompanyCandidate(name, label, segment.penalty+penalty), isInformal)
	}

	return hasLeadIn
}

// newCompanyCandidate returns a candidate for name, or an empty candidate if name is implausible.
func newCompanyCandidate(name, label string, penalty int) fieldCandidate {
	const minNameBytes = 2
	const maxNameRunes = 140

	if len(name) < minNameBytes || countRunes(name) > maxNameRunes || !strings.ContainsFunc(name, unicode.IsLetter) {
		return fieldCandidate{}
	}

	if isPlaceholder(name) || isContractParty(name) || careOfPattern().MatchString(name) {
		return fieldCandidate{}
	}

	return fieldCandidate{value: name, evidence: label + " " + name, penalty: penalty}
}

var contractParties = loadPhrases("contract party", "operator label", "company name label")

// isContractParty reports whether name is only a defined term such as "the Seller", with or without an article.
func isContractParty(name string) bool {
	const maxArticleRunes = 2

	match, ok := contractParties.findLast(name)
	if !ok || keepAlphanumeric(name[match.End:]) != "" {
		return false
	}

	article := strings.ToLower(keepAlphanumeric(name[:match.Start]))
	isAcronym := countRunes(article) > 1 && strings.HasPrefix(name, strings.ToUpper(article)) && name != strings.ToUpper(name)

	return determiners.contains(article) || countRunes(article) <= maxArticleRunes && !isAcronym
}

// findNameInTitle returns the name with a legal form in the document title if the domain confirms it, or an empty candidate.
func findNameInTitle(page pageFacts) fieldCandidate {
	name := findNameWithLegalForm(takePrefix(page.title, maxNameSearchBytes))
	if name == "" || !page.isNamedAfterDomain(name) {
		return fieldCandidate{}
	}

	return newCompanyCandidate(name, "", 0)
}

// extractUnlabeledName returns the name with a legal form in the segment at index, or "", and the penalty for its context.
func extractUnlabeledName(page pageFacts, index int, hasLeadIn bool) (name string, penalty int) {
	segments := page.segments
	address := page.address
	text := segments[index].text

	name = findNameWithLegalForm(takePrefix(text, maxNameSearchBytes))
	if name == "" {
		return "", 0
	}

	isInAddressBlock := address.value != "" && index >= address.streetSegmentIndex-maxSegmentsAboveStreet && index <= address.segmentIndex
	isMostlyName := len(text) < len(name)+30 && !strings.HasSuffix(name, " Spa")

	switch {
	case segments[index].penalty >= penaltyBoilerplate && page.isCompleteNotice && !page.confirmsName(index, name):
		return "", 0 // if the notice names no company, the one in the footer is probably the theme's vendor
	case hasLeadingPhrase(personRoles, text) && !strings.HasPrefix(text, name):
		return name, 4 // a general partner that represents the company
	case isInAddressBlock || hasLeadIn || page.isLineOfNumber(index):
		return joinWrappedName(segments, index, name), 0
	case segments[index].penalty >= penaltyBoilerplate && strings.Contains(text, ": "+name) && !page.confirmsName(index, name):
		return "", 0 // an unknown label in the footer is probably a credit
	case isMostlyName || registerLabels.HasMatch(text) || vatLabels.HasMatch(text):
		return name, 2
	case page.isNamedAfterDomain(name):
		return name, 2
	case strings.Contains(text, "©") || hasDefinedTerm(text, name):
		return name, 4
	default:
		return "", 0
	}
}

// hasDefinedTerm reports whether text introduces a short name after name, as a contract does for its parties.
func hasDefinedTerm(text, name string) bool {
	_, after, _ := strings.Cut(text, name)
	return hasLeadingPhrase(definedTermLeadIns, strings.TrimLeft(after, " .,('"+quotationMarks))
}

// extractLabeledName returns the name after the label match in the segment at index, or "".
// The penalty is 0 for a name with a legal form, and positive for any other name.
func extractLabeledName(segments segmentList, index int, match phrase.Match[nameLabelKind]) (name string, penalty int) {
	line := segments[index].text
	rest := strings.TrimSpace(segments.getTextAfterLabel(index, match.End))
	isInProse := match.Label == companyNameLeadIn || match.Label == genericNameLeadIn
	isOnOwnLine := match.End >= len(line)-1 && match.Start == 0

	isField := isOnOwnLine || strings.HasPrefix(rest, ":") && !hasTrailingWord(line[:match.Start])
	if !isInProse && !isField || isStartOfNamePrefix(line, match.Start, match.End) {
		return "", 0
	}

	rest = strings.TrimLeft(rest, " :")
	if hasLeadingPhrase(nameLabels, rest) && !hasLeadingPhrase(businessWords, rest) {
		return "", 0
	}

	legalName := findNameWithLegalForm(rest)
	if legalName != "" && strings.Contains(takePrefix(rest, len(legalName)+12), legalName) {
		return legalName, 0
	}

	rest = strings.TrimLeft(rest, quotationMarks+" ")
	name = truncateAtNameEnd(rest)

	if isInProse || isOnOwnLine {
		name = extractCapitalizedPrefix(name)
	}

	name = cmp.Or(cutOwnerName(name), name)
	if isPersonName(name) && match.Label == companyNameLeadIn {
		name = cutFinalPersonName(name)
	}

	if isPersonName(name) || !canBeName(name) || hasSoleTraderName(name) || isSentence(name) {
		return "", 0
	}

	isGenericLabel := match.Label == genericNameLabel || match.Label == genericNameLeadIn
	if isGenericLabel && (segments.canBePersonName(name) || isOnOwnLine && name != rest) {
		return "", 0
	}

	if match.Label == companyNameLeadIn && !roleKeywords.HasMatch(takeSuffix(line[:match.Start], 40)) {
		return name, 3
	}

	return name, 1
}

// isSentence reports whether text has too many lowercase words to be a name.
func isSentence(text string) bool {
	const maxLowerCaseWords = 3

	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return isCapitalized(word) || nameConnectors.contains(word) })

	return len(words) > maxLowerCaseWords
}

// hasTrailingWord reports whether text ends with a word, as opposed to a list marker or the end of a sentence.
func hasTrailingWord(text string) bool {
	words := strings.Fields(takeSuffix(text, 20))
	if len(words) == 0 {
		return false
	}

	lastWord := words[len(words)-1]
	return strings.Trim(lastWord, "0123456789.-–•·|*)") != "" && !strings.HasSuffix(lastWord, ".")
}

// genericNamePrefixPattern matches a name that states only the type of company.
var genericNamePrefixPattern = compileLazily(`^(?:\pL+(?:beratungs?|gesellschaft)|Handels|Vertriebs|Verwaltungs)[ -](?:GmbH|mbH|AG|UG)\b|^(?:GmbH|UG|Gesellschaft für)[ (]`)

// joinWrappedName prepends the previous segment to name if the name wraps over two lines.
func joinWrappedName(segments segmentList, index int, name string) string {
	if name != segments[index].text {
		return name
	}

	previousLine := segments.getNeighborText(index, -1)
	isContinuation := genericNamePrefixPattern().MatchString(name) ||
		strings.HasSuffix(previousLine, " und") || strings.HasSuffix(previousLine, " &") || strings.HasSuffix(previousLine, " für")
	if !isContinuation || !isOnlyName(previousLine) || !canBeName(previousLine) || isPersonName(previousLine) {
		return name
	}

	if segments[index-1].headingLevel != segments[index].headingLevel || hasLegalFormWord(previousLine) {
		return name
	}

	return previousLine + " " + name
}
