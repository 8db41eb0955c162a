package facts_test

import (
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/model"
)

func TestCategoryIsInheritedOnlyIfAllItemsShareIt(t *testing.T) {
	collections := []facts.Collection{newPresetCollection(t, "supplements")}
	creatine := []string{"creatine"}

	tests := map[string]struct {
		secondItem *model.ItemFacts
		expected   []string
	}{
		"same category":      {secondItem: &model.ItemFacts{Categories: creatine}, expected: creatine},
		"unmatched offer":    {expected: creatine},
		"no agreed category": {secondItem: &model.ItemFacts{GTIN: "4006381333931"}},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			listing := parseListing("Storm | | | Mango, Lime")
			listing.Offers[0].ItemFacts = &model.ItemFacts{Categories: creatine}
			listing.Offers[1].ItemFacts = test.secondItem

			got := new(facts.Deriver).Derive(listing, collections, nil).Categories
			if !slices.Equal(got, test.expected) {
				t.Errorf("categories: got %v, expected %v", got, test.expected)
			}
		})
	}
}
