package match

import (
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func computeTestSketch(shop *model.Shop, line string) sketch {
	offer := parseFirstOffer(shop, line)
	return offer.product.computeSketch([]*offerRecord{offer})
}

// A rule that matches on other evidence than words and numbers needs a change of the sketch.
func TestSketchAdmitsEveryMatchOfTitles(t *testing.T) {
	for line := range strings.Lines(comparisonCases) {
		pair, reason, _ := strings.Cut(strings.TrimSpace(line), " > ")
		left, right, isMatch := strings.Cut(pair, " ~ ")

		// An identifier has a key of its own.
		if !isMatch || reason == "GTIN" || strings.Contains(left, "#") && strings.Contains(right, "#") {
			continue
		}

		if !computeTestSketch(heronShop, left).mayMatch(computeTestSketch(otterShop, right)) {
			t.Errorf("%s: the sketches rule out a match", pair)
		}
	}
}

func TestSketchRulesOutOtherProductsOfTheBrand(t *testing.T) {
	query := computeTestSketch(heronShop, "Zephyr | Zephyr Cordless Angle Grinder with Guard")
	drill := computeTestSketch(otterShop, "Zephyr | Zephyr Cordless Hammer Drill HD4500")
	grinder := computeTestSketch(otterShop, "Zephyr | Zephyr Cordless Angle Grinder AG7200 with Guard")

	if query.mayMatch(drill) {
		t.Error("a grinder may match a drill, expected no match")
	}

	if !query.mayMatch(grinder) || !query.mayMatch(drill.merge(grinder)) {
		t.Error("a grinder cannot match a group that holds it, expected a possible match")
	}
}

func TestPostingsSurviveEncoding(t *testing.T) {
	drill := computeTestSketch(otterShop, "Zephyr | Zephyr Cordless Hammer Drill HD4500")

	for _, expected := range [][]posting{
		{{groupID: 3, sketch: universalSketch}},
		{{groupID: 3, sketch: universalSketch}, {groupID: 1 << 40, sketch: drill}},
	} {
		if got := decodePostings(encodePostings(7, expected)); !slices.Equal(got, expected) {
			t.Errorf("got %v, expected %v", got, expected)
		}
	}
}
