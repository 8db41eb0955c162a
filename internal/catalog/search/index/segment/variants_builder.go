package segment

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/model"
)

// maxOptionTokens is the number of tokens of an option value by which a query can select a variant.
const maxOptionTokens = 40

// minSingularBytes keeps the sizes "X" and "XS" from being inflections of each other.
const minSingularBytes = 3

// Variant holds the texts by which a query selects one offer of a product.
type Variant struct {
	ID, Name, SKU, GTIN string
	MeasureTerm         string // of the net quantity; empty if it is unknown
}

// variantsBuilder holds the state for building the variants section.
type variantsBuilder struct {
	titleAndCategoryTerms []TermID
	variantTerms          []TermID // of all variants
	optionIndexes         []int    // parallel to variantTerms
	variantTermEnds       []int    // per variant, into variantTerms
	namedOptionTerms      []TermID // of the option values that titleAndCategoryTerms contains completely
	commonTerms           []TermID // that every variant has
	chunkKeys             []uint32
	chunkMasks            []variantMask // parallel to chunkKeys
	variantChunks         []byte        // of the current document and layer

	keyList []byte // of the current chunk

	distinctChunks, distinctKeyLists distinctBytes
}

func newVariantsBuilder() variantsBuilder {
	return variantsBuilder{distinctChunks: newDistinctBytes(), distinctKeyLists: newDistinctBytes()}
}

// addVariants requires that the document's offers and text were added, and that its postings were not flushed yet.
func (b *Builder) addVariants(tags []string, variants []Variant) {
	b.variantChunks = b.variantChunks[:0]

	if len(variants) > 1 {
		b.markTagTerms(tags)
		b.collectVariantTerms(variants)
		b.collectCommonTerms()

		for start := 0; start < len(variants); start += chunkVariantCount {
			b.addVariantChunk(variants[start:min(len(variants), start+chunkVariantCount)], start)
		}
	}

	b.variantOffsets = append(b.variantOffsets, b.distinctChunks.getOrAssignOffset(b.variantChunks))
}

// markTagTerms tokenizes tags again, because the keyword field mixes them with the option values.
func (b *Builder) markTagTerms(tags []string) {
	b.fieldTerms = b.fieldTerms[:0]
	b.documentTokens = b.documentTokens[:0]

	tokenCount := 0
	for _, tag := range tags {
		tokenCount += b.addTokens(tag, maxFieldTokens-tokenCount)
	}

	b.markProductLevel(b.fieldTerms)
}

func (b *Builder) markProductLevel(terms []TermID) {
	for _, term := range terms {
		// Only the terms with a posting are reset for the next document.
		stats := &b.stats[term]
		stats.isProductLevel = stats.weightedFrequency > 0
	}
}

// isProductLevel reports whether the brand, tags or description have term, or its English singular or plural.
func (b *Builder) isProductLevel(term TermID) bool {
	if b.stats[term].isProductLevel {
		return true
	}

	singular, isPlural := strings.CutSuffix(b.terms[term].text, "s")

	b.termBuffer = append(b.termBuffer[:0], singular...)
	if !isPlural {
		b.termBuffer = append(b.termBuffer, 's')
	}

	if b.terms[term].kind != analysis.KindWord || len(singular) < minSingularBytes {
		return false
	}

	inflection, ok := b.byToken.get(b.termBuffer)

	return ok && b.stats[inflection].isProductLevel
}

func (b *Builder) collectVariantTerms(variants []Variant) {
	b.variantTerms = b.variantTerms[:0]
	b.optionIndexes = b.optionIndexes[:0]
	b.variantTermEnds = append(b.variantTermEnds[:0], 0)
	b.namedOptionTerms = b.namedOptionTerms[:0]

	for i := range variants {
		if variants[i].MeasureTerm != "" {
			b.termBuffer = append(b.termBuffer[:0], variants[i].MeasureTerm...)
			b.variantTerms = append(b.variantTerms, b.internTerm(b.termBuffer, filterTermKind))
			b.optionIndexes = append(b.optionIndexes, 0)
		}

		optionIndex := 0
		for option := range strings.SplitSeq(variants[i].Name, model.OptionSeparator) {
			b.addOptionTerms(option, optionIndex)
			optionIndex++
		}

		b.variantTermEnds = append(b.variantTermEnds, len(b.variantTerms))
	}
}

func (b *Builder) addOptionTerms(option string, optionIndex int) {
	b.fieldTerms = b.fieldTerms[:0]
	b.documentTokens = b.documentTokens[:0]
	b.addTokens(option, maxOptionTokens)
	b.variantTerms = append(b.variantTerms, b.fieldTerms...)

	for range b.fieldTerms {
		b.optionIndexes = append(b.optionIndexes, optionIndex)
	}

	if slices.ContainsFunc(b.fieldTerms, func(term TermID) bool { return !b.isInTitleOrCategories(term) }) {
		return
	}

	for _, term := range b.fieldTerms {
		if !slices.Contains(b.namedOptionTerms, term) {
			b.namedOptionTerms = append(b.namedOptionTerms, term)
		}
	}
}

