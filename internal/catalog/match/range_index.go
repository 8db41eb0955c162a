package match

import (
	"maps"
	"slices"
)

// The limits on the part of a shop's range with which a pair is compared.
const (
	maxSiblingCount      = 128
	maxLinesPerStem      = 24
	maxComparedStemCount = 6
	maxComparedShopCount = 8
)

// rangeIndex holds what else the shops sell of a brand, as far as a batch and its candidate groups show it.
// It indexes a shop or a brand on first use, because most have no reworded pair.
type rangeIndex struct {
	recordedUsage map[int64]*shopUsage // by shop ID; the pass owns it

	shopIDs    []int64 // the keys of shops, in the order of insertion
	shops      map[int64]*shopRange
	rivalLines map[[2]*productRecord][]rivalLine

	sellersByBrand map[string][]*productRecord // by key prefix; nil until listBrandSellers needs it
}

// shopRange holds the offers of one shop.
type shopRange struct {
	offers []*offerRecord
	brands map[string]*brandRange // by key prefix; nil until getBrandRange needs it
	usage  *shopUsage             // nil until getShopUsage needs it
}

// brandRange holds the offers of one brand in one shop.
type brandRange struct {
	offers       []*offerRecord
	offersByLine map[signature][]*offerRecord // nil until getBrandRange needs it
	offersByName map[signature][]*offerRecord
	linesByStem  map[string][]*productRecord // one product for each line
}

func (b *matchBatch) getRangeIndex() *rangeIndex {
	if b.ranges != nil {
		return b.ranges
	}

	b.ranges = &rangeIndex{shops: map[int64]*shopRange{}, rivalLines: map[[2]*productRecord][]rivalLine{}, recordedUsage: b.usageByShop}

	for _, product := range b.pendingProducts {
		shop := b.ranges.getShopRange(product.ShopID)
		shop.offers = append(shop.offers, product.offers...)
	}

	for _, group := range slices.SortedFunc(maps.Values(b.groups), compareGroupAges) {
		for _, it := range group.Items {
			for _, offer := range it.Sample {
				shop := b.ranges.getShopRange(offer.product.ShopID)
				shop.offers = append(shop.offers, offer)
			}
		}
	}

	return b.ranges
}

func (r *rangeIndex) getShopRange(shopID int64) *shopRange {
	if r.shops[shopID] == nil {
		r.shops[shopID] = &shopRange{}
		r.shopIDs = append(r.shopIDs, shopID)
	}

	return r.shops[shopID]
}

// getBrandRange returns what the shop of product sells of its brand.
func (r *rangeIndex) getBrandRange(product *productRecord) *brandRange {
	shop := r.getShopRange(product.ShopID)
	if shop.brands == nil {
		shop.brands = groupByBrand(shop.offers)
	}

	brand := shop.brands[product.brand.keyPrefix]
	if brand == nil {
		return &brandRange{}
	}

	if brand.offersByLine == nil {
		brand.indexOffers()
	}

	return brand
}

// listBrandSellers returns one product each of the first shops that sell the brand of product.
func (r *rangeIndex) listBrandSellers(product *productRecord) []*productRecord {
	if r.sellersByBrand != nil {
		return r.sellersByBrand[product.brand.keyPrefix]
	}

	r.sellersByBrand = map[string][]*productRecord{}

	for _, shopID := range r.shopIDs {
		for _, offer := range r.shops[shopID].offers {
			prefix := offer.product.brand.keyPrefix

			sellers := r.sellersByBrand[prefix]
			if len(sellers) == 0 || len(sellers) < maxComparedShopCount && sellers[len(sellers)-1].ShopID != shopID {
				r.sellersByBrand[prefix] = append(sellers, offer.product)
			}
		}
	}

	return r.sellersByBrand[product.brand.keyPrefix]
}

func groupByBrand(offers []*offerRecord) map[string]*brandRange {
	brands := map[string]*brandRange{}

	for _, offer := range offers {
		prefix := offer.product.brand.keyPrefix

		brand := brands[prefix]
		if brand == nil {
			brand = &brandRange{}
			brands[prefix] = brand
		}

		brand.offers = append(brand.offers, offer)
	}

	return brands
}

