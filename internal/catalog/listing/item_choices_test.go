package listing

import (
	"strings"
	"testing"
)

func TestAmbiguousOptionNamesBeginWithVariant(t *testing.T) {
	// Each item has the form SHOP|TITLE|VARIANT.
	for _, testCase := range []struct{ items, expected string }{
		{"a|Storm 40 Servings|Lime; b|Storm Focus|40 Servings / Lime", "Lime (a); Lime (b)"},
		{"a|Storm Tub|Lime; a|Storm Bag|Lime", "Lime (Storm Tub); Lime (Storm Bag)"},
		{"a|Storm Tub|; b|Storm Bag|", "Storm Tub; Storm Bag"},
		{"a|Storm|Lime; b|Storm Focus|Plum", "Lime; Plum"},
	} {
		var items []*Item
		for text := range strings.SplitSeq(testCase.items, "; ") {
			fields := strings.Split(text, "|")
			offer := &Offer{Product: &Product{Shop: &Shop{Title: fields[0]}, Title: fields[1]}}
			offer.Name = fields[2]
			items = append(items, &Item{Reference: offer})
		}

		describeItems(items)

		if got := items[0].OptionName + "; " + items[1].OptionName; got != testCase.expected {
			t.Errorf("%s: got %q, expected %q", testCase.items, got, testCase.expected)
		}
	}
}
