package quantity

import "testing"

func TestSubstringSetFindsSubstringsAtAnyOffset(t *testing.T) {
	set := newSubstringSet([]string{"vek", "rving", "orções"})

	for text, expected := range map[string]bool{
		"vek": true, "30 dávek": true, "30 servings per tub": true, "30 porções": true,
		"": false, "ve": false, "VEK": false, "irvine": false, "servin": false,
	} {
		if actual := set.occursIn(text); actual != expected {
			t.Errorf("occursIn(%q) = %t, expected %t", text, actual, expected)
		}
	}
}
