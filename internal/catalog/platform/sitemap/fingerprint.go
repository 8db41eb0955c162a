package sitemap

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/productpage"
	"github.com/shopwren/shopwren/internal/model"
)

// hashedProduct is the input of a fingerprint. Fingerprints are stored, so its JSON encoding must not change
// when a field of the model is renamed.
type hashedProduct struct {
	ID          string
	Title       string
	URL         string
	Description string
	model.Details
	Variants []hashedVariant
}

type hashedVariant struct {
	ID             string
	Name           string
	Link           string
	SKU            string
	GTIN           string
	Price          model.Amount
	CompareAtPrice model.Amount `json:"Was"`
	Currency       model.Currency
	Stock          model.Stock
	Backorder      bool
}

// computeFingerprint hashes the extracted data and not the body, which has a new token or timestamp in every response.
func computeFingerprint(product model.Product, extraction *productpage.Extraction) (uint64, error) {
	hashed := hashedProduct{
		ID:          product.ID,
		Title:       product.Title,
		URL:         product.URL,
		Description: product.Description,
		Details:     product.Details,
	}

	for _, variant := range product.Variants {
		hashed.Variants = append(hashed.Variants, hashedVariant{
			ID:             variant.ID,
			Name:           variant.Name,
			Link:           variant.Link,
			SKU:            variant.SKU,
			GTIN:           variant.GTIN,
			Price:          variant.Price,
			CompareAtPrice: variant.CompareAtPrice,
			Currency:       variant.Currency,
			Stock:          variant.Stock,
			Backorder:      variant.Backorder,
		})
	}

	values := []any{hashed, extraction.NutritionText, extraction.LabelImages}
	if slices.ContainsFunc(extraction.Terms, func(terms productpage.VariantTerms) bool { return !terms.IsEmpty() }) {
		values = append(values, extraction.Terms)
	}

	hash := fnv.New64a()
	if err := json.NewEncoder(hash).Encode(values); err != nil {
		return 0, fmt.Errorf("compute fingerprint of %s: %w", product.URL, err)
	}

	return hash.Sum64(), nil
}
