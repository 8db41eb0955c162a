package quantity

import "github.com/shopwren/shopwren/internal/extract/token"

const (
	maxCount = 5000
	// maxBarePackCount is the maximum pack count that is accepted without a noun, as in "x3".
	maxBarePackCount = 48
	// maxNounDistance is the number of tokens in which the noun of a count must occur.
	maxNounDistance = 5

	// minSachetCount is the count from which bags are sachets.
	minSachetCount = 7
	// minSingularNounCount is the count from which a singular noun is counted: "60 tablet", but not "Tab 10 tablet".
	minSingularNounCount = 20
	// minPillDose is the number from which a number before a pill noun is a dose: "Vitamin C 1000 tablets".
	minPillDose = 1000
	// minSecondPillDose is the number from which it is a dose if another count follows: "Vitamin C 500 tablets, 60 pcs".
	minSecondPillDose = 200
	// minDescribedCount is the count from which any words may precede the noun: "120 easy to swallow capsules".
	minDescribedCount = 10

	// maxCarats is the purity of pure gold, as in "18ct gold".
	maxCarats = 24

	// The volumes of backpacks in liters, whose names end in "28 Pack".
	minBackpackLiters = 14
	maxBackpackLiters = 90
)

// parseCountWord parses a count without a number at index: "twin pack" or "dozen".
func (p *Parser) parseCountWord(index int) {
	switch {
	case p.isDoublePack(index):
		p.addPacks(2, index, index+1)
	case p.tokens[index].Text == "dozen" && p.tokens.At(index-1).Kind != token.Number:
		p.addPieces(parseDozenCount(p.tokens.Text(index-1)), 0, index, index+1)
	}
}

// parseCount parses a number of packs, pieces or deliveries at index, if there is one.
func (p *Parser) parseCount(index int) {
	count := p.parseInteger(index)
	if count == 0 {
		return
	}

	// The variant "1 bar" or "1 can" is one piece of a multipack.
	beginsOption := index == 0 || p.tokens[index-1].Text == "/"
	if count == 1 && beginsOption && p.hasClass(index+1, ClassBar|classSingularNoun) && !p.hasClass(index+1, ClassPill) {
		p.statement.Class |= ClassSingle
	}

	if p.parseRecurrence(index, count) || p.parseCountedNoun(index, count) || p.parsePackOfCount(index, count) ||
		p.parseCountAfterBox(index, count) || p.parseCountPerContainer(index, count) {
		return
	}

	if !p.parseAbbreviatedUnits(index, count) && !p.parseBoxSize(index, count) && !p.parseCountAfterNoun(index, count) {
		p.parseBareMultiplier(index, count)
	}
}

// isDoublePack detects "twin pack", "duo-pack", compounds such as "Doppelpack", and the Turkish "ikili".
func (p *Parser) isDoublePack(index int) bool {
	if !p.hasClass(index, classDouble) {
		return false
	}

	word := p.tokens[index].Text
	isCompound := len(word) > len("double")
	precedesPack := p.hasClass(index+1, ClassPack) || p.tokens.Text(index+1) == "-" && p.hasClass(index+2, ClassPack)

	return precedesPack || isCompound || word == "ikili"
}

func parseDozenCount(previousWord string) int {
	if previousWord == "half" {
		return 6
	}

	return 12
}

// parseRecurrence parses "12 deliveries" or "6-month", and reports whether the count at index is such a number.
// An interval ("every 2 weeks") and a supply ("3 months supply") do not make the product recurring.
func (p *Parser) parseRecurrence(index, count int) bool {
	next := p.tokens.Text(index + 1)

	countsPeriods := p.hasClass(index+1, ClassDelivery|ClassPeriod) || next == "-" && p.hasClass(index+2, ClassPeriod)
	if !countsPeriods {
		return false
	}

	if !p.hasClass(index-1, ClassRecurring) && p.tokens.Text(index+2) != "supply" && (count > 1 || next == "year") {
		p.statement.IsRecurring = true
	}

	return true
}

