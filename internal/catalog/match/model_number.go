package match

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/title"
)

// modelAgreement is the result of comparing the model numbers of two offers.
// From modelSameSeriesNumber on, the values are in ascending order of agreement.
type modelAgreement uint8

const (
	modelUnknown          modelAgreement = iota // no model numbers, or unrelated ones, which may be the shops' own
	modelDifferent                              // different models of one series
	modelSameSeriesNumber                       // both have a number that many products of one brand may share
	modelSameFamily                             // a word of one, such as "D90", is part of the other's model number
	modelRelated                                // they differ by a prefix, a color or a market, or are too short to be certain
	modelSame
	modelSameShortSKU // same brand and SKU, but two shops could have chosen that SKU by chance
	modelSameSKU      // same brand and SKU
)

const (
	// minDistinctiveModelLength is the length from which two brands are unlikely to use the same model number.
	minDistinctiveModelLength = 6
	// minUnambiguousModelLength is the length from which a model number is recognized even in an unlikely position.
	minUnambiguousModelLength = 8

	minModelLength        = 4
	minSeriesNumberLength = 3
	minSerialNumberLength = 5
	maxModelSuffixLength  = 3
)

// marketSuffix is the canonical spelling of the model suffixes that name a market.
const marketSuffix = "na"

func isDistinctiveModelNumber(modelNumber string) bool {
	return len(modelNumber) >= minDistinctiveModelLength
}

func compareModelNumbers(a, b *offerRecord, brands brandAgreement) modelAgreement {
	if brands == brandSame && a.SKU != "" && a.SKU == b.SKU {
		if isDistinctiveModelNumber(a.SKU) && textnorm.HasDigit(a.SKU) && !isAllDigits(a.SKU) {
			return modelSameSKU
		}

		return modelSameShortSKU
	}

	if brands == brandSame && (hasPackagingSuffix(a.SKU, b.SKU) || hasPackagingSuffix(b.SKU, a.SKU)) {
		return modelSameFamily
	}

	if hasUnexplainedSuffix(a, b) || hasUnexplainedSuffix(b, a) {
		return modelUnknown
	}

	resultA := lookupModelNumbers(a, b, brands)
	resultB := lookupModelNumbers(b, a, brands)
	best := max(resultA.bestAgreement, resultB.bestAgreement)
	hasSKUMatch := resultA.hasSKUMatch || resultB.hasSKUMatch

	switch {
	case hasSiblingPair(resultA.missingModelNumbers, resultB.missingModelNumbers),
		slices.Contains(resultA.missingModelNumbers, a.SKU) && slices.Contains(resultB.missingModelNumbers, b.SKU),
		!hasSKUMatch && (b.getFeatures().hasSiblingModelNumber(a.SKU) || a.getFeatures().hasSiblingModelNumber(b.SKU)):
		return modelDifferent
	case best <= modelRelated && areSiblingModelNumbers(a.SKU, b.SKU) && !areModelNumbersRelated(a.SKU, b.SKU):
		return modelUnknown
	case best != modelUnknown:
		return best
	case brands == brandSame && (haveSameSerialNumber(a.SKU, b.SKU) || isSKUModelName(a, b) || isSKUModelName(b, a)):
		return modelSameFamily
	case haveSameSeriesNumber(a, b):
		return modelSameSeriesNumber
	}

	return modelUnknown
}

// hasPackagingSuffix reports whether sku is the distinctive number other followed by a short code with a digit,
// which manufacturers add for a package or a region.
func hasPackagingSuffix(sku, other string) bool {
	suffix, ok := strings.CutPrefix(sku, other)
	if !ok || !isDistinctiveModelNumber(other) || isAllDigits(other) || isInsideDigitRun(other, suffix) {
		return false
	}

	// A code that begins with a number, as "-100EUS" does, may be longer.
	maxLength := maxModelSuffixLength
	if suffix != "" && textnorm.IsDigit(suffix[0]) {
		maxLength *= 2
	}

	return len(suffix) > 1 && len(suffix) <= maxLength && textnorm.HasDigit(suffix)
}

// hasUnexplainedSuffix reports whether the SKU of offer is that of other followed by a letter that may stand for a
// color, although its name states none. The letter then more likely marks another model.
func hasUnexplainedSuffix(offer, other *offerRecord) bool {
	suffix, ok := strings.CutPrefix(offer.SKU, other.SKU)
	if !ok || other.SKU == "" || len(suffix) != 1 || textnorm.HasDigit(suffix) {
		return false
	}

	return loadVocabulary().modelSuffixes[suffix] != marketSuffix && !offer.getFeatures().hasClass(classColor)
}

