package title

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/token"
)

const (
	minModelNumberLength = 4
	maxModelNumberLength = 32
	// minWordLength is the length from which letters after a small number are a word, as in "2way" or "7Nutrition".
	minWordLength = 5
)

// markModelNumbers lists the model numbers and the specifications, and marks the model numbers that are still free.
// It reads the title in chunks: runs of words and numbers that no white space divides, such as "WH-1000XM4".
func markModelNumbers(b *builder) {
	for start := 0; start < len(b.tokens); {
		if b.tokens[start].Kind == token.Symbol || isMasked(b.kinds[start]) {
			start++
			continue
		}

		if specification, ok := parseSpecification(b.tokens, start); ok {
			b.title.Specifications = append(b.title.Specifications, specification)
			start = specification.End

			continue
		}

		end := findChunkEnd(b, start)
		isSubstance := end == start+1 && b.terms[start].class.HasAny(Substance) // "BCAAs"

		if code := parseModelNumber(b.tokens[start:end], end == len(b.tokens)); code != "" && !isSubstance {
			span := Span{Kind: ModelNumber, Start: start, End: end, Value: code}
			b.title.ModelNumbers = append(b.title.ModelNumbers, span)
			b.mark(span)
		}

		start = end
	}
}

// isMasked reports whether the digits in a span of kind are already explained.
func isMasked(kind Kind) bool {
	return kind == Brand || kind == Quantity || kind == Servings || kind == PackCount
}

func findChunkEnd(b *builder, start int) int {
	end := start + 1
	for end < len(b.tokens) && !isMasked(b.kinds[end]) {
		next := b.tokens[end]

		switch {
		case next.IsAdjacent && next.Kind != token.Symbol:
			end++
		case isAdjacentSeparator(b.tokens, end) && !isMasked(b.kinds[end+1]):
			end += 2
		default:
			return end
		}
	}

	return end
}

// parseModelNumber returns the letters and digits of chunk, or "" if it is no model number.
func parseModelNumber(chunk token.List, endsTitle bool) string {
	if len(chunk) == 1 && chunk[0].Kind == token.Word {
		if isLetterCode(chunk[0].Text, endsTitle) {
			return chunk[0].Text
		}

		return ""
	}

	// Exports write a size of 1800 as "1800.0".
	if len(chunk) == 1 && strings.HasSuffix(chunk[0].Text, ".0") {
		return ""
	}

	hasNumber := slices.ContainsFunc(chunk, func(t token.Token) bool { return t.Kind == token.Number })
	if !hasNumber && (!endsTitle || !isHyphenatedCode(chunk)) || isCountedWord(chunk) || isDimension(chunk) {
		return ""
	}

	code := chunk.JoinAlphanumerics()

	switch {
	case len(code) < minModelNumberLength || len(code) > maxModelNumberLength || !textnorm.IsASCII(code):
		return ""
	case loadSpecificationVocabulary().isStandard.Get(code):
		return ""
	case len(code) == minModelNumberLength && strings.Trim(code, "0123456789") == "":
		if !endsTitle || len(chunk[0].Text) != len(code) || IsRoundOrYear(code) {
			return ""
		}
	}

	return code
}

// IsRoundOrYear reports whether number, which consists of digits, is too common to identify a model.
func IsRoundOrYear(number string) bool {
	isYear := len(number) == 4 && (number[:2] == "19" || number[:2] == "20")
	return isYear || strings.HasSuffix(number, "00")
}

// isLetterCode detects a model number without digits. It has no vowel, or it ends the title and begins with two
// consonants that no ordinary word begins with.
func isLetterCode(word string, endsTitle bool) bool {
	if len(word) <= minModelNumberLength || len(word) > maxModelNumberLength {
		return false
	}

	isPronounceable := hasVowel(word)
	if isPronounceable && endsTitle {
		isPronounceable = strings.ContainsAny(word[:1], "aeiouys") ||
			strings.ContainsAny(word[1:2], "aeiouylrhwsjvz") ||
			slices.Contains([]string{"pf", "kn", "gn", "pn", "ps", "mc"}, word[:2])
	}

	return !isPronounceable && textnorm.IsASCII(word)
}

func hasVowel(word string) bool {
	for _, c := range []byte(word) {
		switch c {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			return true
		}
	}

	return false
}

// isHyphenatedCode detects three or more short groups of letters, one of which has no vowel: "MBA-CLR-SEE".
func isHyphenatedCode(chunk token.List) bool {
	const minTokenCount = 5

	hasLongPart := slices.ContainsFunc(chunk, func(t token.Token) bool { return len(t.Text) >= minWordLength })
	hasAbbreviation := slices.ContainsFunc(chunk, func(t token.Token) bool {
		return t.Kind == token.Word && len(t.Text) > 1 && !hasVowel(t.Text)
	})

	return len(chunk) >= minTokenCount && !hasLongPart && hasAbbreviation
}

// isCountedWord detects a small number before a word: "2-way", "3-in-1", "7Nutrition", "100-Light".
func isCountedWord(chunk token.List) bool {
	const (
		minHyphenatedWordLength = 3
		maxDigitCount           = 3
	)

	if chunk[0].Kind != token.Number || len(chunk[0].Text) > maxDigitCount {
		return false
	}

	words := chunk.Words()

	// After three digits, a short word is more often the suffix of a model number, as in "330-BLK".
	if len(chunk[0].Text) == maxDigitCount {
		return len(chunk) == 3 && chunk[1].Text == "-" && len(chunk[2].Text) >= minWordLength && hasVowel(chunk[2].Text)
	}

	switch len(words) {
	case 2:
		isHyphenated := chunk[1].Kind == token.Symbol
		isLongEnough := len(words[1]) >= minWordLength || isHyphenated && len(words[1]) >= minHyphenatedWordLength

		return chunk[len(chunk)-1].Kind == token.Word && isLongEnough
	case 3:
		return words[1] == "in"
	}

	return false
}

// isDimension detects "4x6" and "1920x1080".
func isDimension(chunk token.List) bool {
	return len(chunk) >= 3 && chunk[0].Kind == token.Number && chunk[1].Text == "x" && chunk[2].Kind == token.Number
}
