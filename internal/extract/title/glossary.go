package title

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// Definition adds an operator's words to the vocabulary. The JSON names are a storage format.
type Definition struct {
	// Words have the syntax of token.PhraseMatcher.Add, without a wildcard.
	Words []string `toml:"words" json:"words"`
	// Means is the phrase of the built-in vocabulary as which Words are read.
	Means string `toml:"means" json:"means"`
}

// Glossary holds compiled definitions. It is safe for concurrent use.
type Glossary struct {
	meanings token.PhraseMatcher[token.List]
}

// NewGlossary compiles definitions, and returns nil for none. The error lists every invalid one by its 1-based position.
func NewGlossary(definitions []Definition) (*Glossary, error) {
	if len(definitions) == 0 {
		return nil, nil
	}

	glossary := &Glossary{}
	meansByWord := map[string]string{}

	var errs []error
	for index, definition := range definitions {
		if err := glossary.addDefinition(definition, meansByWord); err != nil {
			errs = append(errs, fmt.Errorf("vocabulary %d: %w", index+1, err))
		}
	}

	return glossary, errors.Join(errs...)
}

// addDefinition also adds the folded words of definition to meansByWord.
func (g *Glossary) addDefinition(definition Definition, meansByWord map[string]string) error {
	meaning := token.Append(nil, definition.Means)
	if len(meaning) == 0 || len(definition.Words) == 0 {
		return errors.New(`words and means are required, as in words = ["mefus"] and means = "strawberry"`)
	}

	if word := findUnknownWord(meaning); word != "" {
		return fmt.Errorf(`means %q: %q is not in the built-in vocabulary: expected a flavor, a kind of goods, a container `+
			`or a unit, such as "strawberry", "shirt", "bottles" or "kg"`, definition.Means, word)
	}

	for _, phrase := range definition.Words {
		tokens := token.Append(nil, strings.TrimPrefix(phrase, "="))
		if tokens.At(0).Kind != token.Word || strings.ContainsAny(phrase, "*,") {
			return fmt.Errorf(`words: got %q, expected one word or phrase that begins with a letter and has no "*" or ","`, phrase)
		}

		folded := strings.Join(tokens.Words(), " ")
		if means, isDefined := meansByWord[folded]; isDefined && means != definition.Means {
			return fmt.Errorf("words: %q already means %q", phrase, means)
		}

		meansByWord[folded] = definition.Means

		if err := g.meanings.Add(phrase, meaning); err != nil {
			return fmt.Errorf("words: %w", err)
		}
	}

	return nil
}

// findUnknownWord returns the first of tokens that is in no phrase of the built-in vocabulary, or "".
func findUnknownWord(tokens token.List) string {
	for index := 0; index < len(tokens); {
		end := lookupTerm(tokens, index).end

		if flavor, flavorEnd := matchFlavorTerm(tokens, index); flavor.role != roleNone {
			end = max(end, flavorEnd)
		}

		word := tokens[index].Text
		if end == 0 && quantity.ClassifyWords(tokens[index:index+1]) == 0 && !quantity.IsUnit(word) {
			return word
		}

		index = max(end, index+1)
	}

	return ""
}

// replaceDefinedWords replaces each phrase of the glossary outside the brand with the tokens of its meaning, which take
// its offset. It reports whether there was one.
func (b *builder) replaceDefinedWords() bool {
	if b.glossary == nil {
		return false
	}

	var replaced token.List
	copiedCount := 0

	for index := 0; index < len(b.tokens); {
		meaning, end := b.glossary.meanings.MatchLongest(b.tokens, index)
		if !b.isFree(index, end) || containsSeparator(b.tokens, index, end) {
			index++
			continue
		}

		meaning = slices.Clone(meaning)
		meaning[0].IsAdjacent = b.tokens[index].IsAdjacent
		meaning[0].IsCapitalized = b.tokens[index].IsCapitalized

		for i := range meaning {
			meaning[i].Offset = b.tokens[index].Offset
		}

		replaced = append(replaced, b.tokens[copiedCount:index]...)
		replaced = append(replaced, meaning...)
		copiedCount = end
		index = end
	}

	if copiedCount == 0 {
		return false
	}

	b.tokens = append(replaced, b.tokens[copiedCount:]...)

	return true
}