func (r *brandRange) indexOffers() {
	r.offersByLine = map[signature][]*offerRecord{}
	r.offersByName = map[signature][]*offerRecord{}
	r.linesByStem = map[string][]*productRecord{}

	for _, offer := range r.offers {
		line := offer.product.line
		siblings := r.offersByLine[line.withoutDescriptions]

		if len(siblings) < maxSiblingCount {
			r.offersByLine[line.withoutDescriptions] = append(siblings, offer)
		}

		if namesakes := r.offersByName[line.name]; len(namesakes) < maxSiblingCount {
			r.offersByName[line.name] = append(namesakes, offer)
		}

		if len(siblings) > 0 {
			continue
		}

		for _, stem := range line.stems {
			if products := r.linesByStem[stem]; len(products) < maxLinesPerStem {
				r.linesByStem[stem] = append(products, offer.product)
			}
		}
	}
}

// listSiblings returns the offers that the shop of product has in its line.
func (r *rangeIndex) listSiblings(product *productRecord) []*offerRecord {
	return r.getBrandRange(product).offersByLine[product.line.withoutDescriptions]
}

// countOtherLines returns the number of further lines with word that the shop of product has of its brand.
func (r *rangeIndex) countOtherLines(product *productRecord, word string) int {
	count := 0
	for _, other := range r.getBrandRange(product).linesByStem[extractStem(word)] {
		count += countTrue(other.line.withoutDescriptions != product.line.withoutDescriptions && other.title.hasWord(word))
	}

	return count
}

// isBrandExtension reports whether the shop of product writes t after the brand in several lines, as in "Valdora Sport",
// while no line of the shop of other begins with it.
func (r *rangeIndex) isBrandExtension(t term, product, other *productRecord) bool {
	const minOtherLineCount = 2

	if t.isNoun || t.precedesConnector || t.isDistinctive && !t.isIngredient {
		return false
	}

	return r.countLinesBeginningWith(product, t.word) >= minOtherLineCount && r.countLinesBeginningWith(other, t.word) == 0
}

// countLinesBeginningWith returns the number of further lines, of the shop and the brand of product, in which word is
// the first term or follows the brand.
func (r *rangeIndex) countLinesBeginningWith(product *productRecord, word string) int {
	count := 0
	for _, other := range r.getBrandRange(product).linesByStem[extractStem(word)] {
		index := slices.IndexFunc(other.title.terms, func(t term) bool { return t.word == word })
		isLeading := index == 0 || index > 0 && other.title.terms[index].followsBrand
		count += countTrue(isLeading && other.line.withoutDescriptions != product.line.withoutDescriptions)
	}

	return count
}

// hasNamesake reports whether the shop of offer sells another line of its name, size and flavor, so that only the
// later segments of the titles tell them apart.
func (r *rangeIndex) hasNamesake(offer *offerRecord) bool {
	line := offer.product.line

	return slices.ContainsFunc(r.getBrandRange(offer.product).offersByName[line.name], func(other *offerRecord) bool {
		return other.product.line.withoutDescriptions != line.withoutDescriptions && mayBeSameOffer(offer, other)
	})
}

// areDistinguished reports whether the range of some shop shows that a and b are two products.
func (r *rangeIndex) areDistinguished(a, b *offerRecord, features *featureVector) bool {
	if r.isDistinguishedByShop(a, b, features) || r.isDistinguishedByShop(b, a, features) {
		return true
	}

	haveOtherNames := a.product.line.name != b.product.line.name && features.countInformativeWords()+features[featureSubtitle] > 0
	if !haveOtherNames && features[featureOtherForm] == 0 {
		return false
	}

	return slices.ContainsFunc(r.listComparedSellers(a, b), func(product *productRecord) bool {
		brand := r.getBrandRange(product)
		return brand.sellsRatherThan(a, b) && brand.sellsRatherThan(b, a)
	})
}

// listComparedSellers returns one product each of the shops whose ranges may distinguish a and b.
func (r *rangeIndex) listComparedSellers(a, b *offerRecord) []*productRecord {
	return append([]*productRecord{a.product, b.product}, r.listBrandSellers(a.product)...)
}

// sellsRatherThan reports whether the range has an offer with the name and the form of offer, which other cannot describe as well.
func (r *brandRange) sellsRatherThan(offer, other *offerRecord) bool {
	return slices.ContainsFunc(r.offersByName[offer.product.line.name], func(listed *offerRecord) bool {
		if !mayBeSameKind(listed, offer) {
			return false
		}

		hasOtherName := offer.product.line.name != other.product.line.name && compareSizes(listed, offer) != sizeDifferent

		return hasOtherName || haveConflictingForms(listed, other)
	})
}

