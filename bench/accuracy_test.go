package main

import (
	"os"
	"path/filepath"
	"testing"
)

const testLabels = `{"shop": "a", "product_id": "1", "category": "creatine"}
{"shop": "a", "product_id": "2", "category": "other"}
{"shop": "a", "product_id": "3", "category": "ambiguous"}
{"shop": "a", "product_id": "4", "category": "tea"}
{"shop": "a", "variant_id": "1", "quantity": {"amount": 907.2, "unit": "g"}}
{"shop": "a", "variant_id": "2", "quantity": {"amount": 60, "unit": "count"}}
{"shop": "a", "variant_id": "3", "quantity": {"amount": 500, "unit": "g"}}
{"shop": "b", "variant_id": "1", "quantity": null}
{"shop": "b", "variant_id": "2", "quantity": "ambiguous"}
{"shop": "b", "variant_id": "3", "protein_total_g": 450}
`

const testMatches = `{"shop": "a", "variant_id": "1", "canonical_id": "x"}
{"shop": "b", "variant_id": "1", "canonical_id": "x"}
{"shop": "a", "variant_id": "2", "canonical_id": "y"}
{"shop": "b", "variant_id": "2", "canonical_id": "z"}
{"shop": "a", "variant_id": "3", "canonical_id": "w"}
{"shop": "b", "variant_id": "3", "canonical_id": "w"}
`

func TestAccuracyScoring(t *testing.T) {
	directory := t.TempDir()
	for name, content := range map[string]string{"labels.jsonl": testLabels, "matches.jsonl": testMatches} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	labels, err := readLabels(directory)
	if err != nil {
		t.Fatal(err)
	}

	offers := map[offerKey]exportedOffer{
		{"a", "1"}: {Quantity: &quantity{907, "g"}, MatchID: "first"},
		{"a", "2"}: {Quantity: &quantity{60, "g"}, MatchID: "second"},
		{"a", "3"}: {},
		{"b", "1"}: {Quantity: &quantity{5, "g"}, MatchID: "first"},
		{"b", "2"}: {Quantity: &quantity{5, "g"}, MatchID: "second"},
		{"b", "3"}: {Price: "30.00", ProteinPrice: "2.00"},
		{"c", "1"}: {MatchID: "first"}, // has no item ID
	}

	categories := map[productKey][]string{
		{"a", "1"}: {"creatine", "whey"},
		{"a", "2"}: {"tea"},
		{"a", "3"}: {"coffee"},
	}

	quantities := labels.scoreQuantities(offers)

	expectedQuantities := quantityScore{correct: 1, wrong: 1, missing: 1, absent: 1, spurious: 1}
	if quantities != expectedQuantities {
		t.Errorf("quantities: got %+v, expected %+v", quantities, expectedQuantities)
	}

	if proteins := labels.scoreProteinPrices(offers); proteins != (quantityScore{correct: 1}) {
		t.Errorf("protein prices: got %+v, expected 1 correct", proteins)
	}

	expected := confusionCounts{truePositives: 1, falsePositives: 1, falseNegatives: 1}
	for name, actual := range map[string]confusionCounts{
		"categories": labels.scoreCategories(categories),
		"pairs":      labels.scorePairs(offers),
	} {
		if actual != expected {
			t.Errorf("%s: got %+v, expected %+v", name, actual, expected)
		}
	}

	delete(offers, offerKey{"b", "3"})

	if labels.checkOffersExist(offers) == nil {
		t.Error("checkOffersExist: got nil, expected an error for a missing offer")
	}
}
