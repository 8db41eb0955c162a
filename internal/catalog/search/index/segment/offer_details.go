package segment

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// OfferDetails holds the values of an offer that few searches read, so that they do not enlarge every [Offer].
type OfferDetails struct {
	Shipping model.ShippingTerms // as the shop states them
	Divisors model.PriceDivisors
}

// storedOfferDetails is OfferDetails without the padding of model.Amount.
type storedOfferDetails struct {
	shippingCost, freeThreshold int64 // NoPrice if unknown
	divisors                    model.PriceDivisors
	attributesOrdinal           uint64 // keeps offers with different attributes distinct
}

func encodeAmount(amount model.Amount) int64 {
	if !amount.IsKnown() {
		return NoPrice
	}

	return amount.Units()
}

// MaxOfferAttributes is the number of attributes of an offer that can be filtered by.
const MaxOfferAttributes = 4

// OfferAttributes holds the names of an offer's attribute values. An unknown one is empty.
type OfferAttributes [MaxOfferAttributes]string

// DocAttributes complements DocValues.AttributeList. In [Segment.AttributeLists], index 0 is the empty list.
type DocAttributes struct {
	InStock   uint32 // the index of the union of the lists of the offers in stock
	IsUniform bool   // all offers have the same list
}

// encode returns 0 for a document without attributes.
func (a DocAttributes) encode() uint32 {
	if a.IsUniform {
		return a.InStock << 1
	}

	return a.InStock<<1 | 1
}

// DocAttributesColumn has the DocAttributes of each document.
type DocAttributesColumn struct{ column IntegerColumn }

// Get returns the row of doc.
func (c *DocAttributesColumn) Get(doc DocID) DocAttributes {
	encoded := c.column.Get(uint32(doc))
	return DocAttributes{InStock: encoded >> 1, IsUniform: encoded&1 == 0}
}

// OfferDetails returns the details with an Offer.DetailsOrdinal.
func (s *Segment) OfferDetails(ordinal uint32) OfferDetails {
	stored := &s.readSectionRange[storedOfferDetails](offerDetailsSection, int(ordinal), 1)[0]
	shipping := model.ShippingTerms{Cost: model.AmountFromUnits(stored.shippingCost), FreeThreshold: model.AmountFromUnits(stored.freeThreshold)}

	return OfferDetails{Shipping: shipping, Divisors: stored.divisors}
}

// AttributeLists returns the distinct lists of attribute values.
func (s *Segment) AttributeLists() [][]string { return s.decodeNameLists(attributeListsSection) }

// DocAttributes returns one row per document.
func (s *Segment) DocAttributes() DocAttributesColumn {
	return DocAttributesColumn{column: s.readIntegerColumn(docAttributesSection)}
}

// OfferAttributes returns the index into [Segment.AttributeLists] of each of [Segment.PackedOffers].
func (s *Segment) OfferAttributes() IntegerColumn {
	return s.readIntegerColumn(offerAttributesSection)
}

// StatedShippingDocs returns the documents that have an offer with a shipping cost or threshold.
func (s *Segment) StatedShippingDocs() DocSet {
	return s.readSection[uint64](statedShippingDocsSection)
}

// detailsBuilder collects the distinct details and attribute lists of all layers.
type detailsBuilder struct {
	details         distinctValues[storedOfferDetails]
	attributeLists  nameColumn
	attributeBuffer []string
}

func newDetailsBuilder() detailsBuilder {
	builder := detailsBuilder{attributeLists: newNameColumn()}
	builder.attributeLists.getOrAssignOrdinal()

	return builder
}

// internDetails returns the ordinal of the details of the offer at offerIndex.
func (b *detailsBuilder) internDetails(market *MarketDocument, offerIndex int) uint32 {
	stored := storedOfferDetails{shippingCost: NoPrice, freeThreshold: NoPrice}

	if offerIndex < len(market.OfferDetails) {
		details := &market.OfferDetails[offerIndex]

		stored.shippingCost = encodeAmount(details.Shipping.Cost)
		stored.freeThreshold = encodeAmount(details.Shipping.FreeThreshold)
		stored.divisors = details.Divisors
		stored.attributesOrdinal = uint64(b.internAttributes(market.OfferAttributes[offerIndex : offerIndex+1]))
	}

	return b.details.getOrAssignOrdinal(stored)
}

// internAttributes returns the ordinal of the union of offerAttributes.
func (b *detailsBuilder) internAttributes(offerAttributes []OfferAttributes) uint32 {
	names := b.attributeBuffer[:0]

	for i := range offerAttributes {
		for _, name := range &offerAttributes[i] {
			if name != "" {
				names = append(names, name)
			}
		}
	}

	b.attributeBuffer = names
	if len(names) == 0 {
		return 0
	}

	slices.Sort(names)

	return b.attributeLists.getOrAssignOrdinal(slices.Compact(names)...)
}

func (b *detailsBuilder) buildDocAttributes(market *MarketDocument, attributeList uint32) DocAttributes {
	row := DocAttributes{IsUniform: true}
	if attributeList == 0 {
		return row
	}

	var inStock []OfferAttributes

	for i, attributes := range market.OfferAttributes {
		row.IsUniform = row.IsUniform && attributes == market.OfferAttributes[0]
		if market.Offers[i].Stock == model.InStock {
			inStock = append(inStock, attributes)
		}
	}

	row.InStock = b.internAttributes(inStock)

	return row
}

func (b *Builder) listOfferAttributes() []uint32 {
	ordinals := make([]uint32, len(b.offers))
	for i := range b.offers {
		ordinals[i] = uint32(b.details.values[b.offers[i].DetailsOrdinal].attributesOrdinal)
	}

	return ordinals
}

func (b *Builder) computeStatedShippingDocs() DocSet {
	docs := make(DocSet, ComputeDocSetLength(len(b.productNumbers)))

	for doc := range b.productNumbers {
		for _, offer := range b.getOffers(doc) {
			details := &b.details.values[offer.DetailsOrdinal]
			if details.shippingCost != NoPrice || details.freeThreshold != NoPrice {
				docs.Add(DocID(doc))
			}
		}
	}

	return docs
}
