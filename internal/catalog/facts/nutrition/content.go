package nutrition

import (
	"math"
	"slices"
)

// Content is the weight of one nutrient in grams, on each basis that a text determines. An unknown weight is 0.
type Content struct {
	PerServing  float64
	PerPiece    float64 // per bar, bottle or capsule
	PerPack     float64 // per bag or pack, which may be one piece or the whole offer
	Per100Grams float64
}

// consensus collects the statements of one weight. A table's rows take precedence over prose.
type consensus struct {
	grams                float64
	isFromTable, differs bool
}

func (c *consensus) add(grams float64, isFromTable bool) {
	switch {
	case !(grams > 0) || math.IsInf(grams, 0):
	case c.grams == 0 || isFromTable && !c.isFromTable:
		*c = consensus{grams: grams, isFromTable: isFromTable}
	case IsRoundedFrom(c.grams, grams):
		c.grams = grams
	case IsRoundedFrom(grams, c.grams) || c.isFromTable && !isFromTable:
	case !isWithinTolerance(c.grams, grams, consensusTolerance):
		c.differs = true
	}
}

// IsRoundedFrom reports whether grams is a whole number to which exactGrams rounds. Two small doses differ by more than rounding.
func IsRoundedFrom(grams, exactGrams float64) bool {
	const minGrams = 10

	return grams >= minGrams && grams != exactGrams && grams == math.Trunc(grams) && math.Abs(grams-exactGrams) <= 0.5
}

// getGrams returns the weight, or 0 if the statements differ.
func (c *consensus) getGrams() float64 {
	if c.differs {
		return 0
	}

	return c.grams
}

func (p *layoutParser) selectRows(nutrient tokenClass) []row {
	return slices.DeleteFunc(slices.Clone(p.rows), func(r row) bool { return r.nutrient != nutrient })
}

// resolveContent returns the content that rows, which have one nutrient, agree on.
func (p *layoutParser) resolveContent(rows []row) Content {
	var perServing, perPiece, perPack, per100Grams consensus

	scoopsPerServing := p.countPortionsPerServing(classScoop)
	piecesPerServing := p.countPortionsPerServing(classPiece)

	for _, r := range rows {
		for _, value := range p.assignRowBases(r, slices.Clone(r.values)) {
			grams := value.convertToGrams()

			b := value.basis
			if b.isUnusable || b.isPercentColumn || isPackageSize(r, grams, b) {
				continue
			}

			per100Grams.add(grams*referenceGrams/p.resolveGrams(b), !r.isProse)
			gramsPerPortion := grams / b.countPortions()

			switch {
			case b.isDaily && r.nutrient == classProtein: // unlike creatine, it is taken several times a day
			case b.portionClass&classServing != 0:
				perServing.add(grams, !r.isProse)
				perPiece.add(grams/piecesPerServing, !r.isProse)
			case b.portionClass&classScoop != 0:
				perServing.add(gramsPerPortion*scoopsPerServing, !r.isProse)
			case b.portionClass == classPiece:
				perServing.add(gramsPerPortion*piecesPerServing, !r.isProse)
				perPiece.add(gramsPerPortion, !r.isProse)
			case b.portionClass == classPiece|classPack && r.nutrient == classProtein:
				perPack.add(gramsPerPortion, !r.isProse)
			}
		}
	}

	return Content{
		PerServing:  perServing.getGrams(),
		PerPiece:    perPiece.getGrams(),
		PerPack:     perPack.getGrams(),
		Per100Grams: per100Grams.getGrams(),
	}
}

// isPackageSize reports whether grams or b is the size of the package, as in "Creatine 500 g" or "1000 mg, 120 capsules".
func isPackageSize(r row, grams float64, b *basis) bool {
	const maxPortionCount, maxCreatineDoseGrams = 12, 25

	if b.portionCount > maxPortionCount || b.grams > 0 && grams > b.grams {
		return true
	}

	return r.nutrient == classCreatine && grams > maxCreatineDoseGrams && !b.isHundredGrams()
}

// convertToGrams returns the weight of a, or 0 if it is not an exact weight.
func (a *amount) convertToGrams() float64 {
	switch {
	case a.isInexact:
		return 0
	case a.unit == unitMilligrams:
		return a.parseGrouped() / milligramsPerGram
	case a.unit == unitGrams:
		return a.value
	}

	return 0
}

// countPortionsPerServing returns the number of scoops or pieces in a serving, or 0 if it is unknown.
// A scoop is a serving unless the text mentions another number of scoops.
func (r basisResolver) countPortionsPerServing(portionClass tokenClass) float64 {
	var stated consensus

	defaultCount := 0.0
	if portionClass == classScoop {
		defaultCount = 1
	}

	for _, b := range r.statedBases {
		switch {
		case b.portionClass&portionClass == 0:
		case b.portionClass&classServing != 0:
			stated.add(b.countPortions(), true)
		case b.portionCount > 1:
			defaultCount = 0
		}
	}

	if stated.grams == 0 {
		return defaultCount
	}

	return stated.getGrams()
}
