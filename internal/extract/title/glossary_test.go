package title_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/title"
)

func TestGlossaryReplacesWordsOutsideBrand(t *testing.T) {
	glossary, err := title.NewGlossary([]title.Definition{
		{Words: []string{"Maapähklivõi", "zemesriekstu sviests"}, Means: "peanut butter"},
		{Words: []string{"mežs"}, Means: "cookies and cream"},
	})
	if err != nil {
		t.Fatal(err)
	}

	var parser title.Parser
	parser.SetGlossary(glossary)

	for text, expected := range map[string]string{
		"Whey MAAPAHKLIVOI 1 kg":         "whey peanut butter 1 kg",
		"Whey zemesriekstu-sviests 1 kg": "whey peanut butter 1 kg",
		"Whey zemesriekstu, sviests":     "whey zemesriekstu sviests",
		"Zelta Mežs Whey Mežs":           "zelta mezs whey cookies and cream",
	} {
		if got := strings.Join(parser.Parse(text, "Zelta Mežs").Tokens.Words(), " "); got != expected {
			t.Errorf("%q: got the words %q, expected %q", text, got, expected)
		}
	}

	if got := parser.ParseVariant("Maapähklivõi").ReadAsFlavor(); got != "peanut butter" {
		t.Errorf("got the flavor %q, expected peanut butter", got)
	}
}

func TestInvalidDefinitionIsRejected(t *testing.T) {
	for expected, definition := range map[string]title.Definition{
		"words and means are required":     {Means: "vanilla"},
		`"strawbery" is not in the built-`: {Words: []string{"mefus"}, Means: "wild strawbery"},
		`got "*purk"`:                      {Words: []string{"*purk"}, Means: "jar"},
		`got "purk, purki"`:                {Words: []string{"purk, purki"}, Means: "jar"},
		`got "12"`:                         {Words: []string{"12"}, Means: "kg"},
		`"Pudel" already means "bottle"`:   {Words: []string{"Pudel"}, Means: "can"},
	} {
		_, err := title.NewGlossary([]title.Definition{{Words: []string{"pudel"}, Means: "bottle"}, definition})
		if err == nil || !strings.HasPrefix(err.Error(), "vocabulary 2: ") || !strings.Contains(err.Error(), expected) {
			t.Errorf("%v: got the error %v, expected %q", definition, err, expected)
		}
	}
}
