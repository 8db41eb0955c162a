package facts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// noneValue is the correction value which states that the product has no such fact.
	noneValue = "none"
	// nutritionValueLimit is the exclusive upper bound of each number in a nutrition correction.
	nutritionValueLimit = 10_000
	// maxServings is the maximum value of a servings correction.
	maxServings = 100_000
)

// ValidateCorrection returns an error if the field or the value of correction is invalid.
func ValidateCorrection(correction model.Correction) error {
	return applyCorrection(&model.Facts{}, &model.OfferFacts{}, correction)
}

// ParseCategoryNames returns the normalized names in the comma-separated value of a category correction.
func ParseCategoryNames(value string) []string {
	var names []string
	for name := range strings.SplitSeq(value, ",") {
		name = category.NormalizeName(name)
		if name != "" && name != noneValue {
			names = append(names, name)
		}
	}

	return names
}

// applyCorrections applies the corrections whose field is selected, in order.
// A correction of one variant must therefore follow the correction of all variants.
func applyCorrections(
	facts *model.Facts, listing *model.Listing, corrections []model.Correction, isSelected func(model.CorrectionField) bool,
) {
	for _, correction := range corrections {
		if !isSelected(correction.Field) {
			continue
		}

		for i := range listing.Offers {
			offer := &listing.Offers[i]
			if correction.VariantID == "" || correction.VariantID == offer.ID {
				_ = applyCorrection(facts, &facts.Offers[offer.Number], correction) // validated before it was stored
			}
		}
	}
}

// addParentCategories completes corrected categories with the parents that a collection has, as the classifier does.
func addParentCategories(facts *model.Facts, collections []Collection) {
	if facts.CategoriesSource != model.SourceCorrection {
		return
	}

	for _, name := range facts.Categories {
		for _, parent := range category.AddParents(name) {
			hasParent := func(collection Collection) bool { return slices.Contains(collection.Categories.Names(), parent) }
			if !slices.Contains(facts.Categories, parent) && slices.ContainsFunc(collections, hasParent) {
				facts.Categories = append(facts.Categories, parent)
			}
		}
	}
}

func applyCorrection(facts *model.Facts, offer *model.OfferFacts, correction model.Correction) error {
	value := correction.Value
	if strings.EqualFold(value, noneValue) {
		value = ""
	}

	var err error

	switch correction.Field {
	case model.QuantityField:
		if offer.QuantitySource != model.SourceCorrection {
			offer.ReplacedQuantity = offer.Quantity
		}

		offer.Quantity, err = parseQuantity(value)
		offer.QuantitySource = model.SourceCorrection
	case model.ServingsField:
		offer.Servings, err = parseServings(value)
		offer.ServingsSource = model.SourceCorrection
	case model.GTINField:
		offer.GTIN, err = parseGTIN(value)
		offer.GTINSource = model.SourceCorrection
	case model.NutritionField:
		facts.Nutrition, err = parseNutrition(value)
		facts.NutritionSource = model.SourceCorrection
	case model.NotGoodsField:
		facts.NotGoods, err = parseYesNo(correction.Field, value)
		facts.NotGoodsSource = model.SourceCorrection
	case model.HiddenField:
		facts.Hidden, err = parseYesNo(correction.Field, value)
	case model.CategoryField:
		facts.Categories = ParseCategoryNames(value)
		facts.CategoriesSource = model.SourceCorrection
	case model.BrandField:
		facts.Brand = value
		facts.BrandSource = model.SourceCorrection
	default:
		_, err = model.ParseCorrectionField(string(correction.Field))
	}

	return err
}

func parseQuantity(value string) (*model.Quantity, error) {
	if value == "" {
		return nil, nil
	}

	result := quantity.Parse(strings.ToLower(value), "")
	if !result.IsKnown() {
		return nil, fmt.Errorf(`%q is not a quantity: expected a value such as "250 g", "2 x 0.75 l", "60 pieces" or "none"`, value)
	}

	return &result.Quantity, nil
}

func parseServings(value string) (float64, error) {
	if value == "" {
		return 0, nil
	}

	servings, err := strconv.ParseFloat(value, 64)
	if err == nil && servings >= 1 && servings <= maxServings {
		return servings, nil
	}

	return 0, fmt.Errorf(`%q is not a number of servings: expected a number from 1 to %d, such as 30 or 16.5, or "none"`, value, maxServings)
}

func parseGTIN(value string) (string, error) {
	digits := strings.NewReplacer(" ", "", "-", "").Replace(value)
	if digits != "" && !model.IsValidGTIN(digits) {
		return "", fmt.Errorf("%q is not a GTIN: expected 8, 12, 13 or 14 digits with a valid check digit", value)
	}

	return digits, nil
}

func parseYesNo(field model.CorrectionField, value string) (bool, error) {
	switch strings.ToLower(value) {
	case "yes", "true":
		return true, nil
	case "no", "false":
		return false, nil
	}

	return false, fmt.Errorf(`%q is not a value of %s: expected "yes" or "no"`, value, field)
}

// parseNutrition parses space-separated pairs such as "protein=78,5 serving=30g".
func parseNutrition(value string) (*model.Nutrition, error) {
	if value == "" {
		return nil, nil
	}

	values := &model.Nutrition{}
	fieldsByName := map[string]**float64{
		"serving":      &values.ServingG,
		"protein":      &values.ProteinG,
		"fat":          &values.FatG,
		"carbohydrate": &values.CarbohydrateG,
		"energy":       &values.EnergyKcal,
	}

	for pair := range strings.FieldsSeq(strings.ToLower(value)) {
		name, text, _ := strings.Cut(pair, "=")
		name, _, _ = strings.Cut(name, "_") // also accept the JSON field names, such as protein_g
		field := fieldsByName[name]

		number, ok := ParseNutritionNumber(text)
		if field == nil || !ok || name == "serving" && number == 0 {
			return nil, fmt.Errorf("%q is not a nutrition value: expected any of protein=78 fat=5.5 carbohydrate=7 energy=390 "+
				"(per 100 g, in g and kcal) and serving=30", pair)
		}

		*field = &number
	}

	if !nutrition.IsPlausible(values) {
		return nil, fmt.Errorf("%q is not plausible for 100 g of any food", value)
	}

	return values, nil
}

// ParseNutritionNumber parses a number with a decimal point or comma, and ignores a trailing unit or comma.
func ParseNutritionNumber(text string) (float64, bool) {
	text = strings.TrimRight(text, ",gkcal")
	text = strings.Replace(text, ",", ".", 1)

	number, err := strconv.ParseFloat(text, 64)

	return number, err == nil && number >= 0 && number < nutritionValueLimit
}

// FormatNutrition returns nutrition as the value of a correction.
func FormatNutrition(nutrition *model.Nutrition) string {
	var pairs []string
	addPair := func(name string, value *float64) {
		if value != nil {
			pairs = append(pairs, name+"="+strconv.FormatFloat(*value, 'f', -1, 64))
		}
	}

	addPair("protein", nutrition.ProteinG)
	addPair("fat", nutrition.FatG)
	addPair("carbohydrate", nutrition.CarbohydrateG)
	addPair("energy", nutrition.EnergyKcal)
	addPair("serving", nutrition.ServingG)

	return strings.Join(pairs, " ")
}
