package analysis

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

var umlautExpander = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ø", "oe", "å", "aa")

// ListFoldedVariants returns the folded form of token. For a token with umlauts it also returns the form in which
// they are expanded, as in "muehle". Since "oe" is never contracted, "poet" does not match "pot".
func ListFoldedVariants(token string) []string {
	if textnorm.IsASCII(token) {
		return []string{token}
	}

	folded := textnorm.Fold(token)

	expanded := umlautExpander.Replace(token)
	if expanded == token {
		return []string{folded}
	}

	return []string{folded, textnorm.Fold(expanded)}
}

// NormalizeKey returns a key that is equal for labels, such as brands, that differ only in case, diacritics,
// spacing and punctuation.
func NormalizeKey(label string) string {
	var tokenizer Tokenizer
	tokenizer.Reset(label)

	var key []byte
	for tokenizer.Next() {
		key = append(key, tokenizer.Text...)
	}

	if len(key) == 0 {
		return strings.TrimSpace(label)
	}

	return textnorm.Fold(string(key))
}
