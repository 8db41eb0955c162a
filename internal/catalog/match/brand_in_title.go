package match

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const (
	// maxBrandWordCount is the number of leading or trailing words of a title that are searched for a brand.
	maxBrandWordCount = 4
	// minShortenedBrandLength is the length from which a brand is recognized in a title without its trade words.
	// A shorter one, such as the "Pure" of "Pure Nutrition", is often an ordinary word.
	minShortenedBrandLength = 6
	// minAcronymLength replaces minShortenedBrandLength for a word that the title writes in uppercase.
	minAcronymLength = 3
	// maxInnerBrandIndex is the number of leading words among which a brand inside a title must begin.
	maxInnerBrandIndex = 10
)

// trailingBrandDelimiters precede a brand at the end of a title.
var trailingBrandDelimiters = [...]string{" by ", " By ", " BY ", " - ", " – ", " | "}

// brandCandidate is the leading or trailing words of a title.
type brandCandidate struct {
	words     []string
	spelling  string
	isAcronym bool
	delimiter string // precedes a trailing candidate
	offset    int    // of a trailing candidate in the title
}

// followsSeparator reports whether c ends the title, but no "by" introduces it.
func (c brandCandidate) followsSeparator() bool {
	return c.delimiter != "" && !strings.EqualFold(c.delimiter, " by ")
}

func (c brandCandidate) isShortWord() bool {
	return len(c.words) == 1 && len(c.spelling) < minShortenedBrandLength
}

// hashShortName marks a short spelling that some vendor field holds without trade words.
func hashShortName(spelling string) int64 {
	return hashSpelling("=" + spelling)
}

// appendShortNameHash appends the result of hashShortName, if the brand is short and has no trade words.
func (b *parsedBrand) appendShortNameHash(hashes []int64) []int64 {
	if b.core == "" || b.core != b.spelling || len(b.core) >= minShortenedBrandLength {
		return hashes
	}

	return append(hashes, hashShortName(b.core))
}

// listBrandWords returns the folded words of text without "and" and a leading "the".
func listBrandWords(text string) []string {
	var buffer [24]token.Token

	words := token.Append(buffer[:0], text).Words()
	words = slices.DeleteFunc(words, func(word string) bool { return word == "and" })

	if len(words) > 0 && words[0] == "the" {
		return words[1:]
	}

	return words
}

// listBrandCandidates returns the prefixes of text that may be a brand, longest first, and then its trailing words.
// None is the whole title.
func listBrandCandidates(text string) []brandCandidate {
	text = truncateName(text)
	words := listBrandWords(text)

	candidates := make([]brandCandidate, 0, maxBrandWordCount+1)
	for count := min(maxBrandWordCount, len(words)-1); count > 0; count-- {
		candidate := brandCandidate{words: words[:count], spelling: joinBrandWords(words[:count])}
		candidate.isAcronym = count == 1 && beginsWithAcronym(text, words[0])
		candidates = append(candidates, candidate)
	}

	if trailing, ok := findTrailingCandidate(text); ok {
		candidates = append(candidates, trailing)
	}

	return candidates
}

// listInnerCandidates returns the phrases of a title without a vendor: those after the first word of a food, in order, and the last words.
func listInnerCandidates(listing *model.Listing) []brandCandidate {
	if listing.Facts.Brand != "" || listing.Facts.BrandSource == model.SourceCorrection {
		return nil
	}

	var candidates []brandCandidate
	if mayBeFood(listing.ListedOffers()) {
		candidates = listPhraseCandidates(listing.Title, 1)
	}

	if ending, ok := findFinalCandidate(truncateName(listing.Title)); ok {
		candidates = append(candidates, ending)
	}

	return candidates
}

// findFinalCandidate returns the last two words of a longer title, if the first is capitalized and neither has a digit.
func findFinalCandidate(text string) (brandCandidate, bool) {
	start := strings.LastIndexByte(text[:max(strings.LastIndexByte(text, ' '), 0)], ' ') + 1
	ending := text[start:]

	if first, _ := utf8.DecodeRuneInString(ending); start == 0 || !unicode.IsUpper(first) || textnorm.HasDigit(ending) {
		return brandCandidate{}, false
	}

	words := listBrandWords(ending)

	return brandCandidate{words: words, spelling: joinBrandWords(words)}, len(words) == brandSuffixWordCount
}

