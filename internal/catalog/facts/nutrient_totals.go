package facts

import (
	"cmp"
	"math"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	creatineCategory      = "creatine"
	proteinPowderCategory = "protein-powder"
	proteinSnacksCategory = "protein-snacks"
	percent               = 100

	// maxNutrientShare is the largest ratio of a nutrient to the net weight, with a margin for rounded servings.
	maxNutrientShare = 1.05
	// minSingleServingShare is the ratio of one serving's protein to a package from which one and a half servings do not fit.
	minSingleServingShare = 0.65
	// minPureCreatineShare is just below the 88% of creatine in its monohydrate, which EU labels state for a pure powder.
	minPureCreatineShare = 0.85
	// maxPureCarbohydratePercent is the most carbohydrate that the label of a pure creatine states.
	maxPureCarbohydratePercent = 2
)

// offerSize holds the measures by which a content is multiplied. An unknown one is 0.
type offerSize struct {
	grams, servings, pieces float64
}

func (d *Deriver) measureOffer(facts *model.Facts, offerFacts *model.OfferFacts, variant *title.Title) offerSize {
	offer := model.Offer{Facts: *offerFacts}
	size := offerSize{servings: offer.ServingCount(facts.Nutrition)}

	if quantity := offerFacts.Quantity; quantity != nil {
		size.pieces = countPieces(*quantity, d.titles.Title, variant)

		if quantity.Unit == model.UnitGram {
			size.grams = quantity.Amount
		}
	} else if isSinglePiece(variant) && d.isSoldByPiece() {
		size.pieces = 1
	}

	return size
}

// computeTotal returns the grams of a nutrient in the whole offer, or 0 if they are unknown or exceed its weight.
func (s offerSize) computeTotal(content nutrition.Content) float64 {
	// If a pack held so many pieces, their total would exceed the weight.
	const minPackCount = 6

	if s.grams > 0 && s.pieces >= minPackCount {
		content.PerPiece = cmp.Or(content.PerPiece, content.PerPack)
	}

	total := cmp.Or(content.Per100Grams*s.grams/percent, content.PerPiece*s.pieces, content.PerServing*s.servings)
	if s.grams > 0 && total > s.grams*maxNutrientShare {
		return 0
	}

	if s.grams > 0 {
		total = min(total, s.grams)
	}

	return math.Round(total*percent) / percent
}

// deriveProteinTotals sets the protein of the offers for which it does not follow from the weight and the nutrition.
func (d *Deriver) deriveProteinTotals(facts *model.Facts, listing *model.Listing, texts []nutritionText, titleShare nutrition.Content) {
	var stated nutrition.Content
	if facts.NutritionSource != model.SourceCorrection {
		stated = d.findProteinContent(listing, texts)
	}

	for i := range listing.Offers {
		offer := &facts.Offers[listing.Offers[i].Number]
		values := cmp.Or(offer.Nutrition, facts.Nutrition)
		hasProtein := values != nil && values.ProteinG != nil

		content := stated
		if hasProtein && values.ServingG != nil && (content.PerServing == 0 || offer.Nutrition != nil) {
			content = nutrition.Content{PerServing: *values.ProteinG * *values.ServingG / percent, PerPiece: stated.PerPiece}
		}

		if content == (nutrition.Content{}) && titleShare.Per100Grams == 0 {
			continue
		}

		variant := d.titles.Variants[i]
		size := d.measureOffer(facts, offer, variant)

		if d.isSoldByPiece() {
			removeProteinAsWeight(offer, &size, content.PerPiece)
		}

		if hasProtein && size.grams > 0 {
			continue
		}

		size = d.completeSize(size, content, variant, texts)

		total := cmp.Or(size.computeTotal(content), size.computeTotal(titleShare))
		if size.grams == 0 || getProteinRange(d.builtInCategories).contains(total*percent/size.grams) {
			offer.ProteinTotalG = total
		}
	}
}

