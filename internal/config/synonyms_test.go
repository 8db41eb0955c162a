package config

import (
	"strings"
	"testing"
)

func TestValidateSynonyms(t *testing.T) {
	for expectedError, synonyms := range map[string][]Synonym{
		"":                                  {{Terms: []string{"decaf", "caffeine free", "Caffeine-free"}}, {Terms: []string{"绿茶", "green tea"}}},
		"synonym 1: got 1 terms":            {{Terms: []string{"decaf, caffeine free"}}},
		"got 21 terms":                      {{Terms: make([]string, 21)}},
		`"--" has no letter or digit`:       {{Terms: []string{"decaf", "--"}}},
		"more than 8 words":                 {{Terms: []string{"decaf", strings.Repeat("word ", 9)}}},
		`"Decaf" is also in synonym 1`:      {{Terms: []string{"decaf", "dek"}}, {Terms: []string{"Decaf", "deca"}}},
		"10001 entries, the maximum is 100": make([]Synonym, 10_001),
	} {
		err := (&Config{Synonyms: synonyms}).validateSynonyms()
		if (err == nil) != (expectedError == "") || err != nil && !strings.Contains(err.Error(), expectedError) {
			t.Errorf("got error %v, expected %q", err, expectedError)
		}
	}
}
