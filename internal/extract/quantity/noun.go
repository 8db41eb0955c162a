package quantity

import "github.com/shopwren/shopwren/internal/extract/token"

// This file finds the noun that a number counts.

// findCountedNoun returns the index of the countable noun at start or after a few modifiers, or -1 if there is none.
func (p *Parser) findCountedNoun(start int) int {
	for index := start; index < start+maxNounDistance; index++ {
		isModifier := p.hasClass(index, classModifier)

		if p.hasClass(index, classAnyCountable) && (!isModifier || !p.hasClass(index+1, classAnyCountable)) {
			// A generic noun must follow the number closely.
			if index > start+1 && p.hasClass(index, ClassPack|classPiece) ||
				index == start+1 && p.hasClass(start, classModifier) && p.hasClass(index, classPiece) {
				return -1
			}

			return index
		}

		if !isModifier && !p.isAttachedHyphen(index) {
			return -1
		}
	}

	return -1
}

// findDescribedNoun returns the index of a plural noun for small pieces after any few words from start on, or -1.
func (p *Parser) findDescribedNoun(start int) int {
	first := p.tokens.At(start)
	if first.Kind != token.Word && first.Text != `"` || first.IsAdjacent || isNonContentUnit(first.Text) {
		return -1
	}

	const maxTokenCount = maxNounDistance + 2 // hyphens are tokens too, as in "easy-to-swallow"

	for index := start; index < start+maxTokenCount; index++ {
		switch {
		case p.hasClass(index, ClassAnySmallPiece|classGel|classBag) && !p.hasClass(index, classSingularNoun):
			return index
		case p.hasClass(index, classUncounted|ClassPeriod|ClassDose|ClassServings|classRate):
			return -1
		case p.tokens.At(index).Kind != token.Word && !p.isAttachedHyphen(index) && !isLetterSuffix(p.tokens, index) && p.tokens.Text(index) != `"`:
			return -1
		}
	}

	return -1
}

// isLetterSuffix detects the digits of "D3" and "B12".
func isLetterSuffix(tokens token.List, index int) bool {
	number := tokens.At(index)
	letter := tokens.At(index - 1)

	return number.Kind == token.Number && number.IsAdjacent && letter.Kind == token.Word && len(letter.Text) == 1
}

// isNounCounted is false if the number at index, before the noun at nounIndex, is a model, a dose, a capacity or a rate.
func (p *Parser) isNounCounted(index, nounIndex, count int, pieceClass Class) bool {
	noun := p.tokens[nounIndex]
	isPill := pieceClass.HasAny(ClassPill)
	endsName := !p.beginsPhrase(index) || p.tokens[index].IsAdjacent && p.isAttachedHyphen(index-1)

	switch {
	case p.hasClass(nounIndex, classSingularNoun) && count < minSingularNounCount,
		(isPill || p.hasClass(nounIndex, classContainer)) && count >= minPillDose && endsName,
		isPill && p.tokens[index].Kind == token.Word, // "Daily Two Caps"
		noun.Text == "bar", noun.Text == "case", noun.Text == "lot",
		noun.Text == "cups" && pieceClass == 0,
		noun.Text == "ct" && noun.IsAdjacent && count <= maxCarats && p.hasClass(nounIndex+1, classUncounted),
		noun.Text == "st" && noun.IsAdjacent && count%10 == 1, // 1st
		noun.Text == "set" && p.tokens[nounIndex-1].Text != "-",
		p.hasClass(nounIndex+1, ClassDose) && !p.hasClass(nounIndex+1, ClassBox) && count < minDescribedCount,
		p.hasClass(nounIndex+1, classRate) && p.hasClass(nounIndex+2, ClassDose) && !p.hasClass(nounIndex+2, ClassBox):
		return false
	}

	return true
}