func (b *Builder) getVariantTerms(variantIndex int) []TermID {
	terms := b.variantTerms[b.variantTermEnds[variantIndex]:b.variantTermEnds[variantIndex+1]]
	return terms[:min(len(terms), maxVariantTerms)]
}

func (b *Builder) collectCommonTerms() {
	b.commonTerms = append(b.commonTerms[:0], b.getVariantTerms(0)...)

	for i := 1; i < len(b.variantTermEnds)-1; i++ {
		terms := b.getVariantTerms(i)
		b.commonTerms = slices.DeleteFunc(b.commonTerms, func(term TermID) bool { return !slices.Contains(terms, term) })
	}
}

func (b *Builder) isInTitleOrCategories(term TermID) bool {
	info := &b.terms[term]

	return slices.ContainsFunc(b.titleAndCategoryTerms, func(titleTerm TermID) bool {
		return titleTerm == term || info.kind == analysis.KindWord && analysis.AreInflections(info.text, b.terms[titleTerm].text)
	})
}

// classifyTerm returns the kind of key that term is for variant. A word of the title or the categories describes all
// variants, so "bar" does not select "1 bar" of "Protein Bars". The exception is a whole option value, such as in
// "Cocoa Whey" with the flavors "Cocoa" and "Banana".
func (b *Builder) classifyTerm(term TermID, variant *Variant) uint32 {
	text := b.terms[term].text

	switch {
	case analysis.IsMeasureTerm(text) && analysis.IsMultipleOf(variant.MeasureTerm, text):
		return packItemKeyKind
	case analysis.IsMeasureTerm(text):
		return distinctiveKeyKind
	case slices.Contains(b.commonTerms, term):
		return sharedKeyKind
	case slices.Contains(b.namedOptionTerms, term):
		return productLevelKeyKind
	case b.isInTitleOrCategories(term):
		return sharedKeyKind
	case b.isProductLevel(term):
		return productLevelKeyKind
	default:
		return distinctiveKeyKind
	}
}

// addVariantChunk adds variants, the first of which has firstIndex among those of the document.
func (b *Builder) addVariantChunk(variants []Variant, firstIndex int) {
	b.chunkKeys = b.chunkKeys[:0]
	b.chunkMasks = b.chunkMasks[:0]
	b.variantChunks = binary.AppendUvarint(b.variantChunks, uint64(len(variants)))

	for i := range variants {
		variantIndex := firstIndex + i
		b.variantChunks = binary.AppendUvarint(b.variantChunks, uint64(b.offerIndexes[variantIndex]))

		b.addVariantKeys(&variants[i], variantIndex)
		b.addCode(variants[i].SKU, variantIndex)
		b.addCode(variants[i].GTIN, variantIndex)
	}

	b.keyList = append(b.keyList[:0], castToBytes(b.chunkKeys)...)
	b.keyList = append(b.keyList, castToBytes(b.chunkMasks)...)
	b.variantChunks = binary.AppendUvarint(b.variantChunks, uint64(b.distinctKeyLists.getOrAssignOffset(b.keyList)))
}

func (b *Builder) addVariantKeys(variant *Variant, variantIndex int) {
	terms := b.getVariantTerms(variantIndex)
	optionIndexes := b.optionIndexes[b.variantTermEnds[variantIndex]:]

	for i, term := range terms {
		if slices.Contains(terms[:i], term) {
			continue
		}

		kind := b.classifyTerm(term, variant)
		if kind != sharedKeyKind {
			b.markDistinctive(term, kind, b.offerIndexes[variantIndex])
		}

		key := encodeTermKey(term, optionIndexes[i], kind)

		keyIndex := slices.Index(b.chunkKeys, key)
		if keyIndex < 0 {
			keyIndex = len(b.chunkKeys)
			b.chunkKeys = append(b.chunkKeys, key)
			b.chunkMasks = append(b.chunkMasks, 0)
		}

		b.chunkMasks[keyIndex] |= 1 << (variantIndex % chunkVariantCount)
	}
}

func (b *Builder) markDistinctive(term TermID, kind uint32, offerIndex int) {
	stats := &b.stats[term]
	if stats.offerMask == 0 {
		b.markedTerms = append(b.markedTerms, term)
	}

	if kind != packItemKeyKind && !b.hasDivergentLayers {
		stats.offerMask |= encodeOfferIndex(offerIndex)
	} else {
		stats.offerMask = UnresolvedOfferMask
	}
}
