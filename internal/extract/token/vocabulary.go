package token

import "strings"

const (
	// minAffixLength is the minimum length in bytes of a word with a wildcard. Affixes are indexed by that many bytes.
	minAffixLength = 4
	// minCompoundLength is the minimum length in bytes of a word that is classified by its suffix.
	minCompoundLength = minAffixLength + 3
)

// Vocabulary maps words to classes. Each class is one bit, so a word can have several.
type Vocabulary[Class ~uint32 | ~uint64] struct {
	words    WordMap[Class]
	suffixes WordMap[[]suffixEntry[Class]] // keyed by the last minAffixLength bytes
}

type suffixEntry[Class any] struct {
	text  string
	class Class
}

// NewVocabulary builds a vocabulary from a list of folded, space-separated words for each class.
// A word that begins with "*" also matches compounds that end in it, which are common in German and Dutch.
func NewVocabulary[Class ~uint32 | ~uint64](wordsByClass map[Class]string) *Vocabulary[Class] {
	vocabulary := new(Vocabulary[Class])

	for class, words := range wordsByClass {
		for entry := range strings.FieldsSeq(words) {
			word, isSuffix := strings.CutPrefix(entry, "*")
			vocabulary.words.Set(word, vocabulary.words.Get(word)|class)

			if isSuffix {
				key := word[len(word)-minAffixLength:]
				vocabulary.suffixes.Set(key, append(vocabulary.suffixes.Get(key), suffixEntry[Class]{text: word, class: class}))
			}
		}
	}

	return vocabulary
}

// Classify returns the classes of word, or 0 if it is unknown.
func (v *Vocabulary[Class]) Classify(word string) Class {
	class := v.words.Get(word)
	if class != 0 || len(word) < minCompoundLength {
		return class
	}

	for _, suffix := range v.suffixes.Get(word[len(word)-minAffixLength:]) {
		if strings.HasSuffix(word, suffix.text) {
			class |= suffix.class
		}
	}

	return class
}
