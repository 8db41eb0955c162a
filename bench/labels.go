package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
)

type productKey struct {
	Shop      string
	ProductID string
}

type offerKey struct {
	Shop      string `json:"shop"`
	VariantID string `json:"variant_id"`
}

type quantity struct {
	Amount float64 `json:"amount"`
	Unit   string  `json:"unit"`
}

// labelRow is a row of labels.jsonl. It labels a product's category, an offer's quantity, or its total protein.
type labelRow struct {
	offerKey
	ProductID    string          `json:"product_id"`
	Category     string          `json:"category"`
	Quantity     json.RawMessage `json:"quantity"` // an object, null, or "ambiguous"
	ProteinTotal float64         `json:"protein_total_g"`
}

// itemLabel is a row of matches.jsonl. Offers with the same ItemID are the same item.
type itemLabel struct {
	offerKey
	ItemID string `json:"canonical_id"`
}

// labelSet is the ground truth of the accuracy benchmark, without the labels marked "ambiguous".
type labelSet struct {
	categories    map[productKey]string  // "other" if no category applies
	quantities    map[offerKey]*quantity // nil if the offer states no quantity
	proteinTotals map[offerKey]float64   // in grams
	items         []itemLabel
}

func readLabels(directory string) (*labelSet, error) {
	rows, err := readJSONFile[labelRow](filepath.Join(directory, "labels.jsonl"))
	if err != nil {
		return nil, err
	}

	items, err := readJSONFile[itemLabel](filepath.Join(directory, "matches.jsonl"))
	if err != nil {
		return nil, err
	}

	labels := &labelSet{categories: map[productKey]string{}, quantities: map[offerKey]*quantity{}, items: items}
	labels.proteinTotals = map[offerKey]float64{}

	for _, row := range rows {
		if row.ProteinTotal > 0 {
			labels.proteinTotals[row.offerKey] = row.ProteinTotal
		}

		if row.Category != "" && row.Category != "ambiguous" {
			labels.categories[productKey{Shop: row.Shop, ProductID: row.ProductID}] = row.Category
		}

		if row.Quantity == nil || string(row.Quantity) == `"ambiguous"` {
			continue
		}

		var expected *quantity
		if err := json.Unmarshal(row.Quantity, &expected); err != nil {
			return nil, fmt.Errorf("decode the quantity label of %+v: %w", row.offerKey, err)
		}

		labels.quantities[row.offerKey] = expected
	}

	return labels, nil
}

// checkOffersExist returns an error if a labeled offer is missing, which would otherwise be scored as an empty result.
func (l *labelSet) checkOffersExist(offers map[offerKey]exportedOffer) error {
	var keys []offerKey
	for key := range l.quantities {
		keys = append(keys, key)
	}

	for _, item := range l.items {
		keys = append(keys, item.offerKey)
	}

	for _, key := range keys {
		if _, ok := offers[key]; !ok {
			return fmt.Errorf("the labeled offer %+v is missing from the export", key)
		}
	}

	return nil
}
