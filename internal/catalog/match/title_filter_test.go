package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// The groups have more items than are compared without an index, and a reworded title is under none of its keys.
func TestTitleFilterKeepsMatchesOfManyVariants(t *testing.T) {
	flavors := []string{"Banana", "Cherry", "Coconut", "Lemon", "Mango", "Orange", "Peach", "Pineapple", "Raspberry", "Vanilla"}
	variants := " | " + strings.Join(flavors, " | ")

	var allMatches []string
	for index := range flavors {
		allMatches = append(allMatches, fmt.Sprintf("a/0/%d b/0/%d", index, index))
	}

	tests := map[string]struct {
		lineA, lineB string
		expected     []string
	}{
		"reworded title": {"Apex | Storm Whey 1 kg" + variants, "Apex | Storm Whey New Formula 1 kg" + variants, allMatches},
		"other line":     {"Apex | Storm Gold Whey 1 kg" + variants, "Apex | Summit Pure Whey 1 kg" + variants, nil},
		"other line with a common GTIN": {
			"Apex | Storm Gold Whey 1 kg" + variants + "=4006381333931", "Apex | Summit Pure Whey 1 kg" + variants + "=4006381333931", allMatches[9:],
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			f := newFixture(t, storetest.NewSQLite(t))
			f.recordCrawl("a", test.lineA)
			f.recordCrawl("b", test.lineB)
			f.assertMatches(test.expected...)
		})
	}
}
