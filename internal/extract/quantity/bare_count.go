package quantity

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// This file parses the counts that no noun follows.

// parseCountAfterNoun parses "capsules x 60", "tablets (90)", "tea bags 80" and "tablets 60s".
// It reports whether the count at index ends such a phrase.
func (p *Parser) parseCountAfterNoun(index, count int) bool {
	if p.statement.PieceCount > 0 || count < minDescribedCount {
		return false
	}

	end := p.skipText(index+1, "'")
	if p.tokens.Text(end) == "s" && p.tokens[end].IsAdjacent {
		pieceClass := p.statement.Class & ClassAnySmallPiece
		if pieceClass == 0 && isDoseUnit(p.tokens.Text(index-1)) {
			pieceClass = ClassPill // "500 mg 60s"
		}

		if pieceClass != 0 {
			p.addPieces(count, pieceClass, index, end+1)
			return true
		}
	}

	if next := p.tokens.Text(index + 1); next != "" && next != ")" {
		return false
	}

	// Without a sign, a number after a pill noun may be the dose.
	nounIndex := index - 1
	pieceMask := classTeaBag | ClassSachet | classPod

	if p.isMultiplicationSign(nounIndex) || p.tokens.Text(nounIndex) == "(" {
		nounIndex--
		pieceMask = ClassAnySmallPiece
	}

	if nounIndex < p.consumedTokenCount {
		return false
	}

	pieceClass := p.classifyPiece(nounIndex)
	if p.isMultiplicationSign(index-1) && isDoseUnit(p.tokens[nounIndex].Text) {
		pieceClass = p.statement.Class & ClassPill // "tablets 200 mg x 100"
	}

	if !pieceClass.HasAny(pieceMask) {
		return false
	}

	p.addPieces(count, pieceClass, nounIndex+1, index+1)

	return true
}

// parseBareMultiplier parses "3x" at the start or the end of a text, and "x3" at its end or before a size.
// Elsewhere they are zoom factors, model numbers and dimensions.
func (p *Parser) parseBareMultiplier(index, count int) {
	if count > maxBarePackCount || p.statement.PackCount != 0 {
		return
	}

	switch {
	case p.isCountBeforeName(index, count):
		// An earlier amount may be that of one pack or of all: "Whey 2 kg: 2 x whey protein".
		p.statement.IsAmbiguous = !p.statement.IsEmpty()
		p.addPacks(count, index, index+2)
	case p.isCountBeforeSign(index):
		p.addPacks(count, index, index+2)
	case p.isCountAfterSign(index) && p.precedesSize(index+1):
		p.addPieces(count, 0, index-1, index+1) // the size may be the total: "steaks x10 - 1 kg"
		return
	case p.isCountAfterSign(index):
		p.addPacks(count, index-1, index+1)
	default:
		return
	}

	p.statement.HasBareMultiplier = true
}

// isCountBeforeName detects the "2 x" in "Duo: 2 x Whey". Without the spaces it is a strength, as in "Zinc: 2x stronger".
func (p *Parser) isCountBeforeName(index, count int) bool {
	name := p.tokens.At(index + 2)
	if count == 1 || !p.isMultiplicationSign(index+1) || p.tokens[index+1].IsAdjacent || name.Kind != token.Word || name.IsAdjacent {
		return false
	}

	previous := p.tokens.Text(index - 1)

	return previous == ":" || previous == "-" && !p.tokens[index].IsAdjacent || p.isMaskedAt(index-1)
}

// parseCountAfterBox parses the option "Box 12", and reports whether the count at index ends one.
func (p *Parser) parseCountAfterBox(index, count int) bool {
	isWholeOption := (index == 1 || p.tokens.Text(index-2) == "/") && (index+1 == len(p.tokens) || p.tokens.Text(index+1) == "/")
	if !isWholeOption || !p.hasClass(index-1, ClassBox) || count <= MaxSmallPackCount || count > maxBarePackCount {
		return false
	}

	p.addPacks(count, index-1, index+1)
	p.statement.IsBoxCount = true

	return true
}

func (p *Parser) isCountBeforeSign(index int) bool {
	if !p.isMultiplicationSign(index + 1) {
		return false
	}

	next := p.tokens.At(index + 2)
	if index == 0 {
		return next.Kind != token.Number && next.Text != "(" && !next.IsAdjacent
	}

	return p.tokens.Text(index-1) == "(" && next.Text == ")" && p.statement.Class.HasAny(ClassAnyPieceType|ClassNutrient)
}

func (p *Parser) isCountAfterSign(index int) bool {
	previous := p.tokens.At(index - 2)
	if !p.isMultiplicationSign(index-1) || previous.Kind == token.Number || isNonContentUnit(previous.Text) {
		return false
	}

	// Directly after a piece count, a remark may follow: "20 bags x6 (value pack)".
	followsPieces := p.statement.PieceCount > 0 && p.lastCountEnd == index-1
	precedesRemark := followsPieces && slices.Contains([]string{"(", "-", ",", "|"}, p.tokens.Text(index+1))

	if p.skipText(index+1, ")") < len(p.tokens) && !p.precedesSize(index+1) && !precedesRemark {
		return false
	}

	return !p.tokens[index-1].IsAdjacent || index == p.consumedTokenCount+1 || previous.Text == "("
}

// precedesSize reports whether a size begins at start, or after one punctuation mark.
func (p *Parser) precedesSize(start int) bool {
	start = p.skipText(start, "(", "-", ",")
	if start >= len(p.tokens) {
		return false
	}

	_, end := p.parseMeasurement(start)

	return end > 0
}

// parseAbbreviatedUnits parses the Spanish "12U", "12 un." and "12 und", and reports whether the count at index begins one.
// The text must name a piece, or a box before the count, because rack heights and processors have the same suffix.
func (p *Parser) parseAbbreviatedUnits(index, count int) bool {
	suffix := p.tokens.At(index + 1)
	pieceClass := p.statement.Class & (ClassAnySmallPiece | ClassBar | classGel)

	// Before a word, "un" is an article and "und" a conjunction.
	isUnit := suffix.Text == "u" && suffix.IsAdjacent ||
		(suffix.Text == "un" || suffix.Text == "und") && p.tokens.At(index+2).Kind != token.Word

	if !isUnit || pieceClass == 0 && !p.hasClass(index-1, ClassBox) || count <= MaxSmallPackCount || count > maxBarePackCount {
		return false
	}

	p.addPieces(count, pieceClass, index, index+2)

	return true
}