// listPhraseCandidates returns the phrases of text that begin at or after the word at firstIndex, in order.
func listPhraseCandidates(text string, firstIndex int) []brandCandidate {
	words := listBrandWords(truncateName(text))

	var candidates []brandCandidate
	for start := firstIndex; start < min(len(words), maxInnerBrandIndex); start++ {
		for end := min(start+maxRepeatedWordCount, len(words)); end > start && !textnorm.HasDigit(words[start]); end-- {
			candidates = append(candidates, brandCandidate{words: words[start:end], spelling: joinBrandWords(words[start:end])})
		}
	}

	return candidates
}

// beginsWithAcronym reports whether text has firstWord in uppercase, and is not all uppercase.
func beginsWithAcronym(text, firstWord string) bool {
	if len(firstWord) < minAcronymLength || len(firstWord) >= minShortenedBrandLength {
		return false
	}

	return strings.HasPrefix(text, strings.ToUpper(firstWord)) && text != strings.ToUpper(text)
}

// findTrailingCandidate returns the words after the last of trailingBrandDelimiters, unless they are too many or a size.
func findTrailingCandidate(text string) (brandCandidate, bool) {
	var candidate brandCandidate
	for _, delimiter := range trailingBrandDelimiters {
		if index := strings.LastIndex(text, delimiter); index > 0 && index+len(delimiter) > candidate.offset {
			candidate.offset = index + len(delimiter)
			candidate.delimiter = delimiter
		}
	}

	start := candidate.offset
	if start == 0 || start == len(text) || textnorm.IsDigit(text[start]) && !isNumberedName(text[start:]) {
		return brandCandidate{}, false
	}

	words := listBrandWords(text[start:])
	if len(words) == 0 || len(words) > maxBrandWordCount {
		return brandCandidate{}, false
	}

	candidate.words = words
	candidate.spelling = joinBrandWords(words)

	return candidate, true
}

// isNumberedName reports whether text may be a brand such as "4 Peaks" or "4Peaks": one digit and one word.
// Only the vocabulary tells it from a size such as "4 Bars".
func isNumberedName(text string) bool {
	var buffer [8]token.Token

	tokens := token.Append(buffer[:0], text)

	return len(tokens) == 2 && beginsWithNumberedName(tokens)
}

func beginsWithNumberedName(tokens token.List) bool {
	number := tokens.At(0)
	word := tokens.At(1)

	return number.Kind == token.Number && len(number.Text) == 1 && word.Kind == token.Word && len(word.Text) > minAcronymLength
}

// findBrandInTitle returns the first of candidates that spells a known brand.
func (r *brandRegistry) findBrandInTitle(candidates []brandCandidate) (brandCandidate, catalogstore.BrandSpelling) {
	for _, candidate := range candidates {
		spelling := r.findSpelling(hashSpelling(candidate.spelling))
		if spelling.Brand != "" && !r.mayBeOrdinaryWord(candidate, r.parser.parseBrand(spelling.Brand)) && !r.beginsLongerName(candidate, candidates) {
			return candidate, spelling
		}
	}

	return brandCandidate{}, catalogstore.BrandSpelling{}
}

// beginsLongerName reports whether candidate is a short word that begins another brand among candidates, as "Oak" does
// in "Oak Rindle Labs Whey".
func (r *brandRegistry) beginsLongerName(candidate brandCandidate, candidates []brandCandidate) bool {
	if !candidate.isShortWord() || candidate.delimiter != "" {
		return false
	}

	return slices.ContainsFunc(candidates, func(other brandCandidate) bool {
		if other.delimiter != "" || len(other.words) != maxRepeatedWordCount {
			return false
		}

		return r.parser.isTradeWord(other.words[2]) && !isLegalForm(other.words[2]) && !r.parser.isCommonWord(other.words[1]) &&
			!r.parser.isTradeWord(other.words[1])
	})
}

// mayBeOrdinaryWord reports whether candidate, which spells brand, may describe the product instead.
func (r *brandRegistry) mayBeOrdinaryWord(candidate brandCandidate, brand *parsedBrand) bool {
	isColor := len(candidate.words) == 1 && lookupTerm(candidate.words[0]).class == classColor
	needsProperName := candidate.delimiter != "" || candidate.isShortWord() && !candidate.isAcronym

	if isColor || needsProperName && r.isDescription(candidate) {
		return true
	}

	isShortened := candidate.spelling == brand.core && brand.core != brand.spelling
	if !isShortened || len(candidate.spelling) >= minShortenedBrandLength || r.findSpelling(hashShortName(candidate.spelling)).Brand != "" {
		return false
	}

	return !candidate.isAcronym || r.isDescription(candidate)
}

// isDescription reports whether candidate is one word of the vocabulary, such as a color, a flavor or a product type.
func (r *brandRegistry) isDescription(candidate brandCandidate) bool {
	return len(candidate.words) == 1 && r.parser.isCommonWord(candidate.words[0])
}
