package productpage

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// The keys of JSON nutrition data, in lower case.
var (
	rowLabelKeys = []string{"nutrient", "nutrientname", "name", "label", "title", "nutrienttype", "type", "key"}
	amountKeys   = []string{"value", "amount", "quantity"}
	unitKeys     = []string{"unit", "uom", "uomshorttext", "unitofmeasure", "measurementunit"}

	// ignoredKeyParts mark units, which are written with their amounts, and reference intakes.
	ignoredKeyParts = []string{"uom", "percent", "daily", "reference", "intake", "rda", "dvp", "typename", "order", "disclaimer"}
)

// maxRowFields limits the fields of an object that is read as a row.
const maxRowFields = 64

// nutrientByTagName translates the INFOODS tag names of GS1 product data.
var nutrientByTagName = map[string]string{"PRO-": "Protein", "FAT": "Fat", "CHOAVL": "Carbohydrate", "ENER-": "Energy"}

// nutritionTableWriter writes JSON nutrition data of any shape as text in the format of htmldoc.ExtractText,
// so that one parser reads visible and embedded tables.
type nutritionTableWriter struct {
	text strings.Builder
}

// getStatement returns the text, or "" if it names neither protein nor creatine.
func (w *nutritionTableWriter) getStatement() string {
	lowerText := strings.ToLower(w.text.String())
	if !containsAnyKeyword(lowerText, loadNutritionKeywords()["protein"]) && !containsAnyKeyword(lowerText, loadNutritionKeywords()["creatine"]) {
		return ""
	}

	return strings.TrimSpace(w.text.String())
}

func (w *nutritionTableWriter) writeLine(line string) {
	if line != "" && w.text.Len()+len(line) < maxNutritionTextBytes {
		w.text.WriteString(line + "\n")
	}
}

// writeField writes a value with the words of its key, as in "protein per 100 g: 80 g". A heading needs no key.
func (w *nutritionTableWriter) writeField(key, value string) {
	label := convertKeyToWords(key)

	switch {
	case value == "":
	case isHundredGrams(value) && !namesNutrient(label):
		w.writeLine("per 100 g")
	case label == "" || strings.Contains(label, "header") || strings.Contains(label, "heading") || label == "title":
		w.writeLine(value)
	case label != "subtitle":
		w.writeLine(label + ": " + value)
	}
}

func (w *nutritionTableWriter) writeValue(key string, value any) {
	if scalar := formatJSONScalar(value); scalar != "" {
		w.writeField(key, scalar)
		return
	}

	switch value := value.(type) {
	case []any:
		for _, element := range value {
			w.writeValue("", element)
		}
	case map[string]any:
		if row := formatNutrientRow(value); row != "" {
			w.writeLine(row)
			return
		}

		// A list of rows must not inherit the heading of the list before it.
		if hasJSONList(value) && w.text.Len() > 0 && key == "" {
			w.writeLine(model.NutritionSeparator)
		}

		// "per100g": {"protein": 80}
		if label := convertKeyToWords(key); strings.Contains(label, "100") || isServingKey(key) {
			w.writeLine(label)
		}

		for _, childKey := range sortNutritionKeys(value) {
			w.writeValue(childKey, value[childKey])
		}
	}
}

// formatNutrientRow returns the line for an object with a label and amounts, or "" for any other object.
func formatNutrientRow(object map[string]any) string {
	label := formatRowLabel(findJSONField(object, rowLabelKeys...))
	if label == "" {
		return ""
	}

	if hasJSONList(object) {
		return formatListRow(label, object)
	}

	cells, isNested := findJSONField(object, "values").(map[string]any)
	if !isNested {
		cells = object
	}

	if len(object)+len(cells) > maxRowFields {
		return ""
	}

	keys := sortNutritionKeys(cells)
	hasBasisKeys := slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(key, "100") })
	row := label

	for _, key := range keys {
		cell := formatJSONScalar(cells[key])
		if cell == "" || !isAmountKey(key) {
			continue
		}

		row += "\t" + appendUnit(cell, object)

		if hasBasisKeys && strings.Contains(key, "100") {
			row += " per 100 g"
		} else if hasBasisKeys && isServingKey(key) {
			row += " per serving"
		}
	}

	if row == label {
		return ""
	}

	return row
}

// formatListRow returns the line for an object whose "values" are the cells of a row, or "" if they are rows themselves.
func formatListRow(label string, object map[string]any) string {
	values, _ := findJSONField(object, "values").([]any)
	cells := []string{label}

	for _, value := range values {
		if _, isObject := value.(map[string]any); isObject {
			return ""
		}

		cells = append(cells, appendUnit(formatJSONScalar(value), object))
	}

	if len(values) == 0 {
		return ""
	}

	return strings.Join(cells, "\t")
}

