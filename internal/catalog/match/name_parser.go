package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/extract/title"
)

// maxNameBytes is the maximum number of bytes parsed of a title or variant name. Real ones are below 250.
const maxNameBytes = 400

func truncateName(text string) string {
	if len(text) <= maxNameBytes {
		return text
	}

	return strings.ToValidUTF8(text[:maxNameBytes], "")
}

// abbreviationReplacer leaves "w/o", and the capital "W/" that may be watts.
var abbreviationReplacer = strings.NewReplacer(" w/o ", " w/o ", " w/", " with ", "i.u.", "iu ", "I.U.", "IU ")

// replaceAbbreviations replaces "w/" and "i.u.", which the tokenizer would divide.
func replaceAbbreviations(text string) string {
	if !strings.Contains(text, " w/") && !strings.Contains(text, ".u.") && !strings.Contains(text, ".U.") {
		return text
	}

	return abbreviationReplacer.Replace(text)
}

// nameParser parses each distinct text of a batch once.
type nameParser struct {
	titleParser *title.Parser
	titleBuffer title.Title
	brands      map[string]*parsedBrand
	titles      map[titleKey]*parsedTitle
	variants    map[string]*parsedName
	features    map[[2]*parsedName]*offerFeatures // by title and variant name
}

type titleKey struct {
	text, brand, brandInTitle string
}

type parsedTitle struct {
	name *parsedName
	line productLine
}

func newNameParser(titleParser *title.Parser) *nameParser {
	return &nameParser{
		titleParser: titleParser,
		brands:      map[string]*parsedBrand{},
		titles:      map[titleKey]*parsedTitle{},
		variants:    map[string]*parsedName{},
		features:    map[[2]*parsedName]*offerFeatures{},
	}
}

func (p *nameParser) parseBrand(text string) *parsedBrand {
	brand, ok := p.brands[text]
	if !ok {
		brand = parseBrand(p.titleParser, text)
		p.brands[text] = brand
	}

	return brand
}

// parseProduct sets the fields of product that are not stored.
func (p *nameParser) parseProduct(product *productRecord) {
	product.parser = p
	product.brand = p.parseBrand(product.Brand)

	key := titleKey{text: product.Title, brand: product.Brand, brandInTitle: product.BrandInTitle}

	parsed, ok := p.titles[key]
	if !ok {
		parsed = &parsedTitle{name: p.parseTitle(product.Title, product.BrandInTitle)}
		parsed.line = newProductLine(parsed.name, product.brand)
		p.titles[key] = parsed
	}

	product.title = parsed.name
	product.line = &parsed.line
}

func (p *nameParser) parseTitle(text, brand string) *parsedName {
	text, hasDate := validation.RemoveBestBeforeDate(replaceAbbreviations(text))

	p.titleParser.ParseInto(&p.titleBuffer, text, brand)
	if shortened, ok := removeSellingPoints(text, &p.titleBuffer); ok {
		p.titleParser.ParseInto(&p.titleBuffer, shortened, brand)
	}

	name := newParsedName(&p.titleBuffer)
	name.attributes = collectClassTokens(name, name.isOwnAttribute)
	name.hasBestBeforeDate = hasDate
	name.bigrams = newBigramFilter(name)

	return name
}

func (p *nameParser) parseVariant(text string) *parsedName {
	name, ok := p.variants[text]
	if !ok {
		shortened, hasDate := validation.RemoveBestBeforeDate(text)
		parsed := p.titleParser.ParseVariant(shortened)
		name = newParsedName(parsed)
		name.hasBestBeforeDate = hasDate

		// "Natural" and "Neutral" say so only as the whole name of a variant.
		if len(name.terms) == 1 && parsed.ReadAsFlavor() == unflavored {
			name.terms[0] = term{word: unflavored, class: classFlavor}
		}

		for i, t := range name.terms {
			if len(name.terms) > 1 && loadVariantFillerTerms()[t.word] {
				name.terms[i].isDescriptive = true
			}
		}

		name.attributes = collectClassTokens(name, func(int) bool { return true })
		name.bigrams = newBigramFilter(name)
		p.variants[text] = name
	}

	return name
}

