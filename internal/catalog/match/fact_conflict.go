package match

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/model"
)

// factConflict is a contradiction between two offers of one item. The zero value is none.
type factConflict struct {
	value, otherValue string // see model.ReviewKey
	reason            string
	isPerProduct      bool
}

// conflictFinders compare two offers that both state the fact.
var conflictFinders = [...]struct {
	fact         int
	findConflict func(offer, other *offerRecord) factConflict
}{
	{factQuantity, findQuantityConflict},
	{factCategories, findCategoryConflict},
	{factNutrition, findNutritionConflict},
}

// reportFactConflicts reports each fact in which offer contradicts the item's sample.
func (b *matchBatch) reportFactConflicts(offer *offerRecord, it *item) {
	statedFacts := offer.listStatedFacts()
	if it.findCorrectionFor(offer) != nil {
		statedFacts &^= factQuantity
	}

	for _, finder := range conflictFinders {
		if statedFacts&finder.fact == 0 {
			continue
		}

		// Only the oldest source counts, or one outlier would put each later shop under review.
		source := findOldestSource(it.Sample, finder.fact)
		if source == nil {
			continue
		}

		if conflict := finder.findConflict(offer, source); conflict.value != "" {
			b.reportFactConflict(offer, source, conflict)
			it.addContender(offer.Product) // a change of the source can end the conflict
		}
	}
}

// haveConflictingAmounts is false for different units, because 12 bars may weigh 720 g.
func haveConflictingAmounts(a, b *offerRecord) bool {
	return a.Facts.Quantity.Unit == b.Facts.Quantity.Unit && haveUnequalQuantities(a, b)
}

func findQuantityConflict(offer, other *offerRecord) factConflict {
	if !haveConflictingAmounts(offer, other) {
		return factConflict{}
	}

	quantity := offer.Facts.Quantity.FormatValue()
	otherQuantity := other.Facts.Quantity.FormatValue()

	return factConflict{
		value:      model.QuantityConflictPrefix + quantity,
		otherValue: model.QuantityConflictPrefix + otherQuantity,
		reason:     fmt.Sprintf("The offer states %s, and another shop %s for the same item.", quantity, otherQuantity),
	}
}

// findCategoryConflict requires that each offer has a category which the other lacks: "protein-powder" is only less
// specific than "protein-powder, whey".
func findCategoryConflict(offer, other *offerRecord) factConflict {
	if slices.Equal(offer.Facts.Categories, other.Facts.Categories) {
		return factConflict{}
	}

	categories := selectBuiltInCategories(offer.Facts.Categories)
	otherCategories := selectBuiltInCategories(other.Facts.Categories)

	if containsCategories(categories, otherCategories) || containsCategories(otherCategories, categories) {
		return factConflict{}
	}

	names := strings.Join(categories, ", ")
	otherNames := strings.Join(otherCategories, ", ")

	return factConflict{
		value:        model.CategoryConflictPrefix + names,
		otherValue:   model.CategoryConflictPrefix + otherNames,
		reason:       fmt.Sprintf("The product is in %s, and another shop's in %s for the same item.", names, otherNames),
		isPerProduct: true,
	}
}

var listBuiltInCategories = sync.OnceValue(category.ListBuiltInNames)

// selectBuiltInCategories omits the operator's own categories, which overlap and differ between collections.
func selectBuiltInCategories(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(listBuiltInCategories(), name) })
}

func containsCategories(names, subset []string) bool {
	return !slices.ContainsFunc(subset, func(name string) bool { return !slices.Contains(names, name) })
}

// findNutritionConflict returns the first nutrient that differs.
func findNutritionConflict(offer, other *offerRecord) factConflict {
	index := findConflictingNutrient(offer.Facts.Nutrition, other.Facts.Nutrition)
	if index < 0 {
		return factConflict{}
	}

	amount := fmt.Sprintf("%.4g", *listNutrients(offer.Facts.Nutrition)[index])
	otherAmount := fmt.Sprintf("%.4g", *listNutrients(other.Facts.Nutrition)[index])
	name := nutrientNames[index]

	return factConflict{
		value:      name + " " + amount,
		otherValue: name + " " + otherAmount,
		reason:     fmt.Sprintf("The offer states %s %s per 100 g, and another shop %s for the same item.", name, amount, otherAmount),
	}
}
