package match

import "slices"

// isIdentifierCopied reports whether offer and the item share only an identifier that one shop has copied from another
// line of the brand. peer is the item's offer with that identifier.
func (b *matchBatch) isIdentifierCopied(offer, peer *offerRecord, it *item) bool {
	hasSameName := func(member *offerRecord) bool { return member.product.line.name == offer.product.line.name }

	if !offer.product.MayBeFood || !peer.product.MayBeFood || slices.ContainsFunc(it.Sample, hasSameName) {
		return false
	}

	ranges := b.getRangeIndex()

	return ranges.sellsUnderOtherGTIN(peer, offer) || ranges.sellsUnderOtherGTIN(offer, peer)
}

// sellsUnderOtherGTIN reports whether the shop of offer also sells the name, size and flavor of other, with another GTIN.
func (r *rangeIndex) sellsUnderOtherGTIN(offer, other *offerRecord) bool {
	return slices.ContainsFunc(r.getBrandRange(offer.product).offersByName[other.product.line.name], func(listed *offerRecord) bool {
		return haveDifferentGTINs(listed, offer) && mayBeSameOffer(listed, other) && containsSpecifications(listed, other)
	})
}

// areSoldAsTwoLines reports whether some shop has one line for a and another for b, under names that lack their subtitles.
func (r *rangeIndex) areSoldAsTwoLines(a, b *offerRecord, features *featureVector) bool {
	if features.countInformativeWords() == 0 {
		return false
	}

	return slices.ContainsFunc(r.listComparedSellers(a, b), func(seller *productRecord) bool {
		nameA, hasA := r.findBaseName(seller, a)
		nameB, hasB := r.findBaseName(seller, b)

		return hasA && hasB && nameA != nameB
	})
}

// findBaseName returns the longest name in the range of the shop of seller to which offer adds at most an explanation.
func (r *rangeIndex) findBaseName(seller *productRecord, offer *offerRecord) (signature, bool) {
	brand := r.getBrandRange(seller)
	line := offer.product.line

	isCompatible := func(listed *offerRecord) bool {
		return mayBeSameKind(listed, offer) && compareSizes(listed, offer) != sizeDifferent
	}

	isForeignStem := func(stem string) bool { return !slices.Contains(line.stems, stem) }

	var longest *productLine

	// A line is listed under each of its stems, and compared only under the first.
	for _, stem := range line.stems[:min(len(line.stems), maxComparedStemCount)] {
		for _, product := range brand.linesByStem[stem] {
			isShorter := longest != nil && len(product.line.stems) <= len(longest.stems)
			if isShorter || product.line.stems[0] != stem || slices.ContainsFunc(product.line.stems, isForeignStem) {
				continue
			}

			siblings := r.listSiblings(product)
			if index := slices.IndexFunc(siblings, isCompatible); index >= 0 && r.addsOnlyExplanation(offer, siblings[index]) {
				longest = product.line
			}
		}
	}

	if longest == nil {
		return 0, false
	}

	return longest.name, true
}

// addsOnlyExplanation reports whether the title of offer is that of base, apart from an explanation and a product type.
func (r *rangeIndex) addsOnlyExplanation(offer, base *offerRecord) bool {
	pair := &alignedPair{
		{offerRecord: offer, wordAlignment: alignWords(offer.product.title, base.product.title, offer.product, base.product)},
		{offerRecord: base, wordAlignment: alignWords(base.product.title, offer.product.title, base.product, offer.product)},
	}

	if len(pair[1].missing) > 0 {
		return false
	}

	pair.removeExplanations(func() *rangeIndex { return r })

	return !slices.ContainsFunc(pair[0].missing, func(t term) bool { return !isProductType(t) || !pair.isTypeOmitted(0) })
}
