package quantity

import (
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// This file decides whether a phrase of a description states the net content. The phrase is tokens[start:end] of the line.

const (
	// maxContextTokens is the distance within which a label, a subject or "per bottle" must occur.
	maxContextTokens = 10
	// minProseGrams is the smallest weight that is not taken for an ingredient's, unless it has a net label.
	minProseGrams = 20
	// maxFoodContextBytes is the prefix of a description that is searched for words about food.
	maxFoodContextBytes = 2048
)

// evidence is how clearly a phrase states the net content.
type evidence uint8

const (
	evidenceNone    evidence = iota
	evidenceWeak             // "Weight: 250 g", which suffices only for food
	evidencePackage          // "each bag contains 250 g"
	evidenceNet              // "Net weight: 250 g"
)

// mention is a quantity in a description.
type mention struct {
	quantity    model.Quantity
	evidence    evidence
	pieceCount  int
	isMultipack bool
	isPillCount bool
}

// addMention adds the statement of a phrase if its context shows that it is the net content.
func (p *ProseParser) addMention(start, end int, statement *Statement) {
	isMultipack := statement.FirstSize().Multiplier > 1 || len(statement.Sizes) > 0 && statement.TotalCount() > 1
	countsContainers := statement.PackCount > 1 || statement.PieceCount > 1 && !statement.PieceClass.HasAny(ClassPill)

	found := p.findEvidence(start, end, statement)
	if found == evidenceNone || len(statement.Sizes) == 0 {
		p.hasPackCount = p.hasPackCount || isMultipack || countsContainers
	}

	if found == evidenceNone || len(statement.Sizes) == 0 && statement.PieceCount == 0 && !statement.IsAmbiguous {
		return
	}

	productClass := p.productClass&^ClassBundle | p.line.statement.Class&ClassBox
	next := mention{quantity: statement.ResolveQuantity(productClass), evidence: found, isMultipack: isMultipack}
	next.pieceCount = max(statement.FirstSize().Multiplier, statement.TotalCount())
	next.isPillCount = next.quantity.Unit == model.UnitCount && statement.PieceClass.HasAny(ClassPill|classGel)

	best := &p.bestByUnit[1]
	if next.quantity.Unit == model.UnitCount {
		best = &p.bestByUnit[0]
	}

	isSame := best.quantity.Unit == next.quantity.Unit && isWithinTolerance(best.quantity.Amount, next.quantity.Amount, totalSizeTolerance)
	if next.quantity.Amount == 0 || best.evidence != evidenceNone && !isSame {
		p.hasConflict = true
	}

	if next.evidence > best.evidence {
		*best = next
	}
}

// resolveQuantity returns the quantity on which all mentions in text agree, or the zero value.
func (p *ProseParser) resolveQuantity(text string) model.Quantity {
	count := p.bestByUnit[0]
	size := p.bestByUnit[1]

	best := size
	if count.isPillCount || size.evidence == evidenceNone {
		best = count
	}

	isAssortment := p.productClass.HasAny(ClassBundle | ClassAssortment)
	mayBeOnePack := p.hasPackCount && best == size && !best.isMultipack && best.evidence != evidenceNet

	switch {
	case p.hasConflict, best.evidence == evidenceNone, mayBeOnePack:
		return model.Quantity{}
	case isAssortment && best.evidence != evidenceNet && (!best.isMultipack || p.sizeCount > 1):
		return model.Quantity{}
	case p.productClass.HasAny(ClassConsumable) || best.isPillCount:
		return best.quantity
	}

	// Nothing is known about the product, so the words of its description decide whether it is a durable.
	p.tokens = token.Append(p.tokens[:0], text[:min(len(text), maxFoodContextBytes)])

	classes := ClassifyWords(p.tokens)
	if classes.HasAny(ClassDurableLabel) || best.evidence == evidenceWeak && !classes.HasAny(classFoodContext) {
		return model.Quantity{}
	}

	return best.quantity
}

// findEvidence classifies the context of a phrase.
func (p *ProseParser) findEvidence(start, end int, statement *Statement) evidence {
	size := statement.FirstSize()

	// "Contents: box with 12 bars of 45 g"
	labelEnd := start
	if size.Multiplier > 1 && p.line.hasClass(start-2, ClassBox) && p.line.hasClass(start-1, classConnector) {
		labelEnd = start - 2
	}

	label := p.classifyLabel(labelEnd)
	if label.HasAny(ClassIgnoredLabel | ClassDose | ClassNutrient | classRate) {
		return evidenceNone
	}

	if label.HasAny(classNetLabel) && !p.line.hasClass(end, classRate) {
		return evidenceNet
	}

	isPillCount := statement.PieceClass.HasAny(ClassPill|classGel) || statement.IsAmbiguous && p.line.hasClass(end-1, ClassPill)
	if isPillCount {
		return selectEvidence(statement.IsAmbiguous || statement.PieceCount >= minSingularNounCount, evidencePackage)
	}

	if !p.canBeContent(size, end) {
		return evidenceNone
	}

	beginsSentence := p.beginsSentence(start)
	followsEach := p.line.hasClass(start-1, classEach)
	isPackage := p.line.hasClass(end, ClassBox) && !p.line.hasClass(end, ClassSachet) && (beginsSentence || followsEach)

	// Ready drinks are sold by the case, of which "each 500 ml bottle" is one piece.
	if followsEach && size.Unit == model.UnitMilliliter && p.productClass.HasAny(ClassDrink|ClassProtein) {
		return evidenceNone
	}

	// "Bag of 250 g."
	followsPackage := p.line.hasClass(start-1, classConnector) && p.line.hasClass(start-2, ClassBox) && p.beginsSentence(start-2)
	isPackage = isPackage || followsPackage && size.Amount > maxClaimGrams

	if p.followsContainsVerb(start, size) || p.precedesPackage(end) || isPackage && !p.isInInstructions {
		return evidencePackage
	}

	return p.findWeakEvidence(start, end, statement, label)
}

// findWeakEvidence classifies a phrase that no package or verb marks as the content.
func (p *ProseParser) findWeakEvidence(start, end int, statement *Statement, label Class) evidence {
	size := statement.FirstSize()
	beginsSentence := p.beginsSentence(start)

	hasLabel := label.HasAny(ClassContentLabel|ClassWeightLabel) && (!label.HasAny(ClassPackageLabel) || !label.HasAny(ClassWeightLabel))
	isWholeSentence := beginsSentence && (end == len(p.tokens) || p.tokens[end].Text == ".")
	standsAlone := (isWholeSentence || p.isBesideServings(start, end)) && size.Amount > maxClaimGrams
	beginsWithPowder := beginsSentence && (p.productClass.HasAny(ClassDry) || p.line.hasClass(end+1, ClassDry)) && size.Amount > 2*maxClaimGrams

	return selectEvidence((hasLabel || standsAlone || beginsWithPowder) && !p.isInInstructions, evidenceWeak)
}

// isBesideServings detects "900 g, 30 servings" and "30 servings (900 g)", but not the weight of one serving.
func (p *ProseParser) isBesideServings(start, end int) bool {
	const maxDoseDistance = 3

	if p.tokens.At(end).Kind == token.Symbol {
		end++
	}

	if p.tokens.Text(start-1) == "(" && p.isServingsCount(start-3) {
		return true
	}

	for index := start - maxDoseDistance; index < start; index++ {
		if p.line.hasClass(index, ClassDose) {
			return false
		}
	}

	return p.isServingsCount(end)
}

// isServingsCount reports whether the tokens from index on state the servings of a whole package.
func (p *ProseParser) isServingsCount(index int) bool {
	number := p.tokens.At(index)

	return number.Kind == token.Number && number.ParseInteger() >= minProseServings && p.line.hasClass(index+1, ClassServings)
}

// beginsSentence reports whether only fillers precede the token at start in its sentence.
func (p *ProseParser) beginsSentence(start int) bool {
	previousIndex := p.skipFillers(start)
	return previousIndex < 0 || p.tokens[previousIndex].Text == "." && !p.tokens[start].IsAdjacent
}

func selectEvidence(isPresent bool, value evidence) evidence {
	if isPresent {
		return value
	}

	return evidenceNone
}

// canBeContent is false for the water that a powder is mixed with, and for a small weight of something: "30 g of nuts".
// size is the zero value for a count.
func (p *ProseParser) canBeContent(size Size, end int) bool {
	isDry := p.productClass.HasAny(ClassDry | ClassPill)

	// "750 g of protein", but not "750 g of protein powder"
	isProteinTotal := p.line.hasClass(end, classConnector) && p.line.hasClass(end+1, ClassProtein) && p.line.hasClass(end+1, ClassNutrient) &&
		!p.line.hasClass(end+2, ClassDry|ClassProtein)

	switch {
	case isProteinTotal:
		return false
	case size.Unit == model.UnitMilliliter:
		return !isDry
	case size.Unit == "", size.Multiplier > 1, size.Amount > maxClaimGrams:
		return true
	}

	namesIngredient := p.tokens.At(end).Kind == token.Word && !p.line.hasClass(end, ClassBox|classRate)

	return size.Amount >= minProseGrams && (!namesIngredient || p.productClass.HasAny(ClassDry))
}

// skipFillers returns the index of the last token before start that is no filler and no bullet, or -1.
func (p *ProseParser) skipFillers(start int) int {
	index := p.line.skipFillersBackward(start - 1)
	if index == 0 && p.tokens[0].Kind == token.Symbol {
		return -1
	}

	return index
}

// classifyLabel returns the classes of the words of a label directly before start, as in "Net weight:" or "Net wt.".
func (p *ProseParser) classifyLabel(start int) Class {
	const maxLabelWords = 4

	last := p.skipFillers(start)
	hasSeparator := false

	for last >= max(0, start-maxContextTokens) && p.tokens[last].Kind == token.Symbol && !p.line.hasClass(last, classRate) {
		text := p.tokens[last].Text
		if text == "," || text == "." && !p.line.hasClass(last-1, ClassWeightLabel) {
			return 0
		}

		hasSeparator = hasSeparator || text != "("
		last--
	}

	if !hasSeparator && !p.line.hasClass(last, ClassWeightLabel|classNetLabel) {
		return 0
	}

	var classes Class
	for index := last; index > last-maxLabelWords && p.tokens.At(index).Kind == token.Word; index-- {
		classes |= p.line.classes[index]
	}

	// The label must end in its keyword: "Net weight", but not "Content of cocoa".
	if !p.line.hasClass(last, ClassContentLabel|ClassWeightLabel) {
		return classes &^ (ClassContentLabel | ClassWeightLabel | classNetLabel)
	}

	return classes
}

// followsContainsVerb detects "each bag contains" and, at the start of a line, "contains".
func (p *ProseParser) followsContainsVerb(start int, size Size) bool {
	verbIndex := p.skipFillers(start)
	if !p.line.hasClass(verbIndex, classContainsVerb) {
		return false
	}

	var subject Class
	for index := verbIndex - 1; index > verbIndex-maxContextTokens && p.tokens.At(index).Kind == token.Word; index-- {
		subject |= p.line.classes[index]
	}

	switch {
	case subject.HasAny(ClassBox | ClassPack):
		return !subject.HasAny(ClassDose) || subject.HasAny(ClassBox) && !subject.HasAny(ClassServings)
	case subject.HasAny(ClassDose | ClassAnyPieceType):
		return false
	}

	return size.totalAmount() > 2*maxClaimGrams
}

// precedesPackage detects "per bottle" and "of cocoa in each bag" from start on.
func (p *ProseParser) precedesPackage(start int) bool {
	for index := start; index < min(start+maxContextTokens, len(p.tokens)); index++ {
		if text := p.tokens[index].Text; text == "." || text == "," || text == ";" || p.line.hasClass(index, ClassDose|ClassServings) {
			return false
		}

		isEach := p.line.hasClass(index, ClassRecurring) && p.line.hasClass(index-1, classFiller)
		if p.line.hasClass(index, classRate) || isEach {
			return p.line.hasClass(index+1, ClassBox|ClassPack)
		}
	}

	return false
}
