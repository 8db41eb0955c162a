package platform

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/model"
)

// MaxVariants is the maximum number of variants of a product. A product with more is malformed.
const MaxVariants = 10_000

// ErrTooManyVariants is the error of a product with more than MaxVariants variants.
var ErrTooManyVariants = fmt.Errorf("it has more than %d variants", MaxVariants)

// validateProduct checks the invariants that storage relies on.
func validateProduct(product *model.Product) error {
	switch {
	case product.Title == "":
		return errors.New("it has no title")
	case product.URL == "":
		return errors.New("it has no web address")
	case len(product.Variants) == 0:
		return errors.New("it has no variant")
	case len(product.Variants) > MaxVariants:
		return ErrTooManyVariants
	case slices.ContainsFunc(product.Variants, hasInvalidID):
		return errors.New("one of its variants has no usable id")
	default:
		return nil
	}
}

func hasInvalidID(variant model.Variant) bool { return !IsValidID(variant.ID) }

// normalizeProduct drops duplicate variants and the attributes beyond maxListLength.
func normalizeProduct(product *model.Product) {
	product.Variants = deduplicateVariants(product.Variants)
	product.Attributes = product.Attributes[:min(len(product.Attributes), maxListLength)]
}

func deduplicateVariants(variants []model.Variant) []model.Variant {
	if hasAscendingIDs(variants) {
		return variants
	}

	seenIDs := make(map[string]bool, len(variants))

	return slices.DeleteFunc(variants, func(variant model.Variant) bool {
		isDuplicate := seenIDs[variant.ID]
		seenIDs[variant.ID] = true

		return isDuplicate
	})
}

func hasAscendingIDs(variants []model.Variant) bool {
	for i := 1; i < len(variants); i++ {
		if variants[i-1].ID >= variants[i].ID {
			return false
		}
	}

	return true
}

// HashProduct returns a hash of all fields of product.
func HashProduct(product *model.Product) uint64 {
	encoded, _ := json.Marshal(product) // a product has no value that can fail to encode

	return xxh3.Hash(encoded)
}

// EstimateVariantBytes returns the approximate size of variants in memory.
func EstimateVariantBytes(variants []model.Variant) int {
	const variantOverheadBytes = 150

	byteCount := variantOverheadBytes * len(variants)
	for i := range variants {
		variant := &variants[i]
		byteCount += len(variant.ID) + len(variant.Name) + len(variant.Link) + len(variant.SKU) + len(variant.GTIN)
	}

	return byteCount
}
