package analysis

import (
	"slices"
	"strings"
)

// minCompoundPartLength is the minimum length in bytes of each part of a compound with an unknown modifier.
const minCompoundPartLength = 4

// CompoundHead is a form that a word takes as the last part of a compound.
type CompoundHead struct {
	Text       string
	GermanOnly bool // the form is valid only in German text
}

// ListCompoundHeads returns word, which must be folded and not empty, and its possible singular or plural forms.
func ListCompoundHeads(word string) []CompoundHead {
	heads := []CompoundHead{{Text: word}}
	last := len(word) - 1

	switch {
	case word[last] == 's' && len(word) > minStemLength && !strings.HasSuffix(word, "ss"):
		return append(heads, CompoundHead{Text: word[:last]})
	case word[last] == 'e':
		heads = append(heads, CompoundHead{Text: word + "n"})
	case strings.HasSuffix(word, "en") && len(word) > minStemLength+1:
		heads = append(heads, CompoundHead{Text: word[:last]})
	default:
		heads = append(heads, CompoundHead{Text: word + "e", GermanOnly: true})
	}

	return append(heads, CompoundHead{Text: word + "s"})
}

var derivationalSuffixes = []string{"able", "ible", "ing", "ion", "ment", "les", "nes", "ship", "ate", "ive", "ity", "ile", "ed", "ly"}

// IsDerivationalSuffix reports whether word is much more often a suffix than the head of a compound.
func IsDerivationalSuffix(word string) bool {
	return slices.Contains(derivationalSuffixes, strings.TrimSuffix(word, "s"))
}

// IsLikelyCompound guesses whether a word of unknown language is a compound of head and modifier, which is not a known
// word. Both parts must be long, and head must not end in a derivational suffix: "adjustable" is not a table.
func IsLikelyCompound(modifier []byte, head string) bool {
	if len(modifier) < minCompoundPartLength || len(head) < minCompoundPartLength {
		return false
	}

	singular := strings.TrimSuffix(head, "s")

	return !slices.ContainsFunc(derivationalSuffixes, func(suffix string) bool { return strings.HasSuffix(singular, suffix) })
}
