package category

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// vocabularyFiles has one directory for each set. A section is named "[category]" or "[category role]".
//
//go:embed vocabulary
var vocabularyFiles embed.FS

// role is what a phrase says about its category.
type role uint8

const (
	roleDefinite role = iota // names the category: "whey"
	roleGeneric              // names it, unless a definite word names another: "protein"
	roleLikely               // needs one more sign: "pump"
	roleHint                 // needs two more signs: "Ethiopia"
	roleTerm                 // like a hint, but adds to hints and to other terms: "washed"
	roleStem                 // a term that is part of an invented name, if the word has no other meaning: "crea*"
	roleTopic                // counts only toward the topic of a description: "appetite"
	roleNot                  // excludes the category: "extract"
	roleLabel                // definite, but only as a shop's category or tag: "single origin"
	roleOption               // definite as the name or value of an option: "grind"
	roleVariant              // definite in the name of a variant that is sold by weight: "French press"
	roleShop                 // in a shop's name or description: "roasters"
	roleTarget               // the product is for an animal or a use that no category covers: "for dogs"
	roleCount
)

var rolesByName = map[string]role{
	"": roleDefinite, "generic": roleGeneric, "likely": roleLikely, "hint": roleHint, "not": roleNot, "label": roleLabel,
	"term": roleTerm, "stem": roleStem, "topic": roleTopic, "option": roleOption, "variant": roleVariant, "shop": roleShop,
	"target": roleTarget,
}

// evidence holds, for each role, the categories that a phrase or a text has a phrase for.
type evidence [roleCount]mask

func (e *evidence) add(other *evidence) {
	for index := range e {
		e[index] |= other[index]
	}
}

// selectSuggested returns the categories that e names or points to, however weakly.
func (e *evidence) selectSuggested() mask {
	return e[roleDefinite] | e[roleGeneric] | e[roleLikely] | e[roleHint] | e[roleTerm]
}

var loadVocabulary = sync.OnceValue(func() *token.PhraseMatcher[*evidence] {
	matcher := new(token.PhraseMatcher[*evidence])
	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*/*.txt") {
		meaning := parseSectionName(line.Section)
		for _, phrase := range line.Phrases {
			for _, expanded := range expandShortAffix(phrase) {
				matcher.MustAdd(expanded, meaning)
			}
		}
	}

	return matcher
})

// expandShortAffix expands a wildcard with three letters, such as "iso*", to those with four that a PhraseMatcher accepts.
func expandShortAffix(phrase string) []string {
	if len(phrase) != len("iso*") || !strings.Contains(phrase, "*") {
		return []string{phrase}
	}

	var phrases []string

	for letter := 'a'; letter <= 'z'; letter++ {
		if prefix, isPrefix := strings.CutSuffix(phrase, "*"); isPrefix {
			phrases = append(phrases, prefix+string(letter)+"*")
		} else {
			phrases = append(phrases, "*"+string(letter)+phrase[1:])
		}
	}

	return phrases
}

func parseSectionName(section string) *evidence {
	// An idiom means nothing, and as the longer phrase hides the words in it.
	if section == "idiom" {
		return &evidence{}
	}

	categoryName, roleName, _ := strings.Cut(section, " ")
	category := findCategory(categoryName)

	sectionRole, isRole := rolesByName[roleName]
	if category == 0 || !isRole {
		panic(fmt.Sprintf("category vocabulary: unknown category or role in section [%s]", section))
	}

	var meaning evidence
	meaning[sectionRole] = category

	// "Decaf" implies nothing, because there is also decaffeinated tea. What is no whey may be another protein.
	if category != decaf && sectionRole != roleNot {
		meaning[sectionRole] = category.addParents()
	}

	return &meaning
}

// matchPhrase returns the meaning of the longest phrase at start and the index after it, or start+1 if there is none.
func matchPhrase(tokens token.List, start int) (meaning evidence, end int) {
	end = start + 1
	if tokens[start].Kind == token.Symbol {
		return meaning, end
	}

	isKnownWord := false

	loadVocabulary().MatchAt(tokens, start, func(candidate *evidence, candidateEnd int) {
		isKnownWord = isKnownWord || candidate[roleStem]|candidate[roleTopic] == 0

		if candidateEnd > end {
			meaning = evidence{}
			end = candidateEnd
		}

		if candidateEnd == end {
			meaning.add(candidate)
		}
	})

	if isKnownWord {
		meaning[roleStem] = 0
	}

	return meaning, end
}

// collectExclusions returns the categories that any phrase in tokens excludes, even one inside a longer phrase.
func collectExclusions(tokens token.List) mask {
	var excluded mask
	for index := range tokens {
		loadVocabulary().MatchAt(tokens, index, func(meaning *evidence, _ int) { excluded |= meaning[roleNot] })
	}

	return excluded
}

// collectEvidence returns the union of the meanings of all phrases in tokens.
func collectEvidence(tokens token.List) evidence {
	var sum evidence
	for index := 0; index < len(tokens); {
		var meaning evidence
		meaning, index = matchPhrase(tokens, index)
		sum.add(&meaning)
	}

	return sum
}
