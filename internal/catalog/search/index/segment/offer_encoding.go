package segment

import (
	"encoding/binary"
	"math"

	"github.com/shopwren/shopwren/internal/model"
)

// An encoded offer consists of a byte of flags, and of varints: the price, the ordinal of the details, and the
// fields of each group whose flag is set. A group is omitted if all its fields are zero.
const (
	offerStockMask = 0b11
	offerUnitShift = 2
	offerUnitMask  = 0b11

	isRankedFlag     = 1 << 4
	hasSizeFlag      = 1 << 5
	hasRatingFlag    = 1 << 6
	hasRareFieldFlag = 1 << 7
)

func appendUvarints(buffer []byte, values ...uint64) []byte {
	for _, value := range values {
		buffer = binary.AppendUvarint(buffer, value)
	}

	return buffer
}

// encodePrice sets the lowest bit for a price in whole cents, which takes a byte less.
func encodePrice(price int64) uint64 {
	if price%UnitsPerCent == 0 {
		return uint64(price/UnitsPerCent)<<1 | 1
	}

	return uint64(price-NoPrice) << 1
}

func decodePrice(encoded uint64) int64 {
	if encoded&1 != 0 {
		return int64(encoded>>1) * UnitsPerCent
	}

	return int64(encoded>>1) + NoPrice
}

// encodeSize sets the lowest bit for a whole number.
func encodeSize(size float32) uint64 {
	if size >= 0 && size <= math.MaxUint16 && size == float32(uint16(size)) {
		return uint64(size)<<1 | 1
	}

	return uint64(math.Float32bits(size)) << 1
}

func decodeSize(encoded uint64) float32 {
	if encoded&1 != 0 {
		return float32(encoded >> 1)
	}

	return math.Float32frombits(uint32(encoded >> 1))
}

func appendOffer(buffer []byte, o *Offer) []byte {
	flagsOffset := len(buffer)
	buffer = append(buffer, uint8(o.Stock)|uint8(o.Unit)<<offerUnitShift)
	buffer = appendUvarints(buffer, encodePrice(o.Price), uint64(o.DetailsOrdinal))

	if o.IsRanked {
		buffer[flagsOffset] |= isRankedFlag
	}

	if o.Size != 0 || o.UnitPrice != 0 {
		buffer[flagsOffset] |= hasSizeFlag
		buffer = appendUvarints(buffer, encodeSize(o.Size), uint64(o.UnitPrice))
	}

	if o.RatingKey != 0 {
		buffer[flagsOffset] |= hasRatingFlag
		buffer = appendUvarints(buffer, uint64(o.RatingKey))
	}

	rareFields := [...]uint64{
		uint64(o.ProteinPrice), uint64(o.CreatinePrice), uint64(o.ServingPrice),
		uint64(o.DiscountPercent), uint64(o.DroppedAt), uint64(o.DiscountExpiresAt),
	}

	if rareFields != [len(rareFields)]uint64{} {
		buffer[flagsOffset] |= hasRareFieldFlag
		buffer = appendUvarints(buffer, rareFields[:]...)
	}

	return buffer
}

// decode reads the result of appendOffer into the zero value o, and returns the bytes after it.
func (o *Offer) decode(encoded []byte) (rest []byte) {
	flags := encoded[0]
	o.Stock = model.Stock(flags & offerStockMask)
	o.Unit = Unit(flags >> offerUnitShift & offerUnitMask)
	o.IsRanked = flags&isRankedFlag != 0

	value, rest := cutUvarint(encoded[1:])
	o.Price = decodePrice(value)

	value, rest = cutUvarint(rest)
	o.DetailsOrdinal = uint32(value)

	if flags&hasSizeFlag != 0 {
		value, rest = cutUvarint(rest)
		o.Size = decodeSize(value)

		value, rest = cutUvarint(rest)
		o.UnitPrice = int64(value)
	}

	if flags&hasRatingFlag != 0 {
		value, rest = cutUvarint(rest)
		o.RatingKey = uint32(value)
	}

	if flags&hasRareFieldFlag != 0 {
		var fields [6]uint64
		for i := range fields {
			fields[i], rest = cutUvarint(rest)
		}

		o.ProteinPrice = int64(fields[0])
		o.CreatinePrice = uint32(fields[1])
		o.ServingPrice = uint32(fields[2])
		o.DiscountPercent = uint8(fields[3])
		o.DroppedAt = uint32(fields[4])
		o.DiscountExpiresAt = uint32(fields[5])
	}

	return rest
}

func (b *Builder) writeOfferSections(sections *[sectionCount][]byte) {
	var encoded []byte

	offsets := make([]uint32, len(b.productNumbers)+1)
	for doc := range b.productNumbers {
		offers := b.getOffers(doc)
		for i := range offers {
			encoded = appendOffer(encoded, &offers[i])
		}

		offsets[doc+1] = uint32(len(encoded))
	}

	sections[offerOffsetsSection] = encodeIntegerColumn(offsets)
	sections[offersSection] = encoded
}

// AppendOffers appends the distinct offers of a document.
func (s *Segment) AppendOffers(offers []Offer, doc DocID) []Offer {
	for encoded := s.readDocBytes(offerOffsetsSection, offersSection, doc); len(encoded) > 0; {
		offers = append(offers, Offer{})
		encoded = offers[len(offers)-1].decode(encoded)
	}

	return offers
}
