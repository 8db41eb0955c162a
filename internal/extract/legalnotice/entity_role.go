package legalnotice

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// entityRole is the role of the entity that a segment describes.
type entityRole uint8

const (
	roleOperator   entityRole = iota
	roleAuthority             // an authority, arbitration board or bank, whose VAT ID and register entry are never listed
	roleThirdParty            // a host, agency, payment provider, carrier, insurer, mediator or data-protection officer
)

const (
	maxSectionSegments = 10  // maximum number of segments in an address block
	minProseBytes      = 160 // minimum length of a line that is a sentence rather than a field
)

// roleTracker is the state machine that tracks which entity the current segment describes.
type roleTracker struct {
	site                   string
	role                   entityRole
	isPersonSection        bool
	isAfterOperatorKeyword bool // a label or lead-in introduced the operator
	isOtherCompany         bool // only its name introduced the current third party
	hasSeenAddress         bool // the current entity's postal address has started
	headingLevel           int  // of the heading that introduced the entity
	distanceFromKeyword    int  // segments since the entity was introduced
	remainingSegments      int  // maximum number of further segments that belong to the entity

	companies              companyTracker
	hasSeenOperatorAddress bool // the operator's postal address has occurred
	isInPrivacySection     bool // a privacy policy follows that address; "provider" and "operator" now refer to third parties
	isActivityLine         bool // the current line states the operator's business activity
}

// assignRoles returns segments with their roles set. A segment in which the role changes is split.
func assignRoles(segments segmentList, site string) segmentList {
	assigned := make(segmentList, 0, len(segments))
	tracker := roleTracker{site: site}
	for index, segment := range segments {
		if index > 0 && segment.penalty != segments[index-1].penalty || tracker.isSectionEnd(segment) {
			tracker.switchRole(roleOperator)
		}

		if segment.isTitle() || segment.penalty >= penaltyBoilerplate {
			tracker.isInPrivacySection = false
			tracker.companies = companyTracker{}
		} else if tracker.hasSeenOperatorAddress && isPrivacyHeading(segment) {
			tracker.isInPrivacySection = true
		}

		tracker.isActivityLine = hasLeadingPhrase(businessActivityLabels, segment.text) ||
			index > 0 && isOnlyPhrase(businessActivityLabels, takePrefix(segments[index-1].text, maxLabelBytes))
		tracker.detectOtherCompany(segment)
		assigned = tracker.splitByRole(assigned, segment)
		tracker.remainingSegments--
	}

	return assigned
}

// detectOtherCompany starts a third party's section if segment names another company than the operator.
// A keyword in the segment can still assign it to the operator.
func (t *roleTracker) detectOtherCompany(segment textSegment) {
	if t.role != roleOperator || t.isPersonSection {
		return
	}

	// After a keyword, a name is the keyword's entity.
	text := segment.text
	if match, ok := roleKeywords.FindFirst(text); ok && match.Label >= keywordThirdPartyLabel {
		text = text[:match.Start]
	}

	followsOperatorKeyword := t.isAfterOperatorKeyword && t.distanceFromKeyword == 0
	if t.companies.namesOtherCompany(text) && !followsOperatorKeyword {
		t.switchRole(roleThirdParty)
		t.isOtherCompany = true
	}
}

func isPrivacyHeading(segment textSegment) bool {
	return (segment.headingLevel > 0 || len(segment.text) < 40) && privacyHeadings.HasMatch(segment.text)
}

// switchRole starts a section with the given role, and resets the state of the previous section.
func (t *roleTracker) switchRole(role entityRole) {
	*t = roleTracker{
		site:                   t.site,
		companies:              t.companies,
		role:                   role,
		remainingSegments:      maxSectionSegments,
		hasSeenOperatorAddress: t.hasSeenOperatorAddress,
		isInPrivacySection:     t.isInPrivacySection,
		isActivityLine:         t.isActivityLine,
	}
}

func (t *roleTracker) isSectionEnd(segment textSegment) bool {
	if t.remainingSegments <= 0 || segment.headingLevel > 0 && t.distanceFromKeyword > 0 && !t.isSubheading(segment) {
		return true
	}

	// Without an address, as in "Bank: Nord AG", the other company's section is one line.
	if t.isOtherCompany && !t.hasSeenAddress {
		return !hasPostalCodeAndTown(segment.text) && !isStreetLine(segment.text) && !hasLeadingPhrase(addressLabels, segment.text)
	}

	if t.role == roleAuthority && hasLeadingPhrase(registeredOfficeLabels, segment.text) {
		return true
	}

	// The fields below an authority or person without an address, as in "Aufsichtsbehörde: Magistrat Linz", are the operator's.
	isNameOnly := (t.role == roleAuthority || t.isPersonSection) && t.distanceFromKeyword > 0 && !t.hasSeenAddress &&
		!canContainAddress(segment.text)
	if !isNameOnly {
		return false
	}

	return phoneLabels.HasMatch(segment.text) || registerLabels.HasMatch(segment.text) || hasLeadingPhrase(emailLabels, segment.text)
}

