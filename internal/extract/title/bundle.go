package title

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// bundlePart describes the tokens between two joiners, outside the brand and the clauses.
type bundlePart struct {
	hasName         bool
	noun            string // the first word of its first substance
	amount          string // the number of the first amount after the name
	isCounted       bool   // that amount is a number of pieces
	hasContent      bool   // an amount is in a known unit
	endsWithContent bool
}

// detectBundle sets IsBundle and MayBeBundle.
func detectBundle(b *builder) {
	if b.isVariant || b.title.Head.Class.HasAny(Durable) {
		return
	}

	packIndex := b.findUncountedPack()

	// "Pack Mass Gainer" has several products, unlike "Pack of Whey" and the brand "Pack Nutrition".
	beginsWithPack := packIndex == 0 && b.tokens.At(1).Kind == token.Word && !b.terms[1].has(traitLinker|traitBrandSuffix)

	b.title.MayBeBundle = packIndex >= 0
	b.title.IsBundle = beginsWithPack || b.listsProducts() || b.namesMixedBundle()
}

// findUncountedPack returns the index of a word such as "pack" or "stack", or -1 if there is none or the title states a count.
func (b *builder) findUncountedPack() int {
	statement := &b.title.Statement
	if !statement.Class.HasAny(quantity.ClassAssortment|quantity.ClassBundle) || statement.HasCount() {
		return -1
	}

	for index := range b.tokens {
		if b.terms[index].has(traitBundle) && b.isProductToken(index) {
			return index
		}
	}

	return -1
}

// listsProducts reports whether the title is a list of products. A plus sign also joins the ingredients of one formula, and
// a slash the fields of one title, so the parts need their own contents, or the title must begin with a word for a pack.
func (b *builder) listsProducts() bool {
	joiner := b.findJoiner(0)
	if joiner == len(b.tokens) {
		return false
	}

	previous := b.readBundlePart(0, joiner)
	beginsWithPack := b.beginsWithPackWord(joiner)
	isList := false

	for joiner < len(b.tokens) && !isList {
		end := b.findJoiner(joiner + 1)
		next := b.readBundlePart(joiner+1, end)

		if b.tokens[joiner].Text == "+" {
			hasOwnContent := next.noun != "" || next.hasContent && next.amount != previous.amount // a title may repeat its size
			isList = beginsWithPack && next.hasName || previous.endsWithContent && hasOwnContent
		} else {
			isList = b.areSeparateProducts(previous, next)
		}

		previous = next
		joiner = end
	}

	return isList
}

// namesMixedBundle detects "Whey & Creatine Stack". Without a word such as "stack", the nouns are the ingredients of one product.
func (b *builder) namesMixedBundle() bool {
	if !b.title.Statement.Class.HasAny(quantity.ClassBundle|quantity.ClassAssortment) || !b.hasBundleWord() {
		return false
	}

	var previousNoun, joiner string
	hasName := false

	for index, current := range b.tokens {
		meaning := b.terms[index]

		switch {
		case !b.isProductToken(index) || b.kinds[index] == Flavor || meaning.has(traitFlavor):
		case hasName && (current.Text == "+" || current.Text == "&"):
			joiner = current.Text
		case meaning.class.HasAny(Consumable):
			// An invented name is a product only before a plus sign: "Titan + Creatine", but not "Pure & Simple Creatine".
			if joiner != "" && previousNoun != current.Text && (previousNoun != "" || joiner == "+" && !meaning.has(traitGeneric)) {
				return true
			}

			previousNoun = current.Text
			joiner = ""
			hasName = true
		case current.Kind == token.Word && b.kinds[index] == Line:
			hasName = true
		}
	}

	return false
}

// hasBundleWord reports whether the title has a word such as "bundle" or "stack". "Pack" and "box" also hold one product.
func (b *builder) hasBundleWord() bool {
	for index := range b.tokens {
		class := quantity.ClassifyWords(b.tokens[index : index+1])
		if class.HasAny(quantity.ClassBundle) || class.HasAny(quantity.ClassAssortment) && !class.HasAny(quantity.ClassPack|quantity.ClassBox) {
			return true
		}
	}

	return false
}

