package layout

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// traits is a bit set of properties derived from an element's tag, attributes and style, or the words around a number.
type traits uint32

const (
	traitPrice            traits = 1 << iota // labeled as a price
	traitCurrent                             // the current price
	traitRegular                             // the former price, if a lower one is adjacent
	traitStrikethrough                       // a former or recommended price
	traitAuxiliaryAmount                     // shipping, a discount, an installment or a threshold
	traitAuxiliaryElement                    // in an element whose attributes denote an auxiliary amount
	traitUnitPrice                           // per unit of measure
	traitRestricted                          // approximate, second-hand, or for members only
	traitNet                                 // excluding tax
	traitGross                               // including tax, according to its attributes
	traitBid                                 // an auction's bid
	traitStock                               // in an element for the stock state
	traitVariant                             // in an element for one variant
	traitOutsideProduct                      // in a menu, a cart or a list of other products
	traitHidden                              // not initially displayed
	traitLinked                              // in a link to another page, or in a list of options
	traitProminent                           // in a large font
	traitCents                               // the decimals of a price
	traitSizeOption                          // directly after a size, as in a list of sizes with their prices
	traitUncontested                         // no other amount has a similar score
)

var traitsBySection = map[string]traits{
	"price":           traitPrice,
	"current":         traitCurrent,
	"regular":         traitRegular,
	"former":          traitStrikethrough,
	"auxiliary":       traitAuxiliaryElement,
	"unit price":      traitUnitPrice,
	"restricted":      traitRestricted,
	"net":             traitNet,
	"gross":           traitGross,
	"bid":             traitBid,
	"outside product": traitOutsideProduct,
	"hidden":          traitHidden,
	"cents":           traitCents,
	"stock":           traitStock,
	"variant":         traitVariant,
}

var loadTraitsByKeyword = sync.OnceValue(buildTraitTable)

func buildTraitTable() map[string]traits {
	table := map[string]traits{}
	for _, line := range wordlist.MustLoad(vocabularyFiles, "attribute_keywords.txt") {
		for _, keyword := range line.Phrases {
			table[keyword] |= traitsBySection[line.Section]
		}
	}

	return table
}

// truncateAttribute limits the cost of an attribute value, which is parsed again for each number in its element.
func truncateAttribute(value string) string {
	const maxAttributeBytes = 400
	return value[:min(len(value), maxAttributeBytes)]
}

func readTruncatedAttribute(element *html.Node, attribute string) string {
	return truncateAttribute(htmldoc.Attr(element, attribute))
}

// extractAttributeTraits returns the traits of the keywords in the class, id and test attributes of element.
func extractAttributeTraits(element *html.Node) traits {
	var result traits
	for _, attribute := range element.Attr {
		switch attribute.Key {
		case "class", "id", "itemprop", "data-testid", "data-test", "data-test-id", "data-qa", "data-auto", "data-price-type", "data-component":
			for name := range strings.FieldsSeq(truncateAttribute(attribute.Val)) {
				result |= parseNameTraits(name)
			}
		}
	}

	return result
}

// parseNameTraits returns the traits of the words in a name such as "ProductPrice__was" or "oldprice".
func parseNameTraits(name string) traits {
	prefix, _, _ := strings.Cut(name, "-")
	if prefix == "has" || prefix == "no" || prefix == "with" {
		return 0 // describes the element's content, not the element
	}

	var result traits
	wordCount := 0
	start := 0

	for i := 1; i <= len(name); i++ {
		if i < len(name) && continuesWord(name[i-1], name[i]) {
			continue
		}

		if word := strings.ToLower(name[start:i]); len(word) > 1 {
			wordCount++
			result |= loadTraitsByKeyword()[word]

			if before, after, hasPrice := strings.Cut(word, "price"); hasPrice {
				result |= traitPrice | loadTraitsByKeyword()[before] | loadTraitsByKeyword()[after]
			}
		}

		start = i
	}

	// "hidden-xs" and "overflow-hidden" leave the element visible on most screens.
	if wordCount > 1 && strings.Contains(name, "hid") && !strings.HasSuffix(name, "--hidden") && name != "is-hidden" {
		result &^= traitHidden
	}

	// Utility classes such as "text-base", "font-normal" and "w-full" describe no regular price.
	switch prefix[strings.LastIndexByte(prefix, ':')+1:] {
	case "text", "font", "w", "h", "max", "min", "rounded", "leading", "tracking", "whitespace", "fw", "lh":
		if result&traitPrice == 0 {
			result &^= traitRegular
		}
	}

	return result
}

// continuesWord reports whether two adjacent bytes are ASCII letters of the same word in a camel-case name.
func continuesWord(previous, current byte) bool {
	const lowerCaseBit = 0x20

	areLetters := isLower(previous|lowerCaseBit) && isLower(current|lowerCaseBit)

	return areLetters && (isLower(current) || !isLower(previous))
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

func isStrikethroughTag(element *html.Node) bool {
	return element.DataAtom == atom.Del || element.DataAtom == atom.S || element.DataAtom == atom.Strike
}

var fontSizePattern = regexp.MustCompile(`font(?:-size)?:[a-z]*(\d+)(?:\.\d+)?p[xt]`)

// extractPresentationTraits returns the traits of the tag and style of element, which are more reliable than its class.
func (p *Page) extractPresentationTraits(element *html.Node) traits {
	result := parseStyleTraits(readTruncatedAttribute(element, "style"))
	switch element.DataAtom {
	case atom.Del, atom.S, atom.Strike:
		result |= traitStrikethrough
	case atom.Ins:
		result |= traitCurrent
	case atom.H1, atom.H2, atom.H3, atom.Big:
		result |= traitProminent
	case atom.Nav, atom.Footer:
		result |= traitOutsideProduct
	case atom.Dialog:
		result |= traitHidden
	case atom.Option, atom.Label:
		result |= traitLinked
	}

	if htmldoc.HasAttr(element, "hidden") || htmldoc.Attr(element, "role") == "dialog" {
		result |= traitHidden
	}

	if p.isLinkToOtherPage(element) {
		result |= traitLinked
	}

	for class := range strings.FieldsSeq(readTruncatedAttribute(element, "class")) {
		if p.strikethroughClasses[class] {
			result |= traitStrikethrough
		}
	}

	return result
}

func parseStyleTraits(style string) traits {
	const minProminentFontSize = 18

	style = strings.ToLower(strings.ReplaceAll(style, " ", ""))

	var result traits
	if strings.Contains(style, "line-through") {
		result |= traitStrikethrough
	}

	if strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") {
		result |= traitHidden
	}

	if match := fontSizePattern.FindStringSubmatch(style); match != nil {
		fontSize, _ := strconv.Atoi(match[1])
		if fontSize >= minProminentFontSize {
			result |= traitProminent
		}
	}

	return result
}

// findStrikethroughClasses returns the classes of CSS rules such as ".x7f{text-decoration:line-through}",
// since generated class names contain no keywords.
func findStrikethroughClasses(styles []string) map[string]bool {
	classes := map[string]bool{}
	for _, style := range styles {
		for {
			before, after, found := strings.Cut(style, "line-through")
			if !found {
				break
			}

			selectors := before[:max(0, strings.LastIndexByte(before, '{'))]
			for selector := range strings.SplitSeq(selectors[strings.LastIndexAny(selectors, "{}/")+1:], ",") {
				if class, isClass := strings.CutPrefix(strings.TrimSpace(selector), "."); isClass {
					classes[class] = true
				}
			}

			style = after
		}
	}

	return classes
}
