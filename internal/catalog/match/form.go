package match

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// The canonical words of the forms with special handling.
const (
	formCapsule = "capsule"
	formSoftgel = "softgel"
	formGummy   = "gummy"
)

// findCountedForm returns the form that the token at index names within a size, or "". Only there are "Soft Gels" and
// a singular such as "Cap" unambiguous. A form of two words takes precedence over its noun.
func findCountedForm(tokens token.List, index int) string {
	if tokens[index].Kind != token.Word {
		return ""
	}

	word := tokens[index].Text
	previous := tokens.Text(index - 1)

	for _, spelling := range [...]string{previous + " " + word, word, word + "s", previous + word} {
		if form := loadVocabulary().terms[spelling]; form.class == classForm {
			return form.word
		}
	}

	return ""
}

// haveConflictingForms reports whether a and b are two of capsules, softgels, tablets, gummies and powder.
func haveConflictingForms(a, b *offerRecord) bool {
	formsA := a.getFeatures().forms
	formsB := b.getFeatures().forms

	switch {
	case formsA == nil:
		return formsB != nil && excludesForms(a, formsB)
	case formsB == nil:
		return excludesForms(b, formsA)
	case haveSameGTIN(a, b) && areBothEncapsulated(a, b):
		return false // some shops call softgels capsules
	}

	return areDisjoint(formsA, formsB)
}

// arePills reports whether a and b both name a form that is swallowed.
func arePills(a, b *offerRecord) bool {
	forms := slices.Concat(a.getFeatures().forms, b.getFeatures().forms)

	return a.getFeatures().forms != nil && b.getFeatures().forms != nil && !slices.Contains(forms, formGummy)
}

// excludesForms reports whether offer, which names no pill form, cannot have one of forms.
// Shops omit "capsules" at will, but "gummies" only beside a count.
func excludesForms(offer *offerRecord, forms []string) bool {
	return isBulkForm(offer) || slices.Contains(forms, formGummy) && offer.Facts.Quantity == nil && offer.GTIN == ""
}

func areBothEncapsulated(a, b *offerRecord) bool {
	return isEncapsulated(a.getFeatures().forms) && isEncapsulated(b.getFeatures().forms)
}

func isEncapsulated(forms []string) bool {
	return slices.Contains(forms, formCapsule) || slices.Contains(forms, formSoftgel)
}

// isBulkForm reports whether offer, which names no pill form, is a powder, a liquid or a count of bags.
func isBulkForm(offer *offerRecord) bool {
	return isSoldByWeightOrVolume(offer) || slices.ContainsFunc(loadVocabulary().bulkForms, offer.getFeatures().containsToken)
}

// mayBeSameKind reports whether two foods of one line agree in what a line omits: the form, the category, and a color
// such as the "Gold" of "Storm Gold Whey".
func mayBeSameKind(a, b *offerRecord) bool {
	return !haveConflictingForms(a, b) && !areDisjoint(a.Facts.Categories, b.Facts.Categories) &&
		!hasExtraColor(a.product.title, b.product.title) && !hasExtraColor(b.product.title, a.product.title)
}

func hasExtraColor(name, other *parsedName) bool {
	return slices.ContainsFunc(name.terms, func(t term) bool { return t.class == classColor && !other.hasWord(t.word) })
}
