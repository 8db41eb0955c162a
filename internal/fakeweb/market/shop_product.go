package market

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// A shopProduct is a product in one shop, with its regular prices and the pattern by which they change.
type shopProduct struct {
	product      storefront.Product
	pricePattern pricePattern
	// dayOffset, from 0 to 6, prevents products with the same pricePattern from changing on the same days.
	dayOffset        int
	priceEndingCents int64
}

// populateProducts fills s.shopProducts, with IDs starting at firstID, and returns the handlers of their images.
func (s *Shop) populateProducts(dataset seedDataset, firstID int64) fakeweb.Pages {
	imageHandlers := fakeweb.Pages{}
	for _, brandKey := range slices.Sorted(maps.Keys(s.ProductCountByBrand)) {
		productCount := s.ProductCountByBrand[brandKey]
		for _, template := range dataset.productsByBrand[brandKey][:productCount] {
			id := firstID + int64(len(s.shopProducts))*idsPerProduct
			newProduct := s.newShopProduct(dataset, template, id)
			s.shopProducts = append(s.shopProducts, newProduct)

			imagePath := newProduct.product.Images[0]
			imageHandlers[imagePath] = newProductImageHandler(template)
		}
	}

	return imageHandlers
}

func (s *Shop) newShopProduct(dataset seedDataset, template productTemplate, id int64) shopProduct {
	handle := storefront.Slugify(template.Title)
	dayOffset := hashToRange(7, s.Host, handle)

	product := storefront.Product{
		ID:          id,
		Title:       template.Title,
		Handle:      handle,
		Description: dataset.renderTemplate("description", template),
		Brand:       template.brand.Name,
		Category:    template.Type.Category,
		Tags:        template.tags,
		Options:     template.Type.Options,
		Images:      []string{"/pictures/" + handle + ".jpg"},
	}

	if template.nutrition != nil {
		product.Description += dataset.renderTemplate("nutrition "+s.Country, template.nutrition)
	}

	// A gift card always sells at face value, and has no reviews.
	if template.Type.Packaging == "card" {
		product.Variants = buildVariants(template, id, 1)
		return shopProduct{product: product, pricePattern: constantPricePattern, dayOffset: dayOffset}
	}

	priceFactor := s.PriceFactor * float64(96+hashToRange(9, handle, s.Host)) / 100
	product.Variants = buildVariants(template, id, priceFactor)
	product.Rating = float64(39+hashToRange(11, s.Name, handle)) / 10
	product.ReviewCount = 3 + hashToRange(240, handle, s.Name)

	if title, isReworded := s.RewordedTitles[template.Title]; isReworded {
		product.Title = title

		for i := range product.Variants {
			product.Variants[i].GTIN = ""
			product.Variants[i].SKU = fmt.Sprintf("S%d", product.Variants[i].ID)
		}
	}

	patternIndex := (len(s.shopProducts) + hashToRange(len(pricePatterns), s.Host)) % len(pricePatterns)
	pattern := pricePatterns[patternIndex]

	if template.Title == s.MispricedTitle {
		pattern = shiftedDecimalPointPattern
	}

	return shopProduct{
		product:          product,
		pricePattern:     pattern,
		dayOffset:        dayOffset,
		priceEndingCents: s.PriceEndingCents,
	}
}

func buildVariants(template productTemplate, productID int64, priceFactor float64) []storefront.Variant {
	sizes := template.Type.Sizes
	choices := template.Type.Choices

	if len(sizes) == 0 {
		sizes = []sizeOption{{Factor: 1}}
	}

	if len(choices) == 0 {
		choices = []string{""}
	}

	var variants []storefront.Variant
	for _, size := range sizes {
		for _, choice := range choices {
			itemNumber := hashToRange(1_000_000_000, template.brand.Name, template.Title, size.Label, choice)
			variant := storefront.Variant{
				ID:            productID,
				Values:        []string{size.Label, choice}[:len(template.Type.Options)],
				SKU:           fmt.Sprintf("%s-%06d", strings.ToUpper(template.brand.Name[:3]), itemNumber%1_000_000),
				GTIN:          buildGTIN(itemNumber),
				Price:         int64(math.Round(template.price * size.Factor * priceFactor * 100)),
				ShippingGrams: int(400 * size.Factor),
			}

			if len(template.Type.Options) > 0 {
				variant.ID += int64(len(variants) + 1)
			}

			variants = append(variants, variant)
		}
	}

	return variants
}

// buildGTIN returns a GTIN-13 with the prefix 952, which GS1 reserves for demonstrations.
func buildGTIN(itemNumber int) string {
	digits := fmt.Sprintf("952%09d", itemNumber)
	sum := 0
	for i, digit := range digits {
		sum += int(digit-'0') * (1 + i%2*2)
	}

	checkDigit := (10 - sum%10) % 10
	return fmt.Sprint(digits, checkDigit)
}

func (p shopProduct) buildProduct(daysAgo int) storefront.Product {
	product := p.product
	product.Variants = make([]storefront.Variant, len(p.product.Variants))
	for i := range product.Variants {
		product.Variants[i] = p.buildVariant(i, daysAgo)
	}

	return product
}

func (p shopProduct) buildVariant(variantIndex, daysAgo int) storefront.Variant {
	variant := p.product.Variants[variantIndex]
	state := p.pricePattern(daysAgo, p.dayOffset)
	regularPrice := variant.Price
	variant.Price = p.computePrice(regularPrice, state.pricePercent)
	variant.SoldOut = state.soldOut

	if state.compareAtPercent > 0 {
		variant.CompareAtPrice = max(p.computePrice(regularPrice, state.compareAtPercent), variant.Price+100)
	}

	return variant
}

// computePrice returns percent of regularPrice, rounded to the nearest amount that ends in p.priceEndingCents.
func (p shopProduct) computePrice(regularPrice, percent int64) int64 {
	exactPrice := regularPrice * percent / 100
	wholeUnits := (exactPrice - p.priceEndingCents + 50) / 100

	return wholeUnits*100 + p.priceEndingCents
}
