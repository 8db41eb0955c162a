package match

import (
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// ParseTestProduct parses a line of the form "vendor | title | variant | variant".
// A variant may end in "#SKU", "=GTIN" or both.
func ParseTestProduct(id, line string) model.Product {
	fields := strings.Split(line, "|")
	product := storetest.NewProduct(id, strings.TrimSpace(fields[1]), "10")
	product.Brand = strings.TrimSpace(fields[0])

	variantFields := fields[2:]
	if len(variantFields) == 0 {
		variantFields = []string{""}
	}

	variant := product.Variants[0]
	product.Variants = nil

	for i, field := range variantFields {
		nameAndSKU, gtin, _ := strings.Cut(strings.TrimSpace(field), "=")
		name, sku, _ := strings.Cut(nameAndSKU, "#")

		variant.ID = strconv.Itoa(i)
		variant.Name = strings.TrimSpace(name)
		variant.SKU = sku
		variant.GTIN = gtin
		product.Variants = append(product.Variants, variant)
	}

	return product
}

// SetBatchLimits makes a small catalog take the path of a large one.
func (m *Matcher) SetBatchLimits(offerCount int, unsortedProductCount uint64) {
	m.limits = batchLimits{offerCount: offerCount, unsortedProductCount: unsortedProductCount}
}
