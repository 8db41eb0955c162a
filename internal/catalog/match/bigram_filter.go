package match

import "strings"

// bigramFilter is a Bloom filter of the pairs of adjacent bytes in a name, which ignores spaces. Most searches for a word
// in a name fail, and it rejects those after two or three bit tests. A set bit marks the pairs that are absent, so the
// zero value rejects no word.
type bigramFilter [4]uint64

// newBigramFilter returns the filter of the tokens, the terms and the model numbers of name.
func newBigramFilter(name *parsedName) bigramFilter {
	filter := bigramFilter{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}
	filter.addText(string(name.tokenized))

	for _, t := range name.terms {
		filter.addText(t.word)
	}

	for _, modelNumbers := range [...][]string{name.modelNumbers, name.compatibleModelNumbers} {
		for _, modelNumber := range modelNumbers {
			filter.addText(modelNumber)
		}
	}

	return filter
}

// joinBigramFilters returns the filter of first followed by second.
func joinBigramFilters(first, second *parsedName) bigramFilter {
	filter := first.bigrams
	for i := range filter {
		filter[i] &= second.bigrams[i]
	}

	end := strings.TrimRight(string(first.tokenized), " ")
	start := strings.TrimLeft(string(second.tokenized), " ")

	if end != "" && start != "" {
		filter.addBigram(end[len(end)-1], start[0])
	}

	return filter
}

func (f *bigramFilter) addText(text string) {
	previous := byte(' ')

	for i := range len(text) {
		if text[i] != ' ' {
			f.addBigram(previous, text[i])
			previous = text[i]
		}
	}
}

func (f *bigramFilter) addBigram(first, second byte) {
	bitIndex := hashBigram(first, second)
	f[bitIndex/64] &^= 1 << (bitIndex % 64)
}

// rejectsWord reports whether word is certainly no part of a term, of a model number or of the joined tokens.
func (f *bigramFilter) rejectsWord(word string) bool {
	for i := 1; i < len(word); i++ {
		bitIndex := hashBigram(word[i-1], word[i])
		if f[bitIndex/64]&(1<<(bitIndex%64)) != 0 && word[i-1] != ' ' && word[i] != ' ' {
			return true
		}
	}

	return false
}

func hashBigram(first, second byte) uint8 {
	return 37*first + second
}

// containsToken reports whether word is one of the tokens.
func (n *parsedName) containsToken(word string) bool {
	return !n.bigrams.rejectsWord(word) && n.tokenized.containsToken(word)
}

// containsJoined reports whether word is the concatenation of one or more consecutive tokens.
func (n *parsedName) containsJoined(word string) bool {
	return !n.bigrams.rejectsWord(word) && n.tokenized.containsJoined(word)
}
