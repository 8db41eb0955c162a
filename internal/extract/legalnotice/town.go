package legalnotice

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

var (
	townConnectors = loadWords("town connector")
	townLabels     = loadPhrases("town label")
	townPrefixes   = loadWords("town prefix")
)

// parseTown returns the town name at the start of text, or "". A further word is included only after a connector or a prefix
// such as "Bad", or if no capitalized word follows it, because in prose it may start something else, such as a person's name.
func parseTown(text string) string {
	text = takePrefix(text, 80)
	if match, ok := townLabels.FindFirst(text); ok && match.Start == 0 && strings.HasPrefix(text[match.End:], ".") {
		text = text[match.End+1:]
	}

	if end := strings.IndexAny(text, ",;|•·()–"); end >= 0 {
		text = text[:end]
	}

	words := strings.Fields(text)
	wordCount := 0
	for index, word := range words {
		if index > 0 && townConnectors.contains(word) {
			continue
		}

		if !isTownWord(word) || index > 0 && hasLeadingPhrase(countryNames, strings.Join(words[index:], " ")) {
			break
		}

		isConnected := index == 0 || index > wordCount || townPrefixes.contains(strings.ToLower(words[index-1]))
		if !isConnected && (len(words) > index+1 && isCapitalized(words[index+1]) || commonGivenNames.contains(strings.ToLower(word))) {
			break
		}

		wordCount = index + 1
		if strings.HasSuffix(word, ".") && !townPrefixes.contains(strings.ToLower(word)) {
			break
		}
	}

	return strings.TrimRight(strings.Join(words[:wordCount], " "), ".:")
}

func isTownWord(word string) bool {
	word = strings.TrimPrefix(word, "'s-")
	if !isCapitalized(word) || len(word) <= 1 || textnorm.HasDigit(word) || strings.ContainsAny(word, ":@") {
		return false
	}

	startsWithPhrase := func(set phraseSet[bool]) bool {
		match, ok := set.FindFirst(word)
		return ok && match.Start == 0 && (match.End > 2 || !strings.HasPrefix(word[match.End:], "-"))
	}

	isLabel := word == strings.ToUpper(word) && isNumberLabel(word) && countRunes(word) <= 5

	return !isLabel && !startsWithPhrase(fieldLabels) && !startsWithPhrase(personRoles)
}
