package extract

import (
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	minSimilarNameLength = 3
	minDomainWordLength  = 5

	maxTitleParts = 8
	maxNameWords  = 5

	maxDescriptionCandidates = 4 // per page; further paragraphs are ignored
	minParagraphBytes        = 80
	maxParagraphBytes        = 2000
)

var (
	titleSeparatorPattern = regexp.MustCompile(` [-–—·•»] |[|:] `)
	sentenceEndPattern    = regexp.MustCompile(`[\pL\d)]{4}[.!?] `)
	phonePattern          = regexp.MustCompile(`^\+?[\d ()./-]{6,30}$`)
	boilerplatePhrases    = phrase.NewUnlabeledSet("cookie*|javascript|browser|newsletter|lorem ipsum|just another wordpress|default description")
)

// isSimilarToDomain reports whether name and the domain's label contain one another,
// or name contains the first word of a hyphenated label.
func (s *SiteExtractor) isSimilarToDomain(name string) bool {
	name = NormalizeValue(name)
	if len(name) < minSimilarNameLength {
		return false
	}

	label := legalnotice.ExtractDomainLabel(s.domain)

	normalizedLabel := NormalizeValue(label)
	if strings.Contains(normalizedLabel, name) || strings.Contains(name, normalizedLabel) {
		return true
	}

	firstWord, _, _ := strings.Cut(label, "-")
	return len(firstWord) >= minDomainWordLength && strings.Contains(name, firstWord)
}

func (p pageExtractor) extractName() {
	name := p.Meta("og:site_name", "application-name")
	if !titleSeparatorPattern.MatchString(name) {
		p.addCandidate(FieldName, rankExplicit, name, "og:site_name: "+name)
	}

	if p.kind != PageHome {
		return
	}

	for _, part := range titleSeparatorPattern.Split(name+" | "+p.Title(), maxTitleParts) {
		if p.isSimilarToDomain(part) && len(strings.Fields(part)) <= maxNameWords {
			p.addCandidate(FieldName, rankInferred, part, part)
		}
	}
}

func (p pageExtractor) extractDescription() {
	var paragraphRank int

	switch p.kind {
	case PageHome:
		paragraphRank = rankFallback
		metaDescription := htmldoc.StripTags(p.Meta("description", "og:description"))
		p.addCandidate(FieldDescription, rankExplicit, metaDescription, "")
	case PageAbout:
		paragraphRank = rankInferred
	default:
		return
	}

	for _, node := range p.blocks {
		if node.DataAtom != atom.P || p.candidateCounts[FieldDescription] >= maxDescriptionCandidates {
			continue
		}

		text := model.SanitizeLine(htmldoc.ExtractTextPrefix(node, maxParagraphBytes))
		if len(text) >= minParagraphBytes && (p.kind == PageAbout || p.isSimilarToDomain(text)) {
			p.addCandidate(FieldDescription, paragraphRank, text, "")
		}
	}
}
