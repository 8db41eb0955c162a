package listing

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestBuildGroupSlug(t *testing.T) {
	for _, test := range []struct{ brand, title, expected string }{
		{"Ironbark", "Storm Whey", "ironbark-storm-whey"},
		{"Ironbark Nutrition", "IRONBARK Storm Whey", "ironbark-storm-whey"},
		{"Ironbark", "Storm Whey by Ironbark", "storm-whey-by-ironbark"},
		{"Iron", "Ironbark Whey", "iron-ironbark-whey"},
		{"", "Müller's Süße/Crème? 100%", "mullers-susse-creme-100"},
		{"", "抹茶 ラテ", "抹茶-ラテ"},
		{"", "../..", "product"},
		{"", strings.Repeat("espresso ", 20), strings.Repeat("espresso-", 7) + "espresso"},
		{"", strings.Repeat("茶", 40), strings.Repeat("茶", 26)},
	} {
		if got := buildGroupSlug(model.GroupName{Title: test.title, Brand: test.brand}); got != test.expected {
			t.Errorf("brand %q, title %q: got %q, expected %q", test.brand, test.title, got, test.expected)
		}
	}
}
