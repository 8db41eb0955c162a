package segment

import (
	"io"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/model"
)

// Document is the indexed form of one product.
type Document struct {
	ProductNumber uint32
	Languages     analysis.Languages
	GroupKey      uint64 // identifies the product group; 0 for none

	Title       string
	TitleParts  model.TitleParts
	Brand       string   // a sanitized line
	Categories  []string // sanitized lines
	Keywords    []string // tags, variant names, attributes and codes
	Tags        []string // the keywords that describe the whole product
	Description string
	FilterTerms []string // not analyzed; matched only by an exact TermKey

	MarketDocument
	FurtherMarkets []MarketDocument
}

// MarketDocument is the part of a document that differs between the markets of its shop.
type MarketDocument struct {
	ShopID       int64 // the model.Shop.MarketID
	Currency     model.Currency
	Offers       []Offer
	StoredFields StoredFields

	// These are parallel to Offers, or empty.
	Variants        []Variant
	OfferDetails    []OfferDetails
	OfferAttributes []OfferAttributes
}

// A builder is full when it reaches any of these limits, which keeps its memory below about 300 MB for any input.
const (
	maxPostings      = 12 << 20
	maxTerms         = 1 << 19
	maxBufferedBytes = 64 << 20
	// Stored fields are written early, but their file offsets have 32 bits.
	maxStoredFieldsBytes = 1 << 30
)

// Builder builds one segment.
type Builder struct {
	dictionaryBuilder
	variantsBuilder
	detailsBuilder
	storedFieldsBuilder
	tokenizer analysis.Tokenizer
	writer    fileWriter

	// State of the current document.
	languages      analysis.Languages
	fieldTerms     []TermID
	tokenOffsets   []int // of the tokens of the last text that was added
	distinctTerms  []TermID
	markedTerms    []TermID // those with an offer mask
	termBuffer     []byte
	documentTokens []byte

	postings              [][]uint32 // per document; each is a postingsListID<<8 | impact
	postingArena          []uint32
	postingCount          int
	primaryTokens         []byte
	primaryTokenOffsets   []uint32
	secondaryTokens       chunkedBuffer
	secondaryTokenOffsets []uint32

	productNumbers []uint32
	brands         nameColumn
	categories     nameColumn

	*layerBuilder      // the one of layers that is being written
	layers             []*layerBuilder
	hasDivergentLayers bool // the offers of the current document are not parallel in all layers
}

// NewBuilder starts an empty segment. Its output can be read with [Open] or [FromBytes].
func NewBuilder(output io.Writer) *Builder {
	firstLayer := newLayerBuilder()

	return &Builder{
		writer:                newFileWriter(output),
		byToken:               newTermTable(),
		spellings:             map[TermID]*termSpellings{},
		detailsBuilder:        newDetailsBuilder(),
		variantsBuilder:       newVariantsBuilder(),
		storedFieldsBuilder:   newStoredFieldsBuilder(),
		brands:                newNameColumn(),
		categories:            newNameColumn(),
		primaryTokenOffsets:   []uint32{0},
		secondaryTokenOffsets: []uint32{0},
		layerBuilder:          firstLayer,
		layers:                []*layerBuilder{firstLayer},
	}
}

// ProductNumbers returns the numbers of the products that were added.
func (b *Builder) ProductNumbers() []uint32 { return b.productNumbers }

// IsFull reports whether the segment must be finished before another document is added.
func (b *Builder) IsFull() bool {
	bufferedBytes := len(b.primaryTokens) + b.secondaryTokens.length + len(b.brands.lines) + len(b.categories.lines) + b.countLayerBytes()
	bufferedBytes += len(b.pendingRecords)

	// The maps of distinct values take about twice as much again.
	bufferedBytes += 3 * (len(castToBytes(b.details.values)) + len(b.attributeLists.lines))
	bufferedBytes += 3 * (len(b.distinctChunks.content) + len(b.distinctKeyLists.content))

	return len(b.productNumbers) == MaxDocuments ||
		b.postingCount >= maxPostings ||
		len(b.terms) >= maxTerms ||
		b.writer.length >= maxStoredFieldsBytes ||
		bufferedBytes >= maxBufferedBytes
}

// Add adds a document, whose product number must exceed all earlier ones. The caller may reuse document afterwards.
func (b *Builder) Add(document *Document) {
	b.addText(document)
	b.productNumbers = append(b.productNumbers, document.ProductNumber)
	b.addLayers(document)
	b.addStoredFields(document)
	b.flushDocumentPostings()
}

// Finish writes the rest of the segment, and returns the checksum that [Open] requires.
func (b *Builder) Finish() (checksum uint32, err error) {
	b.flushStoredFields()

	sectionsByLayer := make([]*[sectionCount][]byte, len(b.layers))
	for i, layer := range b.layers {
		sectionsByLayer[i] = b.buildLayerSections(layer)
	}

	sections := sectionsByLayer[0]
	sections[offerDetailsSection] = castToBytes(b.details.values)
	sections[variantsSection] = b.distinctChunks.content
	sections[variantKeysSection] = b.distinctKeyLists.content
	sections[storedFieldOffsetsSection] = castToBytes(b.storedFieldOffsets)
	sections[symbolTablesSection] = castToBytes(b.symbolTables)
	sections[attributeListsSection] = b.attributeLists.lines
	sections[brandsSection] = b.brands.lines
	sections[categoriesSection] = b.categories.lines
	sections[primaryTokenOffsetsSection] = encodeIntegerColumn(b.primaryTokenOffsets)
	sections[primaryTokensSection] = b.primaryTokens

	// The dictionary needs the memory.
	b.layers = nil
	b.layerBuilder = nil

	return b.writer.finish(len(b.productNumbers), sectionsByLayer...)
}

// WriteDictionary writes the dictionary of the finished segment, which has the slot 0 in it.
func (b *Builder) WriteDictionary(output io.Writer) (DictionaryStats, error) {
	postings := b.invertPostings()
	b.postings = nil

	positions := b.invertPositions()
	b.secondaryTokens = chunkedBuffer{}

	writer := newDictionaryWriter(output)
	for _, term := range b.listSortedTerms() {
		part := termPart{term: term, languages: b.stats[term].languages, postings: postings.getBytes(term)}
		part.spellings = appendSpellings(nil, b.spellings[term])

		writer.addPart(part, positions.getBytes(term))
		writer.finishTerm(b.terms[term])
	}

	return writer.finish(1)
}