var (
	registeredOfficeLabels = loadPhrases("registered office label")
	businessActivityLabels = loadPhrases("business activity label")
	privacyHeadings        = loadPhrases("privacy heading")
	providerWords          = loadPhrases("provider")
	hostingLabels          = loadPhrases("hosting label")
)

// isOperatorActivity distinguishes "Design und Entwicklung" as the operator's service from a credit to an agency.
// A credit has a colon, is a heading, or follows the operator's address.
func (t *roleTracker) isOperatorActivity(segment textSegment) bool {
	prefix := takePrefix(segment.text, maxLabelBytes)
	if t.isActivityLine || foundingDatePattern().MatchString(prefix) {
		return true
	}

	if t.role != roleOperator || t.hasSeenOperatorAddress || segment.headingLevel > 0 || strings.Contains(segment.text, ":") {
		return false
	}

	unnumberedText := strings.TrimLeft(segment.text, "0123456789. ")
	return !isOnlyPhrase(roleKeywords, prefix) && !hasLeadingPhrase(hostingLabels, unnumberedText)
}

// isSubheading reports whether segment is a subheading of the heading that introduced the current entity.
func (t *roleTracker) isSubheading(segment textSegment) bool {
	return t.headingLevel > 1 && segment.headingLevel > t.headingLevel
}

var foundingDatePattern = compileLazily(`(?i)création ?: [\d/.]+$`)

func canContainAddress(text string) bool {
	return hasPostalCodeAndTown(text) || textnorm.HasDigit(text) && (isStreetLine(text) || hasLeadingPhrase(addressLabels, text))
}

// splitByRole splits segment at each role change, appends the parts to assigned and returns the extended list.
func (t *roleTracker) splitByRole(assigned segmentList, segment textSegment) segmentList {
	text := segment.text
	start := 0
	hasKeyword := false

	appendPart := func(end int) {
		part := segment
		part.text = strings.TrimSpace(text[start:end])
		part.role = t.role

		if t.isPersonSection {
			part.penalty += penaltyPersonSection
		}

		start = end
		if part.text != "" {
			assigned = append(assigned, part)
		}
	}

	for match := range roleKeywords.FindAll(text) {
		nextRole, ok := t.resolveKeywordRole(match, segment)
		if !ok {
			continue
		}

		// The first words of a line belong to the label that follows them.
		startsPart := match.Label == keywordThirdPartyLeadIn || match.Label == keywordThirdPartyName || match.Start > 40
		if startsPart && (nextRole != t.role || t.isPersonSection) {
			appendPart(match.Start)
		}

		if nextRole == roleOperator || nextRole != t.role || segment.headingLevel > 0 {
			t.switchRole(nextRole)
			t.headingLevel = segment.headingLevel
		}

		t.remainingSegments = maxSectionSegments
		t.isPersonSection = match.Label == keywordPersonLabel
		t.isAfterOperatorKeyword = match.Label == keywordOperatorLabel || match.Label == keywordOperatorLeadIn
		t.isOtherCompany = t.isOtherCompany && match.Label != keywordThirdPartyLabel
		hasKeyword = true
	}

	appendPart(len(text))
	t.advanceSection(text, hasKeyword)

	return assigned
}

// advanceSection updates the state of the current section after a line with the given text.
func (t *roleTracker) advanceSection(text string, hasKeyword bool) {
	if !t.hasSeenAddress && (t.role != roleOperator || t.isPersonSection) {
		t.hasSeenAddress = canContainAddress(text)
	}

	if !t.hasSeenOperatorAddress && t.role == roleOperator {
		t.hasSeenOperatorAddress = hasPostalCodeAndTown(text)
	}

	isIntroduction := strings.HasSuffix(text, ":") || hasKeyword && countRunes(text) < 50 && !strings.Contains(text, ":")
	if isIntroduction {
		return
	}

	switch {
	case hasKeyword && len(text) > minProseBytes && !textnorm.HasDigit(takeSuffix(text, 80)), t.isOtherCompany && len(text) > maxShortLineBytes:
		t.remainingSegments = 0
	case textnorm.HasDigit(text):
		t.distanceFromKeyword += 2
	default:
		t.distanceFromKeyword++
	}
}
