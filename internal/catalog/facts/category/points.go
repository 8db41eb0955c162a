package category

// A category needs requiredPoints. Only a title, a shop's category or an option such as "Grind" reaches them alone;
// a definition in the description is two signs; a tag, a mention there, the shop and a fitting quantity are one each.
const (
	requiredPoints   = 3
	likelyPoints     = 2
	signPoints       = 1
	contradictPoints = -2
)

// selectBest returns the candidate with the most points, or 0 if it has too few or is tied.
func (s *signs) selectBest(candidates mask) mask {
	var best mask
	bestPoints := requiredPoints

	for category := range candidates.all() {
		points := s.countPoints(category)
		if points > bestPoints {
			best = 0
			bestPoints = points
		}

		if points == bestPoints {
			best |= category
		}
	}

	if !best.isSingle() {
		return 0
	}

	return best
}

func (s *signs) countPoints(category mask) int {
	countSign := func(categories mask) int {
		if categories.hasAny(category) {
			return signPoints
		}

		return 0
	}

	points := s.countTitlePoints(category) + countSign(s.title.evidence[roleHint]) + countSign(s.quantity)
	points += countSign(s.title.terms) + countSign(s.title.repeatedTerms&brews) + countSign(s.context)

	switch {
	case s.labels.contradicted.hasAny(category):
		return points + contradictPoints
	case s.labels.hasNonFood && !s.quantity.hasAny(category) && !s.labels.named.hasAny(category):
		return points - signPoints
	case s.labels.named&mainCategories == category && s.isContradictedByTitle(category):
		return points + signPoints
	case s.labels.named&mainCategories == category || s.labels.optioned&mainCategories == category:
		return points + requiredPoints
	}

	points += countSign(s.labels.mentioned) + countSign(s.labels.tagged) + countSign(s.flavored|s.dosed|s.labels.generic&s.quantity)
	points += likelyPoints * countSign(s.serving)

	// A roaster's courses and gadgets also have "coffee" in their titles and descriptions, but no weight.
	if s.isTitleAmbiguous && category.hasAny(brews) && !s.quantity.hasAny(category) {
		return points
	}

	points += countSign(s.shop) + countSign(s.specialty) + s.countRepeatedTagPoints(category)

	if s.defined.hasAny(category) {
		return points + likelyPoints
	}

	// A mention only confirms: the description of an oat flour may well begin with protein.
	if points > countSign(s.quantity) {
		points += countSign(s.described)
	}

	return points
}

// isContradictedByTitle reports whether the title suggests what shops often list beside category, but not category itself.
func (s *signs) isContradictedByTitle(category mask) bool {
	suggested := s.title.selectSuggested() | s.title.terms
	others := s.title.evidence[roleLikely]&(carbohydratePowder|hydration) | s.title.terms&otherSupplement

	return category.hasAny(mixtures) && others != 0 && !suggested.hasAny(category)
}

// countRepeatedTagPoints weighs several tags that all name coffee, or all name tea.
func (s *signs) countRepeatedTagPoints(category mask) int {
	switch {
	case !category.hasAny(brews) || !s.labels.repeated.isSingle() || s.labels.tagged&brews != s.labels.repeated || s.title.best.category != 0:
		return 0
	case s.labels.repeated != category:
		return -signPoints
	case (s.quantity | s.described).hasAny(category): // accessories have such tags too
		return signPoints
	}

	return 0
}

func (s *signs) countTitlePoints(category mask) int {
	best := s.title.best

	switch {
	case best.category == category && s.isTitleAmbiguous:
		return likelyPoints
	case best.category == category && (best.isGeneric || category.hasAny(brews)):
		return requiredPoints
	case best.category == category:
		return requiredPoints + signPoints
	case s.title.evidence[roleLikely].hasAny(category):
		return likelyPoints
	}

	return 0
}