// completeSize returns size with the servings that follow from content, and without pieces that may be servings.
func (d *Deriver) completeSize(size offerSize, content nutrition.Content, variant *title.Title, texts []nutritionText) offerSize {
	// roundingFactor allows for a serving's protein that was computed from its share.
	const roundingFactor = 1.02

	size.servings = cmp.Or(size.servings, size.countProteinServings(content.PerServing), d.countScoops(size, content.PerServing, texts))

	if size.servings == 0 && size.grams == 0 && holdsSingleServings(d.titles.Title, variant) {
		size.servings = size.pieces
	}

	// If a serving has two cookies, "12 pack" may count the cookies or the servings.
	countsPieces := d.titles.Title.Statement.PieceCount > 0 || variant.Statement.PieceCount > 0
	if content.PerPiece*roundingFactor < content.PerServing && !countsPieces {
		size.pieces = 0
	}

	return size
}

// countScoops returns the number of scoops in a protein powder if a claim of proteinGrams fits one of them, or 0.
func (d *Deriver) countScoops(size offerSize, proteinGrams float64, texts []nutritionText) float64 {
	index := slices.IndexFunc(texts, func(text nutritionText) bool {
		return text.PortionGrams > 0 && cmp.Or(text.Protein.PerServing, text.ProteinClaim) == proteinGrams
	})
	if index < 0 || !d.builtInCategories.Has(proteinPowderCategory) {
		return 0
	}

	scoopGrams := texts[index].PortionGrams
	if !scoopProteinRange.contains(proteinGrams * percent / scoopGrams) {
		return 0
	}

	return size.grams / scoopGrams
}

// countProteinServings returns the number of pieces if each is too light for more than one serving of proteinGrams, or 0.
func (s offerSize) countProteinServings(proteinGrams float64) float64 {
	pieces := max(s.pieces, 1)
	if totalGrams := proteinGrams * pieces; totalGrams < minSingleServingShare*s.grams || totalGrams >= s.grams {
		return 0
	}

	return pieces
}

// findProteinContent returns the protein per serving and per piece from the first text that states one, else from the title.
func (d *Deriver) findProteinContent(listing *model.Listing, texts []nutritionText) nutrition.Content {
	var content nutrition.Content

	for _, text := range texts {
		if text.Protein.PerServing > 0 || text.Protein.PerPiece > 0 {
			content = nutrition.Content{PerServing: text.Protein.PerServing, PerPiece: text.Protein.PerPiece}
			break
		}
	}

	claim := d.findProteinClaim(listing.Title, texts)

	switch {
	case content == (nutrition.Content{}):
		content = claim
	case nutrition.IsRoundedFrom(content.PerServing, claim.PerServing):
		content.PerServing = claim.PerServing
	case nutrition.IsRoundedFrom(content.PerPiece, claim.PerPiece):
		content.PerPiece = claim.PerPiece
	}

	for _, text := range texts {
		content.PerPack = cmp.Or(content.PerPack, text.Protein.PerPack)
	}

	// Unlike a bottle or a cookie, a bar is one serving.
	if d.titles.Title.Head.Class.HasAny(title.Bar) {
		content.PerPiece = cmp.Or(content.PerPiece, content.PerServing)
	}

	return content
}

// findProteinClaim returns the protein in the title, else in a description that states no basis.
// A claim without a basis is per serving, and also per piece for the forms that are consumed whole.
func (d *Deriver) findProteinClaim(titleText string, texts []nutritionText) nutrition.Content {
	var grams float64

	if d.hasNutrientInTitle {
		var content nutrition.Content
		content, grams = nutrition.ParseTitleProtein(titleText)

		if isProteinBound(cmp.Or(content.PerServing, content.PerPiece, grams), texts) {
			return nutrition.Content{}
		}

		if content != (nutrition.Content{}) {
			return content
		}
	}

	for _, text := range texts {
		if text.source == model.SourceDescription && (grams == 0 || nutrition.IsRoundedFrom(grams, text.ProteinClaim)) {
			grams = text.ProteinClaim
		}
	}

	if d.isSoldByPiece() {
		return nutrition.Content{PerServing: grams, PerPiece: grams}
	}

	return nutrition.Content{PerServing: grams}
}

