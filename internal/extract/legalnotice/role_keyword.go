package legalnotice

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

// keywordKind classifies a phrase that changes the current entity role.
type keywordKind uint8

const (
	keywordOperatorLabel keywordKind = iota
	keywordOperatorLeadIn
	keywordOperatorSection // counts only on its own line, because other entities also have a contact and a VAT ID
	keywordPersonLabel
	keywordAuthorityLabel
	keywordAuthorityName
	keywordThirdPartyLabel
	keywordThirdPartyLeadIn
	keywordThirdPartyName
)

var roleKeywords = loadLabeledPhrases(map[keywordKind][]string{
	keywordOperatorLabel:    {"operator label"},
	keywordOperatorLeadIn:   {"operator lead-in"},
	keywordOperatorSection:  {"operator section", "notice title"},
	keywordPersonLabel:      {"responsible person label"},
	keywordAuthorityLabel:   {"authority label"},
	keywordAuthorityName:    {"authority name"},
	keywordThirdPartyLabel:  {"third party label"},
	keywordThirdPartyLeadIn: {"third party lead-in"},
	keywordThirdPartyName:   {"third party name"},
})

// resolveKeywordRole returns the role that the keyword match introduces, and whether it applies in this context.
func (t *roleTracker) resolveKeywordRole(match phrase.Match[keywordKind], segment textSegment) (entityRole, bool) {
	text := segment.text
	word := strings.ToLower(text[match.Start:match.End])

	if isInsideEmailOrURL(text, match.Start, match.End) {
		return t.role, false
	}

	if t.isInPrivacySection && providerWords.HasMatch(word) {
		return roleThirdParty, true
	}

	switch match.Label {
	case keywordOperatorLeadIn:
		// "Hosted on servers operated by X" still describes the host.
		followsThirdPartyKeyword := t.role == roleThirdParty && t.remainingSegments >= maxSectionSegments
		return roleOperator, !followsThirdPartyKeyword || strings.Contains(takeSuffix(text[:match.Start], 120), ". ")
	case keywordOperatorLabel:
		isThirdPartyProvider := t.role != roleOperator && t.distanceFromKeyword == 0 && providerWords.HasMatch(word)
		return roleOperator, isLabel(text, match) && !isThirdPartyProvider
	case keywordOperatorSection:
		return roleOperator, t.isOperatorSectionHeading(match, segment)
	case keywordPersonLabel:
		return roleOperator, isLabel(text, match)
	case keywordAuthorityLabel:
		return roleAuthority, isLabel(text, match)
	case keywordAuthorityName:
		return roleAuthority, true
	case keywordThirdPartyLabel:
		return roleThirdParty, isLabel(text, match) && !t.isOperatorActivity(segment)
	case keywordThirdPartyName:
		brand, _, _ := strings.Cut(word, " ")
		return roleThirdParty, !strings.HasPrefix(t.site, brand+".")
	default:
		return roleThirdParty, !isCoordinatedWithOperator(takePrefix(text[match.End:], maxLabelBytes))
	}
}

var conjunctions = loadWords("conjunction")

// isCoordinatedWithOperator reports whether after, the text after a verb such as "hosted", continues a list of verbs
// that ends with the operator's lead-in, as in "hosted, edited and operated by".
func isCoordinatedWithOperator(after string) bool {
	match, ok := roleKeywords.FindFirst(after)
	if !ok || match.Label != keywordOperatorLeadIn {
		return false
	}

	words := strings.Fields(after[:match.Start])
	if len(words) == 0 {
		return true
	}

	return len(words) <= 3 && (words[0] == "," || conjunctions.contains(words[0]))
}

func (t *roleTracker) isOperatorSectionHeading(match phrase.Match[keywordKind], segment textSegment) bool {
	isHeading := match.Start < 5 && countRunes(segment.text) < 60 && !strings.ContainsAny(strings.TrimSuffix(segment.text, ":"), ":@")
	if !isHeading {
		return false
	}

	return t.role == roleOperator || t.distanceFromKeyword > 0 && !t.isSubheading(segment) || noticeTitles.HasMatch(segment.text)
}

func isInsideEmailOrURL(text string, start, end int) bool {
	followsDelimiter := start > 1 && strings.IndexByte("@/_", text[start-1]) >= 0 && text[start-2] != ' '
	return followsDelimiter || strings.HasPrefix(text[end:], "@")
}

var labelFillers = loadPhrases("label filler")

// isLabel distinguishes "Webdesign: X" and the heading "Konzept und Design" from the company "Nord Design" and from prose.
func isLabel(text string, match phrase.Match[keywordKind]) bool {
	before := takeSuffix(text[:match.Start], 60)
	rest := takePrefix(text[match.End:], 70)

	label, _, hasColon := strings.Cut(rest, ":")
	if hasColon && !strings.ContainsAny(label, ",;|") && !hasLegalFormWord(label) && !phoneLabels.HasMatch(label) {
		return match.Start < 50 || len(label) < 3 || len(text) < minProseBytes
	}

	if countRunes(text) > 70 || hasLegalFormWord(text) && !strings.HasPrefix(rest, " -") && !strings.HasPrefix(rest, " –") {
		return false
	}

	isStandalone := strings.Trim(before, "0123456789.)-– §") == "" && (!strings.HasPrefix(rest, " ") || !isCapitalized(rest[1:]))
	return isStandalone || labelFillers.HasMatch(before) || labelFillers.HasMatch(rest)
}
