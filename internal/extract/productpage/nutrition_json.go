package productpage

import (
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// findEmbeddedNutrition returns the text of the main product's schema.org NutritionInformation, or else its JSON state.
func (e *extractor) findEmbeddedNutrition() (string, Source) {
	for _, item := range e.mainItems {
		information := item.FindItem("nutrition")
		if information == nil {
			continue
		}

		var table nutritionTableWriter
		for _, name := range []string{"servingSize", "calories", "fatContent", "carbohydrateContent", "proteinContent"} {
			table.writeField(name, information.Text(name))
		}

		if statement := table.getStatement(); statement != "" {
			return statement, Source(item.Syntax)
		}
	}

	search := nutritionSearch{extractor: e, lowerTitle: strings.ToLower(e.Title)}
	for _, state := range e.decodeAppStates(loadNutritionKeywords()["JSON anchor"]...) {
		search.walk("", state)
	}

	return search.table.getStatement(), SourceAppState
}

// nutritionSearch finds the objects that describe the page's own product, and writes their nutrition data to table.
type nutritionSearch struct {
	*extractor
	lowerTitle string
	table      nutritionTableWriter
}

// walk searches value, whose key is in lower case and empty for an element of an array.
func (s *nutritionSearch) walk(key string, value any) {
	if containsAnyKeyword(key, loadNutritionKeywords()["foreign JSON key"]) {
		return
	}

	switch value := value.(type) {
	case []any:
		for _, element := range value {
			s.walk("", element)
		}
	case map[string]any:
		// The nutrition data may be next to the product, and not inside it.
		product, _ := findJSONField(value, "product").(map[string]any)
		if s.isOwnProduct(key, value) || s.isOwnProduct("product", product) {
			s.collect(value)
			return
		}

		for _, childKey := range slices.Sorted(maps.Keys(value)) {
			s.walk(strings.ToLower(childKey), value[childKey])
		}
	}
}

// isOwnProduct compares the name of object with the title. The title may add a brand and a size to the name of the
// page's one "product", but not to that of an entry in a list.
func (s *nutritionSearch) isOwnProduct(key string, object map[string]any) bool {
	name := findProductName(object)

	return name != "" && (name == s.lowerTitle || key == "product" && strings.Contains(s.lowerTitle, name))
}

func findProductName(object map[string]any) string {
	name, _ := findJSONField(object, "productname", "displayname", "name", "title").(string)

	return strings.ToLower(model.SanitizeLine(name))
}

// collect writes the nutrition data in object, which belongs to the page's product. It enters no list, and no object
// with the name of another product.
func (s *nutritionSearch) collect(object map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		lowerKey := strings.ToLower(key)
		child, isObject := object[key].(map[string]any)

		switch {
		case containsAnyKeyword(lowerKey, loadNutritionKeywords()["foreign JSON key"]):
		case containsAnyKeyword(lowerKey, loadNutritionKeywords()["JSON key"]):
			s.table.writeValue("", object[key])
		case isObject && strings.Contains(s.lowerTitle, findProductName(child)):
			s.collect(child)
		}
	}
}

// findJSONField returns the first of lowerKeys that object has with a value, ignoring case, or nil.
func findJSONField(object map[string]any, lowerKeys ...string) any {
	for _, lowerKey := range lowerKeys {
		for key, value := range object {
			if value != nil && strings.EqualFold(key, lowerKey) {
				return value
			}
		}
	}

	return nil
}