// classTokens holds the words of each class except classPlain. It is immutable, so that offers can share it.
type classTokens [tokenClassCount][]string

var noClassTokens = &classTokens{}

// collectClassTokens returns the terms of name that have a class and for whose index isIncluded holds.
func collectClassTokens(name *parsedName, isIncluded func(index int) bool) *classTokens {
	tokens := noClassTokens

	for i, t := range name.terms {
		if t.class == classPlain || !isIncluded(i) {
			continue
		}

		if tokens == noClassTokens {
			tokens = &classTokens{}
		}

		tokens[t.class] = append(tokens[t.class], t.word)
	}

	return tokens
}

// addDefaults returns c with the words that defaults has of each class of which c has none.
func (c *classTokens) addDefaults(defaults *classTokens) *classTokens {
	if c == noClassTokens {
		return defaults
	}

	merged := c
	for class, words := range defaults {
		if words == nil || c[class] != nil {
			continue
		}

		if merged == c {
			merged = new(*c)
		}

		merged[class] = words
	}

	return merged
}

// offerFeatures combines the parsed title and the parsed variant name of an offer.
type offerFeatures struct {
	parsedName
	variantTerms  []term       // the terms of the variant name
	tokensByClass *classTokens // the variant's words of each class, or the title's if it has none
}

func (o *offerRecord) getFeatures() *offerFeatures {
	if o.cachedFeatures != nil {
		return o.cachedFeatures
	}

	parser := o.product.parser
	key := [2]*parsedName{o.product.title, parser.parseVariant(o.Name)}

	o.cachedFeatures = parser.features[key]
	if o.cachedFeatures == nil {
		o.cachedFeatures = buildOfferFeatures(key[0], key[1])
		parser.features[key] = o.cachedFeatures
	}

	return o.cachedFeatures
}

func buildOfferFeatures(name, variant *parsedName) *offerFeatures {
	features := &offerFeatures{parsedName: *name, variantTerms: variant.terms}
	features.tokensByClass = variant.attributes.addDefaults(name.attributes)
	features.terms = slices.Clip(name.terms)
	features.modelNumbers = slices.Concat(name.modelNumbers, variant.modelNumbers, variant.compatibleModelNumbers)
	features.tokenized += variant.tokenized[1:]
	features.bigrams = joinBigramFilters(name, variant)
	features.measures = combineMeasures(name, variant)
	features.packages = cmp.Or(variant.packages, name.packages)
	features.hasBestBeforeDate = name.hasBestBeforeDate || variant.hasBestBeforeDate

	if variant.baseFlavors != nil {
		features.baseFlavors = variant.baseFlavors
	}

	if variant.forms != nil {
		features.forms = variant.forms
	}

	if len(variant.terms) > 0 {
		features.terms = append(make([]term, 0, len(name.terms)+len(variant.terms)), name.terms...)
	}

	for _, t := range variant.terms {
		if !features.hasWord(t.word) {
			features.terms = append(features.terms, t)
		}
	}

	return features
}

// combineMeasures replaces the measures of a title by those of the variant that have the same unit.
func combineMeasures(name, variant *parsedName) []measure {
	if variant.measures == nil {
		return name.measures
	}

	measures := slices.Clip(variant.measures)
	for _, titleMeasure := range name.measures {
		if !slices.ContainsFunc(variant.measures, func(m measure) bool { return m.unit == titleMeasure.unit }) {
			measures = append(measures, titleMeasure)
		}
	}

	return measures
}

func (f *offerFeatures) hasFlavorOrGrind() bool {
	return f.tokensByClass[classFlavor] != nil || f.tokensByClass[classGrind] != nil
}
