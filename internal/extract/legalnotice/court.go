package legalnotice

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

type courtLabelKind uint8

const (
	registerCourtLabel courtLabelKind = iota
	genericCourtLabel                 // may also denote the venue of jurisdiction, so it must be near the register entry
)

var (
	courtLabels = loadLabeledPhrases(map[courtLabelKind][]string{
		registerCourtLabel: {"register court label"},
		genericCourtLabel:  {"court label"},
	})
	namedCourtLabels = loadSharedPhrases(func(add addPhrasesFunc[*labeledFormat]) {
		for _, country := range loadCountries() {
			for _, format := range country.Courts {
				add(format, format.Labels...)
			}
		}
	})
	courtFillers = loadPhrases("court filler")
	// ambiguousBritishLabels precede a street or a country in jurisdictions where no court keeps the register.
	ambiguousBritishLabels = loadPhrases("ambiguous court label")
	townBeforeLabelPattern = compileLazily(`(\p{Lu}[\pL-]+) (?i:local|district) (?i:court)|(?:^|[:,] )(\p{Lu}[\pL-]+),? HR[AB]\b`)
	// Berlin's register is kept by the court of one of its districts.
	charlottenburgPattern = compileLazily(`(?i)^(?:Berlin[ (/,–-]+)?Charlottenburg`)
	frankfurtOderPattern  = compileLazily(`^Frankfurt ?[(/] ?Oder`)
	townAfterSIRENPattern = compileLazily(`^\D{0,4}\d{3} ?\d{3} ?\d{3}[ (]+(\p{Lu}[\pL-]+)\)?\.?$`)
	townAfterEntryPattern = compileLazily(`HR[AB](?:[ :]*\d+(?: B\b)?[ ,(]+(.*)|:? (\p{Lu}\p{Ll}[\pL-]+),? (?:Nr\.? )?\d)`)
)

// weakCourtPenalty applies to a town that is not labeled as a register court.
const weakCourtPenalty = 4

// extractRegisterCourt returns the town or the name of the court or chamber that keeps the register.
func extractRegisterCourt(segments segmentList, entry registerEntry) fieldCandidate {
	var best fieldCandidate
	for index, segment := range segments.filterOperatorSegments(roleAuthority) {
		for match := range courtLabels.FindAll(segment.text) {
			if match.Start > 40 && segment.text[match.End:] == "." {
				continue // the match ends a sentence, so it does not label the next line
			}

			best.replaceIfBetter(buildCourtCandidate(segments, index, match, entry))
		}

		best.replaceIfBetter(findNamedCourt(segments, index, entry))

		if entry.isNear(index) && entry.country != "FR" && entry.canHaveCourtTown() {
			town := findTownNearRegisterEntry(takePrefix(segment.text, 400))
			best.replaceIfBetter(fieldCandidate{
				value:    town,
				evidence: town + " " + entry.value,
				penalty:  segment.penalty + weakCourtPenalty,
			})
		}
	}

	return best
}

// canHaveCourtTown reports whether the entry's country is unknown or identifies its registers by their towns.
func (e registerEntry) canHaveCourtTown() bool {
	return e.country == "" || lookupCountry(e.country).HasRegisterCourt
}

// findNamedCourt returns the court in the segment at index if it has a format of countryData.Courts.
// Far from the register entry, a court that is not said to keep a register is the venue of jurisdiction.
func findNamedCourt(segments segmentList, index int, entry registerEntry) fieldCandidate {
	const maxDistance = 5

	text := segments[index].text
	for match := range namedCourtLabels.FindAll(text) {
		isNearEntry := entry.value != "" && entry.computeDistance(index) <= maxDistance
		if !isNearEntry && !registerWords.HasMatch(text) {
			break
		}

		format := (*match.Label)[0]
		groups := format.Pattern.findGroups(takePrefix(text[match.End:], 160))
		if groups == nil {
			groups = format.PrecedingPattern.findGroups(takeSuffix(text[:match.Start], 60))
		}

		if groups != nil {
			name := format.expandTemplate(groups[1:])
			return fieldCandidate{value: name, evidence: name, penalty: segments[index].penalty}
		}
	}

	return fieldCandidate{}
}

