package segment

import (
	"math"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestIntegerColumnHasWidthOfGreatestValue(t *testing.T) {
	for width, greatest := range []uint32{0, math.MaxUint8, 1 << 8, 1<<24 - 1, math.MaxUint32} {
		values := []uint32{greatest, 0, greatest / 2, greatest}
		column := decodeIntegerColumn(encodeIntegerColumn(values))

		for i, expected := range values {
			if got := column.Get(uint32(i)); got != expected || int(column.width) != width {
				t.Errorf("got value %d of width %d, expected %d of width %d", got, column.width, expected, width)
			}
		}
	}
}

func TestDerivedColumnsMatchOffers(t *testing.T) {
	documents := make([]Document, 1000)
	for doc := range documents {
		offer := Offer{Price: int64(doc*doc + 1), Stock: model.Stock(doc % 3), IsRanked: true, Unit: Unit(doc % 4), Size: float32(doc)}
		if doc%21 == 0 {
			offer.ProteinPrice = int64(doc)
		}

		documents[doc].Offers = []Offer{offer}
	}

	content, _ := writeDocuments(t, documents)
	s := FromBytes(content)
	packedOffers := s.PackedOffers()
	masks := s.FacetMasks(false)

	if s.SortBounds(ByProteinPrice).rankedDocs == nil || s.SortBounds(ByPrice).rankedDocs != nil {
		t.Error("expected sparse bounds for the protein price, and dense ones for the price")
	}

	for doc := range DocID(len(documents)) {
		offer := documents[doc].Offers[0]
		mask := offer.ComputeFacetMask(offer.Price)

		if got := packedOffers.Get(uint32(doc)); got.FacetMask() != mask || got.QuantizedPrice() != QuantizePrice(offer.Price) || masks.Get(doc) != mask {
			t.Fatalf("document %d: got packed offer %x and mask %x, expected those of %+v", doc, got, masks.Get(doc), offer)
		}

		for order := range sortOrderCount {
			if bounds := s.SortBounds(order); float64(bounds.Get(doc)) != offer.SortKey(order) {
				t.Fatalf("document %d, order %d: got bound %v, expected %v", doc, order, bounds.Get(doc), offer.SortKey(order))
			}
		}
	}
}
