package main

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// quantityTolerance is the relative error allowed for rounding in unit conversions.
const quantityTolerance = 0.01

// scoredCategories are the categories of both sets, without the subcategories whey, casein, plant-protein and decaf.
// One that a label file never uses is not scored.
var scoredCategories = []string{
	"protein-powder", "gainer", "protein-snacks", "creatine", "amino-acids", "pre-workout", "collagen",
	"vitamins-and-minerals", "omega-3", "hydration", "carbohydrate-powder", "fat-burner", "coffee", "tea",
}

// quantityScore counts offers by their label and by what was extracted.
type quantityScore struct {
	correct  int
	wrong    int
	missing  int
	absent   int // offers that are labeled as having no quantity
	spurious int // those of absent for which one was extracted
}

// confusionCounts is the result of a binary classification.
type confusionCounts struct {
	truePositives  int
	falsePositives int
	falseNegatives int
}

func (c *confusionCounts) record(actual, expected bool) {
	switch {
	case actual && expected:
		c.truePositives++
	case actual:
		c.falsePositives++
	case expected:
		c.falseNegatives++
	}
}

func (c *confusionCounts) formatPrecision() string {
	return formatFraction(c.truePositives, c.truePositives+c.falsePositives)
}

func (c *confusionCounts) formatRecall() string {
	return formatFraction(c.truePositives, c.truePositives+c.falseNegatives)
}

func (l *labelSet) scoreQuantities(offers map[offerKey]exportedOffer) quantityScore {
	var score quantityScore

	for key, expected := range l.quantities {
		actual := offers[key].Quantity

		switch {
		case expected == nil:
			score.absent++

			if actual != nil {
				score.spurious++
			}
		case actual == nil:
			score.missing++
		case actual.isCloseTo(expected):
			score.correct++
		default:
			score.wrong++
		}
	}

	return score
}

func (q *quantity) isCloseTo(expected *quantity) bool {
	return q.Unit == expected.Unit && isClose(q.Amount, expected.Amount)
}

func isClose(actual, expected float64) bool {
	return math.Abs(actual-expected) <= quantityTolerance*expected
}

// scoreProteinPrices compares each protein price with the one that follows from the labeled total.
func (l *labelSet) scoreProteinPrices(offers map[offerKey]exportedOffer) quantityScore {
	const (
		referenceGrams   = 30
		maxRoundingError = 0.005
	)

	var score quantityScore

	for key, totalGrams := range l.proteinTotals {
		price, _ := strconv.ParseFloat(offers[key].Price, 64)
		expected := price * referenceGrams / totalGrams

		actual, err := strconv.ParseFloat(offers[key].ProteinPrice, 64)

		switch {
		case err != nil:
			score.missing++
		case isClose(actual, expected) || math.Abs(actual-expected) <= maxRoundingError:
			score.correct++
		default:
			score.wrong++
		}
	}

	return score
}

// scoreCategories scores each combination of a labeled product and a scored category.
func (l *labelSet) scoreCategories(categories map[productKey][]string) confusionCounts {
	var counts confusionCounts

	labeledNames := slices.Collect(maps.Values(l.categories))
	names := slices.DeleteFunc(slices.Clone(scoredCategories), func(name string) bool { return !slices.Contains(labeledNames, name) })

	for key, expected := range l.categories {
		for _, category := range names {
			counts.record(slices.Contains(categories[key], category), category == expected)
		}
	}

	return counts
}

// scorePairs scores each pair of offers from different shops that both have an item ID.
func (l *labelSet) scorePairs(offers map[offerKey]exportedOffer) confusionCounts {
	var counts confusionCounts

	for i, left := range l.items {
		leftMatchID := offers[left.offerKey].MatchID

		for _, right := range l.items[:i] {
			if left.Shop == right.Shop {
				continue
			}

			isMatched := leftMatchID != "" && leftMatchID == offers[right.offerKey].MatchID
			counts.record(isMatched, left.ItemID == right.ItemID)
		}
	}

	return counts
}
