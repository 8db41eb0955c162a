package match

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	// minExplanationLength is the number of words from which a later segment of a title is a phrase, and no name.
	minExplanationLength = 3
	// minProseLength is the number of missing words from which only the first one may name another product.
	minProseLength = 4
)

// isBenefit reports whether t is a word such as "support" or "joint", with which retailers say what a product is for.
func isBenefit(t term) bool {
	return loadBenefitTerms()[t.word]
}

// mayNameEdition reports whether t may be the name of a second product, as opposed to a type, a benefit or a strength.
func mayNameEdition(t term) bool {
	return !t.isSpecification && !textnorm.HasDigit(t.word) && !t.isNoun && !isBenefit(t)
}

// removeExplanations removes the missing words with which a retailer explains a name: those of a later segment,
// as in "Storm – Supports Recovery", and a subtitle, as in "Storm High Stim Pump + Nootropic".
func (p *alignedPair) removeExplanations(getRanges func() *rangeIndex) {
	if p.haveTwoSubjects() {
		return
	}

	// "Storm Bright Day" and "Storm Deep Night" are two names.
	haveTwoNames := p.areBothMissing(mayEndName) || p.areBothMissing(isProductType)

	for side := range p {
		offer := &p[side]
		if slices.ContainsFunc(offer.missing, isExplanation) && !getRanges().hasNamesake(offer.offerRecord) {
			offer.removeLaterSegments()
		}

		if !haveTwoNames && p.hasSubtitle(side, getRanges) {
			offer.minFlavorRanges = p.selectMinFlavorRanges(side)
			offer.hasSubtitle = offer.removeMissingWords(offer.mayBeInSubtitle) || offer.hasSubtitle
		}
	}
}

// areBothMissing reports whether each title has a missing word for which predicate holds.
func (p *alignedPair) areBothMissing(predicate func(term) bool) bool {
	return slices.ContainsFunc(p[0].missing, predicate) && slices.ContainsFunc(p[1].missing, predicate)
}

func isExplanation(t term) bool {
	return t.isExplanation
}

func mayEndName(t term) bool {
	return mayNameEdition(t) && !t.isExplanation
}

// haveTwoSubjects reports whether the later segments may be what tells two products apart: each title has one, and
// neither states a benefit.
func (p *alignedPair) haveTwoSubjects() bool {
	return p.areBothMissing(isExplanation) && !slices.ContainsFunc(p[0].missing, isBenefit) && !slices.ContainsFunc(p[1].missing, isBenefit)
}

// removeLaterSegments keeps a word that may name another product, unless it is inside a long phrase.
func (o *alignedOffer) removeLaterSegments() {
	words := slices.DeleteFunc(slices.Clone(o.missing), func(t term) bool { return !t.isExplanation })

	o.hasExplanation = o.removeMissingWords(func(t term) bool {
		if !t.isExplanation || o.isVariantWord(t) || isAssortmentWord(t) {
			return false
		}

		isInsideProse := len(words) >= minProseLength && t != words[0]

		return isInsideProse || isBenefit(t) || !t.isNoun && !t.namesEdition() && o.mayBeInSubtitle(t)
	})

	o.hasSubtitle = o.removeMissingWords(func(t term) bool {
		isIngredientNoun := t.isNoun && t.isIngredient
		return t.isExplanation && o.mayBeInSubtitle(t) && !isIngredientNoun
	})
}

func isAssortmentWord(t term) bool {
	return slices.Contains(loadVocabulary().assortmentWords, t.word)
}

// mayBeInSubtitle is false for an attribute, a flavor, a kind of pill, a number and a code.
func (o *offerRecord) mayBeInSubtitle(t term) bool {
	return t.class == classPlain && len(t.word) > 1 && !t.isSpecification && !textnorm.HasDigit(t.word) && !isAssortmentWord(t) &&
		!loadVocabulary().isPillKind[t.word] && o.product.parser.parseVariant(t.word).baseFlavors == nil
}

// hasSubtitle reports whether the missing words of one side follow a proper name, and are a phrase.
func (p *alignedPair) hasSubtitle(side int, getRanges func() *rangeIndex) bool {
	offer := &p[side]
	other := &p[1-side]

	if offer.leadingCount+other.leadingCount > 0 || !p.isPhrase(side) {
		return false
	}

	if (offer.getFeatures().head ^ other.getFeatures().head).HasAny(portionClasses) && compareSizes(offer.offerRecord, other.offerRecord) != sizeSame {
		return false
	}

	return mayBeSameKind(offer.offerRecord, other.offerRecord) && offer.hasProperName(getRanges())
}

// hasProperName reports whether a shared word is the maker's own: no common word, and none that the shop writes for another brand.
func (o *alignedOffer) hasProperName(ranges *rangeIndex) bool {
	return slices.ContainsFunc(o.shared, func(t term) bool {
		isCommon := !isName(t) || t.isIngredient || isBenefit(t) || len(t.word) == 1 || isAllDigits(t.word) ||
			slices.Contains(loadVocabulary().claimWords, t.word)

		return !isCommon && !o.isVariantWord(t) && !ranges.getShopUsage(o.product.ShopID).isMultiBrandWord(t.word)
	})
}

// isPhrase reports whether the missing words of one side state a benefit or a type, and are more than an omitted type.
func (p *alignedPair) isPhrase(side int) bool {
	words := p[side].missing
	if !slices.ContainsFunc(words, isBenefit) && (len(words) < 2 || !slices.ContainsFunc(words, isNoun)) {
		return false
	}

	return !p.isTypeOmitted(side) || slices.ContainsFunc(words, func(t term) bool { return !isProductType(t) })
}

func isNoun(t term) bool {
	return t.isNoun
}

// selectMinFlavorRanges returns the agreement of the two lines' flavors that confirms the subtitle of one side.
func (p *alignedPair) selectMinFlavorRanges(side int) flavorRangeAgreement {
	hasIngredient := slices.ContainsFunc(p[side].missing, func(t term) bool { return t.isIngredient && !isBenefit(t) })

	switch {
	case p.hasEditionName(side):
		return flavorRangesEqual
	case hasIngredient, p.haveFlavors() && compareSizes(p[0].offerRecord, p[1].offerRecord) != sizeSame:
		return flavorRangesSimilar
	}

	return flavorRangesUnrelated
}

// hasEditionName reports whether the missing words of one side may be a name of one word, followed by types and benefits:
// "Storm Surge Whey Matrix". So may one benefit that takes the position of the other's type: "Storm Pump", "Storm Pre-Workout".
func (p *alignedPair) hasEditionName(side int) bool {
	words := p[side].missing
	if len(words) == 1 {
		return p.isTypeOmitted(1 - side)
	}

	return mayNameEdition(words[0]) && !words[0].isIngredient && !slices.ContainsFunc(words[1:], mayNameEdition)
}

// statesBenefit reports whether a title without a model number says what the product is for, as that of a supplement does.
func (n *parsedName) statesBenefit() bool {
	return n.modelNumbers == nil && slices.ContainsFunc(n.terms, func(t term) bool { return t.isExplanation && isBenefit(t) })
}
