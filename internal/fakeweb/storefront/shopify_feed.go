package storefront

import (
	"strings"
	"time"
)

// The feed types declare Shopify's fields in Shopify's order.

type shopifyProduct struct {
	ID          int64            `json:"id"`
	Title       string           `json:"title"`
	Handle      string           `json:"handle"`
	BodyHTML    *string          `json:"body_html"`
	PublishedAt string           `json:"published_at"`
	CreatedAt   string           `json:"created_at"`
	UpdatedAt   string           `json:"updated_at"`
	Vendor      string           `json:"vendor"`
	ProductType string           `json:"product_type"`
	Tags        []string         `json:"tags"`
	Variants    []shopifyVariant `json:"variants"`
	Images      []shopifyImage   `json:"images"`
	Options     []shopifyOption  `json:"options"`
}

type shopifyVariant struct {
	ID               int64         `json:"id"`
	Title            string        `json:"title"`
	Option1          *string       `json:"option1"`
	Option2          *string       `json:"option2"`
	Option3          *string       `json:"option3"`
	SKU              *string       `json:"sku"`
	RequiresShipping bool          `json:"requires_shipping"`
	Taxable          bool          `json:"taxable"`
	FeaturedImage    *shopifyImage `json:"featured_image"`
	Available        bool          `json:"available"`
	Price            string        `json:"price"`
	PriceCurrency    string        `json:"price_currency,omitempty"` // not in the feed
	Grams            int           `json:"grams"`
	CompareAtPrice   *string       `json:"compare_at_price"`
	Position         int           `json:"position"`
	ProductID        int64         `json:"product_id"`
	CreatedAt        string        `json:"created_at"`
	UpdatedAt        string        `json:"updated_at"`
}

type shopifyImage struct {
	ID         int64   `json:"id"`
	CreatedAt  string  `json:"created_at"`
	Position   int     `json:"position"`
	UpdatedAt  string  `json:"updated_at"`
	ProductID  int64   `json:"product_id"`
	VariantIDs []int64 `json:"variant_ids"`
	Src        string  `json:"src"`
	Width      int     `json:"width"`
	Height     int     `json:"height"`
}

type shopifyOption struct {
	Name     string   `json:"name"`
	Position int      `json:"position"`
	Values   []string `json:"values"`
}

func newShopifyProduct(product Product, origin, timestamp string) shopifyProduct {
	if len(product.Options) == 0 {
		defaultVariant := product.Variants[0]
		defaultVariant.Values = []string{"Default Title"}
		product.Options = []string{"Title"}
		product.Variants = []Variant{defaultVariant}
	}

	createdAt := deriveCreationTime(product.ID)
	entry := shopifyProduct{
		ID:          product.ID,
		Title:       product.Title,
		Handle:      product.Handle,
		BodyHTML:    nullIfEmpty(product.Description),
		PublishedAt: createdAt,
		CreatedAt:   createdAt,
		UpdatedAt:   timestamp,
		Vendor:      product.Brand,
		ProductType: product.Category,
		Tags:        append([]string{}, product.Tags...),
		Images:      []shopifyImage{},
	}

	for _, variant := range product.Variants {
		entry.addVariant(variant)
	}

	for i, link := range product.Images {
		id := product.ID*5 + int64(i)
		entry.Images = append(entry.Images, shopifyImage{
			ID:         id,
			CreatedAt:  deriveCreationTime(id),
			Position:   i + 1,
			UpdatedAt:  deriveCreationTime(id + 2),
			ProductID:  product.ID,
			VariantIDs: []int64{},
			Src:        resolveURL(origin, link),
			Width:      2000,
			Height:     2000,
		})
	}

	for i, name := range product.Options {
		entry.Options = append(entry.Options, shopifyOption{Name: name, Position: i + 1, Values: product.listOptionValues(i)})
	}

	return entry
}

func (p *shopifyProduct) addVariant(variant Variant) {
	var values [3]string
	copy(values[:], variant.Values)

	entry := shopifyVariant{
		ID:               variant.ID,
		Title:            strings.Join(variant.Values, " / "),
		SKU:              nullIfEmpty(variant.SKU),
		Option1:          nullIfEmpty(values[0]),
		Option2:          nullIfEmpty(values[1]),
		Option3:          nullIfEmpty(values[2]),
		RequiresShipping: true,
		Taxable:          true,
		Available:        !variant.SoldOut,
		Price:            formatDecimal(variant.Price),
		Grams:            variant.ShippingGrams,
		Position:         len(p.Variants) + 1,
		ProductID:        p.ID,
		CreatedAt:        p.CreatedAt,
		UpdatedAt:        p.UpdatedAt,
	}

	if variant.CompareAtPrice != 0 {
		entry.CompareAtPrice = new(formatDecimal(variant.CompareAtPrice))
	}

	p.Variants = append(p.Variants, entry)
}

// deriveCreationTime maps id to a deterministic timestamp in 2023 or 2024.
func deriveCreationTime(id int64) string {
	const (
		startOf2023Unix = 1_672_531_200
		twoYearsSeconds = 2 * 365 * 24 * 3600
	)

	return time.Unix(startOf2023Unix+id%twoYearsSeconds, 0).UTC().Format(shopifyTimeLayout)
}

func nullIfEmpty(text string) *string {
	if text == "" {
		return nil
	}

	return &text
}
