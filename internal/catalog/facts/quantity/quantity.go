// Package quantity resolves what a product's title, variants, attributes and description state to one net quantity and
// one number of servings for each variant. For an ambiguous text the result is unknown.
package quantity

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/textcache"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// minSupplementGrams is the smallest package of a supplement. A lower weight is a dose, or kilograms with a wrong unit.
const minSupplementGrams = 1

// Result holds the net quantity and the servings of one variant. A zero value is unknown.
type Result struct {
	model.Quantity
	Source model.FactSource

	Servings       int
	ServingsSource model.FactSource
}

// IsKnown reports whether a quantity was found.
func (r Result) IsKnown() bool {
	return r.Amount > 0
}

// Parse returns what titleText and variantName state together. variantName may be empty.
func Parse(titleText, variantName string) Result {
	return ParseProduct(&model.Product{Title: titleText, Variants: []model.Variant{{Name: variantName}}})[0]
}

// ParseProduct is like [Resolver.Resolve] for a product whose texts are not yet parsed.
func ParseProduct(product *model.Product) []Result {
	var parser title.Parser

	titles := title.Product{Title: parser.Parse(product.Title, product.Brand)}
	for i := range product.Variants {
		titles.Variants = append(titles.Variants, parser.ParseVariant(product.Variants[i].Name))
	}

	return new(Resolver).Resolve(product, &titles, htmldoc.NewFragment(product.Description), &parser)
}

// Resolver resolves products, and reuses its buffers between calls.
// The zero value is ready to use. It is not safe for concurrent use.
type Resolver struct {
	proseParser   grammar.ProseParser
	optionsByName textcache.Cache[option]

	// The state of the current product.
	titleParser        *title.Parser
	productClass       grammar.Class
	base               grammar.Statement // applies to all variants
	baseSource         model.FactSource
	baseServings       int
	baseServingsSource model.FactSource
	options            []option
	variants           []variantStatement
	prices             []int64 // a buffer of findTypicalPrice
}

// Resolve returns one result for each of product.Variants, in the same order.
// titles and description hold the product's parsed texts, and titleParser parses its other short texts.
func (r *Resolver) Resolve(product *model.Product, titles *title.Product, description *htmldoc.Fragment, titleParser *title.Parser) []Result {
	r.titleParser = titleParser

	r.options = r.options[:0]
	for _, name := range product.Options {
		r.options = append(r.options, r.optionsByName.Get(name, r.parseOptionName))
	}

	r.productClass = r.classifyProduct(product, titles.Title)
	if r.isEmptyVessel(product, titles, description) {
		r.productClass |= grammar.ClassEquipment
	}

	r.parseBase(product, titles.Title)
	r.parseVariants(product, titles.Variants)
	r.applyBareCounts(product, titles.Title)
	r.applyImpliedUnits(titles.Title)

	results := make([]Result, len(r.variants))

	// The price is that of the cheapest size, which need not be the stated one, or that of several products.
	if product.HasPriceRange || titles.Title.IsBundle {
		return results
	}

	for i := range r.variants {
		results[i] = r.resolveVariant(r.variants[i].Statement)

		// Three pouches of a vitamin say nothing about the amount in them.
		countsPacks := results[i].Unit == model.UnitCount && r.base.PieceCount == 0 && r.variants[i].PieceCount == 0
		if countsPacks && results[i].Amount <= grammar.MaxSmallPackCount && titles.Title.Head.Class.HasAny(title.Substance) {
			results[i] = Result{}
		}

		if results[i].Unit == model.UnitGram && results[i].Amount < minSupplementGrams && r.productClass.HasAny(grammar.ClassSupplement) {
			results[i] = Result{}
		}
	}

	r.applyPrices(results, product.Variants)
	r.resolveServings(results, product.Variants)
	r.applyDescription(results, product, description)

	return results
}

// classifyProduct returns the classes of the title's words and of its head noun. The shop's product type is weak evidence.
func (r *Resolver) classifyProduct(product *model.Product, parsed *title.Title) grammar.Class {
	statement := &parsed.Statement
	class := statement.Class&^grammar.ClassEquipment | classifyHead(parsed)

	if hasNoun(parsed, title.Substance) && !hasNoun(parsed, title.Brew) {
		class |= grammar.ClassSupplement
	}

	// Only a consumable has servings or a grind, even if it is named "Pump" or "Hammer".
	hasGrind := slices.ContainsFunc(r.options, func(opt option) bool { return opt.nameClass.HasAny(grammar.ClassDry) })
	if (statement.HasServings() || hasGrind) && !parsed.Head.Class.HasAny(title.Vessel) {
		return class&^(grammar.ClassDurable|grammar.ClassLikelyDurable) | grammar.ClassConsumable
	}

	if parsed.Head.Class != 0 {
		return class
	}

	var typeClass grammar.Class
	for _, category := range product.Categories {
		label := r.titleParser.Parse(category, "")
		typeClass |= label.Statement.Class&grammar.ClassEquipment | classifyHead(label)&grammar.ClassConsumable

		// "Drinks" also lists powders, and "Energy Drinks" does not.
		if !label.Head.IsGeneric() {
			typeClass |= classifyHead(label) & grammar.ClassDrink
		}
	}

	if typeClass.HasAny(grammar.ClassEquipment) && !statement.Class.HasAny(grammar.ClassEquipment) { // not a brand such as "Top Gear"
		return class | grammar.ClassEquipment
	}

	return class | typeClass&(grammar.ClassConsumable|grammar.ClassDrink)
}

