package catalogstore

import (
	"database/sql"
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/fieldcodec"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

var errCorruptFacts = errors.New("a product's stored facts are corrupt; restore a backup")

// frequentTerms are stored by index, so the order must not change. Any other term is stored in full.
var frequentTerms = [...]string{
	"", "g", "ml", "count", "title", "variant", "title and variant", "attribute", "description", "page", "other shop",
}

// The bits that tell which optional fields follow.
const (
	hasQuantity = 1 << iota
	hasServings
	hasAttributes
)

// appendFacts appends the value of the column facts.facts, which is a stored format.
func appendFacts(buffer []byte, facts *model.Facts) (_ []byte, err error) {
	buffer = append(buffer, binaryFormatTag)
	buffer = fieldcodec.AppendString(buffer, facts.Snippet)
	buffer = fieldcodec.AppendString(buffer, facts.Brand)
	buffer = fieldcodec.AppendStrings(buffer, facts.Categories)
	buffer = fieldcodec.AppendInt(buffer, facts.TitleParts.SubjectLength)
	buffer = fieldcodec.AppendInt(buffer, facts.TitleParts.HeadNounLength)

	buffer = fieldcodec.AppendInt(buffer, len(facts.Offers))
	for i := range facts.Offers {
		if buffer, err = appendOfferFacts(buffer, &facts.Offers[i]); err != nil {
			return nil, err
		}
	}

	remainder := *facts
	remainder.Snippet = ""
	remainder.Brand = ""
	remainder.Categories = nil
	remainder.TitleParts.SubjectLength = 0
	remainder.TitleParts.HeadNounLength = 0
	remainder.Offers = nil

	return appendRemainder(buffer, &remainder)
}

func appendOfferFacts(buffer []byte, facts *model.OfferFacts) ([]byte, error) {
	remainder := *facts

	flags := db.EncodeBool(facts.Quantity != nil) * hasQuantity
	flags |= db.EncodeBool(facts.Servings != 0) * hasServings
	flags |= db.EncodeBool(facts.Attributes != model.DerivedAttributes{}) * hasAttributes
	buffer = fieldcodec.AppendInt(buffer, int(flags))

	if flags&hasQuantity != 0 {
		buffer = fieldcodec.AppendFloat(buffer, facts.Quantity.Amount)
		buffer = appendTerm(buffer, string(facts.Quantity.Unit))
		buffer = appendTerm(buffer, string(facts.QuantitySource))
		remainder.Quantity = nil
		remainder.QuantitySource = ""
	}

	if flags&hasServings != 0 {
		buffer = fieldcodec.AppendFloat(buffer, facts.Servings)
		buffer = appendTerm(buffer, string(facts.ServingsSource))
		remainder.Servings = 0
		remainder.ServingsSource = ""
	}

	if flags&hasAttributes != 0 {
		buffer = fieldcodec.AppendString(buffer, facts.Attributes.Flavor)
		buffer = fieldcodec.AppendString(buffer, facts.Attributes.Grind)
		remainder.Attributes.Flavor = ""
		remainder.Attributes.Grind = ""
	}

	return appendRemainder(buffer, &remainder)
}

func appendTerm(buffer []byte, term string) []byte {
	index := slices.Index(frequentTerms[:], term)

	buffer = fieldcodec.AppendInt(buffer, index)
	if index < 0 {
		buffer = fieldcodec.AppendString(buffer, term)
	}

	return buffer
}

func readTerm(decoder *fieldcodec.Decoder) string {
	index := decoder.ReadInt()

	switch {
	case index < 0:
		return decoder.ReadString()
	case index >= int64(len(frequentTerms)):
		decoder.MarkCorrupt()
		return ""
	default:
		return frequentTerms[index]
	}
}

func decodeFacts(encoded []byte, facts *model.Facts) error {
	if len(encoded) == 0 {
		return nil
	}

	if isJSONForm(encoded) {
		return db.DecodeJSON(encoded, facts)
	}

	decoder := fieldcodec.NewDecoder(encoded[1:])
	facts.Snippet = decoder.ReadString()
	facts.Brand = decoder.ReadString()
	facts.Categories = decoder.ReadStrings()
	facts.TitleParts.SubjectLength = int(decoder.ReadInt())
	facts.TitleParts.HeadNounLength = int(decoder.ReadInt())

	facts.Offers = decoder.ReadList[model.OfferFacts]()
	quantities := make([]model.Quantity, len(facts.Offers))

	for i := range facts.Offers {
		readOfferFacts(&decoder, &facts.Offers[i], &quantities[i])
	}

	readRemainder(&decoder, facts)

	if !decoder.IsComplete() {
		return errCorruptFacts
	}

	return nil
}

// readOfferFacts uses quantity as the memory of facts.Quantity.
func readOfferFacts(decoder *fieldcodec.Decoder, facts *model.OfferFacts, quantity *model.Quantity) {
	flags := decoder.ReadInt()

	if flags&hasQuantity != 0 {
		quantity.Amount = decoder.ReadFloat()
		quantity.Unit = model.Unit(readTerm(decoder))
		facts.Quantity = quantity
		facts.QuantitySource = model.FactSource(readTerm(decoder))
	}

	if flags&hasServings != 0 {
		facts.Servings = decoder.ReadFloat()
		facts.ServingsSource = model.FactSource(readTerm(decoder))
	}

	if flags&hasAttributes != 0 {
		facts.Attributes.Flavor = decoder.ReadString()
		facts.Attributes.Grind = decoder.ReadString()
	}

	readRemainder(decoder, facts)
}

func scanIntoFacts(target *model.Facts) sql.Scanner {
	return db.ColumnScannerFunc(func(column any) error {
		encoded, _ := column.([]byte)
		return decodeFacts(encoded, target)
	})
}
