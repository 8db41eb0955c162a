package config

import (
	"github.com/shopwren/shopwren/internal/extract/token"
)

// Limits of the synonyms, which bound the work of one search.
const (
	MaxSynonymWords = 8 // per term
	maxSynonymTerms = 20
	maxSynonymSets  = 10_000
)

// Synonym is a set of words or phrases, each of which finds the others in a search.
type Synonym struct {
	Terms []string `toml:"terms"`
}

func (c *Config) validateSynonyms() error {
	var errs errorList

	if len(c.Synonyms) > maxSynonymSets {
		errs.addf("synonym: got %d entries, the maximum is %d", len(c.Synonyms), maxSynonymSets)
		return errs.join()
	}

	indexBySpelling := map[string]int{}

	for index, synonym := range c.Synonyms {
		if len(synonym.Terms) < 2 || len(synonym.Terms) > maxSynonymTerms {
			errs.addf(`synonym %d: got %d terms, expected 2 to %d, as in terms = ["decaf", "caffeine free"]`,
				index+1, len(synonym.Terms), maxSynonymTerms)

			continue
		}

		for _, term := range synonym.Terms {
			tokens := token.Append(nil, term)
			spelling := tokens.JoinAlphanumerics()
			otherIndex, isTaken := indexBySpelling[spelling]
			indexBySpelling[spelling] = index

			switch {
			case spelling == "":
				errs.addf("synonym %d: the term %q has no letter or digit", index+1, term)
			case countWords(tokens) > MaxSynonymWords:
				errs.addf("synonym %d: the term %q has more than %d words", index+1, term, MaxSynonymWords)
			case isTaken && otherIndex != index:
				errs.addf("synonym %d: the term %q is also in synonym %d; merge the two", index+1, term, otherIndex+1)
			}
		}
	}

	return errs.join()
}

func countWords(tokens token.List) int {
	wordCount := 0
	for _, current := range tokens {
		if current.Kind != token.Symbol {
			wordCount++
		}
	}

	return wordCount
}
