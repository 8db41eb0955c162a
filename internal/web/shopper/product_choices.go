package shopper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

// maxVisibleChoices is the length from which a list of choices is partly collapsed.
const maxVisibleChoices = 10

// choiceView is a link to another size or option, with that item's lowest price.
type choiceView struct {
	optionLink
	ChangesBoth, IsBestValue, IsCollapsed bool

	// PriceText states why there is no price if IsBuyable is false.
	PriceText, UnitPriceText string
	IsBuyable                bool
	ShopCount                int // of the shops that can deliver the item, or else that list it; 0 if the page has one shop
}

func (r *pageRequest) addChoices(page *productView) {
	page.OptionKind = selectOptionKind(page.Items)

	if sizes := page.ListSizeChoices(); len(sizes) > 1 {
		page.SizeChoices = r.buildSizeChoices(page, sizes)
	}

	options := page.ListOptionChoices()
	if len(options) == 1 {
		return
	}

	for i, option := range options {
		choice := r.buildChoiceView(page, option)
		choice.Text = cmp.Or(option.OptionName, option.Reference.Product.Title)
		choice.IsCollapsed = i >= maxVisibleChoices && !choice.Current

		if option.ChangesBoth {
			choice.Text += " · " + cmp.Or(r.formatItemSize(option.Item), r.T("choice.unknown_size"))
		}

		page.OptionChoices = append(page.OptionChoices, choice)
	}
}

func (r *pageRequest) buildSizeChoices(page *productView, sizes []listing.Choice) []choiceView {
	cheapestOffers := make([]*listing.Offer, len(sizes))
	for i, size := range sizes {
		cheapestOffers[i] = size.Cheapest
	}

	isBestValue := markLowestPrices(cheapestOffers, selectUnitPrice)

	choices := make([]choiceView, len(sizes))
	for i, size := range sizes {
		choice := r.buildChoiceView(page, size)
		choice.Text = cmp.Or(r.formatItemSize(size.Item), r.T("choice.unknown_size"))
		choice.IsBestValue = isBestValue[i]
		choice.IsCollapsed = i >= maxVisibleChoices && !choice.Current && !choice.IsBestValue

		if offer := size.Cheapest; choice.IsBuyable {
			choice.UnitPriceText = r.Locale.FormatUnitPrice(offer.Price, offer.Currency, offer.Facts.Quantity)
		}

		if size.ChangesBoth && size.OptionName != "" {
			choice.Text += " · " + size.OptionName
		}

		choices[i] = choice
	}

	return choices
}

func (r *pageRequest) buildChoiceView(page *productView, choice listing.Choice) choiceView {
	offer := choice.Cheapest
	view := choiceView{
		Page:        page.buildItemURL(choice.Item).String(),
		Current:     choice.Item == page.Selected,
		ChangesBoth: choice.ChangesBoth,
		IsBuyable:   offer.IsBuyable(),
		PriceText:   r.Locale.FormatMoney(offer.Price, offer.Currency),
	}

	if page.ShopCount > 1 {
		view.ShopCount = cmp.Or(choice.BuyableShopCount, listing.CountShops(choice.Offers))
	}

	switch {
	case choice.BuyableShopCount > 1:
		view.PriceText = r.T("choice.from", "Price", view.PriceText)
	case view.IsBuyable:
	case offer.Stock == model.OutOfStock:
		view.PriceText = r.T("stock.out")
	case offer.Stale:
		view.PriceText = r.T("price.stale")
	default:
		view.PriceText = r.T("exclusion.label")
	}

	return view
}

// selectOptionKind names the attribute in which items differ, if there is exactly one.
func selectOptionKind(items []*listing.Item) string {
	first := items[0].Reference.ResolveAttributes()
	hasFlavors := slices.ContainsFunc(items, func(item *listing.Item) bool { return item.Reference.ResolveAttributes().Flavor != first.Flavor })
	hasGrinds := slices.ContainsFunc(items, func(item *listing.Item) bool { return item.Reference.ResolveAttributes().Grind != first.Grind })

	switch {
	case hasFlavors == hasGrinds:
		return "option"
	case hasFlavors:
		return "flavor"
	default:
		return "grind"
	}
}

// formatItemSize returns "" for an unknown size.
func (r *pageRequest) formatItemSize(item *listing.Item) string {
	switch {
	case item.Size.Quantity.Amount > 0:
		return r.Locale.ForCurrency(item.Reference.Currency).FormatQuantity(item.Size.Quantity)
	case item.Size.Servings > 0:
		return r.T("choice.servings", "Servings", r.Locale.FormatNumber(item.Size.Servings))
	default:
		return ""
	}
}

func (r *pageRequest) formatItemName(item *listing.Item) string {
	return strings.Trim(r.formatItemSize(item)+", "+item.OptionName, ", ")
}
