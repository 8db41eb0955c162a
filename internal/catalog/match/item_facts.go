package match

import (
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// The bits of a set of facts. They are stored.
const (
	factGTIN = 1 << iota
	factQuantity
	factNutrition
	factCategories
	factReplacedQuantity // only an offer that repeats it lacks this fact
	factServings

	allFacts = factGTIN | factQuantity | factNutrition | factCategories | factServings
)

// Two shops' values of a nutrient conflict if they differ by more than both of these. Labels are rounded, and recipes change.
const (
	nutrientTolerance     = 0.15
	minNutrientDifference = 3
)

// servingsTolerance allows for a number of servings that one shop rounds.
const servingsTolerance = 0.05

// selectOwnFacts omits the facts that offer has from its item, so that a match is never evidence for itself.
func selectOwnFacts(listing *model.Listing, offer *model.Offer) model.ItemFacts {
	facts := model.ItemFacts{GTIN: offer.GTIN, Nutrition: listing.Facts.Nutrition}

	if offer.Facts.GTINSource != model.SourceItem {
		facts.GTIN = offer.BestGTIN()
	}

	facts.Quantity = offer.Facts.Quantity
	if offer.Facts.QuantitySource == model.SourceItem {
		facts.Quantity = offer.Facts.ReplacedQuantity
	}

	if offer.Facts.NutritionSource != model.SourceItem {
		facts.Nutrition = offer.ResolveNutrition(listing.Facts.Nutrition)
	}

	if listing.Facts.CategoriesSource != model.SourceItem {
		facts.Categories = listing.Facts.Categories
	}

	return facts
}

func selectOwnServings(offer *model.Offer) float64 {
	if offer.Facts.ServingsSource == model.SourceItem {
		return 0
	}

	return offer.Facts.Servings
}

// listStatedFacts returns the set of the facts that the offer states itself.
func (o *offerRecord) listStatedFacts() int {
	facts := o.Facts
	facts.Servings = o.Servings

	return listKnownFacts(&facts)
}

// listKnownFacts returns the set of the facts that are stated. facts may be nil.
func listKnownFacts(facts *model.ItemFacts) int {
	if facts == nil {
		return 0
	}

	known := 0
	for index, isKnown := range [...]bool{
		facts.GTIN != "", facts.Quantity != nil, facts.Nutrition != nil, len(facts.Categories) > 0, facts.ReplacedQuantity != nil,
		facts.Servings > 0,
	} {
		if isKnown {
			known |= 1 << index
		}
	}

	return known
}

// computeFacts returns each fact on which the sample agrees, or nil if the item has none or only one shop sells it.
func (it *item) computeFacts() *model.ItemFacts {
	if !it.isMatched() {
		return nil
	}

	facts := &model.ItemFacts{}

	if offer := findAgreedSource(it.Sample, factGTIN, haveConflictingGTINs); offer != nil {
		facts.GTIN = offer.Facts.GTIN
	}

	if offer := findAgreedSource(it.Sample, factQuantity, haveUnequalQuantities); offer != nil {
		facts.Quantity = offer.Facts.Quantity
	}

	if offer := it.findCorrectedOffer(); offer != nil && facts.Quantity != nil {
		facts.ReplacedQuantity = offer.ReplacedQuantity
	}

	if offer := findAgreedSource(it.Sample, factNutrition, haveConflictingNutrition); offer != nil {
		facts.Nutrition = offer.Facts.Nutrition
	}

	// The servings of one size say nothing about another.
	if offer := findAgreedSource(it.Sample, factServings, haveUnequalServings); offer != nil && !it.hasConflictingAmounts() {
		facts.Servings = offer.Servings
	}

	facts.Categories = listAgreedCategories(it.Sample)

	if listKnownFacts(facts) == 0 {
		return nil
	}

	return facts
}

// findAgreedSource returns the oldest offer of sample that states fact, or nil if another one contradicts it.
func findAgreedSource(sample []*offerRecord, fact int, haveConflict func(a, b *offerRecord) bool) *offerRecord {
	var source *offerRecord
	for _, offer := range sample {
		switch {
		case offer.listStatedFacts()&fact == 0:
		case source != nil && haveConflict(source, offer):
			return nil
		case source == nil || offer.Product < source.Product:
			source = offer
		}
	}

	return source
}

// findOldestSource returns the oldest offer of sample that states fact, or nil.
func findOldestSource(sample []*offerRecord, fact int) *offerRecord {
	return findAgreedSource(sample, fact, func(_, _ *offerRecord) bool { return false })
}

func (it *item) hasConflictingAmounts() bool {
	return findOldestSource(it.Sample, factQuantity) != findAgreedSource(it.Sample, factQuantity, haveConflictingAmounts)
}

// isFactAdded reports whether offer states a fact that the sample lacks, or is the first to dispute its nutrition, its servings
// or a category.
func (it *item) isFactAdded(offer *offerRecord) bool {
	newFacts := offer.listStatedFacts()
	for _, member := range it.Sample {
		newFacts &^= member.listStatedFacts()
	}

	if newFacts != 0 {
		return true
	}

	disputesCategory := len(offer.Facts.Categories) > 0 && slices.ContainsFunc(listAgreedCategories(it.Sample), func(category string) bool {
		return !slices.Contains(offer.Facts.Categories, category)
	})

	return disputesCategory || it.isFactDisputed(offer, factNutrition, haveConflictingNutrition) ||
		it.isFactDisputed(offer, factServings, haveUnequalServings)
}

// isFactDisputed reports whether offer contradicts a fact on which the sample agrees.
func (it *item) isFactDisputed(offer *offerRecord, fact int, haveConflict func(a, b *offerRecord) bool) bool {
	if offer.listStatedFacts()&fact == 0 {
		return false
	}

	source := findAgreedSource(it.Sample, fact, haveConflict)

	return source != nil && haveConflict(offer, source)
}

// listAgreedCategories returns the categories that are common to all offers of sample that state any.
func listAgreedCategories(sample []*offerRecord) []string {
	var agreed []string
	for _, offer := range sample {
		stated := offer.Facts.Categories

		switch {
		case len(stated) == 0:
		case agreed == nil:
			agreed = slices.Clone(stated)
		default:
			agreed = slices.DeleteFunc(agreed, func(category string) bool { return !slices.Contains(stated, category) })
			if len(agreed) == 0 {
				return nil
			}
		}
	}

	return agreed
}

func haveConflictingGTINs(a, b *offerRecord) bool {
	return a.GTIN != b.GTIN
}

func haveUnequalQuantities(a, b *offerRecord) bool {
	return !areQuantitiesEqual(*a.Facts.Quantity, *b.Facts.Quantity)
}

func haveUnequalServings(a, b *offerRecord) bool {
	return math.Abs(a.Servings-b.Servings) > servingsTolerance*max(a.Servings, b.Servings)
}

func haveConflictingNutrition(a, b *offerRecord) bool {
	return findConflictingNutrient(a.Facts.Nutrition, b.Facts.Nutrition) >= 0
}

// nutrientNames is parallel to the result of listNutrients.
var nutrientNames = [...]string{"protein_g", "fat_g", "carbohydrate_g", "energy_kcal", "serving_g"}

// listNutrients returns nil for each unknown value. nutrition may be nil.
func listNutrients(nutrition *model.Nutrition) [len(nutrientNames)]*float64 {
	if nutrition == nil {
		return [len(nutrientNames)]*float64{}
	}

	return [...]*float64{nutrition.ProteinG, nutrition.FatG, nutrition.CarbohydrateG, nutrition.EnergyKcal, nutrition.ServingG}
}

// findConflictingNutrient returns an index into nutrientNames, or -1. Shops may choose different serving sizes.
func findConflictingNutrient(a, b *model.Nutrition) int {
	valuesA := listNutrients(a)
	valuesB := listNutrients(b)

	for index := range slices.Index(nutrientNames[:], "serving_g") {
		if valuesA[index] == nil || valuesB[index] == nil {
			continue
		}

		difference := math.Abs(*valuesA[index] - *valuesB[index])
		if difference > minNutrientDifference && difference > nutrientTolerance*max(*valuesA[index], *valuesB[index]) {
			return index
		}
	}

	return -1
}