// isDistinguishedByShop reports whether the shop of offer also sells the line, the flavor or the package of other,
// which shows that the differing words are distinctive.
func (r *rangeIndex) isDistinguishedByShop(offer, other *offerRecord, features *featureVector) bool {
	line := offer.product.line
	otherLine := other.product.line

	// A shop may describe two sizes of one line in different words.
	isOtherLine := func(sibling *offerRecord) bool {
		isRestyled := features[featureEqualWords]+features[featureConfirmedPair] > 0
		if isRestyled && compareSizes(sibling, offer) == sizeDifferent {
			return false
		}

		isSameTitle := sibling.product.line.complete == otherLine.complete && compareSizes(sibling, offer) != sizeDifferent &&
			compareSizes(sibling, other) != sizeDifferent
		return (line.withoutDescriptions != otherLine.withoutDescriptions || isSameTitle) && mayBeSameKind(sibling, other)
	}

	isOtherFlavor := func(sibling *offerRecord) bool {
		isSameListing := sibling.Product == offer.Product || offer.product.title.hasClass(classFlavor)
		if haveFlavorAlias(offer, other) {
			return isSameListing && areWordsEqual(sibling.listVariantWords(), other.listVariantWords())
		}

		return isSameListing && haveSameTokens(sibling.getFeatures(), other.getFeatures(), classFlavor)
	}

	isOtherPackage := func(sibling *offerRecord) bool {
		return sibling.isPouch() == other.isPouch() && compareSizes(sibling, other) == sizeSame && areFlavorsCompatible(sibling, other)
	}

	if offer.isPouch() != other.isPouch() && slices.ContainsFunc(r.listSiblings(offer.product), isOtherPackage) {
		return true
	}

	otherLineOffers := r.getBrandRange(offer.product).offersByLine[otherLine.withoutDescriptions]

	return line.complete != otherLine.complete && slices.ContainsFunc(otherLineOffers, isOtherLine) ||
		(haveUnequalFlavorWords(offer, other) || haveFlavorAlias(offer, other)) && slices.ContainsFunc(r.listSiblings(offer.product), isOtherFlavor)
}

func haveUnequalFlavorWords(a, b *offerRecord) bool {
	return hasExtraFlavorWord(a.getFeatures(), b.getFeatures()) || hasExtraFlavorWord(b.getFeatures(), a.getFeatures())
}

// isAmbiguous reports whether a size or a strength is omitted, and one of the shops sells another that fits as well.
func (r *rangeIndex) isAmbiguous(a, b *offerRecord) bool {
	if compareSizes(a, b) == sizeUnknown && (r.hasRivalSize(a, b) || r.hasRivalSize(b, a)) {
		return true
	}

	return isSpecificationOmitted(a, b) && (r.hasRivalStrength(a, b) || r.hasRivalStrength(b, a))
}

func isSpecificationOmitted(a, b *offerRecord) bool {
	return !containsSpecifications(a, b) || !containsSpecifications(b, a)
}

// hasRivalSize reports whether the shop of offer sells its line in another size that may also be that of other.
func (r *rangeIndex) hasRivalSize(offer, other *offerRecord) bool {
	return slices.ContainsFunc(r.listSiblings(offer.product), func(sibling *offerRecord) bool {
		isPricedAsOtherSize := sibling.Product != offer.Product && !sibling.isSized() && isMuchCloserInPrice(sibling, offer, other)
		isOtherSize := compareSizes(sibling, offer) == sizeDifferent || haveConflictingQuantities(sibling, offer) || isPricedAsOtherSize

		return isOtherSize && !isMuchCloserInPrice(offer, sibling, other) && compareSizes(sibling, other) != sizeDifferent && !haveConflictingForms(sibling, other)
	})
}

// hasRivalStrength reports whether the shop of offer sells its line and form in a strength that neither offer nor
// other states.
func (r *rangeIndex) hasRivalStrength(offer, other *offerRecord) bool {
	return slices.ContainsFunc(r.listSiblings(offer.product), func(sibling *offerRecord) bool {
		return !haveConflictingForms(sibling, offer) && !containsSpecifications(sibling, offer) && !containsSpecifications(sibling, other)
	})
}
