package title

import "github.com/shopwren/shopwren/internal/extract/textcache"

// stages run in this order, after markBrand. Each marks tokens that are still free; the tokens that remain are the product line.
var stages = [...]func(*builder){
	markClauses,
	markQuantities,
	markProductType,
	markFlavors,
	markModelNumbers,
	markNoise,
	detectBundle,
}

// Parser parses titles, and caches the texts that repeat. The zero value is ready to use. It is not safe for concurrent use.
type Parser struct {
	builder  builder
	labels   textcache.Cache[*Title]
	variants textcache.Cache[*Title]
}

// SetGlossary extends the vocabulary with glossary, which may be nil. It discards the cached results.
func (p *Parser) SetGlossary(glossary *Glossary) {
	*p = Parser{builder: builder{glossary: glossary}}
}

// Parse returns the spans of text. brand is the product's brand field, and may be empty. The result stays valid.
// It is cached if there is no brand, as for a shop's category.
func (p *Parser) Parse(text, brand string) *Title {
	parseText := func(text string) *Title { return p.builder.parse(new(Title), text, brand, false) }
	if brand != "" {
		return parseText(text)
	}

	return p.labels.Get(text, parseText)
}

// ParseInto is like Parse, but overwrites result and reuses its memory. result must not come from another method.
func (p *Parser) ParseInto(result *Title, text, brand string) {
	p.builder.parse(result, text, brand, false)
}

// ParseVariant returns the spans of a variant name or of one option value, in which a flavor needs no other noun.
// Token offsets refer to the name after [splitCamelCase].
func (p *Parser) ParseVariant(name string) *Title {
	return p.variants.Get(name, func(name string) *Title { return p.builder.parse(new(Title), splitCamelCase(name), "", true) })
}