// areSeparateProducts reports whether the parts around a slash are two products.
func (b *builder) areSeparateProducts(previous, next bundlePart) bool {
	if previous.amount == "" || next.amount == "" || previous.amount == next.amount {
		return false
	}

	statement := &b.title.Statement
	if previous.isCounted && next.isCounted {
		return statement.PieceClass.HasAny(quantity.ClassPill) && statement.PackCount == 0
	}

	// A translation may repeat the size in another unit.
	isSameSize := len(statement.Sizes) > 1 && statement.ResolveQuantity(0).Amount > 0

	return previous.noun != "" && next.noun != "" && previous.noun != next.noun && !isSameSize
}

// findJoiner returns the index of the first plus sign or slash between spaces from start on, or the number of tokens.
func (b *builder) findJoiner(start int) int {
	for index := start; index < len(b.tokens); index++ {
		current := &b.tokens[index]
		if current.Kind != token.Symbol || current.Text != "+" && current.Text != "/" {
			continue
		}

		if !current.IsAdjacent && !b.tokens.At(index+1).IsAdjacent && b.isProductToken(index) {
			return index
		}
	}

	return len(b.tokens)
}

// beginsWithPackWord reports whether the title begins with a word such as "pack" or "bundle" and counts no packs before end.
func (b *builder) beginsWithPackWord(end int) bool {
	isPackWord := quantity.ClassifyWords(b.tokens[:1]).HasAny(quantity.ClassPack | quantity.ClassBundle)

	isMultiple := b.title.Statement.HasBareMultiplier && slices.Contains(b.kinds[:end], PackCount) // "Pack: 3 x D3 + K2"

	return isPackWord && b.kinds[0] != PackCount && b.isProductToken(0) && !isMultiple
}

func (b *builder) readBundlePart(start, end int) bundlePart {
	var part bundlePart

	for index := start; index < end; index++ {
		current := b.tokens[index]
		kind := b.kinds[index]

		switch {
		case current.Kind == token.Number && part.hasName && kind != Brand && kind != Clause:
			b.addPartAmount(&part, index)
		case current.Kind != token.Word || kind != Line && kind != ProductType:
		case part.noun == "" && part.amount == "" && b.terms[index].class.HasAny(Substance):
			part.noun = current.Text
			part.hasName = true
		default:
			part.hasName = true
		}
	}

	part.endsWithContent = part.hasContent && b.kinds[end-1] == Quantity

	return part
}

// addPartAmount adds the number at index to part, if it begins a net content or a count.
func (b *builder) addPartAmount(part *bundlePart, index int) {
	isContent := (b.kinds[index] == Quantity || b.startsMass(index)) && !b.startsClaim(index)
	part.hasContent = part.hasContent || isContent

	if part.amount == "" && (isContent || b.isCountOfUnknownUnit(index)) {
		part.amount = b.tokens[index].Text
		part.isCounted = !quantity.IsUnit(b.tokens.Text(index + 1))
	}
}

// startsClaim reports whether the weight at index is small enough for a nutrient's, as in "Protein 25 g + BCAA 5 g".
func (b *builder) startsClaim(index int) bool {
	const maxClaimGrams = 60

	return b.startsMass(index) && !b.terms[index+1].has(traitBulkUnit) && b.tokens[index].ParseGrouped() <= maxClaimGrams
}

// isCountOfUnknownUnit reports whether the number at index is a usual count of pills, with a suffix that is no known unit: "200tb".
func (b *builder) isCountOfUnknownUnit(index int) bool {
	const maxPillCount, pillCountStep = 360, 10

	count := b.tokens[index].ParseInteger()
	suffix := b.tokens.At(index + 1)
	isUnknownUnit := suffix.Kind == token.Word && suffix.IsAdjacent && suffix.Text != "x" && !quantity.IsUnit(suffix.Text) &&
		!quantity.HasStrength(b.tokens[index+1:index+2])

	return isUnknownUnit && count > 0 && count <= maxPillCount && count%pillCountStep == 0
}
