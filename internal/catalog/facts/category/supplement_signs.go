package category

import (
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// The usual sizes of sports nutrition, in grams.
const (
	minProteinServingGrams = 24
	maxProteinServingGrams = 42
	minProteinTubGrams     = 680
	maxProteinTubGrams     = 2800
	minGainerServingGrams  = 90
	minGainerTubGrams      = 2000
)

// addSupplementSigns adds the signs that tell what a supplement with an invented name is.
func (c *Classifier) addSupplementSigns(found *signs, product *Product) {
	head := product.Titles.Title.Head.Class
	isDosed := product.Servings > 1 || head.HasAny(title.Capsule|title.Gummy)

	if isDosed && !head.HasAny(title.Drink) {
		found.dosed = found.labels.selectOnlyCategory() & found.labels.tagged & (preWorkout | fatBurner)
	}

	// A word of any other category, such as "carbs", makes the serving size a coincidence.
	suggested := (found.title.selectSuggested() | found.title.terms | found.labels.tagged&mixtures) & supplements
	if serving := selectByServingSize(product); suggested&^serving == 0 {
		found.serving = serving
	}

	weakWords := found.selectWeakWords(product)
	likelyWords := weakWords & found.title.evidence[roleLikely]

	switch {
	case weakWords == 0 || head.HasAny(title.Drink):
	case isDosed:
		found.context = weakWords
	case hasFlavoredVariant(product):
		found.context = weakWords &^ (vitaminsAndMinerals | omega3)
	case c.isFromSupplementTrade(product):
		found.context = weakWords & found.quantity

		// Without a fitting size, only the last word of a name counts: "Titan Pump", but not "Pump Cover".
		if product.Quantity.Amount <= maxStimulantGrams && weakWords.isSingle() {
			found.context |= weakWords & found.title.finalLikely
		}
	}

	if found.title.hasFlavor {
		found.context |= likelyWords & (gainer | proteinPowder)
	}
}

// selectWeakWords returns the categories of the title's terms, stems and likely words that nothing contradicts.
func (s *signs) selectWeakWords(product *Product) mask {
	terms := s.title.terms
	if terms.hasAny(otherSupplement) {
		terms = 0
	}

	// Fat burners have similar names, and are more often capsules.
	if product.Titles.Title.Head.Class.HasAny(title.Capsule) {
		terms &^= preWorkout
	}

	if labeled := (s.labels.tagged | s.labels.mentioned) & supplements; labeled != 0 {
		terms &= labeled
	}

	return (terms | s.title.evidence[roleLikely]) & supplements
}

// isFromSupplementTrade reports whether the brand, the shop or the title has a word such as "Nutrition".
func (c *Classifier) isFromSupplementTrade(product *Product) bool {
	_, mentioned := c.readShop(product)
	return (mentioned | collectEvidence(product.Titles.Title.Tokens)[roleShop]).hasAny(otherSupplement)
}

// selectByServingSize returns the category whose tubs have the product's size and serving size, or 0.
func selectByServingSize(product *Product) mask {
	serving := product.ServingGrams
	if serving == 0 || product.Quantity.Unit != model.UnitGram || !isOneLargePack(product) {
		return 0
	}

	switch total := product.Quantity.Amount; {
	case serving >= minProteinServingGrams && serving <= maxProteinServingGrams && total >= minProteinTubGrams:
		return proteinPowder
	case serving >= minGainerServingGrams && total >= minGainerTubGrams:
		return gainer
	}

	return 0
}
