package watchlist

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/basket"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

// An encoded list is a stored format, since cookies and links outlive releases. It is base64url of the fields in the
// order of encodeList, followed by their CRC-32, which detects a link that was cut or mistyped. Numbers are unsigned
// varints, and strings have a length prefix. JSON would fit a quarter as many entries into a cookie.
const (
	encodingVersion = 1
	maxStringBytes  = 24 // a match id has 17
	day             = 24 * time.Hour
)

// encodedStatuses maps codes to statuses. New ones go at the end.
var encodedStatuses = []listing.ItemStatus{
	"", listing.ItemAvailable, listing.ItemOutOfStock, listing.ItemUnconfirmed, listing.ItemNotInMarket, listing.ItemDelisted,
}

var errMalformedList = errors.New("the encoded watchlist is malformed")

func encodeList(l *list) string {
	var encoder listEncoder
	encoder.writeNumber(encodingVersion)
	encoder.writeString(l.marketCode)
	encoder.writeTime(l.viewedAt, time.Second)
	encoder.writeNumber(int64(len(l.entries)))

	for _, current := range l.entries {
		encoder.writeNumber(int64(current.ref.ProductNumber))
		encoder.writeNumber(int64(current.ref.OfferNumber))
		encoder.writeString(current.ref.MatchID)
		encoder.writeNumber(int64(current.quantity))
		encoder.writeString(string(current.currency))
		encoder.writeTime(current.addedAt, day)
		encoder.writeNumber(current.addedPrice.Units())
		encoder.writeSnapshot(current.baseline)
		encoder.writeSnapshot(current.latest)
	}

	encoded := binary.BigEndian.AppendUint32(encoder.buffer, crc32.ChecksumIEEE(encoder.buffer))

	return base64.RawURLEncoding.EncodeToString(encoded)
}

type listEncoder struct{ buffer []byte }

func (e *listEncoder) writeNumber(number int64) {
	e.buffer = binary.AppendUvarint(e.buffer, uint64(number))
}

// writeString writes a string that is too long as empty.
func (e *listEncoder) writeString(text string) {
	if len(text) > maxStringBytes {
		text = ""
	}

	e.writeNumber(int64(len(text)))
	e.buffer = append(e.buffer, text...)
}

func (e *listEncoder) writeTime(at time.Time, resolution time.Duration) {
	e.writeNumber(max(0, at.Unix()) / int64(resolution.Seconds()))
}

func (e *listEncoder) writeSnapshot(state snapshot) {
	e.writeNumber(int64(slices.Index(encodedStatuses, state.status)))
	if state.status == listing.ItemAvailable {
		e.writeNumber(state.price.Units())
		e.writeNumber(int64(state.shopHash))
	}
}

func decodeList(text string) (*list, error) {
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(encoded) < crc32.Size {
		return nil, errMalformedList
	}

	decoder := listDecoder{remaining: encoded[:len(encoded)-crc32.Size]}
	checksum := binary.BigEndian.Uint32(encoded[len(decoder.remaining):])

	if checksum != crc32.ChecksumIEEE(decoder.remaining) || decoder.readNumber(encodingVersion) != encodingVersion {
		return nil, errMalformedList
	}

	l := &list{marketCode: decoder.readString(), viewedAt: decoder.readTime(time.Second)}
	for range decoder.readNumber(maxEntries) {
		l.entries = append(l.entries, decoder.readEntry())
	}

	if decoder.isMalformed || len(decoder.remaining) > 0 {
		return nil, errMalformedList
	}

	return l, nil
}

// listDecoder returns zero values for malformed fields.
type listDecoder struct {
	remaining   []byte
	isMalformed bool
}

func (d *listDecoder) readEntry() entry {
	var decoded entry
	decoded.ref.ProductNumber = uint32(d.readNumber(math.MaxUint32))
	decoded.ref.OfferNumber = int(d.readNumber(math.MaxUint16))
	decoded.ref.MatchID = d.readString()
	decoded.quantity = int(d.readNumber(basket.MaxQuantity))
	decoded.currency = model.ParseCurrency(d.readString())
	decoded.addedAt = d.readTime(day)
	decoded.addedPrice = d.readPrice()
	decoded.baseline = d.readSnapshot()
	decoded.latest = d.readSnapshot()

	return decoded
}

func (d *listDecoder) readNumber(limit int64) int64 {
	number, size := binary.Uvarint(d.remaining)
	if size <= 0 || number > uint64(limit) {
		d.isMalformed = true
		return 0
	}

	d.remaining = d.remaining[size:]

	return int64(number)
}

func (d *listDecoder) readString() string {
	length := int(d.readNumber(maxStringBytes))
	if length > len(d.remaining) {
		d.isMalformed = true
		return ""
	}

	text := string(d.remaining[:length])
	d.remaining = d.remaining[length:]

	return text
}

func (d *listDecoder) readTime(resolution time.Duration) time.Time {
	count := d.readNumber(math.MaxInt64 / int64(resolution))
	if count == 0 {
		return time.Time{}
	}

	return time.Unix(0, count*int64(resolution)).UTC()
}

// readPrice decodes 0 as unknown, since a buyable offer has a positive price.
func (d *listDecoder) readPrice() model.Amount {
	units := d.readNumber(math.MaxInt64)
	if units == 0 {
		return model.Amount{}
	}

	return model.AmountFromUnits(units)
}

func (d *listDecoder) readSnapshot() snapshot {
	state := snapshot{status: encodedStatuses[d.readNumber(int64(len(encodedStatuses)-1))]}
	if state.status == listing.ItemAvailable {
		state.price = d.readPrice()
		state.shopHash = uint16(d.readNumber(math.MaxUint16))
	}

	return state
}
