package nutrition

import "testing"

func TestHasKeywordAtAnyOffset(t *testing.T) {
	for _, prefix := range []string{"", "-", "--"} {
		for _, keyword := range append([]string{"PROTEIN", "Créatine"}, keywords...) {
			if !HasKeyword(prefix + keyword) {
				t.Errorf("HasKeyword(%q) = false", prefix+keyword)
			}
		}

		for _, text := range []string{"", "rote", "otei", "heating", "a rotary latin"} {
			if HasKeyword(prefix + text) {
				t.Errorf("HasKeyword(%q) = true", prefix+text)
			}
		}
	}
}

func FuzzBasisPrefilterHasNoFalseNegatives(f *testing.F) {
	for _, text := range []string{
		"Protein (%): 80", "per 1009: protein 24", "Serving size (319)\nProtein 24", "per 1 OZ: protein 8", "per 100\u00a0g: protein 8",
		"a 30-g scoop has 120 kcal", "120 kcal per serving", "rich in protein, 2 scoops a day",
	} {
		f.Add(text)
	}

	f.Fuzz(func(t *testing.T, text string) {
		got := parseUnfiltered(text).Values
		if got != nil && !canContainWeight(text) {
			t.Errorf("the prefilter rejects %q, which parses to %+v", text, got)
		}
	})
}
