package category

import "github.com/shopwren/shopwren/internal/model"

// tubs are the categories that are usually sold in the largest packs.
const tubs = gainer | proteinPowder

// selectOversized returns the categories of which product would be an unusually large pack.
// Such a pack has the lowest unit price, and so would top a ranking to which it does not belong.
func selectOversized(product *Product) mask {
	if product.Quantity.Unit != model.UnitGram || product.Quantity.Amount <= maxFatBurnerGrams || !isOneLargePack(product) {
		return 0
	}

	return selectCategories(func(d *definition) bool { return d.maxGrams > 0 && product.Quantity.Amount > d.maxGrams })
}

// reviseOversized returns the category of a product that is too large for a usual pack of category.
// That is a gainer or a protein powder if anything suggests one. Else category needs a statement, and not only signs.
func (s *signs) reviseOversized(category mask, reading *descriptionReading) mask {
	defined := reading.defined & mainCategories
	isNamed := s.title.best.category == category && !s.title.best.isGeneric

	suggested := s.title.selectSuggested() | defined
	if !isNamed {
		suggested |= s.title.terms | s.labels.named
	}

	switch {
	case category == fatBurner && (reading.opening[roleDefinite] | reading.opening[roleGeneric]).hasAny(proteinPowder):
		return proteinPowder
	case suggested.hasAny(tubs) && defined != category:
		return (suggested & tubs).selectFirst()
	case isNamed, defined == category, s.labels.named.hasAny(category & brews):
		return category
	}

	return 0
}
