package legalnotice

import (
	"strings"

	"github.com/nyaruka/phonenumbers"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

var (
	directLineLabels  = loadPhrases("direct line label")
	switchboardLabels = loadPhrases("switchboard label")
)

// buildPhoneKey returns the same key for a number with and without its country and area codes.
func buildPhoneKey(number string) string {
	return takeSuffix(extractDigits(number), minPhoneDigits)
}

// markPersonalNumbers records mobile numbers, direct lines and numbers near a personal name as personal.
func (s *SiteAnalyzer) markPersonalNumbers(page *analyzedPage) {
	const maxPhoneLabelBytes = 30

	numberCount := 0
	for index, segment := range page.segments {
		if !canContainPhone(segment.text) {
			continue
		}

		text := normalizePhoneNumbers(segment.text)
		previousEnd := 0
		for _, span := range phoneNumberPattern().FindAllStringIndex(text, -1) {
			rawNumber := text[span[0]:span[1]]
			before := text[previousEnd:span[0]]

			if span[0] == 0 {
				before = page.segments.getNeighborText(index, -1)
			}

			label := takeSuffix(before, maxPhoneLabelBytes)
			if trailingLabel := findTrailingPhoneLabel(text[span[1]:]); trailingLabel != "" {
				label += " " + trailingLabel
			}

			previousEnd = span[1]
			numberCount++
			if numberCount > maxNumbersPerPage || s.isPersonalNumber(page, index, rawNumber, label) {
				s.personalKeys[buildPhoneKey(rawNumber)] = true
			}
		}
	}
}

// findTrailingPhoneLabel returns the label at the start of textAfter, the text that follows a phone number, or "".
func findTrailingPhoneLabel(textAfter string) string {
	text := strings.TrimSpace(takePrefix(textAfter, 40))
	if strings.HasPrefix(text, "(") || hasLeadingPhrase(directLineLabels, text) && !textnorm.HasDigit(takeSuffix(text, len(text)/2)) {
		return takePrefix(text, 15)
	}

	return ""
}

func (s *SiteAnalyzer) isPersonalNumber(page *analyzedPage, index int, rawNumber, label string) bool {
	if isMobile(formatE164(rawNumber, page.country, true)) {
		return true
	}

	isSwitchboard := switchboardLabels.HasMatch(label) || strings.HasSuffix(strings.ReplaceAll(rawNumber, " ", ""), "-0")
	return !isSwitchboard && (directLineLabels.HasMatch(label) || s.isNearPersonName(page, index))
}

// isNearPersonName reports whether the segment at index belongs to a person.
// It scans backward as far as the company name or a heading.
func (s *SiteAnalyzer) isNearPersonName(page *analyzedPage, index int) bool {
	const maxDistance = 5

	for distance := 0; distance <= maxDistance; distance++ {
		if distance > 0 && page.segments.getNeighborText(index, -distance) == "" {
			break
		}

		segment := page.segments[index-distance]
		if s.PersonDetector.isPersonLine(segment.text) {
			previousLine := page.segments.getNeighborText(index-distance, -1)
			isRepresentative := hasLeadingPhrase(representativeTitles, segment.text) || hasLeadingPhrase(representativeTitles, previousLine)

			return distance == 0 || !isRepresentative || !s.hasBusinessEmailNear(page.segments, index)
		}

		if segment.headingLevel > 0 || s.hasCompanyName(page, segment.text) {
			break
		}
	}

	return s.hasPersonalEmailNear(page.segments, index)
}

// findNearbyEmail returns the first email address in the segment at index or the two after it, or "".
func findNearbyEmail(segments segmentList, index int) string {
	text := takePrefix(segments[index].text, 400) + "\n" +
		takePrefix(segments.getNeighborText(index, 1), 200) + "\n" +
		takePrefix(segments.getNeighborText(index, 2), 200)

	return emailPattern().FindString(normalizeEmails(text))
}

func (s *SiteAnalyzer) hasBusinessEmailNear(segments segmentList, index int) bool {
	return s.IsBusinessEmail(findNearbyEmail(segments, index))
}

func (s *SiteAnalyzer) hasPersonalEmailNear(segments segmentList, index int) bool {
	email := findNearbyEmail(segments, index)
	return email != "" && !s.IsBusinessEmail(email) && s.PersonDetector.HasPersonNameInIdentifier(email)
}

func isMobile(e164 string) bool {
	number, err := phonenumbers.Parse(e164, "")
	return err == nil && phonenumbers.GetNumberType(number) == phonenumbers.MOBILE
}

// NormalizeBusinessPhone returns rawNumber in E.164 format, or "" if it is mobile, personal or invalid.
func (s *SiteAnalyzer) NormalizeBusinessPhone(rawNumber string) string {
	number := formatE164(rawNumber, s.country, true)
	if s.isSoleTrader || isMobile(number) || s.personalKeys[buildPhoneKey(number)] {
		return ""
	}

	return number
}
