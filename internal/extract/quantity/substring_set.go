package quantity

import (
	"slices"
	"strings"
)

// substringSet finds any of several strings of at least three bytes in one pass over a text.
type substringSet struct {
	substrings []string
	isPrefix   [1 << 15]bool // indexed by hashTrigram
}

func newSubstringSet(substrings []string) *substringSet {
	set := &substringSet{substrings: substrings}
	for _, substring := range substrings {
		set.isPrefix[hashTrigram(substring[0], substring[1], substring[2])] = true
	}

	return set
}

// occursIn reports whether text contains one of the substrings.
func (s *substringSet) occursIn(text string) bool {
	for offset := 0; offset+2 < len(text); offset++ {
		if s.isPrefix[hashTrigram(text[offset], text[offset+1], text[offset+2])] && s.matchesStart(text[offset:]) {
			return true
		}
	}

	return false
}

func (s *substringSet) matchesStart(text string) bool {
	return slices.ContainsFunc(s.substrings, func(substring string) bool { return strings.HasPrefix(text, substring) })
}

// hashTrigram concatenates the low five bits of each byte, which distinguish the ASCII letters.
func hashTrigram(first, second, third byte) uint {
	return uint(first&31)<<10 | uint(second&31)<<5 | uint(third&31)
}
