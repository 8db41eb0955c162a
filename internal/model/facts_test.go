package model_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestRatingPrecedence(t *testing.T) {
	uncounted := &model.Rating{Value: 3}
	lowCount := &model.Rating{Value: 4, Count: new(2)}
	equalCount := &model.Rating{Value: 4.5, Count: new(2)}
	highCount := &model.Rating{Value: 5, Count: new(90)}

	for _, test := range []struct {
		name                          string
		derived, page, list, expected *model.Rating
	}{
		{name: "no rating"},
		{name: "list only", list: lowCount, expected: lowCount},
		{name: "page only", page: uncounted, expected: uncounted},
		{name: "page has the higher count", page: highCount, list: lowCount, expected: highCount},
		{name: "list has the higher count", page: uncounted, list: lowCount, expected: lowCount},
		{name: "equal counts", page: equalCount, list: lowCount, expected: lowCount},
		{name: "derived", derived: uncounted, page: highCount, list: lowCount, expected: uncounted},
	} {
		var listing model.Listing
		listing.Facts.Rating = test.derived
		listing.Page.Rating = test.page
		listing.Rating = test.list

		if got := listing.BestRating(); got != test.expected {
			t.Errorf("%s: got %v, expected %v", test.name, got, test.expected)
		}
	}
}
