// Package category assigns products to categories. A Classifier derives the built-in ones from the parsed title, and
// weighs the shop's labels where the title does not decide. A Set adds an operator's rules.
package category

import (
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/textcache"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// Product is the input of classification.
type Product struct {
	Listing      *model.Listing
	Titles       *title.Product
	Description  *htmldoc.Fragment
	Quantity     model.Quantity // of the first variant that has one, or zero
	Servings     float64        // the most that a variant states, or 0
	ServingGrams float64        // Quantity divided by that variant's servings, or 0
}

func (p *Product) selectCheckedVariants() []*title.Title {
	return p.Titles.Variants[:min(len(p.Titles.Variants), maxCheckedVariants)]
}

// Result holds a product's built-in categories, whichever sets are configured.
type Result struct {
	categories mask
	source     source
}

// Names returns the category names.
func (r Result) Names() []string {
	return r.categories.appendNames(nil)
}

// Has reports whether the product has the built-in category with name.
func (r Result) Has(name string) bool {
	return r.categories != 0 && r.categories.hasAny(findCategory(name))
}

// HasAny reports whether the product has a built-in category.
func (r Result) HasAny() bool {
	return r.categories != 0
}

// IsSoldAsPills reports whether the product has a category whose pieces are capsules or tablets.
func (r Result) IsSoldAsPills() bool {
	return r.categories.hasAny(vitaminsAndMinerals | omega3 | fatBurner)
}

// Classifier derives built-in categories. The zero value is ready to use. It is not safe for concurrent use.
type Classifier struct {
	labelParser title.Parser
	labels      textcache.Cache[*label]
	tags        textcache.Cache[*label]
	shopSigns   textcache.Cache[mask]
	tokens      token.List
}

// signs holds everything that is weighed for one product.
type signs struct {
	title     titleReading
	labels    labelSummary
	quantity  mask // the categories that the product's size and form speak for
	shop      mask
	specialty mask // the shop's only category, if the product looks like its usual ones
	flavored  mask // the only category of the labels, if it is sold in flavors and the product has one
	dosed     mask // the purpose that the tags name, if the product has servings or capsules
	context   mask // the categories of the title's weak words, if the product looks like a supplement
	serving   mask // the category that the serving size points to
	described mask // mentioned by the description
	defined   mask // by the description, with subcategories

	isTitleAmbiguous bool
}

// Classify returns at most one main category, with its subcategories.
func (c *Classifier) Classify(product *Product) Result {
	result := c.weighSigns(reviseHead(product))
	if product.Titles.Title.IsBundle {
		return restrictToUniformBundle(result, product.Titles.Title)
	}

	return result
}

// weighSigns returns the categories of product as if it were no bundle.
func (c *Classifier) weighSigns(product *Product) Result {
	parsed := product.Titles.Title
	if parsed.Head.Class.HasAny(title.Durable|title.Cosmetic) || hasOtherTarget(parsed) {
		return Result{}
	}

	found := signs{title: readTitle(parsed), labels: c.summarizeLabels(product), quantity: selectByQuantity(product)}
	found.isTitleAmbiguous = isAmbiguous(found.title.best, product)

	// By weight, "iron", "multi" and "shreds" more often name a steak, a cereal or coconut.
	if isWeighedFood(product) {
		weakened := vitaminsAndMinerals | fatBurner&^selectByFlavor(product)
		found.title.evidence[roleHint] |= found.title.evidence[roleLikely] & weakened
		found.title.evidence[roleLikely] &^= weakened
	}

	// "Stim-Free" describes both, and fat burners are more often capsules.
	if parsed.Head.Class.HasAny(title.Capsule) && found.title.evidence[roleLikely].hasAny(fatBurner) {
		found.title.evidence[roleLikely] &^= preWorkout
	}

	found.reviseProteinPowder(product)
	found.reviseCreatine(product)
	found.flavored = found.labels.selectOnlyCategory() & selectByFlavor(product)

	if hasTastingNotes(product) {
		found.title.allowed |= coffee
	}

	if c.isFlavoredTea(&found, product) {
		found.title.allowed |= tea
	}

	candidates := found.selectCandidates(parsed) & selectByVariants(product) &^ found.labels.excluded
	candidates &^= found.selectUnlikelyBrews(product)

	if candidates == 0 || found.labels.optioned.hasAny(otherSupplement) || found.isUnnamedBundle(product) || c.isMislabeledFood(&found, product, candidates) {
		return Result{}
	}

	if candidates.hasAny(brews) {
		named, mentioned := c.readShop(product)
		found.shop = mentioned & brews

		if specialty := named & brews; specialty.isSingle() && fitsShopSpecialty(specialty, product) {
			found.specialty = specialty
		}
	}

	category := found.selectBest(candidates)
	if category == 0 {
		c.addSupplementSigns(&found, product)
		category = found.selectBest(candidates)
	}

	isUndecided := category == 0 || (found.flavored|found.dosed).hasAny(category) && found.title.best.category == 0

	// A "Green Tea" that is not sold by weight may be a supplement, which only its description shows.
	if isUndecided && found.canUseDescription(product) || category == tea && product.Quantity.Unit != model.UnitGram {
		reading := c.readDescription(product)
		found.addDescription(&reading, product)
		category = found.selectBest(candidates &^ (reading.firstSentence[roleNot] & tea))
	}

	// A roaster also sells tea by weight, under names that do not say so.
	if category == coffee && found.specialty == coffee && !found.isStated(coffee) {
		if reading := c.readDescription(product); reading.mentionsOnlyTea() {
			return found.buildResult(reading.defined&tea&candidates, parsed)
		}
	}

	if overruling := found.selectOverrulingCategories(category); overruling != 0 {
		reading := c.readDescription(product)
		category = found.applyDefinition(category, reading.defined&overruling&(candidates|subcategories), product)
	}

	if category != 0 && selectOversized(product).hasAny(category) {
		reading := c.readDescription(product)
		category = found.reviseOversized(category, &reading)
	}

	// Gainers are also named for their protein or creatine, and only they have such servings.
	if category.hasAny(proteinPowder|creatine) && product.ServingGrams >= minGainerServingGrams && product.Quantity.Amount >= minProteinTubGrams {
		category = gainer
	}

	return found.buildResult(category, parsed)
}

// hasOtherTarget detects "Omega 3 for Dogs".
func hasOtherTarget(parsed *title.Title) bool {
	if parsed.SubjectEnd == len(parsed.Tokens) {
		return false
	}

	meaning, _ := matchPhrase(parsed.Tokens, parsed.SubjectEnd)

	return meaning[roleTarget] != 0
}

// isMislabeledFood reports whether only the shop's labels speak for a food such as "Peanut Butter 1 kg" being a flavor of candidates.
func (c *Classifier) isMislabeledFood(found *signs, product *Product, candidates mask) bool {
	parsed := product.Titles.Title
	if parsed.Head.Class != title.Food || !isWeighedFood(product) || followsSeparator(parsed) || hasFlavoredVariant(product) {
		return false
	}

	// Teas are named after desserts, but not after a staple such as honey.
	isDessertTea := candidates == tea && !parsed.Head.IsGeneric()

	if isDessertTea || (found.title.selectSuggested() | found.title.terms | found.labels.optioned).hasAny(candidates) {
		return false
	}

	reading := c.readDescription(product)

	return !reading.opening.selectSuggested().hasAny(candidates)
}

// isUnnamedBundle reports whether product is a bundle without a size, whose tags and description are those of its parts.
func (s *signs) isUnnamedBundle(product *Product) bool {
	isBundle := s.labels.hasBundle || product.Titles.Title.Statement.Class.HasAny(grammar.ClassBundle)
	isNamed := s.title.best.category != 0 || product.Titles.Title.Head.Class.HasAny(title.Forms) || s.labels.named.hasAny(brews)

	return isBundle && !isNamed && product.Quantity.Unit == ""
}

// isStated reports whether the title names category, or a label mentions it.
func (s *signs) isStated(category mask) bool {
	return (s.title.best.category | s.labels.mentioned | s.labels.tagged | s.labels.optioned).hasAny(category)
}

// selectUnlikelyBrews returns coffee, or coffee and tea, if product more likely only mentions them, or else 0.
func (s *signs) selectUnlikelyBrews(product *Product) mask {
	switch {
	case s.title.best.category == otherSupplement && hasFlavoredVariant(product) && !s.isStated(brews):
		return brews // a flavored supplement with matcha
	case s.mayBeEquipment(product):
		return coffee
	}

	return 0
}

// mayBeEquipment reports whether product has no weight and no consumable noun, and the shop lists it apart from its coffee.
// The texts of filters and machines have as many words of the coffee trade as those of beans.
func (s *signs) mayBeEquipment(product *Product) bool {
	isConsumable := product.Quantity.Unit == model.UnitGram || product.Titles.Title.Head.Class.HasAny(title.Consumable)

	return !isConsumable && len(product.Listing.Categories) > 0 && !s.isStated(coffee)
}

// isFlavoredTea reports whether the description defines a product with a name such as "Lemon Cake" as a tea.
func (c *Classifier) isFlavoredTea(found *signs, product *Product) bool {
	if !product.Titles.Title.Head.IsFlavor() || found.title.allowed.hasAny(tea) || found.title.best.category != 0 {
		return false
	}

	hasOtherSign := (found.labels.tagged | found.labels.mentioned).hasAny(tea) || product.Quantity.Unit == model.UnitCount

	return hasOtherSign && c.readDescription(product).defined == tea
}

// selectOverrulingCategories returns the categories whose definition in the description outweighs category, or 0.
func (s *signs) selectOverrulingCategories(category mask) mask {
	// These share weak words such as "Non-Stim" and "Ripped".
	const stimulants = preWorkout | fatBurner

	isShopCategory := s.labels.named.hasAny(category &^ brews)
	hasWeakWord := (s.title.evidence[roleLikely] | s.title.terms).hasAny(category & stimulants)

	switch {
	case isShopCategory && !s.title.selectSuggested().hasAny(category):
		return mainCategories | subcategories
	case !isShopCategory && hasWeakWord && s.title.best.category == 0:
		return stimulants
	}

	return 0
}

// applyDefinition returns the main category in defined, which outweighs presumed unless it may be an ingredient of it.
func (s *signs) applyDefinition(presumed, defined mask, product *Product) mask {
	category := defined & mainCategories
	isMadeOfProtein := s.labels.specific.hasAny(presumed & (gainer | proteinSnacks))
	isIngredient := category.hasAny(ingredients|creatine|brews) || isMadeOfProtein

	if category == 0 || isIngredient || isReadyToDrink(product) {
		return presumed
	}

	s.defined = defined

	return category
}

// isReadyToDrink reports whether product is a drink that is not sold by weight, as a powder is.
func isReadyToDrink(product *Product) bool {
	return product.Titles.Title.Head.Class.HasAny(title.Drink) && product.Quantity.Unit != model.UnitGram
}

// reviseProteinPowder tells a protein powder from what is made of one, where the title's words alone mislead.
func (s *signs) reviseProteinPowder(product *Product) {
	best := &s.title.best

	switch {
	case best.category == proteinSnacks && isProteinTub(product):
		best.category = proteinPowder
	case best.category != proteinPowder:
	case s.labels.named&mainCategories == gainer && s.labels.specific.hasAny(gainer):
		best.category = gainer
	case isProteinSnack(product), best.isGeneric && isSnackBox(product):
		best.category = proteinSnacks
	}
}

// reviseCreatine tells a creatine from a gainer or another mixture that names it as an ingredient.
func (s *signs) reviseCreatine(product *Product) {
	best := &s.title.best
	if best.category != creatine || product.Quantity.Unit != model.UnitGram || product.Quantity.Amount < maxCreatineTubGrams {
		return
	}

	isAdded := product.Titles.Title.Tokens.Text(best.start-1) == "+"
	isSack := product.Quantity.Amount > maxCreatineTubGrams
	isGainer := (s.title.evidence[roleLikely] | s.labels.specific).hasAny(gainer)

	switch {
	case isGainer && (isAdded || isSack):
		best.category = gainer
	case isAdded && isSack:
		*best = mention{}
		s.title.allowed &^= creatine
	}
}

// canUseDescription reports whether there is any other sign, without which a description decides nothing.
func (s *signs) canUseDescription(product *Product) bool {
	labeled := s.labels.mentioned | s.labels.tagged
	hasSign := s.quantity|s.shop|labeled|s.title.selectSuggested() != 0

	return product.Listing.Description != "" && (hasSign || hasFlavoredVariant(product))
}

func (s *signs) addDescription(reading *descriptionReading, product *Product) {
	s.defined = reading.defined
	s.described = reading.firstSentence[roleDefinite] | reading.firstSentence[roleGeneric]

	// A diet shake is often tagged as a fat burner.
	if (s.described | s.defined).hasAny(proteinPowder) {
		s.flavored &= proteinPowder | gainer | proteinSnacks
		s.dosed &= gainer
	}

	// "Ground", "roasted" and "India" alone may describe a spice.
	terms := &reading.opening
	brew := reading.byTradeTerms & (terms[roleDefinite] | terms[roleGeneric] | terms[roleLikely] | s.shop)
	s.described |= brew

	// Beside several tags, any sentence confirms them.
	s.described |= s.labels.repeated & brews & (terms[roleDefinite] | terms[roleGeneric] | terms[roleLikely])

	switch head := product.Titles.Title.Head.Class; {
	case head.HasAny(title.Drink):
		s.defined = 0 // energy drinks are described as anything
	case s.defined != 0:
	case head.HasAny(title.Bar | title.Snack):
		s.defined = (reading.opening[roleDefinite] | reading.opening[roleLikely] | reading.claimed) & proteinSnacks
	case brew == tea || brew == coffee && isCoffeeBag(product.Quantity):
		s.defined = brew
	default:
		s.defined = s.selectTopic(reading, product)
	}

	// Flavors stand in for the size that a pre-workout often lacks.
	if product.Quantity.Unit == "" && s.quantity == 0 {
		s.context |= s.defined & selectByFlavor(product) & preWorkout
	}
}

// selectTopic returns the category that the description is about, unless the title or the size says otherwise.
func (s *signs) selectTopic(reading *descriptionReading, product *Product) mask {
	topic := reading.topic
	if topic == 0 && reading.claimed != 0 && hasFlavoredVariant(product) {
		topic = proteinPowder
	}

	// A sack with protein is as often a gainer.
	if topic == proteinPowder && product.Quantity.Amount > maxProteinTubGrams {
		return 0
	}

	// Most supplements mention vitamins or amino acids, so these need a tag or a word in the title.
	isSuggested := (s.labels.tagged | s.labels.mentioned | s.title.terms | s.title.selectSuggested()).hasAny(topic)
	if topic.hasAny(ingredients) && (!isSuggested || s.labels.tagged.hasAny(blends)) {
		return 0
	}

	return topic &^ reading.opening[roleNot]
}

// selectCandidates returns the main categories that the title permits.
func (s *signs) selectCandidates(parsed *title.Title) mask {
	best := s.title.best
	allowed := s.title.allowed
	stated := (s.labels.named | s.labels.optioned) & mainCategories

	// The shop knows whether "Chocolate Brownie" is a whey, and whether "Kenya - Black Tea, Plum" is a coffee.
	if parsed.Head.IsFlavor() && stated.isSingle() && stated.hasAny(s.labels.specific|s.labels.optioned) {
		isOverruled := best.category == 0 ||
			best.category.hasAny(brews) && (!best.isLeading || !stated.hasAny(brews) || s.labels.optioned.hasAny(stated))
		if isOverruled && stated != proteinSnacks {
			return stated &^ s.title.evidence[roleNot]
		}
	}

	// Coffee and tea in the form of a powder say so in their names, while many other powders are stirred into them.
	if parsed.Head.Class.HasAny(title.Powder) {
		allowed &^= brews &^ (s.title.selectSuggested() | stated)
	}

	// In "Tea & Coffee", a title that rules out one of them does not make the product the other.
	if s.labels.mentioned&^s.labels.specific&brews == brews && s.title.evidence[roleNot].hasAny(brews) {
		allowed &^= brews &^ s.title.selectSuggested()
	}

	switch {
	case best.category == coffee && s.labels.specific&mainCategories == tea && isRoastLevel(parsed, best):
		allowed &= tea
	case best.category == otherSupplement && best.isLeading:
		allowed &= brews
	case best.category != 0 && best.category != otherSupplement:
		allowed &= best.category
	}

	return allowed &^ (s.title.evidence[roleNot] | otherSupplement)
}

// isRoastLevel reports whether m is a phrase such as "dark roast", which also describes an oolong.
func isRoastLevel(parsed *title.Title, m mention) bool {
	return parsed.Tokens.Text(m.end-1) == "roast"
}

// buildResult adds the subcategories that the title names, or else the one that the shop's categories or the description name.
func (s *signs) buildResult(category mask, parsed *title.Title) Result {
	children := selectCategories(func(d *definition) bool { return category != 0 && d.parent == category })
	result := Result{categories: category | s.title.evidence[roleDefinite]&children, source: sourceSubject}

	// In "aislado de proteína de arroz", the longest first phrase overlaps the one that names the subcategory.
	for index := s.title.best.start + 1; index < s.title.best.end && result.categories == category; index++ {
		meaning, _ := matchPhrase(parsed.Tokens, index)
		result.categories |= meaning[roleDefinite] & children
	}

	// Shops list egg and beef protein under "Whey".
	if result.categories == proteinPowder {
		children &^= collectExclusions(parsed.Tokens)
	}

	if named := s.labels.named & children; result.categories == category && named.isSingle() {
		result.categories |= named
	}

	if defined := s.defined & children; result.categories == category && defined.isSingle() {
		result.categories |= defined
	}

	if s.title.best.category != category {
		result.source = sourceShopCategory
	}

	return result
}
