package model

// The record types are groups of fields that several output formats share. An output type embeds each one at the
// position where its fields belong, because the order of JSON fields and of columns is documented.
// See also [FactsRecord].

// IdentityRecord identifies an offer in an export or an API response.
type IdentityRecord struct {
	Shop      string  `json:"shop" parquet:"shop,dict"`
	ProductID string  `json:"product_id" parquet:"product_id"`
	VariantID string  `json:"variant_id" parquet:"variant_id"`
	Title     string  `json:"title" parquet:"title"`
	Variant   *string `json:"variant" parquet:"variant"`
}

// IdentityRecord returns the record that identifies offer, which must be one of the listing's offers.
func (l *Listing) IdentityRecord(offer *Offer) IdentityRecord {
	return IdentityRecord{
		Shop:      l.Shop.Name,
		ProductID: l.ID,
		VariantID: offer.ID,
		Title:     l.Title,
		Variant:   NilIfZero(offer.Name),
	}
}

// PriceRecord is the published form of the prices in a [PriceState]. A nil field is unknown.
type PriceRecord struct {
	Price          *string `json:"price" parquet:"price"`
	CompareAtPrice *string `json:"was" parquet:"was" doc:"The shop's crossed-out price."`
	Currency       *string `json:"currency" parquet:"currency,dict"`
}

// PriceRecord returns the published form of the prices.
func (s *PriceState) PriceRecord() PriceRecord {
	return PriceRecord{
		Price:          s.Price.FormatNullable(s.Currency),
		CompareAtPrice: s.CompareAtPrice.FormatNullable(s.Currency),
		Currency:       NilIfZero(string(s.Currency)),
	}
}

// NilIfZero returns nil for the zero value and a pointer to value otherwise, so that JSON shows unknown as null.
func NilIfZero[Value comparable](value Value) *Value {
	var zero Value
	if value == zero {
		return nil
	}

	return &value
}
