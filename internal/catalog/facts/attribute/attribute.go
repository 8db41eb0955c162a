// Package attribute derives a product's flavor, whether it is a protein isolate, and for coffee and tea its origin,
// roast, process and grind. A source that states two values for an attribute yields none.
package attribute

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/textcache"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// Kind says which attributes a product can have.
type Kind uint8

// The kinds of product.
const (
	Unknown    Kind = iota // has a flavor only under an option or attribute of that name
	Consumable             // has a flavor
	Protein                // has a flavor, and may be an isolate
	Coffee                 // has an origin, a roast, a process and a grind; fruits in its title are tasting notes
	Tea                    // has an origin and a flavor
)

// Parser derives attributes, and reuses its buffers between calls. It is not safe for concurrent use.
type Parser struct {
	titles *title.Parser
	tokens token.List

	fieldsByLabel  textcache.Cache[field]
	flavorsByValue textcache.Cache[string]

	// The state of the current product.
	kind         Kind
	optionNames  []string
	optionFields []field // parallel to optionNames
}

// NewParser returns a Parser that parses option values with titles.
func NewParser(titles *title.Parser) *Parser {
	return &Parser{titles: titles}
}

// ParseProduct returns the attributes that all variants of listing share. The first of these sources that states
// an attribute decides: the shop's attributes, the title, the description, the shop's categories and tags.
func (p *Parser) ParseProduct(
	listing *model.Listing, parsedTitle *title.Title, description *htmldoc.Fragment, kind Kind,
) model.DerivedAttributes {
	p.kind = kind
	p.optionNames = listing.Options

	p.optionFields = p.optionFields[:0]
	for _, name := range listing.Options {
		p.optionFields = append(p.optionFields, p.findLabel(name))
	}

	var found evidence
	for _, attribute := range listing.Attributes {
		p.scanLabeledValue(&found, p.findLabel(attribute.Name), attribute.Value)
	}

	if p.hasOrigin() {
		found[flavorField] = finding{} // tasting notes
	}

	found.fillFrom(new(p.scanTitle(parsedTitle)))

	if p.hasOrigin() {
		found.fillFrom(new(p.scanDescription(description)))
		found.fillFrom(new(p.scanTags(listing.Categories, listing.Tags)))
	}

	// An attribute that varies by option is not shared, even for a variant whose value is not understood.
	for _, optionField := range p.optionFields {
		if optionField != noField && len(listing.Offers) > 1 {
			found[optionField] = finding{}
		}
	}

	attributes := p.resolveAttributes(&found)
	attributes.IsIsolate = kind == Protein && isIsolate(parsedTitle.Tokens)

	return attributes
}

// ParseVariant returns the attributes in the name of a variant of the product that was last passed to ParseProduct.
func (p *Parser) ParseVariant(name string) model.DerivedAttributes {
	hasLabel := slices.ContainsFunc(p.optionFields, func(optionField field) bool { return optionField != noField })
	if name == "" || p.kind == Unknown && !hasLabel {
		return model.DerivedAttributes{}
	}

	options := model.SplitVariantName(name, p.optionNames)

	var labeled, unlabeled evidence

	for i, option := range options {
		switch {
		case len(options) == len(p.optionFields) && p.optionFields[i] != noField:
			p.scanLabeledValue(&labeled, p.optionFields[i], option.Value)
		case p.kind != Unknown:
			p.scanUnlabeledValue(&unlabeled, option.Value)
		}
	}

	labeled.fillFrom(&unlabeled)

	attributes := p.resolveAttributes(&labeled)
	attributes.IsIsolate = p.kind == Protein && isIsolate(p.titles.ParseVariant(name).Tokens)

	return attributes
}

func (p *Parser) hasOrigin() bool {
	return p.kind == Coffee || p.kind == Tea
}

func (p *Parser) findLabel(name string) field {
	return p.fieldsByLabel.Get(name, func(name string) field { return loadVocabulary().findLabel(p.titles.ParseVariant(name).Tokens) })
}

func (p *Parser) scanLabeledValue(found *evidence, labeledField field, value string) {
	switch {
	case labeledField == flavorField && strings.Contains(value, ","):
		// These are tasting notes, or a list of all flavors.
	case labeledField == flavorField:
		addFlavor(found, p.flavorsByValue.Get(value, func(value string) string { return p.titles.ParseVariant(value).ReadAsFlavor() }))
	case labeledField != noField && p.hasOrigin():
		found.scanField(labeledField, p.titles.ParseVariant(value).Tokens, true)
	}
}

func (p *Parser) scanUnlabeledValue(found *evidence, value string) {
	parsedValue := p.titles.ParseVariant(value)

	if p.kind != Coffee {
		addFlavor(found, parsedValue.FindFlavor())
	}

	if p.hasOrigin() {
		found.scanUnlabeled(parsedValue.Tokens)
	}
}

func (p *Parser) scanTitle(parsedTitle *title.Title) evidence {
	var found evidence

	if p.kind != Unknown && p.kind != Coffee {
		addFlavor(&found, parsedTitle.FindFlavor())
	}

	if !p.hasOrigin() {
		return found
	}

	p.tokens = p.tokens[:0]
	for _, span := range parsedTitle.Spans {
		if span.Kind != title.Brand {
			p.tokens = append(p.tokens, parsedTitle.Tokens[span.Start:span.End]...)
		}
	}

	found.scanUnlabeled(p.tokens)

	// Beside an origin, "natural" and "honey" name the process.
	if found[originField].specificity > 0 {
		found.scanField(processField, p.tokens, true)
	}

	return found
}

// scanTags does not read the grind, because tags list every grind that a product is offered in.
func (p *Parser) scanTags(tagLists ...[]string) evidence {
	var found evidence

	for _, tags := range tagLists {
		for _, tag := range tags {
			p.tokens = token.Append(p.tokens[:0], tag)
			found.scanUnlabeled(p.tokens)
		}
	}

	found[grindField] = finding{}

	return found
}

func (p *Parser) resolveAttributes(found *evidence) model.DerivedAttributes {
	attributes := found.resolveAttributes()
	if p.kind == Tea {
		attributes.Grind = "" // a tea's "filter" is its bag
	}

	return attributes
}

func addFlavor(found *evidence, flavor string) {
	if flavor != "" {
		found[flavorField].add(term{value: flavor, specificity: plain})
	}
}

// isIsolate reports whether tokens name an isolate, and no mixture with another grade.
func isIsolate(tokens token.List) bool {
	hasIsolateWord := false

	for index := range tokens {
		isIsolateWord, end := loadVocabulary().isolateWords.MatchLongest(tokens, index)
		if end > 0 && !isIsolateWord {
			return false
		}

		hasIsolateWord = hasIsolateWord || end > 0
	}

	return hasIsolateWord
}
