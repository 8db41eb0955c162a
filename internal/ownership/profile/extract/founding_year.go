package extract

import (
	"regexp"
	"strconv"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

// maxSloganLength is the exclusive upper bound, in bytes, for a line that counts as a slogan.
const maxSloganLength = 60

var (
	yearPattern = regexp.MustCompile(`\b(?:1[2-9]|20)\d\d\b`)

	// foundingPattern matches only fixed words and a location. The match is safe to quote once the location is removed.
	foundingPattern = regexp.MustCompile(`(?i)\b(?:(?:founded|established|est\.?|gegründet|gründung|gründungsjahr|in business since|` +
		`family[- ](?:owned|run) since|(?:familienbetrieb|meisterbetrieb|familienunternehmen|besteht|bestehen|tradition) seit)` +
		`(?::| in| im| jahre?| wurde| back| the| year| das| unternehmen| wir)* \d{4}\b|` +
		`\d{4} (?:in \pL+ )?gegründet)`)
	foundingLocationPattern = regexp.MustCompile(`(?i)^(\d{4}) in \pL+ `)

	sinceYearPattern = regexp.MustCompile(`(?i)\b(?:since|seit) \d{4}\b`)

	// nonCompanySubjects indicate that "since" dates something other than the company.
	nonCompanySubjects = phrase.NewUnlabeledSet("partner*|mitglied*|member*|zertifi*|certif*|kunde*|customer*|client*|" +
		"hersteller*|manufacturer*|marke|marken|brand|brands|dabei|team|er|sie|he|she|ich|i")
)

func (s *SiteExtractor) isValidFoundingYear(text string) bool {
	year, err := strconv.Atoi(text)
	return err == nil && year <= s.currentYear
}

func (p pageExtractor) extractFoundingYear(lines []string) {
	if p.kind == PageProducts {
		return
	}

	for _, line := range lines {
		if !yearPattern.MatchString(line) {
			continue
		}

		rank := rankExplicit
		quotation := foundingPattern.FindString(line)
		quotation = foundingLocationPattern.ReplaceAllString(quotation, "$1 … ")

		if quotation == "" {
			rank = rankInferred
			quotation = p.findSinceYear(line)
		}

		year := yearPattern.FindString(quotation)
		if p.isValidFoundingYear(year) {
			p.addCandidate(FieldFoundingYear, rank, year, quotation)
		}
	}
}

// findSinceYear returns the phrase "since YEAR" of line, or "". The phrase can date anything, so it counts only
// in a slogan or at the start of a line on an about page.
func (p pageExtractor) findSinceYear(line string) string {
	span := sinceYearPattern.FindStringIndex(line)
	if span == nil || p.kind == PageServices || nonCompanySubjects.HasMatch(line) {
		return ""
	}

	isSlogan := len(line) < maxSloganLength
	startsAboutLine := span[0] == 0 && p.kind == PageAbout

	if !isSlogan && !startsAboutLine {
		return ""
	}

	return line[span[0]:span[1]]
}
