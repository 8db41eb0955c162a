package listing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// sizeTolerance is the ratio up to which two quantities are one size, such as 5 lb and 2.27 kg.
const sizeTolerance = 1.015

// Choice leads from the selected item to one of another size or option.
type Choice struct {
	*Item
	// ChangesBoth is set if the combination with the selected item's size or option does not exist.
	ChangesBoth bool
}

// describeItems sorts items by size, unifies nearly equal sizes, and sets each OptionName.
func describeItems(items []*Item) {
	slices.SortStableFunc(items, func(a, b *Item) int { return compareSizes(a.Size, b.Size) })

	for i := 1; i < len(items); i++ {
		if previous := items[i-1].Size.Quantity; isSameQuantity(previous, items[i].Size.Quantity) {
			items[i].Size.Quantity = previous
		}
	}

	parser := new(title.Parser)
	for _, item := range items {
		offer := item.Reference
		item.OptionName = match.FormatOptionName(parser, offer.Product.Title, offer.Product.Brand, offer.ListOptionValues())
	}

	// The matcher keeps these items apart, so their names must differ too.
	hasOneProduct := isOfOneProduct(items)
	renameAmbiguousItems(items, func(sameItems []*Item, index int) string {
		item := sameItems[index]

		switch {
		case hasOneProduct:
			return item.Reference.Name
		case item.OptionName != "":
			return item.OptionName
		}

		return strings.TrimSuffix(item.Reference.Product.Title+", "+item.Reference.Name, ", ")
	})

	qualifyAmbiguousItems(items, func(offer *Offer) string { return offer.Product.Shop.Title })
	qualifyAmbiguousItems(items, func(offer *Offer) string { return offer.Product.Title })
	qualifyAmbiguousItems(items, func(offer *Offer) string { return offer.Name })

	// One shop may give several variants the same name.
	renameAmbiguousItems(items, func(sameItems []*Item, index int) string {
		return sameItems[index].formatQualifiedName(strconv.Itoa(index + 1))
	})
}

// qualifyAmbiguousItems appends the result of getQualifier to the names of ambiguous items, unless it is the same for all of them.
func qualifyAmbiguousItems(items []*Item, getQualifier func(*Offer) string) {
	renameAmbiguousItems(items, func(sameItems []*Item, index int) string {
		item := sameItems[index]
		qualifier := getQualifier(item.Reference)

		if qualifier == "" || !slices.ContainsFunc(sameItems, func(other *Item) bool { return getQualifier(other.Reference) != qualifier }) {
			return item.OptionName
		}

		return item.formatQualifiedName(qualifier)
	})
}

func (i *Item) formatQualifiedName(qualifier string) string {
	return cmp.Or(i.OptionName, i.Reference.Product.Title) + " (" + qualifier + ")"
}

func isSameQuantity(a, b model.Quantity) bool {
	return a.Unit == b.Unit && max(a.Amount, b.Amount) <= min(a.Amount, b.Amount)*sizeTolerance
}

func compareSizes(a, b Size) int {
	return cmp.Or(
		compareTrueFirst(a.Quantity.Amount > 0, b.Quantity.Amount > 0),
		cmp.Compare(a.Quantity.Unit, b.Quantity.Unit),
		cmp.Compare(a.Quantity.Amount, b.Quantity.Amount),
		compareTrueFirst(a.Servings > 0, b.Servings > 0),
		cmp.Compare(a.Servings, b.Servings),
	)
}

// renameAmbiguousItems renames the items that share their size and option name with another.
func renameAmbiguousItems(items []*Item, formatName func(sameItems []*Item, index int) string) {
	type combination struct {
		size      Size
		optionKey string
	}

	itemsByCombination := map[combination][]*Item{}
	for _, item := range items {
		key := combination{size: item.Size, optionKey: item.buildOptionKey()}
		itemsByCombination[key] = append(itemsByCombination[key], item)
	}

	for _, sameItems := range itemsByCombination {
		if len(sameItems) == 1 {
			continue
		}

		for i, item := range sameItems {
			item.OptionName = formatName(sameItems, i)
		}
	}
}

