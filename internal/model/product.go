package model

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// Stock is the availability of an offer.
type Stock uint8

// The values of Stock are stored, so they must not change.
const (
	StockUnknown Stock = iota
	InStock
	OutOfStock
)

// String returns "in", "out" or "unknown".
func (s Stock) String() string {
	switch s {
	case InStock:
		return "in"
	case OutOfStock:
		return "out"
	default:
		return "unknown"
	}
}

// ConvertStockFlag converts a platform's availability flag to a stock state. A nil flag is unknown.
func ConvertStockFlag(isAvailable *bool) Stock {
	switch {
	case isAvailable == nil:
		return StockUnknown
	case *isAvailable:
		return InStock
	default:
		return OutOfStock
	}
}

// PriceState holds the fields that the price history tracks. A change to any of them starts a new price interval.
type PriceState struct {
	Price          Amount
	CompareAtPrice Amount `json:"Was"` // the crossed-out price; known only if it is above Price
	Currency       Currency
	Stock          Stock
}

// NewPriceState returns a PriceState. It keeps compareAtPrice only if it is above price, because shops also send
// zero, equal and lower values.
func NewPriceState(price, compareAtPrice Amount, currency Currency, stock Stock) PriceState {
	if !compareAtPrice.IsGreaterThan(price) {
		compareAtPrice = Amount{}
	}

	return PriceState{Price: price, CompareAtPrice: compareAtPrice, Currency: currency, Stock: stock}
}

// OptionSeparator separates the option values in the name of a variant.
const OptionSeparator = " / "

// Variant is one purchasable version of a product, as the shop describes it.
type Variant struct {
	ID   string // assigned by the platform; the product's ID if the product has no variants
	Name string // the option values joined by OptionSeparator; empty without options
	Link string // an absolute URL, a query such as "?variant=7" to append to the product's URL, or empty
	SKU  string
	GTIN string
	PriceState
	Backorder bool // can be ordered but ships later; Stock is then InStock

	// ShippingCost is what the shop states for this variant alone in its market, in Currency. It has no history.
	ShippingCost Amount

	// SubscriptionPrice and MinQuantity are those of the product list. See [Offer.ResolveTerms].
	SubscriptionPrice Amount
	MinQuantity       int
}

// Product is one product as the shop describes it. All fields except Description are plain text.
type Product struct {
	ID          string // assigned by the platform
	Title       string
	URL         string
	Description string // HTML; stored in full, so that an improved parser needs no new crawl
	Details
	Variants []Variant
}

// Details are a product's secondary fields. The JSON names are a storage format.
type Details struct {
	Brand      string      `json:"brand,omitempty"`
	Categories []string    `json:"categories,omitempty"`
	Tags       []string    `json:"tags,omitempty"`
	Options    []string    `json:"options,omitempty"` // the names of the variant dimensions, such as Size and Grind
	Attributes []Attribute `json:"attributes,omitempty"`
	Images     []string    `json:"images,omitempty"` // URLs at the shop, the main image first
	Rating     *Rating     `json:"rating,omitempty"`

	NotPurchasable bool `json:"not_purchasable,omitempty"` // the shop shows a price, but takes no order

	// HasPriceRange is set if the only variant with a price stands for several, and has the lowest of their prices.
	HasPriceRange bool `json:"price_range,omitzero"`
}

// Attribute is a named property, such as Origin: Ethiopia.
type Attribute struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// SplitVariantName pairs the values in a variant's name with optionNames. If their numbers differ, as when a value
// contains the separator, the whole name is the value of one option.
func SplitVariantName(name string, optionNames []string) []Attribute {
	if name == "" {
		return nil
	}

	if strings.Count(name, OptionSeparator)+1 != len(optionNames) {
		return []Attribute{{Name: cmp.Or(strings.Join(optionNames, OptionSeparator), "Variant"), Value: name}}
	}

	options := make([]Attribute, 0, len(optionNames))
	for value := range strings.SplitSeq(name, OptionSeparator) {
		options = append(options, Attribute{Name: optionNames[len(options)], Value: value})
	}

	return options
}

// Rating is the shop's own average rating out of 5, and the number of ratings.
type Rating struct {
	Value float64 `json:"value" parquet:"value"`
	Count *int    `json:"count" parquet:"count"`
}

// ParseRating converts an average on a scale of maxValue to a scale of 5, with two decimals.
// It returns nil for an average of 0, which platforms report for unrated products.
func ParseRating(averageText string, maxValue float64, countText string) *Rating {
	const targetScale = 5

	average, err := strconv.ParseFloat(averageText, 64)
	isInRange := average > 0 && average <= maxValue // false for NaN

	if err != nil || !isInRange {
		return nil
	}

	rating := &Rating{Value: math.Round(average/maxValue*targetScale*100) / 100}

	count, err := strconv.Atoi(countText)
	if err == nil && count > 0 {
		rating.Count = &count
	}

	return rating
}

// BuildVariantURL resolves a Variant.Link against the product's URL.
func BuildVariantURL(productURL, link string) string {
	if link == "" || link[0] == '?' || link[0] == '&' {
		return productURL + link
	}

	return link
}

// ShopInfo is the metadata that a shop publishes about itself.
type ShopInfo struct {
	Title       string
	Description string
	Language    string // BCP 47
	Currency    Currency
	Country     string // ISO 3166-1 alpha-2 code of the crawled market
}

// FindCurrency returns the first known currency of variants, or "".
func FindCurrency(variants []Variant) Currency {
	for i := range variants {
		if variants[i].Currency != "" {
			return variants[i].Currency
		}
	}

	return ""
}
