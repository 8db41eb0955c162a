package ucp

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

const maxRatingValue = 5

type product struct {
	ID          string      `json:"id"`
	Title       string      `json:"title"`
	Description description `json:"description"`
	URL         string      `json:"url"`
	Categories  []category  `json:"categories,omitempty"`
	PriceRange  struct {
		Min *price `json:"min"`
		Max *price `json:"max"`
	} `json:"price_range"`
	Media    []mediaLink      `json:"media,omitempty"`
	Rating   *rating          `json:"rating,omitempty"`
	Variants []*variant       `json:"variants"`
	Options  []productOption  `json:"options,omitempty"` // only in get_product
	Selected []selectedOption `json:"selected,omitzero"` // only in get_product
	Metadata struct {
		Page       string            `json:"page,omitempty"`
		Brand      string            `json:"brand,omitempty"`
		Nutrition  *model.Nutrition  `json:"nutrition,omitempty"`
		Attributes []model.Attribute `json:"attributes,omitempty"`
		OtherShops []*variant        `json:"other_shops,omitempty"`
	} `json:"metadata"`
}

type variant struct {
	ID           string       `json:"id"`
	Title        string       `json:"title"`
	Description  description  `json:"description"`
	URL          string       `json:"url"`
	SKU          string       `json:"sku,omitempty"`
	Barcodes     []barcode    `json:"barcodes,omitempty"`
	Price        *price       `json:"price"`
	ListPrice    *price       `json:"list_price,omitempty"`
	UnitPrice    *unitPrice   `json:"unit_price,omitempty"`
	Availability availability `json:"availability,omitzero"`
	Seller       struct {
		Name string `json:"name"`
	} `json:"seller"`
	Options  []selectedOption `json:"options,omitempty"`
	Inputs   []lookupInput    `json:"inputs,omitempty"`
	Metadata variantMetadata  `json:"metadata"`
}

type variantMetadata struct {
	Shop            string    `json:"shop"`
	Claimed         bool      `json:"claimed"`
	Affiliate       bool      `json:"affiliate"`
	SeenAt          time.Time `json:"seen_at"`
	Stale           bool      `json:"stale"`
	Shipping        *price    `json:"shipping,omitempty"`
	DiscountPercent int       `json:"real_discount_percent,omitempty"`
	PriorLow        *price    `json:"prior_low,omitempty"`

	Nutrition *model.Nutrition `json:"nutrition,omitempty"` // only if the product has a table for each flavor
}

type (
	description struct {
		Plain string `json:"plain"`
	}
	category struct {
		Value    string `json:"value"`
		Taxonomy string `json:"taxonomy,omitempty"`
	}
	price struct {
		Amount   int64          `json:"amount"`
		Currency model.Currency `json:"currency"`
	}
	unitPrice struct {
		price
		Measure   measure `json:"measure"`
		Reference measure `json:"reference"`
	}
	measure struct {
		Value       int64  `json:"value"`
		Scale       int    `json:"scale,omitempty"`
		Unit        string `json:"unit"`
		DisplayText string `json:"display_text"`
	}
	mediaLink struct {
		Type string `json:"type"`
		URL  string `json:"url"`
	}
	rating struct {
		Value    float64 `json:"value"`
		ScaleMax int     `json:"scale_max"`
		Count    *int    `json:"count,omitempty"`
	}
	barcode struct {
		Type  string `json:"type"`
		Value string `json:"value"`
	}
	availability struct {
		Available bool   `json:"available"`
		Status    string `json:"status"`
	}
	lookupInput struct {
		ID    string `json:"id"`
		Match string `json:"match"`
	}
)

// newPrice returns nil for a price that UCP cannot represent: an unknown amount or currency, or a fraction of a minor unit.
func newPrice(amount model.Amount, currency model.Currency) *price {
	minorUnits, isExact := amount.MinorUnits(currency)
	if !isExact || currency == "" {
		return nil
	}

	return &price{Amount: minorUnits, Currency: currency}
}

// uriTokenPattern matches an origin or a percent-encoded byte, which are preserved,
// or a single character that is invalid in a path or query.
var uriTokenPattern = regexp.MustCompile(`^https?://[^/?#]+|%[[:xdigit:]]{2}|[^\w.~:/?#@!$&'()*+,;=-]`)

// escapeURI percent-encodes the characters that browsers accept in a URL but RFC 3986, and thus UCP's schemas, do not.
func escapeURI(rawURL string) string {
	return uriTokenPattern.ReplaceAllStringFunc(rawURL, func(token string) string {
		if utf8.RuneCountInString(token) > 1 {
			return token
		}

		return url.PathEscape(token)
	})
}

// buildProduct returns the product of featured, with featured as its only variant.
// If featured has no representable price, it adds a message to the response and returns nil.
func (c *toolCall) buildProduct(featured *listing.Offer) *product {
	source := featured.Product

	variants := buildVariants([]*listing.Offer{featured})
	if len(variants) == 0 {
		content := fmt.Sprintf("%s is omitted because its price or currency is unknown: %s", source.Key(), featured.URL)
		c.addMessage("info", "price_unknown", content)

		return nil
	}

	result := &product{
		ID:          source.Key(),
		Title:       source.Title,
		Description: description{Plain: source.Snippet},
		URL:         escapeURI(featured.URL),
		Variants:    variants,
	}

	result.Metadata.Page = c.buildAbsoluteURL(featured.PagePath())
	result.Metadata.Brand = source.Brand
	result.Metadata.Nutrition = source.Nutrition
	result.PriceRange.Min, result.PriceRange.Max = computePriceRange(featured)

	for _, name := range source.Categories {
		result.Categories = append(result.Categories, category{Value: name})
	}

	for _, name := range source.ShopCategories {
		result.Categories = append(result.Categories, category{Value: name, Taxonomy: "merchant"})
	}

	if imageURL := c.buildAbsoluteURL(source.ImagePath); imageURL != "" {
		result.Media = []mediaLink{{Type: "image", URL: escapeURI(imageURL)}}
	}

	if source.Rating != nil {
		result.Rating = &rating{Value: source.Rating.Value, ScaleMax: maxRatingValue, Count: source.Rating.Count}
	}

	return result
}