// parseCountedNoun parses "60 capsules", "3-pack", "12er Pack", "3'lü" and "2 x 60 capsules".
// It reports whether the count at index begins such a phrase.
func (p *Parser) parseCountedNoun(index, count int) bool {
	next := p.skipText(index+1, "'")
	if p.hasClass(next, classCountSuffix) {
		return p.parseSuffixedCount(index, next, count)
	}

	if p.isMultiplicationSign(next) {
		next++
	}

	nounIndex := p.findCountedNoun(next)
	if nounIndex < 0 && count >= minDescribedCount && p.beginsPhrase(index) && (index > 0 || count%5 == 0) {
		nounIndex = p.findDescribedNoun(next)

		// A leading number is a brand's if the title counts its pieces later.
		if index == 0 && nounIndex >= 0 && p.hasPillCountAfter(nounIndex) {
			return false
		}
	}

	if nounIndex < 0 {
		return false
	}

	pieceClass := p.classifyPiece(nounIndex)
	if pieceClass == 0 && p.hasClass(nounIndex, classBag) && count >= minSachetCount {
		pieceClass = classBag
	}

	switch {
	case !p.isNounCounted(index, nounIndex, count, pieceClass):
		return false
	case p.isAlternativeCount(index):
		p.statement.IsAmbiguous = true
		p.addSpan(SpanAmount, index-2, nounIndex+1)
	case pieceClass != 0 || p.hasClass(nounIndex, classPiece) || p.isCountBeforeTotal(index, nounIndex):
		p.addCountedPieces(index, count, pieceClass, nounIndex+1)
	default:
		p.addCountedPacks(index, count, nounIndex)
	}

	return true
}

// hasPillCountAfter reports whether a phrase such as "60 gummies" follows the token at start.
func (p *Parser) hasPillCountAfter(start int) bool {
	for index := start + 1; index < len(p.tokens); index++ {
		if p.tokens[index].Kind == token.Number && p.isPillCount(index) {
			return true
		}
	}

	return false
}

// isCountBeforeTotal detects "x6 paquets - 270 g", in which the size may be the total.
func (p *Parser) isCountBeforeTotal(index, nounIndex int) bool {
	followsSign := p.isMultiplicationSign(index-1) && p.tokens.At(index-2).Kind != token.Number

	return followsSign && p.tokens.Text(nounIndex+1) == "-" && p.precedesSize(nounIndex+1)
}

// addCountedPacks adds the pack count at index, whose noun is at nounIndex, and a factor as in "2 x 6 bottles".
func (p *Parser) addCountedPacks(index, count, nounIndex int) {
	factor, start := p.parseFactors(index)

	endsName := index > 0 && p.tokens[index-1].Kind == token.Word && nounIndex == index+1 && nounIndex == len(p.tokens)-1
	isVolume := count >= minBackpackLiters && count <= maxBackpackLiters && count%12 != 0
	p.statement.mayBeBackpack = endsName && isVolume && p.tokens[nounIndex].Text == "pack" && !p.tokens[nounIndex].IsAdjacent

	isPlural := p.hasClass(nounIndex, classContainer|classBag)
	precedesParentheses := p.tokens.Text(nounIndex+1) == "(" && p.tokens.Text(nounIndex+4) == ")"
	p.statement.precedesSizeInParentheses = isPlural && precedesParentheses && p.precedesSize(nounIndex+1)

	p.addPacks(max(factor, 1)*count, start, nounIndex+1)
}

// addCountedPieces adds the piece count in tokens[start:end], with a bonus as in "60+30 capsules" or "60 capsules + 30 free",
// and a pack count as in "2 x 60 capsules".
func (p *Parser) addCountedPieces(start, count int, pieceClass Class, end int) {
	s := &p.statement

	if sum, first := p.parseSumBackward(start); sum > count {
		count = sum
		start = first
	}

	if p.tokens.Text(end) == "+" && p.hasClass(end+2, classFree) && p.tokens.At(end+3).Kind != token.Word && p.getIntegerValue(end+1) > 0 {
		count = count + p.getIntegerValue(end+1)
		end = end + 3
	}

	packCount, first := p.parseFactors(start)
	if packCount == 0 {
		packCount, first = p.parseContainerCount(start, end)
	}

	s.IsAmbiguous = s.IsAmbiguous || p.followsUnknownContainers(start)

	// "Caffeine 200 x 30 capsules"
	isDose := pieceClass.HasAny(ClassPill|classGel) && packCount > maxBarePackCount && count >= minDescribedCount

	if packCount > 0 && !isDose {
		p.addPacks(packCount, first, start)
		s.hasNestedCounts = true
	}

	// In "pack of 3, 45 pcs", the piece count may be the total of all packs.
	isPerPack := s.hasNestedCounts || p.hasClass(end, classEach) || p.hasClass(start-1, classConnector|classEach) ||
		p.isMultiplicationSign(start-1) || p.lastCountEnd == start && p.hasClass(end, classContainer)
	if !isPerPack && s.PackCount > 1 && s.PackCount != count && count%s.PackCount == 0 {
		s.IsAmbiguous = true
	}

	if s.PieceClass.HasAny(ClassPill) && s.PieceCount >= minSecondPillDose && s.PieceCount%50 == 0 && pieceClass == 0 {
		s.PieceCount = 0
	}

	p.addPieces(count, pieceClass, start, end)
}