func hasNoun(parsed *title.Title, class title.Class) bool {
	return slices.ContainsFunc(parsed.Nouns, func(noun title.Noun) bool { return noun.Class.HasAny(class) })
}

// classifyHead returns the classes that the head noun of parsed implies.
func classifyHead(parsed *title.Title) grammar.Class {
	const minMultipackCount = 4

	noun := parsed.Head.Class
	isCompound := slices.ContainsFunc(parsed.Nouns, func(other title.Noun) bool { return other.End == parsed.Head.Start }) // "coffee scale"
	isPhrase := parsed.Head.End > parsed.Head.Start+1                                                                      // "storage jar"
	mayBeName := !isCompound && !isPhrase && parsed.Tokens.At(parsed.Head.End).Kind == token.Word

	switch {
	case noun.HasAny(title.Durable) && isInPackCount(parsed, parsed.Head.Start) && parsed.Statement.FirstSize().Unit == model.UnitGram:
		return 0 // "4 Becher à 125 g"
	case noun.HasAny(title.Device|title.Accessory) && parsed.Statement.FirstSize().Multiplier >= minMultipackCount:
		return 0 // "tray 24 x 0.5 l"
	case noun.HasAny(title.Durable) && mayBeName:
		return grammar.ClassLikelyDurable
	case noun.HasAny(title.Durable):
		return grammar.ClassDurable
	case noun.HasAny(title.Brew) && parsed.Tokens.Text(parsed.Head.Start) == "the": // French, since the article is no noun
		return grammar.ClassConsumable | grammar.ClassTea
	case noun.HasAny(title.Powder):
		return grammar.ClassConsumable | grammar.ClassDry
	case noun.HasAny(title.Drink):
		return grammar.ClassConsumable | grammar.ClassDrink
	case noun.HasAny(title.Bar):
		return grammar.ClassConsumable | grammar.ClassBar
	case noun.HasAny(title.Consumable | title.Cosmetic):
		return grammar.ClassConsumable
	}

	return 0
}

func isInPackCount(parsed *title.Title, index int) bool {
	return slices.ContainsFunc(parsed.Spans, func(span title.Span) bool {
		return span.Kind == title.PackCount && span.Start <= index && index < span.End
	})
}

// parseBase sets the quantity and the servings for all variants: the title's, or else an attribute's.
func (r *Resolver) parseBase(product *model.Product, parsed *title.Title) {
	r.base = parsed.Statement
	r.baseSource = model.SourceTitle
	r.base.RemoveCapacities(r.productClass)

	// A period alone does not make a subscription: a cheese may be aged 12 months.
	isRecurring := r.base.IsRecurring && r.base.Class.HasAny(grammar.ClassSubscription|grammar.ClassDelivery)
	r.baseServings = r.base.ResolveServings()
	r.baseServingsSource = model.SourceTitle

	if r.base.IsEmpty() || !r.base.HasServings() {
		content, servings := r.parseAttributes(product.Attributes)

		// An attribute's servings may be those of one pack.
		if !r.base.HasServings() && r.base.PackCount <= 1 && r.base.FirstSize().Multiplier <= 1 {
			r.baseServings = servings
			r.baseServingsSource = model.SourceAttribute
		}

		if r.base.IsEmpty() && !content.IsEmpty() {
			r.base = content
			r.baseSource = model.SourceAttribute
		}
	}

	r.base.IsRecurring = isRecurring
}

// parseAttributes returns the content and the servings that attributes state.
// It prefers a net content attribute to a weight attribute, which for durable goods is their own weight.
func (r *Resolver) parseAttributes(attributes []model.Attribute) (content grammar.Statement, servings int) {
	var weight grammar.Statement
	var nameClasses grammar.Class

	for _, attribute := range attributes {
		opt := r.optionsByName.Get(attribute.Name, r.parseOptionName)
		nameClasses |= opt.nameClass

		isGrossWeight := opt.nameClass.HasAny(grammar.ClassPackageLabel) && opt.nameClass.HasAny(grammar.ClassWeightLabel)
		if isGrossWeight || !opt.nameClass.HasAny(grammar.ClassContentLabel|grammar.ClassWeightLabel|grammar.ClassServings) {
			continue
		}

		value := r.parseOptionValue(opt, attribute.Value)
		value.RemoveCapacities(r.productClass)

		if value.HasServings() {
			servings = value.ResolveServings()
		}

		isContent := opt.nameClass.HasAny(grammar.ClassContentLabel)

		switch {
		case isContent && len(content.Sizes) == 0 && !value.IsEmpty():
			content = value
		case opt.nameClass.HasAny(grammar.ClassWeightLabel) && weight.IsEmpty():
			weight = value
		}
	}

	isDurable := nameClasses.HasAny(grammar.ClassDurableLabel) && !r.productClass.HasAny(grammar.ClassConsumable) ||
		r.productClass.HasAny(grammar.ClassLikelyDurable|grammar.ClassEquipment)
	if content.IsEmpty() && !isDurable {
		return weight, servings
	}

	return content, servings
}
