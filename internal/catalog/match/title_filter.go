package match

import "slices"

// minFilteredOfferCount is the number of offers from which a titleFilter saves more comparisons than it makes.
const minFilteredOfferCount = 3

// titleFilter compares the title of one product with another title once, instead of once for each pair of their variants.
// Two variants of the same name serve as the test: whatever then keeps them apart is in the titles.
type titleFilter struct {
	batch       *matchBatch
	isOtherLine map[*parsedName]bool // by title; it lacks those that are not tested yet
}

// selectItems returns items without those of which every description is known to name another line than offer.
func (f *titleFilter) selectItems(offer *offerRecord, items []*item) []*item {
	if offer.product.OfferCount < minFilteredOfferCount {
		return items
	}

	var selected []*item
	for _, it := range items {
		mayMatch := func(member *offerRecord) bool { return member.IsJoined || !f.namesOtherLine(offer, member) }
		if slices.ContainsFunc(it.Sample, mayMatch) {
			selected = append(selected, it)
		}
	}

	return selected
}

func (f *titleFilter) namesOtherLine(offer, other *offerRecord) bool {
	isOtherLine, isTested := f.isOtherLine[other.product.title]
	if isTested || offer.Name != other.Name {
		return isOtherLine
	}

	if f.isOtherLine == nil {
		f.isOtherLine = map[*parsedName]bool{}
	}

	isOtherLine = f.areWordsIncompatible(offer, other)
	f.isOtherLine[other.product.title] = isOtherLine

	return isOtherLine
}

// areWordsIncompatible reports whether the words of a and b rule out both a match and a rewording, whatever their
// sizes, prices and SKUs are.
func (f *titleFilter) areWordsIncompatible(a, b *offerRecord) bool {
	if compareNames(a, b, brandSame).score > 0 || compareNames(a.withoutSKU(), b.withoutSKU(), brandSame).score > 0 {
		return false
	}

	_, mayBeReworded := computeFeatures(a, b, f.batch.getRangeIndex)

	return !mayBeReworded
}

func (o *offerRecord) withoutSKU() *offerRecord {
	changed := *o
	changed.SKU = ""

	return &changed
}
