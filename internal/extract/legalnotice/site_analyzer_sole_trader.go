package legalnotice

import (
	"slices"
	"strings"
)

var soleTraderPhrases = loadPhrases("sole trader")

var shareCapitalPhrases = loadPhrases("share capital")

// indicatesSoleTrader reports whether page shows that a person operates the site. A trade name makes no difference,
// because nothing tells business premises from a home.
func (s *SiteAnalyzer) indicatesSoleTrader(page *analyzedPage) bool {
	if len(s.PersonDetector.companyNames) > 0 || slices.ContainsFunc(s.pages, (*analyzedPage).isOperatorIncorporated) {
		return false
	}

	if hasUnincorporatedForm(page.company.value) {
		return true
	}

	if !page.isNotice && page.postalAddress.value == "" {
		return false
	}

	return slices.ContainsFunc(page.segments, func(segment textSegment) bool {
		return soleTraderPhrases.HasMatch(segment.text) || page.isNotice && s.PersonDetector.isPersonLine(segment.text)
	})
}

// isOperatorIncorporated detects the corporations whose name does not end in their legal form.
func (p *analyzedPage) isOperatorIncorporated() bool {
	if hasLegalFormPrefix(p.company.value) {
		return true
	}

	if p.postalAddress.street == "" {
		return false
	}

	// A statement elsewhere on the page may describe the hosting provider.
	streetIndex := p.postalAddress.streetSegmentIndex
	addressBlock := p.segments[max(0, streetIndex-maxSegmentsAboveStreet) : streetIndex+1]

	return slices.ContainsFunc(addressBlock, func(segment textSegment) bool { return shareCapitalPhrases.HasMatch(segment.text) })
}

// HasPersonalStreet reports whether text contains the street and house number of a personal address on any page.
func (s *SiteAnalyzer) HasPersonalStreet(text string) bool {
	return slices.ContainsFunc(s.pages, func(page *analyzedPage) bool {
		address := page.postalAddress
		street := FoldAlphanumeric(address.street)

		return street != "" && strings.Contains(FoldAlphanumeric(text), street) && !s.IsBusinessAddress(address.value)
	})
}
