package match

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// tokenizedText is normalized text with one space between tokens and one at each end.
// It supports searches across token boundaries: "dscw150" in "DSC-W150", or "backpack" in "back pack".
type tokenizedText string

// newTokenizedText treats letters and digits that nothing divides as one token.
func newTokenizedText(tokens token.List) tokenizedText {
	text := make([]byte, 0, 128)

	for index, t := range tokens {
		if t.Kind == token.Symbol {
			continue
		}

		isPossessive := t.Text == "s" && tokens.Text(index-1) == "'"
		if len(text) == 0 || !isPossessive && (!t.IsAdjacent || tokens[index-1].Kind == token.Symbol) {
			text = append(text, ' ')
		}

		for offset := range len(t.Text) {
			if t.Kind == token.Word || textnorm.IsDigit(t.Text[offset]) {
				text = append(text, t.Text[offset])
			} else {
				text = append(text, ' ')
			}
		}
	}

	return tokenizedText(append(text, ' '))
}

// containsJoined reports whether word is the concatenation of one or more consecutive tokens.
func (t tokenizedText) containsJoined(word string) bool {
	if word == "" {
		return false
	}

	for start := t.findTokenStart(word[0], 1); start >= 0; start = t.findTokenStart(word[0], start+1) {
		if t[start:].hasJoinedPrefix(word) {
			return true
		}
	}

	return false
}

// findTokenStart returns the offset of the first token from minOffset, which is at least 1, that begins with first, or -1.
func (t tokenizedText) findTokenStart(first byte, minOffset int) int {
	for offset := minOffset; offset < len(t); offset++ {
		distance := strings.IndexByte(string(t[offset:]), first)
		if distance < 0 {
			break
		}

		offset += distance
		if t[offset-1] == ' ' {
			return offset
		}
	}

	return -1
}

// containsToken reports whether word is one of the tokens.
func (t tokenizedText) containsToken(word string) bool {
	if word == "" {
		return false
	}

	for start := t.findTokenStart(word[0], 1); start >= 0; start = t.findTokenStart(word[0], start+1) {
		if rest, ok := strings.CutPrefix(string(t[start:]), word); ok && strings.HasPrefix(rest, " ") {
			return true
		}
	}

	return false
}

// hasJoinedPrefix reports whether word is the concatenation of the leading tokens.
func (t tokenizedText) hasJoinedPrefix(word string) bool {
	for i := range len(t) {
		switch {
		case word == "":
			return t[i] == ' '
		case t[i] == word[0]:
			word = word[1:]
		case t[i] != ' ':
			return false
		}
	}

	return false
}

// firstToken returns the first token, or "" if there is none.
func (t tokenizedText) firstToken() string {
	first, _, _ := strings.Cut(string(t[1:]), " ")
	return first
}
