package title

import (
	"embed"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

//go:embed flavors
var flavorFiles embed.FS

// Unflavored is the canonical name of no flavor.
const Unflavored = "unflavored"

// flavorRole is the role of a phrase in or beside the name of a flavor.
type flavorRole uint8

const (
	roleNone                  flavorRole = iota
	roleFlavor                           // "vanilla"
	roleModifier                         // "double", "cream": part of a flavor only beside a roleFlavor
	roleMarker                           // "flavor", "sabor"
	roleConnector                        // "and"
	roleUnflavoredOption                 // "natural": unflavored only as the whole value of a flavor option
	roleIngredientNoun                   // the "oil" of "coconut oil"
	roleIngredientPreposition            // the "de" of "aceite de coco"
)

var flavorRolesBySection = map[string]flavorRole{
	"flavor":                 roleFlavor,
	"modifier":               roleModifier,
	"untranslated modifier":  roleModifier,
	"marker":                 roleMarker,
	"connector":              roleConnector,
	"unflavored option":      roleUnflavoredOption,
	"ingredient noun":        roleIngredientNoun,
	"ingredient preposition": roleIngredientPreposition,
}

// markerSuffixes end the German and Dutch compounds that name a flavor, such as "Vanillegeschmack".
var markerSuffixes = [...]string{"geschmack", "smaak"}

// flavorTerm is an entry of the flavor vocabulary.
type flavorTerm struct {
	role flavorRole
	name string // canonical
	rank int    // orders the flavors of a combined name
}

var loadFlavorTerms = sync.OnceValue(func() *token.PhraseMatcher[flavorTerm] {
	ranksByName := map[string]int{}
	for rank, line := range wordlist.MustLoad(flavorFiles, "flavors/en.txt") {
		if line.Section == "flavor" {
			ranksByName[line.Phrases[0]] = rank
		}
	}

	matcher := new(token.PhraseMatcher[flavorTerm])
	for _, line := range wordlist.MustLoad(flavorFiles, "flavors/*.txt") {
		hasCanonicalName := line.Section == "flavor" || line.Section == "modifier"

		for _, phrase := range line.Phrases {
			term := flavorTerm{role: flavorRolesBySection[line.Section], name: phrase}
			if hasCanonicalName {
				term.name = line.Phrases[0]
				term.rank = ranksByName[term.name]
			}

			addFlavorTerm(matcher, phrase, term)
		}
	}

	return matcher
})

func addFlavorTerm(matcher *token.PhraseMatcher[flavorTerm], phrase string, term flavorTerm) {
	matcher.MustAdd(phrase, term)

	if term.role == roleFlavor && !strings.Contains(phrase, " ") {
		for _, suffix := range markerSuffixes {
			matcher.MustAdd(phrase+suffix, term)
		}
	}
}

// matchFlavorTerm returns the longest term at tokens[start], and the index after it.
// An unknown word or a symbol is returned as a term of one token.
func matchFlavorTerm(tokens token.List, start int) (flavorTerm, int) {
	switch tokens[start].Text {
	case "&", "+", "-", "'":
		return flavorTerm{role: roleConnector}, start + 1
	}

	term, end := loadFlavorTerms().MatchLongest(tokens, start)
	if end == 0 {
		return flavorTerm{name: tokens[start].Text}, start + 1
	}

	return term, end
}
