package layout

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// phraseList holds phrases that match whole words in the output of normalizeWords.
// A phrase that ends in * matches a word prefix, and one in a script without spaces matches anywhere.
type phraseList func() []string

//go:embed vocabulary/*.txt attribute_keywords.txt
var vocabularyFiles embed.FS

var loadPhrasesBySection = sync.OnceValue(func() map[string][]string {
	return wordlist.GroupBySection(wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt"))
})

// loadPhrases returns the phrases of the named sections in all languages. They are read at their first use.
func loadPhrases(sections ...string) phraseList {
	return sync.OnceValue(func() []string { return readPhrases(sections) })
}

func readPhrases(sections []string) []string {
	var entries []string
	for _, section := range sections {
		entries = append(entries, loadPhrasesBySection()[section]...)
	}

	var phrases []string
	for _, entry := range entries {
		stem, isStem := strings.CutSuffix(entry, "*")
		words := normalizeWords(stem)

		switch {
		case strings.ContainsFunc(stem, isUnspacedScript):
			phrases = append(phrases, stem)
		case isStem:
			phrases = append(phrases, strings.TrimSuffix(words, " "))
		default:
			phrases = append(phrases, words)
		}
	}

	return phrases
}

func isUnspacedScript(r rune) bool {
	const firstCJKRune = 0x2E80

	return r >= firstCJKRune || unicode.Is(unicode.Thai, r)
}

// normalizeWords returns the words of text in lower case, with one space before and after each.
func normalizeWords(text string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)

	return " " + strings.Join(words, " ") + " "
}

func (p phraseList) matchesAnywhere(words string) bool {
	for _, phrase := range p() {
		if strings.Contains(words, phrase) {
			return true
		}
	}

	return false
}

func (p phraseList) matchesSuffix(words string) bool {
	return slices.ContainsFunc(p(), func(phrase string) bool { return strings.HasSuffix(words, phrase) })
}

func (p phraseList) matchesPrefix(words string) bool {
	_, isFound := p.cutPrefix(words)
	return isFound
}

// cutPrefix returns the text after the first phrase with which words begins.
func (p phraseList) cutPrefix(words string) (rest string, isFound bool) {
	for _, phrase := range p() {
		rest, isFound = strings.CutPrefix(words, phrase)
		if !isFound {
			rest, isFound = strings.CutPrefix(words[1:], phrase)
		}

		if isFound {
			return rest, true
		}
	}

	return "", false
}

// labelPhrasesByTrait match anywhere in the text before a number.
var labelPhrasesByTrait = map[traits]phraseList{
	traitPrice:           loadPhrases("price"),
	traitCurrent:         loadPhrases("current"),
	traitRegular:         loadPhrases("regular"),
	traitStrikethrough:   loadPhrases("former"),
	traitAuxiliaryAmount: loadPhrases("shipping", "auxiliary label"),
	traitUnitPrice:       loadPhrases("unit price"),
	traitRestricted:      loadPhrases("restricted label"),
	traitNet:             netPhrases,
	traitBid:             loadPhrases("bid label"),
}

// suffixPhrasesByTrait match directly after a number.
var suffixPhrasesByTrait = map[traits]phraseList{
	traitAuxiliaryAmount: loadPhrases("shipping", "auxiliary suffix"),
	traitRestricted:      loadPhrases("restricted suffix"),
	traitNet:             netPhrases,
}

// freeShippingPhrases directly before an amount are a badge, not its label.
// A shipping threshold has a word such as "over" in between.
var freeShippingPhrases = loadPhrases("free shipping")

var (
	startingPricePhrases   = loadPhrases("starting price")
	publicLabelPhrases     = loadPhrases("public label")
	unitPriceSuffixPhrases = loadPhrases("unit price suffix")
)

var (
	unitSuffixPattern = regexp.MustCompile(`(?i)^[ *)]*(/|per |pro |je |par |le |al |por |el |za |за )\s*(\d+[.,]?\d* ?)?` +
		`(k?g|kilo\pL*|gr|gram\pL*|[mc]?l|lt|lit\pL+|(fl\.? ?)?oz|ounce|lb|serving|portion|count|wash|кг|г|л)(\PL|$)`)
	unitPrefixPattern = regexp.MustCompile(`(?i)\d ?(k?g|m?l|lit\pL+|kilo\pL*|stück|m) ?= ?$`)
	// auxiliaryPrefixPattern matches the prefix of a surcharge, a discount or an installment ("12 x").
	auxiliaryPrefixPattern   = regexp.MustCompile(`(?i)(\+ ?|(^|[(\t])[-−–] ?| [-−]|\b\d{1,2} ?[x×] ?(de |of |sans frais )?)$`)
	installmentSuffixPattern = regexp.MustCompile(`^ ?[x×] ?\d{1,2} ?(ay|mo|mes|мес|期|$)`)
)

// hasUnitSuffix reports whether after, the text that follows an amount, begins with a reference quantity.
func hasUnitSuffix(after string) bool {
	words := normalizeWords(strings.ReplaceAll(after, "/", " per "))

	return unitSuffixPattern.MatchString(after) || unitPriceSuffixPhrases.matchesPrefix(words)
}

// extractContextTraits returns the traits of the text before and after a number.
func extractContextTraits(before, after string) traits {
	// A percentage ends a separate statement, as in "Save 20% $30".
	label := normalizeWords(before[strings.LastIndexByte(before, '%')+1:])
	suffix := normalizeWords(after)

	if freeShippingPhrases.matchesSuffix(label) {
		label = ""
	}

	var result traits
	for trait, list := range labelPhrasesByTrait {
		if list.matchesAnywhere(label) {
			result |= trait
		}
	}

	if result&traitRestricted != 0 && publicLabelPhrases.matchesAnywhere(label) {
		result &^= traitRestricted
	}

	for trait, list := range suffixPhrasesByTrait {
		if list.matchesPrefix(suffix) {
			result |= trait
		}
	}

	if hasUnitSuffix(after) || unitPrefixPattern.MatchString(before) {
		result |= traitUnitPrice
	}

	if auxiliaryPrefixPattern.MatchString(before) || installmentSuffixPattern.MatchString(after) {
		result |= traitAuxiliaryAmount
	}

	return result
}
