package title_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/title"
)

func TestQuantitySpans(t *testing.T) {
	for text, expected := range map[string]string{
		"Whey 2 x 900 g (60 servings)":      "900 g|2 x|60 servings",
		"Zinc 60 capsules, pack of 3":       "60 capsules|pack of 3|",
		"Houmous 3 raviers de 120 g":        "120 g|3 raviers de|",
		"4Pack Bar with 20 g protein, 60 g": "60 g||",
		"Whey 1 kg + free shaker 700 ml":    "1 kg||",
	} {
		parsed := new(title.Parser).Parse(text, "4Pack")

		var got []string
		for _, kind := range []title.Kind{title.Quantity, title.PackCount, title.Servings} {
			var words []string
			for span := range parsed.SelectSpans(kind) {
				words = append(words, parsed.Tokens[span.Start:span.End].Words()...)
			}

			got = append(got, strings.Join(words, " "))
		}

		if strings.Join(got, "|") != expected {
			t.Errorf("%s: got the spans %q, expected %q", text, strings.Join(got, "|"), expected)
		}
	}
}
