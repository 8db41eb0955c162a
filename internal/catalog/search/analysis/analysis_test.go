package analysis

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTokenizer(t *testing.T) {
	for text, expected := range map[string]string{
		"Men's l'huile İSTANBUL'da Brand™": "mens l huile istanbul da brand",
		"2x250g 1.000 ml 0,750 l 3,5% .75": "2 x 250 g 1000 ml 0.750 l 3.5 0.75",
		`1 1/2" 3/4in 250/500 6' 80's`:     "1-1/2 in 3/4 in 250 500 6 ft 80 s",
		"X100V 1000XM4 4ftx8ft 3 ft x6":    "x100v 1000xm4 4 ft x 8 ft 3 ft x 6",
		"Kaf\u00ADfee ﬁlter ＡＢ１２":          "kaffee filter ab12",
		"ｶﾞラス茶1kg":                         "が ら す 茶 1 kg",
	} {
		var tokenizer Tokenizer
		tokenizer.Reset(text)

		var got []string
		for tokenizer.Next() {
			got = append(got, string(tokenizer.Text))
		}

		if strings.Join(got, " ") != expected {
			t.Errorf("%s: got %q, expected %q", text, got, expected)
		}
	}
}

// haveCommonStem reports whether the two space-separated words of pair share a stem.
func haveCommonStem(pair string, languages Languages) bool {
	first, second, _ := strings.Cut(pair, " ")

	var firstStems []string
	ForEachStem(first, languages, func(stem string, _ Relation) { firstStems = append(firstStems, stem) })

	hasCommonStem := false
	ForEachStem(second, languages, func(stem string, _ Relation) {
		hasCommonStem = hasCommonStem || slices.Contains(firstStems, stem)
	})

	return hasCommonStem
}

func TestInflectedFormsShareStem(t *testing.T) {
	for _, pair := range []string{"box boxes", "knife knives", "berry berries", "slides sliding", "cut cutting", "tasse tassen", "kahve kahveler"} {
		if !haveCommonStem(pair, 0) {
			t.Errorf("%s: expected a common stem", pair)
		}
	}

	for _, pair := range []string{"pin pine", "corn corner", "pan panes", "tap taping", "see seed", "roll roller", "bras brass"} {
		if haveCommonStem(pair, 0) {
			t.Errorf("%s: expected no common stem", pair)
		}
	}

	for _, pair := range []string{"schuh schuhe", "kind kinder"} {
		if !haveCommonStem(pair, German) {
			t.Errorf("%s: expected a common German stem", pair)
		}
	}
}

func TestPluralsOfRomanceLanguagesAndDutchShareStem(t *testing.T) {
	for language, pairs := range map[string][]string{
		"fr":    {"gelule gelules", "gateau gateaux", "mineral mineraux", "cheveu cheveux", "chou choux"},
		"es-MX": {"limon limones", "nuez nueces", "barrita barritas", "molido molidas", "sabor sabores", "dulce dulces"},
		"it":    {"barretta barrette", "chicco chicchi", "formaggio formaggi", "noce noci", "pesca pesche", "arancia arance"},
		"nl":    {"boon bonen", "reep repen", "eiwit eiwitten", "druif druiven", "doos dozen", "groen groene", "koffieboon koffiebonen"},
	} {
		for _, pair := range pairs {
			if !haveCommonStem(pair, ParseLanguage(language)) {
				t.Errorf("%s: expected a common stem in %s", pair, language)
			}
		}
	}
}

func TestComputeEditDistance(t *testing.T) {
	const limit = 2

	distances := map[string]int{"kettle": 0, "ketle": 1, "kettles": 1, "ketlte": 1, "köttle": 1, "ektlte": 2, "cattle": 2, "mug": limit + 1}
	for word, expected := range distances {
		got := min(ComputeEditDistance([]rune("kettle"), []rune(word), limit), limit+1)
		if got != expected {
			t.Errorf("%s: got %d, expected %d", word, got, expected)
		}
	}
}

func FuzzTokenizer(f *testing.F) {
	for _, seed := range []string{"2x250g 1 1/2\"", "İ\u0301ｶﾞ", "1.2.3,4/", "3 ftｘ4", "\xff'9's"} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		var tokenizer Tokenizer
		tokenizer.Reset(text)

		previousEnd := 0
		for tokenizer.Next() {
			token := tokenizer.Token
			hasValidOffsets := previousEnd <= token.Start && token.Start < token.End
			hasValidText := len(token.Text) > 0 && len(token.Text) <= MaxTokenBytes && utf8.Valid(token.Text)

			if !hasValidOffsets || !hasValidText {
				t.Fatalf("invalid token %+v after offset %d", token, previousEnd)
			}

			previousEnd = token.End
		}
	})
}
