package productpage

import (
	"cmp"
	"path"

	"github.com/shopwren/shopwren/internal/model"
)

// wixCatalog is the part of a Wix page's warm-up data that describes its product.
type wixCatalog struct {
	Product struct {
		Name, URLPart       string
		IsTrackingInventory bool
		ProductItems        variantList[wixItem]
		Options             shortList[struct {
			Title      scalar
			Selections variantList[struct{ ID, Value, Description scalar }]
		}]
	}
}

type wixItem struct {
	ID, SKU             scalar
	Price, ComparePrice scalar // in a sale, ComparePrice is the lower one
	OptionsSelections   shortList[scalar]
	IsVisible           *bool
	Inventory           struct {
		Status   string
		Quantity *float64
	}
}

func (e *extractor) extractWixOffers() offerSet {
	for catalog := range decodeEmbeddedObjects[wixCatalog](e, e.document.Scripts(), `"catalog":{"product":`) {
		if catalog.Product.URLPart == path.Base(e.document.URL.Path) || model.SanitizeLine(catalog.Product.Name) == e.Title {
			return catalog.toOfferSet()
		}
	}

	return offerSet{}
}

func (c wixCatalog) listOptionGroups() []optionGroup {
	var groups []optionGroup
	for _, option := range c.Product.Options[:min(len(c.Product.Options), maxOptionGroups)] {
		group := optionGroup{name: string(option.Title)}
		for _, selection := range option.Selections {
			// The value of a color is its hexadecimal code.
			label := sanitizeLabel(string(cmp.Or(selection.Description, selection.Value)))
			group.values = append(group.values, optionValue{id: sanitizeLabel(string(selection.ID)), label: label})
		}

		groups = append(groups, group)
	}

	return groups
}

func (c wixCatalog) toOfferSet() offerSet {
	groups := c.listOptionGroups()
	set := offerSet{source: SourceWix, options: listGroupNames(groups)}

	labelsByID := map[scalar]string{}
	for _, group := range groups {
		for _, value := range group.values {
			labelsByID[scalar(value.id)] = value.label
		}
	}

	for _, item := range c.Product.ProductItems {
		if item.IsVisible == nil || *item.IsVisible {
			set.variants = append(set.variants, item.toVariant(labelsByID, c.Product.IsTrackingInventory))
		}
	}

	// Unless the shop manages its variants, one item holds the price and stock of all of them.
	combinations := listCombinations(groups)
	if len(set.variants) == 1 && set.variants[0].Name == "" && combinations != nil {
		shared := set.variants[0]
		set.variants = nil

		for _, values := range combinations {
			variant := values.toVariant()
			variant.SKU = shared.SKU
			variant.PriceState = shared.PriceState
			set.variants = append(set.variants, variant)
		}
	}

	return set
}

func (i wixItem) toVariant(labelsByID map[scalar]string, isTrackingInventory bool) model.Variant {
	var labels []string
	for _, id := range i.OptionsSelections[:min(len(i.OptionsSelections), maxOptionGroups)] {
		labels = append(labels, labelsByID[id])
	}

	variant := model.Variant{
		ID:         string(i.ID),
		Name:       joinVariantName(labels),
		SKU:        normalizeSKU(string(i.SKU)),
		PriceState: buildSaleState(i.Price.toAmount(), i.ComparePrice.toAmount()),
	}

	variant.Stock, variant.Backorder = parseAvailability(i.Inventory.Status)
	if isTrackingInventory {
		variant.Stock = convertStockCount(i.Inventory.Quantity)
	}

	return variant
}
