package legalnotice

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
)

var (
	// businessIDLabels name Germany's Wirtschafts-Identifikationsnummer, which has the format and checksum of a VAT ID.
	businessIDLabels = loadPhrases("business id label")
	// suffixedBusinessIDPattern matches a business ID with the suffix for its economic activity, which no VAT ID has.
	suffixedBusinessIDPattern = compileLazily(`\b(?:(?i:DE)[ :.-]{0,3})?\d(?:[ .]?\d){8} ?[-–/ ] ?000\d\d\b`)
)

func removeSuffixedBusinessIDs(text string) string {
	if !strings.Contains(text, "000") {
		return text
	}

	return suffixedBusinessIDPattern().ReplaceAllString(text, "")
}

// isLabeledAsBusinessID reports whether the nearest label of id, which is in the segment at index, is that of a business ID.
func (l segmentList) isLabeledAsBusinessID(index int, id, rawID string) bool {
	if vat.ParseCountry(id) != "DE" {
		return false
	}

	before, after, _ := strings.Cut(l[index].text, rawID)
	if match, ok := businessIDLabels.FindFirst(after); ok && strings.TrimSpace(after[:match.Start]) == "(" {
		return true
	}

	if !vatLabels.HasMatch(before) {
		before = l.getNeighborText(index, -1)
	}

	isBusinessID := false
	for match := range vatLabels.FindAll(before) {
		isBusinessID = businessIDLabels.HasMatch(before[match.Start:match.End])
	}

	return isBusinessID
}
