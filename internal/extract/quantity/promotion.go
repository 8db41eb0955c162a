package quantity

// maxPromotionCount is the largest number in a multi-buy promotion.
const maxPromotionCount = 12

// parsePromotion consumes a multi-buy promotion at index, and reports whether there is one.
// It does not state how many items the price is for, so it makes the product a bundle.
func (p *Parser) parsePromotion(index int) bool {
	end := p.findPromotionEnd(index)
	if end == 0 {
		return false
	}

	p.statement.Class |= ClassBundle
	p.consumedTokenCount = end

	return true
}

// findPromotionEnd returns the index after "buy 2", "3 al 2 öde", "3 for 2" or "2+1 free" at start, or 0.
func (p *Parser) findPromotionEnd(start int) int {
	if p.hasClass(start, classPromotion) && p.isPromotionCount(start+1) {
		return start + 2
	}

	if !p.isPromotionCount(start) || !p.isPromotionCount(start+2) {
		return 0
	}

	isMultiBuy := p.hasClass(start+1, classLimit|classPromotion) && p.getIntegerValue(start) == p.getIntegerValue(start+2)+1
	isFreeItem := p.tokens.Text(start+1) == "+" && p.hasClass(start+3, classFree) &&
		!p.isMultiplicationSign(start+4) // "5+1 free x 50 g" states the content

	if isMultiBuy || isFreeItem {
		return start + 3
	}

	return 0
}

// isPromotionCount also accepts a masked number, because "+ 1 free" is a gift clause.
func (p *Parser) isPromotionCount(index int) bool {
	count := p.getIntegerValue(index)
	return count > 0 && count <= maxPromotionCount && !IsUnit(p.tokens.Text(index+1))
}
