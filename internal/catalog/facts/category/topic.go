package category

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/token"
)

const (
	// nameScore is the weight of a phrase that names a category. Any other word of its trade weighs 1, once.
	nameScore = 2
	// minTopicScore is the score from which a description is about a category.
	minTopicScore = 4
	// topicLeadFactor is how far the topic must be ahead of every other category.
	topicLeadFactor = 2
	// maxCountedWords keeps the work for each phrase constant.
	maxCountedWords = 32

	// minClaimedProteinGrams is the smallest protein claim that speaks for a protein product.
	minClaimedProteinGrams = 10
	// maxClaimDistance is the number of tokens from the amount to the noun, as in "20 g of complete protein".
	maxClaimDistance = 5
)

// topicScores counts the phrases of a description by the supplement category that they point to.
type topicScores struct {
	scores       [len(definitions)]int
	countedWords [maxCountedWords]string
	wordCount    int
}

// addPhrase counts a phrase that begins with firstWord.
func (t *topicScores) addPhrase(firstWord string, meaning *evidence) {
	for category := range (meaning[roleDefinite] & mainCategories).all() {
		t.scores[category.findIndex()] += nameScore
	}

	suggested := (meaning[roleGeneric] | meaning[roleLikely] | meaning[roleTopic]) & mainCategories &^ meaning[roleDefinite]
	if suggested == 0 || t.wordCount == maxCountedWords || slices.Contains(t.countedWords[:t.wordCount], firstWord) {
		return
	}

	t.countedWords[t.wordCount] = firstWord
	t.wordCount++

	for category := range suggested.all() {
		t.scores[category.findIndex()]++
	}
}

// selectTopic returns the supplement category that the text is mostly about, or 0.
func (t *topicScores) selectTopic() mask {
	var topic mask

	for category := range supplements.all() {
		if t.scores[category.findIndex()] >= minTopicScore && t.isAhead(category) {
			topic |= category
		}
	}

	if topic.hasAny(mixtures) {
		topic &= mixtures
	}

	if !topic.isSingle() {
		return 0
	}

	return topic
}

// isAhead reports whether category leads all others. A mixture need not lead its ingredients by as much.
func (t *topicScores) isAhead(category mask) bool {
	score := t.scores[category.findIndex()]

	for other := range (mainCategories &^ category).all() {
		otherScore := t.scores[other.findIndex()] * topicLeadFactor

		isIngredient := category.hasAny(mixtures) && !other.hasAny(mixtures|collagen) || category == gainer && other == proteinPowder
		if isIngredient {
			otherScore = t.scores[other.findIndex()] / topicLeadFactor
		}

		if otherScore > score {
			return false
		}
	}

	return true
}

// followsProteinAmount reports whether an amount such as "20 g" shortly precedes tokens[index].
func followsProteinAmount(tokens token.List, index int) bool {
	for start := max(0, index-maxClaimDistance); start < index-1; start++ {
		unit := tokens[start+1].Text
		isGrams := unit == "g" || unit == "gr" || unit == "grams" || unit == "gramm"

		if isGrams && tokens[start].Kind == token.Number && tokens[start].ParseInteger() >= minClaimedProteinGrams {
			return true
		}
	}

	return false
}