// parseContainerCount parses the "six" of "six 20 ct boxes", whose piece count is tokens[start:end].
// It returns the count and its index, or zeros.
func (p *Parser) parseContainerCount(start, end int) (count, first int) {
	first = start - 1
	if p.tokens.Text(first) == "-" {
		first--
	}

	count = p.parseUnconsumedInteger(first)
	if count == 0 || count > maxBarePackCount || !p.hasClass(end, classContainer) {
		return 0, 0
	}

	return count, first
}

// parseSuffixedCount parses the German "12er Pack" and the Turkish "12'li", which also counts tea bags.
func (p *Parser) parseSuffixedCount(index, suffixIndex, count int) bool {
	next := p.skipText(suffixIndex+1, "-")

	switch {
	case p.hasClass(next, ClassPack):
		p.addPacks(count, index, next+1)
		p.statement.mayPrecedeTotal = p.tokens[suffixIndex].Text != "er" && count > MaxSmallPackCount && len(p.statement.Sizes) == 0
	case p.hasClass(next, ClassBox):
		p.addPacks(count, index, next+1)
		p.statement.IsBoxCount = true
	case p.tokens[suffixIndex].Text != "er" || next >= len(p.tokens):
		p.addPieces(count, 0, index, suffixIndex+1)
	default:
		return false
	}

	return true
}

// parsePackOfCount parses "pack of 3", "lot de 3" and "box of 12". It reports whether the count at index ends such a phrase.
func (p *Parser) parsePackOfCount(index, count int) bool {
	nounIndex := index - 2
	if !p.hasClass(nounIndex, ClassPack|ClassBox) || !p.hasClass(index-1, classConnector) || p.tokens.Text(index-1) == "with" {
		return false
	}

	next := p.tokens.At(index + 1)
	if isNonContentUnit(next.Text) || p.hasClass(index+1, ClassDose) || next.Text == "/" && next.IsAdjacent {
		return false
	}

	// In "pack of 2 x 250 g", the count becomes the multiplier of the size.
	if p.isMultiplicationSign(index+1) && p.tokens.At(index+2).Kind == token.Number {
		return true
	}

	p.addPacks(count, nounIndex, index+1)
	p.statement.IsBoxCount = !p.hasClass(nounIndex, ClassPack)

	return true
}

// parseCountPerContainer parses the "10" of "pods, 6 sleeves of 10". It reports whether the count at index ends such a phrase.
// Without a noun for pieces, the number may be a size that lacks its unit.
func (p *Parser) parseCountPerContainer(index, count int) bool {
	followsContainers := p.lastCountEnd == index-1 && p.hasClass(index-2, classContainer) && p.isPerItemConnector(index-1)
	endsPhrase := p.tokens.At(index+1).Kind != token.Word && p.tokens.Text(index+1) != "%"

	if !followsContainers || !endsPhrase || count > maxBarePackCount || !p.statement.Class.HasAny(ClassAnyPieceType) {
		return false
	}

	p.addCountedPieces(index, count, 0, index+1)

	return true
}

// parseBoxSize parses "12 box" and "12/box", which are one box of 12. It reports whether the count at index begins such a phrase.
func (p *Parser) parseBoxSize(index, count int) bool {
	nounIndex := p.skipText(index+1, "-")
	if p.tokens.Text(nounIndex) == "/" && p.tokens[nounIndex].IsAdjacent && p.tokens.At(nounIndex+1).IsAdjacent {
		nounIndex++
	}

	endsPhrase := p.tokens.At(nounIndex+1).Kind != token.Word

	if p.tokens.Text(nounIndex) != "box" || !endsPhrase || count <= MaxSmallPackCount || count > maxBarePackCount {
		return false
	}

	p.addPacks(count, index, nounIndex+1)
	p.statement.IsBoxCount = true

	return true
}

// addPacks sets the pack count that tokens[start:end] state, and consumes them.
func (p *Parser) addPacks(count, start, end int) {
	s := &p.statement
	if s.PackCount != 0 && s.PackCount != count {
		s.IsAmbiguous = true
	}

	s.PackCount = count
	p.lastCount = count
	p.lastCountEnd = end
	p.addSpan(SpanPackCount, start, end)
}

// addPieces sets the piece count that tokens[start:end] state, and consumes them.
func (p *Parser) addPieces(count int, pieceClass Class, start, end int) {
	s := &p.statement

	hasAddend := p.tokens.Text(end) == "+" && p.tokens.At(end+1).Kind == token.Number && !p.isMaskedAt(end+1)
	if hasAddend || s.PieceCount != 0 && s.PieceCount != count {
		s.IsAmbiguous = true
	}

	s.PieceCount = count
	s.PieceClass |= pieceClass
	p.lastCount = count
	p.lastCountEnd = end
	p.addSpan(SpanAmount, start, end)
}
