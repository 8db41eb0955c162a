package match

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// minGTINLengthInSKU is the length from which a SKU is tested for being a GTIN.
const minGTINLengthInSKU = 12

// productRecord holds the fields of a shop's product that matching uses. The JSON names are a storage format.
type productRecord struct {
	Number       uint32    `json:"number,omitempty"`
	ShopID       int64     `json:"shop,omitempty"`
	Title        string    `json:"title,omitempty"`
	Brand        string    `json:"brand,omitempty"`          // the name in the brand registry
	DisplayBrand string    `json:"display_brand,omitempty"`  // the name that the public sees
	BrandInTitle string    `json:"brand_in_title,omitempty"` // the spelling to mask
	BrandRole    brandRole `json:"brand_role,omitempty"`
	MayBeFood    bool      `json:"may_be_food,omitempty"`
	OfferCount   int       `json:"offer_count,omitempty"`

	HasCompanyVendor bool `json:"company_vendor,omitempty"` // so the title may name the brand

	SplitID string `json:"split_id,omitempty"` // set if the operator split the product from its group

	// nameParser.parseProduct sets these fields.
	parser *nameParser
	brand  *parsedBrand
	title  *parsedName
	line   *productLine

	isBrandUnconfirmed bool // the evidence for the brand suffices for matching, but not for showing it
	isSoleSeller       bool // no other shop has sold the brand
	cachedKeys         []int64
}

// offerRecord holds the fields of a variant that matching uses. The JSON names are a storage format.
type offerRecord struct {
	Product       uint32          `json:"product,omitempty"`
	Number        int             `json:"offer,omitempty"`
	Name          string          `json:"name,omitempty"`
	SKU           string          `json:"sku,omitempty"`           // letters and digits only; empty unless it could be a manufacturer's number
	GTIN          string          `json:"gtin,omitempty"`          // 14 digits; empty unless it is valid and unique within the product
	IsGTINFromSKU bool            `json:"gtin_from_sku,omitempty"` // so it may not be a GTIN at all
	Facts         model.ItemFacts `json:"facts,omitzero"`          // only those that the offer states itself
	Servings      float64         `json:"servings,omitempty"`
	IsJoined      bool            `json:"joined,omitempty"` // the operator joined it with another offer

	IsQuantityCorrected bool            `json:"corrected,omitempty"`
	ReplacedQuantity    *model.Quantity `json:"replaced_quantity,omitempty"` // nil unless the correction differs from a stated one

	// The price when the product was last resolved. The fingerprint does not cover it.
	PriceUnits int64          `json:"price,omitempty"`
	Currency   model.Currency `json:"currency,omitempty"`

	product        *productRecord
	cachedFeatures *offerFeatures // computed on first use, because most offers have no candidate
}

func (o *offerRecord) getKey() catalogstore.OfferKey {
	return catalogstore.OfferKey{Product: o.Product, Offer: o.Number}
}

// setListingFields completes a record that has the title and the brand of listing.
func (p *productRecord) setListingFields(listing *model.Listing) {
	listedOffers := listOffersOfAllMarkets(listing)

	p.Number = listing.Number
	p.ShopID = listing.Shop.ID
	p.OfferCount = len(listedOffers)
	p.MayBeFood = mayBeFood(listedOffers)
}

// newOfferRecords returns the listed offers of listing, whose record is product.
func newOfferRecords(product *productRecord, listing *model.Listing) []*offerRecord {
	listedOffers := listOffersOfAllMarkets(listing)

	// One allocation holds all offer records.
	records := make([]offerRecord, len(listedOffers))
	offers := make([]*offerRecord, len(listedOffers))

	for i := range listedOffers {
		records[i] = newOfferRecord(product, listing, &listedOffers[i])
		offers[i] = &records[i]
	}

	clearDuplicateIdentifiers(offers, func(offer *offerRecord) *string { return &offer.GTIN })
	clearDuplicateIdentifiers(offers, func(offer *offerRecord) *string { return &offer.SKU })

	for _, offer := range offers {
		if offer.GTIN == "" || offer.IsGTINFromSKU {
			offer.Facts.GTIN = ""
		}
	}

	return offers
}

// mayBeFood reports whether one of offers has a net quantity, servings or a flavor.
func mayBeFood(offers []model.Offer) bool {
	for i := range offers {
		if facts := &offers[i].Facts; facts.Quantity != nil || selectOwnServings(&offers[i]) > 0 || facts.Attributes.Flavor != "" {
			return true
		}
	}

	return false
}

