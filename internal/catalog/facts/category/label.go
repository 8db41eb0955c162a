package category

import (
	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxLabelBytes is the length of a label that is read. It also covers the start of a shop's description.
	maxLabelBytes = 256
	// maxCheckedVariants is the number of variants whose names are read.
	maxCheckedVariants = 8
)

// label is the meaning of a shop's category, a tag, an option name or a text about the shop.
type label struct {
	evidence
	allowed mask // the main categories that fit the label's head noun: none for "Coffee Machines"
	isMixed bool // it lists different kinds of product: "Proteins and Gainers"
	isDrink bool // its head noun is a drink

	isBundle bool
}

// readLabel returns the meaning of text, which is cached.
func (c *Classifier) readLabel(text string) *label {
	return c.labels.Get(truncateLabel(text), c.parseLabel)
}

// readTag is like readLabel, but returns nil if text has no word of the vocabulary. Most tags need no head noun.
func (c *Classifier) readTag(text string) *label {
	return c.tags.Get(truncateLabel(text), func(text string) *label {
		if c.readEvidence(text) == (evidence{}) {
			return nil
		}

		return c.readLabel(text)
	})
}

// readShopSigns returns the categories that text, which is a brand or is about a shop, points to.
func (c *Classifier) readShopSigns(text string) mask {
	return c.shopSigns.Get(truncateLabel(text), func(text string) mask { return c.readEvidence(text)[roleShop] })
}

func (c *Classifier) parseLabel(text string) *label {
	parsed := c.labelParser.Parse(text, "")
	result := &label{evidence: collectEvidence(parsed.Tokens), allowed: mainCategories}

	if !parsed.Head.Class.HasAny(title.Substance) {
		result.allowed = selectByHead(parsed.Head.Class)
	}

	result.isBundle = parsed.Statement.Class.HasAny(grammar.ClassBundle)

	// "Drinks" includes coffee and tea, and "Energy Drinks" does not.
	result.isDrink = parsed.Head.Class.HasAny(title.Drink)
	if result.isDrink && parsed.Head.IsGeneric() {
		result.allowed |= brews
	}

	if isEnumeration(parsed.Tokens) {
		result.addEnumeration(parsed.Nouns)
	}

	// "Tee" alone is a shirt in English and tea in German.
	if len(parsed.Tokens) == 1 {
		result.allowed |= result.evidence[roleLikely] & tea
	}

	return result
}

// addEnumeration updates l for a list such as "Coffee & Chocolate", which has no single head noun.
func (l *label) addEnumeration(nouns []title.Noun) {
	listed := (l.evidence[roleDefinite] | l.evidence[roleGeneric] | l.evidence[roleLabel]) & mainCategories
	l.isMixed = listed != 0 && !listed.isSingle()

	if len(nouns) <= 1 {
		return
	}

	for _, noun := range nouns {
		l.allowed |= selectByHead(noun.Class)
		l.isMixed = l.isMixed || !selectByHead(noun.Class).hasAny(listed)
	}
}

func truncateLabel(text string) string {
	return text[:min(len(text), maxLabelBytes)]
}

// readEvidence returns what the words of text say about categories.
func (c *Classifier) readEvidence(text string) evidence {
	c.tokens = token.Append(c.tokens[:0], text)
	return collectEvidence(c.tokens)
}

func isEnumeration(tokens token.List) bool {
	for index, current := range tokens {
		function, _ := loadGrammar().MatchLongest(tokens, index)
		if current.Text == "&" || current.Text == "," || function == functionConjunction {
			return true
		}
	}

	return false
}

// selectNamed returns the categories that l names definitely.
func (l *label) selectNamed() mask {
	return (l.evidence[roleDefinite] | l.evidence[roleLabel]) & (l.allowed | subcategories)
}

// selectMentioned also returns the categories of weaker words.
func (l *label) selectMentioned() mask {
	return l.selectNamed() | (l.evidence[roleGeneric]|l.evidence[roleLikely]|l.evidence[roleHint])&l.allowed
}

