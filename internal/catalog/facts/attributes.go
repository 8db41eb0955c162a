package facts

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/facts/attribute"
	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// deriveAttributes sets the attributes of the product and of its offers. The categories must be derived first.
func (d *Deriver) deriveAttributes(facts *model.Facts, listing *model.Listing, builtIn category.Result) {
	if d.titles.Title.Head.Class.HasAny(title.Durable|title.Cosmetic) && len(facts.Categories) == 0 {
		return
	}

	if d.attributeParser == nil {
		d.attributeParser = attribute.NewParser(&d.titleParser)
	}

	facts.SharedAttributes = d.attributeParser.ParseProduct(listing, d.titles.Title, &d.description, d.selectAttributeKind(facts, builtIn))

	for i := range listing.Offers {
		offer := &listing.Offers[i]
		facts.Offers[offer.Number].Attributes = d.attributeParser.ParseVariant(offer.Name)
	}
}

func (d *Deriver) selectAttributeKind(facts *model.Facts, builtIn category.Result) attribute.Kind {
	// A coffee has an origin also where no collection has a category for it.
	categories := facts.Categories
	if len(categories) == 0 {
		categories = builtIn.Names()
	}

	switch {
	case slices.Contains(categories, "coffee"):
		return attribute.Coffee
	case slices.Contains(categories, "tea"):
		return attribute.Tea
	case slices.Contains(categories, "protein-powder"):
		return attribute.Protein
	case len(categories) > 0 || d.titles.Title.Head.Class.HasAny(title.Consumable) || hasFlavorVariants(&d.titles):
		return attribute.Consumable
	default:
		return attribute.Unknown
	}
}

// hasFlavorVariants reports whether the title names no kind of goods, and most variants are different flavors.
// A color such as "Mint" or "Peach" is the exception among the colors of other goods.
func hasFlavorVariants(titles *title.Product) bool {
	if titles.Title.Head.Class != 0 {
		return false
	}

	var firstFlavor string
	var flavoredCount int
	var haveDifferentFlavors bool

	for _, variant := range titles.Variants {
		index := slices.IndexFunc(variant.Spans, func(span title.Span) bool { return span.Kind == title.Flavor })
		if index >= 0 {
			firstFlavor = cmp.Or(firstFlavor, variant.Spans[index].Value)
			haveDifferentFlavors = haveDifferentFlavors || variant.Spans[index].Value != firstFlavor
			flavoredCount++
		}
	}

	return haveDifferentFlavors && 2*flavoredCount > len(titles.Variants)
}