// haveSameSerialNumber detects the same long number in two spellings of a SKU, such as "PE222604" and "EDGDM-222604-PE".
func haveSameSerialNumber(skuA, skuB string) bool {
	serialNumber := extractSerialNumber(skuA)
	return len(serialNumber) >= minSerialNumberLength && serialNumber == extractSerialNumber(skuB)
}

func extractSerialNumber(sku string) string {
	return strings.TrimLeft(findLongestDigitRun(sku), "0")
}

// isSKUModelName reports whether the SKU of offer, typically one without digits, is a word in both names.
func isSKUModelName(offer, other *offerRecord) bool {
	isInBothNames := offer.getFeatures().containsToken(offer.SKU) && other.getFeatures().containsToken(offer.SKU)

	return isInBothNames && loadVocabulary().terms[offer.SKU].word == ""
}

// haveSameSeriesNumber detects a shared number such as the 3250 in "Kodak ESP 3250", if one offer has no model number.
func haveSameSeriesNumber(a, b *offerRecord) bool {
	featuresA := a.getFeatures()
	featuresB := b.getFeatures()

	if len(featuresA.modelNumbers) > 0 && len(featuresB.modelNumbers) > 0 {
		return false
	}

	return slices.ContainsFunc(featuresA.leadingTerms(), func(t term) bool {
		isSeriesNumber := len(t.word) >= minSeriesNumberLength && isAllDigits(t.word) && !title.IsRoundOrYear(t.word)
		return isSeriesNumber && slices.ContainsFunc(featuresB.leadingTerms(), func(other term) bool { return other.word == t.word })
	})
}

// modelLookupResult is the result of searching for one offer's model numbers in another offer.
type modelLookupResult struct {
	bestAgreement       modelAgreement
	missingModelNumbers []string // those of the name that the other offer lacks
	hasSKUMatch         bool     // the other offer contains the SKU or a related number
}

func lookupModelNumbers(offer, other *offerRecord, brands brandAgreement) modelLookupResult {
	var result modelLookupResult
	for _, modelNumber := range offer.getFeatures().modelNumbers {
		agreement := lookupModelNumber(modelNumber, other, brands)
		if agreement < modelRelated {
			result.missingModelNumbers = append(result.missingModelNumbers, modelNumber)
		}

		result.bestAgreement = max(result.bestAgreement, agreement)
	}

	// Two SKUs are compared only within one brand, because shops use similar numbering schemes.
	if textnorm.HasDigit(offer.SKU) && (brands == brandSame || other.getFeatures().containsJoined(offer.SKU)) {
		agreement := lookupModelNumber(offer.SKU, other, brands)
		if agreement >= modelRelated {
			result.bestAgreement = max(result.bestAgreement, agreement)
			result.hasSKUMatch = true
		}
	}

	return result
}

// lookupModelNumber searches for modelNumber in the name and the SKU of offer.
func lookupModelNumber(modelNumber string, offer *offerRecord, brands brandAgreement) modelAgreement {
	if modelNumber == offer.SKU {
		return gradeExactModelMatch(modelNumber, brands)
	}

	features := offer.getFeatures()
	isRelated := func(other string) bool { return areModelNumbersRelated(modelNumber, other) }

	switch {
	case slices.Contains(features.compatibleModelNumbers, modelNumber):
		return modelUnknown
	case features.containsJoined(modelNumber) && !isProperPrefixOfAny(modelNumber, features.modelNumbers):
		if !textnorm.HasDigit(modelNumber) && !slices.Contains(features.modelNumbers, modelNumber) {
			return modelSameFamily // it may be an ordinary word in some language
		}

		return gradeExactModelMatch(modelNumber, brands)
	case slices.Contains(features.modelNumbers, modelNumber),
		isRelated(offer.SKU),
		slices.ContainsFunc(features.modelNumbers, isRelated),
		containsModelWithoutSuffix(&features.parsedName, modelNumber):
		return modelRelated
	case slices.ContainsFunc(features.leadingTerms(), func(t term) bool { return isModelNumberPart(t.word, modelNumber) }):
		return modelSameFamily
	}

	return modelUnknown
}

// gradeExactModelMatch returns the agreement of two offers that both contain modelNumber.
// A short or numeric one requires more agreement of the brands.
func gradeExactModelMatch(modelNumber string, brands brandAgreement) modelAgreement {
	switch {
	case isDistinctiveModelNumber(modelNumber) && (brands >= brandLikelySame || !isAllDigits(modelNumber)),
		len(modelNumber) == minDistinctiveModelLength-1 && brands == brandSame:
		return modelSame
	default:
		return modelRelated
	}
}

