package productpage

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxOptionGroups = 10
	maxCombinations = 250 // of option values; a product with more is a configurator
	maxLabelBytes   = 200
)

// optionGroup is one dimension of a product's variants, such as its size.
type optionGroup struct {
	name   string
	values []optionValue
}

type optionValue struct {
	id, label  string
	isSelected bool
}

// combination has one value of each option group.
type combination []optionValue

// toVariant returns a variant with only a name and an ID, whose prefix keeps it apart from the product's ID.
func (c combination) toVariant() model.Variant {
	var ids, labels []string
	for _, value := range c {
		ids = append(ids, value.id)
		labels = append(labels, value.label)
	}

	return model.Variant{ID: "options:" + strings.Join(ids, "-"), Name: joinVariantName(labels)}
}

// listCombinations returns nil if there are no groups or more than maxCombinations.
func listCombinations(groups []optionGroup) []combination {
	if len(groups) == 0 || len(groups) > maxOptionGroups {
		return nil
	}

	combinations := []combination{nil}
	for _, group := range groups {
		if len(combinations)*len(group.values) > maxCombinations {
			return nil
		}

		var extended []combination
		for _, prefix := range combinations {
			for _, value := range group.values {
				extended = append(extended, append(slices.Clip(prefix), value))
			}
		}

		combinations = extended
	}

	return combinations
}

// findSelectedCombination returns nil unless each group has a selected value.
func findSelectedCombination(groups []optionGroup) combination {
	var selected combination
	for _, group := range groups {
		index := slices.IndexFunc(group.values, func(value optionValue) bool { return value.isSelected })
		if index < 0 {
			return nil
		}

		selected = append(selected, group.values[index])
	}

	return selected
}

// extractOptionVariants handles the platforms whose pages state one price, and load the others when an option is chosen.
func (e *extractor) extractOptionVariants() {
	for _, extract := range []func(){e.expandBigCommerceOptions, e.expandPrestaShopOptions, e.expandIdeaSoftOptions, e.nameShopwareVariant} {
		if len(e.Variants) == 1 && e.Variants[0].Name == "" {
			extract()
		}
	}
}

// expandOptions replaces the only offer with a variant for each combination, which adjust may complete.
// The offer becomes the selected combination. If there is none, it stays as an unnamed offer for the whole product.
func (e *extractor) expandOptions(groups []optionGroup, source Source, adjust func(*model.Variant, combination)) {
	offer := e.Variants[0]
	combinations := listCombinations(groups)
	selected := findSelectedCombination(groups)

	if combinations == nil && selected != nil {
		combinations = []combination{selected}
	}

	if combinations == nil {
		return
	}

	e.HasPriceRange = selected == nil
	if selected != nil {
		e.Variants = nil
	}

	for _, values := range combinations {
		variant := values.toVariant()
		variant.Currency = offer.Currency

		if slices.Equal(values, selected) {
			offer.ID = variant.ID
			offer.Name = variant.Name
			variant = offer
			e.Offer.Name = variant.Name
		}

		if adjust != nil {
			adjust(&variant, values)
		}

		e.Variants = append(e.Variants, variant)
	}

	e.Options = listGroupNames(groups)
	e.Sources["variants"] = source
}

func listGroupNames(groups []optionGroup) []string {
	var names []string
	for _, group := range groups {
		names = append(names, group.name)
	}

	return names
}

// parseOptionFields groups the main product's select elements and radio buttons that accepts matches by their name attribute.
// It returns nil past the limits.
func (e *extractor) parseOptionFields(accepts func(field *html.Node) bool) []optionGroup {
	var groups []optionGroup
	indexByName := map[string]int{}
	seenValues := map[[2]string]bool{} // themes repeat the form for mobile layouts

	fields := slices.DeleteFunc(slices.Clone(e.elements.optionFields), func(field *html.Node) bool {
		return !accepts(field) || !e.layout.IsInMainProduct(field.Parent)
	})
	if len(fields) > maxCombinations {
		return nil
	}

	for _, field := range fields {
		name := htmldoc.Attr(field, "name")
		if _, found := indexByName[name]; !found {
			if len(groups) == maxOptionGroups {
				return nil
			}

			indexByName[name] = len(groups)
			groups = append(groups, optionGroup{name: findGroupName(field)})
		}

		group := &groups[indexByName[name]]
		for _, value := range e.parseFieldValues(field) {
			if key := [2]string{name, value.id}; value.id != "" && value.label != "" && !seenValues[key] {
				seenValues[key] = true
				group.values = append(group.values, value)
			}
		}
	}

	return slices.DeleteFunc(groups, func(group optionGroup) bool { return len(group.values) == 0 })
}

func (e *extractor) parseFieldValues(field *html.Node) []optionValue {
	if field.DataAtom == atom.Input {
		label := e.elements.labelsByFieldID[htmldoc.Attr(field, "id")]
		if label == nil {
			label = field.Parent
		}

		title := cmp.Or(htmldoc.Attr(field, "title"), htmldoc.Attr(field, "aria-label"), htmldoc.Attr(label, "title"))

		return []optionValue{newOptionValue(field, cmp.Or(title, extractLabelText(label)), htmldoc.HasAttr(field, "checked"))}
	}

	var values []optionValue
	for option := range field.Descendants() {
		if option.DataAtom == atom.Option && len(values) < maxVariants {
			values = append(values, newOptionValue(option, extractLabelText(option), htmldoc.HasAttr(option, "selected")))
		}
	}

	return values
}

func newOptionValue(element *html.Node, label string, isSelected bool) optionValue {
	return optionValue{id: sanitizeLabel(htmldoc.Attr(element, "value")), label: sanitizeLabel(label), isSelected: isSelected}
}

func sanitizeLabel(text string) string {
	return model.SanitizeLine(model.TruncateBytes(text, maxLabelBytes))
}

func extractLabelText(element *html.Node) string {
	return htmldoc.ExtractTextPrefix(element, maxLabelBytes)
}

// findGroupName returns the text of the first element of the smallest block that has a text before field,
// without the selected value that themes append after a colon.
func findGroupName(field *html.Node) string {
	const maxDepth = 4

	for depth := 0; depth < maxDepth && field.Parent != nil; depth++ {
		first := field.Parent.FirstChild
		if first.Type != html.ElementNode {
			first = htmldoc.NextElement(first)
		}

		if first != field {
			name, _, _ := strings.Cut(extractLabelText(first), ":")
			return sanitizeLabel(name)
		}

		field = field.Parent
	}

	return ""
}
