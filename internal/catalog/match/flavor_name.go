package match

import "slices"

// minCoinedWordCount is the number of unknown words from which they are a maker's own name of a flavor.
const minCoinedWordCount = 2

// listFlavorAlias returns the words of the second name that the variant of offer adds to that of other, or nil.
// "Red Comet (Raspberry)" adds an explanation to "Red Comet", and the maker's name to "Raspberry".
func listFlavorAlias(offer, other *offerRecord) []term {
	if len(offer.getFeatures().variantTerms) <= minCoinedWordCount {
		return nil
	}

	words := offer.listVariantWords()
	otherWords := other.listVariantWords()

	extraCount := len(words) - len(otherWords)
	if extraCount <= 0 || len(otherWords) == 0 {
		return nil
	}

	if isCoinedName(otherWords) && areWordsEqual(words[:len(otherWords)], otherWords) && mayExplainFlavor(words[len(otherWords):]) {
		return words[len(otherWords):]
	}

	if other.hasFlavor() && isCoinedName(words[:extraCount]) && areWordsEqual(words[extraCount:], otherWords) {
		return words[:extraCount]
	}

	return nil
}

func (o *offerRecord) listVariantWords() []term {
	return slices.DeleteFunc(slices.Clone(o.getFeatures().variantTerms), func(t term) bool { return t.isDescriptive })
}

func areWordsEqual(a, b []term) bool {
	return slices.EqualFunc(a, b, func(x, y term) bool { return x.word == y.word })
}

func isCoinedName(words []term) bool {
	return len(words) >= minCoinedWordCount && !slices.ContainsFunc(words, func(t term) bool {
		return t.isNoun || t.isDistinctive && t.class != classColor
	})
}

func mayExplainFlavor(words []term) bool {
	return !slices.ContainsFunc(words, func(t term) bool { return t.class != classFlavor && t.namesEdition() })
}

func haveFlavorAlias(a, b *offerRecord) bool {
	return listFlavorAlias(a, b) != nil || listFlavorAlias(b, a) != nil
}

// haveSameBaseFlavors ignores a flavor that another one implies, as "Cookie Dough" does "Chocolate Chip".
func haveSameBaseFlavors(a, b *offerFeatures) bool {
	return slices.Equal(a.baseFlavors, b.baseFlavors) || slices.Equal(a.listUnimpliedFlavors(), b.listUnimpliedFlavors())
}

func (f *offerFeatures) listUnimpliedFlavors() []string {
	return slices.DeleteFunc(slices.Clone(f.baseFlavors), func(flavor string) bool {
		return slices.ContainsFunc(loadVocabulary().implyingFlavors[flavor], f.tokenized.containsToken)
	})
}