func isProperPrefixOfAny(prefix string, modelNumbers []string) bool {
	return slices.ContainsFunc(modelNumbers, func(modelNumber string) bool {
		return modelNumber != prefix && strings.HasPrefix(modelNumber, prefix)
	})
}

// containsModelWithoutSuffix finds the model number "A1000ISB" in the name "A1000 IS".
func containsModelWithoutSuffix(name *parsedName, modelNumber string) bool {
	minEnd := max(len(modelNumber)-maxModelSuffixLength, minModelLength)

	for end := len(modelNumber) - 1; end >= minEnd; end-- {
		stem := modelNumber[:end]
		if !name.containsJoined(stem) || name.containsToken(stem) {
			continue
		}

		if _, hasSuffix := loadVocabulary().modelSuffixes[modelNumber[end:]]; hasSuffix {
			return true
		}
	}

	return false
}

// isModelNumberPart reports whether modelNumber contains word, a short name such as "D90", without splitting a digit run.
func isModelNumberPart(word, modelNumber string) bool {
	if len(word) < minSeriesNumberLength || !textnorm.HasDigit(word) || strings.HasSuffix(word, "x") {
		return false
	}

	prefix, suffix, ok := strings.Cut(modelNumber, word)

	return ok && !isInsideDigitRun(prefix, word) && !isInsideDigitRun(word, suffix)
}

// areModelNumbersRelated reports whether a and b differ only by the prefixes and suffixes that shops and brands add.
func areModelNumbersRelated(a, b string) bool {
	longer := a
	shorter := b

	if len(longer) < len(shorter) {
		longer, shorter = shorter, longer
	}

	if len(shorter) < minModelLength || longer == shorter {
		return false
	}

	prefix, suffix, ok := strings.Cut(longer, shorter)
	if ok && (len(shorter) >= minUnambiguousModelLength || !isInsideDigitRun(prefix, shorter)) && isVariantSuffix(shorter, suffix) {
		return true
	}

	// The suffixes may be two spellings of one color or market.
	modelSuffixes := loadVocabulary().modelSuffixes

	minEnd := max(len(longer)-maxModelSuffixLength, minModelLength)
	for end := minEnd; end < len(shorter) && longer[:end] == shorter[:end]; end++ {
		if suffixTerm, ok := modelSuffixes[longer[end:]]; ok && suffixTerm == modelSuffixes[shorter[end:]] {
			return true
		}
	}

	return false
}

// isVariantSuffix reports whether suffix, which follows modelNumber, is empty or names a color, a market or a revision.
func isVariantSuffix(modelNumber, suffix string) bool {
	_, isColorOrMarket := loadVocabulary().modelSuffixes[suffix]
	isRevision := len(suffix) == 1 && isAllDigits(suffix) && !isInsideDigitRun(modelNumber, suffix)

	return suffix == "" || isColorOrMarket || isRevision || loadVocabulary().terms[suffix].class == classColor
}

// areSiblingModelNumbers reports whether a and b are different numbers of one series, such as WH-1000XM4 and WH-1000XM5:
// more than half of their positions are equal.
func areSiblingModelNumbers(a, b string) bool {
	equalCount := 0
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			equalCount++
		}
	}

	return a != b && 2*equalCount > max(len(a), len(b))
}

// areSameSeriesSKUs distinguishes two numbers of a manufacturer, such as "AC1020" and "AC1030", from two shops' own SKUs.
func areSameSeriesSKUs(a, b string) bool {
	if !areSiblingModelNumbers(a, b) || a[:2] != b[:2] || textnorm.HasDigit(a[:2]) {
		return false
	}

	return !slices.ContainsFunc(loadVocabulary().skuPrefixes, func(prefix string) bool { return strings.HasPrefix(a, prefix) })
}

func hasSiblingPair(numbersA, numbersB []string) bool {
	for _, a := range numbersA {
		for _, b := range numbersB {
			if areSiblingModelNumbers(a, b) {
				return true
			}
		}
	}

	return false
}

// hasSiblingModelNumber reports whether n contains another number from the series of sku.
func (n *parsedName) hasSiblingModelNumber(sku string) bool {
	if hasSiblingPair([]string{sku}, n.modelNumbers) {
		return true
	}

	return slices.ContainsFunc(n.terms, func(t term) bool {
		return isAllDigits(t.word) && areSiblingModelNumbers(sku, t.word)
	})
}
