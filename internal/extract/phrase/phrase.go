// Package phrase finds many fixed phrases in one pass over a text, using a trie.
//
// Matching ignores case, diacritics and punctuation between letters: "ust idnr" matches "USt.-IdNr.".
// A phrase begins and ends at a word boundary. A change between letters and digits is also a boundary,
// and so is an upper-case letter after a lower-case one.
package phrase

import (
	"fmt"
	"iter"
	"math"
	"strings"
)

const (
	// maxSeparatorRun is the maximum number of consecutive separators inside a match.
	maxSeparatorRun = 3
	// maxNodeCount is the number of trie nodes that a child index can address.
	maxNodeCount = math.MaxUint16 + 1
)

// Set is a set of phrases, each with a label. It is safe for concurrent use.
type Set[Label comparable] struct {
	nodes []trieNode[Label] // the root has index 0
}

type trieNode[Label any] struct {
	children   [alphabetSize]uint16 // node index by symbol; 0 if there is no child
	label      Label
	isTerminal bool // a phrase ends here
	isPrefix   bool // the phrase may end inside a word
}

// Match is an occurrence of a phrase at text[Start:End].
type Match[Label any] struct {
	Label      Label
	Start, End int
}

// umlautExpander returns the spelling that German and Danish use where their own letters are not available.
var umlautExpander = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "æ", "ae", "ø", "oe", "å", "aa")

// NewSet builds a set from the "|"-separated phrases of each label. A trailing "*" makes the last word a prefix.
// An umlaut also matches its two-letter spelling.
// It panics if a phrase is empty, has two labels or contains a letter that is not Latin, Greek or Cyrillic.
func NewSet[Label comparable](phrasesByLabel map[Label]string) *Set[Label] {
	set := &Set[Label]{nodes: make([]trieNode[Label], 1)}
	for label, phrases := range phrasesByLabel {
		for phrase := range strings.SplitSeq(phrases, "|") {
			set.addPhrase(phrase, label)

			if expanded := umlautExpander.Replace(phrase); expanded != phrase {
				set.addPhrase(expanded, label)
			}
		}
	}

	return set
}

// NewUnlabeledSet builds a set from "|"-separated phrases that all have the label true.
func NewUnlabeledSet(phrases string) *Set[bool] {
	return NewSet(map[bool]string{true: phrases})
}

func (s *Set[Label]) addPhrase(phrase string, label Label) {
	nodeIndex := 0
	for _, r := range phrase {
		symbol := lookupSymbol(r)

		switch {
		case symbol == symbolSeparator:
			continue
		case symbol == symbolOtherLetter:
			panic(fmt.Sprintf("phrase: %q contains the unsupported letter %q", phrase, r))
		case len(s.nodes) == maxNodeCount:
			panic(fmt.Sprintf("phrase: %q exceeds the limit of %d trie nodes", phrase, maxNodeCount))
		}

		if s.nodes[nodeIndex].children[symbol] == 0 {
			s.nodes[nodeIndex].children[symbol] = uint16(len(s.nodes))
			s.nodes = append(s.nodes, trieNode[Label]{})
		}

		nodeIndex = int(s.nodes[nodeIndex].children[symbol])
	}

	if nodeIndex == 0 {
		panic(fmt.Sprintf("phrase: %q contains no letter or digit", phrase))
	}

	node := &s.nodes[nodeIndex]
	if node.isTerminal && node.label != label {
		panic(fmt.Sprintf("phrase: %q has the labels %v and %v", phrase, node.label, label))
	}

	node.label = label
	node.isTerminal = true
	node.isPrefix = node.isPrefix || strings.HasSuffix(phrase, "*")
}

// FindAll yields the matches in text from left to right, the longest at each offset.
// Matches do not overlap and do not span a line break.
func (s *Set[Label]) FindAll(text string) iter.Seq[Match[Label]] {
	return func(yield func(Match[Label]) bool) {
		for offset := 0; offset < len(text); {
			symbol, size := decodeSymbol(text, offset)
			if symbol == symbolSeparator {
				offset += size
				continue
			}

			match := s.findLongestMatch(text, offset)
			if match.End == 0 {
				offset = findWordEnd(text, offset+size)
				continue
			}

			if !yield(match) {
				return
			}

			offset = match.End
		}
	}
}

// FindFirst returns the leftmost match in text, and whether there is one.
func (s *Set[Label]) FindFirst(text string) (Match[Label], bool) {
	for match := range s.FindAll(text) {
		return match, true
	}

	return Match[Label]{}, false
}

// HasMatch reports whether text contains any of the phrases.
func (s *Set[Label]) HasMatch(text string) bool {
	_, ok := s.FindFirst(text)
	return ok
}

// findLongestMatch returns the longest match that begins at start, or the zero Match.
func (s *Set[Label]) findLongestMatch(text string, start int) Match[Label] {
	var longest Match[Label]
	node := &s.nodes[0]
	separatorCount := 0

	for offset := start; offset < len(text) && text[offset] != '\n' && separatorCount <= maxSeparatorRun; {
		symbol, size := decodeSymbol(text, offset)
		offset += size

		if symbol == symbolSeparator {
			separatorCount++
			continue
		}

		if node.children[symbol] == 0 {
			break
		}

		node = &s.nodes[node.children[symbol]]
		separatorCount = 0

		if node.isTerminal && (node.isPrefix || isWordBoundary(text, offset)) {
			longest = Match[Label]{Label: node.label, Start: start, End: offset}
		}
	}

	if longest.End > 0 {
		longest.End = findWordEnd(text, longest.End)
	}

	return longest
}

func findWordEnd(text string, offset int) int {
	// The common case: no boundary lies before a lower-case ASCII letter, unless a digit precedes it.
	if previous := text[offset-1]; previous < '0' || previous > '9' {
		for offset < len(text) && 'a' <= text[offset] && text[offset] <= 'z' {
			offset++
		}
	}

	for !isWordBoundary(text, offset) {
		_, size := decodeSymbol(text, offset)
		offset += size
	}

	return offset
}

// isWordBoundary reports whether a word ends at offset, which must follow a letter or a digit.
func isWordBoundary(text string, offset int) bool {
	if offset == len(text) {
		return true
	}

	previous := text[offset-1]
	next := text[offset]
	symbol, _ := decodeSymbol(text, offset)

	return symbol == symbolSeparator ||
		(symbol >= symbolDigit0) != ('0' <= previous && previous <= '9') ||
		'a' <= previous && previous <= 'z' && 'A' <= next && next <= 'Z'
}
