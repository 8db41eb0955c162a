package analysis

import (
	"strings"
)

// Relation is the morphological distance of a stem from the original word.
type Relation uint8

// The relations, in ascending order of distance.
const (
	RelationExact Relation = iota
	RelationPlural
	RelationDerived // "light" for "lighting"
)

// minStemLength is the minimum length in bytes of a stem, unless a rule has its own.
const minStemLength = 3

// ForEachStem calls visit with word, which must be folded, and with each stem that it may be an inflection of.
// Two words are related if they share a stem. Stems need not be real words.
// The rules are language-independent, except for those of languages.
func ForEachStem(word string, languages Languages, visit func(stem string, relation Relation)) {
	visit(word, RelationExact)
	forEachSingular(word, func(stem string) { visit(stem, RelationPlural) })
	forEachVerbStem(strings.TrimSuffix(word, "s"), func(stem string) { visit(stem, RelationDerived) })
	languages.forEachStem(word, func(stem string) { visit(stem, RelationPlural) })
}

// AreInflections reports whether the shorter of two folded words is a stem of the longer one.
func AreInflections(first, second string) bool {
	const sharedPrefixLength = 2 // that every rule keeps

	if len(first) < len(second) {
		first, second = second, first
	}

	if len(second) < sharedPrefixLength || first[:sharedPrefixLength] != second[:sharedPrefixLength] {
		return false
	}

	isStem := false
	ForEachStem(first, 0, func(stem string, _ Relation) { isStem = isStem || stem == second })

	return isStem
}

var pluralSuffixRules = [...]struct {
	suffix, replacement string
	minStemLength       int
}{
	// English
	{"ies", "y", 2}, {"ves", "f", 3}, {"ives", "ife", 1},
	{"ses", "s", 2}, {"xes", "x", 2}, {"zes", "z", 2}, {"ches", "ch", 2}, {"shes", "sh", 2}, {"oes", "o", 3},
	// French
	{"aux", "au", 2}, {"aux", "al", 3}, {"eux", "eu", 3}, {"oux", "ou", 2},
	// German
	{"en", "e", 4}, {"en", "", 5}, {"eln", "el", 3}, {"ern", "er", 4},
	// Turkish
	{"lar", "", 3}, {"ler", "", 4}, {"lari", "", 2}, {"leri", "", 2},
}

func forEachSingular(word string, visit func(stem string)) {
	if stem, ok := strings.CutSuffix(word, "s"); ok && len(stem) >= minStemLength && !strings.HasSuffix(stem, "s") {
		visit(stem)
	}

	for _, rule := range pluralSuffixRules {
		if stem, ok := strings.CutSuffix(word, rule.suffix); ok && len(stem) >= rule.minStemLength {
			visit(stem + rule.replacement)
		}
	}
}

func forEachVerbStem(word string, visit func(stem string)) {
	stem, hasSuffix := strings.CutSuffix(word, "ing")
	if !hasSuffix {
		stem, hasSuffix = strings.CutSuffix(word, "ed")
	}

	last := len(stem) - 1
	if !hasSuffix || len(stem) < minStemLength || !strings.ContainsAny(stem, "aeiouy") || stem[last] == 'e' {
		return
	}

	if stem[last] == stem[last-1] && !strings.ContainsRune("lsfz", rune(stem[last])) {
		visit(stem[:last]) // "cut" for "cutting"
		return
	}

	visit(stem + "e") // "slide" for "sliding"

	if !isShortSyllable(stem) {
		visit(stem)
	}
}

// isShortSyllable reports whether stem doubles its last letter before a suffix, as "tap" does: "taping" is not from "tap".
func isShortSyllable(stem string) bool {
	last := len(stem) - 1
	return strings.IndexAny(stem, "aeiou") == last-1 && !strings.ContainsRune("aeiouwxy", rune(stem[last]))
}
