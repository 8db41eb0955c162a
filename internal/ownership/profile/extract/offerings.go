package extract

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/model"
)

// An offering is a service or a product.
const (
	minOfferingNameBytes = 3
	maxOfferingNameBytes = 80
	maxOfferingNameWords = 8
	maxElementTextBytes  = 200

	// maxSectionUnmatchedBytes is the maximum length of the text around the page keyword in a section heading.
	maxSectionUnmatchedBytes = 8

	// listItemLevel is the outline level of a list item, below all headings.
	listItemLevel = 7
)

var (
	// nonOfferingHeadings match the headings of sections that list no offerings.
	nonOfferingHeadings = phrase.NewUnlabeledSet("faq|fragen|questions|testimonial*|review*|kundenstimmen|bewertungen|referenzen|references|" +
		"partner*|newsletter|why|warum|vorteile|benefits|how it works|ablauf|preise|pricing|cart|warenkorb|filter*|sort*|cookie*|" +
		"follow|folgen|share|say|sagen|expert*")

	// nonOfferingWords indicate a sentence or a button label.
	nonOfferingWords = phrase.NewUnlabeledSet("we|wir|you|your|sie|ihr|ihre|du|dein*|us|uns|our|unser*|more|mehr|weiterlesen|view|ansehen|" +
		"all|alle|now|jetzt|sale|sold out|ausverkauft|details|buy|add")

	productPathPattern      = regexp.MustCompile(`/(?:products?|produkte?)/[^/]+/?$`)
	servicePathPattern      = regexp.MustCompile(`/(?:services|leistungen|dienstleistungen)/[^/]+/?$`)
	offeringFieldByPageKind = map[PageKind]Field{PageServices: FieldService, PageProducts: FieldProduct}
)

func isOfferingName(text string) bool {
	if len(text) < minOfferingNameBytes || len(text) > maxOfferingNameBytes || len(strings.Fields(text)) > maxOfferingNameWords {
		return false
	}

	if strings.ContainsAny(text, "?!€$£%") || strings.HasSuffix(text, ".") || strings.HasSuffix(text, ":") {
		return false
	}

	if nonOfferingWords.HasMatch(text) || nonOfferingHeadings.HasMatch(text) {
		return false
	}

	if classifyPageName(text).isExact() {
		return false
	}

	hasCasedLetter := strings.ToUpper(text) != strings.ToLower(text)
	return hasCasedLetter
}

func (p pageExtractor) extractOfferings() {
	if p.kind == PageLegalNotice || p.kind == PageContact {
		return
	}

	for _, link := range p.links {
		firstLine, _, _ := strings.Cut(htmldoc.ExtractTextPrefix(link.Node, maxElementTextBytes), "\n")

		name := model.SanitizeLine(firstLine)
		if !model.IsURLOfShop(p.domain, link.URL) || !isOfferingName(name) {
			continue
		}

		switch {
		case servicePathPattern.MatchString(link.URL.Path):
			p.addCandidate(FieldService, rankInferred, name, name)
		case productPathPattern.MatchString(link.URL.Path) && isMatchingSlug(link.URL.Path, name):
			p.addCandidate(FieldProduct, rankExplicit, name, name)
		}
	}

	for _, section := range p.findOfferingSections() {
		for _, name := range section.selectNames() {
			p.addCandidate(section.field, rankInferred, name, name)
		}
	}
}

// isMatchingSlug reports whether path contains the first word of name.
// This distinguishes a product's name from a button label or a reviewer's name that links to the product.
func isMatchingSlug(path, name string) bool {
	firstWord, _, _ := strings.Cut(name, " ")
	return strings.Contains(NormalizeValue(path), NormalizeValue(firstWord))
}

// offeringSection is a whole page, or the part under one heading.
type offeringSection struct {
	field        Field // empty if the section lists no offerings
	headingLevel int
	namesByLevel [listItemLevel + 1][]string
}

// selectNames returns the names of the outermost level that has several. A single heading is a title.
func (s *offeringSection) selectNames() []string {
	for _, names := range s.namesByLevel {
		if len(names) > 1 {
			return names
		}
	}

	return nil
}

// getOutlineLevel returns 1 to 6 for a heading, listItemLevel for a list item, and 0 otherwise.
func getOutlineLevel(node *html.Node) int {
	switch node.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(node.Data[1] - '0')
	case atom.Li:
		return listItemLevel
	default:
		return 0
	}
}

func (p pageExtractor) findOfferingSections() []*offeringSection {
	root := &offeringSection{field: offeringFieldByPageKind[p.kind]}
	sections := []*offeringSection{root}
	stack := []*offeringSection{root}

	for _, node := range p.blocks {
		level := getOutlineLevel(node)
		if level == 0 || (level == listItemLevel && stack[len(stack)-1].field == "") {
			continue
		}

		for stack[len(stack)-1].headingLevel >= level {
			stack = stack[:len(stack)-1]
		}

		parent := stack[len(stack)-1]
		text := model.SanitizeLine(htmldoc.ExtractTextPrefix(node, maxElementTextBytes))
		match := classifyPageName(text)

		switch {
		case level < listItemLevel && isSectionHeading(text, match):
			section := &offeringSection{field: offeringFieldByPageKind[match.kind], headingLevel: level}
			stack = append(stack, section)
			sections = append(sections, section)
		case parent.field != "" && level > 1 && isOfferingName(text):
			parent.namesByLevel[level] = append(parent.namesByLevel[level], text)
		}
	}

	return sections
}

// isSectionHeading reports whether a heading starts a section. match is the result of classifyPageName for text.
func isSectionHeading(text string, match pageNameMatch) bool {
	if match.kind == pageExcluded || nonOfferingHeadings.HasMatch(text) {
		return true
	}

	return match.isPageName && match.unmatchedBytes <= maxSectionUnmatchedBytes && !isOfferingName(text)
}
