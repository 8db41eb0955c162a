package facts

import (
	"math"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// percentRange bounds the protein in 100 g.
type percentRange struct {
	minPercent, maxPercent float64
}

func (r percentRange) contains(value float64) bool {
	return r.minPercent <= value && value <= r.maxPercent
}

var (
	anyProteinRange = percentRange{maxPercent: maxNutrientShare * percent}
	// scoopProteinRange holds the powders of which neither half a scoop nor two scoops could have the claimed protein.
	scoopProteinRange = percentRange{minPercent: 55, maxPercent: 92}

	proteinRangesByCategory = [...]struct {
		name string
		percentRange
	}{
		{proteinPowderCategory, percentRange{minPercent: 20, maxPercent: 95}},
		{"gainer", percentRange{minPercent: 8, maxPercent: 55}},
		{proteinSnacksCategory, percentRange{minPercent: 8, maxPercent: 70}},
	}
)

// getProteinRange returns the range outside which a value is that of an ingredient, or has a wrong basis.
func getProteinRange(categories category.Result) percentRange {
	for _, entry := range proteinRangesByCategory {
		if categories.Has(entry.name) {
			return entry.percentRange
		}
	}

	return anyProteinRange
}

// contradictsProduct reports whether prose states a share of protein that the product's category cannot have,
// or describes a bar of another weight.
func (d *Deriver) contradictsProduct(statement nutrition.Statement, facts *model.Facts, listing *model.Listing) bool {
	// pieceTolerance allows for a weight that was converted from ounces.
	const pieceTolerance = 0.1

	if !statement.IsFromProse || statement.Values == nil || statement.Values.ProteinG == nil {
		return false
	}

	share := *statement.Values.ProteinG
	if !getProteinRange(d.builtInCategories).contains(share) {
		return true
	}

	if statement.Protein.PerPiece == 0 || !d.titles.Title.Head.Class.HasAny(title.Bar) {
		return false
	}

	describedGrams := statement.Protein.PerPiece * percent / share
	hasOtherWeight := false

	for i := range listing.Offers {
		size := d.measureOffer(facts, &facts.Offers[listing.Offers[i].Number], d.titles.Variants[i])
		if size.grams == 0 || size.pieces == 0 {
			continue
		}

		if math.Abs(size.grams/size.pieces-describedGrams) <= pieceTolerance*describedGrams {
			return false
		}

		hasOtherWeight = true
	}

	return hasOtherWeight
}

// removeProteinAsWeight replaces a weight that is only the protein of each piece, as in "Shake 30 g, 12 Pack", by the count.
func removeProteinAsWeight(offer *model.OfferFacts, size *offerSize, proteinPerPiece float64) {
	const toleranceGrams = 0.5

	isProtein := size.grams > 0 && size.pieces > 0 && math.Abs(size.grams/size.pieces-proteinPerPiece) < toleranceGrams
	if !isProtein || offer.QuantitySource == model.SourceCorrection || offer.QuantitySource == model.SourceItem {
		return
	}

	size.grams = 0
	offer.Quantity = &model.Quantity{Amount: size.pieces, Unit: model.UnitCount}

	if size.pieces == 1 {
		offer.Quantity = nil
		offer.QuantitySource = ""
	}
}
