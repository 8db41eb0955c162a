package editor

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// factRow is the current value of a fact, with its source.
type factRow struct {
	Field       string
	Value       string // empty if unknown
	Source      string // empty if the value is unknown for no particular reason
	IsCorrected bool
}

// factForm edits one fact.
type factForm struct {
	factRow
	Text       string   // of a field with one input
	Options    []option // of the category and not-goods fields
	Nutrients  []option // the name in Value, and the number in Text
	Scopes     []string // the first is the default
	StoredData []map[string]string
}

// The scopes of a correction.
const (
	offerScope   = "offer"
	productScope = "product"
	itemScope    = "item"
)

// nutrients lists the names that a nutrition correction accepts.
var nutrients = []struct {
	name     string
	getValue func(*model.Nutrition) *float64
}{
	{"energy", func(n *model.Nutrition) *float64 { return n.EnergyKcal }},
	{"protein", func(n *model.Nutrition) *float64 { return n.ProteinG }},
	{"carbohydrate", func(n *model.Nutrition) *float64 { return n.CarbohydrateG }},
	{"fat", func(n *model.Nutrition) *float64 { return n.FatG }},
	{"serving", func(n *model.Nutrition) *float64 { return n.ServingG }},
}

func (h *Handler) buildFactRows(r *httpx.Request, view offerView) []factRow {
	product := &view.Listing.Facts
	offer := &view.Offer.Facts

	var rows []factRow

	addRow := func(field model.CorrectionField, value string, source model.FactSource, defaultSource string) {
		row := factRow{Field: string(field), Value: value, IsCorrected: source == model.SourceCorrection}
		if value != "" || source == model.SourceCorrection || source == model.SourceConflict {
			row.Source = h.feature.T(r, "source.from_"+strings.ReplaceAll(cmp.Or(string(source), defaultSource), " ", "_"))
		}

		rows = append(rows, row)
	}

	var quantity string
	if offer.Quantity != nil {
		quantity = r.Locale.ForCurrency(view.Offer.Currency).FormatQuantity(*offer.Quantity)
	}

	categoryTitles := make([]string, len(product.Categories))
	for i, name := range product.Categories {
		categoryTitles[i] = formatCategoryTitle(r, name)
	}

	var nutrientTexts []string
	for _, nutrient := range listNutrientInputs(r, view) {
		if nutrient.Text != "" {
			nutrientTexts = append(nutrientTexts, h.feature.T(r, "nutrient."+nutrient.Value)+": "+nutrient.Text)
		}
	}

	addRow(model.QuantityField, quantity, offer.QuantitySource, "list")
	addRow(model.ServingsField, formatNumberInput(r, offer.Servings), offer.ServingsSource, "list")
	addRow(model.GTINField, view.Offer.BestGTIN(), offer.GTINSource, "list")
	addRow(model.BrandField, view.Listing.BestBrand(), product.BrandSource, selectBrandSource(view.Listing))
	addRow(model.CategoryField, strings.Join(categoryTitles, ", "), product.CategoriesSource, "rules")
	addRow(model.NutritionField, strings.Join(nutrientTexts, " · "), cmp.Or(offer.NutritionSource, product.NutritionSource), "list")
	addRow(model.NotGoodsField, h.feature.T(r, "kind."+formatYesNo(product.NotGoods)), product.NotGoodsSource, "rules")

	return rows
}

// selectBrandSource applies to a brand that neither a correction nor an attribute states.
func selectBrandSource(listing *model.Listing) string {
	if strings.EqualFold(listing.BestBrand(), listing.Facts.Brand) {
		return "list"
	}

	return "brands"
}

func formatYesNo(value bool) string {
	if value {
		return "yes"
	}

	return "no"
}

// formatRounded keeps two decimals, because a parser may take three for a group of thousands.
func formatRounded(r *httpx.Request, value float64) string {
	return r.Locale.FormatDecimalInput(strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64))
}

func listNutrientInputs(r *httpx.Request, view offerView) []option {
	nutrition := cmp.Or(view.Offer.ResolveNutrition(view.Listing.Facts.Nutrition), &model.Nutrition{})

	inputs := make([]option, len(nutrients))
	for i, nutrient := range nutrients {
		inputs[i].Value = nutrient.name
		if value := nutrient.getValue(nutrition); value != nil {
			inputs[i].Text = formatRounded(r, *value)
		}
	}

	return inputs
}

// buildFactForm returns nil unless the panel's mode names a fact.
func (h *Handler) buildFactForm(r *httpx.Request, view *panelView) (*factForm, error) {
	index := slices.IndexFunc(view.Facts, func(row factRow) bool { return row.Field == view.Mode })
	if index < 0 {
		return nil, nil
	}

	field := model.CorrectionField(view.Mode)
	form := &factForm{factRow: view.Facts[index], Text: view.Facts[index].Value, Scopes: listScopes(view, field)}

	switch field {
	case model.QuantityField:
		form.Text = formatQuantityInput(r, view.Offer.Facts.Quantity)
	case model.NutritionField:
		form.Nutrients = listNutrientInputs(r, view.offerView)
	case model.NotGoodsField:
		for _, isNotGoods := range []bool{false, true} {
			value := formatYesNo(isNotGoods)
			form.Options = append(form.Options, option{value, h.feature.T(r, "kind."+value), isNotGoods == view.Listing.Facts.NotGoods})
		}
	case model.CategoryField:
		names, err := h.Categories.ListCategoryNames(r.Context(), view.Listing.Shop)
		if err != nil {
			return nil, err
		}

		form.Options = buildCategoryOptions(r, names, view.Listing.Facts.Categories...)
	}

	var err error
	form.StoredData, err = h.Corrections.ListOverwritable(r.Context(), view.GetKey(), field)

	return form, err
}

func buildCategoryOptions(r *httpx.Request, names []string, selectedNames ...string) []option {
	options := make([]option, len(names))
	for i, name := range names {
		options[i] = option{Value: name, Text: formatCategoryTitle(r, name), IsSelected: slices.Contains(selectedNames, name)}
	}

	slices.SortFunc(options, func(a, b option) int { return strings.Compare(strings.ToLower(a.Text), strings.ToLower(b.Text)) })

	return options
}

func listScopes(view *panelView, field model.CorrectionField) []string {
	scopes := []string{productScope}

	if field.IsPerVariant() {
		scopes = []string{offerScope}

		// A GTIN identifies one variant.
		if len(view.Listing.ListedOffers()) > 1 && field != model.GTINField {
			scopes = append(scopes, productScope)
		}
	}

	if len(view.ItemOffers) > 0 {
		scopes = append(scopes, itemScope)
	}

	return scopes
}

func formatQuantityInput(r *httpx.Request, quantity *model.Quantity) string {
	switch {
	case quantity == nil:
		return ""
	case quantity.Unit == model.UnitCount:
		return formatRounded(r, quantity.Amount) + " pcs"
	default:
		return formatRounded(r, quantity.Amount) + " " + string(quantity.Unit)
	}
}