// deriveCreatineTotals sets the creatine of the offers of a product that is sold as creatine.
func (d *Deriver) deriveCreatineTotals(facts *model.Facts, listing *model.Listing, texts []nutritionText) {
	isInCategory := slices.Contains(facts.Categories, creatineCategory)
	if !isInCategory && !d.hasNutrientInTitle || d.titles.Title.Head.Class.HasAny(title.Durable|title.Cosmetic) {
		return
	}

	name := classifyCreatineName(d.titles.Title)
	if !name.IsCreatine && !isInCategory {
		return
	}

	content := d.findCreatineContent(listing, texts, name)
	isPlainPowder := d.isPlainCreatinePowder(facts, name)

	for i := range listing.Offers {
		offer := &facts.Offers[listing.Offers[i].Number]
		size := d.measureOffer(facts, offer, d.titles.Variants[i])
		offer.CreatineTotalG = size.computeTotal(content)

		isPlain := isPlainPowder && isPlainVariant(d.titles.Variants[i], resolveFlavor(facts, offer))

		// Pure powders count alike, whether their label states the monohydrate, the creatine in it, or nothing.
		isPureByLabel := offer.CreatineTotalG >= minPureCreatineShare*size.grams && !name.IsMixed
		if size.grams > 0 && (isPureByLabel || isPlain && offer.CreatineTotalG == 0 && content.Per100Grams == 0) {
			offer.CreatineTotalG = size.grams
		}
	}
}

// isPlainVariant reports whether a variant is unflavored, or has no words that could name a flavor or another ingredient.
func isPlainVariant(variant *title.Title, flavor string) bool {
	if flavor != "" {
		return flavor == title.Unflavored && !classifyCreatineName(variant).IsMixed
	}

	return !slices.ContainsFunc(variant.Spans, func(span title.Span) bool { return span.Kind == title.Line })
}

// classifyCreatineName reads the words of parsed outside its brand and its gift.
func classifyCreatineName(parsed *title.Title) nutrition.CreatineName {
	var name nutrition.CreatineName

	for _, span := range parsed.Spans {
		tokens := parsed.Tokens[span.Start:span.End]

		switch span.Kind {
		case title.Brand:
		case title.Clause:
			var clause nutrition.CreatineName
			clause.Add(tokens[1:])
			name.IsMixed = name.IsMixed || clause.IsMixed
		default:
			name.Add(tokens)
		}
	}

	return name
}

// findCreatineContent returns the content from the first text that states one, else the strength of a capsule in the title.
func (d *Deriver) findCreatineContent(listing *model.Listing, texts []nutritionText, name nutrition.CreatineName) nutrition.Content {
	for _, text := range texts {
		if text.Creatine != (nutrition.Content{}) {
			return text.Creatine
		}
	}

	if content := nutrition.Parse(listing.Title).Creatine; content != (nutrition.Content{}) || name.IsMixed {
		return content
	}

	return nutrition.Content{PerPiece: nutrition.ParseCapsuleStrength(listing.Title)}
}

// isPlainCreatinePowder reports whether the product is called a monohydrate, and nothing suggests another ingredient or form.
func (d *Deriver) isPlainCreatinePowder(facts *model.Facts, name nutrition.CreatineName) bool {
	hasOtherForm := slices.ContainsFunc(d.titles.Title.Nouns, func(noun title.Noun) bool {
		return noun.Class.HasAny(title.Forms &^ title.Powder)
	})

	hasCarbohydrate := facts.Nutrition != nil && facts.Nutrition.CarbohydrateG != nil &&
		*facts.Nutrition.CarbohydrateG > maxPureCarbohydratePercent

	if name.IsMixed || hasOtherForm || hasCarbohydrate {
		return false
	}

	purity := nutrition.ParseCreatinePurity(d.description.ExtractText())

	return (name.IsMonohydrate || purity.IsPureMonohydrate) && !purity.HasCarrier
}