func hasJSONList(object map[string]any) bool {
	for _, value := range object {
		if list, _ := value.([]any); len(list) > 0 {
			return true
		}
	}

	return false
}

func formatRowLabel(value any) string {
	if object, isObject := value.(map[string]any); isObject {
		value = findJSONField(object, "text", "name", "label", "code")
	}

	label, _ := value.(string)

	return cmp.Or(nutrientByTagName[label], htmldoc.StripTags(label))
}

// formatJSONScalar returns the text of a string, a number, or an object that is only an amount with its unit, or else "".
func formatJSONScalar(value any) string {
	switch value := value.(type) {
	case string:
		return htmldoc.StripTags(value)
	case json.Number:
		return value.String()
	case map[string]any:
		amount := findJSONField(value, amountKeys...)
		if _, isObject := amount.(map[string]any); amount != nil && !isObject && findJSONField(value, rowLabelKeys...) == nil {
			return appendUnit(formatJSONScalar(amount), value)
		}
	}

	return ""
}

// appendUnit appends the unit in object to an amount that has none.
func appendUnit(amount string, object map[string]any) string {
	unit, _ := findJSONField(object, unitKeys...).(string)
	if unit == "" || amount == "" || strings.ContainsFunc(amount, unicode.IsLetter) {
		return amount
	}

	return amount + " " + htmldoc.StripTags(unit)
}

// sortNutritionKeys returns the relevant keys of object. Decoding loses their order, so headings are put before the
// lists and objects that they describe, and a serving's column is put last in both headings and rows.
func sortNutritionKeys(object map[string]any) []string {
	getRank := func(key string) int {
		switch {
		case formatJSONScalar(object[key]) == "":
			return 4
		case strings.HasPrefix(strings.ToLower(key), "serving"):
			return 0
		case isHundredGrams(formatJSONScalar(object[key])) && !namesNutrient(strings.ToLower(key)):
			return 1
		case isServingKey(key):
			return 3
		}

		return 2
	}

	rankByKey := map[string]int{}

	for key := range object {
		if !containsAnyKeyword(strings.ToLower(key), ignoredKeyParts) {
			rankByKey[key] = getRank(key)
		}
	}

	return slices.SortedFunc(maps.Keys(rankByKey), func(a, b string) int { return cmp.Or(rankByKey[a]-rankByKey[b], cmp.Compare(a, b)) })
}

// isHundredGrams detects the value of a field that states the basis of its object, whatever its key.
func isHundredGrams(value string) bool {
	return strings.ReplaceAll(value, " ", "") == "100g"
}

// namesNutrient reports whether lowerKey is that of a nutrient, of which a pure product has 100 g.
func namesNutrient(lowerKey string) bool {
	return slices.ContainsFunc([]string{"protein", "creatine", "carbohydrate or fat"}, func(section string) bool {
		return containsAnyKeyword(lowerKey, loadNutritionKeywords()[section])
	})
}

func isServingKey(key string) bool {
	return containsAnyKeyword(strings.ToLower(key), []string{"serv", "portion"})
}

// isAmountKey excludes a row's identifiers, and the serving size that some rows repeat.
func isAmountKey(key string) bool {
	lowerKey := strings.ToLower(key)

	namesAmount := containsAnyKeyword(lowerKey, amountKeys) || strings.HasPrefix(lowerKey, "per") || strings.Contains(key, "100")

	return namesAmount && !strings.HasPrefix(lowerKey, "servings")
}

// convertKeyToWords converts "proteins_100g" into "proteins per 100 g", and "servingSize" into "serving size".
func convertKeyToWords(key string) string {
	var words strings.Builder

	previous := ' '

	for _, r := range key {
		if r == '_' || r == '-' {
			r = ' '
		}

		if unicode.IsLower(previous) && (unicode.IsUpper(r) || unicode.IsDigit(r)) {
			words.WriteByte(' ')
		}

		words.WriteRune(unicode.ToLower(r))
		previous = r
	}

	label := strings.NewReplacer("hundred grams", "100 g", "hundred g", "100 g", "hundred", "100 g").Replace(htmldoc.StripTags(words.String()))
	if !strings.Contains(label, "per ") {
		label = strings.NewReplacer(" 100g", " per 100 g", " serving", " per serving").Replace(label)
	}

	return label
}
