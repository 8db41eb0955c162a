package match

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/facts/attribute"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minBrandLineCount is the number of different products that a name without a trade word must have.
	minBrandLineCount = 3
	// minContinuationShare is the share of a name's titles in which a word must follow it to be part of it.
	minContinuationShare = 0.8
	maxRepeatedWordCount = 3
)

// repeatedName is a name that begins or ends the titles of several products, or that has a trade word.
type repeatedName struct {
	text         string
	titleCount   int
	hasTradeWord bool
	isCertain    bool // it may be shown although only one shop suggests it
}

func countTitles(names []repeatedName) int {
	count := 0
	for _, name := range names {
		count += name.titleCount
	}

	return count
}

// titleSegment is a whole title, or its last segment.
type titleSegment struct {
	text   string
	tokens token.List
	prefix string // the title before a last segment
}

// findRepeatedNames returns the names at the end of the titles that has more of them, and those at the other end.
// listings belong to one shop.
func (p *nameParser) findRepeatedNames(listings []*model.Listing) (names, minorNames []repeatedName) {
	var leading, trailing []titleSegment

	wordCounts := map[string]int{}
	prefixCounts := map[string]int{}

	for _, listing := range listings {
		text := truncateName(listing.Title)
		segment := titleSegment{text: text, tokens: token.Append(nil, text)}
		leading = append(leading, segment)

		for _, t := range segment.tokens {
			wordCounts[t.Text]++
		}

		if candidate, ok := findTrailingCandidate(text); ok {
			segment.prefix = text[:candidate.offset]
			segment.text = text[candidate.offset:]
			segment.tokens = token.Append(nil, segment.text)
			trailing = append(trailing, segment)
			prefixCounts[segment.prefix] += countTrue(strings.ContainsAny(candidate.delimiter, "-–"))
		}
	}

	// What follows a hyphen in several listings of one product is their flavor.
	trailing = slices.DeleteFunc(trailing, func(segment titleSegment) bool { return prefixCounts[segment.prefix] > 1 })

	names = p.findNames(leading, wordCounts)
	minorNames = p.findNames(trailing, wordCounts)

	if countTitles(minorNames) > countTitles(names) {
		return minorNames, names
	}

	return names, minorNames
}

// findNames returns the names that segments begin with. A word that is also common inside the titles is no name by
// itself, but may begin several: "Iron Labs" and "Iron Peak".
func (p *nameParser) findNames(segments []titleSegment, wordCounts map[string]int) []repeatedName {
	var names []repeatedName

	for _, group := range groupByToken(segments, 0) {
		innerCount := wordCounts[group[0].tokens.Text(0)] - len(group)

		if name, ok := p.readName(group, 1); ok && (2*innerCount <= len(group) || strings.Contains(name.text, " ")) {
			names = append(names, name)
			continue
		}

		for _, subgroup := range groupByToken(group, 1) {
			isProductName := slices.ContainsFunc(p.titleParser.ParseVariant(subgroup[0].tokens.Text(1)).Nouns, isSupplementNoun)

			if name, ok := p.readName(subgroup, 2); ok && (name.hasTradeWord || !isProductName) {
				names = append(names, name)
			}
		}
	}

	return append(names, p.findNumberedNames(segments)...)
}

// findNumberedNames returns the names such as "4 Peaks" that segments begin with.
func (p *nameParser) findNumberedNames(segments []titleSegment) []repeatedName {
	segmentsByName := map[string][]titleSegment{}

	for _, segment := range segments {
		// At the end of a title, two separate words may be a size in an unknown language.
		mayBeSize := segment.prefix != "" && !segment.tokens.At(1).IsAdjacent

		if !mayBeSize && beginsWithNumberedName(segment.tokens) && p.titleParser.ParseVariant(segment.getStart(2)).IsUnknownWord(1) {
			spelling := segment.tokens[:2].JoinAlphanumerics()
			segmentsByName[spelling] = append(segmentsByName[spelling], segment)
		}
	}

	var names []repeatedName
	for _, spelling := range slices.Sorted(maps.Keys(segmentsByName)) {
		if name, ok := p.readName(segmentsByName[spelling], 2); ok {
			names = append(names, name)
		}
	}

	return names
}

// groupByToken returns the groups of segments that have the same word at index, in the order of the words.
func groupByToken(segments []titleSegment, index int) [][]titleSegment {
	segmentsByWord := map[string][]titleSegment{}
	for _, segment := range segments {
		if t := segment.tokens.At(index); t.Kind == token.Word {
			segmentsByWord[t.Text] = append(segmentsByWord[t.Text], segment)
		}
	}

	var groups [][]titleSegment
	for _, word := range slices.Sorted(maps.Keys(segmentsByWord)) {
		groups = append(groups, segmentsByWord[word])
	}

	return groups
}

