package segment

import (
	"encoding/binary"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// fieldParams holds the BM25F parameters of a field.
// The average length is a constant, so that a product has the same score in any segment.
type fieldParams struct {
	weight, lengthNormalization, averageLength float32
	isPrimary                                  bool
}

var (
	titleField       = fieldParams{weight: 3, lengthNormalization: 0.3, averageLength: 8, isPrimary: true}
	brandField       = fieldParams{weight: 2, lengthNormalization: 0.2, averageLength: 2, isPrimary: true}
	categoryField    = fieldParams{weight: 1.5, lengthNormalization: 0.4, averageLength: 4, isPrimary: true}
	keywordField     = fieldParams{weight: 0.7, lengthNormalization: 0.5, averageLength: 25}
	descriptionField = fieldParams{weight: 0.25, lengthNormalization: 0.6, averageLength: 150}
)

const (
	// bm25K1 is the term frequency saturation. It is low, because a repeated word adds no information about a product.
	bm25K1 = 0.8

	// maxFilterTermBytes is the length at which a filter term is truncated, both in the index and in a lookup.
	maxFilterTermBytes = 250

	// maxFieldTokens is the number of tokens that are indexed per field: about ten printed pages.
	maxFieldTokens = 5000

	// maxPostingArenaLength limits the growth of the arenas from which the postings of documents are allocated.
	maxPostingArenaLength = 1 << 18
)

func (b *Builder) addText(document *Document) {
	b.distinctTerms = b.distinctTerms[:0]
	b.languages = document.Languages

	b.documentTokens = b.documentTokens[:0]
	b.addField(titleField, document.Title)
	b.docValues[len(b.docValues)-1].TitleLayout = buildTitleLayout(document.TitleParts, b.tokenOffsets)
	b.titleAndCategoryTerms = append(b.titleAndCategoryTerms[:0], b.fieldTerms...)
	b.addField(brandField, document.Brand)
	b.markProductLevel(b.fieldTerms)
	b.addField(categoryField, document.Categories...)
	b.titleAndCategoryTerms = append(b.titleAndCategoryTerms, b.fieldTerms...)
	b.primaryTokens = append(b.primaryTokens, b.documentTokens...)
	b.primaryTokenOffsets = append(b.primaryTokenOffsets, uint32(len(b.primaryTokens)))

	b.documentTokens = b.documentTokens[:0]
	b.addField(keywordField, document.Keywords...)
	b.addField(descriptionField, document.Description)
	b.markProductLevel(b.fieldTerms)
	b.secondaryTokens.add(b.documentTokens)
	b.secondaryTokenOffsets = append(b.secondaryTokenOffsets, uint32(b.secondaryTokens.length))

	for _, filterTerm := range document.FilterTerms {
		b.termBuffer = append(b.termBuffer[:0], filterTerm[:min(len(filterTerm), maxFilterTermBytes)]...)
		term := b.internTerm(b.termBuffer, filterTermKind)
		b.addTermFrequency(term, keywordField.weight, false)
	}
}

func (b *Builder) addField(field fieldParams, texts ...string) {
	b.fieldTerms = b.fieldTerms[:0]

	tokenCount := 0
	for _, text := range texts {
		tokenCount += b.addTokens(text, maxFieldTokens-tokenCount)
	}

	lengthNorm := 1 - field.lengthNormalization + field.lengthNormalization*float32(tokenCount)/field.averageLength
	weight := field.weight / lengthNorm

	for _, term := range b.fieldTerms {
		b.addTermFrequency(term, weight, field.isPrimary)
	}
}

// addTokens adds up to maxTokens tokens of text, and returns their number.
func (b *Builder) addTokens(text string, maxTokens int) int {
	var (
		tokenCount   int
		previousTerm TermID
		previousKind analysis.TokenKind
		previousEnd  int
	)

	tokenizer := &b.tokenizer
	tokenizer.Reset(text)

	b.tokenOffsets = b.tokenOffsets[:0]

	for tokenCount < maxTokens && tokenizer.Next() {
		term := b.internTerm(tokenizer.Text, tokenizer.Kind)
		b.fieldTerms = append(b.fieldTerms, term)
		b.tokenOffsets = append(b.tokenOffsets, tokenizer.Start)
		b.documentTokens = appendTerm(b.documentTokens, term)

		if tokenCount > 0 && (previousKind == analysis.KindNumber || tokenizer.Kind == analysis.KindNumber) {
			b.addNumericTerm(&b.terms[previousTerm], text[previousEnd:tokenizer.Start])
		}

		previousTerm = term
		previousKind = tokenizer.Kind
		previousEnd = tokenizer.End
		tokenCount++
	}

	b.documentTokens = append(b.documentTokens, fieldTerminator)

	return tokenCount
}

// addNumericTerm adds the measure or bigram, if any, that the current token forms with the previous one.
func (b *Builder) addNumericTerm(previous *foldedToken, separator string) {
	token := b.tokenizer.Text

	switch {
	case previous.kind == analysis.KindNumber && analysis.IsUnit(token):
		b.termBuffer = analysis.AppendMeasureTerm(b.termBuffer[:0], analysis.ParseNumber(previous.text), token)
	case max(len(previous.text), len(token)) <= analysis.MaxShortTokenBytes && analysis.IsJoiningSeparator(separator):
		b.termBuffer = analysis.AppendBigramTerm(b.termBuffer[:0], previous.text, string(token))
	default:
		return
	}

	if len(b.termBuffer) > 0 {
		b.fieldTerms = append(b.fieldTerms, b.internTerm(b.termBuffer, filterTermKind))
	}
}

func (b *Builder) addTermFrequency(term TermID, weight float32, isPrimaryField bool) {
	stats := &b.stats[term]
	if stats.weightedFrequency == 0 {
		b.distinctTerms = append(b.distinctTerms, term)
		stats.inPrimaryField = isPrimaryField // the primary fields are added first
	}

	stats.weightedFrequency += weight
}

// A postingsListID is twice a TermID for the term's postings, and one more for its marker postings.
type postingsListID uint32

func (b *Builder) flushDocumentPostings() {
	postingCount := len(b.distinctTerms) + len(b.markedTerms)
	if len(b.postingArena) < postingCount {
		arenaLength := max(postingCount, min(b.postingCount, maxPostingArenaLength))
		b.postingArena = make([]uint32, arenaLength)
	}

	postings := b.postingArena[:0]

	for _, term := range b.distinctTerms {
		stats := &b.stats[term]
		quantizedWeight := uint32(maxImpactWeight*stats.weightedFrequency/(bm25K1+stats.weightedFrequency) + 0.5)
		impact := max(1, quantizedWeight) << 1

		stats.docFrequency++
		stats.weightedFrequency = 0
		stats.isProductLevel = false
		stats.languages |= b.languages

		if stats.inPrimaryField {
			impact |= primaryFieldBit
		}

		postings = append(postings, uint32(2*term)<<8|impact)
	}

	for _, term := range b.markedTerms {
		stats := &b.stats[term]
		postings = append(postings, uint32(2*term+1)<<8|uint32(stats.offerMask))

		stats.markerCount++
		stats.offerMask = 0
	}

	b.markedTerms = b.markedTerms[:0]
	b.postingArena = b.postingArena[postingCount:]
	b.postings = append(b.postings, postings)
	b.postingCount += postingCount
}

// termBytes holds some bytes for each term of a segment.
type termBytes struct {
	content []byte
	offsets []uint32 // per term, followed by the end offset
}

func (t *termBytes) getBytes(term TermID) []byte { return t.content[t.offsets[term]:t.offsets[term+1]] }

// invertPostings returns the encoded postings of each term, followed by its marker postings if it has any.
func (b *Builder) invertPostings() termBytes {
	type cursor struct {
		docsOffset, impactsOffset uint32
		isDense                   bool
	}

	documentCount := len(b.productNumbers)
	cursors := make([]cursor, 2*len(b.terms)) // by postingsListID
	inverted := termBytes{content: make([]byte, 0, (docIDSize+1)*b.postingCount+2*len(b.terms))}

	allocateList := func(list postingsListID, docFrequency int) {
		start := len(inverted.content)
		inverted.content = appendEmptyPostings(inverted.content, docFrequency, documentCount)

		var postings Postings
		postings.decode(inverted.content[start:])

		impactsOffset := len(inverted.content) - docFrequency
		docsOffset := impactsOffset - len(castToBytes(postings.sparseDocs)) - len(castToBytes(postings.denseDocs))
		cursors[list] = cursor{docsOffset: uint32(docsOffset), impactsOffset: uint32(impactsOffset), isDense: postings.denseDocs != nil}
	}

	for term := range b.stats {
		inverted.offsets = append(inverted.offsets, uint32(len(inverted.content)))
		allocateList(postingsListID(2*term), int(b.stats[term].docFrequency))

		if markerCount := b.stats[term].markerCount; markerCount > 0 {
			allocateList(postingsListID(2*term+1), int(markerCount))
		}
	}

	content := inverted.content
	inverted.offsets = append(inverted.offsets, uint32(len(content)))

	for doc, postings := range b.postings {
		for _, posting := range postings {
			listCursor := &cursors[posting>>8]
			if listCursor.isDense {
				content[int(listCursor.docsOffset)+doc/8] |= 1 << (doc % 8)
			} else {
				binary.LittleEndian.PutUint16(content[listCursor.docsOffset:], DocID(doc))
				listCursor.docsOffset += docIDSize
			}

			content[listCursor.impactsOffset] = byte(posting)
			listCursor.impactsOffset++
		}
	}

	return inverted
}
