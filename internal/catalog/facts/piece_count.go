package facts

import (
	"math"
	"slices"

	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// soldByPiece are the forms whose claims, such as "20 g protein", refer to one piece.
const soldByPiece = title.Bar | title.Drink | title.Snack

// maxPieceAmountByUnit is the size of the largest bar or bottle that is consumed at once.
var maxPieceAmountByUnit = map[model.Unit]float64{model.UnitGram: 120, model.UnitMilliliter: 750}

// isSoldByPiece reports whether the current product has such a form, or is a protein snack with an invented name.
func (d *Deriver) isSoldByPiece() bool {
	return d.titles.Title.Head.Class.HasAny(soldByPiece) || d.builtInCategories.Has(proteinSnacksCategory)
}

// removePackCounts clears the quantities that count packs of unknown content, which would be ranked as that many pills.
func (d *Deriver) removePackCounts(factsByOfferNumber []model.OfferFacts, listing *model.Listing) {
	// maxPackCount is the largest "pack of n" that counts bottles or tubes, and not the pills in one.
	const maxPackCount = 12

	product := &d.titles.Title.Statement

	for i := range listing.Offers {
		offer := &factsByOfferNumber[listing.Offers[i].Number]
		if offer.Quantity == nil || offer.Quantity.Unit != model.UnitCount || offer.Quantity.Amount > maxPackCount {
			continue
		}

		variant := &d.titles.Variants[i].Statement
		countsPacks := product.PieceCount+variant.PieceCount == 0 && product.PackCount+variant.PackCount > 0

		if countsPacks && !d.isSoldByPiece() && (offer.Quantity.Amount == 1 || d.builtInCategories.IsSoldAsPills()) {
			offer.Quantity = nil
			offer.QuantitySource = ""
		}
	}
}

// isSinglePiece detects the variants "Single", "1 Bar" and "1 Cookie".
func isSinglePiece(variant *title.Title) bool {
	return variant.Statement.Class.HasAny(grammar.ClassSingle) || slices.ContainsFunc(variant.Nouns, func(noun title.Noun) bool {
		return noun.Class.HasAny(title.Snack) && variant.Tokens.Text(noun.Start-1) == "1"
	})
}

// holdsSingleServings reports whether an offer counts sachets, each of which is one serving of a powder.
func holdsSingleServings(product, variant *title.Title) bool {
	return (product.Statement.Class | variant.Statement.Class).HasAny(grammar.ClassSachet)
}

// countPieces returns the number of bars, bottles or capsules that make up total, or 0 if it is unknown.
func countPieces(total model.Quantity, product, variant *title.Title) float64 {
	if total.Unit == model.UnitCount {
		return total.Amount
	}

	maxPieceAmount := maxPieceAmountByUnit[total.Unit]
	statedCount := 1

	for _, parsed := range []*title.Title{variant, product} {
		statement := &parsed.Statement

		for _, size := range statement.Sizes {
			count := math.Round(total.Amount / size.Amount)
			isPiece := size.Unit == total.Unit && size.Amount <= maxPieceAmount && count > 1 && math.Abs(count*size.Amount-total.Amount) < 1

			// In two packs of "4 bars, 100 g", the size is that of a pack.
			if isPiece && (size.Multiplier > 0 || int(count)%max(statement.PieceCount, 1) == 0) {
				return count
			}
		}

		if count := statement.TotalCount(); count > 1 && count != statedCount {
			if statedCount > 1 {
				return 0
			}

			statedCount = count
		}
	}

	if total.Amount/float64(statedCount) > maxPieceAmount || statedCount == 1 && !product.Head.Class.HasAny(soldByPiece) {
		return 0
	}

	return float64(statedCount)
}
