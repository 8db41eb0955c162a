package validation

import (
	"embed"
	"fmt"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

//go:embed vocabulary/*.txt
var vocabularyFiles embed.FS

// section is a section of the vocabulary files, which en.txt explains.
type section uint8

const (
	sectionPlaceholder section = iota
	sectionPlaceholderTitle
	sectionNotPurchasable
	sectionGiftTitle
	sectionWholesaleOnly
	sectionWholesale
	sectionBulkContainer
	sectionUnroasted
	sectionExpired
	sectionDateLabel
	sectionDateFiller
	sectionHidden
	sectionHiddenScope
	sectionHiddenLabel
	sectionRare
	sectionException
	sectionCount
)

var sectionsByName = map[string]section{
	"placeholder":       sectionPlaceholder,
	"placeholder title": sectionPlaceholderTitle,
	"not purchasable":   sectionNotPurchasable,
	"gift title":        sectionGiftTitle,
	"wholesale only":    sectionWholesaleOnly,
	"wholesale":         sectionWholesale,
	"bulk container":    sectionBulkContainer,
	"unroasted":         sectionUnroasted,
	"expired":           sectionExpired,
	"date label":        sectionDateLabel,
	"date filler":       sectionDateFiller,
	"hidden":            sectionHidden,
	"hidden scope":      sectionHiddenScope,
	"hidden label":      sectionHiddenLabel,
	"rare":              sectionRare,
	"exception":         sectionException,
}

// phrase is an entry of the vocabulary.
type phrase struct {
	section section
	text    string
}

type vocabulary struct {
	phrases      token.PhraseMatcher[phrase]
	words        token.WordMap[[sectionCount]bool] // the folded entries of the sections that hold single words
	monthsByName map[string]int
}

var getVocabulary = sync.OnceValue(func() *vocabulary {
	loaded := &vocabulary{monthsByName: map[string]int{}}

	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt") {
		for index, text := range line.Phrases {
			if err := loaded.addPhrase(line.Section, index, text); err != nil {
				panic(fmt.Errorf("load validation vocabulary %q: %w", line.Language, err))
			}
		}
	}

	return loaded
})

// addPhrase adds the phrase that has the given index in its line.
func (v *vocabulary) addPhrase(sectionName string, index int, text string) error {
	firstWord := token.Append(nil, text).Text(0)
	if sectionName == "months" {
		v.monthsByName[firstWord] = index + 1
		return nil
	}

	kind, isKnown := sectionsByName[sectionName]

	switch {
	case !isKnown:
		return fmt.Errorf("unknown section %q", sectionName)
	case kind == sectionHidden, kind == sectionHiddenScope, kind == sectionDateFiller:
		isInSection := v.words.Get(firstWord)
		isInSection[kind] = true
		v.words.Set(firstWord, isInSection)

		return nil
	default:
		return v.phrases.Add(text, phrase{section: kind, text: text})
	}
}

func isSectionWord(kind section, word string) bool {
	return getVocabulary().words.Get(word)[kind]
}

// phraseMatch is an occurrence of a phrase in a token list. The zero value is no occurrence.
type phraseMatch struct {
	text       string
	start, end int
}

// phraseMatches holds the first occurrence of each section's phrases.
type phraseMatches [sectionCount]phraseMatch

// findPhrases adds the phrases that begin in tokens[start:end] to matches. At each token the longest phrase wins, so
// that an exception such as "wholesale price" hides the phrase within it.
func (m *phraseMatches) findPhrases(tokens token.List, start, end int) {
	matcher := &getVocabulary().phrases

	for index := start; index < end; {
		var longest phrase
		longestEnd := 0

		if tokens[index].Kind != token.Symbol {
			matcher.MatchAt(tokens, index, func(found phrase, phraseEnd int) {
				if phraseEnd > longestEnd {
					longest = found
					longestEnd = phraseEnd
				}
			})
		}

		if longestEnd > 0 && m[longest.section].text == "" {
			m[longest.section] = phraseMatch{text: longest.text, start: index, end: longestEnd}
		}

		index = max(index+1, longestEnd)
	}
}

// beginsWords reports whether the match is an occurrence with only symbols before it.
func (m phraseMatch) beginsWords(tokens token.List) bool {
	return m.text != "" && len(tokens[:m.start].Words()) == 0
}

// coversWords reports whether the match is an occurrence with only symbols around it.
func (m phraseMatch) coversWords(tokens token.List) bool {
	for index := range tokens {
		if tokens[index].Kind != token.Symbol && (index < m.start || index >= m.end) {
			return false
		}
	}

	return m.text != ""
}
