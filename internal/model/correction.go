package model

import (
	"fmt"
	"slices"
	"strings"
)

// CorrectionField names a derived fact that the operator can correct.
type CorrectionField string

// The values of CorrectionField are stored.
const (
	QuantityField  CorrectionField = "quantity"
	ServingsField  CorrectionField = "servings"
	GTINField      CorrectionField = "gtin"
	NutritionField CorrectionField = "nutrition"
	CategoryField  CorrectionField = "category"
	NotGoodsField  CorrectionField = "not-goods"
	BrandField     CorrectionField = "brand"
	HiddenField    CorrectionField = "hidden"
)

// CorrectionFields lists all values of CorrectionField.
var CorrectionFields = []CorrectionField{
	QuantityField, ServingsField, GTINField, BrandField, CategoryField, NutritionField, NotGoodsField, HiddenField,
}

// ParseCorrectionField parses a field name. It ignores case, and accepts underscores for hyphens.
func ParseCorrectionField(name string) (CorrectionField, error) {
	field := CorrectionField(strings.ReplaceAll(strings.ToLower(name), "_", "-"))

	if !slices.Contains(CorrectionFields, field) {
		return "", fmt.Errorf("field %q cannot be corrected: expected quantity, servings, gtin, nutrition, category, not-goods, hidden or brand", name)
	}

	return field, nil
}

// IsPerVariant reports whether each variant has its own value of the field.
func (f CorrectionField) IsPerVariant() bool {
	return f == QuantityField || f == ServingsField || f == GTINField
}

// Correction is the operator's override of one derived fact of a product.
type Correction struct {
	VariantID string // empty for the whole product
	Field     CorrectionField
	Value     string // as the operator entered it
}