// computePriceRange returns the price range of the product's offers in the currency of featured, which must have a price.
func computePriceRange(featured *listing.Offer) (minPrice, maxPrice *price) {
	var prices []*price
	for _, offer := range featured.Product.Offers {
		offerPrice := newPrice(offer.Price, offer.Currency)
		if offerPrice != nil && offer.Currency == featured.Currency {
			prices = append(prices, offerPrice)
		}
	}

	compareAmounts := func(a, b *price) int { return cmp.Compare(a.Amount, b.Amount) }
	return slices.MinFunc(prices, compareAmounts), slices.MaxFunc(prices, compareAmounts)
}

// appendProduct adds result and its disclosures to the response. It ignores nil.
func (c *toolCall) appendProduct(result *product) {
	if result == nil {
		return
	}

	c.addDisclosures(fmt.Sprintf("$.products[%d]", len(c.Products)), result.Variants)
	c.Products = append(c.Products, result)
}

// addDisclosures adds the warnings that an agent must display with the product at jsonPath.
func (c *toolCall) addDisclosures(jsonPath string, variants []*variant) {
	addWarning := func(code, content string) {
		c.Messages = append(c.Messages, message{Type: "warning", Code: code, Content: content, Path: jsonPath, Presentation: "disclosure"})
	}

	if slices.ContainsFunc(variants, func(v *variant) bool { return v.Metadata.Affiliate }) {
		addWarning("affiliate_link", c.siteView.Site.Title+" may earn a commission from a link to a shop.")
	}

	if slices.ContainsFunc(variants, func(v *variant) bool { return v.Metadata.Stale }) {
		addWarning("stale_price", "A price here was not seen lately, and may have changed.")
	}
}

// buildVariants converts offers to variants. It skips offers without a representable price.
func buildVariants(offers []*listing.Offer) []*variant {
	var variants []*variant
	for _, offer := range offers {
		offerPrice := newPrice(offer.Price, offer.Currency)
		if offerPrice == nil {
			continue
		}

		shop := offer.Product.Shop
		title := cmp.Or(offer.Name, offer.Product.Title)

		result := &variant{
			ID:           offer.Key(),
			Title:        title,
			Description:  description{Plain: title},
			URL:          escapeURI(offer.URL),
			SKU:          offer.SKU,
			Price:        offerPrice,
			ListPrice:    newPrice(offer.CompareAtPrice, offer.Currency),
			Availability: mapAvailability(offer),
			Options:      listOptions(offer),
			Metadata: variantMetadata{
				Nutrition:       offer.Facts.Nutrition,
				Shop:            shop.Name,
				Claimed:         shop.Claimed,
				Affiliate:       shop.Affiliate,
				SeenAt:          offer.SeenAt,
				Stale:           offer.Stale,
				Shipping:        newPrice(offer.Shipping, offer.Currency),
				DiscountPercent: offer.Discount,
				PriorLow:        newPrice(offer.PriorLow, offer.Currency),
			},
		}

		result.Seller.Name = shop.Title

		if offer.GTIN != "" {
			result.Barcodes = []barcode{{Type: "GTIN", Value: offer.GTIN}}
		}

		if offer.UnitPrice().IsKnown() {
			result.UnitPrice = computeUnitPrice(*offerPrice, *offer.Facts.Quantity)
		}

		variants = append(variants, result)
	}

	return variants
}

func mapAvailability(offer *listing.Offer) availability {
	switch {
	case offer.Backorder:
		return availability{Available: true, Status: "backorder"}
	case offer.Stock == model.InStock:
		return availability{Available: true, Status: "in_stock"}
	case offer.Stock == model.OutOfStock:
		return availability{Available: false, Status: "out_of_stock"}
	default:
		return availability{}
	}
}

// computeUnitPrice applies UCP's unit price formula, with the unit codes of UN/CEFACT Recommendation 20.
// It returns nil if the quantity or the result rounds to zero.
func computeUnitPrice(offerPrice price, quantity model.Quantity) *unitPrice {
	reference := measure{Value: 1, Unit: "C62", DisplayText: "item"}

	switch quantity.Unit {
	case model.UnitGram:
		reference = measure{Value: 1, Unit: "KGM", DisplayText: "kg"}
	case model.UnitMilliliter:
		reference = measure{Value: 1, Unit: "LTR", DisplayText: "l"}
	case model.UnitCount:
	}

	netContent := reference
	netContent.Value = int64(math.Round(quantity.Amount))

	if quantity.Unit != model.UnitCount {
		// The value is in milligrams or microliters, which are 10^-6 of the reference unit.
		netContent.Value = int64(math.Round(quantity.Amount * 1000))
		netContent.Scale = 6
	}

	if netContent.Value < 1 {
		return nil
	}

	amount := int64(math.Round(float64(offerPrice.Amount) * math.Pow10(netContent.Scale) / float64(netContent.Value)))
	if amount < 1 {
		return nil
	}

	return &unitPrice{price: price{Amount: amount, Currency: offerPrice.Currency}, Measure: netContent, Reference: reference}
}