// listOffersOfAllMarkets returns each variant that a public market lists.
func listOffersOfAllMarkets(listing *model.Listing) []model.Offer {
	offers := slices.Clip(listing.ListedOffers())
	if listing.Markets == nil {
		return offers
	}

	isAdded := make(map[int]bool, len(offers))
	for i := range offers {
		isAdded[offers[i].Number] = true
	}

	for _, view := range listing.Markets {
		for _, offer := range view.ListedOffers() {
			if !isAdded[offer.Number] && view.Shop.IsPublic() {
				isAdded[offer.Number] = true
				offers = append(offers, offer)
			}
		}
	}

	return offers
}

func newOfferRecord(product *productRecord, listing *model.Listing, offer *model.Offer) offerRecord {
	record := offerRecord{
		Product:    product.Number,
		Number:     offer.Number,
		Name:       truncateName(offer.Name),
		SKU:        normalizeSKU(offer.SKU),
		Facts:      selectOwnFacts(listing, offer),
		Servings:   selectOwnServings(offer),
		PriceUnits: offer.Price.Units(),
		Currency:   offer.Currency,
		product:    product,
	}

	record.IsQuantityCorrected = offer.Facts.QuantitySource == model.SourceCorrection && offer.Facts.Quantity != nil
	if replaced := offer.Facts.ReplacedQuantity; record.IsQuantityCorrected && replaced != nil && *replaced != *offer.Facts.Quantity {
		record.ReplacedQuantity = replaced
	}

	record.GTIN = normalizeGTIN(record.Facts.GTIN)
	if record.GTIN == "" && len(record.SKU) >= minGTINLengthInSKU {
		record.GTIN = normalizeGTIN(record.SKU)
		record.IsGTINFromSKU = record.GTIN != ""
	}

	return record
}

// clearDuplicateIdentifiers clears each identifier that the shop entered for more than one variant.
func clearDuplicateIdentifiers(offers []*offerRecord, selectField func(*offerRecord) *string) {
	identifiers := make([]*string, 0, 32)
	for _, offer := range offers {
		identifier := selectField(offer)
		if *identifier != "" {
			identifiers = append(identifiers, identifier)
		}
	}

	slices.SortFunc(identifiers, func(a, b *string) int { return strings.Compare(*a, *b) })

	for len(identifiers) > 0 {
		runLength := 1
		for runLength < len(identifiers) && *identifiers[runLength] == *identifiers[0] {
			runLength++
		}

		if runLength > 1 {
			for _, duplicate := range identifiers[:runLength] {
				*duplicate = ""
			}
		}

		identifiers = identifiers[runLength:]
	}
}

// computeFingerprint covers Revision and the stored fields of the records, except for the price.
func computeFingerprint(product *productRecord, offers []*offerRecord) uint64 {
	input := append(make([]byte, 0, 1024), Revision, byte(product.BrandRole))
	input = appendNullTerminated(input, product.Title, product.Brand, product.DisplayBrand, product.BrandInTitle)

	for _, offer := range offers {
		input = binary.AppendUvarint(input, uint64(offer.Number))
		input = binary.AppendUvarint(input, math.Float64bits(offer.Servings))
		input = appendNullTerminated(input, offer.Name, offer.SKU, offer.GTIN, offer.Facts.GTIN)
		input = appendNullTerminated(input, offer.Facts.Categories...)

		input = appendQuantity(input, offer.Facts.Quantity)

		if offer.IsQuantityCorrected {
			input = appendQuantity(append(input, 0), offer.ReplacedQuantity)
		}

		for index, value := range listNutrients(offer.Facts.Nutrition) {
			if value != nil {
				input = binary.BigEndian.AppendUint64(append(input, byte(index)), math.Float64bits(*value))
			}
		}
	}

	return xxh3.Hash(input)
}

// appendQuantity appends nothing for nil.
func appendQuantity(dst []byte, quantity *model.Quantity) []byte {
	if quantity == nil {
		return dst
	}

	return binary.BigEndian.AppendUint64(append(dst, quantity.Unit...), math.Float64bits(quantity.Amount))
}

func appendNullTerminated(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(dst, text...)
		dst = append(dst, 0)
	}

	return dst
}
