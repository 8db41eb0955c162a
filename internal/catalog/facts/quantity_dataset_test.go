package facts_test

import (
	"bytes"
	"encoding/json"
	"math"
	"path"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// isSameQuantity reports whether got is within 1% of expected, or both are unknown.
func isSameQuantity(got, expected *model.Quantity) bool {
	if got == nil || expected == nil {
		return got == expected
	}

	return got.Unit == expected.Unit && math.Abs(got.Amount-expected.Amount) <= 0.01*expected.Amount
}

// deriveGroceryOffers returns the facts of each offer of the grocery shops, keyed by shop, slash and variant ID.
func deriveGroceryOffers(t *testing.T) map[string]model.OfferFacts {
	var deriver facts.Deriver
	factsByKey := map[string]model.OfferFacts{}

	for _, fileName := range shareddata.Glob(t, "groceries/*.json.gz") {
		var response struct {
			Products []struct {
				sampleProduct
				Vendor string
			}
		}

		if err := json.Unmarshal(shareddata.ReadFile(t, fileName), &response); err != nil {
			t.Fatalf("decode %s: %v", fileName, err)
		}

		shop := strings.TrimSuffix(path.Base(fileName), ".json.gz") + ".test"

		for _, product := range response.Products {
			listing := product.toListing()
			listing.Brand = product.Vendor

			for i, offer := range deriver.Derive(listing, nil, nil).Offers {
				factsByKey[shop+"/"+listing.Offers[i].ID] = offer
			}
		}
	}

	return factsByKey
}

func TestQuantityAndServingsAccuracyOnGroceries(t *testing.T) {
	factsByKey := deriveGroceryOffers(t)

	var statedCount, correctCount, incorrectCount int
	for line := range bytes.Lines(shareddata.ReadFile(t, "groceries/labels.jsonl")) {
		var label struct {
			Shop      string
			VariantID string `json:"variant_id"`
			Quantity  *model.Quantity
			Servings  float64
		}

		// Other lines label a category or a protein total, or say that the quantity is "ambiguous".
		if !bytes.Contains(line, []byte(`"quantity"`)) || json.Unmarshal(line, &label) != nil {
			continue
		}

		got := factsByKey[label.Shop+"/"+label.VariantID]
		if label.Quantity != nil {
			statedCount++
		}

		switch {
		case got.Servings != 0 && got.Servings != label.Servings, got.Quantity != nil && !isSameQuantity(got.Quantity, label.Quantity):
			incorrectCount++
			t.Logf("got %v and %g servings for %s", got.Quantity, got.Servings, line)
		case got.Quantity != nil:
			correctCount++
		}
	}

	t.Logf("%d of %d stated quantities correct, %d offers incorrect", correctCount, statedCount, incorrectCount)

	if statedCount == 0 || correctCount*100 < 92*statedCount || incorrectCount*100 > 2*statedCount {
		t.Error("expected at most 2% incorrect results and a recall of at least 92%")
	}
}

func TestQuantityAccuracyOnProductTraps(t *testing.T) {
	var totalCount, correctCount int
	for line := range bytes.Lines(shareddata.ReadFile(t, "product-traps.jsonl")) {
		var trap struct {
			Title, Vendor, Variant string
			BodyHTML               string `json:"body_html"`
			Expected               struct{ Quantity *model.Quantity }
		}

		if !bytes.Contains(line, []byte(`"quantity"`)) {
			continue
		}

		if err := json.Unmarshal(line, &trap); err != nil {
			t.Fatalf("decode %s: %v", line, err)
		}

		offer := model.Offer{Name: strings.TrimPrefix(trap.Variant, "Default Title"), Listed: true}
		listing := &model.Listing{Title: trap.Title, Brand: trap.Vendor, Description: trap.BodyHTML, Offers: []model.Offer{offer}}
		totalCount++

		if got := new(facts.Deriver).Derive(listing, nil, nil).Offers[0].Quantity; isSameQuantity(got, trap.Expected.Quantity) {
			correctCount++
		} else {
			t.Logf("got %v for %s", got, line)
		}
	}

	if totalCount == 0 || correctCount*100 < 95*totalCount {
		t.Errorf("got %d of %d correct, expected at least 95%%", correctCount, totalCount)
	}
}
