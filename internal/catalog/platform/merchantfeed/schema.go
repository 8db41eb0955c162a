package merchantfeed

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/model"
)

// Mapping is the operator's description of a shop's feed. Its zero value reads Awin's and Google's columns.
type Mapping struct {
	// Columns maps field names, which are mostly Google's attribute names, to the feed's column names.
	Columns map[string]string `toml:"feed_columns"`
	// Currency applies to prices for which the feed names none.
	Currency string `toml:"feed_currency"`
}

var requiredSettings = []string{"title", "link", "price"}

// fieldsBySetting contains the keys of Mapping.Columns.
var fieldsBySetting = func() map[string]itemField {
	fields := maps.Clone(fieldsByName)
	fields["currency"] = fieldCurrency
	fields["compare_at_price"] = fieldCompareAtPrice
	delete(fields, "item_group_id") // the link identifies the product

	return fields
}()

// Validate returns an error that names the first invalid setting.
func (m Mapping) Validate() error {
	if m.Currency != "" && model.ParseCurrency(m.Currency) == "" {
		return fmt.Errorf("feed_currency: invalid currency %q, expected a code such as EUR", m.Currency)
	}

	for _, setting := range slices.Sorted(maps.Keys(m.Columns)) {
		if _, found := fieldsBySetting[setting]; !found {
			return fmt.Errorf("feed_columns.%s: unknown field, expected one of %s",
				setting, strings.Join(slices.Sorted(maps.Keys(fieldsBySetting)), ", "))
		}

		if normalizeColumnName(m.Columns[setting]) == "" {
			return fmt.Errorf("feed_columns.%s: invalid column name %q", setting, m.Columns[setting])
		}
	}

	for _, setting := range requiredSettings {
		if _, found := m.Columns[setting]; !found && m.Columns != nil {
			return fmt.Errorf("feed_columns.%s is missing; a mapping needs %s", setting, strings.Join(requiredSettings, ", "))
		}
	}

	return nil
}

func (m Mapping) formatColumns() string {
	return strings.Join(slices.Sorted(maps.Values(m.Columns)), ", ")
}

// schema names the columns of one kind of table.
type schema struct {
	columns   []schemaColumn // of several columns for one field, the first that has a value applies
	isNetwork bool           // a product is identified by its link
}

type schemaColumn struct {
	name    string // normalized
	label   string // for error messages
	field   itemField
	setting string // the key in Mapping.Columns, which makes the column required
}

func (s *schema) addColumns(field itemField, labels ...string) {
	for _, label := range labels {
		s.columns = append(s.columns, schemaColumn{name: normalizeColumnName(label), label: label, field: field})
	}
}

var googleSchema = func() *schema {
	result := &schema{}

	for _, name := range slices.Sorted(maps.Keys(fieldsByName)) {
		result.addColumns(fieldsByName[name], name)
	}

	for _, alias := range slices.Sorted(maps.Keys(namesByAlias)) {
		result.addColumns(fieldsByName[namesByAlias[alias]], alias)
	}

	result.addColumns(fieldCurrency, "currency")

	return result
}()

// awinSchema omits the images on the network's hosts, whose URLs contain a key.
var awinSchema = func() *schema {
	result := &schema{isNetwork: true}

	result.addColumns(fieldID, "merchant_product_id", "aw_product_id")
	result.addColumns(fieldTitle, "product_name")
	result.addColumns(fieldDescription, "description", "product_short_description")
	result.addColumns(fieldLink, "merchant_deep_link")
	result.addColumns(fieldTrackingLink, "aw_deep_link")
	result.addColumns(fieldImage, "merchant_image_url", "large_image")
	result.addColumns(fieldAdditionalImages, "alternate_image", "alternate_image_two", "alternate_image_three", "alternate_image_four")
	result.addColumns(fieldRegularPrice, "search_price")
	result.addColumns(fieldCompareAtPrice, "product_price_old", "rrp_price")
	result.addColumns(fieldCurrency, "currency")
	result.addColumns(fieldAvailability, "in_stock", "stock_status", "stock_quantity")
	result.addColumns(fieldIsForSale, "is_for_sale")
	result.addColumns(fieldIsPreorder, "pre_order")
	result.addColumns(fieldShipping, "delivery_cost")
	result.addColumns(fieldSubscriptionCost, "Telcos:month_cost")
	result.addColumns(fieldGTIN, "ean", "product_GTIN", "upc", "isbn")
	result.addColumns(fieldBrand, "brand_name")
	result.addColumns(fieldProductType, "merchant_product_category_path", "merchant_category", "category_name")
	result.addColumns(fieldColor, "colour") // as Awin spells it
	result.addColumns(fieldSize, "Fashion:size", "size")
	result.addColumns(fieldMaterial, "Fashion:material")
	result.addColumns(fieldPattern, "Fashion:pattern")
	result.addColumns(fieldCondition, "condition")
	result.addColumns(fieldMPN, "mpn")

	return result
}()

// selectSchema returns the schema whose header row is, or nil.
func selectSchema(row tabular.Row, mapping Mapping) *schema {
	names := normalizeHeader(row)
	hasColumn := func(label string) bool { return slices.Contains(names, normalizeColumnName(label)) }

	switch {
	case len(mapping.Columns) > 0:
		return selectMappedSchema(names, mapping)
	case hasColumn("product_name") && hasColumn("search_price"):
		return awinSchema
	case hasColumn("id") && hasColumn("link") && (hasColumn("title") || hasColumn("structured_title")):
		return googleSchema
	default:
		return nil
	}
}

// selectMappedSchema accepts a header with two of the mapped columns, so that an error can name a missing one.
func selectMappedSchema(names []string, mapping Mapping) *schema {
	result := &schema{isNetwork: true}
	matchCount := 0

	for _, setting := range slices.Sorted(maps.Keys(mapping.Columns)) {
		label := mapping.Columns[setting]
		column := schemaColumn{name: normalizeColumnName(label), label: label, field: fieldsBySetting[setting], setting: setting}
		result.columns = append(result.columns, column)

		if slices.Contains(names, column.name) {
			matchCount++
		}
	}

	if matchCount < 2 {
		return nil
	}

	return result
}

func normalizeHeader(header tabular.Row) []string {
	names := make([]string, len(header.Cells))
	for i, cell := range header.Cells {
		names[i] = normalizeColumnName(cell)
	}

	return names
}

// normalizeColumnName also removes Google's namespace prefix, and a list of sub-attributes.
func normalizeColumnName(name string) string {
	name = strings.TrimPrefix(tabular.NormalizeHeader(name), "g:")

	attribute, _, _ := strings.Cut(name, "(")
	if slices.Contains([]string{"shipping", "freeshippingthreshold", "installment", "subscriptioncost"}, attribute) {
		return attribute
	}

	return name
}
