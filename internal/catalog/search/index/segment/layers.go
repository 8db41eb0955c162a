package segment

import "slices"

// A segment has one layer per market of its products: layer 0 holds each product's first market, layer 1 its second,
// and so on. A layer has its own offers and doc values, and shares the text and the postings.

// layerBuilder collects the sections of one layer.
type layerBuilder struct {
	shopRuns       []ShopRun
	docValues      []DocValues
	docAttributes  []uint32 // encoded
	offers         []Offer
	codes          []codeEntry
	variantOffsets []uint32 // per document, into the variants section

	offerIndexes []int // per variant of the current document, into its distinct offers
}

func newLayerBuilder() *layerBuilder {
	return &layerBuilder{docValues: []DocValues{{}}}
}

// addLayers adds the document's markets to the layers, and an empty entry to each remaining one.
func (b *Builder) addLayers(document *Document) {
	for len(b.layers) <= len(document.FurtherMarkets) {
		b.addEmptyLayer()
	}

	b.hasDivergentLayers = false
	titleLayout := b.docValues[len(b.docValues)-1].TitleLayout

	for i, layer := range b.layers {
		b.layerBuilder = layer
		b.docValues[len(b.docValues)-1].TitleLayout = titleLayout

		market := document.getMarket(i)
		b.addColumns(document, market)

		if i > 0 && len(market.Offers) > 0 && !b.isParallelToFirstLayer(document, market) {
			b.hasDivergentLayers = true
		}
	}

	for i, layer := range b.layers {
		b.layerBuilder = layer
		b.addVariants(document.Tags, document.getMarket(i).Variants)
	}

	b.layerBuilder = b.layers[0]
}

// isParallelToFirstLayer reports whether an OfferMask means the same in the current layer as in the first.
func (b *Builder) isParallelToFirstLayer(document *Document, market *MarketDocument) bool {
	return slices.Equal(market.Variants, document.Variants) && slices.Equal(b.offerIndexes, b.layers[0].offerIndexes)
}

// addEmptyLayer adds a layer with an empty entry for each earlier document.
func (b *Builder) addEmptyLayer() {
	earlierCount := len(b.productNumbers) - 1

	layer := &layerBuilder{
		docValues:      make([]DocValues, earlierCount+1),
		docAttributes:  make([]uint32, earlierCount),
		variantOffsets: make([]uint32, earlierCount),
	}

	for doc := range earlierCount {
		layer.docValues[doc].ProductNumber = b.productNumbers[doc]
	}

	if earlierCount > 0 {
		layer.shopRuns = []ShopRun{{End: uint32(earlierCount)}}
	}

	b.layers = append(b.layers, layer)
}

// emptyMarket is the entry of a product that has fewer markets than its segment has layers. No shop has its ShopID.
var emptyMarket MarketDocument

func (d *Document) getMarket(layerIndex int) *MarketDocument {
	switch {
	case layerIndex == 0:
		return &d.MarketDocument
	case layerIndex <= len(d.FurtherMarkets):
		return &d.FurtherMarkets[layerIndex-1]
	default:
		return &emptyMarket
	}
}

// countLayerBytes returns the approximate memory of all layers.
func (b *Builder) countLayerBytes() int {
	const bytesPerFurtherEntry = 100 // including the sections that Finish derives

	byteCount := (len(b.layers) - 1) * len(b.productNumbers) * bytesPerFurtherEntry
	for _, layer := range b.layers {
		byteCount += len(castToBytes(layer.offers)) + len(castToBytes(layer.codes))
	}

	return byteCount
}

// buildLayerSections returns the sections of layer. All others are nil.
func (b *Builder) buildLayerSections(layer *layerBuilder) *[sectionCount][]byte {
	b.layerBuilder = layer

	for doc, staticBoost := range b.computeSortBounds(ByStaticBoost) {
		b.docValues[doc].StaticBoost = staticBoost
	}

	sections := &[sectionCount][]byte{
		shopRunsSection:           castToBytes(b.shopRuns),
		docValuesSection:          castToBytes(b.docValues),
		offerAttributesSection:    encodeIntegerColumn(b.listOfferAttributes()),
		offerSortOrdersSection:    encodeIntegerColumn(b.listOfferSortOrders()),
		docAttributesSection:      encodeIntegerColumn(b.docAttributes),
		statedShippingDocsSection: castToBytes(b.computeStatedShippingDocs()),
		codeBucketsSection:        castToBytes(b.writeCodeBuckets()),
		variantOffsetsSection:     encodeIntegerColumn(b.variantOffsets),
	}

	b.writeFacetSections(sections)
	b.writeOfferSections(sections)

	for order := range sortOrderCount {
		sections[sortBoundsSection+sectionID(order)] = encodeSortBounds(b.computeSortBounds(order))
	}

	return sections
}

// isLayerSection reports whether buildLayerSections builds section.
func isLayerSection(section sectionID) bool {
	return section >= shopRunsSection
}

// Layers returns s itself, followed by its further layers. They are valid until s is closed.
func (s *Segment) Layers() []*Segment { return s.layers }

func (s *Segment) loadLayers() {
	s.layers = []*Segment{s}

	for _, layerHeader := range s.readSection[header](layerHeadersSection) {
		s.layers = append(s.layers, &Segment{File: File{
			header:         layerHeader,
			recordsSize:    s.recordsSize,
			body:           s.body,
			blockChecksums: s.blockChecksums,
			checksum:       s.checksum,
			verifiedBlocks: s.verifiedBlocks,
			source:         s.source,
		}})
	}
}
