package match

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
)

const (
	// minLogOdds is the score from which a pair is matched, or goes to the review queue if it lacks further evidence.
	// Below it, only half of the labeled pairs are one product.
	minLogOdds = 1.0

	// A reworded title scores below all evidence levels. One unit of log-odds is worth minScoreMargin.
	minRewordingScore = 0.5
	maxRewordingScore = 0.9
	// scoreDoubtful marks a pair for the review queue. It never makes a match.
	scoreDoubtful = 0.1
)

// mayBeReworded reports whether a and b, which have one brand, are foods whose sizes, flavors and strengths can agree.
func mayBeReworded(a, b *offerRecord) bool {
	areFoods := a.getFeatures().hasClass(classFlavor) && b.getFeatures().hasClass(classFlavor) || isFood(a) || isFood(b) || isConsumable(a) && isConsumable(b)

	if !areFoods || (a.getFeatures().head | b.getFeatures().head).HasAny(title.Durable|title.Cosmetic) {
		return false
	}

	sizes := compareSizes(a, b)
	if sizes == sizeDifferent || sizes == sizeUnknown && computePriceRatio(a, b) > maxPriceRatio || isBundle(a) || isBundle(b) {
		return false
	}

	return areFlavorsCompatible(a, b) && (containsSpecifications(a, b) || containsSpecifications(b, a))
}

func isBundle(offer *offerRecord) bool {
	return offer.product.title.isBundle
}

// areFlavorsCompatible accepts a flavor with an embellishment that the other lacks, and "unflavored" beside no flavor.
func areFlavorsCompatible(a, b *offerRecord) bool {
	featuresA := a.getFeatures()
	featuresB := b.getFeatures()
	haveFlavors := a.hasFlavor() && b.hasFlavor()

	if !haveFlavors && haveFlavorAlias(a, b) {
		return true
	}

	if haveFlavors && !haveSameBaseFlavors(featuresA, featuresB) {
		return false
	}

	hasExtraA := hasExtraFlavorWord(featuresA, featuresB)
	hasExtraB := hasExtraFlavorWord(featuresB, featuresA)

	if !hasExtraA && !hasExtraB {
		return true
	}

	return haveFlavors && hasExtraA != hasExtraB && hasIntensifier(featuresA) == hasIntensifier(featuresB)
}

// hasIntensifier reports whether the flavor has a word such as "double", which makers use to name a second recipe.
func hasIntensifier(features *offerFeatures) bool {
	return slices.ContainsFunc(features.tokensByClass[classFlavor], func(word string) bool {
		return slices.Contains(loadVocabulary().intensifiers, word)
	})
}

func hasExtraFlavorWord(features, other *offerFeatures) bool {
	return slices.ContainsFunc(features.terms, func(t term) bool {
		isImplied := t.word == unflavored && !other.hasClass(classFlavor)

		return t.class == classFlavor && !isImplied && !other.containsTerm(t, features.tokenized) && !other.containsMisspelling(t) &&
			!containsPartOfFlavor(other, t)
	})
}

// containsPartOfFlavor reports whether target or a flavor word of features is a part of the other: "milk", "milkshake".
func containsPartOfFlavor(features *offerFeatures, target term) bool {
	embellishments := loadVocabulary().embellishments

	return slices.ContainsFunc(features.tokensByClass[classFlavor], func(word string) bool {
		return strings.Contains(target.word, word) && slices.Contains(embellishments, word) ||
			strings.Contains(word, target.word) && slices.Contains(embellishments, target.word)
	})
}

// containsSpecifications reports whether other has each measure of offer that is no size, such as "500 mg".
func containsSpecifications(offer, other *offerRecord) bool {
	features := other.getFeatures()

	return !slices.ContainsFunc(offer.getFeatures().measures, func(m measure) bool {
		return !m.isSize() && !slices.Contains(features.measures, m) && !features.containsNumber(m.number)
	})
}

// haveDifferentGTINs also counts a GTIN from the SKU field, which is too uncertain to outweigh equal words.
func haveDifferentGTINs(a, b *offerRecord) bool {
	return a.GTIN != "" && b.GTIN != "" && a.GTIN != b.GTIN
}

// isSizeUnconfirmed reports whether only one offer states a size, and neither a price nor a flavor supports the pair.
func isSizeUnconfirmed(a, b *offerRecord, features *featureVector) bool {
	return a.isSized() != b.isSized() && !arePricesWithin(a, b, maxConfirmingPriceRatio) && features[featureEqualFlavor] == 0
}

// hasOtherGTIN reports whether a and b differ in their GTINs, and in more than descriptions and an omitted product type.
func hasOtherGTIN(a, b *offerRecord, features *featureVector) bool {
	differenceCount := features.countInformativeWords() + features[featureBoilerplateWord] + features[featureSubtitle] +
		features[featureOtherForm] + features[featureOmittedSpecification] + features[featureEmbellishedFlavor] + features[featureUnknownSize]

	return differenceCount > 0 && haveDifferentGTINs(a, b)
}

