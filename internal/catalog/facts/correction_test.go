package facts

import (
	"encoding/json"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func FuzzValidCorrectionIsSerializable(f *testing.F) {
	for _, seed := range []string{"2 x 250 g", "4006381333931", "yes", "protein_g=80, serving_g=30", "protein_g=NaN", "none"} {
		f.Add(seed)
	}

	fields := []model.CorrectionField{
		model.QuantityField, model.ServingsField, model.GTINField, model.NutritionField, model.CategoryField, model.NotGoodsField,
	}

	f.Fuzz(func(t *testing.T, value string) {
		for _, field := range fields {
			var facts model.Facts
			var offer model.OfferFacts

			if err := applyCorrection(&facts, &offer, model.Correction{Field: field, Value: value}); err != nil {
				continue
			}

			_, err := json.Marshal([]any{facts, offer})
			if err != nil || offer.Quantity != nil && offer.Quantity.Amount <= 0 {
				t.Errorf("%s %q: got %+v and %+v, JSON error %v", field, value, facts, offer, err)
			}
		}
	})
}
