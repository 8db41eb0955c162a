package legalnotice

import (
	"embed"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// dataFiles holds the words of each language and the formats of each country. All languages apply to every page,
// because pages mix languages and often declare the wrong one.
//
//go:embed vocabulary/*.txt countries/*.toml
var dataFiles embed.FS

var (
	loadVocabularyLines  = sync.OnceValue(func() []wordlist.Line { return wordlist.MustLoad(dataFiles, "vocabulary/*.txt") })
	loadPhrasesBySection = sync.OnceValue(func() map[string][]string { return wordlist.GroupBySection(loadVocabularyLines()) })
)

// readSections returns the phrases of the named sections in all languages. It panics if a section does not exist.
func readSections(sections ...string) []string {
	var phrases []string
	for _, section := range sections {
		sectionPhrases, ok := loadPhrasesBySection()[section]
		if !ok {
			panic(fmt.Sprintf("legalnotice: no vocabulary file has the section %q", section))
		}

		phrases = append(phrases, sectionPhrases...)
	}

	return phrases
}

// phraseSet is a phrase.Set that is built at its first use, so that it does not delay every command.
type phraseSet[Label comparable] func() *phrase.Set[Label]

func (s phraseSet[Label]) FindAll(text string) iter.Seq[phrase.Match[Label]] {
	return s().FindAll(text)
}

func (s phraseSet[Label]) FindFirst(text string) (phrase.Match[Label], bool) {
	return s().FindFirst(text)
}

func (s phraseSet[Label]) HasMatch(text string) bool { return s().HasMatch(text) }

// findLast returns the rightmost match in text, and whether there is one.
func (s phraseSet[Label]) findLast(text string) (last phrase.Match[Label], ok bool) {
	for match := range s.FindAll(text) {
		last = match
		ok = true
	}

	return last, ok
}

// loadPhrases returns the set of the phrases in sections.
func loadPhrases(sections ...string) phraseSet[bool] {
	return loadLabeledPhrases(map[bool][]string{true: sections})
}

// loadLabeledPhrases returns a set in which the phrases of each section have the section's label.
func loadLabeledPhrases[Label comparable](sectionsByLabel map[Label][]string) phraseSet[Label] {
	return sync.OnceValue(func() *phrase.Set[Label] {
		phrasesByLabel := map[Label]string{}
		for label, sections := range sectionsByLabel {
			phrasesByLabel[label] = strings.Join(readSections(sections...), "|")
		}

		return phrase.NewSet(phrasesByLabel)
	})
}

// addPhrasesFunc assigns value to each of phrases.
type addPhrasesFunc[Value any] func(value Value, phrases ...string)

// loadSharedPhrases returns a set in which a phrase can have several values, as a label that two countries use does.
// Each match is labeled with its values, in the order in which define added them.
func loadSharedPhrases[Value any](define func(add addPhrasesFunc[Value])) phraseSet[*[]Value] {
	return sync.OnceValue(func() *phrase.Set[*[]Value] {
		valuesByKey := map[string]*[]Value{}
		phrasesByValues := map[*[]Value]string{}

		define(func(value Value, phrases ...string) {
			for _, text := range phrases {
				key := keepAlphanumeric(textnorm.Fold(text))
				if valuesByKey[key] == nil {
					valuesByKey[key] = new([]Value)
				}

				values := valuesByKey[key]
				*values = append(*values, value)
				phrasesByValues[values] = strings.TrimPrefix(phrasesByValues[values]+"|"+text, "|")
			}
		})

		return phrase.NewSet(phrasesByValues)
	})
}

func keepAlphanumeric(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}

		return -1
	}, text)
}

// wordSet is a set of words that are compared exactly. It is built at its first use.
type wordSet func() map[string]bool

func loadWords(sections ...string) wordSet {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, word := range readSections(sections...) {
			set[word] = true
		}

		return set
	})
}

func (s wordSet) contains(word string) bool { return s()[word] }

// suffixList holds the endings of compound words. It is read at its first use.
type suffixList func() []string

func loadSuffixes(section string) suffixList {
	return sync.OnceValue(func() []string { return readSections(section) })
}

// hasMatch reports whether a word of text ends with one of the suffixes, ignoring case and a number after it.
func (l suffixList) hasMatch(text string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if digitIndex := strings.IndexAny(word, "0123456789"); digitIndex >= 0 {
			word = word[:digitIndex]
		}

		if slices.ContainsFunc(l(), func(suffix string) bool { return strings.HasSuffix(word, suffix) }) {
			return true
		}
	}

	return false
}