func (i *Item) buildOptionKey() string {
	return textnorm.Fold(i.OptionName)
}

// hasSameAttributes reports whether both items have the same known flavor or grind, however their shops word it.
func (i *Item) hasSameAttributes(other *Item) bool {
	a := i.Reference.ResolveAttributes()
	b := other.Reference.ResolveAttributes()

	return a.Flavor+a.Grind != "" && a.Flavor == b.Flavor && a.Grind == b.Grind
}

// ListSizeChoices returns one choice for each size, in ascending order. It keeps the selected option where it exists.
func (c *Comparison) ListSizeChoices() []Choice {
	var choices []Choice
	selectedKey := c.Selected.buildOptionKey()

	for remaining := c.Items; len(remaining) > 0; {
		count := slices.IndexFunc(remaining, func(item *Item) bool { return item.Size != remaining[0].Size })
		if count < 0 {
			count = len(remaining)
		}

		best := slices.MinFunc(remaining[:count], func(a, b *Item) int {
			return cmp.Or(
				compareTrueFirst(a == c.Selected, b == c.Selected),
				compareTrueFirst(a.buildOptionKey() == selectedKey, b.buildOptionKey() == selectedKey),
				compareTrueFirst(a.hasSameAttributes(c.Selected), b.hasSameAttributes(c.Selected)),
				compareItems(a, b),
			)
		})

		isSameOption := best.buildOptionKey() == selectedKey || best.hasSameAttributes(c.Selected)
		choices = append(choices, Choice{Item: best, ChangesBoth: !isSameOption})
		remaining = remaining[count:]
	}

	return choices
}

// ListOptionChoices returns the items of the selected size, followed by one for each flavor or grind that only other
// sizes have. Both parts are sorted by name.
func (c *Comparison) ListOptionChoices() []Choice {
	var choices []Choice
	isListed := map[string]bool{}

	// The selected size comes first, so that it wins for each option.
	items := slices.SortedStableFunc(slices.Values(c.Items), func(a, b *Item) int {
		return cmp.Or(compareTrueFirst(a.Size == c.Selected.Size, b.Size == c.Selected.Size), compareItems(a, b))
	})

	for _, item := range items {
		attributes := item.Reference.ResolveAttributes()
		attributeKey := attributes.Flavor + "\x00" + attributes.Grind
		hasOtherSize := item.Size != c.Selected.Size
		isNewOption := attributeKey != "\x00" && item.OptionName != "" && !isListed[attributeKey] && !isListed[item.buildOptionKey()]

		if !hasOtherSize || isNewOption {
			isListed[attributeKey] = true
			isListed[item.buildOptionKey()] = true
			choices = append(choices, Choice{Item: item, ChangesBoth: hasOtherSize})
		}
	}

	sortChoices(choices, c.Items)

	return choices
}

// sortChoices keeps the order of items if they are one shop's variants, such as S, M and L. Others are sorted by name.
func sortChoices(choices []Choice, items []*Item) {
	if isOfOneProduct(items) {
		slices.SortStableFunc(choices, func(a, b Choice) int {
			return cmp.Or(compareTrueFirst(!a.ChangesBoth, !b.ChangesBoth), a.Reference.Number-b.Reference.Number)
		})

		return
	}

	slices.SortStableFunc(choices, func(a, b Choice) int {
		return cmp.Or(compareTrueFirst(!a.ChangesBoth, !b.ChangesBoth), cmp.Compare(a.buildOptionKey(), b.buildOptionKey()))
	})
}

func isOfOneProduct(items []*Item) bool {
	return !slices.ContainsFunc(items, func(item *Item) bool { return item.Reference.Product != items[0].Reference.Product })
}
