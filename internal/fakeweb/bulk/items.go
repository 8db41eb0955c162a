package bulk

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const (
	medianPriceCents = 3000
	minPriceCents    = 200
)

// optionKinds replace the options of a shape, whose real values would not suit another title.
var optionKinds = []struct {
	name   string
	values []string
}{
	{"Color", strings.Fields("White Black Gray Brown Blue Green Red Beige Silver Gold Yellow Orange Pink Purple Navy Ivory")},
	{"Size", strings.Fields("XXS XS S M L XL 2XL 3XL 4XL 5XL 6XL 7XL 8XL 9XL")},
	{"Pack", strings.Fields("1-Pack 2-Pack 3-Pack 4-Pack 6-Pack 8-Pack 10-Pack 12-Pack 24-Pack")},
}

// item is what all shops that sell it have in common.
type item struct {
	shape
	number, titleIndex     int
	title, brand, category string
	options                []string
	variants               []storefront.Variant // with Values and the list Price
}

// generateItem uses each title once as it is. Further items have the same titles under invented brands.
func (c *Corpus) generateItem(number int) item {
	random := newRandom(uint64(number), 0, itemStream)
	titleIndex := c.titleOrder[number%len(c.titles)]
	original := c.titles[titleIndex]

	result := item{
		shape:      pickElement(random, c.shapes),
		number:     number,
		titleIndex: titleIndex,
		title:      original.text,
		brand:      original.brand,
		category:   original.category,
	}

	if generation := number / len(c.titles); generation > 0 {
		result.brand = GenerateName(uint64(generation)<<32 | hashText(original.brand))
		result.title = rebrandTitle(random, original, result.brand)
	}

	if original.source != nil {
		result.options = original.source.Options
		result.variants = append(result.variants, original.source.Variants...)
	} else {
		result.generateVariants(random)
	}

	basePrice := max(minPriceCents, medianPriceCents*math.Exp(random.NormFloat64()))
	for i := range result.variants {
		result.variants[i].Price = int64(basePrice * (1 + float64(i%3)/4))
	}

	return result
}

func hashText(text string) uint64 {
	return uint64(crc32.ChecksumIEEE([]byte(text)))
}

// generateVariants gives the item as many options, values and variants as its shape has.
func (it *item) generateVariants(random *rand.Rand) {
	it.variants = make([]storefront.Variant, it.variantCount)
	if it.variantCount == 1 {
		return
	}

	firstKindIndex := random.IntN(2)
	stride := 1

	for optionIndex, size := range it.optionSizes {
		kind := optionKinds[(firstKindIndex+optionIndex)%len(optionKinds)]
		it.options = append(it.options, kind.name)

		for i := range it.variants {
			valueIndex := i / stride % size

			value := kind.values[valueIndex%len(kind.values)]
			if valueIndex >= len(kind.values) {
				value += " " + strconv.Itoa(valueIndex)
			}

			it.variants[i].Values = append(it.variants[i].Values, value)
		}

		stride *= size
	}
}