// isNonFood reports whether l is a department such as "Merch" or "Events".
func (l *label) isNonFood() bool {
	return l.evidence[roleLabel].hasAny(otherSupplement) && !l.selectNamed().hasAny(mainCategories&^otherSupplement)
}

// labelSummary is what a product's labels say about categories.
type labelSummary struct {
	named        mask // by the shop's categories
	specific     mask // the subset of named whose shop category lists nothing else
	mentioned    mask // by the shop's categories, also with a generic word
	generic      mask // protein powder, coffee or tea, by a shop's category such as "Protein"
	excluded     mask // coffee, by a shop's category such as "Green Coffee"
	contradicted mask // by a shop's category, and mentioned by none
	tagged       mask
	repeated     mask // coffee or tea, by at least two tags
	optioned     mask // by the name or the value of an option
	suggested    mask // protein powder, by a tag such as "Protein"
	hasBundle    bool // a shop's category holds bundles
	hasNonFood   bool // a tag or an option name is not about food
}

// selectOnlyCategory returns the main category of the labels, or 0 if they have several.
// Beside a purpose such as "Pre-Workout", the other labels name its ingredients.
func (s *labelSummary) selectOnlyCategory() mask {
	categories := (s.mentioned | s.tagged | s.suggested) & mainCategories
	if purposes := s.tagged & blends; purposes != 0 && !categories.hasAny(proteinPowder) {
		categories = purposes
	}

	if !categories.isSingle() {
		return 0
	}

	return categories
}

func (c *Classifier) summarizeLabels(product *Product) labelSummary {
	var summary labelSummary

	for _, text := range product.Listing.Categories {
		// Some shops list products by brand, whose words say nothing about them.
		if text == product.Listing.Brand {
			continue
		}

		category := c.readLabel(text)
		summary.named |= category.selectNamed() &^ otherSupplement
		summary.mentioned |= category.selectMentioned()
		summary.hasBundle = summary.hasBundle || category.isBundle
		summary.generic |= (category.evidence[roleGeneric] | category.evidence[roleLikely]) & category.allowed & (proteinPowder | brews)
		summary.excluded |= category.evidence[roleNot] & coffee
		summary.contradicted |= category.evidence[roleNot]

		// Among drinks, a product that is sold by weight is a powder, beans or leaves.
		if !category.isDrink || product.Quantity.Unit != model.UnitGram {
			summary.contradicted |= mainCategories &^ category.allowed
		}

		if !category.isMixed {
			summary.specific |= category.selectNamed() &^ otherSupplement
		}

		if category.isNonFood() {
			summary.contradicted = mainCategories
		}
	}

	summary.contradicted &^= summary.mentioned
	summary.excluded &^= summary.mentioned

	for _, text := range product.Listing.Tags {
		tag := c.readTag(text)
		if tag == nil {
			continue
		}

		summary.repeated |= summary.tagged & tag.selectNamed() & brews
		summary.tagged |= tag.selectNamed()
		summary.suggested |= tag.selectMentioned() & proteinPowder
		summary.hasNonFood = summary.hasNonFood || tag.isNonFood()
	}

	for _, text := range product.Listing.Options {
		option := c.readLabel(text)
		summary.optioned |= option.evidence[roleOption]
	}

	for _, variant := range product.selectCheckedVariants() {
		meaning := collectEvidence(variant.Tokens)
		summary.optioned |= meaning[roleOption]

		if product.Quantity.Unit == model.UnitGram {
			summary.optioned |= meaning[roleVariant]
		}
	}

	return summary
}

// readShop returns the categories that the shop's name or the product's brand points to, and those that any text
// about the shop does. These texts are the same for all products, so the result does not depend on their order.
func (c *Classifier) readShop(product *Product) (named, mentioned mask) {
	named = c.readShopSigns(product.Listing.Brand)

	shop := product.Listing.Shop
	if shop == nil {
		return named, named
	}

	named |= c.readShopSigns(shop.Name) | c.readShopSigns(shop.Title)

	return named, named | c.readShopSigns(shop.Description)
}
