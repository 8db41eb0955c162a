package facts_test

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// loadCategoryLabels returns the model-labeled category of each grocery product, keyed by "shop/product ID".
func loadCategoryLabels(t *testing.T) map[string]string {
	labels := map[string]string{}

	for line := range bytes.Lines(shareddata.ReadFile(t, "groceries/labels.jsonl")) {
		var row struct {
			Shop, Category string
			ProductID      string `json:"product_id"`
		}

		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatalf("decode label %s: %v", line, err)
		}

		if row.Category != "" && row.Category != "ambiguous" {
			labels[row.Shop+"/"+row.ProductID] = row.Category
		}
	}

	return labels
}

func TestCategoryAccuracyOnLabeledProducts(t *testing.T) {
	unlabeledNames := []string{"whey", "casein", "plant-protein", "decaf", "hydration", "carbohydrate-powder", "fat-burner"}
	collections := []facts.Collection{newPresetCollection(t, "supplements"), newPresetCollection(t, "coffee-and-tea")}
	labels := loadCategoryLabels(t)

	var deriver facts.Deriver
	var expectedCount, derivedCount, correctCount float64

	for _, fileName := range shareddata.Glob(t, "groceries/*.json.gz") {
		var response struct{ Products []sampleProduct }
		if err := json.Unmarshal(shareddata.ReadFile(t, fileName), &response); err != nil {
			t.Fatalf("decode %s: %v", fileName, err)
		}

		shop := strings.TrimSuffix(path.Base(fileName), ".json.gz") + ".test"

		for _, product := range response.Products {
			expected, isLabeled := labels[shop+"/"+product.ID.String()]
			if !isLabeled {
				continue
			}

			got := deriver.Derive(product.toListing(), collections, nil).Categories
			got = slices.DeleteFunc(got, func(name string) bool { return slices.Contains(unlabeledNames, name) })
			derivedCount += float64(len(got))

			if expected != "other" {
				expectedCount++
			}

			if slices.Contains(got, expected) {
				correctCount++
			}
		}
	}

	precision := correctCount / derivedCount
	recall := correctCount / expectedCount
	t.Logf("precision %.3f, recall %.3f", precision, recall)

	if correctCount == 0 || precision < 0.97 || recall < 0.90 {
		t.Error("expected a precision of at least 0.97 and a recall of at least 0.90")
	}
}
