package category

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/title"
)

// mask is a set of built-in categories. The bit of a category is its index in definitions.
type mask uint32

// The built-in categories. Where one word names several, the first wins.
const (
	preWorkout mask = 1 << iota
	gainer
	fatBurner
	proteinSnacks
	collagen
	proteinPowder
	creatine
	omega3
	aminoAcids
	hydration
	carbohydratePowder
	vitaminsAndMinerals
	coffee
	tea
	otherSupplement // a known substance that is in no category, such as a herb
	whey
	casein
	plantProtein
	decaf
)

const (
	// blends are named for their purpose, which outweighs an ingredient: "Creatine Pre-Workout".
	blends = preWorkout | gainer | fatBurner
	// mixtures have other supplements as ingredients.
	mixtures = blends | proteinPowder
	// ingredients occur in many supplements of other categories.
	ingredients = aminoAcids | vitaminsAndMinerals | omega3 | otherSupplement
	// brews also name flavors, so any supplement outweighs them.
	brews = coffee | tea
	// dryGoods exclude what is sold by volume, whose unit price is not comparable.
	dryGoods = gainer | proteinSnacks | proteinPowder | carbohydratePowder | brews
	// subcategories only refine their parent.
	subcategories = whey | casein | plantProtein | decaf
	// mainCategories exclude each other.
	mainCategories = otherSupplement<<1 - 1
	// supplements are the main categories of their set.
	supplements = mainCategories &^ (brews | otherSupplement)
)

const (
	supplementsSet  = "supplements"
	coffeeAndTeaSet = "coffee-and-tea"

	supplementForms = title.Powder | title.Capsule | title.Gummy | title.Drink
)

// definition describes a built-in category. Its words are in the vocabulary files.
type definition struct {
	name   string
	set    string
	forms  title.Class // the head nouns that a product may have, besides a substance
	parent mask
	// maxGrams is the weight of its largest usual pack, or 0 if any weight is usual.
	maxGrams float64
}

// definitions are in the order of the mask constants.
var definitions = [...]definition{
	{name: "pre-workout", set: supplementsSet, forms: supplementForms, maxGrams: maxStimulantGrams},
	{name: "gainer", set: supplementsSet, forms: title.Powder},
	{name: "fat-burner", set: supplementsSet, forms: supplementForms, maxGrams: maxFatBurnerGrams},
	{name: "protein-snacks", set: supplementsSet, forms: title.Bar | title.Snack},
	{name: "collagen", set: supplementsSet, forms: supplementForms, maxGrams: maxIngredientGrams},
	{name: "protein-powder", set: supplementsSet, forms: title.Powder},
	{name: "creatine", set: supplementsSet, forms: supplementForms, maxGrams: maxIngredientGrams},
	{name: "omega-3", set: supplementsSet, forms: title.Capsule | title.Gummy},
	{name: "amino-acids", set: supplementsSet, forms: supplementForms, maxGrams: maxIngredientGrams},
	{name: "hydration", set: supplementsSet, forms: supplementForms},
	{name: "carbohydrate-powder", set: supplementsSet, forms: title.Powder},
	{name: "vitamins-and-minerals", set: supplementsSet, forms: title.Powder | title.Capsule | title.Gummy, maxGrams: maxIngredientGrams},
	{name: "coffee", set: coffeeAndTeaSet, forms: title.Powder | title.Capsule},
	{name: "tea", set: coffeeAndTeaSet, forms: title.Powder, maxGrams: maxTeaGrams},
	{name: "other", forms: supplementForms},
	{name: "whey", set: supplementsSet, parent: proteinPowder},
	{name: "casein", set: supplementsSet, parent: proteinPowder},
	{name: "plant-protein", set: supplementsSet, parent: proteinPowder},
	{name: "decaf", set: coffeeAndTeaSet, parent: coffee},
}

// findCategory returns the built-in category with name, or 0.
func findCategory(name string) mask {
	index := slices.IndexFunc(definitions[:], func(d definition) bool { return d.name == name })
	if index < 0 {
		return 0
	}

	return 1 << index
}

// findSet returns the categories of a built-in set.
func findSet(name string) (mask, error) {
	if name != supplementsSet && name != coffeeAndTeaSet {
		return 0, fmt.Errorf("unknown category set %q: expected %q or %q", name, supplementsSet, coffeeAndTeaSet)
	}

	return selectCategories(func(d *definition) bool { return d.set == name }), nil
}

func selectCategories(isSelected func(*definition) bool) mask {
	var categories mask
	for index := range definitions {
		if isSelected(&definitions[index]) {
			categories |= 1 << index
		}
	}

	return categories
}

// selectByHead returns the main categories whose products can have a head noun of class.
func selectByHead(class title.Class) mask {
	switch {
	case class.HasAny(title.Forms):
		return selectCategories(func(d *definition) bool { return d.forms.HasAny(class) })
	case class.HasAny(title.Brew):
		return brews
	case class.HasAny(title.Substance):
		return mainCategories &^ brews
	case class == 0:
		return mainCategories
	}

	return 0
}

func (m mask) hasAny(categories mask) bool {
	return m&categories != 0
}

func (m mask) isSingle() bool {
	return bits.OnesCount32(uint32(m)) == 1
}

// selectFirst returns the lowest bit of m.
func (m mask) selectFirst() mask {
	return m & -m
}

// findIndex returns the position in definitions of the lowest category of m.
func (m mask) findIndex() int {
	return bits.TrailingZeros32(uint32(m))
}

// all yields each category of m with its definition.
func (m mask) all() iter.Seq2[mask, *definition] {
	return func(yield func(mask, *definition) bool) {
		for rest := m; rest != 0; rest &= rest - 1 {
			if !yield(rest.selectFirst(), &definitions[rest.findIndex()]) {
				return
			}
		}
	}
}

// addParents returns m with the parent of each subcategory.
func (m mask) addParents() mask {
	for _, subcategory := range (m & subcategories).all() {
		m |= subcategory.parent
	}

	return m
}

func (m mask) appendNames(names []string) []string {
	for _, category := range m.all() {
		names = append(names, category.name)
	}

	return names
}
