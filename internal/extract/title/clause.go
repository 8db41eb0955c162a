package title

import "github.com/shopwren/shopwren/internal/extract/token"

// The values of a Clause span.
const (
	GiftClause   = "gift"   // a gift or an included accessory: "+ free shaker", "with scoop"
	TargetClause = "target" // what the product fits: "for iPhone 15"
)

// markClauses marks the phrases that name something other than the product, and finds the end of the subject.
// An ingredient ("with zinc", "Whey + Creatine") and a bonus ("500 g + 100 g free") are no clauses.
func markClauses(b *builder) {
	b.title.SubjectEnd = len(b.tokens)
	if !b.hasClauseWord() {
		return
	}

	hasSubject := false

	for start := 0; start < len(b.tokens); {
		end := b.findPhraseEnd(start)

		if hasSubject && b.isClauseMarker(start) {
			b.title.SubjectEnd = min(b.title.SubjectEnd, start)
		}

		if hasSubject && b.terms[start].has(traitFor) {
			b.markTarget(start, end)
		} else {
			b.markGift(start, end, hasSubject)
		}

		for ; start < end; start++ {
			hasSubject = hasSubject || b.kinds[start] == Line && b.tokens[start].Kind == token.Word
		}
	}
}

// hasClauseWord reports whether there is a marker or a word such as "free", one of which each clause has.
func (b *builder) hasClauseWord() bool {
	for index := range b.tokens {
		if b.isClauseMarker(index) || b.terms[index].has(traitGift) {
			return true
		}
	}

	return false
}

func (b *builder) isClauseMarker(index int) bool {
	return b.tokens[index].Text == "+" || b.terms[index].has(traitWith|traitFor)
}

// findPhraseEnd returns the index of the first separator or clause marker after start.
func (b *builder) findPhraseEnd(start int) int {
	if IsSeparator(b.tokens, start) {
		return start + 1
	}

	end := start + 1
	for end < len(b.tokens) && !IsSeparator(b.tokens, end) && !b.isClauseMarker(end) {
		end++
	}

	return end
}

// markTarget marks the phrase from start, a "for", up to the product's size.
func (b *builder) markTarget(start, end int) {
	first := b.terms[start].end
	if first >= end || b.tokens[first].Kind == token.Number || b.terms[first].has(traitAudience) {
		return
	}

	for index := first; index < end; index++ {
		if b.startsSize(index) {
			end = index
		}
	}

	b.markClause(start, end, TargetClause)
}

// phraseSummary describes the tokens of one phrase.
type phraseSummary struct {
	giftIndex    int // of the first word like "free", or -1
	durableIndex int // of the first durable noun, or -1
	hasOwnWord   bool
}

func (b *builder) summarizePhrase(start, end int) phraseSummary {
	summary := phraseSummary{giftIndex: -1, durableIndex: -1}

	for index := end - 1; index >= start; index-- {
		current := b.terms[index]
		isCounted := b.tokens.At(index-1).Kind == token.Number

		switch {
		case current.has(traitGift):
			summary.giftIndex = index
		case current.class.HasAny(Durable) && !current.has(traitPackaging) && (!isCounted || !current.has(traitAmbiguous)):
			summary.durableIndex = index
			summary.hasOwnWord = true
		case b.tokens[index].Kind == token.Word && b.tokens[index].Text != "x" && !isCounted && !current.has(traitWith|traitNoise):
			summary.hasOwnWord = true
		}
	}

	return summary
}

// markGift marks the part of the phrase from start to end that names a gift or an included accessory.
func (b *builder) markGift(start, end int, hasSubject bool) {
	summary := b.summarizePhrase(start, end)
	hasGift := summary.giftIndex >= 0
	hasDurable := summary.durableIndex >= 0
	hasMarker := hasSubject && b.isClauseMarker(start)

	switch {
	case hasMarker && hasDurable:
		b.markClause(start, b.findAccessoryEnd(summary.durableIndex, end), GiftClause)
	case hasMarker && hasGift && summary.hasOwnWord:
		b.markClause(start, end, GiftClause)
	case hasGift && hasDurable:
		b.markUnmarkedGift(summary, start, end, hasSubject)
	}
}

// markUnmarkedGift handles a gift without "+" or "with": "Whey 1 kg free shaker", "Kreatin - Shaker Hediyeli".
func (b *builder) markUnmarkedGift(summary phraseSummary, start, end int, hasSubject bool) {
	// maxGiftDistance allows one modifier between the words, as in "free steel shaker".
	const maxGiftDistance = 2

	first := min(summary.giftIndex, summary.durableIndex)
	last := max(summary.giftIndex, summary.durableIndex)
	isWholeTitle := !hasSubject && first == start && end == len(b.tokens) && b.terms[last].end == end

	if last-b.terms[first].end < maxGiftDistance && !isWholeTitle {
		b.markClause(first, b.terms[last].end, GiftClause)
	}
}

// findAccessoryEnd returns where the clause of the durable noun at index ends. A size that follows belongs to the
// product ("with scoop 500 g"), unless it is the capacity of a vessel.
func (b *builder) findAccessoryEnd(index, end int) int {
	isVessel := b.terms[index].class.HasAny(Vessel)

	for ; index < end; index++ {
		isCapacity := isVessel && b.getTerm(index+1).has(traitOtherUnit)
		if b.startsSize(index) && !isCapacity {
			return index
		}
	}

	return end
}

// markClause marks the tokens from start to end, except those of the brand.
func (b *builder) markClause(start, end int, value string) {
	for index := start; index <= end; index++ {
		if index == end || b.kinds[index] != Line {
			b.mark(Span{Kind: Clause, Start: start, End: index, Value: value})
			start = index + 1
		}
	}
}