var registerWords = loadPhrases("register word")

// buildCourtCandidate returns the court that follows the label match in the segment at index. Its value may be empty.
func buildCourtCandidate(segments segmentList, index int, match phrase.Match[courtLabelKind], entry registerEntry) fieldCandidate {
	segment := segments[index]
	label := segment.text[match.Start:match.End]
	after := segments.getTextAfterLabel(index, match.End)
	isAmbiguousLabel := entry.country == "" && isOnlyPhrase(ambiguousBritishLabels, label) || !entry.canHaveCourtTown()

	// A general partner has its own court, so the court nearest to the entry wins.
	candidate := fieldCandidate{penalty: segment.penalty + min(entry.computeDistance(index), maxRegisterEntryDistance)}

	switch {
	case match.Label == registerCourtLabel:
		candidate.value = parseCourtTown(townAfterSIRENPattern().ReplaceAllString(after, "$1"))
	case match.Label == genericCourtLabel && entry.isNear(index) && !isAmbiguousLabel && !isLegalFormAG(segment.text, match):
		candidate.value = parseCourtTown(after)
		candidate.penalty++

		if hasLeadingPhrase(countryNames, candidate.value) {
			return fieldCandidate{}
		}

		if strings.EqualFold(label, "gerichtsstand") {
			candidate.penalty = segment.penalty + weakCourtPenalty
		}
	case strings.HasPrefix(label, "Amtsgericht"):
		if entry.value != "" && match.Start == 0 || registerLabels.HasMatch(takeSuffix(segment.text[:match.Start], 40)) {
			candidate.value = parseCourtTown(after)
			candidate.penalty = segment.penalty + weakCourtPenalty
		}
	}

	candidate.evidence = label + " " + candidate.value
	return candidate
}

// isLegalFormAG distinguishes the legal form in "Muster AG" from the court in "HRB 1, AG Köln".
func isLegalFormAG(text string, match phrase.Match[courtLabelKind]) bool {
	words := strings.Fields(takeSuffix(text[:match.Start], 40))
	if text[match.Start:match.End] != "AG" || len(words) == 0 {
		return false
	}

	previousWord := words[len(words)-1]
	if len(previousWord) <= 1 || strings.ContainsAny(previousWord, ":,") {
		return false
	}

	return isCapitalized(previousWord) && !courtLabels.HasMatch(previousWord)
}

// parseCourtTown returns the town at the start of text. It skips further labels, as in "Registergericht: Amtsgericht Köln".
func parseCourtTown(text string) string {
	for {
		text = strings.TrimLeft(text, " :.,()/–-")
		if filler, ok := courtFillers.FindFirst(text); ok && filler.Start == 0 && strings.ContainsAny(takePrefix(text[filler.End:], 1), " '") {
			text = text[filler.End+1:]
			continue
		}

		match, ok := courtLabels.FindFirst(text)
		switch {
		case ok && match.Start == 0:
			text = text[match.End:]
		case charlottenburgPattern().MatchString(text):
			return "Charlottenburg"
		case frankfurtOderPattern().MatchString(text):
			return "Frankfurt (Oder)"
		case hasLeadingPhrase(placeholderPhrases, text):
			return ""
		default:
			return parseTown(text)
		}
	}
}

func findTownNearRegisterEntry(text string) string {
	if groups := townBeforeLabelPattern().FindStringSubmatch(text); groups != nil {
		if town := parseCourtTown(groups[1] + groups[2]); town != "" {
			return town
		}
	}

	if groups := townAfterEntryPattern().FindStringSubmatch(text); groups != nil {
		// Two capitalized words in this position may be a director's name.
		town := parseCourtTown(groups[1] + groups[2])
		if len(town) > 2 && (!strings.Contains(town, " ") || strings.Contains(town, " am ")) {
			return town
		}
	}

	return ""
}
