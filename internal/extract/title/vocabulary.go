package title

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

//go:embed vocabulary
var vocabularyFiles embed.FS

// trait is a grammatical property of a phrase. Each trait is one bit.
type trait uint32

const (
	// Traits of nouns.
	traitHeadFirst trait = 1 << iota // only in languages that put the head before its modifiers
	traitFlavor                      // also names a flavor: "cookie", "coffee"
	traitGeneric                     // often only modifies another noun: "protein", "vitamin"
	traitAmbiguous                   // a durable only in some contexts: "bottle", "tee"
	traitLikely                      // with traitAmbiguous: a durable unless the title has a food or the weight of a pack: "jug", "scoop"
	traitPackaging                   // a durable only beside a qualifier: "tin"

	// Traits of other words.
	traitQualifier     // marks an ambiguous noun as a durable: "insulated", "logo"
	traitEmpty         // does so even beside a weight
	traitBundle        // names a set of products unless it is counted: "pack", "stack"
	traitLinker        // introduces a modifier: "of", "de"
	traitWith          // introduces an ingredient, a gift or an accessory
	traitFor           // introduces what a thing fits
	traitAudience      // after "for", part of the product line: "women"
	traitGift          // "free", "gratis"
	traitMassUnit      // a unit of mass
	traitBulkUnit      // a unit of mass in which snacks are not sold
	traitOtherUnit     // any other word that follows the number of a size
	traitBrandSuffix   // a word that a brand's name may have or lack: "nutrition", "GmbH"
	traitBrandSpelling // a word for a pack as brands spell it: "pak"
	traitDescriptor    // cannot be a brand on its own: "organic", "isolate"
	traitNoise
)

// meaning is what the vocabulary knows about a phrase.
type meaning struct {
	class  Class
	traits trait
}

// meaningsByLabel maps the words of a section's name to their meaning. The section [snack flavor] has two.
var meaningsByLabel = map[string]meaning{
	"substance": {class: Substance}, "brew": {class: Substance | Brew, traits: traitFlavor}, "powder": {class: Powder},
	"capsule": {class: Capsule}, "gummy": {class: Gummy}, "bar": {class: Bar}, "snack": {class: Snack},
	"drink": {class: Drink}, "food": {class: Food}, "cosmetic": {class: Cosmetic}, "merchandise": {class: Merchandise},
	"vessel": {class: Vessel}, "device": {class: Device}, "accessory": {class: Accessory},

	"flavor": {traits: traitFlavor}, "generic": {traits: traitGeneric}, "ambiguous": {traits: traitAmbiguous},
	"likely": {traits: traitAmbiguous | traitLikely}, "empty": {traits: traitQualifier | traitEmpty},
	"bundle":    {traits: traitBundle},
	"packaging": {traits: traitPackaging}, "qualifier": {traits: traitQualifier}, "linker": {traits: traitLinker},
	"with": {traits: traitWith}, "for": {traits: traitFor}, "audience": {traits: traitAudience}, "gift": {traits: traitGift},
	"mass-unit": {traits: traitMassUnit}, "bulk-unit": {traits: traitMassUnit | traitBulkUnit},
	"other-unit": {traits: traitOtherUnit}, "brand-suffix": {traits: traitBrandSuffix},
	"descriptor": {traits: traitDescriptor}, "noise": {traits: traitNoise}, "brand-spelling": {traits: traitBrandSpelling},

	// An idiom hides the meanings of its words: "sugar free" is no gift.
	"idiom": {},
}

var headFirstLanguages = map[string]bool{"fr": true, "es": true, "it": true, "pt": true, "pl": true, "ro": true}

// entry is a phrase of the vocabulary.
type entry struct {
	meaning
	specificity int // decides between phrases that match the same tokens
}

// wholeWordBonus makes a whole word more specific than any part of a compound.
const wholeWordBonus = 1000

var loadVocabulary = sync.OnceValue(func() *token.PhraseMatcher[entry] {
	matcher := new(token.PhraseMatcher[entry])
	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt") {
		if err := addLine(matcher, line); err != nil {
			panic(fmt.Errorf("load title vocabulary %q: %w", line.Language, err))
		}
	}

	return matcher
})

func addLine(matcher *token.PhraseMatcher[entry], line wordlist.Line) error {
	var sum meaning
	for label := range strings.FieldsSeq(line.Section) {
		part, ok := meaningsByLabel[label]
		if !ok {
			return fmt.Errorf("unknown label %q in section [%s]", label, line.Section)
		}

		sum.class |= part.class
		sum.traits |= part.traits
	}

	if sum.class != 0 && headFirstLanguages[line.Language] {
		sum.traits |= traitHeadFirst
	}

	for _, phrase := range line.Phrases {
		specificity := len(textnorm.Fold(phrase))
		if !strings.Contains(phrase, "*") {
			specificity += wholeWordBonus
		}

		if err := matcher.Add(phrase, entry{meaning: sum, specificity: specificity}); err != nil {
			return err
		}
	}

	return nil
}

// term is the longest phrase that begins at a token. The phrase's other tokens have the zero term.
type term struct {
	meaning
	end int // the index after the phrase, or 0 if no phrase begins here
}

func (m meaning) has(traits trait) bool {
	return m.traits&traits != 0
}

// appendTerms appends one term for each of tokens.
func appendTerms(terms []term, tokens token.List) []term {
	for index := 0; index < len(tokens); {
		match := lookupTerm(tokens, index)
		terms = append(terms, match)

		for index++; index < match.end; index++ {
			terms = append(terms, term{})
		}
	}

	return terms
}

func lookupTerm(tokens token.List, index int) term {
	if tokens[index].Kind == token.Symbol {
		return term{}
	}

	var best term
	bestSpecificity := 0

	loadVocabulary().MatchAt(tokens, index, func(candidate entry, end int) {
		switch {
		case end > index+1 && containsSeparator(tokens, index, end):
		case end > best.end || end == best.end && candidate.specificity > bestSpecificity:
			best = term{meaning: candidate.meaning, end: end}
			bestSpecificity = candidate.specificity
		case end == best.end && candidate.specificity == bestSpecificity:
			best.meaning = mergeMeanings(best.meaning, candidate.meaning)
		}
	})

	return best
}

// mergeMeanings combines the entries of a word that is in several sections or languages.
func mergeMeanings(first, second meaning) meaning {
	merged := meaning{class: first.class | second.class, traits: first.traits | second.traits}
	if first.class != 0 && second.class != 0 && first.has(traitHeadFirst) != second.has(traitHeadFirst) {
		merged.traits &^= traitHeadFirst
	}

	return merged
}

// getTerm returns the term at index, or the zero term if index is out of range.
func (b *builder) getTerm(index int) term {
	if index < 0 || index >= len(b.terms) {
		return term{}
	}

	return b.terms[index]
}
