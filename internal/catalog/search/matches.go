package search

import "github.com/RoaringBitmap/roaring/v2"

// Matches is a set of products, with the variants of each that the query text selects.
type Matches struct {
	Products *roaring.Bitmap // product numbers

	variantsByProduct map[uint32]variantSet // has only the products that the text narrows
}

// ContainsOffer reports whether the product matches, and the query text selects the variant or no variant at all.
func (m Matches) ContainsOffer(productNumber uint32, variantID string) bool {
	return m.Products.Contains(productNumber) && m.variantsByProduct[productNumber].contains(variantID)
}
