package segment

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// termInfo holds what a dictionary knows of a term besides its occurrences.
type termInfo struct {
	text string // folded
	kind analysis.TokenKind
	termSpellings
}

type termSpellings struct {
	surfaceForm string   // with diacritics; empty if the first occurrence had none
	aliases     []string // with expanded umlauts, such as "moehre" for "mohre"
}

// maxAliases bounds the spellings of a word, each of whose vowels may have an umlaut.
const maxAliases = 64

func (s *termSpellings) addAliases(aliases []string) {
	for _, alias := range aliases {
		if len(s.aliases) < maxAliases && !slices.Contains(s.aliases, alias) {
			s.aliases = append(s.aliases, alias)
		}
	}
}

// appendSpellings appends nothing for nil or the zero value.
func appendSpellings(buffer []byte, spellings *termSpellings) []byte {
	if spellings == nil || spellings.surfaceForm == "" && len(spellings.aliases) == 0 {
		return buffer
	}

	buffer = appendLengthPrefixed(buffer, spellings.surfaceForm)
	for _, alias := range spellings.aliases {
		buffer = appendLengthPrefixed(buffer, alias)
	}

	return buffer
}

func decodeSpellings(encoded []byte) termSpellings {
	var spellings termSpellings
	if len(encoded) == 0 {
		return spellings
	}

	text, rest := cutLengthPrefixed(encoded)
	spellings.surfaceForm = string(text)

	for len(rest) > 0 {
		text, rest = cutLengthPrefixed(rest)
		spellings.aliases = append(spellings.aliases, string(text))
	}

	return spellings
}

// forEachKey calls visit with each key under which the term is looked up, if it occurs in documents of languages.
func (info *termInfo) forEachKey(languages analysis.Languages, visit func(TermKey, analysis.Relation)) {
	visitSpelling := func(text string) {
		if info.kind != analysis.KindWord {
			visit(NewTermKey(text), analysis.RelationExact)
			return
		}

		analysis.ForEachStem(text, languages, func(stem string, relation analysis.Relation) { visit(NewTermKey(stem), relation) })
	}

	visitSpelling(info.text)

	for _, alias := range info.aliases {
		visitSpelling(alias)
	}
}
