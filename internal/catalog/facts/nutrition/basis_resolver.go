package nutrition

// basisResolver resolves the weight of a serving, a scoop or a piece from all bases in a text.
type basisResolver struct {
	statedBases []*basis
}

// resolveGrams returns the weight of b, or 0 if the text does not determine it.
func (r basisResolver) resolveGrams(b *basis) float64 {
	switch {
	case b.isUnusable || b.isVolume || b.isPercentColumn:
		return 0
	case b.grams > 0:
		return b.grams
	case b.portionClass&classServing != 0:
		return r.resolveServingGrams()
	}

	return b.countPortions() * r.findConsistentWeight(b.portionClass&classAnyPortion, (*basis).gramsPerPortion)
}

// resolveServingGrams returns the stated serving weight, or else that of the scoops or pieces if their count is unambiguous.
func (r basisResolver) resolveServingGrams() float64 {
	portionCounts := map[float64]bool{}

	for _, b := range r.statedBases {
		if b.portionClass&classServing != 0 && (b.grams > 0 || b.isUnusable || b.isVolume) {
			return r.findConsistentWeight(classServing, (*basis).totalGrams)
		}

		if b.portionClass&(classScoop|classPiece) != 0 {
			portionCounts[b.countPortions()] = true
		}
	}

	if len(portionCounts) > 1 {
		return 0
	}

	return r.findConsistentWeight(classScoop|classPiece, (*basis).totalGrams)
}

// findConsistentWeight returns the weight of the usable bases of portionClass, or 0 if there are none or they disagree.
func (r basisResolver) findConsistentWeight(portionClass tokenClass, getWeight func(*basis) float64) float64 {
	var lastWeight float64
	for _, b := range r.statedBases {
		if b.portionClass&portionClass == 0 || b.grams == 0 || b.isUnusable {
			continue
		}

		weight := getWeight(b)
		if lastWeight > 0 && !isWithinTolerance(lastWeight, weight, consensusTolerance) {
			return 0
		}

		lastWeight = weight
	}

	return lastWeight
}