// readName extends the first tokenCount words, which segments have in common, by those that nearly all continue with.
// It returns false unless the result may be a brand.
func (p *nameParser) readName(segments []titleSegment, tokenCount int) (repeatedName, bool) {
	for tokenCount < maxRepeatedWordCount && !p.isTradeWord(segments[0].tokens.Text(tokenCount-1)) {
		groups := groupByToken(segments, tokenCount)
		index := slices.IndexFunc(groups, func(group []titleSegment) bool {
			return float64(len(group)) >= minContinuationShare*float64(len(segments))
		})
		if index < 0 {
			break
		}

		word := groups[index][0].tokens.Text(tokenCount)
		if !p.isTradeWord(word) && (len(segments) == 1 || p.isCommonWord(word)) {
			break
		}

		segments = groups[index]
		tokenCount++
	}

	lastWord := segments[0].tokens.Text(tokenCount - 1)
	name := repeatedName{text: segments[0].getStart(tokenCount), titleCount: len(segments)}
	name.hasTradeWord = tokenCount > 1 && p.isTradeWord(lastWord) && !isLegalForm(lastWord)

	lineCount := countLines(segments, tokenCount)
	isRepeated := lineCount >= minBrandLineCount || name.hasTradeWord && lineCount > 0

	return name, isRepeated && p.isProperName(p.parseBrand(name.text))
}

// getStart returns the first tokenCount tokens as the shop wrote them.
func (s titleSegment) getStart(tokenCount int) string {
	if tokenCount >= len(s.tokens) {
		return strings.TrimSpace(s.text)
	}

	return strings.TrimSpace(s.text[:s.tokens[tokenCount].Offset])
}

// countLines returns the number of different foods that the first tokenCount tokens of segments name. It is 0 if most
// continue in lowercase, as a product type in an unknown language does: "Cafea boabe".
func countLines(segments []titleSegment, tokenCount int) int {
	lines := map[string]bool{}
	lowercaseCount := 0

	for _, segment := range segments {
		remainder := segment.tokens[tokenCount:]
		next := remainder.At(slices.IndexFunc(remainder, func(t token.Token) bool { return t.Kind != token.Symbol }))

		switch {
		case segment.prefix != "" && next.Kind == token.None:
			lines[segment.prefix] = true
		case segment.prefix == "" && next.Kind == token.Word:
			lines[next.Text] = true
		}

		second := segment.tokens.At(1)
		letter, _ := utf8.DecodeRuneInString(segment.text[second.Offset:])
		lowercaseCount += countTrue(segment.tokens[0].IsCapitalized && second.Kind == token.Word && unicode.IsLower(letter))
	}

	if 2*lowercaseCount > len(segments) {
		return 0
	}

	return len(lines)
}

// isProperName reports whether brand has a word that describes no product. "Vitamin Labs" has none.
func (p *nameParser) isProperName(brand *parsedBrand) bool {
	isGrower := slices.ContainsFunc(loadVocabulary().growerWords, brand.hasWord)

	return len(brand.core) >= minAcronymLength && !isGrower && slices.ContainsFunc(brand.words, func(word string) bool {
		return !p.isTradeWord(word) && !p.isCommonWord(word)
	})
}

// isTradeWord reports whether word is a suffix of brands. "Supplement" rather ends the name of a product.
func (p *nameParser) isTradeWord(word string) bool {
	return p.titleParser.ParseVariant(word).IsBrandSuffix(0) && !slices.Contains(loadVocabulary().claimWords, word)
}

// isCommonWord reports whether a vocabulary has word, for example as a color, a flavor, an origin or a product type.
func (p *nameParser) isCommonWord(word string) bool {
	words := loadVocabulary()
	if lookupTerm(word).class != classPlain || words.isDistinctive[word] || words.descriptivePhrases[word] != nil {
		return true
	}

	parsed := p.titleParser.ParseVariant(word)
	if !parsed.IsUnknownWord(0) || slices.Contains(words.claimWords, word) || slices.Contains(words.emphaticWords, word) {
		return true
	}

	return attribute.NewParser(p.titleParser).ParseProduct(&model.Listing{}, parsed, htmldoc.NewFragment(""), attribute.Coffee).Origin != ""
}
