package match

import (
	"testing"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

func TestFormatGroupTitle(t *testing.T) {
	for text, expected := range map[string]string{
		"Apex Summit Whey 1 kg":                          "Apex Summit Whey",
		"Apex Summit Whey - Vanilla, 5 lb (74 Servings)": "Apex Summit Whey",
		"Summit Whey (900g) by Apex":                     "Summit Whey by Apex",
		"Apex Éclat Protein Bar 12 x 60 g":               "Apex Éclat Protein Bar",
		"Apex Summit Whey 2kg + free shaker":             "Apex Summit Whey",
		"Apex Zinc+ (Vegan)":                             "Apex Zinc+ (Vegan)",
		"Apex 500 g":                                     "Apex",
		"Apex Summit Blend [Refill 1kg]":                 "Apex Summit Blend Refill",
		"Apex - 2KG":                                     "Apex",
		"Apex Vanilla 500 g":                             "Apex Vanilla",
		"500 g":                                          "Apex",
		"Apex Kettlebell 16 kg":                          "Apex Kettlebell",
		"Apex Shaker 700 ml Black":                       "Apex Shaker Black",
		"Apex 20g Protein Bar 60 g":                      "Apex 20g Protein Bar",
		"":                                               "",
	} {
		if got := FormatGroupTitle(text, "Apex"); got != expected {
			t.Errorf("FormatGroupTitle(%q): got %q, expected %q", text, got, expected)
		}
	}
}

func TestFormatOptionName(t *testing.T) {
	for _, test := range []struct{ title, variant, expected string }{
		{"Apex Whey 1 kg", "", ""},
		{"Apex Whey (Vanilla) 1 kg", "", "Vanilla"},
		{"Apex Whey", "2 kg / Vanilla", "Vanilla"},
		{"Apex Whey", "Vanilla / VANILLA", "Vanilla"},
		{"Apex Vanilla Whey", "Vanilla, 900 g", "Vanilla"},
		{"Apex Hazelnut Coffee", "12 oz Bag / Whole Bean", "Hazelnut, Whole Bean"},
		{"Apex Shirt", "M / Red", "M, Red"},
	} {
		options := model.SplitVariantName(test.variant, []string{"First", "Second"})
		if got := FormatOptionName(new(title.Parser), test.title, "Apex", options); got != test.expected {
			t.Errorf("title %q, variant %q: got %q, expected %q", test.title, test.variant, got, test.expected)
		}
	}
}