// isContradiction reports whether a rejected pair also speaks against the other descriptions of the item.
func isContradiction(a, b *offerRecord, features *featureVector) bool {
	return features[featureTwoNames] > 0 || features.countInformativeWords() > 0 && haveDifferentGTINs(a, b)
}

// hasNamingWord reports whether a missing word is of a kind that usually names another product.
func (v *featureVector) hasNamingWord() bool {
	return v[featureTypeWord]+v[featureFoodWord]+v[featureBareSubstance] > 0 || v[featureContrastiveWord] > 0 && v[featureEmphaticWord] > 0
}

// hasUnconfirmedWord reports whether a missing word often names a second product, as in "Storm Surge" or "Espresso Storm",
// while neither the prices nor the flavors confirm the pair.
func hasUnconfirmedWord(a, b *offerRecord, features *featureVector) bool {
	switch {
	case features[featureTwoNames] > 0, features[featureBareSubstance] > 0 && features[featureSubstitution] > 0:
		return true
	case haveUnequalFlavorWords(a, b) && !haveFlavorAlias(a, b) && features[featureSimilarFlavors] == 0:
		// The maker may have a second vanilla, which only a similar list of flavors makes unlikely.
		return true
	case features.hasNamingWord(), features[featureDoubtfulSubtitle] > 0, features[featureEmphaticWord] > 0 && a.hasTierName() && b.hasTierName():
		// Supermarkets set one price for a whole range, so an equal price alone is not sufficient.
		return features[featureEqualPrice] == 0 || features[featureMutualBest] < 1
	case features[featureTrailingWord]+features[featureEmphaticWord]+features[featureOtherForm] > 0:
		return features[featureConfirmedPair] == 0
	case features[featureSubtitle] > 0:
		return features[featureMutualBest] == 0
	case features[featureBoilerplateWord] > 0 && features[featureUnknownSize]+features[featureExplanation] > 0:
		return !arePricesWithin(a, b, maxEqualPriceRatio)
	case features[featureBoilerplateWord] > 0:
		// A maker of compatible goods writes its own name in every title.
		return features[featureEqualFlavor] == 0 && !arePricesWithin(a, b, maxConfirmingPriceRatio)
	}

	return false
}

// hasTierName reports whether the name has a word such as "Elite". Beside one, a second such word names another tier.
func (o *offerRecord) hasTierName() bool {
	return slices.ContainsFunc(loadVocabulary().emphaticWords, o.getFeatures().hasWord)
}

// hasOtherNameThan reports whether each of o and other has a word that the other lacks, outside its explanations.
func (o *offerRecord) hasOtherNameThan(other *offerRecord) bool {
	hasOwnName := func(a, b *offerRecord) bool {
		alignment := alignWords(&a.getFeatures().parsedName, &b.getFeatures().parsedName, a.product, b.product)
		return slices.ContainsFunc(alignment.missing, func(t term) bool { return !t.isExplanation })
	}

	return hasOwnName(o, other) && hasOwnName(other, o)
}

// scoreRewording returns the best score of offer against peers, which are one item's descriptions.
// An incumbent whose line is unchanged needs no new evidence, because a small batch does not show the shops' ranges.
func (b *matchBatch) scoreRewording(offer *offerRecord, peers []*offerRecord, isIncumbent bool) float64 {
	isEstablished := isIncumbent && !b.settings.isNew && b.formerLines[offer.Product] == offer.product.line.withoutDescriptions

	var score float64
	var rejectedPeers []*offerRecord
	var isContradicted, hasEqualWords bool

	for _, peer := range peers {
		features, ok := computeFeatures(offer, peer, b.getRangeIndex)
		if !ok {
			rejectedPeers = append(rejectedPeers, peer)
			continue
		}

		ranges := b.getRangeIndex()
		if ranges.areDistinguished(offer, peer, features) {
			return 0
		}

		// Training omits the ambiguous pairs, because no score makes them a match.
		isAmbiguous := ranges.isAmbiguous(offer, peer)
		if b.model.observe != nil && !isAmbiguous {
			b.model.observe(offer, peer, features)
		}

		logOdds := b.model.weights.computeDotProduct(features)
		isProbable := isEstablished || logOdds >= minLogOdds && !hasUnconfirmedWord(offer, peer, features)
		isAccepted := isProbable && !isAmbiguous && !isSizeUnconfirmed(offer, peer, features) && !hasOtherGTIN(offer, peer, features)

		if isAccepted && ranges.areSoldAsTwoLines(offer, peer, features) {
			return 0
		}

		hasEqualWords = hasEqualWords || features[featureEqualWords] > 0
		isContradicted = isContradicted || !isAccepted && isContradiction(offer, peer, features)

		if isAccepted {
			score = max(score, min(minRewordingScore+max(logOdds, 0)*minScoreMargin+computeTieBonus(offer, peer), maxRewordingScore))
		} else if logOdds >= minLogOdds {
			score = max(score, scoreDoubtful)
		}
	}

	if score <= scoreDoubtful || hasEqualWords {
		return score
	}

	// A short title must not link two longer ones that contradict each other.
	if isContradicted || slices.ContainsFunc(rejectedPeers, offer.hasOtherNameThan) {
		return scoreDoubtful
	}

	return score
}
